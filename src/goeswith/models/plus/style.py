"""The item-item term: a space in which items that are worn together lie close."""

import numpy as np
from numpy.typing import NDArray

from goeswith.features.items import Rows
from goeswith.models.base import Arrays, Scores, unit
from goeswith.slots import ALL_SLOTS

SIZE, HIDDEN = 64, 512  # of each member of the ensemble
LOOK_GAIN, SLOT_GAIN = 8.0, 2.0  # bring the inputs to about unit variance


def inputs_of(look: Scores, slots: NDArray[np.int8]) -> Scores:
    return np.hstack(
        [LOOK_GAIN * look, SLOT_GAIN * np.eye(len(ALL_SLOTS), dtype=np.float32)[slots]]
    )


def styles(weights: Arrays, look: Scores, slots: NDArray[np.int8], known: Rows) -> Scores:
    """The members' vectors, side by side. `known` is each item's row in the memory, or 0."""
    inputs, members = inputs_of(look, slots), []
    for member in range(len(weights["style.first"])):
        hidden = (inputs @ weights["style.first"][member] + weights["style.bias"][member]).clip(0)
        members.append(
            unit(hidden @ weights["style.second"][member] + weights["style.memory"][member, known])
        )
    return np.hstack(members)
