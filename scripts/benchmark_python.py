#!/usr/bin/env python3
"""Time the Python package beside the command, and print a Markdown table.

    benchmark_python.py DIR

Run it with a Python that has the package, pandas and Polars. Inputs that are missing from DIR are made first.
"""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import linkfold
from benchmark import linkfold as command
from support.measure import LINKFOLD, measure, row, standard_input


def race(title: str, rounds: int, native: list[str], python: Callable[[], object]) -> None:
    runs = []
    for _ in range(rounds):
        seconds, began = measure(native).seconds, time.perf_counter()
        python()
        runs.append([seconds, time.perf_counter() - began])
    one, other = map(statistics.median, zip(*runs, strict=True))
    row(title, f"{one:.3f} s", f"{other:.3f} s", f"{other / one:.2f}")


def main() -> None:
    folder = Path(sys.argv[1])
    files = standard_input(folder, "tsv")
    print("| Job | The native command | From Python | Ratio |\n|---|--:|--:|--:|")
    inlinks = command("inlinks", files, "--top", "100")
    race("inlinks", 5, inlinks, lambda: linkfold.links(files, to="site", count="site-page", top=100, workers=2, quiet=True))
    extract = [LINKFOLD, "extract", *files, "--internal", "keep", "--quiet", "-o", str(folder / "rows.parquet")]
    race("Every link: Parquet; pandas", 1, extract, lambda: linkfold.extract(files, internal="keep", quiet=True).to_pandas())
    race("Every link: Parquet; Polars", 1, extract, lambda: linkfold.extract(files, internal="keep", quiet=True).to_polars())


if __name__ == "__main__":
    main()
