#!/usr/bin/env python3
"""Time `nodes` beside ClickHouse and igraph, and a store's index beside a scan. It prints Markdown tables.

    benchmark_questions.py DIR [--rounds 3] [--only nodes index] [--input tsv]

Inputs that are missing from DIR are made first. Each figure is the median of whole processes.
"""

import argparse
import statistics
import time
from pathlib import Path

from benchmark import in_turn, peer
from benchmark_store import linkfold, new_store
from checking import rows
from measure import LINKFOLD, standard_input
from serving import ask, explorer

RUNNING = ["--workers", "2", "--quiet"]
MOST_LINKS = 1000


def nodes(folder: Path, name: str, rounds: int) -> None:
    files = standard_input(folder, name)
    job = [LINKFOLD, "nodes", *files, "--measure", "pagerank,component", *RUNNING]
    own, other = in_turn([job, peer("clickhouse", "nodes", files)], rounds)
    degrees = [[int(cell) for cell in line.split("\t")[1:3]] for line in own.output.splitlines()[1:]]
    assert other.output.split() == [str(sum(map(any, degrees))), str(sum(inward for inward, _ in degrees))]
    print("| Job | linkfold | ClickHouse and igraph | Times as fast |\n|---|--:|--:|--:|")
    print(f"| `nodes --measure pagerank,component` | {own} | {other} | {other.seconds / own.seconds:.1f} |\n", flush=True)


def page_seconds(address: str, site: str) -> float:
    start = time.perf_counter()
    ask(address, "segment", {"name": site})
    assert ask(address, "table", {"command": "backlinks", "of": site})["rows"]
    return time.perf_counter() - start


def index(folder: Path, name: str, rounds: int) -> None:
    """A store beside an empty file is scanned."""
    store, empty = new_store(folder / "store", '[analysis.pairs]\nkind = "colinks"\n' * (name != "tsv-large")), folder / "empty"
    linkfold("add", store, *standard_input(folder, name), "--crawl", "first")
    empty.touch()
    sites = rows("nodes", store, "--count", "all", "--measure", "inlinks,outlinks", "--sort", "inlinks")
    site = next(row["node"] for row in sites if int(row["inlinks"]) <= MOST_LINKS and 0 < int(row["outlinks"]) <= MOST_LINKS)
    print(f"| For {site} | From the index | By a scan | Times as fast |\n|---|--:|--:|--:|")
    for question in ["backlinks --of", "outlinks --of", "explain", "links --target-in", "similar --of"]:
        command, *flag = question.split()
        jobs = [[LINKFOLD, command, *map(str, inputs), *flag, site, *RUNNING] for inputs in [[store], [store, empty]]]
        found, scanned = in_turn(jobs, rounds)
        assert found.output == scanned.output
        print(f"| `{question}` | {found.seconds:.3f} s | {scanned.seconds:.2f} s | {scanned.seconds / found.seconds:.0f} |")
    largest = sites[0]["node"]
    scan = in_turn([[LINKFOLD, "backlinks", str(store), str(empty), "--of", site, "--top=50", *RUNNING]], rounds)[0].seconds
    with explorer(store, "--workers", 2) as (address, _):
        for segment in [site, largest]:
            page = statistics.median(page_seconds(address, segment) for _ in range(rounds))
            print(f"| The explorer's page of {segment} | {page:.3f} s | {scan:.2f} s | {scan / page:.1f} |")
    if name != "tsv-large":
        linkfold("add", store, *standard_input(folder, "wat-more"), "--crawl", "more")
        show = [LINKFOLD, "show", str(store), "pairs", *RUNNING]
        top, total = in_turn([[*show, "--top=20"], [*show, "--total"]], rounds)
        print(f"| `show --top 20` | {top.seconds:.3f} s | {total.seconds:.2f} s | {total.seconds / top.seconds:.0f} |")


def main() -> None:
    parts = {"nodes": nodes, "index": index}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--input", choices=["tsv", "tsv-large"], default="tsv")
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.folder, arguments.input, arguments.rounds)


if __name__ == "__main__":
    main()
