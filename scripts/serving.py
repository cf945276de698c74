"""Start an explorer, and ask it as its page would."""

import json
import subprocess
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from measure import LINKFOLD


@contextmanager
def explorer(*arguments: object) -> Iterator[tuple[str, int]]:
    """Its address, and the id of its process."""
    command = [LINKFOLD, "serve", "--no-open", "--quiet", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip(), server.pid
        finally:
            server.terminate()


def ask(address: str, path: str, keys: dict[str, str]) -> Any:
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(f"{address}api/{path}?{urllib.parse.urlencode(keys)}") as answer:
        return json.load(answer)
