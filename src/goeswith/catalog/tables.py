"""Read a table of text, however it was saved."""

import gzip
import json
import re
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

import polars as pl

from goeswith.catalog import delimited
from goeswith.errors import GoeswithError

HEADER_WITHIN = 50  # rows
MAX_FILE_BYTES = 4 * 2**30
TableSource = str | Path | pl.DataFrame | Any  # a file, or anything that Polars makes a frame of
# What Cyrillic, Greek, East Asian scripts and damaged UTF-8 look like as Windows-1252.
GARBLED = re.compile(r"[À-ÿ]{4}|[¡-ÿ]{5}|Ã[^\0-\x7f]|â€|ƒ.ƒ|[a-z][³¹¿][a-z]")
RESAVE = 'save it again as UTF-8 (in Excel, "CSV UTF-8")'


@dataclass(frozen=True)
class Table:
    raw: pl.DataFrame  # the user's headers and cells, all text
    name: str
    folder: Path  # what relative paths start from
    typed: bool = False  # its numbers were stored as numbers, so a point is a decimal point
    whole: bool = True  # no row was left out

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


def read_text(path: Path, problems: list[str] | None = None) -> str:
    """A file in Unicode, in Windows-1252, or in the encoding that its XML declaration names."""
    from bs4.dammit import EncodingDetector, UnicodeDammit

    data = read_bytes(path)
    declared = EncodingDetector.find_declared_encoding(data) or "utf-8"
    decoded = UnicodeDammit(data, user_encodings=["utf-8", declared, "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if encoding == declared or encoding.startswith("utf") or "\0" in text[:4096]:
        return text
    if encoding != "windows-1252" or GARBLED.search(text):
        raise GoeswithError(
            f"{path.name} is not UTF-8 but in a legacy encoding, such as Windows-1251 or "
            f"Shift JIS: {RESAVE}."
        )
    if problems is not None:
        problems.append(
            f"{path.name} is not UTF-8, so its encoding was taken to be Windows-1252: "
            f"if accented letters look wrong, {RESAVE}"
        )
    return text


def read_bytes(path: Path, first: int | None = None) -> bytes:
    """The file's content, unpacked if it is gzipped, or only its `first` bytes."""
    too_large = GoeswithError(f"{path} is larger than 4 GB: save it as Parquet.")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        with path.open("rb") as file:
            if not file.peek(2).startswith(b"\x1f\x8b"):
                return file.read(first)
            unpacked, parts = gzip.GzipFile(fileobj=file), list[bytes]()
            while not (first and parts) and (part := unpacked.read(first or 2**24)):
                parts.append(part)
                if len(parts) * 2**24 > MAX_FILE_BYTES:
                    raise too_large
            return b"".join(parts)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise GoeswithError(f"{path} is a cut-off or damaged gzip file: get it again.") from None
    except OSError as error:
        raise GoeswithError(f"Cannot read {path} ({error.strerror}): check the path.") from None


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_table(
    source: TableSource, known: Collection[str], problems: list[str] | None = None
) -> Table:
    """Read a file or a data frame. `known` headers tell the header row from a title above it.

    A row that cannot be read is an error; or, given `problems`, it is named there and left out.
    """
    if not isinstance(source, str | Path):
        return Table(_as_text(_frame(source)), "the data frame", Path.cwd(), typed=True)
    path = Path(source).expanduser()
    suffix, typed, faults = suffix_of(path), True, list[str]()
    if suffix in {".parquet", ".pq"}:
        frame = _as_text(_parquet(path))
    elif suffix in {".jsonl", ".ndjson", ".json"}:
        frame = from_records(_json_records(read_text(path, problems), path, faults))
    elif suffix in {".xlsx", ".xlsm", ".xls", ".ods"}:
        rows = max(_sheets(path), key=lambda rows: _header(rows, known)[0])
        frame = _under_header(rows, known, path, faults)
    else:
        rows = _delimited(read_text(path, problems), known, path)
        frame, typed = _under_header(rows, known, path, faults), False
    leave_out(faults, frame.height, problems)
    return Table(frame, path.name, path.absolute().parent, typed, whole=not faults)


def leave_out(faults: list[str], kept: int, problems: list[str] | None) -> None:
    """Report the rows that could not be read. If they are most of the file, it is at fault."""
    if faults and (problems is None or len(faults) > kept):
        raise GoeswithError(f"{faults[0]}.")
    if problems is not None:
        problems += [f"{fault}; the row was left out" for fault in faults]


def from_records(records: Sequence[Mapping[str, Any]]) -> pl.DataFrame:
    names = dict.fromkeys(name for record in records for name in record)
    columns = {str(name): [_text(record.get(name)) for record in records] for name in names}
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))


def _text(value: Any) -> str | None:
    if getattr(value, "ndim", 0):  # NumPy's own text rounds an array, and cuts a long one short
        value = value.tolist()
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
        if isinstance(column.dtype, pl.List | pl.Array) and column.dtype.inner.is_float():
            return column.cast(pl.List(pl.String)).list.join(", ", ignore_nulls=False)
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
            return pl.Series(column.name, map(_text, column.to_list()), pl.String)
        return column.cast(pl.String)

    return pl.DataFrame([text(column) for column in frame])


def _parquet(path: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(path, glob=False)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise GoeswithError(f"Cannot read {path} as Parquet ({error}): save it again.") from None


def _json_records(text: str, path: Path, faults: list[str]) -> list[dict[str, Any]]:
    whole = text.lstrip().startswith("[")
    records: list[Any] = []
    for number, line in enumerate([text] if whole else text.split("\n"), 1):
        try:
            if line.strip():
                records += json.loads(line) if whole else [json.loads(line)]
        except json.JSONDecodeError as error:
            place = f"Line {number + error.lineno - 1} of {path.name}"
            faults.append(f"{place} is not JSON ({error.msg}): mend that line")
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


def _delimited(text: str, known: Collection[str], path: Path) -> list[Sequence[str]]:
    if "\0" in text[:4096]:
        raise GoeswithError(f"{path.name} is not a text table: save it as CSV in UTF-8.")
    openings = {mark: delimited.opening(text, mark, HEADER_WITHIN) for mark in delimited.SEPARATORS}
    separator, opening = max(openings.items(), key=lambda pair: _header(pair[1], known)[0])
    width = len(opening[_header(opening, known)[1]]) if opening else 0
    return delimited.rows(text, separator, width, path.name)


def _header(rows: Sequence[Sequence[str]], known: Collection[str]) -> tuple[tuple[int, int], int]:
    """How much the likeliest header row looks like one, and its index."""
    merits = [
        (len({key(cell) for cell in row} & set(known)), sum(bool(cell.strip()) for cell in row))
        for row in rows[:HEADER_WITHIN]
    ]
    best = max(merits, default=(0, 0))
    return best, merits.index(best) if merits else 0


def _under_header(
    rows: list[Sequence[str]], known: Collection[str], path: Path, faults: list[str]
) -> pl.DataFrame:
    (_, filled), start = _header(rows, known)
    if not filled:
        raise GoeswithError(f"{path.name} is empty: export it again.")
    header = rows[start]
    width = len(header)
    body = []
    for number, row in enumerate(rows[start + 1 :], start + 2):
        if len(row) > width and "".join(row[width:]).strip():
            faults.append(
                f"Row {number} of {path.name} ({row[0]:.40}) has more cells than the header: "
                "put quotes around any text or price that holds the separator"
            )
        elif row != header and any(map(str.strip, row)):
            body.append(row if len(row) == width else [*row, *[""] * width][:width])
    columns = (list(map(itemgetter(place), body)) for place in range(width))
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
