"""The day that a look is for: its temperature and its occasion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.slots import ALL_SLOTS
from goeswith.errors import GoeswithError
from goeswith.knowledge.attributes import Attributes, Values
from goeswith.knowledge.harmony import APART, felt_warmth
from goeswith.knowledge.lexicon import ACTIVITIES, ACTIVITY, FORMALITY, senses
from goeswith.knowledge.words import keys_of, listed_words

LIMIT = 60  # degrees Celsius, either way
MILD, SPAN = 17, 13  # a warmth of 1 suits MILD - SPAN degrees, and -1 MILD + SPAN
COAT_BELOW, NO_COAT_FROM = 13, 22
COAT_MARGIN = 0.15
BEACH_DAY = 28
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
# How much each of `ALL_SLOTS` has to answer for the weather, and for the dress code.
WARMTH_SAY = np.array([1, 1, 1, 4, 1, 0.4, 0.4, 0], np.float32)
FORMALITY_SAY = np.array([1, 1, 1, 0.4, 1, 0.4, 0.4, 0], np.float32)
TOP_LEEWAY = 0.15  # a plain T-shirt will do for sport, where jeans will not
WARMTH_COST, FORMALITY_COST, ACTIVITY_GAIN = 1.5, 1.5, 0.8  # in units of the score


@dataclass(frozen=True)
class Day:
    temperature: float | None = None
    occasion: str | None = None

    def __post_init__(self) -> None:
        given = self.temperature
        number = isinstance(given, int | float | np.number) and not isinstance(given, bool)
        if given is not None and not (number and -LIMIT <= given <= LIMIT):
            raise GoeswithError(
                f"temperature cannot be {given!r}: give degrees Celsius, from -{LIMIT} to {LIMIT}."
            )
        if self.occasion is not None and self.activity is None:
            raise GoeswithError(
                f"There is no occasion {self.occasion!r}: use one of {', '.join(ACTIVITIES)}, "
                "or a word for one, such as party or gym."
            )

    def __str__(self) -> str:
        degrees = None if self.temperature is None else f"{self.temperature:g} °C"
        return " at ".join(filter(None, (self.occasion, degrees)))

    @cached_property
    def activity(self) -> str | None:
        """The occasion as one of `ACTIVITIES`."""
        if self.occasion is None:
            return None
        row = listed_words().get(keys_of([str(self.occasion)])[0])
        if row is None or senses()[row].section != "occasion":
            return None
        evidence = senses()[row].evidence
        if any(evidence[ACTIVITY]):
            return ACTIVITIES[1 + int(np.argmax(evidence[ACTIVITY]))]
        plain = ACTIVITIES[:3]  # "formal" names no activity, only a level of dress
        return min(plain, key=lambda name: abs(DRESS_CODES[name][0] - evidence[FORMALITY]))

    @property
    def degrees(self) -> float | None:
        implied = BEACH_DAY if self.activity == "beach" else None
        return implied if self.temperature is None else self.temperature

    @property
    def coat(self) -> bool | None:
        """Whether a look needs outerwear, or None if it may have some."""
        if self.degrees is None or COAT_BELOW <= self.degrees < NO_COAT_FROM:
            return None
        return self.degrees < COAT_BELOW

    def suits(self, pieces: Attributes, slots: NDArray[np.int8]) -> Values:
        """What each piece adds to a look's merit on this day; -inf if it is not to be worn."""
        merit = np.zeros(len(slots), np.float32)
        if self.degrees is not None:
            wanted, warmth = np.clip((MILD - self.degrees) / SPAN, -1, 1), felt_warmth(pieces)
            miss = warmth - wanted
            if wanted > 0:  # a coat has to be warmer than what is under it
                miss[slots == ALL_SLOTS.index("outerwear")] -= COAT_MARGIN
            merit -= WARMTH_COST * miss * miss * WARMTH_SAY[slots]
            merit[
                (np.abs(miss) > 0.8) & (miss * np.sign(warmth) > 0) & (np.abs(warmth) > 0.35)
            ] = -np.inf
        if self.activity is not None:
            activity, formality = ACTIVITIES.index(self.activity), pieces.formality
            wanted, least, most = DRESS_CODES[self.activity]
            apart, made_for = APART[activity, pieces.activity], pieces.activity == activity
            merit += ACTIVITY_GAIN * (made_for - 2 * apart)
            merit -= FORMALITY_COST * (formality - wanted) ** 2 * FORMALITY_SAY[slots]
            layer = np.isin(slots, [ALL_SLOTS.index("top"), ALL_SLOTS.index("outerwear")])
            outside = (formality < least) | (formality > most + TOP_LEEWAY * layer)
            merit[(apart >= 1) | (outside & ~made_for)] = -np.inf
        return merit
