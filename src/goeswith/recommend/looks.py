"""Whole looks, from request to result. Every verb that gives looks comes through here."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import CORES, EXTRAS, SLOT_CODES, open_slots
from goeswith.index import steering
from goeswith.index.item_index import ItemIndex
from goeswith.index.item_list import Flags, ItemList
from goeswith.knowledge.lexicon import ACTIVITIES
from goeswith.models.base import Scores
from goeswith.recommend import constraints, look_costs, reasons, rerank
from goeswith.recommend.candidates import retrieve
from goeswith.recommend.look_pool import NONE, RETRIEVED, Pool, narrowed
from goeswith.recommend.look_search import CORE_COLUMNS, Beam, search
from goeswith.recommend.repair import StoredLook, repair
from goeswith.recommend.request import Request
from goeswith.recommend.results import Look, Reason
from goeswith.recommend.selection import top_k

log = logging.getLogger("goeswith")
SHORT_LIST, BEAM = 20, 32  # each grows by one for every look that is asked for
# These are in standard deviations of the scores.
SHOWN = 1.5  # the penalty for a piece of a pinned or saved look, in the looks that follow it
THRIFT = (8, 40, 500)  # in each further search, the penalty for spending a whole budget
POOR_PAIR, FAR_BEHIND = -1.25, 0.7  # see `_good_beside`


@dataclass(frozen=True)
class LookRows:
    """A look as rows of the index."""

    rows: list[int]  # the anchors, and then the other pieces, the most needed first
    missing: list[str] = field(default_factory=list)  # the needed slots that nothing fits
    notes: list[Reason] = field(default_factory=list)


def find_looks(request: Request, k: int, *, other_clothes: bool = False) -> list[Look]:
    """As `build`. If there is no look, a warning says why."""
    outfits = build(request, k, other_clothes=other_clothes)
    anchors = request.anchors
    if len(anchors) == 1 and missing_slots(request.index, anchors):
        # A dress that was asked about, and for which no shoes were found, is no answer.
        outfits = [outfit for outfit in outfits if len(outfit.rows) > 1 or not outfit.missing]
    if not outfits:
        log.warning("%s", _why_none(request))
    return [as_look(request, outfit) for outfit in outfits]


def build(request: Request, k: int, *, other_clothes: bool = False) -> list[LookRows]:
    """Up to k varied looks: those with pinned partners, those that were saved, and then the best.

    With `other_clothes`, a look that differs only in its shoes or coat is not another look.
    """
    index = request.index
    constraints.check_anchors(request.anchors)
    found: dict[frozenset[int], LookRows] = {}
    for start, notes in _chosen_starts(request):
        for outfit in _affordable(start, 1):
            found.setdefault(frozenset(outfit.rows), replace(outfit, notes=notes))
        if len(found) == k:
            return list(found.values())
    if found:
        shown = SHOWN * np.isin(index.table.rows, [row for rows in found for row in rows])
        before = 0 if request.penalties is None else request.penalties
        request = replace(request, penalties=(before + shown).astype(np.float32))
    for outfit in _affordable(request, k, other_clothes=other_clothes):
        found.setdefault(frozenset(outfit.rows), outfit)
    return list(found.values())[:k]


def build_for_each(request: Request, size: int, width: int) -> list[LookRows | None]:
    """One look for each of a request's separate anchors, by a narrow search.

    It is None where only `build` will do: at a dead end, and for an anchor with chosen partners.
    """
    pool = Pool.gather(request, size)
    if not pool.cores:
        return [None] * len(pool.anchors)
    best = _best(pool, width, _first_adjustments(pool), request.index.opinions.rejected)
    dead_ends = ~best.found[:, 0]
    if "shoes" in pool.extras:  # a wider search might find some that fit
        barefoot = best.missing[:, 0, list(pool.extras).index("shoes")]
        dead_ends |= barefoot & (pool.options["shoes"] != NONE).any(axis=1)
    chosen = steering.preferred(request.index)
    return [
        None if dead_ends[question] or chosen.of(anchors) else outfit_in(best, question)
        for question, anchors in enumerate(pool.pieces.rows[pool.anchors])
    ]


def best_addition(request: Request, slot: str) -> int | None:
    """The piece of a slot that best joins the anchors. One piece needs no search."""
    request, anchors = narrowed(request), request.anchors.traits
    candidates = retrieve(request, [slot], RETRIEVED)[slot]
    (rows,), (values,) = candidates.rows, rerank.adjusted_scores(request, candidates)
    offered, worn = request.index.table.traits[rows], anchors.colours[None, None]
    values -= look_costs.focal_costs(anchors, offered).sum(axis=0)
    values -= look_costs.all_one_colour(worn, offered.colours[None], np.ones_like(worn, bool))[0, 0]
    return int(rows[values.argmax()]) if len(rows) else None


def outfit_in(beam: Beam, question: int = 0, number: int = 0) -> LookRows:
    look, empty = beam.looks[question, number], beam.missing[question, number]
    missing = [slot for slot, lacking in zip(beam.pool.extras, empty, strict=True) if lacking]
    return LookRows(beam.pool.pieces.rows[look[look != NONE]].tolist(), missing)


def as_look(request: Request, outfit: LookRows) -> Look:
    """The result. Its score and its reasons are worked out when they are first read."""
    index = request.index
    pieces = index[sorted(outfit.rows)]
    asked = (
        ["outerwear"] * bool(request.day.needs_coat) if request.extras is None else request.extras
    )
    expected = {*asked, *missing_slots(index, pieces)} if outfit.missing else set()
    missing = {slot: f"no {slot} here would suit it" for slot in outfit.missing if slot in expected}
    if "outerwear" in asked:
        coats = pieces.rows[pieces.slots == SLOT_CODES["outerwear"]]
        if request.day.is_too_cold_for(index.table.attributes.warmth[coats].max(initial=-np.inf)):
            degrees = request.day.degrees
            missing["outerwear"] = f"no coat here suits it and is warm enough for {degrees:g} °C"
    lacks = [Reason("missing", slot, f"Missing: {why}") for slot, why in missing.items()]
    explanation = cache(partial(reasons.explain_look, index, pieces))

    def explained() -> list[Reason]:
        unsuited = reasons.unsuited(index, request.anchors, request.day)
        return [*unsuited, *lacks, *outfit.notes, *explanation().reasons]

    return Look(
        ids=[index.ids[row] for row in pieces.rows.tolist()],
        score=partial(score_of, index, pieces),
        price=price_of(index, outfit.rows),
        missing=list(missing),
        reasons=explained,
        terms=lambda: explanation().terms,
    )


def score_of(index: ItemIndex, pieces: ItemList) -> float:
    """The mean over the pairs."""
    pairs = index.scores(pieces, pieces)[np.triu_indices(len(pieces), 1)]
    return float(pairs.mean()) if len(pairs) else 0.0


def price_of(index: ItemIndex, rows: list[int]) -> float | None:
    price = float(index.prices[rows].sum())
    return None if np.isnan(price) else round(price, 2)


def missing_slots(index: ItemIndex, pieces: ItemList) -> list[str]:
    """The slots that these pieces need to be whole. Shoes count outdoors, if the store has some."""
    worn = pieces.slot_names
    core = ["dress"] if "dress" in worn else ["top", "bottom"]
    shod = index.visible[index.span("shoes")].any() and pieces.traits.outdoors.all()
    shoes = ["shoes"] if shod else []
    return [slot for slot in core + shoes if slot not in worn]


def _chosen_starts(request: Request) -> Iterator[tuple[Request, list[Reason]]]:
    """A request, and notes, for each look that starts from the anchors' pins or saved looks."""
    index, anchors = request.index, request.anchors.rows.tolist()
    if not steering.preferred(index).of(request.anchors.rows):
        return
    eligible = _eligible_to_start(request)
    pins = [row for row in steering.pinned(index).of(request.anchors.rows) if eligible[row]]
    while start := constraints.joining(index, anchors, pins):  # pins of one slot get a look each
        yield _starting_with(request, start), []
        pins = [row for row in pins if index.groups[row] not in {index.groups[r] for r in start}]
    # A saved look gets no more pieces than it needs.
    as_saved = request.extras is None and not request.day.needs_coat
    for ids in reversed(index.decisions.outfits(saved=True)):
        if {index.ids[row] for row in anchors}.issubset(ids):
            rows, faults = repair(index, StoredLook.named(index, ids), eligible, eligible, anchors)
            start = [row for row in rows if row not in anchors]
            if start and constraints.joining(index, anchors, start) == start:
                extras = ["shoes"] if as_saved else request.extras
                notes = [
                    Reason("replaced", "saved look", f"In the saved look: {f}") for f in faults
                ]
                yield replace(_starting_with(request, start), extras=extras), notes


