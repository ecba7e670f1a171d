"""The catalogue in memory: items in slot order, each with its vectors, found by name or by row."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from itertools import combinations, product
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows, with_saved
from goeswith.catalog.slots import ALL_SLOTS, OTHER, SLOT_CODES
from goeswith.errors import UnknownItemError
from goeswith.features.items import Items
from goeswith.index.decisions import Decisions
from goeswith.index.item_list import NOT_STORED, Flags, ItemList, ItemTable
from goeswith.index.opinions import Opinions, SlotLikeness
from goeswith.models.base import FOR_SEARCH, Arrays, Model, Scores, ScoreScale, stack

BLOCK_PAIRS = 4_000_000  # so many pairs are scored at a time
SCALE_SAMPLE = 128  # items of each slot, from which the scale of a model's scores is measured
MAX_CACHED = 64  # results of one cached function
NO_ROWS = np.zeros(0, np.intp)
P = ParamSpec("P")
T = TypeVar("T")
Cache = dict[object, dict[Hashable, Any]]  # by function, and then by its arguments


@dataclass(frozen=True)
class ItemIndex:
    model: Model
    items: Items
    vectors: Arrays
    outfits: pl.DataFrame  # `outfit` and `item`, an id, which the catalogue may have dropped
    decisions: Decisions = field(default_factory=Decisions)
    item_cache: Cache = field(default_factory=dict, init=False)
    decision_cache: Cache = field(default_factory=dict, init=False)

    def with_decisions(self, decisions: Decisions) -> "ItemIndex":
        """The index under other decisions. It keeps all that it derived from its items alone."""
        index = replace(self, decisions=decisions)
        outdated = {"decisions", "decision_cache", "opinions", "known_outfits"}
        vars(index).update({k: v for k, v in vars(self).copy().items() if k not in outdated})
        return index

    @cached_property
    def opinions(self) -> Opinions:
        """A saved look counts while two of its pieces are left; a rejected one, while all are."""
        looks = []
        for ids, saved in self.decisions.looks:
            rows = [self._rows[item] for item in ids if item in self._rows]
            if len(rows) >= (2 if saved else len(ids)):
                looks.append((rows, saved))
        return Opinions(self.model, self._likeness, self.scale.unit if looks else 1, looks)

    @cached_property
    def known_outfits(self) -> pl.DataFrame:
        return with_saved(self.outfits, self.decisions.outfits(saved=True))

    @property
    def frame(self) -> pl.DataFrame:
        return self.items.frame

    @cached_property
    def ids(self) -> list[str]:
        return self.frame["id"].to_list()

    @cached_property
    def groups(self) -> list[str]:
        """Each item's style, by its handle."""
        return self.frame["group"].to_list()

    @cached_property
    def prices(self) -> NDArray[np.float64]:
        return self.frame["price"].to_numpy()

    @property
    def visible(self) -> Flags:
        return self.items.visible

    @cached_property
    def table(self) -> ItemTable:
        scored = {name: own for name, own in self.vectors.items() if name != FOR_SEARCH}
        return ItemTable(self.items, scored, np.arange(len(self.items)), self.model.rules)

    def __getitem__(self, rows: Rows | list[int] | slice) -> ItemList:
        return ItemList(self.table, np.array(rows, np.intp) if isinstance(rows, list) else rows)

    def with_new(self, new: Items, stored: Rows = NO_ROWS) -> ItemList:
        """Items that are not stored, after any that are."""
        frame = pl.concat([self.frame[stored], new.frame], how="diagonal")
        vectors = stack([self[stored].vectors, self.model.embed(new)])
        rows = np.append(stored, np.full(len(new), NOT_STORED))
        return ItemList(ItemTable(Items(frame, new.photos), vectors, rows, self.model.rules))

    @cached_property
    def ranked_slots(self) -> list[str]:
        """The slots that the model ranks and the catalogue has items in."""
        held = (slot for slot in ALL_SLOTS if self.slot_size(slot))
        return [slot for slot in held if slot in self.model.slots and slot != OTHER]

    def slot_of(self, row: int) -> str:
        return ALL_SLOTS[self.items.slots[row]]

    def span(self, slot: str) -> slice:
        """The rows of a slot, which lie side by side."""
        return self.items.spans[SLOT_CODES[slot]]

    def slot_size(self, slot: str) -> int:
        return self.span(slot).stop - self.span(slot).start

    def rows_in(self, slot: str, wanted: Flags) -> Rows:
        """The rows of a slot that are wanted, given a flag for every item."""
        return self.span(slot).start + np.flatnonzero(wanted[self.span(slot)])

    def named(self, name: str) -> Rows:
        """The row of an id or of a variant's SKU, or the rows of a style's handle; or none."""
        if (row := self._rows.get(name)) is not None:
            return np.array([row])
        names, rows = self._other_names
        return rows[bisect_left(names, name) : bisect_right(names, name)]

    def has(self, name: str) -> bool:
        return len(self.named(name)) > 0

    def is_handle(self, name: str) -> bool:
        return name not in self._rows and bool((self.frame["group"] == name).any())

    def row(self, name: str) -> int:
        """One row for a name. A handle stands for its first visible colourway."""
        if (row := self._rows.get(name)) is not None:  # the usual case needs no array
            return row
        if not len(rows := self.named(name)):
            raise UnknownItemError(
                f"There is no item {name!r}: `goeswith items DIR` lists the ids."
            )
        return int(rows[np.argmax(self.visible[rows])])

    def rows(self, names: Iterable[str]) -> Rows:
        return np.array([self.row(name) for name in names], np.intp)

    def id_of(self, name: str) -> str:
        """The id that a name stands for, or the name itself if the catalogue has no such item."""
        return self.ids[self.row(name)] if self.has(name) else name

    def scores(self, queries: ItemList, candidates: ItemList, *, lead: bool = True) -> Scores:
        """[queries, candidates]: the model's scores, with what saved and rejected looks add.

        Without `lead`, a saved pair gains no more than the pairs that are just like it.
        """
        if (candidates.slots[1:] < candidates.slots[:-1]).any():
            order = np.argsort(candidates.slots, kind="stable")
            return self.scores(queries, candidates[order], lead=lead)[:, np.argsort(order)]
        if not (len(queries) and len(candidates)):
            return np.zeros((len(queries), len(candidates)), np.float32)
        asked, runs = queries.by_slot(), candidates.runs
        scores = self.model.score_slots(queries.vectors, asked, candidates.vectors, runs)
        for (_, rows), (_, run) in product(asked, runs) if self.decisions.looks else ():
            block = queries[rows], candidates[run], scores[rows, run]
            scores[rows, run] += sum(self.opinions.terms(*block, lead=lead).values())
        return scores

    def outfit_scores(self, outfits: Sequence[Rows], candidates: Rows) -> Scores:
        """[outfits, candidates]: the mean of each outfit's items' scores."""
        offered = self[candidates]
        scores = np.empty((len(outfits), len(offered)), np.float32)
        step = max(1, BLOCK_PAIRS // max(1, len(offered) * max(map(len, outfits), default=1)))
        for start in range(0, len(outfits), step):
            block = outfits[start : start + step]
            rows, place = np.unique(np.concatenate(block), return_inverse=True)
            each = self.scores(self[rows], offered)[place]
            sizes = np.array([len(outfit) for outfit in block])
            sums = np.add.reduceat(each, sizes.cumsum() - sizes)
            scores[start : start + step] = sums / sizes[:, None]
        return scores

    @cached_property
    def scale(self) -> ScoreScale:
        """The model's own, or else one that is measured on pairs of items of different slots."""
        if self.model.scale:
            return self.model.scale
        samples = {
            SLOT_CODES[slot]: self[self.span(slot)][:: 1 + self.slot_size(slot) // SCALE_SAMPLE]
            for slot in self.ranked_slots
        }
        blocks = [
            self.model.score(samples[a].vectors, a, samples[b].vectors, b).ravel()
            for a, b in combinations(samples, 2)
        ]
        scores = np.concatenate(blocks or [np.zeros(1, np.float32)])
        return ScoreScale(float(np.median(scores)), float(scores.std()) or 1.0)

    @cached_property
    def _likeness(self) -> SlotLikeness:
        return SlotLikeness(self.model, self[:])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    @cached_property
    def _other_names(self) -> tuple[pl.Series, Rows]:
        """The handles and variants' SKUs in order, and the row that each names."""
        both = pl.concat_list("group", pl.col("^_names$").fill_null([]))
        names = self.frame.select(name=both).with_row_index()
        names = names.explode("name").drop_nulls().unique().sort("name", "index").rechunk()
        rows = names["index"].to_numpy().astype(np.intp)
        rows.flags.writeable = False
        return names["name"], rows


OfIndex = Callable[Concatenate[ItemIndex, P], T]


def cached_for_items(function: OfIndex[P, T]) -> OfIndex[P, T]:
    """Keep a function's results until the catalogue or the model changes.

    Its first argument is the index, the others are hashable, and it reads no decision.
    """
    return _cached(function, lambda index: index.item_cache)


def cached_for_decisions(function: OfIndex[P, T]) -> OfIndex[P, T]:
    """Likewise, for results that also change with what people decide."""
    return _cached(function, lambda index: index.decision_cache)


def _cached(function: OfIndex[P, T], cache_of: Callable[[ItemIndex], Cache]) -> OfIndex[P, T]:
    @wraps(function)
    def cached(index: ItemIndex, /, *args: P.args, **kwargs: P.kwargs) -> T:
        cache, key = cache_of(index), (*args, *kwargs.items())
        try:
            return cache[function][key]
        except KeyError:
            result = function(index, *args, **kwargs)
        if len(cache.setdefault(function, {})) >= MAX_CACHED:
            cache[function] = {}
        cache[function][key] = result
        return result

    return cached
