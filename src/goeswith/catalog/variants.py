"""Collapse a shop's size variants into colourways, which are goeswith's items."""

import polars as pl

COLOUR_OPTION = r"(?i)colou?r|farbe|couleur|kleur|färg|farve|renk|цвет|颜色|カラー|색상|^cor$|^色$"


def colour_option(frame: pl.DataFrame, options: list[tuple[pl.Expr, pl.Expr]]) -> pl.Series:
    """The value of whichever (name, value) option is the colour."""
    values = [pl.when(name.str.contains(COLOUR_OPTION)).then(value) for name, value in options]
    return frame.with_columns(color=pl.coalesce(*values, pl.lit(None, pl.String)))["color"]


def colourways(variants: pl.DataFrame) -> pl.DataFrame:
    """One item for each `group` and `color`, named `group/color`.

    It is in stock if any size is, and costs what its cheapest available size does. `_names`
    holds the variants' own names, such as SKUs, by which orders refer to it.
    """
    price, in_stock = pl.col("price"), pl.col("in_stock")
    merged = variants.group_by(
        "group", pl.col("color").str.to_lowercase().alias("_shade"), maintain_order=True
    ).agg(
        pl.exclude("group", "price", "in_stock", "_names").drop_nulls().first(),
        in_stock.any(),
        pl.coalesce(price.filter(in_stock).min(), price.min()),
        pl.col("_names").explode().drop_nulls().unique(maintain_order=True),
    )
    name = pl.concat_str("group", "color", separator="/", ignore_nulls=True)
    return merged.drop("_shade").with_columns(id=name)
