"""What a search must know of the signals that no short vector holds: rare words, sets and pairs.

Each is a code that an item has and a query asks for, with a weight on either side.
"""

import numpy as np
from numpy.typing import NDArray

from goeswith.models.base import Arrays, Scores
from goeswith.models.plus import styling
from goeswith.models.plus.signals import PLACES
from goeswith.system.sparse import Sparse

CODES, KINDS = 1 << 31, 8  # a code's remainder tells its kind
WORD, PAIR, SET = range(3)  # each column of `set_codes` is a kind, from `SET` on
WORDING = 1.7  # a shared word also makes the wording alike, in ways that a short vector loses
Part = tuple[NDArray[np.int32], NDArray[np.int_] | int, Scores]  # numbers, kinds and weights


def held(vectors: Arrays) -> Sparse:
    parts = _words_and_sets(vectors, 1, 1)
    if "paired_as" in vectors:
        parts.append((vectors["paired_as"], PAIR, vectors["paired_share"]))
    return _joined(parts)


def asked(weights: Arrays, queries: Arrays, own: int, slot: int) -> Sparse:
    mix = weights["mix"][own, slot]
    one_set = mix[PLACES["set"]] * styling.both_garments(own, slot)
    parts = _words_and_sets(queries, WORDING * mix[PLACES["rare words"]], one_set)
    if "paired_as" in queries:
        numbers, starts = queries["paired_as"], weights["together.starts"]
        sizes = starts[numbers + 1] - starts[numbers]
        listed = np.arange(sizes.max()) < sizes
        entries = (starts[numbers] + np.arange(sizes.max())) * listed
        bonuses = weights["together.bonuses"][entries] * queries["paired_share"] * listed
        parts.append((weights["together.partners"][entries], PAIR, bonuses))
    return _joined(parts)


def _words_and_sets(vectors: Arrays, word: float, one_set: float) -> list[Part]:
    sets = vectors["set_codes"]
    return [
        (vectors["rare_terms"], WORD, np.float32(word) * vectors["rare_weights"]),
        (sets, SET + np.arange(sets.shape[1]), np.float32(one_set) * (sets != 0)),
    ]


def _joined(parts: list[Part]) -> Sparse:
    codes = [(numbers % (CODES // KINDS) * KINDS + kinds) for numbers, kinds, _ in parts]
    weights = np.hstack([weights for *_, weights in parts])
    kept = weights != 0
    rows = np.repeat(np.arange(len(kept), dtype=np.int32), kept.sum(axis=1))
    return Sparse(rows, np.hstack(codes, dtype=np.int32)[kept], weights[kept], (len(kept), CODES))
