"""Write docs/explorer.png, from a made-up web of five themes."""

import random
import tempfile
from pathlib import Path

from support.browser import chromium, settle
from support.measure import SCRIPTS
from support.serving import explorer

THEMES = ["bird wader heron", "tide reef coast", "peat moss fen", "rail tram bus", "folk jazz choir"]
KINDS = ["atlas", "trust", "news", "lab", "club", "guide"]

rng = random.Random(1)
themes = [[f"{word}{kind}.example" for kind in KINDS for word in theme.split()] for theme in THEMES]
with tempfile.TemporaryDirectory() as scratch:
    with (links := Path(scratch, "links.tsv")).open("w") as file:
        for source in range(1500):
            own = rng.randrange(len(themes))
            for _ in range(rng.randint(2, 6)):
                sites = themes[own if rng.random() < 0.7 else (own + rng.choice([-1, 1])) % len(themes)]
                file.write(f"https://blog{source}.example/\thttps://{sites[int(len(sites) * rng.random() ** 2.5)]}/\n")
    with explorer(links) as (address, _), chromium(Path(scratch)) as browser:
        browser.set_window_size(1280, 1290)
        browser.get(f"{address}#/map")
        settle(browser)
        browser.save_screenshot(SCRIPTS.parent / "docs/explorer.png")
