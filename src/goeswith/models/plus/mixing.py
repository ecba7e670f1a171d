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
from goeswith.models.plus.signals import FOR_EXTRAS, PLACES, SIGNALS, signals
from goeswith.models.plus.styling import GARMENTS

SWITCHES = {  # the setting that turns a signal or a term off, if it is not the term's own name
    **dict.fromkeys(("season", "formality", "activity", "kind"), "attributes"),
    **dict.fromkeys(("palette", "grounding", "two hues", "accent", "print", "denim"), "colours"),
    "colour": "likeness",
    "set": "sets",
}
HALF_TAUGHT_PAIRS = 3000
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


def random_pairs(slots: NDArray[np.int8], rng: np.random.Generator) -> Rows:
    """[2, pairs]: rows of different slots, if the catalogue has two."""
    pairs = rng.integers(len(slots), size=(2, RANDOM_PAIRS))
    apart = slots[pairs[0]] != slots[pairs[1]]
    return pairs[:, apart] if apart.any() else pairs


def taught_share(pairs: Rows) -> float:
    """How far the defaults have moved from what ships towards what these pairs teach."""
    return len(pairs) / (len(pairs) + HALF_TAUGHT_PAIRS)


def default_mix(
    on_random_pairs: Scores, photos: bool, pairs: Rows, settings: PlusSettings
) -> tuple[Scores, Scores]:
    """The weights [own slot, wanted slot, SIGNALS], and each signal's spread.

    A signal that is switched off has an infinite spread.
    """
    measured, share = on_random_pairs.std(axis=0).clip(LEAST_SPREAD), taught_share(pairs)
    mix = np.zeros((len(ALL_SLOTS), len(ALL_SLOTS), len(SIGNALS)), np.float32)
    scales, garments = np.zeros(len(SIGNALS), np.float32), np.arange(len(ALL_SLOTS)) < GARMENTS
    for place, (name, signal) in enumerate(SIGNALS.items()):
        shipped = np.where(np.outer(garments, garments), 1, FOR_EXTRAS.get(name, 1))
        shipped = shipped * (signal.photos if photos else signal.text)
        mix[:, :, place] = (1 - share) * shipped + share * signal.taught
        if signal.term == "likeness":  # within a slot, the most alike is a substitute
            np.fill_diagonal(mix[:, :, place], 0)
        switch = SWITCHES.get(name) or SWITCHES.get(signal.term, signal.term.replace("-", "_"))
        scales[place] = (signal.spread or measured[place]) if getattr(settings, switch) else np.inf
    return mix, scales
