"""Take what a request rules out from its words, since an embedding reads "no jeans" as "jeans"."""

import re
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.describe import kind, packed
from goeswith.catalog.vocabulary import Vocabulary

NO = (
    "no|not|nothing|never|without|except|anything but|ohne|kein\\w*|nicht|sin|sans|pas de|senza|sem"
)
AND = "and|but|und|aber|y|pero|et|mais|e"
END = f"{AND}|{NO}|for|with|für|para|pour|per"
NEGATED = re.compile(rf"(?i)(?<![\w-])(?:(?:{AND})\s)?(?:{NO})\s+(.+?)(?=[,;.!]|\s(?:{END})\s|$)")
OPENING = re.compile(rf"(?i)\b(?:{NO})\s+\w+")
OR = re.compile(r"(?i)\s(?:n?or|oder|ni|ou|o)\s")
ATTRIBUTES = ("category", "color", "pattern", "material")
built_in_vocabulary = cache(Vocabulary)


def wanted_words(text: str) -> str:
    return NEGATED.sub("", text).strip(" ,;.!")


def unwanted_things(text: str) -> list[dict[str, list[str]]]:
    """Each unwanted thing's values, by attribute: "no black jeans" is one, with two attributes."""
    things = (thing for phrase in NEGATED.findall(text) for thing in OR.split(phrase))
    named = ({a: built_in_vocabulary().find(a, thing) for a in ATTRIBUTES} for thing in things)
    return [{a: found for a, found in own.items() if found} for own in named if any(own.values())]


def ruled_out(text: str, items: pl.DataFrame) -> NDArray[np.bool_]:
    """Whether each item has, for some unwanted thing, one of the values of every attribute."""
    found = np.zeros(items.height, np.bool_)
    for thing in unwanted_things(text):
        frame = items.with_columns(_category=pl.format("{}{}|", "_category", kind()))
        tests = (
            pl.col(f"_{attribute}").str.contains_any([packed([value]) for value in values])
            for attribute, values in thing.items()
        )
        found |= frame.select(pl.all_horizontal(tests).fill_null(False)).to_series().to_numpy()
    return found
