"""Give every item its vectors, embedding only those that have none yet."""

import numpy as np
import polars as pl

from goeswith.catalog.outfits import Rows
from goeswith.features.items import Items
from goeswith.models.approximate import SlotIndexes, build_index
from goeswith.models.base import Arrays, Model, take
from goeswith.ranking.index import ItemIndex
from goeswith.store.snapshot import Snapshot
from goeswith.system.progress import track

CHUNK = 4096


def embed_all(model: Model, items: Items) -> tuple[Arrays, SlotIndexes]:
    return embed_new(model, items, np.full(len(items), -1), None)


def index_of(model: Model, items: Items, outfits: pl.DataFrame) -> ItemIndex:
    vectors, approximate = embed_all(model, items)
    return ItemIndex(model, items, vectors, outfits, approximate)


def embed_new(
    model: Model, items: Items, carried: Rows, before: Snapshot | None
) -> tuple[Arrays, SlotIndexes]:
    """`carried` is each item's row in `before`, whose vectors it keeps, or else -1."""
    if before and np.array_equal(carried, np.arange(len(before.items))):
        return before.vectors, before.approximate
    vectors: Arrays = {}
    new, old = np.flatnonzero(carried < 0), np.flatnonzero(carried >= 0)
    parts = [rows[n : n + CHUNK] for rows in (old, new) for n in range(0, len(rows), CHUNK)]
    for rows in track(parts, "Placing items", len(parts)):
        if before and carried[rows[0]] >= 0:
            part = take(before.vectors, carried[rows])
        else:
            part = model.embed(items[rows])
        for name, array in part.items():
            if name not in vectors:
                vectors[name] = np.empty((len(items), *array.shape[1:]), array.dtype)
            vectors[name][rows] = array
    approximate = SlotIndexes()
    for slot, span in enumerate(items.spans):
        earlier = before.approximate.saved.get(slot) if before else None
        places = carried[span] - (before.items.spans[slot].start if before else 0)
        if (built := build_index(model, take(vectors, span), places, earlier)) is not None:
            approximate.saved[slot] = built
    return vectors, approximate
