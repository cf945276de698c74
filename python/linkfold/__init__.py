# ruff: noqa: F405
"""Exact counts of URLs, links and colinks in web crawls.

Each command that gives a table is a function of its name, whose keywords are the command's long flags:

    top = linkfold.links("crawl/", to="site", count="site-page", top=20)
    top.to_pandas()
"""

from ._native import VERSION as __version__

__all__ = [
    "Audit", "CorruptError", "DamageWarning", "Error", "FileError", "InputError", "KeywordError", "LinkfoldWarning",
    "LockedError", "Report", "Result", "Store", "Summary", "TooLargeError", "Update", "UsageError", "__version__", "anchors",
    "audit", "backlinks", "colinks", "diff", "estimate", "explain", "extract", "homogeneity", "links", "nodes", "outliers",
    "outlinks", "pages", "prune", "report", "run", "sample", "segments", "similar", "urls",
]

# The command starts through this file, so nothing more is imported until it is asked for. That includes `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._commands import *  # noqa: F403
    from ._errors import *  # noqa: F403
    from ._results import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'linkfold' has no attribute {name!r}")
        from . import _commands, _errors, _results

        for module in [_commands, _errors, _results]:
            for public in module.__all__:
                globals()[public] = getattr(module, public)
                globals()[public].__module__ = __name__
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
