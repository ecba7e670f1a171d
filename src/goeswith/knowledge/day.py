"""The day that a look is for: its temperature, its occasion, and any other words about it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.slots import SLOT_CODES, by_slot
from goeswith.errors import GoeswithError
from goeswith.knowledge.attributes import Attributes, Values
from goeswith.knowledge.harmony import APART, felt_warmth
from goeswith.knowledge.layers import JACKET, Layers
from goeswith.knowledge.lexicon import ACTIVITIES, ACTIVITY, FORMALITY, senses
from goeswith.knowledge.negation import unwanted_things, wanted_words
from goeswith.knowledge.words import keys_of, listed_words

LIMIT = 60  # degrees Celsius, either way
MILD, SPAN = 17, 13  # a warmth of 1 suits MILD - SPAN degrees, and -1 MILD + SPAN
COAT_MARGIN, TOO_WARM_A_COAT = 0.15, 0.5  # in warmth, over what the day asks for
COLD, TOO_THIN_A_COAT = 12, 0.6  # below so many degrees, a coat must be nearly warm enough
FROST, WINTER_COAT = 0, 0.6  # and below so many, it must be this warm, which a trench is not
BEACH_DAY = 28
MILD_IN_RAIN, WET_FEET_COST = 24, 6.0  # rain asks for a coat up to here, and for no summer shoes
# For each occasion: the formality that it asks for, and the least and the most that will do.
DRESS_CODES = {
    "everyday": (-0.2, -1, 0.65),
    "work": (0.5, -0.35, 1),
    "evening": (0.8, -0.15, 1),
    "sport": (-0.9, -1, -0.39),
    "beach": (-0.7, -1, 0.3),
    "outdoor": (-0.7, -1, 0.15),
    "lounge": (-0.8, -1, 0.05),
}
TYPICAL_WORDS = {
    "work": "office",
    "evening": "party",
    "sport": "gym",
    "beach": "beach",
    "outdoor": "hiking",
}
SAME_ACTIVITY = 0.6  # the similarity to one of those at which a request is for that activity
# How much each slot counts towards suiting the weather, and the dress code.
WARMTH_WEIGHTS = by_slot(1, outerwear=4, bag=0.4, accessory=0.4, other=0)
FORMALITY_WEIGHTS = by_slot(1, outerwear=0.4, bag=0.4, accessory=0.4, other=0)
BARE_LEGS_COST, TOO_FESTIVE = 3.0, 3.0
TOP_LEEWAY = 0.15  # a plain T-shirt will do for sport, where jeans will not
WARMTH_COST, FORMALITY_COST, ACTIVITY_GAIN = 1.5, 3.0, 0.8  # in units of the score


@dataclass(frozen=True)
class Day:
    temperature: float | None = None
    occasion: str | None = None
    request: str | None = None
    rain: bool = False

    def __post_init__(self) -> None:
        given = self.temperature
        number = isinstance(given, int | float | np.number) and not isinstance(given, bool)
        if given is not None and not (number and -LIMIT <= given <= LIMIT):
            raise GoeswithError(
                f"temperature cannot be {given!r}: give degrees Celsius, from -{LIMIT} to {LIMIT}."
            )
        for name, text in {"occasion": self.occasion, "request": self.request}.items():
            if text is not None and not _is_understood(str(text)):
                raise GoeswithError(
                    f"There is no {name} {text!r} that goeswith understands: use one of "
                    f"{', '.join(ACTIVITIES)}, or other words, such as wedding guest."
                )

    def __str__(self) -> str:
        degrees = None if self.temperature is None else f"{self.temperature:g} °C"
        return " at ".join(filter(None, (self.words or self.occasion, degrees)))

    @property
    def words(self) -> str:
        """All that is asked for beyond a temperature and an activity's own name."""
        occasion = None if self.occasion in ACTIVITIES else self.occasion
        return ", ".join(map(str, filter(None, (occasion, self.request))))

    @cached_property
    def activity(self) -> str | None:
        """The one of `ACTIVITIES` that the occasion names. A request's overrules "everyday"."""
        named, asked = (_activity_in(str(text or "")) for text in (self.occasion, self.request))
        return (asked if named == ACTIVITIES[0] else None) or named or asked

    @property
    def degrees(self) -> float | None:
        implied = BEACH_DAY if self.activity == "beach" else None
        return implied if self.temperature is None else self.temperature

    @property
    def needs_coat(self) -> bool | None:
        """Whether a look has outerwear, or None if the temperature is not known."""
        if self.rain:
            return self.degrees is None or self.degrees < MILD_IN_RAIN
        return None if self.degrees is None else self.degrees < MILD

    @property
    def is_cold(self) -> bool:
        return self.degrees is not None and self.degrees < COLD

    def is_too_cold_for(self, coat_warmth: float) -> bool:
        if self.degrees is not None and self.degrees < FROST:
            return coat_warmth < WINTER_COAT
        return self.is_cold and coat_warmth < self._warmth - TOO_THIN_A_COAT

    @property
    def _warmth(self) -> float:
        return min(1, max(-1, (MILD - (MILD if self.degrees is None else self.degrees)) / SPAN))

    def suitability(self, pieces: Attributes, slots: NDArray[np.int8], layers: Layers) -> Values:
        """What each piece adds to a look on this day, or -inf if it is not to be worn."""
        value, coats = np.zeros(len(slots), np.float32), slots == SLOT_CODES["outerwear"]
        if self.rain:
            value += WET_FEET_COST * (slots == SLOT_CODES["shoes"]) * pieces.warmth.clip(max=0)
        if self.degrees is not None:
            wanted, warmth = self._warmth, felt_warmth(pieces)
            excess = warmth - wanted
            if wanted > 0:  # a coat has to be warmer than what is under it
                excess[coats] -= COAT_MARGIN
                value[coats & (excess > TOO_WARM_A_COAT)] = -np.inf
            if self.is_cold:  # however warm a knit is, it is no coat
                value[coats & (layers < JACKET)] = -np.inf
            value -= WARMTH_COST * excess**2 * WARMTH_WEIGHTS[slots]
            other_season = (excess * np.sign(warmth) > 0.8) & (np.abs(warmth) > 0.35)
            value[other_season] = -np.inf
        if self.activity is not None:
            activity, formality = ACTIVITIES.index(self.activity), pieces.formality
            wanted, least, most = DRESS_CODES[self.activity]
            apart, made_for = APART[activity, pieces.activity], pieces.activity == activity
            value += ACTIVITY_GAIN * (made_for - 2 * apart)
            value -= FORMALITY_COST * (formality - wanted) ** 2 * FORMALITY_WEIGHTS[slots]
            if wanted > 0 and self.degrees is None:  # satin shorts are no smarter for their satin
                value -= BARE_LEGS_COST * ((slots == SLOT_CODES["bottom"]) & (pieces.warmth < -0.5))
            if self.activity == "work":
                value -= TOO_FESTIVE * (pieces.activity == ACTIVITIES.index("evening"))
            layer = coats | (slots == SLOT_CODES["top"])
            outside = (formality < least) | (formality > most + TOP_LEEWAY * layer)
            value[(apart >= 1) | (outside & ~made_for)] = -np.inf
        return value


