"""An item's text as one bag of meanings, each weighed by the column that holds it."""

from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.slots import ALL_SLOTS, SLOTS
from goeswith.features.items import Items
from goeswith.knowledge.lexicon import senses
from goeswith.knowledge.words import word_table
from goeswith.system.sparse import Sparse

DESCRIPTION_CHARACTERS = 300
# The weight of a column's qualities, and of the garments that it names once the title has named
# the item's own: a category lists its neighbours too, and a description what to wear it with.
COLUMNS = {
    "title": (1.0, 1.0),
    "material": (1.0, 0.3),
    "pattern": (1.0, 0.0),
    "category": (0.9, 0.7),
    "_hints": (0.8, 0.5),
    "tags": (0.45, 0.3),
    "brand": (0.6, 0.0),
    "description": (0.65, 0.5),
}
DEPARTMENTS = r"[^>]*(,|&| and )[^>]*>"  # "Shoes, Swimwear > Boots" does not make boots swimwear
FIRST_GARMENT = 0.95  # the weight of the garment wherever it is first named
OTHER_GARMENT = 0.65  # a "sweater dress" is a little of a sweater
UPPER = [SLOTS.index("top"), SLOTS.index("outerwear")]  # shops file jackets under either


def has_text(frame: pl.DataFrame, column: str) -> bool:
    return column in frame and frame[column].null_count() < frame.height


def text_of(frame: pl.DataFrame, column: str) -> pl.Series:
    """A column as text, or nulls if the frame lacks it."""
    if has_text(frame, column):
        return frame[column].cast(pl.String).str.head(DESCRIPTION_CHARACTERS)
    return pl.Series([None], dtype=pl.String).new_from_index(0, frame.height)


@cache
def in_sections(*sections: str) -> NDArray[np.bool_]:
    """For each meaning, whether it is a sense of one of these sections of the lexicon."""
    listed = np.array([sense.section in sections for sense in senses()])
    return np.pad(listed, (0, len(word_table().vectors) - len(listed)))


@cache
def _slots_of_meanings() -> NDArray[np.int64]:
    return np.select([in_sections(slot) for slot in SLOTS], range(len(SLOTS)), len(ALL_SLOTS))


def meanings_of(items: Items) -> Sparse:
    """[items, meanings], less the colours, which `colour_words` reads."""
    table, named = word_table(), np.zeros(len(items), np.bool_)
    slot_of = _slots_of_meanings()
    is_colour, bags = in_sections("colour"), list[Sparse]()
    for column, (quality, garment) in COLUMNS.items():
        if bags and not has_text(items.frame, column):
            continue
        bag = _bag_of(items.frame, column)
        rows, slots, own_slots = bag.rows, slot_of[bag.columns], items.slots[bag.rows]
        own = (slots == own_slots) | (np.isin(slots, UPPER) & np.isin(own_slots, UPPER))
        # Of "Skirts and shorts", the item is only one.
        among = (
            np.bincount(rows, own)[rows].clip(1) ** 2 if column not in {"title", "_hints"} else 1
        )
        weights = np.select(
            [is_colour[bag.columns], slots == len(ALL_SLOTS), own & named[rows], own],
            [0, quality, garment / among, max(garment, FIRST_GARMENT)],
            OTHER_GARMENT * (column == "title"),
        )
        named[rows[own & table.evidence[bag.columns].any(axis=1)]] = True
        bags.append(bag.times(weights))
    return Sparse.maximum(bags)


def _bag_of(frame: pl.DataFrame, column: str) -> Sparse:
    table, texts = word_table(), text_of(frame, column)
    if column != "_hints":
        return table.bags(texts.str.replace_all(DEPARTMENTS, "") if column == "category" else texts)
    hints = texts.str.extract_all(r"[^,]+=\d\.\d\d").to_frame("hint").with_row_index()
    hints = hints.explode("hint").drop_nulls()
    bag, weights = (
        table.bags(hints["hint"].str.head(-5)),
        hints["hint"].str.tail(4).cast(pl.Float32),
    )
    rows, trust = hints["index"].to_numpy()[bag.rows], bag.values * weights.to_numpy()[bag.rows]
    return Sparse.of(rows, bag.columns, trust, (frame.height, len(table.vectors)))


def colour_words(frame: pl.DataFrame) -> Sparse:
    """[items, meanings]: the colours of the first column that names any."""
    table, is_colour = word_table(), in_sections("colour")
    whole = table.bags(text_of(frame, ""))
    for column in ("color", "title", "_color", "_caption"):
        if len(np.unique(whole.rows)) == frame.height:
            break
        if has_text(frame, column):
            bag = table.bags(text_of(frame, column).scatter(np.unique(whole.rows), None))
            whole = Sparse.maximum([whole, bag.times(is_colour[bag.columns])])
    return whole


def pooled(bags: Sparse) -> NDArray[np.float32]:
    """[items, EVIDENCE], from -1 to 1. Words that agree add up a little; opposed ones cancel."""
    more, less = np.hsplit(np.cbrt(bags.times(bags.values**2) @ _cubed_evidence()) ** 2, 2)
    return (np.sign(more - less) * np.sqrt(np.abs(more - less))).clip(-1, 1).astype(np.float32)


@cache
def _cubed_evidence() -> NDArray[np.float32]:
    """[meanings, 2 * EVIDENCE]: what each says for, and then against."""
    ends = np.hstack([word_table().evidence, -word_table().evidence]).clip(0)
    return ends * ends * ends
