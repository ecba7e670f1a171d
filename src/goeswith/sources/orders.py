"""Read what a file of orders says of their value and of the widget's visitors."""

import time

import polars as pl

from goeswith.catalog.prices import moments
from goeswith.catalog.tables import TableSource, first_of, read_table
from goeswith.catalog.values import numbers
from goeswith.errors import GoeswithError
from goeswith.platforms.orders import VISITOR_MARK, Order, merged, order_table

IDS = ("order_id", "order", "order_number", "name", "id")
VALUES = ("subtotal", "value", "total", "order_total")
MARKS = ("visitor", "goeswith", "meta_goeswith", "note_attributes")
DATES = ("created_at", "date", "order_date", "date_created", "day", "paid_at", "invoicedate")


def visitor_in(cells: pl.DataFrame) -> pl.Expr:
    return first_of(cells, *MARKS).str.extract(rf"(?m)^(?:{VISITOR_MARK}:\s*)?([0-9a-f]{{32}})\s*$")


def read_order_values(source: TableSource) -> pl.DataFrame | None:
    """Shopify's order export, or any table with an order, its value and its visitor."""
    table = read_table(source, {*IDS, *VALUES, *MARKS})
    cells = table.cells()
    if not all(set(names) & set(cells.columns) for names in (IDS, VALUES, MARKS)):
        raise GoeswithError(
            f"{table.name} cannot be tied to visitors: give Shopify's order export, or a table "
            "with the columns order_id, value and visitor."
        )
    orders = (
        cells.select(
            order=first_of(cells, *IDS),
            value=first_of(cells, *VALUES),
            visitor=visitor_in(cells),
            date=first_of(cells, *DATES),
            cancelled=first_of(cells, "cancelled_at"),
        )
        .group_by("order", maintain_order=True)
        .agg(pl.all().first(ignore_nulls=True))
        .drop_nulls(["order", "visitor"])
    )
    moment = moments(orders.select("date"), ends="date")["date"]
    value = numbers(orders["value"], typed=table.typed)
    unclear = orders.filter(value.is_null() | (moment.is_null() & orders["date"].is_not_null()))
    if unclear.height:
        raise GoeswithError(
            f"The value or the date of order {unclear['order'][0]} in {table.name} is unclear: "
            "write them like 49.90 and 2030-12-31."
        )
    orders = orders.with_columns(value, moment.fill_null(time.time()))
    read = (
        Order(order, date, value, visitor, [], bool(cancelled))
        for order, value, visitor, date, cancelled in orders.rows()
    )
    return merged(None, order_table(read, {}))
