"""Rate an outfit against others of the catalogue, name its faults, and find its weakest piece."""

import math
from functools import cache, partial

import numpy as np

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import SLOT_CODES
from goeswith.catalog.wearers import fit_one_wearer, one_wearer
from goeswith.errors import GoeswithError
from goeswith.index.decisions import Decisions
from goeswith.index.item_index import ItemIndex, cached_for_decisions, cached_for_items
from goeswith.index.item_list import NOT_STORED, Flags, ItemList
from goeswith.index.traits import NO_COLOUR
from goeswith.knowledge.prior import OPTIONAL
from goeswith.models.base import Scores
from goeswith.recommend import constraints, look_costs, reasons, rerank
from goeswith.recommend.candidates import retrieve
from goeswith.recommend.lists import as_matches
from goeswith.recommend.looks import missing_slots, score_of
from goeswith.recommend.request import Request
from goeswith.recommend.results import Match, Rating, Reason
from goeswith.recommend.selection import at

SAMPLE_ITEMS, SAMPLE_OUTFITS = 256, 1500
# Each piece of a sampled outfit is the best of so many drawn: from no care at all to the most.
CARE = (1, 1, 1, 1, 2, 2, 4, 16, 64, 256)
BLUR = 0.2  # of the sample's standard deviation, so that any change of score moves the percentile
# The share of the percentile that is left after a slot is found missing, or a pair to clash.
LEFT_AFTER = {"top": 0.3, "bottom": 0.3, "shoes": 0.8, "focal point": 0.7}
LEFT_AFTER_A_CLASH = 0.35
UNUSUAL = -1.5  # the log-odds below which an optional piece costs a look


def rate(index: ItemIndex, pieces: ItemList, eligible: Flags) -> Rating:
    if len(pieces) < 2:
        raise GoeswithError("An outfit needs two items or more to be rated: add another.")
    pieces = pieces[np.lexsort((pieces.rows, pieces.slots))]
    constraints.check_slots(pieces)
    # A look is as good as it is, whoever has saved or rejected it.
    impartial, ids, count = _without_decisions(index), pieces.ids, math.comb(len(pieces), 2)
    pairs, rivals = np.triu(_look_scores(impartial, pieces, pieces), 1), _rivals(index, pieces)
    score = float(pairs.sum()) / count - _whole_look_costs(pieces)
    clashes, missing = reasons.clashes(pieces), missing_slots(index, pieces)
    percentile = _percentile(score, rivals, [*missing, *(clash.name for clash in clashes)])
    blame = [-sum(item in clash.ids for clash in clashes) for item in ids]
    fits = list(zip(blame, pairs.sum(axis=0) + pairs.sum(axis=1), strict=True))

    def with_swap(position: int) -> tuple[float, Match | None]:
        """The percentile with the best other piece in this one's place, and that piece."""
        if not (swap := _best_swap(index, pieces, position, eligible)):
            return -np.inf, None
        lost = float(pairs[position].sum() + pairs[:, position].sum())
        gained = np.delete(_look_scores(impartial, pieces, index[[index.row(swap.id)]]), position)
        after = score + (float(gained.sum()) - lost) / count
        faults = [*missing, *(clash.name for clash in clashes if ids[position] not in clash.ids)]
        return _percentile(after, rivals, faults), swap

    # In an outfit of two, both pieces fit alike: the weaker is the one with the better swap.
    swaps = {position: with_swap(position) for position, fit in enumerate(fits) if fit == min(fits)}
    weakest = max(swaps, key=lambda position: swaps[position][0])
    better, swap = swaps[weakest] if swaps[weakest][0] > percentile + 1e-4 else (None, None)
    lacks = [Reason("missing", slot, f"Missing: it has no {slot}") for slot in missing]
    explanation = cache(partial(reasons.explain_look, impartial, pieces))
    return Rating(
        percentile=round(percentile, 2),
        score=score_of(impartial, pieces),
        weakest=ids[weakest],
        swap=swap,
        percentile_after_swap=None if better is None else round(better, 2),
        missing=missing,
        clashes=clashes,
        reasons=lambda: [*lacks, *clashes] or explanation().reasons,
        terms=lambda: explanation().terms,
    )


