"""A list of matches: pins first, then each slot's best."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS
from goeswith.ranking import top
from goeswith.ranking.index import ItemIndex, ItemList
from goeswith.ranking.reasons import explain
from goeswith.ranking.results import Match, Reason


def find_matches(
    index: ItemIndex,
    query: ItemList,
    slots: Sequence[str],
    eligible: NDArray[np.bool_],
    k: int,
    pins: Rows,
    diversity: float,
) -> list[Match]:
    pinned: list[Match] = []
    found: list[Match] = []
    shown: set[int] = set()
    for slot in map(ALL_SLOTS.index, slots):
        first = _pins(index, query, slot, eligible, pins) if len(pins) else []
        first = top.one_per_style(index, first, k, shown)
        left = k - len(first)
        if diversity:
            pool = top.best(index, query, slot, eligible, top.DIVERSE_POOL * left, set(shown))
            ranked = top.one_per_style(
                index, top.diversified(index, pool, left, diversity), left, shown
            )
        else:
            ranked = top.best(index, query, slot, eligible, left, shown)
        matches = as_matches(index, query, slot, first + ranked)
        pinned += matches[: len(first)]
        found += matches[len(first) :]
    if len(slots) > 1 and not diversity:
        scores = np.array([match.score for match in found], np.float32)
        merits = top.merits(index, index.rows([match.id for match in found]), scores)
        found = [found[n] for n in np.argsort(-merits, kind="stable")]
    return pinned + found


def as_matches(index: ItemIndex, query: ItemList, slot: int, ranked: top.Ranked) -> list[Match]:
    @cache
    def all_reasons() -> list[list[Reason]]:
        return explain(index, query, index.all_items[np.array([row for row, _ in ranked])])

    def reasons(place: int) -> list[Reason]:
        return all_reasons()[place]

    groups = index.group_names
    return [
        Match(index.ids[row], score, ALL_SLOTS[slot], groups[row], partial(reasons, place))
        for place, (row, score) in enumerate(ranked)
    ]


def _pins(
    index: ItemIndex, query: ItemList, slot: int, eligible: NDArray[np.bool_], pins: Rows
) -> top.Ranked:
    """The pinned items that could be recommended at all, in the order given."""
    only = np.zeros_like(eligible)
    only[pins] = eligible[pins]
    rows, scores = top.scored(index, query, slot, only, len(pins), exact=True)
    score_of = dict(zip(rows.tolist(), scores.tolist(), strict=True))
    return [(row, score_of[row]) for row in pins.tolist() if row in score_of]
