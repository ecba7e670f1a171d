"""Prices, and sales that start and end by themselves.

A catalogue with dated sales has a `_prices` column: each price at which an item is offered, with
the moments at which the offer starts and ends. Its `price` is the lowest that is running.
"""

import re
from datetime import datetime, timedelta

import polars as pl

from goeswith.catalog.values import is_blank, numbers

OFFERS = pl.List(pl.Struct({"price": pl.Float64, "starts": pl.Float64, "ends": pl.Float64}))
SALE_COLUMNS = ("_sale", "_sale_starts", "_sale_ends")
SLASHED = re.compile(r"(\d\d?)[/-](\d\d?)[/-]\d\d")
SERIAL_1970 = 25_569
OFFER = pl.element().struct


def priced(items: pl.DataFrame, moment: float) -> pl.DataFrame:
    """The items with their prices at this moment, in seconds as `time.time` gives them."""
    if "_prices" not in items.columns:
        return items
    over = (OFFER.field("starts") > moment) | (OFFER.field("ends") <= moment)
    running = pl.col("_prices").list.eval(OFFER.field("price").filter(~over.fill_null(False)))
    dated = pl.col("_prices").is_not_null()
    return items.with_columns(price=pl.when(dated).then(running.list.min()).otherwise("price"))


def next_price_change(items: pl.DataFrame, moment: float) -> float | None:
    """The first moment after this one at which a sale starts or ends."""
    if "_prices" not in items.columns:
        return None
    offers = items["_prices"].drop_nulls().explode().struct
    moments = pl.concat([offers.field("starts"), offers.field("ends")])
    return next(iter(moments.filter(moments > moment).sort()), None)


def sale_period(cell: pl.Expr) -> dict[str, pl.Expr]:
    """The two ends of a period that is written `start/end`."""
    halves, ranged = cell.str.split("/"), cell.str.count_matches("/") == 1
    start, end = (half.str.strip_chars() for half in (halves.list.first(), halves.list.last()))
    return {
        "_sale_starts": pl.when(ranged).then(start.replace("", None)).otherwise(cell),
        "_sale_ends": pl.when(ranged).then(end.replace("", None)).otherwise(cell),
    }


def with_prices(
    rows: pl.DataFrame, name: pl.Expr, problems: list[str], *, typed: bool
) -> pl.DataFrame:
    """Read `price` and any `SALE_COLUMNS`. What cannot be read is reported by its row's `name`.

    `price` becomes the price outside dated sales, and those go into `_prices`.
    """
    absent = [column for column in SALE_COLUMNS if column not in rows.columns]
    rows = rows.with_columns(pl.lit(None, pl.String).alias(column) for column in absent)
    amounts = numbers(pl.concat([rows["price"], rows["_sale"]]), typed=typed)
    read = moments(rows.select(SALE_COLUMNS[1:]), ends="_sale_ends").with_columns(
        price=amounts[: rows.height], _sale=amounts[rows.height :]
    )
    on_sale = (read["_sale"] > 0) & (read["_sale"] < read["price"]).fill_null(True)
    for column, fault in {
        "price": "the price {!r} is not an amount, so it was left blank",
        "_sale": "the sale price {!r} is not an amount, so the sale does not count",
        **dict.fromkeys(
            SALE_COLUMNS[1:],
            "the sale's date {!r} is unclear, so the sale does not count: write it like 2030-12-31",
        ),
    }.items():
        unread = read[column].is_null() & ~is_blank(pl.col(column))
        if column in SALE_COLUMNS[1:]:
            unread &= on_sale
            on_sale &= ~rows.select(unread).to_series()
        faults = rows.filter(unread).select(name, column).unique(maintain_order=True)
        problems += [f"{item}: {fault.format(cell)}" for item, cell in faults.rows()]
    dated = on_sale & (read["_sale_starts"].is_not_null() | read["_sale_ends"].is_not_null())
    read = read.with_columns(price=pl.when(on_sale & ~dated).then("_sale").otherwise("price"))
    if dated.any():
        sale = pl.struct(price="_sale", starts="_sale_starts", ends="_sale_ends")
        offers = pl.concat_list(lasting_offer(), sale).cast(OFFERS)
        read = read.with_columns(_prices=pl.when(dated).then(offers))
    return rows.drop(SALE_COLUMNS).with_columns(read.drop(SALE_COLUMNS))


def lasting_offer() -> pl.Expr:
    never = pl.lit(None, pl.Float64)
    return pl.struct(price="price", starts=never, ends=never)


def moments(dates: pl.DataFrame, ends: str) -> pl.DataFrame:
    """`01/02/2030` is read in the order that the other dates show, or else not at all.

    In the column that `ends` names, a date stands for the end of its day.
    """
    cells = pl.concat(dates).drop_nulls().unique().to_list()
    pairs = [(int(found[1]), int(found[2])) for cell in cells if (found := SLASHED.match(cell))]
    orders = {first > 12 for first, second in pairs if max(first, second) > 12} or {True, False}
    return dates.select(
        pl.col(name)
        .replace_strict(
            {cell: _moment(cell, orders, end=name == ends) for cell in cells},
            default=None,
            return_dtype=pl.Float64,
        )
        .cast(pl.Float64)
        for name in dates.columns
    )


def dates(cells: pl.Series) -> pl.Series:
    """Many dates, in seconds since 1970; null where unclear. A time needs a zone to count."""
    exact = cells.str.to_datetime("%Y-%m-%d %H:%M:%S %z", strict=False).dt.epoch("s")
    serial = cells.str.extract(r"^([2-7]\d{4})([.,]\d+)?$").cast(pl.Int64)  # a spreadsheet's
    exact = exact.fill_null((serial - SERIAL_1970) * 86_400)
    days = cells.str.replace(r"[\sT,]+\d\d?:\d\d.*", "")  # so that few are distinct
    return exact.cast(pl.Float64).fill_null(moments(days.to_frame(), ends="").to_series())


def _moment(cell: str, day_first: set[bool], *, end: bool) -> float | None:
    """A time with no zone is this machine's. A sale that ends on a date lasts through that day."""
    from dateutil import parser  # type: ignore[import-untyped]

    if not SLASHED.match(cell):
        day_first = {not re.match(r"\d{4}", cell)}
    try:
        # Two defaults show up a cell that lacks its year, month or day.
        readings = {
            parser.parse(cell[:80], default=default, dayfirst=order, tzinfos=_offset)
            for order in day_first
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
        moment = readings.pop()
        if end and moment.tzinfo is None and moment.time() == datetime.min.time():
            moment += timedelta(days=1)
        return None if readings else moment.timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if zone and seconds is None:
        raise ValueError(f"{zone} could be several zones")
    return seconds
