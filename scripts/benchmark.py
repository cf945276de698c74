#!/usr/bin/env python3
"""Race linkfold against peers.py on generated crawls, and print a Markdown table.

    benchmark.py DIR [--rounds 3] [--only JOB:INPUT ...]

Inputs that are missing from DIR are made first. Before any timing, each peer's number of rows and sum of
counts must equal those of linkfold's full result. Each figure is the median of whole processes.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from measure import LINKFOLD, SCRIPTS, Measured, measure, median, standard_input

JOBS = {
    "inlinks": "links --to site --count site-page",
    "graph": "links --from site --to site --count page-page --internal keep",
    "colinks": "colinks --level site --count site-site",
}
RACES = ["inlinks:tsv", "graph:tsv", "colinks:tsv", "inlinks:wat", "inlinks:warc"]
PEERS = {"tsv": ["duckdb", "polars"], "wat": ["fastwarc"], "warc": ["fastwarc"]}


def linkfold(job: str, files: list[str], *more: str) -> list[str]:
    return [LINKFOLD, *JOBS[job].split(), *files, "--workers", "2", "--quiet", *more]


def peer(name: str, job: str, files: list[str]) -> list[str]:
    return [sys.executable, str(SCRIPTS / "peers.py"), name, job, *files, "--workers", "2"]


def full_answer(job: str, files: list[str]) -> str:
    with subprocess.Popen(linkfold(job, files), stdout=subprocess.PIPE) as process:
        assert process.stdout
        column = next(process.stdout).split().index(b"count")
        counts = [int(line.split(b"\t")[column]) for line in process.stdout]
    return f"{len(counts)} {sum(counts)}"


def race(job: str, kind: str, folder: Path, rounds: int) -> str:
    files = standard_input(folder, kind)
    answer = full_answer(job, files)
    commands = {name: peer(name, job, files) for name in [*PEERS[kind], "inflate"]}
    commands["linkfold"] = linkfold(job, files, "--top", "100")
    if job == "graph":
        commands["all rows"] = linkfold(job, files, "-o", str(folder / "graph.tsv"))
    runs: dict[str, list[Measured]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(measure(command))
            if name in PEERS[kind] and runs[name][-1].output.strip() != answer:
                sys.exit(f"{job} on {kind}: {name} finds {runs[name][-1].output.strip()}, and linkfold {answer}")
    took = {name: median(measured) for name, measured in runs.items()}
    ratio = min(took[name].seconds for name in PEERS[kind]) / took["linkfold"].seconds
    peers = "; ".join(f"{name} {took[name]}" for name in PEERS[kind])
    cells = [job, kind.upper(), took["linkfold"], peers, f"{ratio:.1f}", f"{took['inflate'].seconds:.2f} s"]
    rows = [cells]
    if "all rows" in took:
        rows.append([f"graph, writing all {int(answer.split()[0]):,} rows", "TSV", took["all rows"], "", "", ""])
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=RACES, default=RACES)
    arguments = parser.parse_args()
    print("| Job | Input | linkfold | Peers | Times as fast as the faster peer | inflate |\n|---|---|--:|---|--:|--:|")
    for name in arguments.only:
        job, kind = name.split(":")
        print(race(job, kind, arguments.folder, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()
