"""Rows of text as an aligned table."""

import re
import unicodedata

Grid = list[list[str]]  # the first row is the header
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """A user's text with nothing in it that a terminal would obey."""
    return CONTROL.sub(" ", text)


def as_text(grid: Grid) -> str:
    cells = [[plain(cell) for cell in row] for row in grid]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    padded = (
        [c + " " * (w - _width(c)) for c, w in zip(row, widths, strict=True)] for row in cells
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)


def _width(text: str) -> int:
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide
