"""Put words to a cut-out, with a small network that SigLIP taught."""

from itertools import accumulate, pairwise, starmap
from typing import Any

import cv2
import numpy as np

from goeswith.catalog.slots import SLOTS
from goeswith.features.colour import NAMES
from goeswith.features.encoders.dinov2 import patch_means
from goeswith.features.parsing.captions import CLOTHES, KINDS, TRAITS, UNSAID, Description, applies
from goeswith.features.parsing.cutout import Cutout
from goeswith.features.parsing.parser import POOLED_SIZE
from goeswith.features.parsing.shipped import run
from goeswith.features.pixels import Pixels, resize

OUTLINE_SIDE = 10
# The probability at which a word is said.
SURE = {"kind": 0.3, "pattern": 0.55, "cloth": 0.6}
SURE_OTHERWISE = 0.55
SURE_OF_EXTRAS = 0.85  # laces and clasps pass for patterns, and few accessories were taught
PRINTS = 0.7  # so sure that there is some pattern, though not which, it is "printed"
FADE, FAINT = 1.1, 0.2  # the slope of a hint's weight over its probability, and its least
_ENDS = accumulate(map(len, TRAITS.values()), initial=0)
_SPANS = dict(zip(TRAITS, starmap(slice, pairwise(_ENDS)), strict=True))
_OTHER_KINDS = {slot: ~np.isin(TRAITS["kind"], kinds) for slot, kinds in KINDS.items()}
_PROPORTIONS = np.linspace(-1, 1.2, 24)


def describer_inputs(cutout: Cutout) -> Pixels:
    cover = resize(cutout.mask, 2 * OUTLINE_SIDE, 2 * OUTLINE_SIDE)
    outline = cv2.resize(cover, (OUTLINE_SIDE,) * 2, interpolation=cv2.INTER_AREA).ravel() / 255
    tall = np.log(np.divide(*cutout.mask.shape))
    # The encoder sees a square, so the proportions must be loud among its thousands of numbers.
    proportions = np.tanh(3 * (tall - _PROPORTIONS))
    parts = [patch_means(cutout.vector), outline, proportions, np.log1p(cutout.lab.std(axis=0))]
    return np.concatenate(parts, dtype=np.float32)


def is_one_garment(cutout: Cutout) -> bool:
    """As against someone wearing it, or an outfit laid out."""
    return bool(_odds(cutout, None, None)[-1] > 0)


def describe(cutout: Cutout, slot: str, pooled: Pixels | None = None) -> Description:
    """`pooled` is the parser's deeper view of the garment, where that has been paid for."""
    name = cutout.colour
    colour = NAMES[name] if name >= 0 else "multicoloured"
    if slot not in SLOTS:
        return Description(slot, colour)
    odds = _odds(cutout, slot, pooled)
    odds[_SPANS["kind"]][_OTHER_KINDS[slot]] = -np.inf
    chances = {trait: _softmax(odds[span]) for trait, span in _SPANS.items()}
    said: dict[str, Any] = {}
    for trait, words in TRAITS.items():
        if not applies(trait, said.get("kind"), slot):
            continue
        own = chances[trait]
        if trait == "pattern" and slot not in CLOTHES and own[1:].max() < SURE_OF_EXTRAS:
            said[trait] = "plain" if own[0] >= SURE[trait] else None
        elif own.max() >= _sure(trait, slot):
            said[trait] = words[own.argmax()]
        elif trait == "pattern" and 1 - own[0] >= PRINTS:
            said[trait] = "printed"
    return Description(slot, colour, **said, hints=_hints(chances, slot) or None)


def _sure(trait: str, slot: str) -> float:
    extra = slot == "accessory" or (trait == "pattern" and slot not in CLOTHES)
    return SURE_OF_EXTRAS if extra else SURE.get(trait, SURE_OTHERWISE)


def _hints(chances: dict[str, Pixels], slot: str) -> str:
    """A word weighs about a half at the probability at which it is said."""
    kinds = dict(zip(TRAITS["kind"], chances["kind"].tolist(), strict=True))
    weights = {kind: kinds[kind] ** (4 if slot == "accessory" else 0.5) for kind in KINDS[slot]}
    for trait, words in list(TRAITS.items())[1:]:
        share = sum(kinds[kind] for kind in KINDS[slot] if applies(trait, kind, slot))
        faded = 0.5 + FADE * (share * chances[trait] - _sure(trait, slot))
        weights |= zip(words, faded.tolist(), strict=True)
    if slot in CLOTHES:
        weights["printed"] = 0.5 + FADE * (1 - float(chances["pattern"][0]) - PRINTS)
    kept = (word for word, weight in weights.items() if weight > FAINT and word not in UNSAID)
    return ",".join(f"{word}={min(1, weights[word]):.2f}" for word in kept)


def _softmax(odds: Pixels) -> Pixels:
    chances = np.exp(odds - odds.max())
    return chances / chances.sum()


def _odds(cutout: Cutout, slot: str | None, pooled: Pixels | None) -> Pixels:
    """The log odds of each trait's words in turn, then of there being one garment alone."""
    (odds,) = run(
        "describer",
        cutout=describer_inputs(cutout)[None],
        pooled=np.empty((0, POOLED_SIZE), np.float32) if pooled is None else pooled[None],
        slot=np.array([[slot == other for other in SLOTS]], np.float32),
    )
    return odds[0]
