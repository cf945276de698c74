"""Check linkfold against real archives, the standards' own tests, and an independent reference.

    python -m checks.corpus SHARED

SHARED holds corpus/ (archives, expected.tsv, standards) and tools/reference.py. None of it is part of linkfold.
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import ada_url

from checks.lists import check_lists
from support.checking import run_checks
from support.measure import LINKFOLD

FIGURES = {
    "pages": "urls --level url --count all",
    "links": "links --count all --internal keep",
    "outside_links": "links --count all",
    "site_pairs": "links --count site-site",
    "page_pairs": "links --count page-page --internal keep",
}
# No page of these is whole.
DAMAGED = ["lf-line-ends.warc.gz", "cut-short.warc.gz", "wrong-length.warc", "malformed.arc.gz"]
COMPARED_FILES = ["commoncrawl-2026.warc.wat.gz", "heritrix-2008.warc.gz"]
COMPARED_JOBS = [
    "links --count page-page",
    "links --to site --count site-page",
    "links --from directory --to url --count all --internal keep",
    "links --from stld --to domain --count domain-page",
    "colinks --count site-site",
    "colinks --count page-site --direction out",
    "colinks --level tld --connector page --count page-page",
]

# The `url` crate refuses these, though the standard does not: invalid punycode, and three slashes before a host.
URL_CRATE_REFUSES = re.compile(r"xn--(pokxncvks|/)|^///", re.IGNORECASE)


def linkfold(*arguments: str | Path, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([LINKFOLD, *arguments], input=stdin, capture_output=True, check=False)


def check_figures(corpus: Path) -> Iterator[str | None]:
    """The expected figures count links as they are written, and resolve no revisits."""
    with open(corpus / "expected.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in rows:
        for column, job in FIGURES.items():
            run = linkfold(*job.split(), "--total", "--as-written", "--revisits", "ignore", corpus / row["file"])
            found = (run.returncode, run.stdout.decode().strip())
            yield None if found == (0, row[column]) else f"{row['file']}: {column} is {row[column]}, not {found}"


def check_revisit(corpus: Path) -> Iterator[str | None]:
    """The file holds a page with one link and a revisit of it, so two captures but one pair of pages."""
    for column, expected in {"pages": 2, "links": 2, "page_pairs": 1}.items():
        run = linkfold(*FIGURES[column].split(), "--total", corpus / "archives/whole-file-gzip.warc.gz")
        yield None if int(run.stdout) == expected else f"with the revisit, {column} is {expected}, not {run.stdout!r}"


def check_damage(corpus: Path) -> Iterator[str | None]:
    for name in DAMAGED:
        run = linkfold("links", corpus / "archives" / name)
        yield None if run.returncode == 3 and f"{name}: offset".encode() in run.stderr else f"{name} is not reported"


def check_every_file(corpus: Path) -> Iterator[str | None]:
    for file in [*corpus.glob("archives/*"), *corpus.glob("lists/*")]:
        run = linkfold("urls", "--total", file)
        is_right = run.returncode == (3 if file.name in DAMAGED else 0) and (int(run.stdout) > 0 or file.name in DAMAGED)
        yield None if is_right else f"{file.name} gives {run.stdout!r}: {run.stderr.decode()}"


def check_twins(corpus: Path) -> Iterator[str | None]:
    """An ARC file and the WARC of the same crawl; a WACZ and the WARC inside it."""
    archives = corpus / "archives"
    for job in COMPARED_JOBS:
        one, other = (linkfold(*job.split(), archives / f"heritrix-2008.{kind}.gz").stdout for kind in ["arc", "warc"])
        # One site has no co-outlinks.
        has_rows = one.count(b"\n") > 1 or "--direction out" in job
        yield None if one == other and has_rows else f"{job} differs between ARC and WARC"
    inside = zipfile.ZipFile(archives / "webrecorder.wacz").read("archive/example-collection.warc")
    one, other = linkfold("links", archives / "webrecorder.wacz").stdout, linkfold("links", "-", stdin=inside).stdout
    yield None if one == other and one.count(b"\n") > 1 else "the WACZ differs from its WARC"


def check_suffixes(corpus: Path) -> Iterator[str | None]:
    """The list's tests expect no answer for a bare suffix, which here is its own site."""
    lines = (corpus / "standards/psl-tests.txt").read_text().splitlines()
    cases = [line.split() for line in lines if line.strip() and not line.startswith(("//", "null"))]
    for given_list in [[], ["--suffix-list", str(corpus / "standards/public_suffix_list.dat")]]:
        for host, site in cases:
            run = linkfold("segments", "--as-written", "--private-suffixes", "--format", "jsonl", *given_list, "--", host)
            found = json.loads(run.stdout)["site"] if run.stdout else None
            expected = None if host.startswith(".") else ada_url.URL(f"http://{host if site == 'null' else site}").hostname
            yield None if found == expected else f"the site of {host} is {expected}, not {found} {given_list}"


