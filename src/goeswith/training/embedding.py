"""Give every item its vectors, embedding only those that have none yet."""

import numpy as np
import polars as pl

from goeswith.catalog.outfits import Rows
from goeswith.features.items import Items
from goeswith.index.item_index import ItemIndex
from goeswith.models.base import Arrays, Model, take
from goeswith.store.snapshot import Snapshot
from goeswith.system.progress import track
from goeswith.system.threads import one_blas_thread

CHUNK = 4096


def embed_all(model: Model, items: Items) -> Arrays:
    return embed_new(model, items, np.full(len(items), -1), None)


def index_of(model: Model, items: Items, outfits: pl.DataFrame) -> ItemIndex:
    return ItemIndex(model, items, embed_all(model, items), outfits)


def embed_new(model: Model, items: Items, carried: Rows, before: Snapshot | None) -> Arrays:
    """`carried` is each item's row in `before`, whose vectors it keeps, or else -1."""
    if before and np.array_equal(carried, np.arange(len(before.items))):
        return before.vectors
    vectors: Arrays = {}
    new, old = np.flatnonzero(carried < 0), np.flatnonzero(carried >= 0)
    parts = [rows[n : n + CHUNK] for rows in (old, new) for n in range(0, len(rows), CHUNK)]
    with one_blas_thread():
        for rows in track(parts, "Placing items", len(parts)):
            if before and carried[rows[0]] >= 0:
                part = take(before.vectors, carried[rows])
            else:
                part = model.embed(items[rows])
            vectors = vectors or {
                name: np.empty((len(items), *array.shape[1:]), array.dtype)
                for name, array in part.items()
            }
            for name, array in vectors.items():
                array[rows] = part[name]
    return vectors
