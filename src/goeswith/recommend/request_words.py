"""How well items fit the words of a request, such as "wedding guest"."""

import numpy as np

from goeswith.catalog.describe import first_value
from goeswith.catalog.slots import ALL_SLOTS, EXTRAS, IS_CLOTHES, SLOT_CODES
from goeswith.index.item_index import ItemIndex, cached_for_items
from goeswith.index.item_list import ItemList
from goeswith.index.search import embedded, worn_by
from goeswith.knowledge.embedding import Vectors, item_vectors, text_vectors
from goeswith.knowledge.negation import built_in_vocabulary, ruled_out, wanted_words
from goeswith.models.base import Scores
from goeswith.recommend.selection import top_k

# What a similarity of 1 would add, in standard deviations of the scores. Clothes carry a style.
GAINS = np.where(IS_CLOTHES, 18, 12).astype(np.float32)
IS_EXTRA = np.isin(ALL_SLOTS, EXTRAS)
# A similarity cannot say what is not worn, and a guest does not come in the bride's colour.
GUEST, BRIDAL = "wedding guest", "white ivory cream"
SAME_MEANING, LIKE_BRIDAL = 0.7, 0.25
BEST, UNLIKE = 30, 3.0  # so many clothes set the tone, and the cost of a unit from it
FOR_A_CHILD = 3.0  # a request is an adult's, unless it names a child or only children's clothes fit


def fit(index: ItemIndex, words: str, new: ItemList | None = None) -> Scores:
    """What each stored item gains, or each of some `new` ones: 0 if it is usual, -inf if taboo."""
    items, vectors = (index[:], embedded(index)) if new is None else (new, item_vectors(new.items))
    unwanted, words = ruled_out(words, items.items.frame), wanted_words(words)
    request, plain, guest, bridal = text_vectors([words, _for_extras(words), GUEST, BRIDAL])
    own, for_extras = (vectors @ asked - _usual(index) @ asked for asked in (request, plain))
    gains = GAINS[items.slots] * np.where(IS_EXTRA[items.slots], for_extras, own)
    if request.any():
        gains -= _unlike_the_best(index, request, items)
    gains[unwanted] = -np.inf
    if request @ guest >= SAME_MEANING:
        named = items.items.frame.select(first_value("color").eq_missing("white")).to_series()
        white = named.to_numpy() | (vectors @ bridal >= LIKE_BRIDAL)
        gains[white & np.isin(items.slots, [SLOT_CODES["dress"], SLOT_CODES["bottom"]])] = -np.inf
    if new is None:
        gains -= FOR_A_CHILD * index.frame["_child"].to_numpy()
        gains[~worn_by(index, words, built_in_vocabulary())] = -np.inf
    return gains


def _unlike_the_best(index: ItemIndex, request: Vectors, items: ItemList) -> Scores:
    """The clothes that fit the words best show how smart and how warm the whole look should be."""
    clothes = np.flatnonzero(index.visible & index.table.traits.clothes)
    best = clothes[top_k((embedded(index) @ request)[clothes], 1 + min(BEST, len(clothes) // 10))]
    costs = np.zeros(len(items), np.float32)
    for scale in ("formality", "warmth") if len(best) else ():
        wanted = getattr(index.table.attributes, scale)[best].mean()
        costs += UNLIKE * (getattr(items.table.attributes, scale)[items.positions] - wanted) ** 2
    return costs


def _for_extras(words: str) -> str:
    """A look in "something green" is not green from head to toe, unless a piece is named."""
    if built_in_vocabulary().find("category", words):
        return words
    return " ".join(
        word for word in words.split() if not built_in_vocabulary().canonical("color", word)
    )


@cached_for_items
def _usual(index: ItemIndex) -> Vectors:
    return (index.visible @ embedded(index) / max(1, index.visible.sum())).astype(np.float32)