def canonical(case: dict[str, str]) -> str | None:
    """What the counting rules make of the parts that the standard expects."""

    def tidy(escape: re.Match[str]) -> str:
        if not escape[1]:
            return "%25"
        character = chr(int(escape[1], 16))
        return character if re.fullmatch(r"[A-Za-z0-9._~-]", character) else escape[0].upper()

    host = case.get("hostname", "").removesuffix(".")
    if not re.fullmatch(r"\[.*\]|[a-z0-9_-]+(\.[a-z0-9_-]+)*", host):
        return None
    rest = re.sub(r"%([0-9A-Fa-f]{2})?", tidy, case["pathname"] + case["search"] + case["hash"])
    return host + (f":{case['port']}" if case["port"] else "") + rest


def link_on_page(href: str, base: str) -> bytes:
    """A WAT record, since JSON carries any character unchanged."""
    html = {"Head": {"Base": base}, "Links": [{"path": "A@/href", "url": href}]}
    response = {"Response-Message": {"Status": "200"}, "HTML-Metadata": html}
    header = {"WARC-Target-URI": "http://page.example/"}
    envelope = {"WARC-Header-Metadata": header, "Payload-Metadata": {"HTTP-Response-Metadata": response}}
    body = json.dumps({"Envelope": envelope}).encode()
    fields = f"WARC-Type: metadata\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"WARC/1.0\r\n{fields}\r\n\r\n".encode() + body + b"\r\n\r\n"


def check_urls(corpus: Path) -> Iterator[str | None]:
    for case in json.loads((corpus / "standards/urltestdata.json").read_text()):
        if isinstance(case, str):
            continue
        href, base = case["input"], case["base"] or "about:blank"
        has_scheme = re.match(r"[\0- ]*[A-Za-z][A-Za-z0-9+.-]*:", href)
        if not re.match(r"[\0- ]*https?:", case.get("protocol") or (href if has_scheme else base), re.IGNORECASE):
            continue
        run = linkfold("extract", "-", "--internal", "keep", "--as-written", "--workers", "1", stdin=link_on_page(href, base))
        targets = [line.split("\t")[1] for line in run.stdout.decode().split("\n")[1:-1]]
        agrees = run.returncode == 0 and targets == list(filter(None, [canonical(case)]))
        if URL_CRATE_REFUSES.search(href) and b"not valid URLs" in run.stderr and not agrees:
            print(f"  the url crate fails {href!a}")
        else:
            yield None if agrees else f"{href!a} on {base} is {canonical(case)}, not {targets}"


def check_reference(corpus: Path) -> Iterator[str | None]:
    suffix_list = ["--suffix-list", str(corpus / "standards/public_suffix_list.dat")]
    for name in COMPARED_FILES:
        for job in COMPARED_JOBS:
            arguments = [*job.split(), str(corpus / "archives" / name)]
            with tempfile.TemporaryFile() as expected:
                subprocess.run([sys.executable, corpus.parent / "tools/reference.py", *arguments], stdout=expected, check=True)
                for more in [[], suffix_list]:
                    expected.seek(0)
                    found = linkfold(*arguments, "--as-written", *more).stdout
                    yield None if found == expected.read() else f"{job} {more} differs on {name}"


def main() -> None:
    archives = [check_figures, check_revisit, check_damage, check_every_file, check_twins]
    run_checks([*archives, check_lists, check_suffixes, check_urls, check_reference], Path(sys.argv[1]) / "corpus")


if __name__ == "__main__":
    main()
