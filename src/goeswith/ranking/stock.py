"""The catalogue as ranking sees it: items in slot order, each with its vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.describe import first_value, label
from goeswith.catalog.schema import Outfit
from goeswith.errors import UnknownItemError
from goeswith.features.colour import NAMES
from goeswith.features.items import Items, Rows
from goeswith.models.base import Arrays, Model, Scores, stack, take
from goeswith.ranking.search import Searches
from goeswith.rules.matching import Sides, fires, sides
from goeswith.rules.rule import Rule
from goeswith.slots import ALL_SLOTS, OTHER

BLOCK_PAIRS = 4_000_000  # scored at a time
WOMEN, MEN, ADULT, CHILD = 1, 2, 4, 8


def fit_one_wearer(shared: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Whether the bits that items share leave a gender and an age."""
    return (shared & (WOMEN | MEN) > 0) & (shared >= ADULT)


@dataclass(frozen=True)
class Pieces:
    """Some items, stored or new, with all that it takes to score them and keep them apart."""

    vectors: Arrays
    slots: NDArray[np.int8]
    wearers: NDArray[np.uint8]  # a bit for each kind of person who could wear it
    bans: Sides  # of the `never` rules
    rows: Rows  # in the stock; -1 for a new item

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Rows | slice) -> "Pieces":
        vectors = take(self.vectors, which)
        return Pieces(
            vectors, self.slots[which], self.wearers[which], self.bans[which], self.rows[which]
        )

    def __add__(self, other: "Pieces") -> "Pieces":
        columns = [
            (getattr(self, n), getattr(other, n)) for n in ("slots", "wearers", "bans", "rows")
        ]
        return Pieces(stack([self.vectors, other.vectors]), *map(np.concatenate, columns))

    def by_slot(self) -> list[tuple[int, Rows | slice]]:
        if len(self) and (self.slots == self.slots[0]).all():
            return [(int(self.slots[0]), slice(None))]
        return [
            (int(slot), np.flatnonzero(self.slots == slot)) for slot in set(self.slots.tolist())
        ]

    def allowed_with(self, others: "Pieces") -> NDArray[np.bool_]:
        """[self, others]: the same people wear both, and no `never` rule parts them."""
        allowed = fit_one_wearer(self.wearers[:, None] & others.wearers)
        for rule in np.flatnonzero(self.bans.any(axis=(0, 2))):
            allowed &= ~fires(self.bans[:, None, rule], others.bans[:, rule])
        return allowed


