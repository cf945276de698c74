"""Open reports in Chromium and Firefox, and use them by mouse, keyboard and touch.

check_report.py SHARED
"""

import json
import sys
import tempfile
from pathlib import Path

from selenium.webdriver import Chrome, Keys
from selenium.webdriver.remote.webdriver import WebDriver

from checks.figures import suit_everyone, use_map
from support.browser import CSS, HOSTILE, chromium, firefox, settle
from support.checking import Outcomes, expect, output, run_checks


def write_reports(corpus: Path, folder: Path) -> list[Path]:
    """The last one has hostile text."""
    urls = ["a.example/", "b.example/", f"c.example/{HOSTILE}", "d.example/"]
    (folder / "in.tsv").write_text("".join(f"http://{a}\thttp://{b}\n" for a in urls for b in urls))
    (folder / "sites").write_text(f"a.example\t{HOSTILE}\n")
    (folder / "p.toml").write_text("sites = 'sites'\n[analysis.urls]\nkind = 'links'\nto = 'url'\n")
    inputs: list[list[object]] = [
        [corpus / "archives/commoncrawl-2026.warc.wat.gz"],
        [corpus / "lists/uk-hosts-1996.tsv.gz"],
        [folder / "in.tsv", "--pipeline", folder / "p.toml"],
    ]
    for number, arguments in enumerate(inputs):
        output("report", *arguments, "-o", folder / f"{number}.html")
    return sorted(folder.glob("*.html"))


def use_page(browser: WebDriver) -> Outcomes:
    browser.find_element(CSS, "summary").click()
    table = browser.find_element(CSS, "table")
    table.find_element(CSS, "th.number button").send_keys(Keys.ENTER * 2)
    counts = browser.execute_script("return [...arguments[0].tBodies[0].rows].map((row) => row.cells[1].textContent)", table)
    yield expect(counts == sorted(counts, key=lambda count: int(count.replace(",", ""))), "the table is not sorted")
    strokes = [line.get_attribute("stroke") for line in browser.find_elements(CSS, "#checks polyline")]
    yield expect(strokes and len(set(strokes)) == len(strokes), "the lines of the checks share a colour")
    yield expect(len(browser.find_elements(CSS, "#maps canvas")) == 2, "a map is missing")


def requests_of(browser: Chrome) -> list[str]:
    """Since the last call."""
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    return [url for url in asked if not url.startswith(("data:", "blob:", "chrome:", "chrome-untrusted:"))]


def use_reports(browser: WebDriver, pages: list[Path]) -> Outcomes:
    for page in pages:
        browser.get(page.as_uri())
        settle(browser)
        yield from use_page(browser)
        for figure in browser.find_elements(CSS, "#maps figure") if page != pages[-1] else []:
            yield from use_map(figure, page.parent)
        yield from suit_everyone(browser)
        if isinstance(browser, Chrome):
            yield expect((asked := requests_of(browser)) == [page.as_uri()], f"it requests {asked}")
    yield expect(HOSTILE in browser.find_element(CSS, "table").text, "the hostile name is not shown as text")


def check_in_chromium(pages: list[Path]) -> Outcomes:
    with chromium(pages[0].parent) as browser:
        yield from use_reports(browser, pages)


def check_in_firefox(pages: list[Path]) -> Outcomes:
    with firefox(pages[0].parent) as browser:
        yield from use_reports(browser, pages)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_checks([check_in_chromium, check_in_firefox], write_reports(Path(sys.argv[1]) / "corpus", Path(scratch)))