ANY_DAY = Day()


def _is_understood(text: str) -> bool:
    return bool(_activity_in(text) or unwanted_things(text) or _vectors([wanted_words(text)]).any())


@lru_cache(maxsize=256)  # a request asks several times
def _activity_in(text: str) -> str | None:
    """By the whole text or a part of it that the lexicon has as an occasion, or else by meaning."""
    if not (text := wanted_words(text)):
        return None
    words = text.split()
    rows = map(listed_words().get, keys_of([text, *words, *map(" ".join, pairwise(words))]))
    for sense in (senses()[row] for row in rows if row is not None):
        if sense.section == "occasion" and any(sense.evidence[ACTIVITY]):
            return ACTIVITIES[1 + int(np.argmax(sense.evidence[ACTIVITY]))]
        if sense.section == "occasion":  # "formal" names no activity, only a level of dress
            formality = sense.evidence[FORMALITY]
            return min(ACTIVITIES[:3], key=lambda name: abs(DRESS_CODES[name][0] - formality))
    vectors = _vectors([text, *TYPICAL_WORDS.values()])
    similarities = vectors[1:] @ vectors[0]
    return (
        list(TYPICAL_WORDS)[similarities.argmax()] if similarities.max() >= SAME_ACTIVITY else None
    )


def _vectors(texts: list[str]) -> Values:
    # Most questions have no words, and need not load the model that reads them.
    from goeswith.knowledge.embedding import text_vectors

    return text_vectors(texts)
