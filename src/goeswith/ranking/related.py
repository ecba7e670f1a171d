"""Partners for every product page at once, spread over the catalogue."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS, open_slots
from goeswith.catalog.wearers import in_own_world
from goeswith.models.base import Scores
from goeswith.ranking import steering, top
from goeswith.ranking.availability import size_handicaps
from goeswith.ranking.boosts import bonus_for
from goeswith.ranking.decisions import Decisions
from goeswith.ranking.index import BLOCK_PAIRS, ItemIndex
from goeswith.system.progress import track

SHORT_LIST = 48
# The widget fills one page at a time, from how crowded each item is on a sample of the pages.
SAMPLED_PAIRS, SAMPLED_LIST, ROUNDS = 8_000_000, 200, 12
LOT = 0.3  # how far a page's own lot moves an item, in spreads of the scores, when `spread` is 1


def pages(
    index: ItemIndex, eligible: NDArray[np.bool_], k: int, slots: list[str], spread: float
) -> pl.DataFrame:
    """`row`, `partner` and `score`: up to k partners for each shown item, the slots taking turns.

    An item gives way to nearly as good ones as it appears on more pages.
    """
    shown, handicaps = np.zeros(len(eligible)), size_handicaps(index)
    plans = list(_blocks(index, slots, index.visible))
    found = []
    for rows, partner_slots in track(plans, "Filling pages", len(plans)):
        lists = [
            _short_lists(index, rows, slot, eligible, max(SHORT_LIST, 4 * k))
            for slot in partner_slots
        ]
        for n, row in enumerate(rows.tolist()):
            columns, bonus = [], bonus_for(index, rows[n : n + 1])
            for slot, (partners, scores, scale) in zip(partner_slots, lists, strict=True):
                span = index.slot_rows[slot]
                fair = k * len(eligible) / len(slots) / (span.stop - span.start)
                crowding = _crowding(shown[partners[n]] / fair, spread)
                merit = scores[n] - scale * (crowding + handicaps[partners[n]])
                if bonus and (listed := np.isfinite(merit)).any():
                    merit[listed] += scale * bonus(partners[n][listed], scores[n][listed])
                order = np.argsort(-merit, kind="stable")[: np.isfinite(merit).sum()]
                columns.append(
                    zip(partners[n][order].tolist(), scores[n][order].tolist(), strict=True)
                )
            turns = filter(None, chain.from_iterable(zip_longest(*columns)))
            first = _favourites(index, rows[n : n + 1], partner_slots, eligible)
            page = top.one_per_style(index, chain(first, turns), k, {int(index.groups[row])})
            shown[[partner for partner, _ in page]] += 1
            found += [(row, *pick) for pick in page]
    schema = {"row": pl.Int64, "partner": pl.Int64, "score": pl.Float32}
    return pl.DataFrame(found, schema, orient="row").sort("row", maintain_order=True)


def page_handicaps(index: ItemIndex, page: int, spread: float) -> Scores:
    """What to take off each item's score on this page, so that all pages together are spread.

    It is the same at every visit, whatever other pages have been asked for.
    """
    if not spread:
        return np.zeros(len(index.groups), np.float32)
    mixed = (index.groups ^ index.groups[page]) * np.uint64(0x9E3779B97F4A7C15)
    lots = -np.log(-np.log(((mixed >> np.uint64(40)) + 0.5) / 2**24))  # Gumbel, so softmax picks
    crowding = index.cached(
        ("crowding", spread),
        lambda: _settled_crowding(index.deciding(Decisions()), spread),
        lasting=True,
    )
    return (crowding - LOT * spread * (lots - np.euler_gamma)).astype(np.float32)


def _favourites(
    index: ItemIndex, page: Rows, slots: list[int], eligible: NDArray[np.bool_]
) -> top.Ranked:
    """Pinned and saved partners give way to nothing."""
    if not (wanted := steering.favourites(index, page)):
        return []
    each = (top.chosen(index, index.all_items[page], slot, eligible, wanted) for slot in slots)
    return sorted(chain(*each), key=lambda pick: wanted.index(pick[0]))


def _settled_crowding(index: ItemIndex, spread: float) -> NDArray[np.float64]:
    """Each item's crowding, at which the sampled pages' choices would give it just that."""
    for_sale = index.visible & index.frame["in_stock"].to_numpy()
    step = np.uint64(1 + len(for_sale) ** 2 // SAMPLED_PAIRS)
    sampled, crowding = index.visible & (index.groups % step == 0), np.zeros(len(for_sale))
    by_slot: dict[int, list[tuple[Rows, Scores]]] = {}
    for rows, partner_slots in _blocks(index, index.ranked_slots, sampled):
        for slot in partner_slots:
            partners, scores, scale = _short_lists(index, rows, slot, for_sale, SAMPLED_LIST)
            some = np.isfinite(scores).any(axis=1)
            by_slot.setdefault(slot, []).append((partners[some], scores[some] / (scale or 1)))
    for slot, lists in by_slot.items():
        partners, scores = map(np.concatenate, zip(*lists, strict=True))
        span, shown = index.slot_rows[slot], np.zeros(len(for_sale))
        fair = max(1, len(partners) / (span.stop - span.start))
        for turn in range(1, ROUNDS + 1):
            merit = (scores - crowding[partners]) / (LOT * spread)
            odds = np.exp(merit - merit.max(axis=1, keepdims=True))
            chances = (odds / odds.sum(axis=1, keepdims=True)).ravel()
            shown += (np.bincount(partners.ravel(), chances, len(shown)) - shown) * 2 / (turn + 1)
            crowding[span] = _crowding(shown[span] / fair, spread)
    return crowding


def _crowding(fair_shares: NDArray[np.float64], spread: float) -> NDArray[np.float64]:
    return spread * np.log2(1 + 4 * fair_shares)


def _blocks(
    index: ItemIndex, slots: list[str], shown: NDArray[np.bool_]
) -> Iterator[tuple[Rows, list[int]]]:
    size = max(16, BLOCK_PAIRS // max(span.stop - span.start for span in index.slot_rows))
    for slot in index.ranked_slots:
        span = index.slot_rows[ALL_SLOTS.index(slot)]
        rows = span.start + np.flatnonzero(shown[span])
        partners = [ALL_SLOTS.index(other) for other in open_slots([slot]) if other in slots]
        yield from ((rows[start : start + size], partners) for start in range(0, len(rows), size))


def _short_lists(
    index: ItemIndex, rows: Rows, slot: int, eligible: NDArray[np.bool_], size: int
) -> tuple[Rows, Scores, float]:
    """Each row's best partners and their scores, which are -inf where it has too few."""
    span = index.slot_rows[slot]
    queries, candidates = index.all_items[rows], index.all_items[span]
    queries = replace(queries, wearers=in_own_world(queries.wearers))
    scores = index.scores(queries, candidates)
    scale = float(scores[:16].std())
    allowed = queries.allowed_with(candidates) & eligible[span]
    if index.decisions:
        allowed &= ~steering.parted(index, rows, candidates.rows)
    scores[~allowed] = -np.inf
    size = min(size, len(candidates))
    places = np.argpartition(scores, -size, axis=1)[:, -size:]
    return places + span.start, np.take_along_axis(scores, places, axis=1), scale
