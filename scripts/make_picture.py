#!/usr/bin/env python3
"""Write docs/report.png, from the crawls in fixtures/."""

import base64
import tempfile
from pathlib import Path

from browser import start
from checking import output
from measure import SCRIPTS

# The page's head, its first two charts, and the colink map.
EXCERPT = """
const later = "#top figure:nth-child(n + 3), #maps figure:last-child, #maps ~ section";
document.querySelectorAll(`${later}, footer, figcaption, h2, details, .near`).forEach((part) => part.remove());
document.querySelector("nav").style.marginBottom = "1rem";
return document.body.getBoundingClientRect().toJSON();
"""

with tempfile.TemporaryDirectory() as scratch, start(Path(scratch)) as browser:
    output("report", *sorted(SCRIPTS.parent.glob("fixtures/wetlands*.warc")), "-o", page := Path(scratch, "report.html"))
    browser.get(page.as_uri())
    clip = browser.execute_script(EXCERPT) | {"scale": 1}
    picture = browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True})
    (SCRIPTS.parent / "docs/report.png").write_bytes(base64.b64decode(picture["data"]))
