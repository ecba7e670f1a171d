"""Stage 3 of the path: find the items that the constraints allow, and score them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS
from goeswith.index import steering
from goeswith.index.item_index import ItemIndex, cached_for_items
from goeswith.index.item_list import ItemList
from goeswith.models.base import Scores
from goeswith.recommend.constraints import allowed_for
from goeswith.recommend.look_costs import colour_costs
from goeswith.recommend.request import Request
from goeswith.recommend.selection import at, top_k

PASS_COST = 2500  # a pass of scoring takes as long to set up as so many items take to score


class Candidates(NamedTuple):
    """Each is [questions, candidates]. A question with too few is padded with scores of -inf."""

    rows: Rows
    scores: Scores  # the mean over the question's anchors, or 0 if it has none


def retrieve(request: Request, slots: Iterable[str], k: int) -> dict[str, Candidates]:
    """Each slot's allowed items: all of them, or the best k for each of separate anchors."""
    index = request.index
    if request.separately:
        return {slot: best_among(request, _items_of(index, slot, slot), k) for slot in slots}
    found = {}
    for together in _passes(index, slots):
        rows, scores = _scored(request, together)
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


def _passes(index: ItemIndex, slots: Iterable[str]) -> list[list[str]]:
    """Neighbouring slots are scored in one pass, which costs less even with a few items between."""
    passes: list[list[str]] = []
    for slot in sorted(slots, key=ALL_SLOTS.index):
        last = passes[-1][-1] if passes else None
        if last and index.span(slot).start - index.span(last).stop < PASS_COST:
            passes[-1].append(slot)
        else:
            passes.append([slot])
    return passes


def _scored(request: Request, slots: list[str]) -> tuple[Rows, Scores]:
    index, anchors = request.index, request.anchors
    items = _items_of(index, slots[0], slots[-1])
    allowed = allowed_for(request, items)[0]
    positions = np.flatnonzero(allowed)
    if not len(anchors):
        return items.rows[positions], np.zeros(len(positions), np.float32)
    if 4 * len(positions) > len(items):  # scoring the rest costs less than copying these
        return items.rows[positions], _mean(index.scores(anchors, items))[positions]
    return items.rows[positions], _mean(index.scores(anchors, items[positions]))


@cached_for_items
def _items_of(index: ItemIndex, first_slot: str, last_slot: str) -> ItemList:
    return index[index.span(first_slot).start : index.span(last_slot).stop]


def _mean(scores: Scores) -> Scores:
    return scores[0] if len(scores) == 1 else scores.mean(axis=0)
