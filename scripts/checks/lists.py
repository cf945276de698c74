"""Part of check_corpus.py: counts real lists without linkfold, and accounts for every row."""

import csv
import gzip
import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import ada_url

from support.measure import LINKFOLD

# A row's addresses and weight, or None for a row that is not to be counted.
Row = tuple[list[str], int] | None


def host(address: str) -> str | None:
    address = address.strip()
    has_scheme = re.match(r"[A-Za-z][A-Za-z0-9+.-]*:(?!\d+([/?#]|$))", address)
    try:
        url = ada_url.URL(address if has_scheme else f"http://{address}")
    except ValueError:
        return None
    name = url.hostname.removesuffix(".")
    is_valid = re.fullmatch(r"\[.*\]|[a-z0-9_-]+(\.[a-z0-9_-]+)*", name) and not address.startswith(("/", "\\"))
    return name if is_valid and url.protocol in ["http:", "https:", "ftp:"] else None


def compare(file: Path, rows: Iterable[Row], is_links: bool) -> str | None:
    expected: Counter[str] = Counter()
    total = rejected = 0
    for row in rows:
        hosts = [host(address) for address in row[0]] if row else [None]
        total, rejected = total + 1, rejected + (None in hosts)
        if row and None not in hosts:
            expected["\t".join(map(str, hosts))] += row[1]
    job = "links --from domain --to domain --internal keep" if is_links else "urls --level domain"
    with tempfile.NamedTemporaryFile("r") as written:
        command = [LINKFOLD, *job.split(), "--count", "all", str(file), "--summary", written.name, "--quiet"]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[1:]
        summary = json.loads(Path(written.name).read_text())
    found = {key: int(count) for key, count in (line.rsplit("\t", 1) for line in lines)}
    reasons = summary["left_out"] | summary["analyses"][0]["left_out"]
    reasons.pop("title_lines", None)
    print(f"  {file.name}: {total} rows, of which {rejected} are left out: {reasons}")
    if found != expected:
        return f"{file.name} differs in {sorted(found.items() ^ expected.items())[:10]}"
    return None if (summary["rows"], sum(reasons.values())) == (total, rejected) else f"{file.name} has other tallies"


def check_lists(corpus: Path) -> Iterator[str | None]:
    def lines(name: str) -> list[str]:
        content = (corpus / "lists" / name).read_bytes()
        text = (gzip.decompress(content) if name.endswith(".gz") else content).decode("utf-8-sig", "replace")
        return [line for line in text.split("\n") if line.strip()]

    def check(name: str, rows: Iterable[Row], is_links: bool) -> str | None:
        return compare(corpus / "lists" / name, rows, is_links)

    cells = (line.rsplit("\t", 1) for line in lines("uk-hosts-1996.tsv.gz"))
    yield check("uk-hosts-1996.tsv.gz", ((link.split("|", 2)[1:], int(count)) for link, count in cells), True)
    table = csv.DictReader(lines("screaming-frog-inlinks.csv"))
    rows = (([row["Source"], row["Destination"]], 1) if row["Type"] == "Hyperlink" else None for row in table)
    yield check("screaming-frog-inlinks.csv", rows, True)
    yield check("urls.txt", (([line], 1) for line in lines("urls.txt")), False)
    yield check("heritrix-2008.cdx", (([line.split()[2]], 1) for line in lines("heritrix-2008.cdx")[1:]), False)
    log = (line.split() for line in lines("heritrix-crawl.log"))
    yield check("heritrix-crawl.log", (([row[5], row[3]], 1) if row[4].endswith("L") else None for row in log), True)
