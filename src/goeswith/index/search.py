"""Find items by any words: those that have the very words first, then those that mean the same."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.audience import ADULT, CHILD, MEN, WOMEN
from goeswith.catalog.bodies import REGULAR
from goeswith.catalog.describe import packed
from goeswith.catalog.fit import AMBIGUOUS
from goeswith.catalog.outfits import Rows
from goeswith.catalog.vocabulary import Vocabulary, tokens
from goeswith.index.item_index import ItemIndex, cached_for_items
from goeswith.knowledge.embedding import Vectors, is_filler, item_vectors, text_vectors
from goeswith.knowledge.lexicon import senses
from goeswith.models.base import FOR_SEARCH

MAX_WORDS, LONGEST_PHRASE = 12, 3
SHORTEST_NAME = 3  # characters
TEXTS = ("title", "category", "color", "material", "pattern", "brand", "id", "group")  # all public
ATTRIBUTES = ("category", "color", "material", "pattern")
WEARERS = ("women", "men", "kids", "girls", "boys")
ABOUT_CLOTHES = 0.45  # the similarity of a request to its nearest word of the lexicon
SYNONYM = 0.85  # the similarity at which two words mean the same
# An item without the very words is listed if its similarity reaches a minimum, and a share
# of both a good item's and the best one's.
MIN_SIMILARITY, MIN_SIMILARITY_OFF_TOPIC = 0.2, 0.4
SHARE_OF_GOOD, SHARE_OF_BEST, GOOD_QUANTILE = 0.8, 0.6, 0.997
# What is added to a similarity: for being named by id, for having every term as a word or an
# attribute, and then for having them as words.
NAMED, EXACT, VERY_WORDS = 5.0, 2.0, 0.2
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class _Term:
    words: str
    attribute: tuple[str, str] | None  # a column of `_table`, and the value that it is a word for


def search(index: ItemIndex, vocabulary: Vocabulary, text: str, among: Mask | None = None) -> Rows:
    """The visible items that fit the text, best first. With no words, the slots take turns.

    `among` has a flag for each item that may be listed.
    """
    rows = _window(index)
    rows = rows if among is None else rows[among[rows]]
    if not (text := text.strip()):
        return rows
    table = _table(index)
    terms = list(_terms(text, vocabulary))
    named = np.zeros(table.height, bool)
    named[index.named(text)] = True
    named &= index.visible
    if not named.any():  # every letter of an id matters
        terms = [term for term in terms if not is_filler(term.words)] or terms
    vectors = text_vectors([term.words for term in terms])
    wearers = _wearers(text, terms, vectors, vocabulary)
    allowed = worn_by(index, text, vocabulary)
    exact, bonus = allowed & bool(terms), np.zeros(table.height)
    for term, vector, wearer in zip(terms, vectors, wearers, strict=True):
        if wearer:
            continue
        has_words, has_attribute = _has_term(index, term)
        exact &= has_words | has_attribute
        bonus += has_words * VERY_WORDS / len(terms)
        # A word that only the catalogue knows, such as a product's name, has no near miss.
        if has_words.any() and not vector.any() and len(term.words) >= SHORTEST_NAME:
            allowed &= has_words
    if len(terms) > 1:  # a "Gossip Girl" tee need not be a girl's
        exact |= has_phrase(index, text)
    request = text_vectors([text])[0]
    similarity = embedded(index) @ request
    similar = allowed & (similarity >= _threshold(request, similarity[allowed & index.visible]))
    scores = similarity + exact * (EXACT + bonus) + NAMED * named
    rows = rows[(named | exact | similar)[rows]]
    return rows[np.argsort(-scores[rows], kind="stable")]


def has_phrase(index: ItemIndex, text: str) -> Mask:
    """Whether each item has these very words, in this order."""
    phrase = f" {' '.join(tokens(text))} "
    return _table(index)["text"].str.contains(phrase, literal=True).to_numpy()


@cached_for_items
def embedded(index: ItemIndex) -> Vectors:
    """Every item's vector in the space of `knowledge.embedding`, worked out once."""
    kept = index.vectors.get(FOR_SEARCH)
    return item_vectors(index.items) if kept is None else kept.astype(np.float32)


def _threshold(request: Vectors, similarities: NDArray[np.float32]) -> float:
    """The similarity at which a list ends. One item that fits uncommonly well must not end it."""
    about_clothes = (_clothing_words() @ request).max() >= ABOUT_CLOTHES
    least = MIN_SIMILARITY if about_clothes else MIN_SIMILARITY_OFF_TOPIC
    good, best = np.quantile(np.append(similarities, 0), [GOOD_QUANTILE, 1], method="higher")
    return max(least, SHARE_OF_GOOD * good, SHARE_OF_BEST * best)


@cache
def _clothing_words() -> Vectors:
    return text_vectors([s.name for s in senses() if s.section not in {"label", "ignore"}])


