"""A function for each command. `scripts/make_stubs.py` writes their signatures into the stub beside this file."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from . import _native
from ._calling import Input, ask, attended, command_line, warn, with_keywords
from ._errors import DamageWarning
from ._results import Audit, Report, Result, Summary, Update

__all__ = [
    "Store", "anchors", "audit", "backlinks", "colinks", "diff", "estimate", "explain", "extract", "homogeneity", "links",
    "nodes", "outliers", "outlinks", "pages", "prune", "report", "run", "sample", "segments", "similar", "urls",
]

# How many seconds `watch` waits before it looks at its folder again.
_POLL = 0.25


def _result(outcome: _native.Outcome) -> Result:
    return Result(outcome.tables[0], outcome.summary)


def _update(outcome: _native.Outcome) -> Update:
    return Update(**json.loads(outcome.details), summary=Summary(outcome.summary))


def _of_input(command: str) -> Callable[..., Result]:
    def function(input: Input | None = None, **keywords: Any) -> Result:
        """The input is a path, an address, a store, a table with Arrow's stream interface, or a list of those."""
        return _result(ask(command, [input], keywords))

    function.__name__ = function.__qualname__ = command
    return with_keywords(function)


urls = _of_input("urls")
links = _of_input("links")
colinks = _of_input("colinks")
anchors = _of_input("anchors")
nodes = _of_input("nodes")
backlinks = _of_input("backlinks")
outlinks = _of_input("outlinks")
similar = _of_input("similar")
diff = _of_input("diff")
homogeneity = _of_input("homogeneity")
sample = _of_input("sample")
outliers = _of_input("outliers")
estimate = _of_input("estimate")
pages = _of_input("pages")
prune = _of_input("prune")
extract = _of_input("extract")


@with_keywords
def explain(input: Input, *segments: str, **keywords: Any) -> Result:
    """One or two segments name the row."""
    return _result(ask("explain", [input, segments], keywords))


@with_keywords
def audit(input: Input | None = None, **keywords: Any) -> Audit:
    """The result's `pairs` can be given to a count as `exclude_pairs`."""
    return Audit(ask("audit", [input], keywords))


@with_keywords
def segments(urls: str | Iterable[str], **keywords: Any) -> Result:
    """An address that is rejected raises `UsageError`."""
    return _result(ask("segments", [urls], keywords))


@with_keywords
def run(pipeline: str | os.PathLike[str], input: Input | None = None, **keywords: Any) -> dict[str, Result]:
    """It gives the result of each analysis under its name, and writes no file."""
    outcome = ask("run", [pipeline, input], keywords)
    named = zip(json.loads(outcome.details), outcome.tables, strict=True)
    return {name: Result(table, outcome.summary, name) for name, table in named}


@with_keywords
def report(input: Input | None = None, **keywords: Any) -> Report:
    """A notebook shows the result, and its `write` saves it."""
    return Report(ask("report", [input], keywords))


class Store:
    """A folder that indexes crawls, and keeps counts current. Any function takes it as its input, and sees its last commit."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        """The same as `Store.open`."""
        self.path = Path(path).absolute()
        self.status()

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Store:
        """Open a store that exists."""
        return cls(path)

    @classmethod
    @with_keywords
    def init(cls, path: str | os.PathLike[str], **keywords: Any) -> Store:
        ask("init", [path], keywords)
        return cls(path)

    @with_keywords
    def add(self, input: Input | None = None, **keywords: Any) -> Update:
        return _update(ask("add", [self, input], keywords))

    @with_keywords
    def remove(self, **keywords: Any) -> Update:
        return _update(ask("remove", [self], keywords))

    @with_keywords
    def track(self, **keywords: Any) -> Update:
        return _update(ask("track", [self], keywords))

    @with_keywords
    def show(self, analysis: str, **keywords: Any) -> Result:
        return _result(ask("show", [self, analysis], keywords))

    @with_keywords
    def verify(self, **keywords: Any) -> None:
        """Damage raises `CorruptError`."""
        ask("verify", [self], keywords)

    @with_keywords
    def watch(self, folder: str | os.PathLike[str], **keywords: Any) -> Iterator[Update]:
        """In place of printing, it yields each update for as long as it is iterated."""
        with command_line("watch", [self, folder], keywords) as words:
            watcher = _native.Watcher(words)
            while True:
                outcome = attended(watcher.poll, is_quiet=bool(keywords.get("quiet")))
                if outcome is None:
                    time.sleep(_POLL)
                elif isinstance(problem := json.loads(outcome.details), str):
                    warn(f"left until it changes: {problem}", DamageWarning)
                else:
                    yield _update(outcome)

    def status(self) -> dict[str, Any]:
        """Its commit, its crawls and its analyses."""
        return dict(json.loads(ask("status", [self], {}).details))

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"linkfold.Store.open({str(self.path)!r})"
