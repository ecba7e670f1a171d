"""Stage 2 of the path: which pieces may be worn together. No other place decides that.

`filters.py` decides which single items may be offered. Each function here that takes two lists of
items gives an array of [first, second].
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations
from operator import or_

import numpy as np

from goeswith.catalog.slots import ALL_SLOTS, CORES, OTHER, wearable_together
from goeswith.catalog.wearers import Wearers, as_made, fit_one_wearer, of_world
from goeswith.catalog.worlds import DAY, SLEEP, SWIM
from goeswith.errors import GoeswithError
from goeswith.index import steering
from goeswith.index.item_index import ItemIndex, cached_for_items
from goeswith.index.item_list import Flags, ItemList
from goeswith.knowledge.day import Day
from goeswith.knowledge.rules.matching import fires
from goeswith.models.base import Scores
from goeswith.recommend import request_words
from goeswith.recommend.request import Request

SLOTS_FIT = np.array([[wearable_together(a, b) for b in ALL_SLOTS] for a in ALL_SLOTS])
WORLD_OF_ACTIVITY: dict[str | None, str] = {"beach": SWIM, "lounge": SLEEP}


def same_wearer(first: ItemList, second: ItemList, wearers: Wearers | None = None) -> Flags:
    """One person wears both in one world, and no `never` rule keeps them apart.

    `wearers` take the place of the first items' own, to narrow those as a request does.
    """
    allowed = fit_one_wearer(
        (first.wearers if wearers is None else wearers)[:, None] & second.wearers
    )
    allowed &= same_person(first, second)
    sides = first.never_sides
    for rule in np.flatnonzero(sides.any(axis=(0, 2))) if sides.size else ():
        allowed &= ~fires(sides[:, None, rule], second.never_sides[:, rule])
    return allowed


def same_person(first: ItemList, second: ItemList) -> Flags | bool:
    """In a household, they are not two people's pieces."""
    if not (own := first.people[:, None]).any():
        return True
    return (own == second.people) | (own == 0) | (second.people == 0)


def wearable(index: ItemIndex, first: ItemList, second: ItemList) -> Flags:
    """A person who chooses both pieces can wear them together, and the shop has not banned it."""
    allowed = same_wearer(first, second) & _slots_fit(first, second)
    return allowed & ~steering.banned(index).between(first.rows, second.rows)


def recommendable(
    index: ItemIndex, first: ItemList, second: ItemList, wearers: Wearers | None = None
) -> Flags:
    """The second may be in a list of matches for the first."""
    allowed = same_wearer(first, second, wearers) & (first.rows[:, None] != second.rows)
    if index.decisions:
        allowed &= ~_decided_against(index, first, second)
    return allowed


def fit_one_look(
    index: ItemIndex,
    first: ItemList,
    second: ItemList,
    wearers: Wearers | None = None,
    *,
    any_season: bool = False,
) -> Flags:
    """goeswith may put both in a look. With `any_season`, the first's season does not count."""
    clashes = first.traits.clashes(second.traits)
    if any_season:
        del clashes["season"]
    suited = ~reduce(or_, clashes.values())
    suited &= first.styles[:, None] != second.styles
    if index.decisions:  # a pin or a saved look overrules a clash
        suited |= steering.preferred(index).between(first.rows, second.rows)
    allowed = recommendable(index, first, second, wearers)
    return allowed & suited & _slots_fit(first, second)


def fit_one_body(looks: Wearers, options: Wearers) -> Flags:
    """[questions, looks, options]: one person wears a look's pieces and the option.

    Pairs do not settle it: regular and plus, plus and tall, and tall and regular share no body.
    """
    return fit_one_wearer(np.bitwise_and.reduce(looks, axis=2)[..., None] & options[:, None])


def interchangeable(index: ItemIndex, first: ItemList, second: ItemList) -> Flags:
    """The second may be offered in the place of the first, which is of the same slot."""
    allowed = fit_one_wearer(as_made(first.wearers)[:, None] & second.wearers)
    allowed &= same_person(first, second)
    return allowed & (first.rows[:, None] != second.rows) & ~_decided_against(index, first, second)


