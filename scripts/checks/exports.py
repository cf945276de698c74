"""Open each export with other people's readers, and count by country with a database that another writer made."""

import csv
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import networkx
import openpyxl
import pyarrow.parquet
from mmdb_writer import MMDBWriter
from netaddr import IPSet

from support.checking import Outcomes, expect, output, rows, run_checks

NAMES = ['say "hi" now', "<b>&amp; c", "=1+1", "-2+3", "@it's, so; é", "]]><!--"]
# A URL is the only way in for control characters, which it escapes.
PAGES = ["p.example/a\x01b\x1b[31m", "-q.example/<&>'", 'r.example/?\x7f="x"']

Edges = list[tuple[Any, Any, Any]]


def of_graph(read: Callable[[Path], Any]) -> Callable[[Path], Edges]:
    def edges(file: Path) -> Edges:
        graph = read(file)
        assert graph.is_directed() == file.name.startswith("links")
        label = {node: data.get("label", node) for node, data in graph.nodes(data=True)}
        return [(label[a], label[b], weight) for a, b, weight in graph.edges(data="weight")]

    return edges


def unguarded(cell: str) -> str:
    assert not cell.startswith(tuple("=+-@")), cell
    return cell.removeprefix("'")


def read_matrix(file: Path) -> Edges:
    (_, *header), *lines = csv.reader(file.open())
    cells = [(unguarded(a), unguarded(b), int(count)) for a, *row in lines for b, count in zip(header, row, strict=True)]
    return [(a, b, count) for a, b, count in cells if count and (a < b or file.name.startswith("links"))]


def read_xlsx(file: Path) -> Edges:
    lines = list(openpyxl.load_workbook(file).worksheets[0].iter_rows(min_row=2))
    assert all([cell.data_type for cell in line[:3]] == ["s", "s", "n"] for line in lines)
    return [(line[0].value, line[1].value, line[2].value) for line in lines]


def read_vosviewer(file: Path) -> Edges:
    network = json.loads(file.read_text())["network"]
    label = {item["id"]: item["label"] for item in network["items"]}
    return [(label[link["source_id"]], label[link["target_id"]], link["strength"]) for link in network["links"]]


READERS: list[tuple[str, Callable[[Path], Edges]]] = [
    ("gexf", of_graph(networkx.read_gexf)),
    ("graphml", of_graph(networkx.read_graphml)),
    ("pajek", of_graph(networkx.read_pajek)),
    ("vosviewer", read_vosviewer),
    ("matrix", read_matrix),
    ("xlsx", read_xlsx),
    ("parquet", lambda file: [row[:3] for row in duckdb.read_parquet(str(file)).fetchall()]),
    ("parquet", lambda file: list(zip(*pyarrow.parquet.read_table(file).to_pydict().values(), strict=True))),
    ("csv", lambda file: [(unguarded(row[0]), unguarded(row[1]), int(row[2])) for row in list(csv.reader(file.open()))[1:]]),
]


def check_formats(folder: Path) -> Outcomes:
    urls = [f"s{site}.example/" for site in range(len(NAMES))] + PAGES
    links = [f"http://{a}\thttp://{b}\n" * (1 + i * j % 3) for i, a in enumerate(urls) for j, b in enumerate(urls) if (i + j) % 3]
    # A file that starts with control characters is taken for binary.
    (folder / "in.tsv").write_text("http://s0.example/\thttp://s1.example/\n" * 20 + "".join(links))
    (folder / "sites").write_text("".join(f"s{site}.example\t{name}\n" for site, name in enumerate(NAMES)))
    (folder / "p.toml").write_text("sites = 'sites'\ncount = 'all'\n[analysis.pairs]\nkind = 'colinks'\n")
    output("init", folder / "store", "--pipeline", folder / "p.toml")
    output("add", folder / "store", folder / "in.tsv", "--crawl", "one")
    given = [folder / "in.tsv", "--sites", folder / "sites", "--count", "all"]
    jobs: list[list[object]] = [
        ["links", *given],
        ["links", *given, "--from", "url", "--to", "url"],
        ["colinks", *given, "--measure", "cosine"],
        ["show", folder / "store", "pairs"],
    ]
    for job in jobs:
        expected = [(a, b, int(count)) for a, b, count, *_ in map(dict.values, rows(*job))]
        yield expect(
            "url" in job or {a for a, _, _ in expected} | {b for _, b, _ in expected} >= set(NAMES), f"{job} lacks a name"
        )
        for name, read in READERS:
            output(*job, "--format", name, "-o", file := folder / f"{job[0]}.{name}")
            found = [
                (*(ends if job[0] == "links" else sorted(ends)), count) for *ends, count in (edge[:3] for edge in read(file))
            ]
            if name == "pajek":
                found = [(*(end.replace("%22", '"') if "hi" in end else end for end in ends), count) for *ends, count in found]
            yield expect(sorted(found) == sorted(expected), f"{job[0]} as {name}: {set(found) ^ set(expected)}")


def check_countries(folder: Path) -> Outcomes:
    writer = MMDBWriter(ip_version=4, database_type="Test-Country")
    writer.insert_network(IPSet(["192.0.2.0/25"]), {"country": {"iso_code": "FI"}})
    writer.insert_network(IPSet(["192.0.2.128/25"]), {"country": {"iso_code": "ES"}})
    writer.to_db_file(str(folder / "countries.mmdb"))
    with open(folder / "ip.warc", "w", newline="") as warc:
        for site, address, targets in [("a.com", 1, "b.com c.co.uk d.org"), ("b.com", 200, "a.com")]:
            block = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + "".join(f"<a href=//{to}>" for to in targets.split())
            fields = f"WARC-Target-URI: http://{site}/\r\nWARC-IP-Address: 192.0.2.{address}\r\nContent-Length: {len(block)}"
            warc.write(f"WARC/1.1\r\nWARC-Type: response\r\n{fields}\r\n\r\n{block}\r\n\r\n")
    output("add", folder / "store", folder / "ip.warc", "--crawl", "located")
    output("remove", folder / "store", "--crawl", "one")
    for source in ["ip.warc", "store"]:
        found = rows("links", folder / source, "--from", "country", "--to", "country", "--geoip", folder / "countries.mmdb")
        pairs = [f"{row['source']} {row['target']}" for row in found]
        yield expect(pairs == ["es fi", "fi (unknown)", "fi es", "fi gb"], f"{source} gives {pairs}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_checks([check_formats, check_countries], Path(scratch))
