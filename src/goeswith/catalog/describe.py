"""Read an item's slot, wearer and attributes from its columns and its text."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import polars as pl

from goeswith.catalog.schema import ATTRIBUTES
from goeswith.catalog.slots import ALL_SLOTS, OTHER
from goeswith.catalog.vocabulary import Vocabulary, tokens

LEVELS = re.compile(r"[>/|›»]")
ALTERNATIVES = re.compile(r"[&,]| and ")
# What follows these says more about the garment, and is not the garment: "dress with belt".
ASIDES = re.compile(r"\s(?:with|w/|in|for|by|con|avec|mit|с|[-–—|])\s|[(,]", re.IGNORECASE)
# Departments that hold several slots, or things that are not worn.
BROAD = {"top", "bottom", "accessory", "outerwear"}
# A title may hold "Man" or "Girl" as a name; it says who wears the item only in these forms.
WEARER_IN_TITLE = re.compile(r"\b(?:man|woman|boy|girl|kid|baby|youth)\b(?!['’]s)", re.IGNORECASE)
GENDER_LETTERS = {"f": "women", "w": "women", "m": "men", "u": "unisex"}
READ_COLUMNS = (*ATTRIBUTES, "title", "tags", "slot", "gender", "age")
DESCRIBED = {
    "slot": pl.String,
    "_slot_from": pl.String,
    "_gender": pl.String,
    "_gender_from": pl.String,
    "_child": pl.Boolean,
    **{f"_{attribute}": pl.String for attribute in ATTRIBUTES},
}
SEPARATOR = "|"  # between an attribute's values, and around them: "|black|white|"


def describe(items: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """Add the `DESCRIBED` columns. The slot stays null where the text cannot tell."""
    reader = _Reader(vocabulary)
    given = items.select(READ_COLUMNS)
    distinct = given.unique(maintain_order=True)
    rows = [reader.read(row) for row in distinct.iter_rows(named=True)]
    found = pl.DataFrame(rows, schema=DESCRIBED, orient="row").rename({"slot": "_slot"})
    joined = given.join(
        distinct.hstack(found), on=READ_COLUMNS, nulls_equal=True, maintain_order="left"
    )
    return items.with_columns(joined.select(found.columns).rename({"_slot": "slot"}))


def first_value(attribute: str) -> pl.Expr:
    return pl.col(f"_{attribute}").str.split(SEPARATOR).list.get(1)


def label() -> pl.Expr:
    """What to call an item: its title, or for a bare photo something like "red skirt"."""
    kind = pl.coalesce(first_value("category"), "slot")
    return pl.coalesce(
        "title", pl.concat_str(first_value("color"), kind, separator=" ", ignore_nulls=True)
    )


def packed(values: list[str]) -> str | None:
    return SEPARATOR.join(["", *dict.fromkeys(values), ""]) if values else None


def unpacked(cell: str | None) -> list[str]:
    return cell.strip(SEPARATOR).split(SEPARATOR) if cell else []


class _Reader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        words = lru_cache(maxsize=2**16)(tokens)
        self.find: Callable[[str, str | None], list[str]] = lru_cache(maxsize=2**16)(
            lambda kind, text: list(vocabulary.scan(kind, words(text))) if text else []
        )
        self.category_kind = lru_cache(maxsize=2**16)(self._category_kind)

    def read(self, row: dict[str, Any]) -> tuple[Any, ...]:
        kind, kind_from = self._kind(row)
        slot = self.vocabulary.slot_of.get(kind or "")
        if given := self._given_slot(row["slot"]):
            slot, kind_from = given, "column"
        gender, gender_from = self._wearer("gender", row)
        child = self._wearer("age", row)[0] == "child"
        values = [[kind] if kind else [], *(self._attribute(a, row) for a in ATTRIBUTES[1:])]
        return (slot, kind_from, gender, gender_from, child, *map(packed, values))

    def _given_slot(self, cell: str | None) -> str | None:
        if not cell or cell.casefold() in ALL_SLOTS:
            return cell and cell.casefold()
        return self.vocabulary.slot_of.get(self.vocabulary.canonical("category", cell) or "")

    def _kind(self, row: dict[str, Any]) -> tuple[str | None, str | None]:
        """The kind of garment, and the column that told."""
        slot_of = self.vocabulary.slot_of
        filed, certain = self.category_kind(row["category"] or "")
        parts = (self.find("category", part) for part in ASIDES.split(row["title"] or ""))
        titled = next((kinds for kinds in parts if kinds), [])
        if filed and certain:
            finer = [k for k in titled if slot_of[k] == slot_of[filed] and k not in BROAD]
            return (finer[-1] if finer else filed), "category"
        if titled and slot_of[titled[-1]] == OTHER and filed not in {None, *BROAD}:
            return filed, "category"  # a bra under "Bras & Tanks" is worn as a top
        if titled:  # in "shirt dress" the last word is the garment; "tank top" is not just a top
            kind = titled[-1]
            finer = [k for k in titled if slot_of[k] == slot_of[kind] and k not in BROAD]
            return (finer[-1] if finer else kind), "title"
        if filed:
            return filed, "category"
        tagged = [
            kind
            for tag in (row["tags"] or "").split(",")
            for kind in self.find("category", tag)[-1:]
        ]
        if len({slot_of[kind] for kind in tagged}) == 1:
            return tagged[0], "tags"
        return None, None

    def _category_kind(self, category: str) -> tuple[str | None, bool]:
        """The kind that the deepest telling level names, and whether it settles the slot."""
        for level in reversed(LEVELS.split(category)):
            parts = (self.find("category", part) for part in ALTERNATIVES.split(level))
            if kinds := [found[-1] for found in parts if found]:
                one_slot = len({self.vocabulary.slot_of[kind] for kind in kinds}) == 1
                return kinds[-1], one_slot and not BROAD.issuperset(kinds)
        return None, False

    def _wearer(self, kind: str, row: dict[str, Any]) -> tuple[str | None, str | None]:
        texts = {
            "column": GENDER_LETTERS.get((row[kind] or "").casefold(), row[kind]),
            "gender": row["gender"],  # "boys" gives the age too
            "category": row["category"],
            "title": WEARER_IN_TITLE.sub("", row["title"] or ""),
            "tags": WEARER_IN_TITLE.sub("", row["tags"] or "") if kind == "age" else row["tags"],
        }
        for source, text in texts.items():
            if found := set(self.find(kind, text)):
                return (found.pop() if len(found) == 1 else "unisex"), source
        return None, None

    def _attribute(self, attribute: str, row: dict[str, Any]) -> list[str]:
        own = [" ".join(tokens(row[attribute]))] if row[attribute] else []
        if attribute == "brand":
            return own or self.find(attribute, row["title"])[:1]
        if own:
            return self.find(attribute, row[attribute]) or own
        return self.find(attribute, row["title"]) or self.find(attribute, row["category"])