def _terms(text: str, vocabulary: Vocabulary) -> Iterator[_Term]:
    """The longest phrases that the vocabulary knows, and the other words one by one."""
    words = tokens(text)[:MAX_WORDS]
    while words:
        for length in range(min(LONGEST_PHRASE, len(words)), 0, -1):
            phrase = " ".join(words[:length])
            # "Jeans" is also a word for denim, but who asks for jeans wants no jacket.
            known = ((kind, vocabulary.canonical(kind, phrase)) for kind in ATTRIBUTES)
            if attribute := next(((kind, value) for kind, value in known if value), None):
                break
            whole = length == 1 or vocabulary.canonical("range", phrase)
            if whole and (bodies := _bodies(phrase, vocabulary)):
                attribute = "bodies", bodies[0]
                break
        words = words[length:]
        yield _Term(phrase, attribute)


def _bodies(text: str, vocabulary: Vocabulary) -> list[str]:
    """The ranges, and the ages finer than a child's, that the text names beyond doubt."""
    text = AMBIGUOUS.sub("name", text)
    named = [*vocabulary.find("range", text), *vocabulary.find("age", text)]
    return [name for name in named if name not in {REGULAR, CHILD, ADULT}]


def _wearers(
    text: str, terms: list[_Term], vectors: Vectors, vocabulary: Vocabulary
) -> list[str | None]:
    """For each term, the one of `WEARERS` that it is a word for, in any language."""

    def names_wearer(words: str) -> bool:
        return bool(vocabulary.find("gender", words) or vocabulary.find("age", words))

    return [
        WEARERS[similarity.argmax()]
        # The vocabulary knows that "Iron Man" and "boy shorts" say nothing of the wearer.
        if similarity.max() >= SYNONYM and (names_wearer(text) or not names_wearer(term.words))
        else None
        for term, similarity in zip(terms, vectors @ text_vectors(WEARERS).T, strict=True)
    ]


def worn_by(index: ItemIndex, text: str, vocabulary: Vocabulary) -> Mask:
    """Whether each item may be for the wearer that the text names, in any language."""
    terms, frame = list(_terms(text, vocabulary)), index.frame
    wearers = _wearers(text, terms, text_vectors([term.words for term in terms]), vocabulary)
    text = " ".join([text, *filter(None, wearers)])
    genders, ages = (set(vocabulary.find(kind, text)) for kind in ("gender", "age"))
    if not (genders or ages or _bodies(text, vocabulary)):
        return np.ones(frame.height, np.bool_)
    others = {WOMEN, MEN} - genders if genders & {WOMEN, MEN} else set()
    worn = ~frame["_gender"].is_in(list(others)).fill_null(False)
    if ages:
        worn &= frame["_child"] == (ages != {ADULT})
    # Shoes and bags fit any adult. A range that is not sold here leaves the nearest clothes.
    bodies = [packed([name]) or "" for name in _bodies(text, vocabulary)]
    if bodies and ((fits := frame["_bodies"].str.contains_any(bodies)).filter(index.visible)).any():
        worn &= fits.fill_null(True)
    return worn.to_numpy(writable=True)


@cached_for_items
def _has_term(index: ItemIndex, term: _Term) -> tuple[Mask, Mask]:
    """Whether each item has the term's words, and whether it was read as what they stand for."""
    table = _table(index)
    said = table["text"].str.contains_any([f" {term.words}{end} " for end in ("", "s", "es")])
    if term.attribute:
        kind, value = term.attribute
        read = table[kind].str.contains_any([packed([value]) or ""]) | (table["slot"] == value)
        return said.to_numpy(), read.fill_null(False).to_numpy()
    if not said.any():  # it may be the beginning of a word
        said = table["text"].str.contains(f" {term.words.removesuffix('s')}", literal=True)
    return said.to_numpy(), np.zeros(table.height, bool)


@cached_for_items
def _table(index: ItemIndex) -> pl.DataFrame:
    frame = index.frame
    # An item that is not on show has no words, or they would change what others' find.
    texts = pl.when(pl.Series(index.visible)).then(
        pl.concat_str(TEXTS, separator=" ", ignore_nulls=True)
    )
    cells = frame.select(texts.fill_null("")).to_series()
    return frame.select(
        "slot",
        *(pl.col(f"_{kind}").alias(kind) for kind in (*ATTRIBUTES, "bodies")),
        text=pl.Series([f" {' '.join(tokens(cell))} " for cell in cells], dtype=pl.String),
    )


@cached_for_items
def _window(index: ItemIndex) -> Rows:
    rows = np.flatnonzero(index.visible)
    slots = index.items.slots[rows]
    turn = (np.arange(len(rows)) - np.searchsorted(slots, slots)) / np.bincount(slots)[slots]
    return rows[np.argsort(turn, kind="stable")]
