"""Candidates for every item of the catalogue, as an export needs them.

Where two slots make too many pairs to score, each item takes its best from a search. Items
that are alike take much the same, so a few at a time are scored in full against all that they took.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import SLOT_CODES, open_slots
from goeswith.index import steering
from goeswith.index.decisions import KEEP_TO
from goeswith.index.item_index import BLOCK_PAIRS, ItemIndex, cached_for_items
from goeswith.index.item_list import Flags
from goeswith.models.approximate import Search
from goeswith.recommend.candidates import Candidates, best_among, retrieve
from goeswith.recommend.constraints import allowed_for, same_wearer
from goeswith.recommend.request import Request

# Every pair is scored if two slots make at most MANY_PAIRS, or the partners are at most FEW_ITEMS.
MANY_PAIRS, FEW_ITEMS = 20_000_000, 3000
BATCH, GROUP = 1024, 64  # a group is scored in full together
SAMPLED_QUERIES = 400  # from so many, a search learns what it will be asked


@dataclass(frozen=True)
class Batch:
    request: Request  # for some items of one slot, separately
    slots: list[str]  # of their partners
    searched: list[str]  # those of the slots that are too large to score whole

    def candidates(self, slot: str, k: int) -> Candidates:
        """Each item's best k partners in a slot."""
        request, count = self.request, len(self.request.anchors)
        rows = np.full((count, k), request.index.span(slot).start)
        scores = np.full((count, k), -np.inf, np.float32)
        strategy = _searched if slot in self.searched else _whole
        for part, found in strategy(request, slot, k):
            width = found.rows.shape[1]
            rows[part, :width], scores[part, :width] = found
        return Candidates(rows, scores)


def batches(index: ItemIndex, eligible: Flags, slots: list[str], wanted: Flags) -> Iterator[Batch]:
    """Each of the `wanted` items that can have partners in these slots."""
    for own in index.ranked_slots:
        rows = index.rows_in(own, wanted)
        partners = [slot for slot in open_slots([own]) if slot in slots]
        least = max(FEW_ITEMS, MANY_PAIRS / max(1, len(rows)))
        searched = [s for s in partners if index.model.searchable and index.slot_size(s) > least]
        for alike in _alike(index, own, rows) if searched and len(rows) else [rows]:
            for part in _parts(len(alike) if partners else 0, BATCH):
                request = Request(index, index[alike[part]], eligible, separately=True)
                yield Batch(request, partners, searched)


def _whole(request: Request, slot: str, k: int) -> Iterator[tuple[slice, Candidates]]:
    step = max(16, BLOCK_PAIRS // request.index.slot_size(slot))
    for part in _parts(len(request.anchors), step):
        yield part, retrieve(replace(request, anchors=request.anchors[part]), [slot], k)[slot]


def _searched(request: Request, slot: str, k: int) -> Iterator[tuple[slice, Candidates]]:
    index, anchors = request.index, request.anchors
    search, whole = _search(index, slot), index[index.span(slot)]
    own = SLOT_CODES[anchors.slot_names[0]]
    # The search need only leave out most of what is not allowed: `best_among` checks each pair.
    allowed = same_wearer(anchors[:1], whole, request.wearers[:1])[0]
    allowed &= request.eligible[whole.positions]
    for part in _parts(len(anchors), GROUP):
        group, offered = replace(request, anchors=anchors[part]), allowed
        if index.decisions.steers(KEEP_TO):  # no other decision leaves out more than a few
            offered = allowed_for(group, whole)
        # A list is filled up from what the others take.
        found = search.best(group.anchors.vectors, own, k // 2, offered)
        chosen = steering.preferred(index).of(group.anchors.rows)
        chosen = [row for row in chosen if index.slot_of(row) == slot]
        rows = np.union1d(whole.rows[found], np.array(chosen, np.intp))
        yield part, best_among(group, index[rows], k)


def _alike(index: ItemIndex, slot: str, rows: Rows) -> list[Rows]:
    """A slot's rows, apart by what they may be worn with, and then in order of likeness."""
    # A score is the same either way round, so items that are alike as partners ask alike too.
    order = _search(index, slot).order + index.span(slot).start
    items = index[rows := order[np.isin(order, rows)]]
    kinds = pl.DataFrame(np.column_stack([items.wearers, *items.never_sides.swapaxes(0, 1)]))
    kinds = kinds.with_columns(person=items.people)
    parts = kinds.with_columns(row=rows).partition_by(kinds.columns, maintain_order=True)
    return [part["row"].to_numpy() for part in parts]


@cached_for_items
def _search(index: ItemIndex, slot: str) -> Search:
    others = [own for own in index.ranked_slots if own != slot] or [slot]
    step = 1 + sum(map(index.slot_size, others)) // SAMPLED_QUERIES
    probes = []
    for own in others:
        sample = index[index.span(own)][:: min(step, 1 + index.slot_size(own) // 32)]
        probes.append(index.model.probes(sample.vectors, SLOT_CODES[own], SLOT_CODES[slot]))
    whole = index[index.span(slot)]
    return Search.of(index.model, SLOT_CODES[slot], whole.vectors, np.vstack(probes))


def _parts(count: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, count, step)]
