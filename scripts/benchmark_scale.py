#!/usr/bin/env python3
"""Time counts within a memory limit and on two processes, and print Markdown tables.

    benchmark_scale.py DIR [--only limits skew cluster]

Inputs that are missing from DIR are made first. Every row of each result is written, and compared.
"""

import argparse
import filecmp
import os
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from benchmark import JOBS, in_turn, linkfold, peer
from measure import LINKFOLD, SCRIPTS, Measured, measure, standard_input


def with_disk(command: list[str], folder: Path) -> tuple[Measured, float]:
    """Also the peak size in MB of the temporary files, which have no names and are found among the open ones."""
    temp, sizes, done = (folder / "temp").resolve(), [0], threading.Event()
    temp.mkdir(exist_ok=True)

    def watch() -> None:
        while not done.wait(0.5):
            with suppress(OSError):
                for file in Path("/proc").glob("[0-9]*/fd/*"):
                    with suppress(OSError):
                        if os.readlink(file).startswith(str(temp)):
                            sizes.append(file.stat().st_blocks * 512)

    threading.Thread(target=watch, daemon=True).start()
    measured = measure([*command, "--temp", str(temp)])
    done.set()
    return measured, max(sizes) / 1e6


def both(command: list[str], memory: str, folder: Path) -> list[object]:
    ample = measure([*command, "--memory", "20G", "-o", str(folder / "ample.tsv")])
    limited, disk = with_disk([*command, "--memory", memory, "-o", str(folder / "limited.tsv")], folder)
    assert filecmp.cmp(folder / "ample.tsv", folder / "limited.tsv", shallow=False)
    return [memory, limited, f"{disk:,.0f} MB", ample]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def limits(folder: Path) -> None:
    print("| Job | Links | `--memory` | Within it | Disk | With ample memory | DuckDB within it |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    small = [("inlinks", "tsv", "1G"), ("graph", "tsv", "300M"), ("colinks", "tsv", "1G")]
    for job, name, memory in [*small, ("inlinks", "tsv-large", "1G"), ("graph", "tsv-large", "1G")]:
        files = standard_input(folder, name)
        cells = both(linkfold(job, files), memory, folder)
        try:
            cells.append(measure(["env", f"PEER_MEMORY={memory}", *peer("duckdb", job, files)]))
        except subprocess.CalledProcessError:
            cells.append("fails")
        row(job, "10 million" if name == "tsv" else "100 million", *cells)


def skew(folder: Path) -> None:
    """Ten million distinct links, of which one site is at an end of all or half."""
    print("\n| Skewed input | `--memory` | Within it | Disk | With ample memory |\n|---|--:|--:|--:|--:|")
    spread = "a.example/{page}\ts{link}.example\n"
    hub = "c{link}.example\ta.example\nc{link}.example\ts{link}.example\n"
    for title, line, job in [
        ("All links between two sites: graph", "a.example/{page}\tb.example/{link}\n", JOBS["graph"]),
        ("One connector of 10 million sites: `colinks --with`", spread, "colinks --with s7.example"),
        ("The same: `colinks --nodes 3000`", spread, "colinks --nodes 3000"),
        ("One site in 5 million connectors: `colinks`", hub, "colinks"),
    ]:
        with open(folder / "skew.tsv", "w") as file:
            file.writelines(line.format(page=link // 50, link=link) for link in range(10_000_000 // line.count("\n")))
        row(title, *both([LINKFOLD, *job.split(), str(folder / "skew.tsv"), "--workers", "2", "-q"], "300M", folder))


def loopback_bytes() -> int:
    return int(Path("/sys/class/net/lo/statistics/tx_bytes").read_text())


def cluster(folder: Path) -> None:
    print("\n| Job | One process, two workers | Two processes, one worker each | Ratio | Traffic |\n|---|--:|--:|--:|--:|")
    launcher = ["env", f"LINKFOLD={LINKFOLD}", str(SCRIPTS / "local-cluster.sh"), "2"]
    for job, words in JOBS.items():
        arguments, before = [*words.split(), *standard_input(folder, "tsv"), "--top", "100", "-q"], loopback_bytes()
        commands = [[LINKFOLD, *arguments, "--workers", "2"], [*launcher, *arguments, "--workers", "1"]]
        one, two = in_turn(commands, 3)
        assert one.output == two.output
        row(job, one, two, f"{two.seconds / one.seconds:.2f}", f"{(loopback_bytes() - before) / 3e6:.0f} MB")


def main() -> None:
    parts = {"limits": limits, "skew": skew, "cluster": cluster}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.folder)


if __name__ == "__main__":
    main()
