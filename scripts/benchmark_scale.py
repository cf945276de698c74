#!/usr/bin/env python3
"""Time counts within a memory limit, and print Markdown tables.

    benchmark_scale.py DIR [--only limits skew]

Inputs that are missing from DIR are made first. Every row of each result is written, and compared.
"""

import argparse
import filecmp
import subprocess
import time
from pathlib import Path

from benchmark import JOBS, linkfold, peer
from support.clustering import watch
from support.measure import LINKFOLD, Measured, measure, row, standard_input


def both(command: list[str], memory: str, folder: Path) -> list[object]:
    ample, began = measure([*command, "--memory", "20G", "-o", str(folder / "ample.tsv")]), time.perf_counter()
    [used] = watch([subprocess.Popen([*command, "--memory", memory, "--temp", folder, "-o", folder / "limited.tsv"])])
    limited = Measured(time.perf_counter() - began, used.memory / 1e6, "")
    assert filecmp.cmp(folder / "ample.tsv", folder / "limited.tsv", shallow=False)
    return [memory, limited, f"{used.disk / 1e6:,.0f} MB", ample]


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


def main() -> None:
    parts = {"limits": limits, "skew": skew}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.folder)


if __name__ == "__main__":
    main()
