"""Split delimited text into rows, and refuse quotation marks that would merge them."""

import csv
import io
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from goeswith.errors import GoeswithError

SEPARATORS = ",;\t|"
MAX_CELL = 2**27  # characters: descriptions can hold whole pictures as data URLs
LINE_END = re.compile(r"\r\n|\r|\n")
_limit_lock = threading.Lock()


def opening(text: str, separator: str, count: int) -> list[Sequence[str]]:
    """The first rows, read leniently."""
    with _long_cells():
        lines = io.StringIO(text[: 2**20], newline="")
        return list(islice(csv.reader(lines, delimiter=separator), count))


def rows(text: str, separator: str, width: int, name: str) -> list[Sequence[str]]:
    """Every row of a table whose header has `width` cells."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    found: list[Sequence[str]] = []
    line = 0
    try:
        with _long_cells():
            for row in reader:
                if reader.line_num > line + 1 and _is_several_rows(row, separator, width):
                    raise csv.Error
                found.append(tuple(row))  # the garbage collector would go over every list
                line = reader.line_num
    except csv.Error:
        if separator == "\t":  # feeds are often written with no quoting at all
            plain: list[Sequence[str]] = [each.split("\t") for each in LINE_END.split(text)]
            if line == len(found) and all(len(row) >= width or row == [""] for row in plain[line:]):
                return plain
        raise GoeswithError(
            f"Row {len(found) + 1} of {name} has an unmatched quotation mark: remove it, or export "
            "the file again if it was cut off."
        ) from None
    return found


def _is_several_rows(row: list[str], separator: str, width: int) -> bool:
    """Whether each line of this row would be a whole row, if its quotes were mere text."""
    cells = (cell if "\n" in cell or "\r" in cell else cell.replace(separator, "") for cell in row)
    lines = filter(None, LINE_END.split(separator.join(cells)))
    return width > 1 and all(line.count(separator) + 1 == width for line in lines)


@contextmanager
def _long_cells() -> Iterator[None]:
    """The limit on a cell's length is the whole process's, so it is put back."""
    with _limit_lock:
        before = csv.field_size_limit(MAX_CELL)
        try:
            yield
        finally:
            csv.field_size_limit(before)
