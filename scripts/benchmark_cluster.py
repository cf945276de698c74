#!/usr/bin/env python3
"""Measure what a long job costs, on loopback, and print Markdown tables.

    benchmark_cluster.py DIR [--only processes checkpoint overhead billion]

Inputs that are missing from DIR are made first. `billion` needs 20 GB there, and streams its links.
"""

import argparse
import shutil
import statistics
import subprocess
import threading
import time
from pathlib import Path

import duckdb

from benchmark import JOBS, in_turn, linkfold
from known_links import KnownLinks
from support.clustering import Usage, measure_each, start_all, watch
from support.measure import LINKFOLD, row, standard_input

LINKS = 8_000_000
ROUNDS = 3


def cells(usages: list[Usage]) -> list[str]:
    """The largest value among the processes, for each thing that is measured."""
    sizes = [max(getattr(usage, name) for usage in usages) for name in ["memory", "disk", "traffic"]]
    return [f"{max(usage.seconds for usage in usages):.1f} s", *(f"{size / 1e6:,.0f} MB" for size in sizes)]


def processes(folder: Path) -> None:
    """Disk is measured under `--memory 128M`, and the rest with ample memory."""
    print("\n| Job | Processes | Processor | Memory | Disk | Traffic | Memory under 128M |\n|---|--:|--:|--:|--:|--:|--:|")
    for job, name in [("inlinks", "even"), ("inlinks", "skewed"), ("colinks", "even")]:
        if not (folder / name).exists():
            KnownLinks(LINKS, skewed=name == "skewed").write(folder / name, 64)
        words, answers = [*JOBS[job].split(), name, "--workers", 1, "--format", "parquet", "-o", "shares/"], set()
        for count in [1, 2, 4, 8, 16]:
            ample, small = (cells(measure_each(folder, count, [*words, "--memory", memory])) for memory in ["1G", "128M"])
            row(f"{job}, {name}", count, ample[0], ample[1], small[2], ample[3], small[1])
            digest = f"select count(*), sum(hash(result)) from '{folder}/shares/*.parquet' result"
            answers.add(duckdb.connect().execute(digest).fetchone())
        assert len(answers) == 1


def checkpoint(folder: Path) -> None:
    print("\n| Job | Input | Without a checkpoint | With one | Ratio | Its size |\n|---|---|--:|--:|--:|--:|")
    for job, name in [("inlinks", "tsv"), ("graph", "tsv"), ("colinks", "tsv"), ("inlinks", "wat")]:
        plain, saved = linkfold(job, standard_input(folder, name), "--top", "100"), folder / "saved"
        # A job that cannot write its result leaves its checkpoint.
        subprocess.run([*plain, "--checkpoint", saved, "-o", "/dev/full"], stderr=subprocess.DEVNULL)
        size = sum(file.stat().st_size for file in saved.iterdir())
        shutil.rmtree(saved)
        one, other = in_turn([plain, [*plain, "--checkpoint", str(saved)]], ROUNDS)
        assert one.output == other.output
        row(job, name, one, other, f"{other.seconds / one.seconds:.2f}", f"{size / 1e6:.0f} MB")


def overhead(folder: Path) -> None:
    print("\n| Job | One process | Two | Ratio |\n|---|--:|--:|--:|")

    def seconds(job: str, count: int) -> float:
        began = time.perf_counter()
        command = linkfold(job, standard_input(folder, "tsv"), "--top", "100", "-o", "top.tsv", workers=2 // count)
        assert not any(process.wait() for process in start_all(folder, count, command[1:]))
        return time.perf_counter() - began

    for job in JOBS:
        runs = [[seconds(job, 1), seconds(job, 2)] for _ in range(ROUNDS)]
        one, two = (statistics.median(times) for times in zip(*runs, strict=True))
        row(job, f"{one:.2f} s", f"{two:.2f} s", f"{two / one:.2f}")


def billion(folder: Path) -> None:
    print("\n| Links | Rows | Time | Processor | Memory | Disk |\n|--:|--:|--:|--:|--:|--:|")
    for size in [10**8, 10**9]:
        links, result, began = KnownLinks(size), folder / "inlinks.tsv", time.perf_counter()
        flags = ["--workers", "2", "--memory", "2G", "--temp", str(folder), "-o", str(result), "--quiet"]
        process = subprocess.Popen([LINKFOLD, *JOBS["inlinks"].split(), "-", *flags], stdin=subprocess.PIPE, pipesize=1 << 20)
        threading.Thread(target=stream, args=[links, process], daemon=True).start()
        usages, seconds = watch([process]), time.perf_counter() - began
        expected = sorted(links.inlinks().items(), key=lambda entry: (-entry[1], entry[0]))
        assert result.read_text() == "target\tcount\n" + "".join(f"{name}\t{count}\n" for name, count in expected)
        row(f"{size:,}", f"{len(expected):,}", f"{seconds:.0f} s", *cells(usages)[:3])


def stream(links: KnownLinks, process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    with process.stdin as pipe:
        pipe.writelines(links.blocks())


def main() -> None:
    parts = {part.__name__: part for part in [processes, checkpoint, overhead, billion]}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.only:
        parts[name](arguments.folder.resolve())


if __name__ == "__main__":
    main()
