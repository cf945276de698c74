"""Write a small file of each input format into fixtures/, with writers other than linkfold's readers.

Every file that can hold links holds the two in LINKS; the exports also have rows that do not count by default.
"""

import gzip
import io
import json
import struct
import zipfile
from datetime import datetime
from pathlib import Path

import duckdb
import openpyxl
import zstandard

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
LINKS = [("http://a.example/p q", "http://b.example/"), ("http://www.c.example/", "http://d.example/x")]
A, B, C, D = (url.replace(" ", "%20") for link in LINKS for url in link)
HEAD = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"


def warc(block: str, fields: str, version: str = "1.1", end: str = "\r\n") -> bytes:
    lines = [f"WARC/{version}", *fields.split("|"), f"Content-Length: {len(block)}", "", block, "", ""]
    return end.join(lines).encode()


def responses(version: str = "1.1", end: str = "\r\n") -> list[bytes]:
    fields = "WARC-Type: response|WARC-Date: 2024-03-15T12:00:00Z|WARC-Target-URI: "
    return [warc(f"{HEAD}<a href='{target}'>", fields + source, version, end) for source, target in LINKS]


def arc(more_fields: str) -> list[bytes]:
    """The second page has no HTTP head, and a date of twelve digits."""
    records = [
        ("filedesc://sample.arc", "20240315120000", "text/plain", "1 0 Sample\nURL IP-address Archive-date\n"),
        ("dns:a.example", "20240315120000", "text/dns", "a.example. 60 IN A 192.0.2.7\n"),
        (LINKS[0][0], "20240315120000", "text/html; charset=utf-8", f"{HEAD}<a href='{B}'>"),
        (C, "202403151200", "text/html", f"<a href='{D}'>"),
    ]
    return [f"{url} 192.0.2.7 {date} {kind}{more_fields} {len(body)}\n{body}\n".encode() for url, date, kind, body in records]


def wat_of_arc(source: str, target: str) -> bytes:
    response = {"Response-Message": {"Status": "200"}, "HTML-Metadata": {"Links": [{"path": "A@/href", "url": target}]}}
    header = {"Target-URI": source, "Date": "20240315120000"}
    envelope = {"ARC-Header-Metadata": header, "Payload-Metadata": {"HTTP-Response-Metadata": response}}
    return warc(json.dumps({"Envelope": envelope}), "WARC-Type: metadata|Content-Type: application/json")


def members(records: list[bytes]) -> bytes:
    return b"".join(gzip.compress(record, mtime=0) for record in records)


def frames(stored: bytes | None, dictionary: bytes | None) -> bytes:
    shared = zstandard.ZstdCompressionDict(dictionary) if dictionary else None
    start = struct.pack("<II", 0x184D2A5D, len(stored)) + stored if stored else b""
    return start + b"".join(map(zstandard.ZstdCompressor(dict_data=shared, write_checksum=True).compress, responses()))


def packed(files: dict[str, bytes], method: int) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.compress_type = method
            with archive.open(entry, "w", force_zip64=True) as file:
                file.write(content)
    return buffer.getvalue()


def archives() -> dict[str, bytes]:
    dictionary, (first, second) = responses()[0], responses()
    wacz = {"datapackage.json": b"{}", "pages/pages.jsonl": b'{"url": "http://z.example/"}'}
    wacz |= {"archive/one.warc.gz": members([first]), "archive/two.warc": second}
    return {
        "plain.warc": first + second,
        "members.warc.gz": members(responses()),
        "clueweb.warc": b"".join(responses("0.18", "\n")),
        "version-1.arc": b"".join(arc("")),
        "version-2.arc.gz": members(arc(" 200 - - 0 sample.arc")),
        "of-arc.wat": b"".join(wat_of_arc(*link) for link in LINKS),
        "frames.warc.zst": frames(None, None),
        "dictionary.warc.zst": frames(dictionary, dictionary),
        "packed-dictionary.warc.zst": frames(zstandard.compress(dictionary), dictionary),
        "stored.wacz": packed(wacz, zipfile.ZIP_STORED),
        "deflated.wacz": packed(wacz, zipfile.ZIP_DEFLATED),
    }


