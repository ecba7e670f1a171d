"""Some items, with all that it takes to score them and to tell what they may be worn with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.describe import label
from goeswith.catalog.outfits import Rows, Slots
from goeswith.catalog.slots import ALL_SLOTS
from goeswith.catalog.wearers import Wearers, wearer_bits
from goeswith.features.items import Items
from goeswith.index.household import person_codes
from goeswith.index.traits import Traits
from goeswith.knowledge.attributes import Attributes, Values
from goeswith.knowledge.phrases import Piece, pieces_of
from goeswith.knowledge.prior import OPTIONAL, look_features, shipped_prior
from goeswith.knowledge.rules.matching import Sides, sides
from goeswith.knowledge.rules.rule import Rule
from goeswith.models.base import Arrays, BySlot, Runs, take
from goeswith.system import threads

Flags = NDArray[np.bool_]
NOT_STORED = -1  # the row of an item that came with a question, such as an uploaded photo
KEPT_PIECES = 20_000


@dataclass(frozen=True)
class ItemTable:
    """Arrays with a row for each item. Each is worked out when it is first needed."""

    items: Items
    vectors: Arrays
    rows: Rows  # each item's row in the index, or NOT_STORED
    rules: list[Rule]

    @cached_property
    def positions(self) -> Rows:
        return np.arange(len(self.rows))

    @cached_property
    def wearers(self) -> Wearers:
        return wearer_bits(self.items.frame)

    @cached_property
    def people(self) -> NDArray[np.uint64]:
        return person_codes(self.items.frame)

    @cached_property
    def never_sides(self) -> Sides:
        return sides([rule for rule in self.rules if rule.effect == "never"], self.items.frame)

    @cached_property
    def styles(self) -> NDArray[np.uint64]:
        return self.items.frame["group"].hash().to_numpy()

    @cached_property
    def labels(self) -> pl.Series:
        return self.items.frame.select(label()).to_series()

    @cached_property
    def attributes(self) -> Attributes:
        return Attributes.of(self.items.frame)

    @cached_property
    def traits(self) -> Traits:
        return Traits.of(self.items.frame, self.attributes)

    @cached_property
    def odds_of_wearing(self) -> dict[str, Values]:
        """For each optional slot, the log-odds that a look with each garment fills it."""
        odds = look_features(self.attributes, self.items.frame) @ shipped_prior().optional
        return dict(zip(OPTIONAL, odds.T.astype(np.float32), strict=True))

    @cached_property
    def piece_at(self) -> Callable[[int], Piece]:
        pieces = pieces_of(self.items.frame, self.attributes)
        return lru_cache(KEPT_PIECES)(lambda position: Piece(*pieces.row(position)))


class ItemList:
    """A selection from an `ItemTable`. Selecting copies nothing until a column is read."""

    def __init__(self, table: ItemTable, positions: Rows | slice = slice(None)) -> None:
        self.table, self.positions = table, positions
        self.rows: Rows = table.rows[positions]
        self.slots: Slots = table.items.slots[positions]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Rows | list[int] | slice) -> "ItemList":
        if isinstance(self.positions, slice) and isinstance(which, slice):
            part = range(len(self.table.rows))[self.positions][which]
            return ItemList(self.table, slice(part.start, part.stop, part.step))
        return ItemList(self.table, self.table.positions[self.positions][which])

    @threads.cached_property
    def vectors(self) -> Arrays:
        return take(self.table.vectors, self.positions)

    @threads.cached_property
    def traits(self) -> Traits:
        return self.table.traits[self.positions]

    @threads.cached_property
    def pieces(self) -> list[Piece]:
        """What can be said of each."""
        return list(map(self.table.piece_at, self.table.positions[self.positions].tolist()))

    @property
    def items(self) -> Items:
        return self.table.items[self.positions]

    @property
    def wearers(self) -> Wearers:
        return self.table.wearers[self.positions]

    @property
    def people(self) -> NDArray[np.uint64]:
        """A number that one person's pieces share, and 0 for those that anyone may wear."""
        return self.table.people[self.positions]

    @property
    def never_sides(self) -> Sides:
        """Which side of each `never` rule each item matches."""
        return self.table.never_sides[self.positions]

    @property
    def styles(self) -> NDArray[np.uint64]:
        """A number that the colourways of a style share."""
        return self.table.styles[self.positions]

    @property
    def ids(self) -> list[str]:
        return self.table.items.frame["id"][self.positions].to_list()

    @property
    def labels(self) -> list[str]:
        return self.table.labels[self.positions].to_list()

    @property
    def slot_names(self) -> list[str]:
        return [ALL_SLOTS[slot] for slot in self.slots.tolist()]

    def by_slot(self) -> BySlot:
        """The code of each slot that these items hold, with their positions."""
        slots = set(self.slots.tolist())
        if len(slots) == 1:
            return [(slots.pop(), slice(None))]
        return [(slot, np.flatnonzero(self.slots == slot)) for slot in slots]

    @threads.cached_property
    def runs(self) -> Runs:
        """As `by_slot`, for items that are in slot order."""
        ends = np.searchsorted(self.slots, np.arange(len(ALL_SLOTS) + 1, dtype=np.int8)).tolist()
        return [(slot, slice(a, b)) for slot, (a, b) in enumerate(pairwise(ends)) if b > a]