def _starting_with(request: Request, rows: list[int]) -> Request:
    """The request with more anchors, whose slots are then filled."""
    filled = request.index[rows].slot_names
    slots = request.slots and [slot for slot in request.slots if slot not in filled]
    return replace(request, anchors=request.index[[*request.anchors.rows, *rows]], slots=slots)


def _eligible_to_start(request: Request) -> Flags:
    """A chosen partner need not suit the anchors, but it must be what the request asks for."""
    index = request.index
    eligible = request.eligible & np.isfinite(constraints.suitability(index, request.day))
    eligible[list(request.avoided)] = False
    if request.budget is not None:
        eligible &= index.prices <= request.budget
    for slot in index.ranked_slots:
        unasked_extra = request.extras is not None and slot in set(EXTRAS) - set(request.extras)
        if unasked_extra or (request.slots is not None and slot not in request.slots):
            eligible[index.span(slot)] = False
    return eligible


def _affordable(request: Request, k: int, *, other_clothes: bool = False) -> list[LookRows]:
    """As `_varied`. Before it drops a needed piece to meet a budget, it tries cheaper pieces."""
    found = _varied(request, k, other_clothes=other_clothes)
    if not request.budget:
        return found
    shares = np.nan_to_num(request.index.prices / request.budget).astype(np.float32)
    for thrift in THRIFT:
        if found and not found[0].missing:
            break
        penalties = thrift * shares + (0 if request.penalties is None else request.penalties)
        cheaper = _varied(replace(request, penalties=penalties), k, other_clothes=other_clothes)
        if cheaper and (not found or len(cheaper[0].missing) < len(found[0].missing)):
            found = cheaper
    return found