def allowed_for(request: Request, candidates: ItemList) -> Flags:
    """[questions, candidates]: whether each stored item may be in the answer."""
    index, anchors = request.index, request.anchors
    if request.for_look:
        # The day's temperature overrules the season of a piece that was asked for.
        any_season = request.day.degrees is not None
        allowed = fit_one_look(index, anchors, candidates, request.wearers, any_season=any_season)
    else:
        allowed = recommendable(index, anchors, candidates, request.wearers)
    if not request.separately:
        allowed = np.logical_and.reduce(allowed, keepdims=True)
        if rejected := index.opinions.completing_rejected(anchors.rows.tolist()):
            allowed &= ~np.isin(candidates.rows, rejected)
    return allowed & request.eligible[candidates.positions]


def joining(index: ItemIndex, worn: Sequence[int], offers: Iterable[int]) -> list[int]:
    """The offers that can join a look, each judged with the offers that joined before it.

    They are pieces that a person chose, so a clash does not keep them out.
    """
    look = list(worn)
    for row in offers:
        pieces, offer = index[look], index[[row]]
        fits = recommendable(index, pieces, offer) & wearable(index, pieces, offer)
        fits &= _one_wears_all(index[[*look, row]])
        if fits.all() and row not in index.opinions.completing_rejected(look):
            look.append(row)
    return look[len(worn) :]


def suited_to_looks(index: ItemIndex, day: Day, *, anchored: bool) -> Flags:
    """For each item, whether a look for this day may hold it."""
    suited = np.isfinite(suitability(index, day)) & index.table.traits.seen
    if anchored:  # the anchors set the world
        return suited
    wearers = index.table.wearers
    in_world = of_world(wearers, DAY) | of_world(wearers, WORLD_OF_ACTIVITY.get(day.activity, DAY))
    has_clothes = any(in_world[index.span(slot)].any() for core in CORES for slot in core)
    return suited & in_world if has_clothes else suited  # a swimwear shop has no day clothes


@cached_for_items
def suitability(index: ItemIndex, day: Day) -> Scores:
    """What each item adds on this day and for its words, or -inf if it is not to be worn."""
    value = day.suitability(index.table.attributes, index.items.slots, index.table.traits.over)
    return value + request_words.fit(index, day.words) if day.words else value


def check_slots(pieces: ItemList) -> None:
    """Refuse pieces that make no outfit, such as two pairs of trousers."""
    slots = pieces.slot_names
    if OTHER in slots:
        item = pieces.ids[slots.index(OTHER)]
        raise GoeswithError(f"{item} is not something worn: correct its slot, or leave it out.")
    for a, b in combinations(range(len(slots)), 2):
        if not wearable_together(slots[a], slots[b]):
            first, second = (f"{pieces.ids[n]} ({slots[n]})" for n in (a, b))
            raise GoeswithError(f"{first} and {second} are not worn together: drop one.")


def check_anchors(anchors: ItemList) -> None:
    """Refuse pieces around which there can be no look."""
    check_slots(anchors)
    if np.triu(~same_wearer(anchors, anchors), 1).any() or not _one_wears_all(anchors):
        raise GoeswithError(
            "These items are for different wearers or worlds, or a never rule forbids it: drop one."
        )


def _slots_fit(first: ItemList, second: ItemList) -> Flags:
    return SLOTS_FIT[first.slots].take(second.slots, axis=1)


def _one_wears_all(pieces: ItemList) -> bool:
    return len(pieces) < 2 or bool(fit_one_wearer(np.bitwise_and.reduce(pieces.wearers)))


def _decided_against(index: ItemIndex, first: ItemList, second: ItemList) -> Flags:
    rows = first.rows, second.rows
    apart = steering.in_other_collections(index, *rows)
    if apart.any():  # a choice for one product outranks a rule for all
        apart &= ~steering.preferred(index).between(*rows)
    for pairs in (steering.banned(index), steering.rejected_pairs(index)):
        if pairs:
            apart |= pairs.between(*rows)
    return apart
