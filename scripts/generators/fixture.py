"""Write the made-up crawls in fixtures/: ten sites about wetlands, and a later visit to some of them.

One blog repeats two links in its footer and so wins a raw count, although no other site links there.
"""

import hashlib
import uuid
from pathlib import Path

FOOTER = "https://cheapthemes.example/ https://www.fasthosting.example/"
ATLAS = "https://birdatlas.example"
TIDES = "https://tidetables.example"
TRUST = "https://www.fentrust.example"
POSTS = "bittern avocet reedbed curlew otters floods snipe lapwing peat dragonflies eels mist teal frost".split()

SPRING: dict[str, str | None] = {
    **{f"https://marshdiary.example/2025/{post}.html": f"/ /about.html {FOOTER}" for post in POSTS},
    "https://marshdiary.example/": f"2025/bittern.html {ATLAS}/bittern {TIDES}/ {FOOTER}",
    f"{TRUST}/": f"visit/ {ATLAS}/ https://peatlab.example/",
    f"{TRUST}/visit/": f"../ {TIDES}/ {ATLAS}/ https://fenbus.example/timetable?line=4&amp;day=sun",
    "https://peatlab.example/papers.html": f"{TRUST}/ https://carbondata.example/bogs {ATLAS}/#method",
    "https://geography.northfen.example/reading": "https://peatlab.example/papers.html https://carbondata.example/",
    "https://biology.northfen.example/trips": f"{ATLAS}/curlew {TRUST}/visit/ {TIDES}/estuary",
    "https://estuarywalks.example/routes": f"{TIDES}/estuary {ATLAS}/avocet https://fenbus.example/ mailto:a@b.example",
    "https://reedschool.example/projects/pond": f"HTTPS://BirdAtlas.example/ {TRUST}/",
    "https://climatenotes.example/peat": "https://carbondata.example/bogs https://peatlab.example/",
    f"{ATLAS}/": f"/bittern /curlew {TRUST}/",
}

# `None` is a page that has gone.
AUTUMN: dict[str, str | None] = {
    "https://marshdiary.example/": f"2025/frost.html {ATLAS}/teal {TRUST}/",
    "https://estuarywalks.example/routes": None,
    "https://climatenotes.example/methane": f"https://carbondata.example/methane https://peatlab.example/ {TRUST}/",
    "https://cranecount.example/": f"{ATLAS}/crane {TRUST}/visit/ https://fenbus.example/",
}


def record(url: str, links: str | None, date: str) -> bytes:
    items = "".join(f'<li><a href="{href}">link</a>\n' for href in (links or "").split())
    status = "404 Not Found" if links is None else "200 OK"
    body = f"<!doctype html>\n<title>{url}</title>\n<ul>\n{items}</ul>\n"
    block = f"HTTP/1.1 {status}\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{body}".encode()
    identifier = uuid.UUID(bytes=hashlib.sha256(f"{url} {date}".encode()).digest()[:16], version=4)
    header = (
        f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:uuid:{identifier}>\r\n"
        f"WARC-Date: {date}\r\nWARC-Target-URI: {url}\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return header.encode() + block + b"\r\n\r\n"


def main() -> None:
    fixtures = Path(__file__).resolve().parents[2] / "fixtures"
    crawls = [("wetlands", SPRING, "2025-04-12T09:00:00Z"), ("wetlands-autumn", AUTUMN, "2025-10-18T09:00:00Z")]
    for name, pages, date in crawls:
        (fixtures / f"{name}.warc").write_bytes(b"".join(record(url, links, date) for url, links in pages.items()))


if __name__ == "__main__":
    main()
