"""Debian's headless Chromium, kept off the network."""

import shutil
from pathlib import Path

from selenium.webdriver import Chrome, ChromeOptions, ChromeService


def start(downloads: Path) -> Chrome:
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    flags = "headless no-sandbox disable-dev-shm-usage disable-background-networking hide-scrollbars window-size=1160,1000"
    for flag in [*flags.split(), "host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.ignore_local_proxy_environment_variables()
    return Chrome(options, ChromeService(shutil.which("chromedriver") or "chromedriver"))


def set_scheme(browser: Chrome, scheme: str) -> None:
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
