"""Divide outfits into training, validation and test."""

import numpy as np

from goeswith.catalog.schema import Outfit, Splits
from goeswith.errors import GoeswithError

SPLITS = ("random", "own", "new-arrivals")
NEW_SHARE = 0.35


def divide(
    kind: str, outfits: list[Outfit], own: Splits | None, ids: list[str], seed: int
) -> tuple[Splits, set[str]]:
    """The split, and the items that arrive only after training."""
    if kind not in SPLITS:
        raise GoeswithError(f"There is no split {kind!r}: use one of {', '.join(SPLITS)}.")
    if kind == "own":
        if own is None:
            raise GoeswithError("These outfits come with no split of their own: use random.")
        return own, set()
    rng = np.random.default_rng(seed)
    distinct = sorted({tuple(sorted(outfit)) for outfit in outfits})
    shuffled = [distinct[n] for n in rng.permutation(len(distinct))]
    if kind == "random":
        a, b = round(0.8 * len(shuffled)), round(0.9 * len(shuffled))
        return Splits(shuffled[:a], shuffled[a:b], shuffled[b:]), set()
    new = {item for item in sorted(ids) if rng.random() < NEW_SHARE}
    old = [kept for outfit in shuffled if len(kept := tuple(i for i in outfit if i not in new)) > 1]
    test = [kept for outfit in shuffled if len(kept := tuple(i for i in outfit if i in new)) > 1]
    cut = round(0.9 * len(old))
    return Splits(old[:cut], old[cut:], test), new
