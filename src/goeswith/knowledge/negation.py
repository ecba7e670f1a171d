"""Take what a request rules out from its words, since an embedding reads "no jeans" as "jeans"."""

import re
from functools import cache

from goeswith.catalog.vocabulary import Vocabulary

NO = (
    "no|not|nothing|never|without|except|anything but|ohne|kein\\w*|nicht|sin|sans|pas de|senza|sem"
)
AND = "and|but|und|aber|y|pero|et|mais|e"
END = f"{AND}|{NO}|for|with|für|para|pour|per"
NEGATED = re.compile(rf"(?i)(?<![\w-])(?:(?:{AND})\s)?(?:{NO})\s+(.+?)(?=[,;.!]|\s(?:{END})\s|$)")
OR = re.compile(r"(?i)\s(?:n?or|oder|ni|ou|o)\s")
ATTRIBUTES = ("category", "color", "pattern", "material")
built_in_vocabulary = cache(Vocabulary)


def wanted_words(text: str) -> str:
    return NEGATED.sub("", text).strip(" ,;.!")


def ruled_out(text: str) -> list[dict[str, list[str]]]:
    """Each unwanted thing's values, by attribute: "no black jeans" is one, with two attributes."""
    things = (thing for phrase in NEGATED.findall(text) for thing in OR.split(phrase))
    named = ({a: built_in_vocabulary().find(a, thing) for a in ATTRIBUTES} for thing in things)
    return [{a: found for a, found in own.items() if found} for own in named if any(own.values())]
