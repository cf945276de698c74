"""From a function's arguments to the command's flags, and from its outcome to warnings."""

import datetime
import difflib
import functools
import inspect
import os
import tempfile
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

from . import _native
from ._errors import DamageWarning, FileError, KeywordError, LinkfoldWarning, UsageError, translated
from ._flags import Flag, about, flags_of, in_keywords
from ._progress import ProgressLine


class ArrowTable(Protocol):
    """A table of pandas, Polars, pyarrow, DuckDB or linkfold."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


File = str | os.PathLike[str] | ArrowTable
Input = File | Iterable[File]
Segments = File | Iterable[str]
Date = str | int | datetime.date
Word = str | float | datetime.date | os.PathLike[str]

Function = TypeVar("Function", bound=Callable[..., Any])


def with_keywords(function: Function) -> Function:
    """Gives a function the keywords and the docstring of the command of its name, in place of `**keywords`."""
    command, signature = function.__name__, inspect.signature(function)
    own = [parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD]
    lines = [f"{about(command)}.", "", *filter(None, [inspect.getdoc(function)]), "", "Keywords:"]
    for name, flag in flags_of(command).items():
        default = inspect.Parameter.empty if flag.is_required else False if flag.kind == "switch" else None
        annotation = flag.annotation + " | None" * (default is None)
        own.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
        choices = f" (one of {', '.join(flag.choices)})" if flag.choices else ""
        lines += textwrap.wrap(
            f"{name}: {in_keywords(flag.help)}{choices}", 100, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
    whole = signature.replace(parameters=own)

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - whole.parameters.keys():
            nearest = difflib.get_close_matches(name, whole.parameters, 1)
            raise KeywordError(f"{command}() has no keyword {name!r}" + "".join(f"; the nearest is {one!r}" for one in nearest))
        try:
            whole.bind(*arguments, **keywords)
        except TypeError as error:
            raise KeywordError(f"{command}(): {error}") from None
        return function(*arguments, **keywords)

    checked.__doc__ = "\n".join(lines).replace("\n\n\n", "\n\n")
    vars(checked)["__signature__"] = whole
    return cast(Function, checked)


def _is_table(value: object) -> bool:
    """A column has Arrow's stream interface too, but it is a list."""
    return hasattr(value, "__arrow_c_stream__") and (
        hasattr(value, "columns") or hasattr(value, "schema") or not isinstance(value, Iterable)
    )


class CommandLine:
    """The words of one call. Its tables and awkward lists become files in a temporary folder."""

    def __init__(self, folder: Callable[[], Path]) -> None:
        self._folder, self._files = folder, 0

    def _new_file(self, noun: str) -> Path:
        self._files += 1
        return self._folder() / f"{noun} {self._files}"

    def word(self, name: str, value: object) -> str:
        if _is_table(value):
            _native.write_parquet(cast(ArrowTable, value).__arrow_c_stream__(), file := self._new_file("table"))
            return str(file)
        if isinstance(value, datetime.date):
            return value.isoformat()
        if isinstance(value, str | os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, bool | bytes) or not hasattr(value, "__float__"):
            raise KeywordError(f"{name} cannot be a {type(value).__name__}")
        return str(value)

    def words(self, name: str, value: object) -> list[str]:
        is_one = isinstance(value, str | bytes) or _is_table(value) or not isinstance(value, Iterable)
        values: Any = [value] if is_one else getattr(value, "to_pylist", lambda: value)()
        return [self.word(name, one) for one in values]

    def flag(self, flag: Flag, value: object) -> list[str]:
        if flag.kind == "switch":
            if value not in [True, False]:
                raise KeywordError(f"{flag.keyword} is True or False")
            return [f"--{flag.name}"] * bool(value)
        words = self.words(flag.keyword, value) if flag.is_repeated else [self.word(flag.keyword, value)]
        if flag.kind == "list" and (isinstance(value, os.PathLike) or _is_table(value)):
            words = [f"@{words[0]}"]
        elif flag.kind == "list" and not isinstance(value, str) and (not words or any("," in word for word in words)):
            # On a command line a comma ends an entry, and an empty list is none at all.
            (file := self._new_file("list")).write_text("".join(f"{word}\n" for word in words), encoding="utf-8")
            words = [f"@{file}"]
        elif not words and flag.name in ["kinds", "target-status", "columns"]:
            raise UsageError(f"{flag.keyword} is empty, so nothing would be kept")
        return [f"--{flag.name}={word}" for word in words]


@contextmanager
def command_line(command: str, positional: list[object], keywords: dict[str, Any]) -> Iterator[list[str]]:
    """The words, whose files last as long as the context. Failures within it are raised as linkfold's errors."""
    made: list[tempfile.TemporaryDirectory[str]] = []

    def folder() -> Path:
        try:
            made[:] = made or [tempfile.TemporaryDirectory(prefix="linkfold-", dir=keywords.get("temp"))]
        except OSError as error:
            raise FileError(f"cannot make a temporary folder: {error}") from None
        return Path(made[0].name)

    try:
        with translated():
            line, flags = CommandLine(folder), flags_of(command)
            words = [word for name, value in keywords.items() if value is not None for word in line.flag(flags[name], value)]
            inputs = [word for value in positional if value is not None for word in line.words("an input", value)]
            # `run` must be given a folder, though nothing is written here.
            yield ["linkfold", command, *["--output=."] * (command == "run"), *words, "--", *inputs]
    finally:
        for one in made:
            one.cleanup()


def warn(message: str, category: type[Warning] = LinkfoldWarning) -> None:
    """The warning is shown at the line that called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(in_keywords(message), category, stacklevel=level)


def attended(work: Callable[[ProgressLine], _native.Outcome | None], *, is_quiet: bool) -> _native.Outcome | None:
    """Shows the progress of the work, and then warns. Quiet work warns only of what the command shows under --quiet."""
    progress = ProgressLine(is_quiet=is_quiet)
    try:
        outcome = work(progress)
    finally:
        progress.clear()
    if outcome and outcome.summary:
        lines = outcome.summary.losses().splitlines()
        if lost := [line for line in lines if not line.startswith("warning: ")]:
            warn("\n".join(lost), DamageWarning)
        urgent = [line.removeprefix("warning: ") for line in lines if line.startswith("warning: ")]
        for message in dict.fromkeys(urgent if is_quiet else outcome.summary.warnings()):
            warn(message)
    return outcome


def ask(command: str, positional: list[object], keywords: dict[str, Any]) -> _native.Outcome:
    with command_line(command, positional, keywords) as words:
        outcome = attended(lambda progress: _native.ask(words, progress), is_quiet=bool(keywords.get("quiet")))
    return cast(_native.Outcome, outcome)
