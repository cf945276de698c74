#!/usr/bin/env python3
"""Open reports in Chromium, and use them by mouse and by keyboard.

check_report.py SHARED
"""

import json
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from browser import set_scheme, start
from checking import Outcomes, expect, output, run_checks
from selenium.webdriver import ActionChains, Chrome, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

CSS = By.CSS_SELECTOR
HOSTILE = "</script><img src=x onerror=document.title='run'>"
LABELS = """
const labels = arguments[0].querySelectorAll(".node text:not([visibility=hidden])");
const boxes = [...labels].map((label) => label.getBoundingClientRect());
const touch = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom - 1 && b.top < a.bottom - 1;
return [boxes.length, boxes.filter((a) => boxes.some((b) => a !== b && touch(a, b))).length];
"""


def use_networks(browser: Chrome) -> Outcomes:
    networks = browser.find_elements(CSS, ".network")
    yield expect(len(networks) == 2, "a map is missing")
    for network in networks:
        nodes, near = network.find_elements(CSS, ".node"), network.find_element(CSS, ".near")
        shown = []
        for _ in range(6):
            labels, colliding = browser.execute_script(LABELS, network)
            yield expect(labels and not colliding, f"{colliding} of {labels} labels collide")
            shown.append(labels)
            network.find_element(CSS, ".zoom-in").click()
        yield expect(shown == sorted(shown) and shown[-1] >= 0.95 * len(nodes), f"zooming shows {shown} labels")
        network.find_element(CSS, ".reset").click()
        names = [node.get_attribute("aria-label") or "" for node in nodes[:3]]
        nodes[0].find_element(CSS, "circle").click()
        yield expect(f"Nearest to {names[0]}" in near.text and near.find_elements(CSS, "li"), "a click lists no neighbours")
        network.find_element(CSS, "input").send_keys(names[2].upper())
        yield expect("sites match" in near.text and names[2] in near.text, "search finds nothing")
        ActionChains(browser).send_keys(Keys.TAB * 4, Keys.ARROW_RIGHT, Keys.ENTER).perform()
        yield expect(f"Nearest to {names[1]}" in near.text, "the keyboard picks nothing")


def use_page(browser: Chrome, folder: Path) -> Outcomes:
    browser.find_element(CSS, "summary").click()
    table = browser.find_element(CSS, "table")
    table.find_element(CSS, "th.number button").send_keys(Keys.ENTER * 2)
    counts = browser.execute_script("return [...arguments[0].tBodies[0].rows].map((row) => row.cells[1].textContent)", table)
    yield expect(counts == sorted(counts, key=lambda count: int(count.replace(",", ""))), "the table is not sorted")
    browser.find_element(CSS, "#maps .save").click()
    saved = folder / "colink-map.svg"
    WebDriverWait(browser, 20).until(lambda _: saved.exists() and saved.stat().st_size > 0)
    yield expect(ElementTree.parse(saved).find(".//{http://www.w3.org/2000/svg}circle") is not None, "the SVG is empty")
    saved.unlink()
    colours = set()
    for scheme in ["dark", "light"]:
        set_scheme(browser, scheme)
        colours.add(browser.find_element(CSS, "body").value_of_css_property("background-color"))
    yield expect(len(colours) == 2, "there is no dark scheme")


def check_reports(corpus: Path, folder: Path) -> Outcomes:
    urls = ["a.example/", "b.example/", f"c.example/{HOSTILE}", "d.example/"]
    (folder / "in.tsv").write_text("".join(f"http://{a}\thttp://{b}\n" for a in urls for b in urls))
    (folder / "sites").write_text(f"a.example\t{HOSTILE}\n")
    (folder / "p.toml").write_text("sites = 'sites'\n[analysis.urls]\nkind = 'links'\nto = 'url'\n")
    inputs: list[list[object]] = [
        [corpus / "archives/commoncrawl-2026.warc.wat.gz"],
        [corpus / "lists/uk-hosts-1996.tsv.gz"],
        [folder / "in.tsv", "--pipeline", folder / "p.toml"],
    ]
    with start(folder) as browser:
        for number, arguments in enumerate(inputs):
            output("report", *arguments, "-o", page := folder / f"{number}.html")
            browser.get_log("performance")
            browser.get(page.as_uri())
            yield from use_networks(browser)
            yield from use_page(browser, folder)
            yield expect(browser.title != "run" and not browser.find_elements(CSS, "img"), "crawled text was run")
            yield expect(not (log := browser.get_log("browser")), f"the console has {log}")
            events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
            asked = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
            others = [url for url in asked if not url.startswith(("data:", "blob:", "chrome:"))]
            yield expect(others == [page.as_uri()], f"it requests {others}")
        yield expect(HOSTILE in browser.find_element(CSS, "table").text, "the hostile name is not shown as text")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_checks([check_reports], Path(sys.argv[1]) / "corpus", Path(scratch))
