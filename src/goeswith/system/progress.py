"""Progress bars for people at a terminal, and silence otherwise."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def track(steps: Iterable[T], label: str, total: int) -> Iterator[T]:
    if total < 2 or not sys.stderr.isatty():
        yield from steps
        return
    from rich.console import Console
    from rich.progress import track as bar

    yield from bar(steps, label, total, console=Console(stderr=True), transient=True)
