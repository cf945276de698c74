"""Give linkfold damaged files, and small files that swell, under a cap on memory and time.

Damage must be reported, and must never change a count unseen.
"""

import io
import random
import subprocess
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

import pyarrow
import xlsxwriter
from pyarrow import parquet

from checks.limits import cap
from support.checking import Outcomes, run_checks
from support.measure import LINKFOLD, SCRIPTS

SECONDS = 60
FIXTURES = SCRIPTS.parent / "fixtures"


def run(folder: Path, content: bytes) -> subprocess.CompletedProcess[str]:
    (file := folder / "input").write_bytes(content)
    command = [LINKFOLD, "links", "--count", "all", str(file), "--workers", "2"]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, timeout=SECONDS, check=False)


def is_reported(name: str, ran: subprocess.CompletedProcess[str]) -> str | None:
    return None if ran.returncode in (1, 3) else f"{name}: {ran.returncode}, {ran.stderr[-400:]}"


def zipped(members: dict[str, bytes], method: int) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def workbook(rows: Iterable[Iterable[object]]) -> dict[str, bytes]:
    """Like Excel, this writer keeps each text once, among the shared strings."""
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, list(row))
    archive = zipfile.ZipFile(out)
    return {name: archive.read(name) for name in archive.namelist()}


def as_parquet(columns: dict[str, object], **options: object) -> bytes:
    parquet.write_table(pyarrow.table(columns), out := io.BytesIO(), **options)
    return out.getvalue()


def check_checksums(folder: Path) -> Outcomes:
    whole = zipped(workbook([["source", "target", "weight"], ["a.example", "b.example", 15]]), zipfile.ZIP_STORED)
    yield None if run(folder, whole).stdout.endswith("\t15\n") else "the whole workbook is misread"
    yield is_reported("a changed cell", run(folder, whole.replace(b"<v>15<", b"<v>95<")))

    warc = (FIXTURES / "wetlands.warc").read_bytes()
    wacz = zipped({"archive/a.warc": warc, "archive/b.warc": warc, "datapackage.json": b"{}"}, zipfile.ZIP_STORED)
    for name in [b"archivf/b.warc", b"archive/b.wbrc"]:
        yield is_reported("a changed name", run(folder, name.join(wacz.rsplit(b"archive/b.warc", 1))))
    yield is_reported("a cut Pajek file", run(folder, b'*Vertices 3\n1 "a.example"\n2 "b.example"\n'))


def check_flipped_bits(folder: Path) -> Outcomes:
    draw = random.Random(1)
    hosts: dict[str, object] = {end: [f"s{draw.randrange(99)}.example" for _ in range(500)] for end in ["source", "target"]}
    whole = as_parquet(hosts, compression="none", write_page_checksum=True)
    expected = run(folder, whole).stdout
    yield None if expected.count("\n") > 400 else "the whole file is misread"
    # The footer has no checksum.
    pages = len(whole) - 8 - int.from_bytes(whole[-8:-4], "little")
    for _ in range(200):
        flipped, at = bytearray(whole), draw.randrange(pages)
        flipped[at] ^= 1 << draw.randrange(8)
        ran = run(folder, bytes(flipped))
        yield None if ran.stdout == expected else is_reported(f"a flipped bit at {at}", ran)


def check_swelling(folder: Path) -> Outcomes:
    long = "http://a.example/" + "x" * 10_000_000
    members = workbook([["source", "target"], ["a.example", "b.example"], *(["a.example", "LONG"] for _ in range(1000))])
    book = zipped({name: content.replace(b"LONG", long.encode()) for name, content in members.items()}, zipfile.ZIP_DEFLATED)
    column = pyarrow.DictionaryArray.from_arrays([0] + [1] * 1000, ["b.example", long])
    table = as_parquet({"source": ["a.example"] * 1001, "target": column}, compression="zstd")
    pajek = f'*Vertices 2\n1 "a.example"\n2 "{long[:8000]}"\n*Arcslist\n1{" 2" * 2_000_000}\n'.encode()
    for name, content in {"shared string": book, "dictionary": table, "list of arcs": pajek}.items():
        ran = run(folder, content)
        yield None if "limit" in ran.stderr and ran.returncode in (0, 1, 3) else f"{name}: {ran.returncode}, {ran.stderr[-400:]}"


def check_unused_columns(folder: Path) -> Outcomes:
    links: dict[str, object] = {"source": ["a.example"], "target": ["b.example"]}
    deep = pyarrow.array([1])
    for _ in range(3000):
        deep = pyarrow.StructArray.from_arrays([deep], ["a"])
    plain = as_parquet(links | {"body": ["UNREAD"]}, compression="none", write_page_checksum=True, write_statistics=False)
    for name, content in {
        "a deep column": as_parquet(links | {"deep": deep}, store_schema=False),
        "a damaged column": plain.replace(b"UNREAD", b"\xffNREAD"),
    }.items():
        ran = run(folder, content)
        yield None if ran.returncode == 0 and ran.stdout.endswith("b.example\t1\n") else f"{name}: {ran}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_checks([check_checksums, check_flipped_bits, check_swelling, check_unused_columns], Path(scratch))
