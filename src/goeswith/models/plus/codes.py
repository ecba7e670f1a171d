"""What a search must know of the signals that no short vector holds: sets, pairs, and rules
that ask two items to agree.

Each is a code that an item has and a query asks for, with a weight on either side.
"""

import numpy as np
from numpy.typing import NDArray

from goeswith.models.base import Arrays, Scores
from goeswith.models.plus import styling
from goeswith.system.sparse import Sparse

CODES, KINDS = 1 << 31, 8  # a code's remainder tells its kind
PAIR, AGREED, SET = range(3)  # each column of `set_codes` is a kind, from `SET` on
Part = tuple[NDArray[np.int32], NDArray[np.int_] | int, Scores]  # numbers, kinds and weights


def held(vectors: Arrays) -> Sparse:
    parts = [_sets(vectors, 1), _agreed(vectors, 1)]
    if "paired_as" in vectors:
        parts.append((vectors["paired_as"], PAIR, vectors["paired_share"]))
    return _joined(parts)


def asked(weights: Arrays, pulls: Scores, queries: Arrays, own: int, slot: int) -> Sparse:
    """`pulls` are the weights of the rules in `rule_codes`."""
    parts = [_sets(queries, weights["set"].item() * styling.both_garments(own, slot))]
    parts.append(_agreed(queries, pulls.clip(0)))
    if "paired_as" in queries:
        numbers, starts = queries["paired_as"], weights["together.starts"]
        sizes = starts[numbers + 1] - starts[numbers]
        listed = np.arange(sizes.max()) < sizes
        entries = (starts[numbers] + np.arange(sizes.max())) * listed
        bonuses = weights["together.bonuses"][entries] * queries["paired_share"] * listed
        parts.append((weights["together.partners"][entries], PAIR, bonuses))
    return _joined(parts)


def _sets(vectors: Arrays, weight: float) -> Part:
    sets = vectors["set_codes"]
    return sets, SET + np.arange(sets.shape[1]), np.float32(weight) * (sets != 0)


def _agreed(vectors: Arrays, weights: Scores | float) -> Part:
    codes = vectors["rule_codes"]
    numbers = (codes + np.arange(codes.shape[1])).astype(np.int32)
    return numbers, AGREED, np.float32(weights) * (codes != 0)


def _joined(parts: list[Part]) -> Sparse:
    codes = [(numbers % (CODES // KINDS) * KINDS + kinds) for numbers, kinds, _ in parts]
    weights = np.hstack([weights for *_, weights in parts])
    kept = weights != 0
    rows = np.repeat(np.arange(len(kept), dtype=np.int32), kept.sum(axis=1))
    return Sparse(rows, np.hstack(codes, dtype=np.int32)[kept], weights[kept], (len(kept), CODES))
