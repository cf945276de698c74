"""Hold anchor text to html5lib, and count a crawl that wget has deduplicated.

check_resolving.py SHARED
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import html5lib
from html5lib._tokenizer import HTMLTokenizer
from html5lib.constants import tokenTypes
from warcio import ArchiveIterator

from support.checking import Outcomes, expect, output, rows, run_checks
from support.measure import MANUALS
from support.serving import file_server


def anchors_by_html5lib(body: bytes, charset: str | None) -> list[str]:
    """The tokens are taken on their way to the parser, which tells the tokenizer where scripts and the like end."""
    texts: list[str] = []
    is_open, is_code, tokens_of = False, False, HTMLTokenizer.__iter__

    def tapped(tokenizer: HTMLTokenizer) -> Iterator[dict[str, Any]]:
        nonlocal is_open, is_code
        # The parser starts again when it meets another charset.
        texts.clear()
        for token in tokens_of(tokenizer):
            name, is_start = token.get("name"), token["type"] == tokenTypes["StartTag"]
            if name in ["a", "area"] and is_start:
                texts.append("" if name == "a" else token["data"].get("alt", ""))
                is_open = name == "a"
            elif name == "a":
                is_open = False
            elif name in ["script", "style"]:
                is_code = is_start
            elif is_open and name == "img" and is_start:
                texts[-1] += token["data"].get("alt", "")
            elif is_open and not is_code and token["type"] in [tokenTypes["Characters"], tokenTypes["SpaceCharacters"]]:
                texts[-1] += token["data"]
            yield token

    with mock.patch.object(HTMLTokenizer, "__iter__", tapped):
        html5lib.parse(body, transport_encoding=charset)
    return [" ".join(re.sub("[\0-\x1f\x7f-\x9f]", " ", text).split())[:256].rstrip() for text in texts]


def anchors_equal_those_of_html5lib(_folder: Path, shared: Path) -> Outcomes:
    for name in ["heritrix-2008.warc.gz", "commoncrawl-2020.warc.gz", "commoncrawl-2024.warc.gz", "wget-chunked.warc.gz"]:
        file, expected = shared / "corpus/archives" / name, Counter[str]()
        with file.open("rb") as stream:
            for record in ArchiveIterator(stream):
                media = record.http_headers.get_header("Content-Type", "") if record.http_headers else ""
                if record.rec_type == "response" and "html" in media and record.http_headers.get_statuscode() == "200":
                    expected.update(anchors_by_html5lib(record.content_stream().read(), media.partition("charset=")[2] or None))
        found = Counter(row["anchor"] for row in rows("extract", file, "--internal", "keep", "--columns", "source,anchor"))
        print(f"  {name}: {found.total():,} anchors of {expected.total():,}", flush=True)
        # The others are of links that lead to no page, such as mailto: or none at all.
        yield expect(
            not found - expected and found.total() > expected.total() / 2, f"{name}: {(found - expected).most_common(5)}"
        )


def a_crawl_that_wget_deduplicated_equals_the_full_one(folder: Path, _shared: Path) -> Outcomes:
    site = Path(shutil.copytree(Path(MANUALS.split()[0]) / "tutorial", folder / "site"))
    with file_server(site) as address:

        def crawl(name: str, *flags: str) -> Path:
            wget = ["wget", "--quiet", "--no-proxy", "--recursive", "--delete-after", f"--warc-file={name}", *flags]
            # It reports the pages outside the tutorial as missing.
            subprocess.run([*wget, f"{address}/index.html"], cwd=folder, check=False)
            return folder / f"{name}.warc.gz"

        first = crawl("first", "--warc-cdx")
        (site / "errors.html").write_text("<a href='http://changed.example/'>changed</a>")
        full, deduplicated = crawl("full"), crawl("deduplicated", "--warc-dedup=first.cdx")
    for command in [["links", "--from", "page", "--to", "url"], ["anchors"], ["urls", "--level", "page"]]:
        given = [*command, "--count", "all", "--internal", "keep", first]
        expected = output(*given, full)
        yield expect(output(*given, deduplicated) == expected, f"{command[0]} differs")
        yield expect(output(*given, deduplicated, "--revisits", "ignore") != expected, "the crawl has no revisits")


if __name__ == "__main__":
    checks = [anchors_equal_those_of_html5lib, a_crawl_that_wget_deduplicated_equals_the_full_one]
    with tempfile.TemporaryDirectory() as scratch:
        run_checks(checks, Path(scratch), Path(sys.argv[1]))