@cached_for_items
def _without_decisions(index: ItemIndex) -> ItemIndex:
    return index.with_decisions(Decisions())


def _look_scores(index: ItemIndex, first: ItemList, second: ItemList) -> Scores:
    """Each pair's score as the look builder counts it."""
    scores = index.scale.standardised(index.scores(first, second))
    return scores - look_costs.colour_costs(index, first.traits, second.traits)


def _whole_look_costs(pieces: ItemList) -> float:
    """What no pair shows: a look all of one colour, and a piece that such clothes seldom have."""
    colours, slots = set(pieces.traits.colours.tolist()), pieces.slot_names
    cost = look_costs.ALL_ONE_COLOUR * (
        len(pieces) > 2 and len(colours) == 1 and NO_COLOUR not in colours
    )
    clothes = pieces[np.flatnonzero(pieces.slots <= SLOT_CODES["dress"])]
    for slot in set(slots) & set(OPTIONAL) if len(clothes) else ():
        odds = clothes.table.odds_of_wearing[slot][clothes.positions].mean()
        cost += max(0, UNUSUAL - odds)
    return cost / (len(pieces) - 1)


def _percentile(score: float, rivals: Scores, faults: list[str]) -> float:
    ahead = (score - rivals) / (BLUR * rivals.std() + 1e-3)
    left = np.prod([LEFT_AFTER.get(fault, LEFT_AFTER_A_CLASH) for fault in faults])
    return float(50 * (1 + (ahead / np.hypot(1, ahead)).mean()) * left)


def _best_swap(index: ItemIndex, pieces: ItemList, position: int, eligible: Flags) -> Match | None:
    """The best other piece for one place, among those that clash with none of the rest."""
    rest, slot = pieces[np.delete(np.arange(len(pieces)), position)], pieces.slot_names[position]
    span, others = index.span(slot), eligible.copy()
    others[pieces.rows[pieces.rows != NOT_STORED]] = False
    offered = index[span].traits
    others[span] &= ~(rest.traits.compete_with(offered) | rest.traits.clash_with(offered)).any(
        axis=0
    )
    request = Request(index, rest, others, for_look=True)
    (rows,), (scores,) = found = retrieve(request, [slot], 1)[slot]
    if not len(rows):
        return None
    best = (index.scale.standardised(scores) - rerank.colour_costs(request, found)).argmax(axis=1)
    return as_matches(index, rest, rows[best], scores[best])[0]


def _rivals(index: ItemIndex, pieces: ItemList) -> Scores:
    wearer = int(np.bitwise_and.reduce(one_wearer(pieces.wearers)))
    held = tuple(slot for slot in pieces.slot_names if index.rows_in(slot, index.visible).size)
    return _sampled_scores(index, wearer, held)


@cached_for_decisions
def _sampled_scores(index: ItemIndex, wearer: int, slots: tuple[str, ...]) -> Scores:
    """The scores of a fixed sample of outfits with these slots, for this wearer.

    Nearly any outfit beats random ones, so these are put together with more or less care.
    """
    rng, each = np.random.default_rng(0), np.arange(SAMPLE_OUTFITS)
    wearable = index.visible & fit_one_wearer(index.table.wearers & np.uint32(wearer))
    care = np.resize(CARE, SAMPLE_OUTFITS)[:, None]
    worn: list[tuple[ItemList, Rows]] = []  # each slot's sample, and each outfit's pick of it
    totals = np.zeros(SAMPLE_OUTFITS, np.float32)
    for slot in slots:
        if not len(rows := index.rows_in(slot, wearable)):
            rows = index[index.span(slot)].rows
        sample = index[rng.permutation(rows)[:SAMPLE_ITEMS]]
        gains = np.zeros((SAMPLE_OUTFITS, len(sample)), np.float32)
        for earlier, picks in worn:
            gains += _look_scores(_without_decisions(index), earlier, sample)[picks]
        drawn = rng.integers(len(sample), size=(SAMPLE_OUTFITS, max(CARE)))
        tried = at(gains, drawn)
        best = np.where(np.arange(max(CARE)) < care, tried, -np.inf).argmax(axis=1)
        worn.append((sample, drawn[each, best]))
        totals += tried[each, best]
    return totals / np.float32(max(1, math.comb(len(slots), 2)))
