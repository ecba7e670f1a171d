"""The pieces that a search for looks chooses from: a short list for each slot, and their pairs."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import CORES, SLOT_CODES, open_slots
from goeswith.catalog.wearers import Wearers, of_world
from goeswith.catalog.worlds import SWIM
from goeswith.errors import GoeswithError
from goeswith.index import steering
from goeswith.index.item_list import Flags, ItemList
from goeswith.index.traits import NO_COLOUR, Colours
from goeswith.knowledge import harmony
from goeswith.knowledge.attributes import Values
from goeswith.models.base import Scores
from goeswith.recommend import constraints, rerank
from goeswith.recommend.candidates import Candidates, retrieve
from goeswith.recommend.pair_tables import PairTables
from goeswith.recommend.request import Request
from goeswith.recommend.selection import at, top_k

# A position that stands for no piece. Every array over the pool has a last entry for it, which
# adds nothing to any sum.
NONE = -1
RETRIEVED = 100  # candidates of each slot, at least, from which its short list is chosen
TIE_BREAK = 0.06  # with no anchor to score against, noise of this size chooses among equals
SURELY_A_SET = 0.5
CENT = 1e-6


@dataclass(frozen=True)
class Pool:
    """Looks are arrays of positions in `pieces`."""

    request: Request
    pieces: ItemList
    anchors: Rows  # [questions, anchors of each]
    cores: list[list[str]]  # what is left of top and bottom, and of a dress: a look gets one
    extras: dict[str, Flags]  # and then these. For each question: is it needed, or only optional?
    options: dict[str, Rows]  # [questions, options] for each slot, padded with NONE
    adjustments: Scores  # [questions, pieces], from the rerank stage

    @classmethod
    def gather(cls, request: Request, size: int) -> "Pool":
        """With the best `size` candidates of each slot, and some more for variety."""
        index, request = request.index, narrowed(request)
        cores, extras = _slots_to_fill(request)
        found = retrieve(request, [*chain(*cores), *extras], max(size, RETRIEVED))
        adjusted = {slot: rerank.adjustments(request, own) for slot, own in found.items()}
        chosen = {slot: _short_list(request, found[slot], adjusted[slot], size) for slot in found}
        listed = {slot: _at(found[slot].rows, chosen[slot], NONE) for slot in found}
        anchors = request.anchors.rows[request.questions]
        rows = np.unique(np.hstack([anchors, *listed.values()]))
        rows = rows[rows != NONE]
        options, adjustments = {}, np.zeros((len(anchors), len(rows) + 1), np.float32)
        questions = np.arange(len(anchors))[:, None]
        for slot, own in listed.items():
            options[slot] = np.where(own == NONE, NONE, rows.searchsorted(own))
            adjustments[questions, options[slot]] = _at(adjusted[slot], chosen[slot], 0)
        return cls(
            request, index[rows], rows.searchsorted(anchors), cores, extras, options, adjustments
        )

    @cached_property
    def pairs(self) -> PairTables:
        return PairTables(self.request, self.pieces, self.anchors)

    @cached_property
    def colours(self) -> Colours:
        return np.append(self.pieces.traits.colours, np.int8(NO_COLOUR))

    def odds_of_wearing(self, slot: str, looks: Rows) -> Values:
        """For each look, the log-odds that such tops, bottoms or dresses are worn with a slot."""
        core = np.append(self.pieces.slots <= SLOT_CODES["dress"], False)[looks]
        odds = np.append(self.request.index.table.odds_of_wearing[slot][self.pieces.rows], 0)
        return (odds[looks] * core).sum(axis=-1) / core.sum(axis=-1).clip(1)

    @cached_property
    def wearers(self) -> Wearers:
        return np.append(self.pieces.wearers, ~np.uint32(0))

    @cached_property
    def leanings(self) -> Values:
        leanings = self.pieces.traits.leanings
        leanings = np.vstack([leanings, np.zeros(leanings.shape[1], leanings.dtype)])
        if self.request.day.degrees is not None:  # the temperature overrules an anchor's season
            leanings[self.anchors, harmony.SEASON] = 0
        return leanings

    @cached_property
    def prices(self) -> NDArray[np.float64]:
        return np.append(self.request.index.prices[self.pieces.rows], 0)

    @cached_property
    def other_halves(self) -> Rows:
        """For each question, the piece that makes a set with an anchor, or NONE.

        It counts only if it is also the best match, since that is what `match` puts first.
        """
        model, questions = self.request.index.model, np.arange(len(self.anchors))
        if not self.anchors.size or [len(core) for core in self.cores] != [1]:
            return np.full(len(questions), NONE)
        (slot,) = self.cores[0]
        main, options = self.anchors.min(axis=1), self.options[slot]  # clothes have the first rows
        self.pairs.prepare(main, slot)
        scores = np.where(options == NONE, -np.inf, self.pairs.scores[main[:, None], options])
        best = options[questions, scores.argmax(axis=1)]
        own, other = self.pieces[main], self.pieces[best]
        sets = model.matching_sets(own.vectors, int(own.slots[0]), other.vectors, SLOT_CODES[slot])
        return np.where(sets is not None and sets.diagonal() >= SURELY_A_SET, best, NONE)

    def holding(self, looks: list[frozenset[int]]) -> Flags:
        """[pieces, looks]: the pieces of each of these looks that the pool holds whole."""
        rows = set(self.pieces.rows.tolist())
        whole = [look for look in looks if look <= rows]
        held = np.zeros((len(rows) + 1, len(whole)), np.bool_)
        for number, look in enumerate(whole):
            held[self.pieces.rows.searchsorted(list(look)), number] = True
        return held


def narrowed(request: Request) -> Request:
    """The request, with only those items eligible that suit its day and fit its budget."""
    index, anchors = request.index, request.anchors
    suited = constraints.suited_to_looks(index, request.day, anchored=len(anchors) > 0)
    if request.budget is not None:
        if np.isnan(spent := index.prices[anchors.rows].sum()):
            raise GoeswithError("A budget needs prices, and one of these items has none: add it.")
        suited = suited & (index.prices <= request.budget - spent + CENT)
    return replace(request, eligible=request.eligible & suited, for_look=True)


def _slots_to_fill(request: Request) -> tuple[list[list[str]], dict[str, Flags]]:
    """The `cores` and the `extras` of a `Pool`."""
    ranked, needed = request.index.ranked_slots, np.ones(len(request.questions), np.bool_)
    if request.slots is not None:
        return [[]], {slot: needed for slot in request.slots if slot in ranked}
    worn = request.anchors.slot_names
    free = [slot for slot in open_slots(worn) if slot in ranked]
    cores = [[slot for slot in core if slot not in worn] for core in CORES]
    cores = [core for core in cores if set(core) <= set(free)]
    if request.extras is not None:
        return cores, {slot: needed for slot in request.extras if slot in free}
    if request.day.activity == "lounge" and any(cores):  # at home, the clothes are the look
        return cores, {}
    # Swimwear's outerwear is a cover-up, which no heat rules out.
    swimming = of_world(request.wearers, SWIM)[request.questions].sum(axis=1) > 0
    coat = swimming | bool(request.day.needs_coat)
    extras = {"shoes": needed, "outerwear": coat, "bag": ~needed, "accessory": ~needed}
    if request.day.needs_coat is False and not coat.any():
        del extras["outerwear"]
    return cores, {slot: need for slot, need in extras.items() if slot in free}


def _short_list(request: Request, candidates: Candidates, adjustments: Scores, size: int) -> Rows:
    """[questions, options]: positions among the candidates, padded with NONE."""
    index, (rows, scores) = request.index, candidates
    if not rows.size:
        return np.full((len(rows), 1), NONE)
    values, traits = index.scale.standardised(scores) + adjustments, index.table.traits
    values -= rerank.colour_costs(request, candidates)
    if not len(request.anchors):
        values += TIE_BREAK * rerank.noise(request, rows)
    chosen, questions = list[Rows](), np.arange(len(rows))[:, None]

    def take(count: int, among: Flags | None = None, by: NDArray[Any] | None = None) -> None:
        """What is taken loses its value, so that it is not taken twice."""
        order = values if by is None else np.where(np.isfinite(values), by, -np.inf)
        order = order if among is None else np.where(among, order, -np.inf)
        best = top_k(order, count) if count > 1 else order.argmax(axis=1)[:, None]
        real = np.isfinite(at(order, best))
        values[questions, best] = np.where(real, -np.inf, at(values, best))
        chosen.append(np.where(real, best, NONE))

    take(size)
    colours = traits.colours.take(rows)
    take(size // 2, colours != at(colours, chosen[0][:, :1]))
    # The best may all clash with the best of another slot. A plain piece clashes with nothing.
    take(max(1, size // 4), traits.plain.take(rows))
    if len(request.anchors):  # the very best match may be the other half of a set
        take(1, scores == scores.max(axis=1, keepdims=True))
    elif pins := steering.pinned(index):
        take(size, np.isin(rows, pins.of(index.table.rows)))
    if request.budget is not None:  # the best may be too dear together
        prices = index.prices[rows]
        take(size, prices <= np.quantile(prices, 1 / 3))
        take(max(1, size // 2), by=-prices)
    return np.hstack(chosen)


def _at(values: NDArray[Any], positions: Rows, none: int) -> NDArray[Any]:
    """The values at these positions of each question, and `none` for NONE."""
    if not values.size:
        return np.full(positions.shape, none, values.dtype)
    return np.where(positions == NONE, none, at(values, positions))
