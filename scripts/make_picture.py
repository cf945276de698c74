#!/usr/bin/env python3
"""Write docs/explorer.png, from the crawls in fixtures/."""

import tempfile
from pathlib import Path

from browser import CSS, chromium, settle
from measure import SCRIPTS
from selenium.webdriver import Keys
from serving import explorer

crawls = sorted(SCRIPTS.parent.glob("fixtures/wetlands*.warc"))
with tempfile.TemporaryDirectory() as scratch, explorer(*crawls) as (address, _), chromium(Path(scratch)) as browser:
    browser.get(f"{address}#/map")
    settle(browser)
    browser.find_element(CSS, "canvas").send_keys(Keys.ARROW_RIGHT)
    browser.execute_script("document.activeElement.blur(); scrollTo(0, 0)")
    settle(browser)
    browser.save_screenshot(SCRIPTS.parent / "docs/explorer.png")
