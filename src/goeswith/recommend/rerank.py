"""Stage 4 of the path: what moves a candidate up or down, while its score stays as it is.

Every adjustment is in standard deviations of the scores, so that it holds for any model.
"""

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.bodies import REGULAR
from goeswith.catalog.outfits import Rows
from goeswith.catalog.sizes import sold_out_share
from goeswith.catalog.wearers import ANY_RANGE, BIT
from goeswith.index import steering
from goeswith.index.decisions import BOOST
from goeswith.index.item_index import ItemIndex, cached_for_items
from goeswith.index.traits import Traits
from goeswith.knowledge.day import Day
from goeswith.models.base import Scores
from goeswith.recommend import look_costs
from goeswith.recommend.boost_columns import boosts
from goeswith.recommend.candidates import Candidates
from goeswith.recommend.constraints import suitability
from goeswith.recommend.request import Request
from goeswith.recommend.selection import at

SOLD_OUT_SIZES = 0.25  # the penalty for an item with next to no size left
MAX_BOOST = 1.0  # what all boosts together can add
AVOIDED = 6.0  # the penalty for the first piece that was passed over; the last has twice that
UNKNOWN_KIND = 1.2  # such a piece cannot be checked for clashes: a shoe may be a slipper
OTHER_RANGE = 6.0  # where any range would do, as on a page of shoes, a look is of the regular one
CLASH = 4.0  # in a list, which keeps its length; a look holds no clash at all
PROVEN = 4.0  # only a set, or a pair that is often chosen, scores so much, and then is no clash
FIRST = 1000.0  # a pinned or saved partner gains at least this, so that nothing overtakes it


def adjustments(request: Request, candidates: Candidates) -> Scores:
    """[questions, candidates]: what to add to each standardised score."""
    index, rows = request.index, candidates.rows
    total = -_size_penalties(index)[rows]
    if request.for_look:
        total += _fit_for_look(index, request.day, len(request.anchors) > 0)[rows]
        if _only_of_other_ranges(index).any():
            total -= OTHER_RANGE * _of_other_range(request, candidates)
    else:
        anchors, offered = _traits(request, candidates)
        unproven = index.scale.standardised(candidates.scores) < PROVEN
        total -= np.float32(CLASH) * (anchors.clash_with(offered).any(axis=1) & unproven)
        if request.day.words:
            total += suitability(index, request.day)[rows].clip(-AVOIDED)
    if request.penalties is not None:
        total -= request.penalties[rows]
    for number, row in enumerate(request.avoided, 1):  # so a small wardrobe goes round in a circle
        total[rows == row] -= AVOIDED * (1 + number / len(request.avoided))
    if request.jitter:
        total += request.jitter * noise(request, rows)
    if index.decisions.steers(BOOST):
        total += MAX_BOOST * boosts(index)[rows] * _boostable(request, candidates)
    return total


def adjusted_scores(request: Request, candidates: Candidates) -> NDArray[np.floating]:
    """[questions, candidates]: what a list is ordered by. Pinned and saved partners lead it."""
    index, rows = request.index, candidates.rows
    values = index.scale.standardised(candidates.scores) + adjustments(request, candidates)
    if request.for_look:
        values -= colour_costs(request, candidates)
    if not request.pins and not steering.preferred(index):
        return values
    values = values.astype(np.float64)
    for question, anchors in enumerate(request.anchors.rows[request.questions]):
        if saved := steering.preferred(index).of(anchors):
            values[question, np.isin(rows[question], saved)] += FIRST
        pins = dict.fromkeys([*request.pins, *steering.pinned(index).of(anchors)])
        for rank, row in enumerate(reversed(pins), 1):
            values[question, rows[question] == row] += 2 * rank * FIRST
    return values


def colour_costs(request: Request, candidates: Candidates) -> Scores:
    """[questions, candidates]: what each mean score with the anchors loses in a look."""
    costs = look_costs.colour_costs(
        request.index, *_traits(request, candidates), request.colour_cost
    )
    return costs.sum(axis=1) / np.float32(max(1, costs.shape[1]))


def is_first(values: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Whether each adjusted score is that of a pinned or a saved partner."""
    return values > FIRST / 2


def noise(request: Request, rows: Rows) -> Scores:
    """Standard Gumbel noise for [questions, candidates], the same whenever it is asked for.

    It depends on styles and not on rows, so that a new item does not reshuffle the others.
    """
    anchors = np.bitwise_xor.reduce(request.anchors.styles[request.questions], axis=1)
    keys = request.index.table.styles[rows] ^ anchors[:, None] ^ np.uint64(request.seed)
    uniform = (((keys * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(40)) + 0.5) / 2**24
    return (-np.log(-np.log(uniform)) - np.euler_gamma).astype(np.float32)


@cached_for_items
def _size_penalties(index: ItemIndex) -> Scores:
    shares = index.frame.select(sold_out_share()).to_series().to_numpy()
    return (SOLD_OUT_SIZES * shares).astype(np.float32)


def _traits(request: Request, candidates: Candidates) -> tuple[Traits, Traits]:
    """Of each question's anchors, and of its candidates."""
    return request.anchors.traits[request.questions], request.index.table.traits[candidates.rows]


def _of_other_range(request: Request, candidates: Candidates) -> NDArray[np.bool_]:
    """Whether each candidate is only of another range, though a regular one would fit."""
    index, rows = request.index, candidates.rows
    regular = index.table.wearers[rows] & BIT[REGULAR] > 0
    allowed = (request.wearers[request.questions] & BIT[REGULAR] > 0).all(axis=1, keepdims=True)
    offered = (regular & np.isfinite(candidates.scores)).any(axis=1, keepdims=True)
    return allowed & offered & _only_of_other_ranges(index)[rows]


@cached_for_items
def _only_of_other_ranges(index: ItemIndex) -> NDArray[np.bool_]:
    return (index.table.wearers & BIT[REGULAR] == 0) & (index.table.wearers & ANY_RANGE > 0)


@cached_for_items
def _fit_for_look(index: ItemIndex, day: Day, anchored: bool) -> Scores:
    fit = suitability(index, day) - UNKNOWN_KIND * index.table.traits.doubts
    if (
        not anchored and not day.occasion and not day.request
    ):  # with nothing else to go by, it is an ordinary day
        fit += suitability(index, Day(occasion="everyday")).clip(-2)
    return fit


def _boostable(request: Request, candidates: Candidates) -> NDArray[np.bool_]:
    """Only a good partner is boosted: one in the better half, or near the best, with no clash."""
    scores = request.index.scale.standardised(candidates.scores)
    if not scores.size:
        return np.zeros(scores.shape, np.bool_)
    descending = -np.sort(-scores)
    middle = (np.isfinite(scores).sum(axis=1, keepdims=True) - 1) // 2
    least = np.minimum(at(descending, middle), descending[:, :1] - MAX_BOOST)
    anchors, offered = _traits(request, candidates)
    faults = anchors.clash_with(offered) | anchors.compete_with(offered)
    return (scores >= least) & ~faults.any(axis=1)
