"""Beam search for looks. It adds one slot at a time, and keeps the best partial looks.

It is the only look builder. A wide beam for one question serves `complete` and `pack`, and a
narrow beam for many questions at once fills a shop's pages.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import CORES
from goeswith.index import steering
from goeswith.index.item_list import Flags
from goeswith.models.base import Scores
from goeswith.recommend import constraints, look_costs
from goeswith.recommend.look_pool import CENT, NONE, Pool
from goeswith.recommend.selection import top_k

ANCHOR_WEIGHT = 3  # a look must suit its anchors, and not only hang together
MISSING = 1000.0  # the cost of leaving a needed slot empty, so that it happens only if nothing fits
CORE_COLUMNS = max(map(len, CORES))
Values = NDArray[np.floating]
_columns_in_pairs = cache(np.triu_indices)


@dataclass(frozen=True)
class Beam:
    """Some looks for each question. Each property is [questions, looks].

    A look has a column for each anchor, `CORE_COLUMNS` for the clothes that were added, and one for
    each of the pool's extras. An empty column holds NONE.
    """

    pool: Pool
    looks: Rows  # [questions, looks, columns]
    found: Flags  # false where a question has fewer looks than the beam is wide
    adjustments: Scores  # [questions, pieces], as the search was given them

    @property
    def added(self) -> Rows:
        return self.looks[..., self.pool.anchors.shape[1] :]

    @cached_property
    def missing(self) -> Flags:
        """[questions, looks, extras]: the needed slots that are empty."""
        needed = np.array([*self.pool.extras.values()], np.bool_).reshape(-1, len(self.looks))
        return (self.added[..., CORE_COLUMNS:] == NONE) & needed.T[:, None]

    @cached_property
    def pair_scores(self) -> Values:
        """[questions, looks, pairs of columns]. A pair with an empty column is NaN."""
        first, second = _pairs(self.looks)
        return np.where(
            (first == NONE) | (second == NONE), np.nan, self.pool.pairs.scores[first, second]
        )

    @cached_property
    def scores(self) -> Values:
        return _mean_scores(self.pool, self.looks)

    @cached_property
    def quality(self) -> Values:
        """The mean score of the pairs, plus the adjustments less the costs for each added piece."""
        first, second = _pairs(self.looks)
        costs = np.where(_are_anchors(self.pool, second), 0, self.pool.pairs.costs[first, second])
        net = _of_pieces(self.adjustments, self.added).sum(axis=2) - costs.sum(axis=2)
        quality = self.scores + net / (self.added != NONE).sum(axis=2).clip(1)
        return np.where(self.found, quality - MISSING * self.missing.sum(axis=2), -np.inf)

    def take(self, which: Rows) -> "Beam":
        """The looks at these positions, which are [questions, looks]."""
        questions = np.arange(len(which))[:, None]
        looks, found = self.looks[questions, which], self.found[questions, which]
        return Beam(self.pool, looks, found, self.adjustments)

    @classmethod
    def joined(cls, beams: list["Beam"]) -> "Beam":
        looks = np.concatenate([beam.looks for beam in beams], axis=1)
        found = np.concatenate([beam.found for beam in beams], axis=1)
        return cls(beams[0].pool, looks, found, beams[0].adjustments)


def search(pool: Pool, core: list[str], width: int, adjustments: Scores, forbidden: Flags) -> Beam:
    """The best looks with the slots of one core, best first.

    `forbidden` is [pieces, sets], and no look holds the whole of such a set.
    """
    looks, questions = pool.anchors[:, None], np.arange(len(pool.anchors))[:, None]
    totals: Values = np.zeros(looks.shape[:2])
    steps: list[str | None] = [*core, *[None] * (CORE_COLUMNS - len(core)), *pool.extras]
    limits = _spending_limits(pool, steps)
    for slot, limit in zip(steps, limits, strict=True):
        if slot is None or (slot in pool.extras and (pool.options[slot] == NONE).all()):
            looks = _with_none(looks)
            continue
        options = pool.options[slot]
        pool.pairs.prepare(looks, slot)
        scores, costs = _joining(pool, looks, options)
        gains: Values = scores - costs + _of_pieces(adjustments, options[:, None])
        gains[~_within_limits(pool, looks, options, forbidden, limit)] = -np.inf
        if slot in pool.extras:
            gains = _with_leaving_out(pool, slot, looks, scores - costs, gains)
            options = _with_none(options)
        extended = (totals[..., None] + gains).reshape(len(looks), -1)
        best = top_k(extended, width)
        parents, choices = np.divmod(best, options.shape[1])
        looks = np.dstack([looks[questions, parents], options[questions, choices]])
        totals = extended[questions, best]
    found = np.isfinite(totals)
    if pool.request.budget is not None:  # the anchors alone may cost too much
        found &= pool.prices[looks].sum(axis=2) <= pool.request.budget + CENT
    return Beam(pool, looks, found, adjustments)


def _joining(pool: Pool, looks: Rows, options: Rows) -> tuple[Values, Values]:
    """[questions, looks, options]: each option's mean score with a look's pieces, and its costs."""
    cells = looks[..., None] * len(pool.pairs.scores) + options[:, None, None] % len(
        pool.pairs.scores
    )
    weights = (looks != NONE).astype(np.float32)
    weights[..., : pool.anchors.shape[1]] = ANCHOR_WEIGHT
    weights /= weights.sum(axis=2, keepdims=True).clip(1)
    scores = (weights[:, :, None] @ pool.pairs.values.take(cells))[:, :, 0]
    monotony = look_costs.all_one_colour(pool.colours[looks], pool.colours[options], looks != NONE)
    return scores, pool.pairs.costs.take(cells).sum(axis=2) + monotony


def _within_limits(pool: Pool, looks: Rows, options: Rows, forbidden: Flags, limit: float) -> Flags:
    """[questions, looks, options]: it fits the wearer and budget, and makes no forbidden set."""
    fits = constraints.fit_one_body(pool.wearers[looks], pool.wearers[options])
    fits &= (options != NONE)[:, None]
    if np.isfinite(limit):
        fits &= pool.prices[looks].sum(axis=2)[..., None] + pool.prices[options][:, None] <= limit
    if forbidden.size:
        lacking_one = forbidden[looks].sum(axis=2) == forbidden.sum(axis=0) - 1
        fits &= ~(lacking_one @ forbidden[options].mT)
    return fits


def _with_leaving_out(pool: Pool, slot: str, looks: Rows, scores: Values, gains: Values) -> Values:
    """An extra's gains, with a last option that leaves its slot empty."""
    needed, options = pool.extras[slot][:, None], pool.options[slot]
    if needed.all():
        return np.dstack([gains, np.full(gains.shape[:2], -MISSING)])
    # The less often such clothes are worn with one, the better it must suit them.
    enough = look_costs.MUST_HELP * _mean_scores(pool, looks).clip(0)
    enough -= pool.odds_of_wearing(slot, looks)
    helps = scores > enough[..., None]
    helps &= look_costs.called_for(pool.leanings[looks], pool.leanings[options][:, None])
    # Leaving it out is worth a little less than a piece that just helps, so that one can repeat.
    without = enough - look_costs.REPEATED
    if look_costs.pins_count(pool.request):  # then there is one question
        rows = np.append(pool.pieces.rows, NONE)
        pins = steering.pinned(pool.request.index).between(rows, rows[options[0]])
        helps |= (pinned := pins[looks].sum(axis=2) > 0)
        without = without - look_costs.IGNORED_PIN * pinned.any(axis=2)
    gains = np.where(needed[..., None] | helps, gains, -np.inf)
    return np.dstack([gains, np.where(needed, -MISSING, without)])


