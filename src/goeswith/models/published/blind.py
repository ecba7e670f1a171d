"""`pop` and `rand`, the baselines that never look at a garment."""

import hashlib
from collections import Counter
from typing import Self

import numpy as np

from goeswith.features.items import Items
from goeswith.models.base import Arrays, Parameters, Scores, TrainingData
from goeswith.models.published.pairs import PairModel, PairSettings


class Pop(PairModel):
    """A bottom's number of training partners. Ids only keep each count with its item."""

    Settings = PairSettings

    @classmethod
    def fit(cls, name: str, settings: PairSettings, data: TrainingData) -> Self:
        bottoms = data.pairs(*settings.slots)[:, 1]
        counts = Counter(data.items.frame["id"].gather(bottoms))
        return cls(name, settings, Parameters(notes={"counts": counts}), data.rules)

    def embed(self, items: Items) -> Arrays:
        counts = self.parameters.notes["counts"]
        return {"count": np.array([counts.get(item, 0) for item in items.frame["id"]], np.float32)}

    def pair_terms(self, tops: Arrays, bottoms: Arrays) -> dict[str, Scores]:
        return {"popularity": np.tile(bottoms["count"], (len(tops["count"]), 1))}


class Rand(PairModel):
    """A seeded hash of the pair."""

    Settings = PairSettings

    @classmethod
    def fit(cls, name: str, settings: PairSettings, data: TrainingData) -> Self:
        return cls(name, settings, Parameters(notes={"seed": data.seed}), data.rules)

    def embed(self, items: Items) -> Arrays:
        names = (f"{self.parameters.notes['seed']}/{item}".encode() for item in items.frame["id"])
        hashes = b"".join(hashlib.sha256(name).digest()[:8] for name in names)
        return {"hash": np.frombuffer(hashes, "<u8") | np.uint64(1)}

    def pair_terms(self, tops: Arrays, bottoms: Arrays) -> dict[str, Scores]:
        mixed = np.outer(tops["hash"], bottoms["hash"])  # wraps around, which mixes the high bits
        return {"chance": (mixed >> np.uint64(40)).astype(np.float32) / np.float32(2**24)}
