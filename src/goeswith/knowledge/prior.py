"""The style prior: which kinds of piece, and which colours, public outfits put together."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from goeswith.knowledge.attributes import Attributes, Values
from goeswith.knowledge.lexicon import DATA, PRINT, senses
from goeswith.knowledge.reading import pooled
from goeswith.knowledge.words import word_table
from goeswith.system.sparse import Sparse


@dataclass(frozen=True)
class Prior:
    """Two pieces score the product of their centred vectors, weighed by `strengths`."""

    dense: Values  # from `features` to a piece's vector
    by_meaning: Values  # what each meaning adds to that vector
    centres: Values  # [slots, size]
    strengths: Values
    colours: Values  # [slots, slots, PALETTE, PALETTE]: the log of how much more often than chance

    def embed(self, bags: Sparse, attributes: Attributes) -> Values:
        return features(bags, attributes) @ self.dense + bags @ self.by_meaning


def features(bags: Sparse, attributes: Attributes) -> Values:
    """The text's unit vector, and the attributes, so that correcting one moves the prior too."""
    text = bags @ word_table().vectors
    text /= np.linalg.norm(text, axis=1, keepdims=True).clip(0.3)
    scales = attributes.warmth, attributes.formality, attributes.volume
    return np.column_stack([text, *scales, pooled(bags)[:, PRINT:]])


@cache
def shipped_prior() -> Prior:
    with np.load(DATA / "prior.npz") as saved:
        names = saved["senses"].tolist()
        dense, by_sense, centres, strengths, colours = (
            saved[name].astype(np.float32)
            for name in ("dense", "by_sense", "centres", "strengths", "colours")
        )
    by_meaning = np.zeros((len(word_table().vectors), dense.shape[1]), np.float32)
    learned = dict(zip(names, by_sense, strict=True))  # by name, so that the lexicon can grow
    for row, sense in enumerate(senses()):
        by_meaning[row] = learned.get(sense.name, 0)
    return Prior(dense, by_meaning, centres, strengths, colours)
