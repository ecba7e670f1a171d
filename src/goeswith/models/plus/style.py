"""The item-item term: a space in which items that are worn together lie close."""

import numpy as np
from numpy.typing import NDArray

from goeswith.features.items import Rows
from goeswith.models.base import Arrays, Scores, stack, unit
from goeswith.slots import ALL_SLOTS

SIZE, HIDDEN = 128, 512
SAMPLE = CHUNK = 10_000
LOOK_GAIN, SLOT_GAIN = 8.0, 2.0  # bring the inputs to about unit variance


def inputs_of(look: Scores, slots: NDArray[np.int8]) -> Scores:
    return np.hstack(
        [LOOK_GAIN * look, SLOT_GAIN * np.eye(len(ALL_SLOTS), dtype=np.float32)[slots]]
    )


def side_by_side(weights: Arrays, look: Scores, slots: NDArray[np.int8], known: Rows) -> Scores:
    """Every member's vector. `known` is each item's row in the memory, or 0."""
    inputs, members = inputs_of(look, slots), []
    layers = (weights[f"style.{name}"] for name in ("first", "bias", "second", "memory"))
    for first, bias, second, memory in zip(*layers, strict=True):
        members.append(unit((inputs @ first + bias).clip(0) @ second + memory[known]))
    return np.hstack(members)


def styles(weights: Arrays, look: Scores, slots: NDArray[np.int8], known: Rows) -> Scores:
    parts = (slice(start, start + CHUNK) for start in range(0, len(look), CHUNK))
    joined = (side_by_side(weights, look[part], slots[part], known[part]) for part in parts)
    return np.concatenate([vectors @ weights["style.fold"] for vectors in joined])


def folded(members: list[Arrays], look: Scores, slots: NDArray[np.int8], known: Rows) -> Arrays:
    """The ensemble as one vector of `SIZE`, and a map for each pair of slots to compare two by."""
    weights, sample = stack(members), slice(None, None, 1 + len(look) // SAMPLE)
    vectors = side_by_side(weights, look[sample], slots[sample], known[sample])
    fold = np.linalg.eigh(vectors.T @ vectors)[1][:, : -SIZE - 1 : -1]
    gates = np.concatenate(list(weights.pop("style.gates")), axis=2) / len(members)
    return weights | {"style.fold": fold.copy(), "style.maps": (fold.T * gates[:, :, None]) @ fold}
