"""Tables on their way in, and results on their way out."""

import datetime
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow
import pytest
from conftest import SPRING, command, tsv

import linkfold

pytestmark = pytest.mark.filterwarnings("ignore::linkfold.LinkfoldWarning")

LINKS = {
    "Note": ["one", None, "tab\there"],
    "Target URL": ["http://b.example/x,y", "http://b.example/", "http://c.example/"],
    "Source URL": ["http://a.example/", "http://c.example/", "http://a.example/"],
    "date": [datetime.datetime(2020, 1, 2), datetime.datetime(2021, 1, 2), datetime.datetime(2021, 5, 6)],
}
TABLES = {
    "pandas": lambda: pandas.DataFrame(LINKS, index=[7, 3, 5]).astype({"Source URL": "category"}),
    "polars": lambda: polars.DataFrame(LINKS),
    "pyarrow": lambda: pyarrow.table(LINKS),
    "reader": lambda: pyarrow.table(LINKS).to_reader(max_chunksize=1),
    "duckdb": lambda: duckdb.from_arrow(pyarrow.table(LINKS)),
}


@pytest.mark.parametrize("library", TABLES)
def test_any_arrow_table_is_an_input(library):
    expected = [("2020", "b.example", 1), ("2021", "b.example", 1), ("2021", "c.example", 1)]
    assert list(linkfold.links(TABLES[library](), to="site", per="year")) == expected


def test_lists_are_pythons_own():
    def targets(given):
        return [target for target, _ in linkfold.links(TABLES["polars"](), to="url", target_in=given)]

    Path("list.txt").write_text("c.example\n")
    assert targets(["b.example/x,y"]) == ["b.example/x,y"]
    assert targets([]) == []
    frame = pandas.DataFrame({"segment": ["c.example"], "count": [4]})
    columns = [frame["segment"], polars.Series(["c.example"]), pyarrow.chunked_array([["c.example"]])]
    for given in [Path("list.txt"), frame, iter(["c.example"]), *columns]:
        assert targets(given) == ["c.example/"], given
    pairs = linkfold.audit(SPRING, to="site").pairs
    pairs.write("pairs.tsv")
    assert tsv(linkfold.links(SPRING, exclude_pairs=pairs)) == command(f"links {SPRING} --exclude-pairs pairs.tsv")


def test_a_result_is_typed_and_can_be_read_again():
    pairs = linkfold.colinks(SPRING, measure=["cosine"])
    rows = list(pairs)
    assert [type(cell) for cell in rows[0]] == [str, str, int, int, float] and len(rows) == len(pairs)
    assert pairs.to_arrow().schema.types[1:] == [pyarrow.string(), pyarrow.int64(), pyarrow.int64(), pyarrow.float64()]
    assert pairs.to_polars().rows() == list(pairs.to_pandas().itertuples(index=False, name=None)) == rows
    assert duckdb.sql("select * from pairs").fetchall() == rows
    empty = linkfold.links(SPRING, top=0)
    assert empty.to_pandas().shape == empty.to_polars().shape == (0, 3) and "0 rows" in repr(empty)


def test_a_result_larger_than_its_memory_streams():
    numbers = (
        "select 's' || range || '.example/' || repeat('p', 80) source, 't' || range || '.example/' target from range(400000)"
    )
    graph = linkfold.links(duckdb.sql(numbers), from_="page", to="page", memory="32M")
    assert sum(batch.num_rows for batch in pyarrow.RecordBatchReader.from_stream(graph)) == len(graph) == 400_000
    assert "10 of 400,000 rows" in repr(graph)


def test_networks_have_their_columns():
    links = linkfold.links(SPRING, node_measure=["pagerank"])
    ranks = {node: rank for node, _, _, rank in linkfold.nodes(SPRING, measure=["pagerank"])}
    first, second = links.to_networkx(), links.to_igraph()
    assert first.is_directed() and sorted(first.edges(data="weight")) == sorted(links)
    assert dict(first.nodes(data="pagerank")) == dict(zip(second.vs["name"], second.vs["pagerank"], strict=True)) == ranks
    assert not linkfold.colinks(SPRING).to_igraph().is_directed()
    with pytest.raises(linkfold.UsageError, match="holds a network"):
        linkfold.urls(SPRING).to_networkx()


def test_crawled_text_stays_text():
    table = pyarrow.table({"source": ["a.example/"], "target": ["b.example/"], "anchor": ["<img src=x>\x1b[2J"]})
    anchors = linkfold.anchors(table)
    assert "&lt;img src=x&gt;" in anchors._repr_html_() and "<img" not in anchors._repr_html_()
    assert "<img" in repr(anchors) and "\x1b" not in repr(anchors)


def test_no_data_frame_library_is_imported_unasked():
    code = f"import linkfold, sys; repr(linkfold.links('{SPRING}')); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.PIPE, text=True).stdout.split()
    assert "linkfold._results" in modules and not {"pandas", "polars", "pyarrow", "numpy"} & set(modules)
