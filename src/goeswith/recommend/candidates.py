"""Stage 3 of the path: find the items that the constraints allow, and score them.

A slot of usual size is scored whole. In a very large one, an approximate search first narrows it.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS, SLOT_CODES
from goeswith.index import steering
from goeswith.index.item_index import ItemIndex, cached_for_items
from goeswith.index.item_list import Flags, ItemList
from goeswith.models.approximate import Probes, Search
from goeswith.models.base import Scores, take
from goeswith.recommend.constraints import allowed_for
from goeswith.recommend.look_costs import colour_costs
from goeswith.recommend.request import Request
from goeswith.recommend.selection import at, top_k

LARGE, FEW = 50_000, 4000  # a slot of LARGE items is searched, unless only FEW of them are allowed
SEARCH_DEPTH = 400  # so many of a search's best are scored, and ten more for each that is wanted
PASS_COST = 2500  # a pass of scoring takes as long to set up as so many items take to score
SAMPLED_QUERIES = 400  # from so many, a search learns what it will be asked


class Candidates(NamedTuple):
    """Each is [questions, candidates]. A question with too few is padded with scores of -inf."""

    rows: Rows
    scores: Scores  # the mean over the question's anchors, or 0 if it has none


def retrieve(
    request: Request, slots: Iterable[str], k: int, *, exact: bool = False
) -> dict[str, Candidates]:
    """Each slot's allowed items: all of them, or at least those that should hold the best k."""
    index = request.index
    if request.separately:
        return {slot: best_among(request, _items_of(index, slot, slot), k) for slot in slots}
    found = {}
    for together in _passes(index, slots):
        rows, scores = _scored(request, together, k, exact)
        for slot in together:
            span = index.span(slot)
            start, stop = rows.searchsorted((span.start, span.stop)).tolist()
            found[slot] = Candidates(rows[None, start:stop], scores[None, start:stop])
    return found


def best_among(request: Request, items: ItemList, k: int) -> Candidates:
    """For each of a request's separate anchors, the best k of some items of one slot."""
    index, anchors = request.index, request.anchors
    allowed, scores = allowed_for(request, items), index.scores(anchors, items)
    scores[~allowed] = -np.inf
    order = scores
    if request.for_look:  # or the best might all be of the anchor's colour
        costs = colour_costs(index, anchors.traits, items.traits, request.colour_cost)
        order = scores - index.scale.unit * costs
    if preferred := steering.preferred(index):  # these are wanted whatever they score
        order = np.where(allowed & preferred.between(anchors.rows, items.rows), np.inf, order)
    best = top_k(order, k)
    return Candidates(items.rows[best], at(scores, best))


def is_large(index: ItemIndex, slot: str) -> bool:
    return index.model.searchable and index.slot_size(slot) >= LARGE


@cached_for_items
def approximate_search(index: ItemIndex, slot: str) -> Search:
    """The search over a slot's items, for a model that is `searchable`."""
    others = [own for own in index.ranked_slots if own != slot] or [slot]
    step = 1 + sum(map(index.slot_size, others)) // SAMPLED_QUERIES
    probes = []
    for own in others:
        sample = index[index.span(own)][:: min(step, 1 + index.slot_size(own) // 32)]
        probes.append(index.model.probes(sample.vectors, SLOT_CODES[own], SLOT_CODES[slot]))
    whole = index[index.span(slot)]
    return Search.of(index.model, SLOT_CODES[slot], whole.vectors, len(whole), np.vstack(probes))


def _passes(index: ItemIndex, slots: Iterable[str]) -> list[list[str]]:
    """Neighbouring slots are scored in one pass, which costs less even with a few items between."""
    passes: list[list[str]] = []
    for slot in sorted(slots, key=ALL_SLOTS.index):
        last = passes[-1][-1] if passes else None
        if (
            last
            and index.span(slot).start - index.span(last).stop < PASS_COST
            and not (is_large(index, last) or is_large(index, slot))
        ):
            passes[-1].append(slot)
        else:
            passes.append([slot])
    return passes


def _scored(request: Request, slots: list[str], k: int, exact: bool) -> tuple[Rows, Scores]:
    index, anchors = request.index, request.anchors
    items = _items_of(index, slots[0], slots[-1])
    allowed = allowed_for(request, items)[0]
    positions = np.flatnonzero(allowed)
    if not len(anchors):
        return items.rows[positions], np.zeros(len(positions), np.float32)
    exact = exact or bool(request.day.words)  # the search knows nothing of those
    if is_large(index, slots[0]) and not exact and len(positions) > FEW:
        positions = _approximate_best(request, slots[0], allowed, k)
    elif 4 * len(positions) > len(items):  # scoring the rest costs less than copying these
        return items.rows[positions], _mean(index.scores(anchors, items))[positions]
    return items.rows[positions], _mean(index.scores(anchors, items[positions]))


def _approximate_best(request: Request, slot: str, allowed: Flags, k: int) -> Rows:
    """Positions in the slot: the approximate best, and the partners that people chose."""
    index, anchors = request.index, request.anchors
    search, span = approximate_search(index, slot), index.span(slot)
    each = [search.probes(take(anchors.vectors, own), code) for code, own in anchors.by_slot()]
    masks = [allowed]
    if request.for_look:
        masks.append(allowed & ~anchors.traits.share_colour_with(index[span].traits).any(axis=0))
    best = np.concatenate([search.best(Probes.mean(each), SEARCH_DEPTH + 10 * k, m) for m in masks])
    chosen = [*request.pins, *steering.preferred(index).of(anchors.rows)]
    positions = np.array([r - span.start for r in chosen if index.slot_of(r) == slot], np.intp)
    return np.union1d(best, positions[allowed[positions]])


@cached_for_items
def _items_of(index: ItemIndex, first_slot: str, last_slot: str) -> ItemList:
    return index[index.span(first_slot).start : index.span(last_slot).stop]


def _mean(scores: Scores) -> Scores:
    return scores[0] if len(scores) == 1 else scores.mean(axis=0)
