"""Results go to stdout, and everything else to stderr."""

import json
import sys
from typing import Any

from goeswith.layout import Grid, as_text, plain

CELL = 48


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=1))


def print_table(header: list[str], rows: list[list[Any]]) -> None:
    """Titles are cut short; ids and everything else stay whole, so that they can be copied."""
    grid: Grid = [header]
    for row in rows:
        cells = ["" if cell is None else str(cell) for cell in row]
        grid.append(
            [_short(c) if name == "title" else c for name, c in zip(header, cells, strict=True)]
        )
    used = [n for n in range(len(header)) if not rows or any(row[n] for row in grid[1:])]
    print(as_text([[row[n] for n in used] for row in grid]))


def say(message: str) -> None:
    print(plain(message), file=sys.stderr)


def money(amount: float | None) -> str | None:
    return None if amount is None else f"{amount:.2f}"


def _short(text: str) -> str:
    return text if len(text) <= CELL else text[: CELL - 3] + "..."
