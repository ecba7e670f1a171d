"""Rate an outfit against the catalogue's other possible outfits, and find its weakest piece."""

from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.catalog.wearers import fit_one_wearer
from goeswith.errors import GoeswithError
from goeswith.ranking import top
from goeswith.ranking.index import ItemIndex, ItemList
from goeswith.ranking.looks import check_outfit, in_slot_order, look_score
from goeswith.ranking.matches import as_matches
from goeswith.ranking.reasons import explain_look
from goeswith.ranking.results import Match, Rating

SAMPLE_ITEMS, SAMPLE_OUTFITS = 96, 5000


def rate(index: ItemIndex, rows: Rows, eligible: NDArray[np.bool_]) -> Rating:
    if len(rows) < 2:
        raise GoeswithError("An outfit needs two items or more to be rated: add another.")
    look = in_slot_order(index, rows)
    check_outfit(index, look)
    pairs = index.scores(look, look)
    score, rivals = look_score(pairs), _possible_scores(index, look)
    upper = np.triu(pairs, 1)
    fit = upper.sum(axis=0) + upper.sum(axis=1)
    # In an outfit of two, both pieces fit alike: the weaker is the one with the better swap.
    swaps = {int(n): _swap(index, look, int(n), eligible) for n in np.flatnonzero(fit == fit.min())}
    weakest = max(swaps, key=lambda n: swaps[n][1])
    swap, better = swaps[weakest] if swaps[weakest][1] > score + 1e-6 else (None, None)

    def percentile(value: float) -> float:
        ties = np.isclose(rivals, value, atol=1e-6)
        return round(100 * float(np.where(ties, 0.5, rivals < value).mean()), 1)

    return Rating(
        percentile=percentile(score),
        score=score,
        weakest=index.ids[look.rows[weakest]],
        swap=swap,
        percentile_after_swap=None if better is None else percentile(better),
        reasons=partial(explain_look, index, look),
    )


def _swap(
    index: ItemIndex, look: ItemList, place: int, eligible: NDArray[np.bool_]
) -> tuple[Match | None, float]:
    """The best other piece for this place, and the outfit's score with it."""
    rest, slot = look[np.delete(np.arange(len(look)), place)], int(look.slots[place])
    others = eligible.copy()
    others[look.rows] = False
    ranked = top.best(index, rest, slot, others, 1, set(index.groups[rest.rows].tolist()))
    if not ranked:
        return None, -np.inf
    swapped = in_slot_order(index, np.append(rest.rows, ranked[0][0]))
    return as_matches(index, rest, slot, ranked)[0], look_score(index.scores(swapped, swapped))


def _possible_scores(index: ItemIndex, look: ItemList) -> NDArray[np.float64]:
    """The scores of a fixed sample of outfits with the same slots, for the same wearer."""
    wearer = np.bitwise_and.reduce(look.wearers)

    def sampled() -> NDArray[np.float64]:
        rng = np.random.default_rng(0)
        wearable = index.visible & fit_one_wearer(index.all_items.wearers & wearer)
        samples = []
        for slot in look.slots:
            span = index.slot_rows[slot]
            rows = (
                np.flatnonzero(wearable[span])
                if wearable[span].any()
                else np.arange(span.stop - span.start)
            )
            samples.append(index.all_items[span.start + rng.permutation(rows)[:SAMPLE_ITEMS]])
        picks = [rng.integers(len(sample), size=SAMPLE_OUTFITS) for sample in samples]
        pairs = [
            index.scores(samples[a], samples[b])[picks[a], picks[b]]
            for a, b in combinations(range(len(look)), 2)
        ]
        return np.mean(pairs, axis=0)

    return index.cached(("rating", wearer, *look.slots.tolist()), sampled)
