"""Rate an outfit against the catalogue's other possible outfits, and find its weakest piece."""

from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from goeswith.errors import GoeswithError
from goeswith.features.items import Rows
from goeswith.ranking import top
from goeswith.ranking.looks import check_outfit, in_slot_order, look_score
from goeswith.ranking.matches import as_matches
from goeswith.ranking.reasons import explain_look
from goeswith.ranking.results import Match, Rating
from goeswith.ranking.stock import Pieces, Stock, fit_one_wearer

SAMPLE_ITEMS, SAMPLE_OUTFITS = 96, 5000


def rate(stock: Stock, rows: Rows, eligible: NDArray[np.bool_]) -> Rating:
    if len(rows) < 2:
        raise GoeswithError("An outfit needs two items or more to be rated: add another.")
    look = in_slot_order(stock, rows)
    check_outfit(stock, look)
    pairs = stock.scores(look, look)
    score, rivals = look_score(pairs), _possible_scores(stock, look)
    upper = np.triu(pairs, 1)
    fit = upper.sum(axis=0) + upper.sum(axis=1)
    # In an outfit of two, both pieces fit alike: the weaker is the one with the better swap.
    swaps = {int(n): _swap(stock, look, int(n), eligible) for n in np.flatnonzero(fit == fit.min())}
    weakest = max(swaps, key=lambda n: swaps[n][1])
    swap, better = swaps[weakest] if swaps[weakest][1] > score + 1e-6 else (None, None)

    def percentile(value: float) -> float:
        ties = np.isclose(rivals, value, atol=1e-6)
        return round(100 * float(np.where(ties, 0.5, rivals < value).mean()), 1)

    return Rating(
        percentile=percentile(score),
        score=score,
        weakest=stock.ids[look.rows[weakest]],
        swap=swap,
        percentile_after_swap=None if better is None else percentile(better),
        explain=partial(explain_look, stock, look),
    )


def _swap(
    stock: Stock, look: Pieces, place: int, eligible: NDArray[np.bool_]
) -> tuple[Match | None, float]:
    """The best other piece for this place, and the outfit's score with it."""
    rest, slot = look[np.delete(np.arange(len(look)), place)], int(look.slots[place])
    others = eligible.copy()
    others[look.rows] = False
    ranked = top.best(stock, rest, slot, others, 1, set(stock.groups[rest.rows].tolist()))
    if not ranked:
        return None, -np.inf
    swapped = in_slot_order(stock, np.append(rest.rows, ranked[0][0]))
    return as_matches(stock, rest, slot, ranked)[0], look_score(stock.scores(swapped, swapped))


def _possible_scores(stock: Stock, look: Pieces) -> NDArray[np.float64]:
    """The scores of a fixed sample of outfits with the same slots, for the same wearer."""
    wearer = int(np.bitwise_and.reduce(look.wearers))
    key = ("rating", wearer, *look.slots.tolist())
    if key not in stock.memo:
        rng = np.random.default_rng(0)
        wearable = stock.visible & fit_one_wearer(stock.everything.wearers & np.uint8(wearer))
        samples = []
        for slot in look.slots:
            shelf = stock.shelves[slot]
            rows = (
                np.flatnonzero(wearable[shelf])
                if wearable[shelf].any()
                else np.arange(shelf.stop - shelf.start)
            )
            samples.append(stock.everything[shelf.start + rng.permutation(rows)[:SAMPLE_ITEMS]])
        picks = [rng.integers(len(sample), size=SAMPLE_OUTFITS) for sample in samples]
        pairs = [
            stock.scores(samples[a], samples[b])[picks[a], picks[b]]
            for a, b in combinations(range(len(look)), 2)
        ]
        stock.memo[key] = np.mean(pairs, axis=0)
    return stock.memo[key]