def lists() -> dict[str, bytes]:
    log = "2024-03-15T12:00:00.376Z   200     70 {} {} {} {} #001 - - - -\n".format
    texts = {
        "links.jsonl": f'{{"from": "{A}", "to": "{B}", "date": "2024-03-15", "more": {{"a": [1]}}}}\n'
        f'{{"to": "{D}", "from": "{C}", "date": 1710504000, "nofollow": true}}\n',
        "screaming-frog.csv": f'"All Inlinks"\nType,Source,Destination,Anchor,Follow,Target,Rel\n'
        f'Hyperlink,{A},{B},"one,\ntwo",true,_blank,\nAHREF,{C},{D},,false,,nofollow\n'
        f"Image,{A},http://z.example/i.png,,true,,\nHTML Canonical,{A},http://z.example/,,true,,\n",
        "semrush.csv": f"Source title;Source url;Target url;Nofollow;Frame;First seen\n;{A};{B};FALSE;FALSE;15.03.2024\n"
        f";{C};{D};TRUE;FALSE;01.03.2024\n;{A};http://z.example/;FALSE;TRUE;15.03.2024\n",
        "majestic.csv": f"Target URL,Source URL,FlagRedirect,FlagNoFollow,FirstIndexedDate\n{B},{A},0,0,15/03/2024\n"
        f"{D},{C},0,1,01/03/2024\nhttp://z.example/,{A},1,0,15/03/2024\n",
        "unleashed.csv": f"crawl_date,src,dest,anchor\n20240315,{A},{B},http://z.example/\n20240315,{C},{D},z.example\n",
        "socscibot.txt": "\tb.example/\na.example/p%20q\t1\nz.example/\t5\n\td.example/x\n.c.example/\t1\n",
        "crawl.log": log(A, "-", "-", "text/html")
        + log(B, "L", A, "text/html")
        + log(D, "LL", C, "text/html")
        + log("http://z.example/i.png", "E", A, "image/png")
        + log("dns:z.example", "P", A, "text/dns"),
        "hosts-unleashed.csv": "crawl_date,src_domain,dest_domain,count\n20240315,a.example,b.example,3\n"
        "20240315,c.example,d.example,2\n",
        "hosts-arch.csv": "crawl_date, source, target, count\n20240315, a.example, b.example, 3\n"
        "20240315, c.example, d.example, 2\n",
        "hosts-uk.tsv": "2024|a.example|b.example\t3\n2024|www.c.example|d.example\t2\n",
        "urls-search-console.csv": f'Linking page,Last crawled\n{A},2024-03-15\n{C},"Mar 1, 2024"\n',
        "urls.cdx": f" CDX b m a\n20240315120000 text/html {A}\n20240315120000 text/html {C}\n",
        "urls-bare.cdx": f"example,a)/p%20q 20240315120000 {A} text/html 200\nexample,c)/ 20240315120000 {C} text/html 200\n",
        "urls.cdxj": f'!meta {{}}\nexample,a)/ 20240315120000 {{"url": "{A}"}}\nexample,c)/ 20240315120000 {{"url": "{C}"}}\n',
    }
    ahrefs = [
        ["Referring page title", "Referring page URL", "Target URL", "Type", "Nofollow", "First seen"],
        ["Grün", A, B, "text", "false", "2024-03-15 12:00:00"],
        ["a\tb", C, D, "image", "true", "2024-03-01 12:00:00"],
        ["", A, "http://z.example/", "redirect", "false", "2024-03-15 12:00:00"],
    ]
    quoted = "".join("\t".join(f'"{cell}"' for cell in row) + "\r\n" for row in ahrefs)
    return {name: text.encode() for name, text in texts.items()} | {"ahrefs.csv": quoted.encode("utf-16")}


def write_tables(folder: Path) -> None:
    book = openpyxl.Workbook()
    book.active.append(["Notes on the next sheet"])
    sheet, noon = book.create_sheet("Links"), datetime.fromisoformat("2024-03-15 12:00")
    for row in [
        ["Links in March"],
        [],
        [None, "Source", "Target", "Date", "Nofollow"],
        [None, A, B, noon, False],
        [],
        [None, C, D, noon, True],
    ]:
        sheet.append(row)
    book.save(folder / "links.xlsx")
    rows = f"values ('{B}', [1], '{A}', date '2024-03-15', false), ('{D}', [], '{C}', date '2024-03-01', true)"
    duckdb.execute(f"copy (from ({rows}) links(target, more, source, date, nofollow)) to ?", [str(folder / "links.parquet")])


def main() -> None:
    for folder, files in [("archives", archives()), ("lists", lists())]:
        (FIXTURES / folder).mkdir(exist_ok=True)
        for name, content in files.items():
            (FIXTURES / folder / name).write_bytes(content)
    write_tables(FIXTURES / "lists")


if __name__ == "__main__":
    main()
