"""Read the prices, sizes and exclusions in a search, as in "jeans under 50 size M, not blue"."""

import re

from goeswith.catalog.outfits import Rows
from goeswith.catalog.sizes import NAMED, sizes_in
from goeswith.catalog.vocabulary import Vocabulary
from goeswith.index.item_index import ItemIndex
from goeswith.index.search import has_phrase, search
from goeswith.knowledge.negation import OPENING, ruled_out, unwanted_things, wanted_words
from goeswith.recommend.filters import Filters, within
from goeswith.recommend.size_filter import asked_sizes

CURRENCY = r"(?:[$€£¥₹₽₩元円원]|(?:euros?|eur|dollars?|usd|pounds?|gbp|kr|zł|руб\w*|rs)\b\.?)"
NUMBER = r"(\d{1,3}(?:[., ]\d{3})+(?!\d)|\d{1,9})(?:[.,](\d\d?))?(?![.,]?\d)"
# An age or a measure is no price: "under 5 years", "over 30 den".
UNIT = r"\s*(?:%|(?:cm|mm|den|inch|year|yr|month|jahre|monate|ans|mois|años|meses|anni|лет))"
AMOUNT = rf"{CURRENCY}?\s*{NUMBER}(?!{UNIT})\s*{CURRENCY}?"
AT_MOST = (
    "under|below|less than|cheaper than|up to|unter|bis|moins de|menos de|hasta|até|"
    "sotto i|sotto|meno di|onder|tot|poniżej|do|до|дешевле"
)
AT_LEAST = (
    "over|above|more than|at least|from|über|ab|plus de|más de|mais de|desde|sopra i|sopra|"
    "più di|boven|vanaf|över|powyżej|od|от|дороже"
)
RANGE = re.compile(rf"\b(?:between|from)\s+{AMOUNT}\s*(?:and|to|-)\s*{AMOUNT}", re.IGNORECASE)
MAX_PRICE = re.compile(
    rf"(?:\b(?:{AT_MOST})\b|<=?)\s*{AMOUNT}|{AMOUNT}(?:以下|以内|이하)", re.IGNORECASE
)
MIN_PRICE = re.compile(
    rf"(?:\b(?:{AT_LEAST})\b|>=?)\s*{AMOUNT}|{AMOUNT}(?:以上|이상)", re.IGNORECASE
)
SIZE = re.compile(
    r"(?:\b(?:size|größe|grösse|gr\.|taille|talla|taglia|tamanho|maat|storlek|rozmiar|размер)\b:?"
    r"|サイズ|尺码|사이즈)\s*((?:(?:eu|uk|us|extra|x)[ -])?[a-z0-9]+(?:[./][a-z0-9]+)?)\b",
    re.IGNORECASE,
)


def find(index: ItemIndex, vocabulary: Vocabulary, text: str) -> Rows:
    """Search, within the limits that the text sets. What is sold out is found too."""
    if index.visible[index.named(text := text.strip())].any():
        return search(index, vocabulary, text)
    text, asked = _split(text)
    limits = asked.get("min_price"), asked.get("max_price"), asked_sizes(asked.get("size"))
    among = within(index, *limits, sold_out="size" not in asked)
    # A product may be called "No Show Socks".
    if unwanted_things(text) and not any(has_phrase(index, w).any() for w in OPENING.findall(text)):
        among, text = among & ~ruled_out(text, index.frame), wanted_words(text)
    return search(index, vocabulary, text, among)


def _split(text: str) -> tuple[str, Filters]:
    """The words that are left, and the filters that the rest of the text asks for."""
    filters = Filters()
    # What follows "size" may be no size, as in "plus size dress".
    sizes = [m for m in SIZE.finditer(text) if all(s.scale != NAMED for s in sizes_in(m[1]))]
    if sizes:
        filters["size"] = [match[1] for match in sizes]
    for match in sizes:
        text = text.replace(match[0], " ", 1)
    if found := RANGE.search(text):
        filters["min_price"], filters["max_price"] = sorted(_amounts(found[0]))
        text = RANGE.sub(" ", text)
    if found := MAX_PRICE.search(text):
        filters["max_price"] = _amounts(found[0])[0]
    if found := MIN_PRICE.search(text):
        filters["min_price"] = _amounts(found[0])[0]
    return MIN_PRICE.sub(" ", MAX_PRICE.sub(" ", text)).strip(), filters


def _amounts(text: str) -> list[float]:
    numbers = re.findall(NUMBER, text)
    return [float(re.sub(r"\D", "", whole) + "." + cents) for whole, cents in numbers]