def _spending_limits(pool: Pool, steps: list[str | None]) -> list[float]:
    """What a look may cost after each step: money is kept for the needed slots while it lasts."""
    if (budget := pool.request.budget) is None:
        return [np.inf] * len(steps)
    cheapest = np.zeros(len(steps))
    for step, slot in enumerate(steps):
        if slot is not None and pool.extras.get(slot, np.True_).all():
            options = pool.options[slot][pool.options[slot] != NONE]
            cheapest[step] = pool.prices[options].min() if len(options) else 0
    kept = cheapest * (pool.prices[pool.anchors].sum() + cheapest.cumsum() <= budget + CENT)
    return (budget + CENT - (kept.sum() - kept.cumsum())).tolist()


def _mean_scores(pool: Pool, looks: Rows) -> Values:
    """A dress by itself has no pair, so it counts as much as a good top and bottom do."""
    size = (looks != NONE).sum(axis=2)
    means = pool.pairs.values[_pairs(looks)].sum(axis=2) / (size * (size - 1) / 2).clip(1)
    if (size == 1).any() and {"top", "bottom"} <= pool.options.keys():
        tops, bottoms = (pool.options[slot][pool.options[slot] != NONE] for slot in CORES[0])
        if len(tops) and len(bottoms):
            means[size == 1] = np.quantile(pool.pairs.values[np.ix_(tops, bottoms)], 0.9)
    return means


def _with_none(positions: Rows) -> Rows:
    return np.concatenate([positions, np.full((*positions.shape[:-1], 1), NONE)], axis=-1)


def _pairs(looks: Rows) -> tuple[Rows, Rows]:
    """The first and the second piece of each pair of a look's columns."""
    first, second = _columns_in_pairs(looks.shape[2], 1)
    return looks[..., first], looks[..., second]


def _are_anchors(pool: Pool, positions: Rows) -> Flags:
    return (positions[..., None] == pool.anchors[:, None, None]).any(axis=-1)


def _of_pieces(values: Scores, positions: Rows) -> Scores:
    """Look [questions, looks, pieces] up in values that are [questions, the pool's pieces]."""
    return values[np.arange(len(values))[:, None, None], positions]
