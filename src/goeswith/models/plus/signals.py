"""The signals that mgcm-plus weighs. Scoring and fitting both take them from here."""

from collections.abc import Iterator

import numpy as np

from goeswith.models.base import Arrays, Scores
from goeswith.models.plus import words

# Each signal, with the term of the score that it counts towards.
SIGNALS = {
    "item-item": "item-item",
    "item-template": "item-template",
    "texture": "likeness",
    "colour": "likeness",
    "wording": "likeness",
    "twins": "likeness",
    "rare words": "likeness",
}
PLACES = {signal: place for place, signal in enumerate(SIGNALS)}


def linear_probes(
    weights: Arrays, blocks: dict[str, slice], queries: Arrays, own: int, slot: int
) -> Iterator[tuple[str, Scores, str, slice]]:
    """Each signal that is a product: its name, a probe, and the vector and columns it meets."""
    whole = slice(None)
    if "style" in queries:
        yield "item-item", queries["style"] @ weights["style.maps"][own, slot], "style", whole
    yield "item-template", queries["profile"] @ weights["generators"][own, slot], "profile", whole
    for block, columns in blocks.items():
        yield block, queries["content"][:, columns], "content", columns


def signals(
    weights: Arrays,
    blocks: dict[str, slice],
    queries: Arrays,
    own: int,
    candidates: Arrays,
    slot: int,
) -> Iterator[tuple[str, Scores]]:
    """Each signal that the catalogue has, unweighted, as [queries, candidates]."""
    for signal, probe, vector, columns in linear_probes(weights, blocks, queries, own, slot):
        yield signal, probe @ candidates[vector][:, columns].T
    alike = np.maximum(queries["content"] @ candidates["content"].T, 0)
    yield "twins", alike * alike * alike  # such as the two halves of a suit
    rare = (side[name] for side in (queries, candidates) for name in ("rare_terms", "rare_weights"))
    yield "rare words", words.overlap(*rare)
