"""The catalogue as ranking sees it: items in slot order, each with its vectors."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.describe import label
from goeswith.catalog.outfits import Members, Rows, with_saved
from goeswith.catalog.schema import Outfit
from goeswith.catalog.slots import ALL_SLOTS, OTHER
from goeswith.catalog.wearers import Wearers, fit_one_wearer, wearer_bits
from goeswith.errors import UnknownItemError
from goeswith.features.items import Items
from goeswith.knowledge.rules.matching import Sides, fires, sides
from goeswith.knowledge.rules.rule import Rule
from goeswith.models.approximate import SlotIndexes
from goeswith.models.base import Arrays, Model, Scores, stack, take

BLOCK_PAIRS = 4_000_000  # scored at a time
T = TypeVar("T")


@dataclass(frozen=True)
class ItemList:
    """Some items, stored or new, with all that it takes to score them and keep them apart."""

    vectors: Arrays
    slots: NDArray[np.int8]
    wearers: Wearers
    bans: Sides  # of the `never` rules
    rows: Rows  # in the index; -1 for a new item

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Rows | slice) -> "ItemList":
        vectors = take(self.vectors, which)
        return ItemList(
            vectors, self.slots[which], self.wearers[which], self.bans[which], self.rows[which]
        )

    def __add__(self, other: "ItemList") -> "ItemList":
        columns = [
            (getattr(self, n), getattr(other, n)) for n in ("slots", "wearers", "bans", "rows")
        ]
        return ItemList(stack([self.vectors, other.vectors]), *map(np.concatenate, columns))

    def by_slot(self) -> list[tuple[int, Rows | slice]]:
        if len(self) and (self.slots == self.slots[0]).all():
            return [(int(self.slots[0]), slice(None))]
        return [
            (int(slot), np.flatnonzero(self.slots == slot)) for slot in set(self.slots.tolist())
        ]

    def allowed_with(self, others: "ItemList") -> NDArray[np.bool_]:
        """[self, others]: the same people wear both, and no `never` rule parts them."""
        allowed = fit_one_wearer(self.wearers[:, None] & others.wearers)
        for rule in np.flatnonzero(self.bans.any(axis=(0, 2))):
            allowed &= ~fires(self.bans[:, None, rule], others.bans[:, rule])
        return allowed


@dataclass(frozen=True)
class ItemIndex:
    model: Model
    items: Items
    vectors: Arrays
    outfits: pl.DataFrame  # `outfit` and `item`, an id, which the catalogue may have dropped
    saved: tuple[Outfit, ...] = ()  # outfits saved by hand
    approximate: SlotIndexes = field(default_factory=SlotIndexes)
    _cache: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something derived from this index, computed when it is first asked for."""
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    @property
    def frame(self) -> pl.DataFrame:
        return self.items.frame

    @cached_property
    def known_outfits(self) -> pl.DataFrame:
        return with_saved(self.outfits, self.saved)

    @cached_property
    def known_members(self) -> Members:
        return Members.of_table(self.known_outfits, self.frame)

    @cached_property
    def ids(self) -> list[str]:
        return self.frame["id"].to_list()

    @cached_property
    def group_names(self) -> pl.Series:
        return self.frame["group"]

    @cached_property
    def groups(self) -> NDArray[np.uint64]:
        return self.group_names.hash().to_numpy()

    @cached_property
    def labels(self) -> pl.Series:
        return self.frame.select(label()).to_series()

    @cached_property
    def prices(self) -> NDArray[np.float64]:
        return self.frame["price"].to_numpy()

    @property
    def visible(self) -> NDArray[np.bool_]:
        return self.items.visible

    @cached_property
    def all_items(self) -> ItemList:
        return self._item_list(self.items, self.vectors, np.arange(len(self.items)))

    @property
    def slot_rows(self) -> list[slice]:
        return self.items.spans

    @cached_property
    def ranked_slots(self) -> list[str]:
        """The slots that the model ranks and the catalogue has items in."""
        held = (ALL_SLOTS[n] for n, span in enumerate(self.slot_rows) if span.stop > span.start)
        return [slot for slot in held if slot in self.model.slots and slot != OTHER]

    def named(self, name: str) -> Rows:
        """The row of an id or of a variant's SKU, or the rows of a style's handle."""
        if (row := self._rows.get(name)) is not None:
            return np.array([row])
        named = pl.col("group") == name
        if "_names" in self.frame.columns:
            named |= pl.col("_names").list.contains(name)
        return self.frame.select(pl.arg_where(named)).to_series().to_numpy().astype(np.intp)

    def row(self, name: str) -> int:
        """One row for a name. A handle stands for its first visible colourway."""
        if (row := self._rows.get(name)) is not None:  # the usual case needs no array
            return row
        if not len(rows := self.named(name)):
            raise UnknownItemError(f"There is no item {name!r}: `goeswith items` lists the ids.")
        return int(rows[np.argmax(self.visible[rows])])

    def rows(self, names: list[str]) -> Rows:
        return np.array([self.row(name) for name in names], np.intp)

    def new_items(self, items: Items) -> ItemList:
        return self._item_list(items, self.model.embed(items), np.full(len(items), -1))

    def scores(self, queries: ItemList, candidates: ItemList) -> Scores:
        """[queries, candidates], each query being one item."""
        blocks = [(a, b) for a in queries.by_slot() for b in candidates.by_slot()]
        if len(blocks) == 1:
            (own, _), (slot, _) = blocks[0]
            return self.model.score(queries.vectors, own, candidates.vectors, slot)
        scores = np.zeros((len(queries), len(candidates)), np.float32)
        asked = {slot: take(queries.vectors, rows) for slot, rows in queries.by_slot()}
        offered = {slot: take(candidates.vectors, rows) for slot, rows in candidates.by_slot()}
        for (a, rows), (b, columns) in blocks:
            both = not isinstance(rows, slice) and not isinstance(columns, slice)
            place = np.ix_(rows, columns) if both else (rows, columns)  # type: ignore[arg-type]
            scores[place] = self.model.score(asked[a], a, offered[b], b)
        return scores

    def outfit_scores(self, outfits: Sequence[Rows], candidates: Rows) -> Scores:
        """[outfits, candidates]: the mean of each outfit's items' scores."""
        offered = self.all_items[candidates]
        scores = np.empty((len(outfits), len(offered)), np.float32)
        step = max(1, BLOCK_PAIRS // max(1, len(offered) * max(map(len, outfits), default=1)))
        for start in range(0, len(outfits), step):
            block = outfits[start : start + step]
            rows, place = np.unique(np.concatenate(block), return_inverse=True)
            each = self.scores(self.all_items[rows], offered)[place]
            sizes = np.array([len(outfit) for outfit in block])
            sums = np.add.reduceat(each, sizes.cumsum() - sizes)
            scores[start : start + step] = sums / sizes[:, None]
        return scores

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    def _item_list(self, items: Items, vectors: Arrays, rows: Rows) -> ItemList:
        never: list[Rule] = [rule for rule in self.model.rules if rule.effect == "never"]
        return ItemList(
            vectors, items.slots, wearer_bits(items.frame), sides(never, items.frame), rows
        )
