"""Debian's Python and PostgreSQL manuals, crawled from loopback servers, and the peers that score their text."""

import subprocess
from pathlib import Path

from support.checking import output, rows
from support.measure import MANUALS
from support.serving import file_server

FATHOM = r"""
use Lingua::EN::Fathom;
while (my $line = <STDIN>) {
    my $text = Lingua::EN::Fathom->new;
    $text->analyse_block($line =~ s/\t/\n\n/gr);
    print join(" ", map { $text->$_ || 0 } qw(fog flesch kincaid num_words num_sentences)), "\n";
}
"""


def crawl(folder: Path) -> list[tuple[Path, Path]]:
    """For each manual, its WARC file and a file with its seed."""
    crawls = []
    for name, manual in zip(["python", "postgresql"], MANUALS.split(), strict=True):
        with file_server(manual) as address:
            (seeds := folder / f"{name}.txt").write_text(f"{address}/index.html\n")
            output("crawl", "--seeds", seeds, "--delay", 0, "-o", warc := folder / f"{name}.warc.gz")
        crawls.append((warc, seeds))
    return crawls


def scored_pages(*warcs: Path) -> list[dict[str, str]]:
    return [page for page in rows("pages", *warcs, "--with-text") if page["fog"]]


def text_lines(pages: list[dict[str, str]]) -> str:
    """A page on each line, with tabs between blocks. The peers know no blocks, so each gets a full stop."""
    blocks = (page["text"].split(" ¶ ") for page in pages)
    return "".join("\t".join(block if block.endswith(tuple(".!?")) else f"{block}." for block in page) + "\n" for page in blocks)


def perl(program: str, lines: str) -> list[list[float]]:
    printed = subprocess.run(["perl", "-e", program], input=lines, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [list(map(float, line.split())) for line in printed.splitlines()]
