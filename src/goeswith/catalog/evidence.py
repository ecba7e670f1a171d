"""Evidence: sets of items that go together, each with a source, a date and a weight."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.outfits import Members, Rows
from goeswith.catalog.schema import Outfit

OUTFIT, LINK, ORDER, CLICK = "outfit", "link", "order", "click"
STYLED = (OUTFIT, LINK)  # put together to be worn, and not just bought or looked at
DAY_SECONDS, HALF_LIFE_DAYS = 86_400, 180
MAX_BASKET = 20  # a larger order is a restock, and says nothing
ABOUT = pl.Schema(
    {
        "source": pl.String(),
        "day": pl.Int64(),  # since 1970; null if unknown
        "weight": pl.Float64(),  # before age and a basket's size
    }
)
# A row for each set, as it is read. The visitor is the widget's, and is not kept.
SETS = pl.Schema({"item": pl.List(pl.String), **ABOUT, "visitor": pl.Int64()})


def sets_of(frame: pl.DataFrame, source: str) -> pl.DataFrame:
    """`SETS` from a frame that has `item`, and perhaps some of the other columns."""
    usual = {"source": source, "day": None, "weight": 1.0, "visitor": None}
    lacking = (pl.lit(v).alias(name) for name, v in usual.items() if name not in frame.columns)
    return frame.with_columns(lacking).select(SETS.names()).cast(SETS)


def plain_sets(outfits: Sequence[Outfit], source: str = OUTFIT) -> pl.DataFrame:
    return sets_of(pl.Series("item", list(map(list, outfits)), SETS["item"]).to_frame(), source)


def as_evidence(sets: pl.DataFrame, first: int = 0) -> pl.DataFrame:
    """An `outfit_table` with the `ABOUT` columns. Sets with no number get one from `first` on."""
    if "outfit" not in sets.columns:
        sets = sets.with_columns(outfit=pl.int_range(first, first + pl.len()))
    return sets.select("outfit", "item", *ABOUT).explode("item").drop_nulls("item")


def with_sources(outfits: pl.DataFrame) -> pl.DataFrame:
    """A bare `outfit_table` as evidence."""
    if "source" in outfits.columns:
        return outfits
    return as_evidence(sets_of(outfits.group_by("outfit", maintain_order=True).agg("item"), OUTFIT))


def day_of(seconds: pl.Expr) -> pl.Expr:
    return (seconds // DAY_SECONDS).cast(pl.Int64)


def weighed(
    evidence: pl.DataFrame, items: pl.DataFrame
) -> tuple[list[Rows], NDArray[np.float32], NDArray[np.bool_]]:
    """The sets that still have two items in the catalogue: rows, weights, and which are styled.

    Age is measured from the newest set of the same source, so that an old file still teaches.
    """
    age = (pl.col("day").max().over("source") - pl.col("day")).fill_null(0)
    others = pl.when(pl.col("source") == ORDER).then(pl.col("len") - 1).otherwise(1)
    sets = (
        evidence.group_by("outfit", maintain_order=True)
        .agg(
            pl.col(*ABOUT).first(), pl.len(), held=pl.col("item").is_in(items["id"].implode()).sum()
        )
        .filter(pl.col("held") > 1)
        .with_columns(pl.col("weight") * 0.5 ** (age / HALF_LIFE_DAYS) / others)
    )
    rows = Members.of_table(
        evidence.join(sets, "outfit", "semi", maintain_order="left"), items
    ).rows
    return (
        [rows[start:stop] for start, stop in pairwise([0, *sets["held"].cum_sum().to_list()])],
        sets["weight"].to_numpy().astype(np.float32),
        sets["source"].is_in(STYLED).to_numpy(),
    )
