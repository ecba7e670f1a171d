"""The item-item term: a space in which items that are worn together lie close."""

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS
from goeswith.models.base import Arrays, Scores, stack, unit

SIZE, HIDDEN, MEMBER_SIZE = 128, 384, 64
SAMPLE = CHUNK = 10_000
MAX_REMEMBERED, MIN_PARTNERS = 10_000, 3
CONTENT_GAIN, SLOT_GAIN = 8.0, 2.0  # bring the inputs to about unit variance


def remembered(pairs: Rows, items: int) -> tuple[Rows, Rows]:
    """The items that get a memory, and each item's row in it, or 0."""
    partners = np.bincount(pairs.ravel(), minlength=items)
    rows = np.argsort(-partners, kind="stable")[:MAX_REMEMBERED]
    rows = rows[partners[rows] >= MIN_PARTNERS]
    known = np.zeros(items, np.intp)
    known[rows] = 1 + np.arange(len(rows))
    return rows, known


def inputs_of(content: Scores, slots: NDArray[np.int8]) -> Scores:
    return np.hstack(
        [CONTENT_GAIN * content, SLOT_GAIN * np.eye(len(ALL_SLOTS), dtype=np.float32)[slots]]
    )


def side_by_side(weights: Arrays, content: Scores, slots: NDArray[np.int8], known: Rows) -> Scores:
    """Every member's vector. `known` is each item's row in the memory, or 0."""
    inputs, members = inputs_of(content, slots), []
    layers = (weights[f"style.{name}"] for name in ("first", "bias", "second", "memory"))
    for first, bias, second, memory in zip(*layers, strict=True):
        members.append(unit((inputs @ first + bias).clip(0) @ second + memory[known]))
    return np.hstack(members)


def styles(weights: Arrays, content: Scores, slots: NDArray[np.int8], known: Rows) -> Scores:
    parts = (slice(start, start + CHUNK) for start in range(0, len(content), CHUNK))
    joined = (side_by_side(weights, content[part], slots[part], known[part]) for part in parts)
    return np.concatenate([vectors @ weights["style.fold"] for vectors in joined])


def folded(members: list[Arrays], content: Scores, slots: NDArray[np.int8], known: Rows) -> Arrays:
    """The ensemble as one vector of `SIZE`, and a map for each pair of slots to compare two by."""
    weights, sample = stack(members), slice(None, None, 1 + len(content) // SAMPLE)
    vectors = side_by_side(weights, content[sample], slots[sample], known[sample])
    fold = np.linalg.eigh(vectors.T @ vectors)[1][:, : -SIZE - 1 : -1]
    gates = np.concatenate(list(weights.pop("style.gates")), axis=2) / len(members)
    return weights | {"style.fold": fold.copy(), "style.maps": (fold.T * gates[:, :, None]) @ fold}
