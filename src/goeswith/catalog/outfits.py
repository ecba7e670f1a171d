"""Outfits as ids, as rows of the catalogue, and as the pairs of items in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.schema import Outfit
from goeswith.catalog.slots import ALL_SLOTS, OTHER

Rows = NDArray[np.intp]
Slots = NDArray[np.int8]  # indices in `ALL_SLOTS`


@dataclass(frozen=True)
class Members:
    """The outfit's number and the item's row for each member of each outfit, in outfit order."""

    outfits: Rows
    rows: Rows

    @classmethod
    def of_table(cls, outfits: pl.DataFrame, items: pl.DataFrame) -> Self:
        """From an `outfit_table`, less the items that the catalogue lacks."""
        rows = items.select(item="id").with_row_index("row")
        members = outfits.join(rows, on="item", maintain_order="left")
        return cls(members["outfit"].to_numpy(), members["row"].to_numpy().astype(np.intp))

    @classmethod
    def of_rows(cls, outfits: Sequence[Rows]) -> Self:
        numbers = np.repeat(np.arange(len(outfits)), [len(outfit) for outfit in outfits])
        return cls(numbers, np.concatenate([np.zeros(0, np.intp), *outfits]))

    def pairs(self, first: NDArray[np.bool_], second: NDArray[np.bool_]) -> Rows:
        """[pairs, 2]: each item marked in `first` with each of its outfit's marked in `second`."""
        a, b = np.flatnonzero(first[self.rows]), np.flatnonzero(second[self.rows])
        # Members are in outfit order, so each of `a` pairs with a run of `b`.
        starts = np.searchsorted(self.outfits[b], self.outfits[a], "left")
        ends = np.searchsorted(self.outfits[b], self.outfits[a], "right")
        sizes = ends - starts
        partners = np.arange(sizes.sum()) + np.repeat(ends - sizes.cumsum(), sizes)
        pairs = np.column_stack([np.repeat(self.rows[a], sizes), self.rows[b[partners]]])
        return pairs[pairs[:, 0] != pairs[:, 1]]


def pairs_of(outfits: Sequence[Rows], slots: Slots, between: Sequence[str] = ()) -> Rows:
    """The distinct pairs of rows that are worn together, sorted.

    They are those `between` two slots, or else of any two slots, the earlier slot first.
    """
    members = Members.of_rows(outfits)
    if between:
        first, second = (slots == ALL_SLOTS.index(slot) for slot in between)
        pairs = members.pairs(first, second)
    else:
        worn = slots != ALL_SLOTS.index(OTHER)
        pairs = members.pairs(worn, worn)
        pairs = pairs[slots[pairs[:, 0]] < slots[pairs[:, 1]]]
    return np.column_stack(np.divmod(np.unique(pairs @ [1 << 32, 1]), 1 << 32))


def outfit_table(outfits: Sequence[Outfit]) -> pl.DataFrame:
    """A row for each member: `outfit`, a number, and `item`, an id."""
    members = [(number, item) for number, outfit in enumerate(outfits) for item in outfit]
    return pl.DataFrame(members, {"outfit": pl.Int64, "item": pl.String}, orient="row")


def next_number(outfits: pl.DataFrame) -> int:
    return int(outfits["outfit"].to_numpy().max(initial=-1)) + 1


def with_saved(outfits: pl.DataFrame, saved: Sequence[Outfit]) -> pl.DataFrame:
    outfits = outfits.select("outfit", "item")
    if not saved:
        return outfits
    later = pl.col("outfit") + next_number(outfits)
    return pl.concat([outfits, outfit_table(saved).with_columns(later)])


def rows_of(outfits: pl.DataFrame, items: pl.DataFrame) -> list[Rows]:
    """The outfits that still have two items in the catalogue, as rows."""
    members = Members.of_table(outfits, items)
    parts = np.split(members.rows, np.flatnonzero(np.diff(members.outfits)) + 1)
    return [part for part in parts if len(part) > 1]
