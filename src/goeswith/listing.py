"""Items as people read them, with what was decided about each and from what."""

import polars as pl

from goeswith.catalog.describe import SEPARATOR
from goeswith.catalog.schema import ATTRIBUTES

LEADING = ("id", "slot", "slot_from", "group", "title", "gender", "gender_from", "age")


def readable(items: pl.DataFrame) -> pl.DataFrame:
    values = {
        name: pl.col(f"_{name}").str.strip_chars(SEPARATOR).str.split(SEPARATOR).fill_null([])
        for name in ATTRIBUTES
    }
    return items.with_columns(
        slot_from="_slot_from",
        gender="_gender",
        gender_from="_gender_from",
        age=pl.when("_child").then(pl.lit("child")).otherwise(pl.lit("adult")),
        hidden="_hidden",
        attributes=pl.struct(**values),
    ).select(*LEADING, pl.exclude(*LEADING, "^_.*$"))
