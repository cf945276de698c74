"""Print python/linkfold/_commands.pyi, from the signatures of the package that is installed."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from linkfold import _commands

HEAD = """\
# `scripts/generators/stubs.py` writes this file from the command's flags.
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ._calling import Date, File, Input, Location, Segments, Word
from ._results import Audit, Report, Result, Update
"""
# It stands for the spaces at which a line may not break.
GLUE = "\N{NO-BREAK SPACE}"


def listed(items: list[str], indent: str) -> str:
    text = " ".join(f"{item.replace(' ', GLUE)}," for item in items)
    return textwrap.fill(text, 126, initial_indent=indent, subsequent_indent=indent).replace(GLUE, " ")


def stub(function: Callable[..., Any], indent: str = "") -> str:
    signature = inspect.signature(function)
    parameters = [str(parameter).replace("'", "") for parameter in signature.parameters.values()]
    kinds = [parameter.kind for parameter in signature.parameters.values()]
    if inspect.Parameter.KEYWORD_ONLY in kinds and inspect.Parameter.VAR_POSITIONAL not in kinds:
        parameters.insert(kinds.index(inspect.Parameter.KEYWORD_ONLY), "*")
    about = (inspect.getdoc(function) or "").partition("\n")[0] if "__" not in function.__name__ else ""
    lines = [f"def {function.__name__}(", listed(parameters, "    "), f") -> {signature.return_annotation}:"]
    return textwrap.indent("\n".join([*lines, f'    """{about}"""' if about else "    ..."]), indent)


def main() -> None:
    names = listed([f'"{name}"' for name in _commands.__all__], "    ")
    print(f"{HEAD}\n__all__ = [\n{names}\n]\n")
    for name in _commands.__all__:
        if name != "Store":
            print(stub(getattr(_commands, name)), end="\n\n")
    print("class Store:\n    path: Path")
    for member in vars(_commands.Store).values():
        if isinstance(member, classmethod):
            print(f"    @classmethod\n{stub(member.__func__, '    ')}")
        elif inspect.isfunction(member):
            print(stub(member, "    "))


if __name__ == "__main__":
    main()
