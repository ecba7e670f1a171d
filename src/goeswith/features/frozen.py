"""Items' frozen features: the catalogue's `embedding` column, or else the image encoder's."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.errors import GoeswithError
from goeswith.features.items import Items
from goeswith.features.layout import DEEP

EMBEDDING = "embedding"
MAX_SIZE = 16_384
NUMBER = r"[^\s,;\[\]()]+"  # whatever lies between brackets and separators


def embedding_size(items: Items) -> int:
    """How many numbers the catalogue gives for an item, or 0 if it gives none."""
    if not (given := _given(items)).any():
        return 0
    size = int(items.frame[EMBEDDING].filter(given).head(1).str.count_matches(NUMBER)[0])
    if size > MAX_SIZE:
        raise GoeswithError(f"An {EMBEDDING} has over {MAX_SIZE:,} numbers: project them to fewer.")
    return size


def has_frozen(items: Items, size: int) -> NDArray[np.bool_]:
    """`size` is the `embedding_size` that a model was fitted with, so it never mixes the two."""
    return _given(items) if size else items.has_photo


def frozen(items: Items, size: int) -> NDArray[np.float32]:
    """The features of the items that have them."""
    if not size:
        return items.features()[:, DEEP].astype(np.float32)
    if not (given := _given(items)).any():
        return np.zeros((0, size), np.float32)
    numbers = pl.col(EMBEDDING).str.extract_all(NUMBER).cast(pl.List(pl.Float32), strict=False)
    cells = items.frame.select("id", EMBEDDING).filter(given).with_columns(numbers)
    finite = pl.col(EMBEDDING).list.eval(pl.element().is_finite().fill_null(False)).list.all()
    if (odd := cells.filter(~finite | (pl.col(EMBEDDING).list.len() != size))).height:
        raise GoeswithError(
            f"The {EMBEDDING} of {odd['id'][0]!r} is not {size} finite numbers, like the rest: "
            "give each item as many, separated by commas or spaces, or rename the column."
        )
    return cells[EMBEDDING].list.to_array(size).to_numpy(writable=True)


def frozen_features(items: Items, width: int = 0) -> NDArray[np.float32]:
    """A row of features for each item, for a model of your own.

    Args:
        items: As `CustomModel.fit` and `embed` are given them.
        width: How many features the model was fitted on. Give it in `embed`, whose items may all
            lack them, as a query by text does.

    Returns:
        The catalogue's `embedding` column if these items have one, or else what the image encoder
        made of their photos. An item that has none gets zeros.
    """
    size = embedding_size(items)
    known = frozen(items, size)
    if size and width not in (0, size):
        raise GoeswithError(f"The {EMBEDDING} has {size} numbers, not {width}: train again.")
    features = np.zeros((len(items), width or known.shape[1]), np.float32)
    if features.shape[1] == known.shape[1]:  # a query's photo cannot stand in for an embedding
        features[has_frozen(items, size)] = known
    return features


def source_of(items: Items) -> str | None:
    if size := embedding_size(items):
        return f"the {EMBEDDING} column, {size} numbers"
    encoder = items.photos.encoder
    return f"{encoder.name}, {encoder.tag}" if items.has_photo.any() else None


def _given(items: Items) -> NDArray[np.bool_]:
    if EMBEDDING not in items.frame.columns:
        return np.zeros(len(items), np.bool_)
    return items.frame[EMBEDDING].cast(pl.String).str.contains(NUMBER).fill_null(False).to_numpy()
