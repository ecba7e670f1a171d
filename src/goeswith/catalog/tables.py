"""Read a table of text, however it was saved."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from goeswith.errors import GoeswithError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows
MAX_FILE_BYTES = 4 * 2**30
TableSource = str | Path | pl.DataFrame | Any  # a file, or anything that Polars makes a frame of

csv.field_size_limit(2**27)  # descriptions can hold whole pictures as data URLs


@dataclass(frozen=True)
class Table:
    raw: pl.DataFrame  # the user's headers and cells, all text
    name: str
    folder: Path  # what relative paths start from
    typed: bool = False  # its numbers were stored as numbers, so a point is a decimal point

    @property
    def keys(self) -> list[str]:
        return _unique(key(header) for header in self.raw.columns)

    def cells(self) -> pl.DataFrame:
        """The table under normalised headers, with cells trimmed and blank ones null."""
        return self.raw.select(
            pl.nth(n).str.strip_chars().replace("", None).alias(name)
            for n, name in enumerate(self.keys)
        )


def key(header: str) -> str:
    """`Variant SKU`, `variant_sku` and ` VARIANT  SKU` are one header."""
    return re.sub(r"[\W_]+", "_", header.casefold()).strip("_") or "column"


def first_of(frame: pl.DataFrame, *names: str) -> pl.Expr:
    """The first of these columns that has a value; null if the table has none of them."""
    present = [name for name in names if name in frame.columns]
    return pl.coalesce(*present, pl.lit(None, pl.String))


def read_text(path: Path) -> str:
    from bs4.dammit import UnicodeDammit

    data = read_bytes(path)
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise GoeswithError(f"{path} is larger than 4 GB: save it as Parquet.")
        return path.read_bytes()
    except OSError as error:
        raise GoeswithError(f"Cannot read {path} ({error.strerror}): check the path.") from None


def read_table(source: TableSource, known: Collection[str]) -> Table:
    """Read a file or a data frame. `known` headers tell the header row from a title above it."""
    if not isinstance(source, str | Path):
        return Table(_as_text(_frame(source)), "the data frame", Path.cwd(), typed=True)
    path = Path(source).expanduser()
    suffix = path.suffix.lower()
    if suffix in {".parquet", ".pq"}:
        frame = _as_text(_parquet(path))
    elif suffix in {".jsonl", ".ndjson", ".json"}:
        frame = from_records(_json_records(path))
    elif suffix in {".xlsx", ".xlsm", ".xls", ".ods"}:
        sheets = _sheets(path)
        frame = _under_header(max(sheets, key=lambda rows: _header(rows, known)[0]), known, path)
    else:
        frame = _under_header(_delimited(path, known), known, path)
        return Table(frame, path.name, path.absolute().parent)
    return Table(frame, path.name, path.absolute().parent, typed=True)


def from_records(records: Sequence[Mapping[str, Any]]) -> pl.DataFrame:
    names = dict.fromkeys(name for record in records for name in record)
    columns = {str(name): [_text(record.get(name)) for record in records] for name in names}
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))


def _text(value: Any) -> str | None:
    if isinstance(value, list | tuple):
        return ", ".join(str(_text(part)) for part in value)
    if isinstance(value, float):
        return None if value != value else str(int(value) if value.is_integer() else value)
    return None if value is None else str(value)


def _frame(source: Any) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect()
    if hasattr(source, "notna"):  # pandas, by way of records so that pyarrow is not needed
        source = source.reset_index() if source.index.name else source
        return from_records(source.astype(object).where(source.notna(), None).to_dict("records"))
    if isinstance(source, list) and all(isinstance(record, Mapping) for record in source):
        return from_records(source)
    try:
        return pl.DataFrame(source)
    except (TypeError, ValueError, pl.exceptions.PolarsError):
        kind = type(source).__name__
        raise GoeswithError(f"Cannot read a {kind} as a table: give a file or a frame.") from None


def _as_text(frame: pl.DataFrame) -> pl.DataFrame:
    def text(column: pl.Series) -> pl.Series:
        if column.dtype.is_float():
            return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
            return pl.Series(column.name, map(_text, column.to_list()), pl.String)
        return column.cast(pl.String)

    return pl.DataFrame([text(column) for column in frame])


def _parquet(path: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(path, glob=False)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise GoeswithError(f"Cannot read {path} as Parquet ({error}): save it again.") from None


def _json_records(path: Path) -> list[dict[str, Any]]:
    text = read_text(path)
    whole = text.lstrip().startswith("[")
    records: list[Any] = []
    for number, line in enumerate([text] if whole else text.split("\n"), 1):
        try:
            if line.strip():
                records += json.loads(line) if whole else [json.loads(line)]
        except json.JSONDecodeError as error:
            place = f"Line {number + error.lineno - 1} of {path.name}"
            raise GoeswithError(f"{place} is not JSON ({error.msg}): mend that line.") from None
    if not all(isinstance(record, dict) for record in records):
        raise GoeswithError(f"{path.name} holds more than objects: write one object a row.")
    return records


def _sheets(path: Path) -> list[list[Sequence[str]]]:
    import fastexcel

    try:
        book = fastexcel.read_excel(read_bytes(path))
        sheets = [book.load_sheet(n, header_row=None, dtypes="string") for n in book.sheet_names]
    except fastexcel.FastExcelError:
        raise GoeswithError(f"Cannot read {path} as a workbook: save it again.") from None
    return [list(sheet.to_polars().fill_null("").rows()) for sheet in sheets]


def _delimited(path: Path, known: Collection[str]) -> list[Sequence[str]]:
    text = read_text(path)
    if "\0" in text[:4096]:
        raise GoeswithError(f"{path.name} is not a text table: save it as CSV in UTF-8.")

    def opening(separator: str) -> list[Sequence[str]]:
        lines = io.StringIO(text[: 2**20], newline="")
        return list(islice(csv.reader(lines, delimiter=separator), HEADER_WITHIN))

    separator = max(SEPARATORS, key=lambda separator: _header(opening(separator), known)[0])
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    rows: list[Sequence[str]] = []
    try:
        rows.extend(reader)
    except csv.Error:
        if separator == "\t":  # feeds are often written with no quoting at all
            return [line.split("\t") for line in re.split(r"\r\n|\r|\n", text)]
        raise GoeswithError(
            f"Row {len(rows) + 1} of {path.name} has an unmatched quotation mark: "
            "mend it, or export the file again if it was cut off."
        ) from None
    return rows


def _header(rows: Sequence[Sequence[str]], known: Collection[str]) -> tuple[tuple[int, int], int]:
    """How much the likeliest header row looks like one, and its index."""
    merits = [
        (len({key(cell) for cell in row} & set(known)), sum(bool(cell.strip()) for cell in row))
        for row in rows[:HEADER_WITHIN]
    ]
    best = max(merits, default=(0, 0))
    return best, merits.index(best) if merits else 0


def _under_header(rows: list[Sequence[str]], known: Collection[str], path: Path) -> pl.DataFrame:
    (_, filled), start = _header(rows, known)
    if not filled:
        raise GoeswithError(f"{path.name} is empty: export it again.")
    header = rows[start]
    width = len(header)
    body = []
    for number, row in enumerate(rows[start + 1 :], start + 2):
        if len(row) > width and "".join(row[width:]).strip():
            raise GoeswithError(
                f"Row {number} of {path.name} has more cells than the header: "
                "put quotes around any text or price that holds the separator."
            )
        if row != header and any(map(str.strip, row)):
            body.append(row if len(row) == width else [*row, *[""] * width][:width])
    columns = list(zip(*body, strict=True)) or [()] * width
    return pl.DataFrame(
        pl.Series(name, cells, pl.String)
        for name, given, cells in zip(_unique(header), header, columns, strict=True)
        if given.strip() or any(cells)
    )


def _unique(names: Iterable[str]) -> list[str]:
    unique: list[str] = []
    for name in names:
        unique.append(f"{name}_{len(unique) + 1}" if name in unique or not name else name)
    return unique