def _varied(request: Request, k: int, *, other_clothes: bool = False) -> list[LookRows]:
    """Up to k looks, best first, that avoid each other's pieces and follow different modes."""
    # With no anchor to go by, more of the pieces are nearly as good as the best.
    pool = Pool.gather(request, (SHORT_LIST + k) * (1 if len(request.anchors) else 2))
    forbidden, repeats = list(request.index.opinions.rejected), np.zeros_like(pool.adjustments)
    found: list[Beam] = []
    while pool.cores and len(found) < k:
        adjustments = pool.adjustments - repeats if found else _first_adjustments(pool)
        look = _best(pool, BEAM + k, adjustments, forbidden, found[0] if found else None)
        if not look.found.item():
            break
        found.append(look)
        repeats[0] += _repeat_penalties(pool, look.added[0, 0])
        if not (essentials := _essentials(look, other_clothes=other_clothes)):
            break
        forbidden.append(essentials)

    def order(look: Beam) -> tuple[int, float]:
        adjusted = (
            look.scores + _first_adjustments(pool)[0, look.looks].sum() / (look.looks != NONE).sum()
        )
        return int(look.missing.sum()), -adjusted.item()

    # Scores know nothing of pins, so with those the order in which looks were found stands.
    return list(
        map(outfit_in, found if look_costs.pins_count(request) else sorted(found, key=order))
    )


def _best(
    pool: Pool,
    width: int,
    adjustments: Scores,
    forbidden: list[frozenset[int]],
    first: Beam | None = None,
) -> Beam:
    """Each question's best look, of whichever core. It must be good beside the `first` look."""
    bests, sets = [], pool.holding(forbidden)
    for core in pool.cores:
        beam = search(pool, core, width, adjustments, sets)
        if first is not None:
            beam = replace(beam, found=beam.found & _good_beside(beam, first))
        bests.append(beam.take(beam.found.argmax(axis=1)[:, None]))
    if len(bests) == 1:
        return bests[0]
    every = Beam.joined(bests)
    return every.take(top_k(every.quality, 1))


