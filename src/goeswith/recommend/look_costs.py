"""What counts for and against a look as a whole, in standard deviations of the scores."""

import numpy as np

from goeswith.catalog.outfits import Members
from goeswith.catalog.slots import SLOT_CODES
from goeswith.catalog.wearers import fit_one_wearer
from goeswith.index import steering
from goeswith.index.item_index import ItemIndex, cached_for_items
from goeswith.index.item_list import Flags, ItemList
from goeswith.index.traits import NO_COLOUR, Colours, Traits
from goeswith.knowledge import harmony
from goeswith.knowledge.attributes import Values
from goeswith.knowledge.prior import shipped_prior
from goeswith.models.base import Scores
from goeswith.models.calibration import UNREACHABLE, penalty_for_share
from goeswith.recommend.request import Request

SECOND_FOCAL_POINT = 4.0  # more than the spreading of pages can make up for
ALL_ONE_COLOUR = 1.0  # for a third piece that leaves the whole look of one colour
IGNORED_PIN = 10.0  # for a piece that is worn with another than its pinned partner
BROKEN_SET = 10.0  # for half of a suit or a bikini that is worn without the other half
REPEATED = 0.8  # in later looks, for a piece of an earlier one
SAME_MODE = 1.5  # and for any garment of its slot, kind and colour
MUST_HELP = 0.7  # the share of what the rest of a look scores that an optional piece must
STRONG_LEANING, SHARED_LEANING = 0.6, 0.2

# The colour cost is calibrated on so many tops, partners and members of known outfits.
TOPS, PARTNERS, MEMBERS = 96, 768, 20_000
USUAL_PAIRS = 50  # known outfits count beside so many pairs that repeat a colour as often as usual
COLOUR_COST_RANGE = 0.2, 2.5


def colour_costs(index: ItemIndex, first: Traits, second: Traits, more: float = 0) -> Scores:
    """[first, second]: what a pair's score loses in a look, for being of one colour.

    One colour is the likeliest choice, so it leads a list. But people choose it only a part of
    the time, and with this cost so do the looks.
    """
    garments = first.clothes[..., None] & second.clothes[..., None, :]
    usual, of_garments = _colour_costs(index) + more
    return first.share_colour_with(second) * (usual + (of_garments - usual) * garments)


def all_one_colour(worn: Colours, options: Colours, present: Flags) -> Scores:
    """[questions, looks, options]. `worn` and `present` are [questions, looks, pieces]."""
    alike = ((worn[..., None] == options[:, None, None]) | ~present[..., None]).all(axis=2)
    several = present.sum(axis=2, keepdims=True) > 1
    return np.float32(ALL_ONE_COLOUR) * (alike & several & (options != NO_COLOUR)[:, None])


def focal_costs(first: Traits, second: Traits) -> Scores:
    """[first, second]. Two loud garments of one design pay too; a set gains more than that."""
    both_loud = (first.focal & first.clothes)[:, None] & second.focal & second.clothes
    return np.float32(SECOND_FOCAL_POINT) * (first.compete_with(second) | both_loud)


def pair_costs(request: Request, first: ItemList, second: ItemList) -> Scores:
    """[first, second]: what it costs to have both in one look."""
    costs = focal_costs(first.traits, second.traits)
    if pins_count(request):
        costs[_ignore_pins(request, first, second)] += IGNORED_PIN
        costs[_ignore_pins(request, second, first).T] += IGNORED_PIN
    return costs


def pins_count(request: Request) -> bool:
    """Whether the pins of any piece count.

    With anchors, only their own do, and `looks.py` starts the first looks from those.
    """
    return not len(request.anchors) and bool(steering.pinned(request.index))


def called_for(worn: Values, optional: Values) -> Flags:
    """[..., optional]: whether these leanings of a look's pieces leave room for each piece.

    A piece for cold, heat or sport needs another of that kind, and none of the other season.
    """
    opposed = harmony.opposition(worn, optional, harmony.SEASON) >= SHARED_LEANING
    everyday = harmony.MADE_FOR.start  # being for every day is no leaning
    shared = np.delete(worn, everyday, axis=-1).max(axis=-2, keepdims=True) >= SHARED_LEANING
    strong = np.delete(optional, everyday, axis=-1) >= STRONG_LEANING
    return ((shared & strong).any(axis=-1) | ~strong.any(axis=-1)) & ~opposed.any(axis=-2)


def _ignore_pins(request: Request, first: ItemList, second: ItemList) -> Flags:
    """[first, second]: the second takes the slot of another of them that is pinned to the first."""
    pinned = steering.pinned(request.index).between(first.rows, second.rows)
    return (pinned @ (second.slots[:, None] == second.slots)) & ~pinned


@cached_for_items
def _colour_costs(index: ItemIndex) -> Scores:
    """With shoes, a bag or an accessory; and between garments."""
    lifts = zip(("shoes", "bottom"), shipped_prior().same_colour, strict=True)
    costs = np.array([_colour_cost(index, *own) for own in lifts], np.float32)
    return costs.clip(*COLOUR_COST_RANGE)


def _colour_cost(index: ItemIndex, slot: str, lift: float) -> float:
    """The cost at which tops get a partner of their colour as often as they do in outfits.

    `lift` is by how much that raises the odds over chance, until the store's own outfits tell.
    """
    tops, partners = (
        index[index.span(own)][:: 1 + index.slot_size(own) // most]
        for own, most in (("top", TOPS), (slot, PARTNERS))
    )
    wearable = fit_one_wearer(tops.wearers[:, None] & partners.wearers)
    if not wearable.any() or not {"top", slot} <= set(index.ranked_slots):
        return 0
    alike = tops.traits.share_colour_with(partners.traits)
    chance = alike[wearable].mean()
    usual = lift * chance / (lift * chance + 1 - chance)
    sides = (index.items.slots == SLOT_CODES[own] for own in ("top", slot))
    known = Members.of_table(index.outfits.head(MEMBERS), index.frame).pairs(*sides)
    first, second = index.table.traits.colours[known.T]
    share = (np.sum((first == second) & (first >= 0)) + USUAL_PAIRS * usual) / (
        len(known) + USUAL_PAIRS
    )
    scores = index.model.score(tops.vectors, SLOT_CODES["top"], partners.vectors, SLOT_CODES[slot])
    scores = np.where(wearable, index.scale.standardised(scores), -UNREACHABLE)
    return penalty_for_share(scores, alike, share, 1)
