"""Substitutes: the items of a piece's own slot that are most like it."""

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.slots import ALL_SLOTS
from goeswith.catalog.wearers import fit_one_wearer, in_own_world
from goeswith.ranking import top
from goeswith.ranking.index import ItemIndex, ItemList
from goeswith.ranking.results import Match, Reason


def find_similar(
    index: ItemIndex, piece: ItemList, eligible: NDArray[np.bool_], k: int
) -> list[Match]:
    """For the same wearer and world. Another colourway of the piece can be among them."""
    slot, own = int(piece.slots[0]), int(piece.rows[0])
    span = index.slot_rows[slot]
    fits = fit_one_wearer(in_own_world(piece.wearers) & index.all_items.wearers[span])
    rows = span.start + np.flatnonzero(fits & eligible[span])
    rows = rows[rows != own]
    looks = index.cached(("appearance", slot), lambda: index.model.appearance(index.vectors, span))
    likeness = (looks @ index.model.appearance(piece.vectors, slice(None))[0])[rows - span.start]
    ranked = top.one_per_style(index, top.descending(rows, likeness, k), k, set())
    return [
        Match(
            index.ids[row],
            score,
            ALL_SLOTS[slot],
            index.group_names[row],
            [Reason("term", "likeness", "It looks and reads alike", score, 1.0)],
        )
        for row, score in ranked
    ]
