"""Use the explorer in Chromium and Firefox, by mouse, keyboard and touch.

check_explorer.py SHARED
"""

import html
import shlex
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.support.select import Select

from checks.figures import suit_everyone, use_map
from support.browser import CSS, HOSTILE, chromium, downloaded, firefox, settle, wait
from support.checking import Outcomes, expect, output, run_checks
from support.measure import SCRIPTS
from support.serving import explorer

# Each has numbers that open.
VIEWS = """overview overview?by=outlinks&level=domain&count=page-page overview?by=pages overview?internal=keep&level=page
    compare compare?rows=links compare?rows=colinks links?command=nodes links?command=colinks
    links?command=colinks&count=site-page
    segment?name=birdatlas.example segment?name=birdatlas.example&from=page&count=all segment?name=fentrust.example&tab=Outlinks
    segment?name=birdatlas.example&tab=Anchors segment?name=birdatlas.example&tab=Similar segment?name=birdatlas.example&tab=Trend
    segment?name=birdatlas.example&tab=Trend&per=month segment?name=birdatlas.example&tab=Inside segment?name=example""".split()
NUMBERS = """
const rows = [...document.querySelector(".panel tbody").rows];
const links = [rows[0], rows.at(-1)].flatMap((row) => [...row.querySelectorAll(".number a")]);
return links.map((link) => [link.href, link.textContent]);
"""


def visit(browser: WebDriver, address: str) -> None:
    """Once the page has its cookie, it moves between views without the token, and so without loading anew."""
    page, _, view = address.partition("#")
    root = page.partition("?")[0]
    browser.get(f"{root}#{view}" if view and browser.current_url.startswith(root) else address)
    settle(browser)


def text_of(browser: WebDriver, selector: str) -> str:
    settle(browser)
    return browser.find_element(CSS, selector).text


def open_numbers(browser: WebDriver, address: str, folder: Path) -> Outcomes:
    for view in VIEWS:
        visit(browser, f"{address}#/{view}")
        yield expect(not (alerts := [one.text for one in browser.find_elements(CSS, "[role=alert]")]), f"{view}: {alerts}")
        command = shlex.split(text_of(browser, ".command code"))[1:]
        saved = downloaded(browser, browser.find_element(By.LINK_TEXT, "CSV"), folder, "csv").read_text()
        yield expect(saved == output(*command, "--format", "csv"), f"{view}: the download is not what {command} gives")
        yield expect(numbers := browser.execute_script(NUMBERS), f"{view} has no number that opens")
        for link, number in numbers:
            visit(browser, link)
            said = text_of(browser, ".pager, [role=alert]")
            # The number of connectors is that of the rows.
            adds_up = said.endswith(f"add up to {number}") or said.startswith(f"{number} row")
            yield expect(adds_up, f"{link}: {said}, not {number}")


def find_the_way(browser: WebDriver, address: str) -> Outcomes:
    visit(browser, address)
    yield from suit_everyone(browser)
    yield expect(text_of(browser, "tbody td") == "birdatlas.example", "the overview has another top site")
    Select(browser.find_element(CSS, "#control-count")).select_by_value("all")
    yield expect("--count all" in text_of(browser, ".command"), "the counting cannot be changed in place")
    browser.back()
    yield expect("--count all" not in text_of(browser, ".command"), "going back keeps the counting")
    titles = {"BirdAtlas.example": "birdatlas.example", "https://fentrust.example/": "fentrust.example", "atlas": "Sites"}
    for typed, title in titles.items():
        search = browser.find_element(CSS, "[role=search] input")
        search.clear()
        search.send_keys(typed, Keys.ENTER)
        yield expect(text_of(browser, "h1").startswith(title), f"{typed} does not find {title}")
    browser.find_element(By.LINK_TEXT, "birdatlas.example").click()
    yield expect("Who links to birdatlas.example" in text_of(browser, "h2"), "a name does not open its page")
    yield from suit_everyone(browser)


def add_hostile_crawl(browser: WebDriver, address: str, store: Path) -> Outcomes:
    text = html.escape(HOSTILE)
    links = f'<a href="https://birdatlas.example/{text}">{text}</a><a href="javascript:run()">x</a>'
    block = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{links}"
    head = "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://hostile.example/\r\nWARC-Date: 2025-01-01T00:00:00Z"
    (file := store.with_suffix(".warc")).write_text(f"{head}\r\nContent-Length: {len(block)}\r\n\r\n{block}\r\n\r\n")
    visit(browser, f"{address}#/segment?name=birdatlas.example&tab=Anchors")
    output("add", store, file, "--crawl", "<img src=x>")
    wait(browser, lambda: HOSTILE in text_of(browser, "main"))
    for view in ["overview", "segment?name=hostile.example&tab=Outlinks&to=url", "segment?name=birdatlas.example&tab=Trend"]:
        visit(browser, f"{address}#/{view}")
        yield from suit_everyone(browser)
        schemes = browser.execute_script("return [...document.links].map((link) => link.protocol)")
        yield expect(set(schemes) <= {"http:", "https:"}, f"{view} links to {set(schemes)}")


def use_maps(browser: WebDriver, corpus: Path, folder: Path) -> Outcomes:
    with explorer(corpus / "lists/uk-hosts-1996.tsv.gz") as (address, _):
        for view in ["map", "map?command=links&around=ox.ac.uk&nodes=60"]:
            visit(browser, f"{address}#/{view}")
            yield from use_map(browser.find_element(CSS, ".panel"), folder)
            network = ElementTree.parse(downloaded(browser, browser.find_element(By.LINK_TEXT, "GEXF"), folder, "gexf"))
            yield expect(len(network.findall(".//{*}node")) >= 50, f"{view}: the GEXF lacks nodes")
            yield from suit_everyone(browser)


def use_explorer(browser: WebDriver, corpus: Path, folder: Path) -> Outcomes:
    output("init", store := folder / browser.name)
    for crawl, file in [("spring", "wetlands.warc"), ("autumn", "wetlands-autumn.warc")]:
        output("add", store, SCRIPTS.parent / "fixtures" / file, "--crawl", crawl)
    with explorer(store) as (address, _):
        yield from find_the_way(browser, address)
        yield from open_numbers(browser, address, folder)
        yield from add_hostile_crawl(browser, address, store)
        browser.get("about:blank")
    yield from use_maps(browser, corpus, folder)


def check_in_chromium(corpus: Path, folder: Path) -> Outcomes:
    with chromium(folder) as browser:
        yield from use_explorer(browser, corpus, folder)


def check_in_firefox(corpus: Path, folder: Path) -> Outcomes:
    with firefox(folder) as browser:
        yield from use_explorer(browser, corpus, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_checks([check_in_chromium, check_in_firefox], Path(sys.argv[1]) / "corpus", Path(scratch))
