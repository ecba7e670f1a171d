"""What mgcm-plus knows of an item before any outfit: its place in the prior, its colours, and what
a partner should not repeat."""

import zlib
from functools import cache

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.slots import ALL_SLOTS, IS_CLOTHES
from goeswith.features.items import Items
from goeswith.knowledge.attributes import Attributes
from goeswith.knowledge.colours import BLUE, STRONG, colours_of
from goeswith.knowledge.harmony import MADE_FOR, leanings, ramp
from goeswith.knowledge.lexicon import PRINT, senses
from goeswith.knowledge.prior import features, shipped_prior
from goeswith.knowledge.reading import meanings_of, pooled
from goeswith.models.base import FOR_SEARCH, Arrays, Scores
from goeswith.system.sparse import Sparse

# The columns of `senses`: the item's strongest sense of each group, by section or by name, or 0.
KIND, FABRIC, PATTERN, SET = range(4)
SET_SENSES = (
    "matching set", "suit", "tuxedo", "tracksuit", "swim", "bikini top", "bikini bottom", "pyjama",
)  # fmt: skip
DENIM_SENSES = ("denim", "jeans", "jeggings", "denim jacket")
GROUPS = (ALL_SLOTS, ("fabric",), ("print",), SET_SENSES)
JEANS, LOUD = 0.45, 0.35  # what each adds to, or takes from, every score of an item
PRIOR_ITEMS = 10  # a slot's centre starts from the shipped one, as if it had so many items there


def code_of(name: str) -> int:
    """A sense's number in a store, which stays the same when the lexicon grows."""
    return zlib.crc32(name.encode()) >> 1


def embed(items: Items) -> Arrays:
    """`prior` is yet to be `placed`. `basics` is how much more easily than most an item is worn."""
    # Ranking stored items need not load the model that reads words and photos.
    from goeswith.knowledge.embedding import item_vectors

    attributes, bags, colours = Attributes.of(items.frame), meanings_of(items), colours_of(items)
    shares, loudness = colours.shares, attributes.loudness
    printed = ramp(np.minimum(pooled(bags)[:, PRINT], loudness), 0.2, 0.7)
    blue = shares[:, BLUE] * ramp(np.minimum(colours.brightness, loudness), 0.25, 0.45)
    hues = ramp(np.column_stack([shares[:, STRONG], blue]), 0.15, 0.45)
    strongest = np.column_stack([_strongest(bags, group) for group in GROUPS])
    loud = np.maximum(printed, ramp(loudness, 0.15, 0.6))
    meanings = item_vectors(items)
    return {
        FOR_SEARCH: meanings.astype(np.float16),
        "prior": features(meanings, attributes) @ shipped_prior().axes,
        "leanings": np.delete(leanings(attributes), MADE_FOR.start, axis=1),
        "colours": shares,
        "hues": hues,
        "printed": printed[:, None],
        "denim": (_strongest(bags, DENIM_SENSES) > 0)[:, None],
        "basics": JEANS * (strongest[:, KIND] == code_of("jeans")) - LOUD * loud,
        "senses": strongest,
        "neutral": (1 - ramp(loudness, 0.15, 0.45)) * shares[:, : STRONG.start].sum(axis=1),
    }


def fit(prior: Scores, slots: NDArray[np.int8]) -> Arrays:
    """The shipped tables, copied so that ranking reads no other file, and the slots' centres."""
    shipped, member = shipped_prior(), np.arange(len(ALL_SLOTS))[:, None] == slots
    sums = member.astype(np.float32) @ prior + PRIOR_ITEMS * shipped.centres
    centres = sums / (member.sum(axis=1, keepdims=True) + PRIOR_ITEMS)
    return {
        "prior.centres": centres.astype(np.float32),
        "prior.strengths": shipped.strengths,
    }


def placed(weights: Arrays, prior: Scores, slots: NDArray[np.int8]) -> Scores:
    """Centred within the slot, and held below length 1: a wordy item is no surer a partner."""
    centred = prior - weights["prior.centres"][slots]
    return centred / np.sqrt(1 + (centred * centred) @ np.abs(weights["prior.strengths"]))[:, None]


def both_garments(own: int, slot: int) -> bool:
    return bool(IS_CLOTHES[own] and IS_CLOTHES[slot])


def _strongest(bags: Sparse, group: tuple[str, ...]) -> NDArray[np.int32]:
    rows, telling, codes = _senses_of(group)
    held = bags.dense(rows) * telling
    return np.where(held.max(axis=1) > 0.5, codes[held.argmax(axis=1)], 0)


@cache
def _senses_of(
    group: tuple[str, ...],
) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.int32]]:
    rows = [row for row, sense in enumerate(senses()) if {sense.section, sense.name} & set(group)]
    # Of two senses that are as sure, the one that says more: "tank top" rather than "top".
    telling = np.array([1 + 0.01 * np.abs(senses()[row].evidence).sum() for row in rows])
    return (
        np.array(rows),
        telling,
        np.array([code_of(senses()[row].name) for row in rows], np.int32),
    )
