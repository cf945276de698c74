"""One line on standard error while long work goes on."""

import sys
import time

# Work that ends within this many seconds shows nothing.
_DELAY = 2.0
_INTERVAL = 0.25


class ProgressLine:
    """The line shows in a terminal and in a notebook. What holds the work up is said anywhere."""

    def __init__(self, *, is_quiet: bool) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._start, self._width = time.monotonic(), 0
        self._next = self._start + _DELAY if is_watched and not is_quiet else float("inf")

    def __call__(self, read: int, total: int, is_counting: bool, notices: list[str]) -> None:
        for notice in notices:
            self.clear()
            print(f"linkfold is waiting: {notice}", file=sys.stderr)
        if (now := time.monotonic()) >= self._next:
            share = f"{read / total:.0%} of {total / 1e6:,.0f}" if 0 < read <= total else f"{read / 1e6:,.0f}"
            line = f"linkfold: {'counting' if is_counting else f'read {share} MB'}, {now - self._start:.0f} s"
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._next, self._width = now + _INTERVAL, max(len(line), self._width)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
