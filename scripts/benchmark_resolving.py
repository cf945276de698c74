#!/usr/bin/env python3
"""Time revisits and --follow beside a plain count, and measure the memory of many of each.

    benchmark_resolving.py DIR [--rounds 3] [--many 10000000]
"""

import argparse
import gzip
import random
from collections.abc import Iterable
from pathlib import Path

from benchmark import in_turn, linkfold
from support.measure import measure

PAGES = 50_000
HTML = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"


def record(kind: str, page: str, payload: int, block: str) -> str:
    fields = f"WARC-Type: {kind}\r\nWARC-Target-URI: http://{page}\r\nWARC-Payload-Digest: sha1:{payload:040x}"
    return f"WARC/1.1\r\n{fields}\r\nContent-Length: {len(block)}\r\n\r\n{block}\r\n\r\n"


def page(number: int) -> str:
    rng = random.Random(number)
    links = "".join(f"<p>Some words about <a href='//s{rng.randrange(PAGES)}.example/{n % 4}'>a page</a>." for n in range(40))
    return record("response", f"s{number}.example/0", number, HTML + links)


def redirect(number: int) -> str:
    return record("response", f"s{number}.example/1", 0, f"HTTP/1.1 301 Moved\r\nLocation: //t{number}.example/\r\n\r\n")


def write(file: Path, records: Iterable[str]) -> str:
    if not file.exists():
        with gzip.open(draft := file.with_suffix(".partial"), "wt", compresslevel=1, newline="") as out:
            out.writelines(records)
        draft.rename(file)
    return str(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--many", type=int, default=10_000_000)
    given = parser.parse_args()

    def revisits(count: int) -> str:
        records = (record("revisit", f"s{n}.example/0", n if n < PAGES or n % 100 else n % PAGES, HTML) for n in range(count))
        return write(given.folder / f"revisits-{count}.warc.gz", records)

    def redirects(count: int) -> str:
        return write(given.folder / f"redirects-{count}.warc.gz", map(redirect, range(count)))

    def count(*inputs: str) -> list[str]:
        return linkfold("inlinks", list(inputs), "--top", "100")

    pages, follow = write(given.folder / "pages.warc.gz", map(page, range(PAGES))), "--follow=redirects"
    races = {
        "Half of the pages revisits": [count(pages, pages), count(pages, revisits(PAGES))],
        "`--follow redirects`": [count(pages, redirects(PAGES)), count(pages, redirects(PAGES), follow)],
    }
    print("| With | Plain | Resolved | Times as long |\n|---|--:|--:|--:|")
    for name, commands in races.items():
        plain, resolved = in_turn(commands, given.rounds)
        print(f"| {name} | {plain} | {resolved} | {resolved.seconds / plain.seconds:.2f} |", flush=True)
    for name, inputs in [("revisits", [revisits(given.many)]), ("redirects", [redirects(given.many), follow])]:
        print(f"| {given.many:,} {name}, `--memory 1G` | | {measure(count(pages, *inputs, '--memory=1G'))} | |", flush=True)


if __name__ == "__main__":
    main()
