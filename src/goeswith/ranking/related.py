"""Partners for every product page at once, spread over the catalogue."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.models.base import Scores
from goeswith.ranking import steering, top
from goeswith.ranking.availability import size_handicaps
from goeswith.ranking.boosts import bonus_for
from goeswith.ranking.decisions import Decisions
from goeswith.ranking.index import ItemIndex
from goeswith.ranking.partners import Block, blocks
from goeswith.system.progress import track
from goeswith.system.threads import cores, one_blas_thread

T = TypeVar("T")
SHORT_LIST, MAX_THREADS = 48, 4
PICKS = pl.Schema({"row": pl.Int64, "rank": pl.Int64, "partner": pl.Int64, "score": pl.Float32})
# The widget fills one page at a time, from how crowded each item is on a sample of the pages.
SAMPLED_PAIRS, SAMPLED_LIST, ROUNDS = 8_000_000, 200, 12
LOT = 0.3  # how far a page's own lot moves an item, in spreads of the scores, when `spread` is 1


def pages(
    index: ItemIndex, eligible: NDArray[np.bool_], k: int, slots: list[str], spread: float
) -> pl.DataFrame:
    """`row`, `rank`, `partner` and `score`: up to k for each shown item, the slots taking turns.

    An item gives way to nearly as good ones as it appears on more pages.
    """
    shown, size = np.zeros(len(eligible)), max(SHORT_LIST, 4 * k)
    found, plans = [pl.DataFrame(schema=PICKS)], list(blocks(index, slots, index.visible))
    listed = _ahead(lambda b: [b.short_lists(slot, eligible, size) for slot in b.slots], plans)
    for block, lists in zip(track(plans, "Filling pages", len(plans)), listed, strict=True):
        # As [rows, slots, partners].
        partners = np.stack([partners for partners, _, _ in lists], axis=1)
        scores = np.stack([scores for _, scores, _ in lists], axis=1)
        scales = np.array([[scale] for _, _, scale in lists])
        merits = scores - scales * size_handicaps(index)[partners]
        fair = np.array([[k * len(shown) / len(slots) / index.slot_size(s)] for s in block.slots])
        picks = []
        for n, row in enumerate(block.rows.tolist()):
            own, offered = block.rows[n : n + 1], partners[n]
            merit = merits[n] - scales * _crowding(shown[offered] / fair, spread)
            if bonus := bonus_for(index, own):
                for s, listed in enumerate(np.isfinite(merit)):
                    merit[s, listed] += scales[s] * bonus(offered[s, listed], scores[n, s, listed])
            first = _favourites(index, own, block.slots, eligible)
            ranked = chain(first, _in_turn(offered, scores[n], merit))
            page = top.one_per_style(index, ranked, k, {int(index.groups[row])})
            shown[[partner for partner, _ in page]] += 1
            picks += [(row, rank, *pick) for rank, pick in enumerate(page, 1)]
        found.append(pl.DataFrame(picks, PICKS, orient="row"))
    return pl.concat(found).sort("row", maintain_order=True)


def _ahead(work: Callable[[Block], T], plans: list[Block]) -> Iterator[T]:
    """The results in order, from threads that keep only a little ahead of their reader."""
    threads, begun = min(cores(), MAX_THREADS), deque[Future[T]]()
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        for block in plans:
            begun.append(pool.submit(work, block))
            if len(begun) > threads:
                yield begun.popleft().result()
        yield from (future.result() for future in begun)


def _in_turn(partners: Rows, scores: Scores, merits: Scores) -> Iterator[tuple[int, float]]:
    """Of [slots, partners]: the best of each slot, then the second best of each, and so on."""
    starts = np.arange(0, merits.size, merits.shape[1])
    order = (np.argsort(-merits, axis=1, kind="stable").T + starts).ravel()
    order = order[np.isfinite(merits.take(order))]
    return zip(partners.take(order).tolist(), scores.take(order).tolist(), strict=True)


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
    for block in blocks(index, index.ranked_slots, sampled):
        for slot in block.slots:
            partners, scores, scale = block.short_lists(slot, for_sale, SAMPLED_LIST)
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
