"""How much each signal counts before outfits have their say, and the questions to judge it by."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS
from goeswith.features.items import Items
from goeswith.features.layout import BACKDROP
from goeswith.models.base import Arrays, Scores, take
from goeswith.models.plus.settings import PlusSettings
from goeswith.models.plus.signals import PLACES, SIGNALS, signals

# Each signal's weight, in its own spreads, with no outfits and with very many.
COLD = np.array([0.0, 0.1, 0.35, 0.4, 0.15, 0.05, 0.03], np.float32)
WARM = np.array([0.8, 0.25, 0.0, 0.1, 0.05, 0.13, 0.03], np.float32)
HALF_WARM_PAIRS = 3000
RANDOM_PAIRS = 4000
QUERIES_AT_ONCE = 32
LEAST_SPREAD = 0.02  # a signal that is nearly always 0 must not be blown up
MAX_QUESTIONS, RIVALS, RIVAL_POOL = 12_000, 16, 96


@dataclass(frozen=True)
class ValidationSet:
    """Held-out questions: a query, and candidates of which the first was worn with it."""

    queries: Rows
    candidates: Rows

    @classmethod
    def draw(
        cls, held: Rows, taught: Rows, items: Items, rng: np.random.Generator
    ) -> "ValidationSet | None":
        """Rivals are other held-out answers, so popularity gains nothing. They are shot on a like
        backdrop where possible, because an outfit's photos tend to come from one shoot."""
        held = held[~np.isin(held @ [1 << 32, 1], taught @ [1 << 32, 1])]
        held = np.concatenate([held, held[:, ::-1]])
        garments = (items.slots[held] <= ALL_SLOTS.index("outerwear")).all(axis=1)
        held = held[np.argsort(rng.random(len(held)) / np.where(garments, 4, 1))[:MAX_QUESTIONS]]
        if len(held) < 2 * RIVALS:
            return None
        shown = np.unique(held[items.has_photo[held[:, 1]], 1])
        backdrops = np.zeros((len(items), 3), np.float32)
        if len(shown):
            backdrops[shown] = items[shown].features()[:, BACKDROP]
        candidates = np.zeros((len(held), 1 + RIVALS), np.intp)
        kinds = items.slots[held].astype(np.intp) @ [len(ALL_SLOTS), 1]
        for kind in np.unique(kinds):
            answers = held[kinds == kind, 1]
            pool = rng.choice(answers, (len(answers), RIVAL_POOL))
            distance = np.abs(backdrops[pool] - backdrops[answers, None]).sum(axis=2) // 6
            order = np.argsort(distance + 1e4 * (pool == answers[:, None]), axis=1, kind="stable")
            candidates[kinds == kind] = np.column_stack(
                [answers, np.take_along_axis(pool, order[:, :RIVALS], 1)]
            )
        return cls(held[:, 0], candidates)

    def auc(self, scores: Scores) -> float:
        return float((np.sign(scores[:, :1] - scores[:, 1:]).mean() + 1) / 2)


def signals_of(
    weights: Arrays,
    vectors: Arrays,
    slots: NDArray[np.int8],
    blocks: dict[str, slice],
    queries: Rows,
    candidates: Rows,
) -> Scores:
    """[queries, candidates of each, SIGNALS], unweighted."""
    found = np.zeros((*candidates.shape, len(SIGNALS)), np.float32)
    kinds = np.stack([slots[queries], slots[candidates[:, 0]]], axis=1)
    for own, slot in np.unique(kinds, axis=0):
        rows = np.flatnonzero((kinds == (own, slot)).all(axis=1))
        # A few queries meet all of each other's candidates, and each keeps its own.
        for part in np.array_split(rows, 1 + len(rows) // QUERIES_AT_ONCE):
            asked, offered = take(vectors, queries[part]), take(vectors, candidates[part].ravel())
            each = np.arange(len(part))
            for signal, values in signals(weights, blocks, asked, own, offered, slot):
                found[part, :, PLACES[signal]] = values.reshape(len(part), len(part), -1)[
                    each, each
                ]
    return found


def default_mix(
    weights: Arrays,
    vectors: Arrays,
    slots: NDArray[np.int8],
    blocks: dict[str, slice],
    pairs: Rows,
    settings: PlusSettings,
    rng: np.random.Generator,
) -> tuple[Scores, Scores]:
    """The weights [own slot, wanted slot, SIGNALS], and each signal's spread on random pairs.

    A signal that is switched off has an infinite spread.
    """
    a, b = rng.integers(len(slots), size=(2, RANDOM_PAIRS))
    apart = slots[a] != slots[b]
    a, b = (a[apart], b[apart]) if apart.any() else (a, b)
    spreads = signals_of(weights, vectors, slots, blocks, a, b[:, None]).std(axis=(0, 1))
    on = np.array([settings.item_item, settings.item_template] + [settings.likeness] * 5)
    scales = np.where(on, spreads.clip(LEAST_SPREAD), np.inf).astype(np.float32)
    warmth = len(pairs) / (len(pairs) + HALF_WARM_PAIRS)
    mix = (1 - warmth) * COLD + warmth * WARM
    if "texture" not in blocks:  # the words must carry the photos' part
        mix[PLACES["wording"]] += mix[PLACES["texture"]] + mix[PLACES["colour"]]
    return np.tile(mix, (len(ALL_SLOTS), len(ALL_SLOTS), 1)), scales
