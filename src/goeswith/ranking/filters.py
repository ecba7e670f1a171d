"""Which items may be recommended."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from numbers import Real
from typing import Any, TypedDict
from weakref import proxy

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.describe import SEPARATOR
from goeswith.catalog.schema import ATTRIBUTES
from goeswith.catalog.tables import key
from goeswith.catalog.values import flag
from goeswith.errors import GoeswithError, UnknownItemError
from goeswith.ranking.index import ItemIndex

CACHED_FILTERS = 64


class Filters(TypedDict, total=False):
    """Keywords that `match`, `complete`, `rate` and `export` take."""

    exclude: str | Iterable[str]  # ids
    min_price: float | None
    max_price: float | None
    where: Mapping[str, Any] | None  # a column, and the value or values that it may have
    sold_out: bool  # recommend what is out of stock too


def parse_filters(options: object, columns: Collection[str] | None = None) -> Filters:
    """The filters among a command's or a request's options, in which `where` is a list of texts.

    If `columns` are given, no others may be filtered on.
    """
    where = defaultdict(list)
    given: Any = {name: getattr(options, name) for name in Filters.__annotations__}
    for condition in given["where"]:
        column, equals, value = condition.partition("=")
        if not equals:
            raise GoeswithError(f"Cannot filter on {condition!r}: write column=value.")
        if columns is not None and key(column) not in columns:
            raise GoeswithError(f"Cannot filter on {condition!r}: use one of {', '.join(columns)}.")
        where[column].append(value)
    return given | {"where": where}


def as_ids(names: str | Iterable[str] | None) -> list[str]:
    if names is None:
        return []
    many = isinstance(names, Iterable) and not isinstance(names, str)
    return [str(name) for name in names] if many else [str(names)]


def eligible(index: ItemIndex, filters: Filters) -> NDArray[np.bool_]:
    """For each item, whether it is for sale and passes the filters. Do not write to it."""
    for name in filters.keys() - Filters.__annotations__.keys():
        known = ", ".join(Filters.__annotations__)
        raise GoeswithError(f"There is no filter {name!r}: use {known}.")
    for price in (filters.get("min_price"), filters.get("max_price")):
        if not isinstance(price, Real | None):
            raise GoeswithError(f"A price cannot be {price!r}: give a number.")
    where = tuple(
        (key(column), tuple(as_ids(values)))
        for column, values in (filters.get("where") or {}).items()
    )
    choice = (
        filters.get("min_price"),
        filters.get("max_price"),
        where,
        filters.get("sold_out", False),
    )
    recent = index.cached(
        "filters", lambda: lru_cache(CACHED_FILTERS)(partial(_passing, proxy(index)))
    )
    passing = recent(*choice)
    if excluded := as_ids(filters.get("exclude")):
        passing = passing.copy()
        for name in excluded:
            try:
                row = index.row(name)
            except UnknownItemError:
                continue  # it cannot be recommended anyway
            whole_style = name != index.ids[row] and name == index.frame["group"][row]
            passing[index.groups == index.groups[row] if whole_style else row] = False
    return passing


def _passing(
    index: ItemIndex,
    low: float | None,
    high: float | None,
    where: Sequence[tuple[str, Sequence[str]]],
    sold_out: bool,
) -> NDArray[np.bool_]:
    tests = [pl.col("in_stock") | sold_out, *(has(index.frame, *choice) for choice in where)]
    passing = index.frame.select(pl.all_horizontal(tests).fill_null(False)).to_series().to_numpy()
    passing = passing & index.visible
    if low is not None:
        passing &= index.prices >= low
    if high is not None:
        passing &= index.prices <= high
    return passing


def has(frame: pl.DataFrame, column: str, values: Sequence[str]) -> pl.Expr:
    """The column, or what was read from the item for it, has one of the values, in any case."""
    column = "color" if column == "colour" else column
    if column not in frame.columns:
        names = ", ".join(name for name in frame.columns if not name.startswith("_"))
        raise GoeswithError(f"There is no column {column!r} to filter on: use one of {names}.")
    wanted = [value.strip().lower() for value in values]
    cell = pl.col(column)
    if frame.schema[column] == pl.Boolean:
        return cell.is_in([meaning for value in wanted if (meaning := flag(value)) is not None])
    amounts = pl.Series(wanted, dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls()
    if frame.schema[column].is_numeric():
        return cell.is_in(amounts.to_list())
    cell = cell.str.to_lowercase()
    test = cell.is_in(wanted)
    if column in {"tags", "category"}:
        parts = cell.str.replace_all(r"\s*[,>]\s*", SEPARATOR)
        test |= (SEPARATOR + parts + SEPARATOR).str.contains_any(_packed(wanted))
    if column in ATTRIBUTES:
        test |= pl.col(f"_{column}").str.contains_any(_packed(wanted))
    if column == "gender":
        test |= pl.col("_gender").is_in(wanted)
    return test


def _packed(values: list[str]) -> list[str]:
    return [f"{SEPARATOR}{value}{SEPARATOR}" for value in values]
