"""Exact counts of URLs, links and colinks in web crawls.

Each command that gives a table is a function of its name, whose keywords are the command's long flags:

    top = linkfold.links("crawl/", to="site", top=20)
    top.to_pandas()
"""

from . import _commands, _errors, _native, _results
from ._commands import *  # noqa: F403
from ._errors import *  # noqa: F403
from ._results import *  # noqa: F403

__version__ = _native.VERSION

for _name in [*_commands.__all__, *_errors.__all__, *_results.__all__]:
    globals()[_name].__module__ = __name__
