"""Who can wear an item, as bits, so that items which suit no one person are kept apart."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

Wearers = NDArray[np.uint8]
WOMEN, MEN, ADULT, CHILD = 1, 2, 4, 8


def wearer_bits(items: pl.DataFrame) -> Wearers:
    """For each item, a bit for each kind of person who could wear it."""
    gender = {"women": WOMEN, "men": MEN}
    bits = items.select(
        pl.col("_gender").replace_strict(gender, default=WOMEN | MEN, return_dtype=pl.UInt8)
        + pl.when("_child").then(CHILD).otherwise(ADULT)
    )
    return bits.to_series().to_numpy().astype(np.uint8)


def fit_one_wearer(shared: Wearers) -> NDArray[np.bool_]:
    """Whether the bits that items share leave a gender and an age."""
    return (shared & (WOMEN | MEN) > 0) & (shared >= ADULT)
