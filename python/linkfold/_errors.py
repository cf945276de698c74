"""What can go wrong."""

from collections.abc import Iterator
from contextlib import contextmanager

from . import _native
from ._flags import in_keywords

__all__ = [
    "CorruptError", "DamageWarning", "Error", "FileError", "InputError", "KeywordError", "LinkfoldWarning", "LockedError",
    "TooLargeError", "UsageError",
]


class Error(Exception):
    """Why there is no result. Every fault of linkfold is one of these."""


class UsageError(Error, ValueError):
    """The keywords are invalid, or contradict each other."""


class KeywordError(UsageError, TypeError):
    """A keyword is unknown or missing, or its value is of the wrong type."""


class FileError(Error, OSError):
    """The system refused to read or write a file, or a server did."""


class InputError(Error):
    """An input does not hold what is asked of it, or could be read in more than one way."""


class CorruptError(Error):
    """Stored data is not as it was written."""


class LockedError(Error):
    """Another writer is changing the store."""


class TooLargeError(Error):
    """A result does not fit its format or the memory, or would take too long. The message names a way to shrink it."""


class LinkfoldWarning(UserWarning):
    """Something may make a result other than you expect."""


class DamageWarning(LinkfoldWarning):
    """Some input could not be read, and the result lacks what it held."""


@contextmanager
def translated() -> Iterator[None]:
    """Raises the failures of native code as the classes that they name."""
    try:
        yield
    except _native.Failure as failure:
        name, message = failure.args
        raise globals()[name](in_keywords(message)) from None
