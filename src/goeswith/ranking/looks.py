"""Build whole outfits around some items, by beam search over each slot's best partners."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS, OTHER, open_slots, wearable_together
from goeswith.errors import GoeswithError
from goeswith.features.colour import NAMES
from goeswith.models.base import Scores
from goeswith.ranking import top
from goeswith.ranking.index import ItemIndex, ItemList
from goeswith.ranking.reasons import explain_look
from goeswith.ranking.results import Look

CORES = (("top", "bottom"), ("dress",))
EXTRAS = ("shoes", "bag", "accessory", "outerwear")
SHORT_LIST, CHEAPEST, BEAM = 20, 4, 32
REPEAT_COST = 2.0  # for each earlier look that has a piece, in spreads of the pair scores
COLOUR_REPEAT = 0.25  # another piece of the same slot and colour counts as this much of a repeat
# Each pair may match, and the whole still be too much of one colour: so many pieces are enough.
NEUTRALS = dict.fromkeys(("white", "grey", "beige", "navy", "blue", "brown"), 3) | {"black": 9}
ENOUGH = np.array([*(NEUTRALS.get(name, 2) for name in NAMES), 9])  # the last is for no colour
SKIP_COST = 1e6  # so that an extra is left out only when none fits
CENT = 1e-6


def check_outfit(index: ItemIndex, pieces: ItemList) -> None:
    named = [
        (index.ids[row], ALL_SLOTS[slot])
        for row, slot in zip(pieces.rows, pieces.slots, strict=True)
    ]
    for item, slot in named:
        if slot == OTHER:
            raise GoeswithError(f"{item} is not something worn: correct its slot, or leave it out.")
    for (a, first), (b, second) in combinations(named, 2):
        if not wearable_together(first, second):
            raise GoeswithError(
                f"{a} ({first}) and {b} ({second}) are not worn together: drop one."
            )


def look_score(pairs: Scores) -> float:
    return float(pairs[np.triu_indices(len(pairs), 1)].mean()) if len(pairs) > 1 else 0.0


def in_slot_order(index: ItemIndex, rows: Rows) -> ItemList:
    return index.all_items[np.sort(rows)]


def complete(
    index: ItemIndex,
    anchors: ItemList,
    eligible: NDArray[np.bool_],
    k: int,
    budget: float | None,
    extras: Sequence[str] | None,
) -> list[Look]:
    check_outfit(index, anchors)
    if not anchors.allowed_with(anchors)[np.triu_indices(len(anchors), 1)].all():
        raise GoeswithError(
            "These items are for different wearers, or a never rule parts them: drop one."
        )
    worn = [ALL_SLOTS[slot] for slot in anchors.slots]
    free = [slot for slot in open_slots(worn) if slot in index.ranked_slots]
    cores = [[s for s in core if s not in worn] for core in CORES]
    cores = [core for core in cores if set(core) <= set(free)]
    wanted = [slot for slot in EXTRAS if slot in free and (extras is None or slot in extras)]
    left = np.inf if budget is None else budget - index.prices[anchors.rows].sum() + CENT
    if np.isnan(left):
        raise GoeswithError("A budget needs prices, and one of these items has none: add it.")
    if left < 0:
        return []
    if budget is not None:
        eligible = eligible & (index.prices <= left)
    slots = [slot for core in cores for slot in core] + wanted
    pool = _Pool.gather(index, anchors, slots, eligible, k, priced=budget is not None)

    looks: list[Rows] = []
    for _ in range(k):
        plans = [
            pool.search(core, wanted, left, looks, coat_optional=extras is None) for core in cores
        ]
        if not (found := [plan for plan in plans if plan is not None]):
            break
        looks.append(max(found, key=pool.merit))
        pool.note_use(looks[-1][len(anchors) :])
    return sorted((_look(index, pool, places) for places in looks), key=lambda look: -look.score)


def _look(index: ItemIndex, pool: "_Pool", places: Rows) -> Look:
    pieces = in_slot_order(index, pool.rows[places])
    places = places[np.argsort(pool.rows[places])]
    price = float(index.prices[pieces.rows].sum())
    return Look(
        ids=[index.ids[row] for row in pieces.rows],
        score=look_score(pool.pairs[np.ix_(places, places)]),
        price=None if np.isnan(price) else round(price, 2),
        reasons=partial(explain_look, index, pieces),
    )


@dataclass(frozen=True)
class _Pool:
    """The anchors and each slot's short list. Looks are arrays of places in it."""

    rows: Rows
    anchors: int
    lists: dict[str, Rows]
    pairs: Scores
    allowed: NDArray[np.bool_]
    prices: NDArray[np.float64]
    colours: NDArray[np.int8]
    uses: NDArray[np.float64]
    width: int

    @classmethod
    def gather(
        cls,
        index: ItemIndex,
        anchors: ItemList,
        slots: list[str],
        eligible: NDArray[np.bool_],
        k: int,
        *,
        priced: bool,
    ) -> "_Pool":
        rows, lists, size = anchors.rows.tolist(), {}, SHORT_LIST + k
        for slot in slots:
            offered, scores = top.scored(index, anchors, ALL_SLOTS.index(slot), eligible, size)
            chosen = [row for row, _ in islice(top.descending(offered, scores, size), size)]
            other = ~np.isin(index.colours[offered], index.colours[chosen[:1]])
            contrasts = top.descending(offered[other], scores[other], size // 2)
            chosen += [row for row, _ in islice(contrasts, size // 2)]
            if priced:  # the best may all be too dear together
                by_price = np.argsort(index.prices[offered], kind="stable")
                cheap = by_price[: len(by_price) // 3]
                good = cheap[np.argsort(-scores[cheap], kind="stable")[:size]]
                chosen += offered[np.concatenate([good, by_price[: CHEAPEST + k]])].tolist()
            chosen = list(dict.fromkeys(chosen))
            lists[slot] = np.arange(len(rows), len(rows) + len(chosen))
            rows += chosen
        pieces = index.all_items[np.array(rows)]
        styles = index.groups[pieces.rows]
        allowed = pieces.allowed_with(pieces) & (styles[:, None] != styles)
        prices = index.prices[pieces.rows] if priced else np.zeros(len(rows))
        pairs, uses = index.scores(pieces, pieces), np.zeros(len(rows))
        return cls(
            pieces.rows,
            len(anchors),
            lists,
            pairs,
            allowed,
            prices,
            index.colours[pieces.rows],
            uses,
            BEAM + k,
        )

    @cached_property
    def repeat_cost(self) -> float:
        with_anchors = self.pairs[: self.anchors, self.anchors :]
        return REPEAT_COST * float(with_anchors.std() + 1e-6) if with_anchors.size else 0.0

    def note_use(self, places: Rows) -> None:
        for options in self.lists.values():
            for place in np.intersect1d(options, places):
                self.uses[options] += COLOUR_REPEAT * (self.colours[options] == self.colours[place])
        self.uses[places] += 1

    def merit(self, look: Rows) -> float:
        repeats = self.uses[look].sum() / max(1, len(look) - self.anchors)
        return look_score(self.pairs[np.ix_(look, look)]) - self.repeat_cost * float(repeats)

    def search(
        self,
        core: list[str],
        extras: list[str],
        budget: float,
        taken: list[Rows],
        *,
        coat_optional: bool,
    ) -> Rows | None:
        """The best look that is not `taken`. In the beam, -1 stands for an extra left out."""
        steps = [slot for slot in core + extras if slot in core or len(self.lists[slot])]
        if not all(len(self.lists[slot]) for slot in steps):
            return None
        floors = [float(self.prices[self.lists[slot]].min()) for slot in steps]
        # Money is set aside for the core, and for each extra in turn while it lasts.
        reserved = np.cumsum(floors) <= budget
        beam = np.arange(self.anchors)[None]
        value, spent = np.zeros(1), np.zeros(1)
        for step, slot in enumerate(steps):
            options, worn = self.lists[slot], (beam >= 0)[:, :, None]
            gain = (self.pairs[:, options][beam] * worn).sum(axis=1) / worn.sum(axis=1)
            colours = self.colours[options]
            alike = ((self.colours[beam][:, :, None] == colours) & worn).sum(axis=1)
            gain -= self.repeat_cost * (self.uses[options] + 2 * (alike >= ENOUGH[colours]))
            cost = spent[:, None] + self.prices[options]
            to_come = np.sum(floors[step + 1 :], where=reserved[step + 1 :])
            fits = (self.allowed[:, options][beam] | ~worn).all(axis=1) & (cost + to_come <= budget)
            totals = np.where(fits, value[:, None] + gain, -np.inf)
            if slot not in core:
                # Unless asked for, a coat comes only if it suits as well as the other pieces do.
                skip = (
                    value / max(1, step)
                    if slot == "outerwear" and coat_optional and step
                    else -SKIP_COST
                )
                totals = np.column_stack([totals, value + np.maximum(skip, -SKIP_COST)])
                options, cost = np.append(options, -1), np.column_stack([cost, spent])
            order = np.argsort(-totals, axis=None, kind="stable")[: self.width]
            parent, option = np.unravel_index(
                order[np.isfinite(totals.ravel()[order])], totals.shape
            )
            beam = np.column_stack([beam[parent], options[option]])
            value, spent = totals[parent, option], cost[parent, option]
        seen = {tuple(look.tolist()) for look in taken}
        looks = (look[look >= 0] for look in beam if np.count_nonzero(look >= 0) > 1)
        return next((look for look in looks if tuple(look.tolist()) not in seen), None)
