"""`pop` and `rand`, the baselines that never look at a garment."""

import hashlib
from collections import Counter
from typing import Self

import numpy as np

from goeswith.features.items import Items
from goeswith.models.base import Arrays, Lesson, Scores, State
from goeswith.models.published.pairs import PairModel, PairSettings, pairs_in


class Pop(PairModel):
    """A bottom's number of training partners. Ids only keep each count with its item."""

    Settings = PairSettings

    @classmethod
    def fit(cls, name: str, settings: PairSettings, lesson: Lesson) -> Self:
        bottoms = pairs_in(lesson.outfits, lesson.items, settings.slots)[:, 1]
        counts = Counter(lesson.items.frame["id"].gather(bottoms))
        return cls(name, settings, State(notes={"counts": counts}), lesson.rules)

    def embed(self, items: Items) -> Arrays:
        counts = self.state.notes["counts"]
        return {"count": np.array([counts.get(item, 0) for item in items.frame["id"]], np.float32)}

    def pair_terms(self, tops: Arrays, bottoms: Arrays) -> dict[str, Scores]:
        return {"popularity": np.tile(bottoms["count"], (len(tops["count"]), 1))}


class Rand(PairModel):
    """A seeded hash of the pair."""

    Settings = PairSettings

    @classmethod
    def fit(cls, name: str, settings: PairSettings, lesson: Lesson) -> Self:
        return cls(name, settings, State(notes={"seed": lesson.seed}), lesson.rules)

    def embed(self, items: Items) -> Arrays:
        names = (f"{self.state.notes['seed']}/{item}".encode() for item in items.frame["id"])
        hashes = b"".join(hashlib.sha256(name).digest()[:8] for name in names)
        return {"hash": np.frombuffer(hashes, "<u8") | np.uint64(1)}

    def pair_terms(self, tops: Arrays, bottoms: Arrays) -> dict[str, Scores]:
        mixed = np.outer(tops["hash"], bottoms["hash"])  # wraps around, which mixes the high bits
        return {"chance": (mixed >> np.uint64(40)).astype(np.float32) / np.float32(2**24)}
