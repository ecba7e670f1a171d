"""A catalogue of any size in text alone, spliced from real products' titles."""

from pathlib import Path

import numpy as np
import polars as pl


def real_rows(data: Path) -> pl.DataFrame:
    """FashionVC, Polyvore and H&M: about 48,000 products, each with the columns its source has."""
    parts = []
    for slot in ("top", "bottom"):
        lines = pl.Series((data / "fashionvc" / f"{slot}_text.txt").read_text().splitlines())
        cut = lines.str.splitn(" women fashion ", 2).struct.rename_fields(["title", "category"])
        parts.append(cut.struct.unnest().with_columns(kind=pl.lit(slot), slot=pl.lit(slot)))
    polyvore = pl.read_csv(data / "polyvore" / "items.csv", columns=["title", "slot"])
    parts.append(polyvore.with_columns(kind="polyvore " + pl.col("slot")))
    hm = pl.read_csv(
        data / "hm" / "items.csv", columns=["title", "description", "category", "color"]
    )
    parts.append(hm.with_columns(kind=pl.col("category")))
    return pl.concat(parts, how="diagonal").drop_nulls("title").sort("kind", maintain_order=True)


def catalogue(data: Path, size: int) -> pl.DataFrame:
    """Each row is a real product whose title starts as another's of its kind does, with a colour
    drawn from H&M's and a drawn price. So hardly any two rows are the same."""
    real, rng = real_rows(data), np.random.default_rng(0)
    own, kinds = rng.integers(real.height, size=size), real["kind"].rle_id().to_numpy()
    other = rng.integers(*np.searchsorted(kinds, [kinds[own], kinds[own] + 1]))
    words = pl.col("title").str.split(" ")
    third = words.list.len() // 3
    starts, ends = real.select(
        start=words.list.head(third + 1).list.join(" "), end=words.list.slice(third).list.join(" ")
    )
    return real.drop("kind")[own].with_columns(
        id=pl.format("t{}", pl.int_range(size)),
        title=starts[other] + " " + ends[own],
        color=real["color"].drop_nulls().sample(size, with_replacement=True, seed=0),
        price=rng.integers(10, 200, size),
    )


def with_changes(items: pl.DataFrame) -> pl.DataFrame:
    """One row in a hundred has another title."""
    changed = pl.when(pl.int_range(pl.len()) % 100 == 0).then(pl.col("title") + " new")
    return items.with_columns(title=changed.otherwise("title"))
