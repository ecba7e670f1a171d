"""A shop's orders among the outfits that a model learns from, where their numbers are negative."""

import polars as pl

from goeswith.platforms.orders import baskets
from goeswith.sources.outfits import names_of


def with_orders(
    outfits: pl.DataFrame, orders: pl.DataFrame | None, items: pl.DataFrame
) -> pl.DataFrame:
    """An `outfit_table` in which these orders take the place of any earlier ones."""
    if orders is None:
        return outfits
    members = baskets(orders).select(outfit=_number(), item="items").explode("item")
    members = members.with_columns(pl.col("item").replace(names_of(items)))
    given = outfits.filter(pl.col("outfit") >= 0)
    return pl.concat([members.unique(maintain_order=True).sort("outfit", "item"), given])


def unlearned(outfits: pl.DataFrame, orders: pl.DataFrame | None) -> int:
    """How many of the orders that count as outfits are not among these."""
    if orders is None:
        return 0
    return baskets(orders).select(outfit=_number()).join(outfits, "outfit", "anti").height


def _number() -> pl.Expr:
    return -1 - pl.col("order")