@dataclass(frozen=True)
class Stock:
    model: Model
    items: Items
    vectors: Arrays
    outfits: pl.DataFrame  # `outfit` and `item`, an id, which the catalogue may have dropped
    saved: tuple[Outfit, ...] = ()  # outfits saved by hand
    searches: Searches = field(default_factory=Searches)
    memo: dict[Any, Any] = field(default_factory=dict)

    @property
    def frame(self) -> pl.DataFrame:
        return self.items.frame

    @cached_property
    def known_outfits(self) -> pl.DataFrame:
        return with_saved(self.outfits, self.saved)

    @cached_property
    def known_members(self) -> tuple[Rows, Rows]:
        return members_of(self.known_outfits, self.frame)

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
    def colours(self) -> NDArray[np.int8]:
        """Each item's main colour as an index in `NAMES`, or -1."""
        numbers = {name: number for number, name in enumerate(NAMES)}
        coded = first_value("color").replace_strict(numbers, default=-1, return_dtype=pl.Int8)
        return self.frame.select(coded).to_series().to_numpy()

    @cached_property
    def prices(self) -> NDArray[np.float64]:
        return self.frame["price"].to_numpy()

    @property
    def visible(self) -> NDArray[np.bool_]:
        return self.items.visible

    @cached_property
    def everything(self) -> Pieces:
        return self._pieces(self.items, self.vectors, np.arange(len(self.items)))

    @cached_property
    def shelves(self) -> list[slice]:
        """The rows of each of `ALL_SLOTS`."""
        ends = np.searchsorted(self.items.slots, np.arange(len(ALL_SLOTS) + 1)).tolist()
        return [slice(ends[slot], ends[slot + 1]) for slot in range(len(ALL_SLOTS))]

    @cached_property
    def ranked_slots(self) -> list[str]:
        """The slots that the model ranks and the catalogue has items in."""
        held = (ALL_SLOTS[n] for n, shelf in enumerate(self.shelves) if shelf.stop > shelf.start)
        return [slot for slot in held if slot in self.model.slots and slot != OTHER]

    def row(self, name: str) -> int:
        """The row of an id. A style's handle or a variant's SKU stands for its colourway."""
        if (row := self._rows.get(name)) is not None:
            return row
        named = pl.col("group") == name
        if "_names" in self.frame.columns:
            named |= pl.col("_names").list.contains(name)
        rows = self.frame.select(pl.arg_where(named)).to_series().to_numpy()
        if not len(rows):
            raise UnknownItemError(f"There is no item {name!r}: `goeswith items` lists the ids.")
        return int(rows[np.argmax(self.visible[rows])])

    def rows(self, names: list[str]) -> Rows:
        return np.array([self.row(name) for name in names], np.intp)

    def new_pieces(self, items: Items) -> Pieces:
        return self._pieces(items, self.model.embed(items), np.full(len(items), -1))

    def scores(self, queries: Pieces, candidates: Pieces) -> Scores:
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
        offered = self.everything[candidates]
        scores = np.empty((len(outfits), len(offered)), np.float32)
        step = max(1, BLOCK_PAIRS // max(1, len(offered) * max(map(len, outfits), default=1)))
        for start in range(0, len(outfits), step):
            block = outfits[start : start + step]
            rows, place = np.unique(np.concatenate(block), return_inverse=True)
            each = self.scores(self.everything[rows], offered)[place]
            sizes = np.array([len(outfit) for outfit in block])
            sums = np.add.reduceat(each, sizes.cumsum() - sizes)
            scores[start : start + step] = sums / sizes[:, None]
        return scores

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    def _pieces(self, items: Items, vectors: Arrays, rows: Rows) -> Pieces:
        gender = {"women": WOMEN, "men": MEN}
        wearers = items.frame.select(
            pl.col("_gender").replace_strict(gender, default=WOMEN | MEN, return_dtype=pl.UInt8)
            + pl.when("_child").then(CHILD).otherwise(ADULT)
        )
        never: list[Rule] = [rule for rule in self.model.rules if rule.effect == "never"]
        bits = wearers.to_series().to_numpy().astype(np.uint8)
        return Pieces(vectors, items.slots, bits, sides(never, items.frame), rows)


def members_of(outfits: pl.DataFrame, items: pl.DataFrame) -> tuple[Rows, Rows]:
    """The outfit and the row of each member that is in the catalogue, in outfit order."""
    rows = items.select(item="id").with_row_index("row")
    members = outfits.join(rows, on="item", maintain_order="left")
    return members["outfit"].to_numpy(), members["row"].to_numpy().astype(np.intp)


def rows_of(outfits: pl.DataFrame, items: pl.DataFrame) -> list[Rows]:
    """The outfits that still have two items in the catalogue, as rows."""
    numbers, rows = members_of(outfits, items)
    return [part for part in np.split(rows, np.flatnonzero(np.diff(numbers)) + 1) if len(part) > 1]


def with_saved(outfits: pl.DataFrame, saved: Sequence[Outfit]) -> pl.DataFrame:
    if not saved:
        return outfits
    later = pl.col("outfit") + outfits["outfit"].to_numpy().max(initial=0) + 1
    return pl.concat([outfits, outfit_table(saved).with_columns(later)])


def outfit_table(outfits: Sequence[Outfit]) -> pl.DataFrame:
    members = [(number, item) for number, outfit in enumerate(outfits) for item in outfit]
    return pl.DataFrame(members, {"outfit": pl.Int64, "item": pl.String}, orient="row")