def _first_adjustments(pool: Pool) -> Scores:
    """The first look keeps a set together."""
    adjustments = pool.adjustments.copy()
    adjustments[np.arange(len(adjustments)), pool.other_halves] += look_costs.BROKEN_SET
    adjustments[:, NONE] = 0
    return adjustments


def _repeat_penalties(pool: Pool, added: Rows) -> Scores:
    """For each of the pool's pieces, what it costs in later looks that one look has these."""
    worn, modes = added[added != NONE], pool.pieces.traits.modes
    alike = (pool.pieces.slots == pool.pieces.slots[worn, None]) & (modes == modes[worn, None])
    alike &= pool.pieces.traits.clothes
    penalties = np.append(look_costs.SAME_MODE * alike.sum(axis=0), 0)
    penalties[worn] += look_costs.REPEATED
    return penalties.astype(np.float32)


def _essentials(look: Beam, *, other_clothes: bool) -> frozenset[int]:
    """The pieces that a later look must not all have. An optional piece makes no new look."""
    added = look.added[0, 0]
    needed = [need.item() and not other_clothes for need in look.pool.extras.values()]
    essential = added[np.array([True] * CORE_COLUMNS + needed) & (added != NONE)]
    positions = essential if len(essential) else added[added != NONE]
    return frozenset(look.pool.pieces.rows[positions].tolist())


def _good_beside(beam: Beam, first: Beam) -> Flags:
    """A few looks are better than a padded list, so a further one has no fault that the first
    lacks: an empty slot, a second focal point, a poor pair, or mixed activities and a low score."""
    both = Beam.joined([first, beam])
    pool, looks = both.pool, both.looks[0]
    traits = pool.pieces.traits[np.where(looks == NONE, looks.max(axis=1, keepdims=True), looks)]
    distinct = looks[:, :, None] != looks[:, None]
    competing = (traits.compete_with(traits) & distinct & (looks != NONE)[:, None]).any(axis=(1, 2))
    missing = both.missing[0].sum(axis=1)
    worst = np.fmin.reduce(both.pair_scores[0], axis=1, initial=np.inf)
    with_anchors = pool.pairs.scores[pool.anchors[0]][:, both.added[0, :, 0]].sum(axis=0)
    measures = both.scores[0], with_anchors / max(1, pool.anchors.size)
    behind = np.maximum(*(measure[0] - measure for measure in measures))
    good = (missing <= missing[0]) & (competing <= competing[0])
    good &= worst >= min(POOR_PAIR, worst[0])
    activities = traits.activities
    mixed = (np.ptp(activities, axis=1) > 0) & ~np.isin(activities, activities[0]).all(axis=1)
    made_for = activities[0, 0]
    if (
        pool.request.day.occasion
        and ACTIVITIES[made_for] != "everyday"
        and not np.ptp(activities[0])
    ):
        # Variety is no reason to leave an occasion that a whole look was made for.
        good &= ((activities == made_for) | ~traits.clothes).all(axis=1)
    good &= ~mixed | (behind < FAR_BEHIND)
    return good[None, 1:]


def _why_none(request: Request) -> str:
    options, worn = Pool.gather(request, SHORT_LIST).options, set(request.anchors.slot_names)
    offered = worn | {slot for slot, own in options.items() if (own != NONE).any()}
    lacking = [
        next((slot for slot in core if slot not in offered), "")
        for core in CORES
        if set(core) - worn <= set(open_slots(worn))
    ]
    what = " or ".join(lacking) if lacking and all(lacking) else "set of pieces"
    suited: Sequence[str] = [*request.anchors.labels, *filter(None, [str(request.day)])]
    suits = f" that suits {' and '.join(suited)}" if suited else ""
    priced = not np.isnan(request.index.prices).all()
    within = " within the budget" if priced else " with a price, which a budget needs"
    within = "" if request.budget is None else within
    return f"There is no whole look: no {what}{suits} is available{within}."
