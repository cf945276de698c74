#!/usr/bin/env python3
"""Measure the error of `estimate` on random parts of the inlinks of the ten top sites in a link list.

estimate_error.py LINKS...
"""

import random
import statistics
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from support.checking import rows


def estimate(folder: Path, lists: list[list[str]], share: float, *options: str) -> float:
    files = [folder / f"{number}.tsv" for number in range(len(lists))]
    for file, links in zip(files, lists, strict=True):
        file.write_text("".join(random.sample(links, round(len(links) * share))))
    totals = ",".join(str(len(links)) for links in lists)
    return float(rows("estimate", *files, "--reported", totals, *options)[0]["estimate"])


random.seed(1)
sites = [row["target"] for row in rows("links", *sys.argv[1:], "--to", "site", "--top", 10)]
pairs = [rows("links", *sys.argv[1:], "--from", "page", "--to", "site", "--target-in", site) for site in sites]
inlinks = [[f"http://{row['source']}\thttp://{row['target']}/\n" for row in found] for found in pairs]
jobs: dict[str, list[tuple[list[list[str]], list[str]]]] = {
    "Linking pages": [([links], ["--count", "page-site"]) for links in inlinks],
    "Linking sites": [([links], ["--count", "site-site"]) for links in inlinks],
    "Pages that link to both": [(list(both), []) for both in pairwise(inlinks)],
}
print("| Estimate over truth: median (range) | From 50% of the list | From 10% |\n|---|--:|--:|")
with tempfile.TemporaryDirectory() as scratch:
    for name, cases in jobs.items():
        cells = []
        for share in [0.5, 0.1]:
            both = [[estimate(Path(scratch), lists, part, *options) for part in [share, 1]] for lists, options in cases]
            ratios = [estimated / truth for estimated, truth in both if truth]
            cells.append(f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")
        print("| " + " | ".join([name, *cells]) + " |")
