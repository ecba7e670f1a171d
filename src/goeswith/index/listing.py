"""Items as people and programs read them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import polars as pl

from goeswith.catalog.bodies import RANGES
from goeswith.catalog.describe import SEPARATOR, first_value, label
from goeswith.catalog.schema import ATTRIBUTES
from goeswith.index.item_index import ItemIndex, cached_for_items
from goeswith.knowledge.attributes import ATTRIBUTE_COLUMNS

KEPT_CARDS = 20_000  # of about 1 kB each
LEADING = (
    "id",
    "slot",
    "slot_from",
    "group",
    "title",
    "gender",
    "gender_from",
    "age",
    "age_from",
    "fits",
    "fits_from",
    "world",
    "world_from",
)
# What was decided about an item is shown in the place of what its catalogue said.
DECIDED = (
    *(pl.col(name).alias(name.removeprefix("_")) for name in ("_gender", *ATTRIBUTE_COLUMNS)),
    first_value("world").alias("world"),
)


def readable(items: pl.DataFrame) -> pl.DataFrame:
    """The items with what was decided about each, and from what."""
    values = {
        name: pl.col(f"_{name}").str.strip_chars(SEPARATOR).str.split(SEPARATOR).fill_null([])
        for name in ATTRIBUTES
    }
    return items.with_columns(
        *DECIDED,
        slot_from="_slot_from",
        gender_from="_gender_from",
        age=pl.when("_child").then(pl.lit("child")).otherwise(pl.lit("adult")),
        age_from="_age_from",
        fits=pl.col("_bodies").str.strip_chars(SEPARATOR).str.split(SEPARATOR).fill_null([*RANGES]),
        fits_from="_bodies_from",
        world_from="_world_from",
        hidden="_hidden",
        caption="_caption",
        attributes=pl.struct(value.alias(name) for name, value in values.items()),
    ).select(*LEADING, pl.exclude(*LEADING, "^_.*$"))


@cached_for_items
def cards(index: ItemIndex, columns: tuple[str, ...]) -> Callable[[int], dict[str, Any]]:
    """What gives a row's values in these columns, which may include `label` and `has_photo`."""
    has_photo = pl.col("_photo").is_not_null()
    shown = index.frame.with_columns(*DECIDED, label=label(), has_photo=has_photo)
    table = shown.select(name for name in columns if name in shown.columns)
    return lru_cache(KEPT_CARDS)(lambda row: table.row(row, named=True))
