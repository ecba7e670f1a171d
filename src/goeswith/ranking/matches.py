"""A list of matches: pins first, then each slot's best."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from goeswith.features.items import Rows
from goeswith.ranking import top
from goeswith.ranking.reasons import explain
from goeswith.ranking.results import Match, Reason
from goeswith.ranking.stock import Pieces, Stock
from goeswith.slots import ALL_SLOTS


def find_matches(
    stock: Stock,
    query: Pieces,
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
        first = _pins(stock, query, slot, eligible, pins) if len(pins) else []
        first = top.one_per_style(stock, first, k, shown)
        left = k - len(first)
        if diversity:
            pool = top.best(stock, query, slot, eligible, top.DIVERSE_POOL * left, set(shown))
            ranked = top.one_per_style(
                stock, top.diversified(stock, pool, left, diversity), left, shown
            )
        else:
            ranked = top.best(stock, query, slot, eligible, left, shown)
        matches = as_matches(stock, query, slot, first + ranked)
        pinned += matches[: len(first)]
        found += matches[len(first) :]
    return pinned + (found if diversity else sorted(found, key=lambda match: -match.score))


def as_matches(stock: Stock, query: Pieces, slot: int, ranked: top.Ranked) -> list[Match]:
    @cache
    def all_reasons() -> list[list[Reason]]:
        return explain(stock, query, stock.everything[np.array([row for row, _ in ranked])])

    def reasons(place: int) -> list[Reason]:
        return all_reasons()[place]

    groups = stock.group_names
    return [
        Match(stock.ids[row], score, ALL_SLOTS[slot], groups[row], partial(reasons, place))
        for place, (row, score) in enumerate(ranked)
    ]


def _pins(
    stock: Stock, query: Pieces, slot: int, eligible: NDArray[np.bool_], pins: Rows
) -> top.Ranked:
    """The pinned items that could be recommended at all, in the order given."""
    only = np.zeros_like(eligible)
    only[pins] = eligible[pins]
    rows, scores = top.scored(stock, query, slot, only, len(pins), exact=True)
    score_of = dict(zip(rows.tolist(), scores.tolist(), strict=True))
    return [(row, score_of[row]) for row in pins.tolist() if row in score_of]
