"""Progress: a bar at a terminal, a line now and then in a log, or a call for whoever watches."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
FIRST_LINE_SECONDS, LINE_SECONDS = 2, 10
Watcher = Callable[[str, int, int], None]  # given the label, the steps that are done, and all
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    """Report the progress of this thread's work, and draw no bar."""
    before = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(before)


def track(steps: Iterable[T], label: str, total: int) -> Iterator[T]:
    if (watcher := _watcher.get()) is None and total > 1 and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track as bar

        yield from bar(steps, label, total, console=Console(stderr=True), transient=True)
        return
    watcher = watcher or _in_lines()
    for done, step in enumerate(steps):
        watcher(label, done, total)
        yield step


def _in_lines() -> Watcher:
    due = time.monotonic() + FIRST_LINE_SECONDS

    def note(label: str, done: int, total: int) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            print(f"{label}: {done:,} of {total:,}", file=sys.stderr, flush=True)
            due = now + LINE_SECONDS

    return note
