"""What a store lacks: try staples beside its pieces, as if they were in it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.bodies import CHILD, RANGES, REGULAR
from goeswith.catalog.describe import first_value, last_value, unpacked
from goeswith.catalog.slots import CLOTHES, EXTRAS, SLOT_CODES
from goeswith.catalog.summary import wearer
from goeswith.errors import GoeswithError
from goeswith.index.item_index import ItemIndex
from goeswith.index.item_list import Flags, ItemList
from goeswith.knowledge.day import Day
from goeswith.knowledge.negation import wanted_words
from goeswith.knowledge.staples import staple_named, staples
from goeswith.models.base import Scores
from goeswith.recommend import request_words
from goeswith.recommend.constraints import suited_to_looks
from goeswith.recommend.queries import unstored
from goeswith.system.records import Record
from goeswith.training.state import State
from goeswith.wardrobe.look_counts import (
    PARTNER_SLOTS,
    Counts,
    LookCounts,
    allowed_scores,
    good_pairs,
    unpartnered,
)

if TYPE_CHECKING:
    from PIL import Image

PARTNERS, LISTED = 4, 200
FITTING_STAPLE = 0.5  # what a piece to buy must gain by a request's words
IDEAL = 2.0  # an ideal partner serves the pieces that are worn least, so its looks are worth more
# After each suggestion, another of its slot, or of its colour, counts for this much less.
SAME_SLOT, SAME_COLOUR = 0.7, 0.85
SAME_EXTRA = 0.1  # other shoes, or another coat, would complete the same looks
WEARERS: dict[str, dict[str, str | None]] = {
    "women": {"gender": "women"},
    "men": {"gender": "men"},
    "girls": {"gender": "women", "age": "kids"},
    "boys": {"gender": "men", "age": "kids"},
    "children": {"age": "kids"},
}


@dataclass(frozen=True)
class Gap(Record):
    """A piece that the store lacks.

    Attributes:
        caption: Such as "white sneakers".
        slot: Where it is worn.
        wearer: Such as `men`, `girls` or `women (plus)`, in a store that dresses more than one.
        looks: How many good looks it would add.
        partners: The ids of some stored pieces that it would be worn with, best first.
        ideal_for: The ids of pieces that have few good partners, if it would be their best.
    """

    caption: str
    slot: str
    wearer: str | None
    looks: int
    partners: list[str]
    ideal_for: list[str]


@dataclass(frozen=True)
class Unmatched(Record):
    """An item with no good partner.

    Attributes:
        id: The item's id.
        slot: The slot in which it has none.
        caption: The staple that would suit it best; None if none would.
    """

    id: str
    slot: str
    caption: str | None


@dataclass(frozen=True)
class Gaps(Record):
    """What to buy, or to stock, next.

    Attributes:
        looks: How many good looks there are now.
        estimated: Whether the counts of looks come from a sample, as in a large store.
        pieces: Each `Gap`, those that add most first.
        unmatched: An `Unmatched` for each item with no good partner, up to 200.
        unmatched_count: How many such items there are.
    """

    looks: int
    estimated: bool
    pieces: list[Gap]
    unmatched: list[Unmatched]
    unmatched_count: int


def sketch_of(caption: str) -> "Image.Image":
    from goeswith.sketching.staples import draw_staple

    return draw_staple(staple_named(caption))


def find_gaps(state: State, eligible: Flags, day: Day, k: int) -> Gaps:
    index = state.index
    if not index.model.has_template:
        raise GoeswithError(f"{index.model.name} cannot imagine a piece: train mgcm-plus.")
    worn = eligible & suited_to_looks(index, day, anchored=True)
    if day.words:
        worn &= _fitting(index.items.slots, request_words.fit(index, day.words))
    counts = LookCounts(index, worn)
    stored = index.frame.filter(eligible)
    fields = {str(n): own for n, own in enumerate(_staples(stored))}
    items = unstored(state, fields, state.items.photos)
    offered = index.with_new(items)
    suitable = np.isfinite(
        day.suitability(offered.table.attributes, items.slots, offered.traits.over)
    )
    if day.words:
        least = FITTING_STAPLE if wanted_words(day.words) else -np.inf
        suitable &= request_words.fit(index, day.words, offered) > least

    added, typical = np.zeros((2, len(items)), np.float32)
    for _, span in offered.runs:
        added[span], typical[span] = (
            counts.added_by(offered[span]),
            counts.typicality(offered[span]),
        )
    added *= suitable & ~_owned(items.frame, stored)
    ideal_for = dict(_ideals(counts, offered, added > 0))
    worth = np.exp(typical)
    worth[list(ideal_for)] = IDEAL
    chosen = _varied(offered, added * worth, k)
    wearers = items.frame.select(_wearer()).to_series()
    several = wearers.n_unique() > 1
    pieces = [
        Gap(
            items.frame["title"][place],
            items.frame["slot"][place],
            wearers[place] if several else None,
            round(float(added[place])),
            _partners(counts, offered[place : place + 1]),
            ideal_for.get(place, []),
        )
        for place in sorted(chosen, key=lambda place: -added[place])
    ]
    unmatched = _unmatched(index, worn, offered[np.flatnonzero(suitable)])
    return Gaps(round(counts.looks()), counts.estimated, pieces, *unmatched)


def _fitting(slots: NDArray[np.int8], fits: Scores) -> Flags:
    """The better half of each slot."""
    halves = pl.DataFrame({"slot": slots, "fit": fits})
    fit = pl.col("fit")
    return (
        halves.select(fit.is_finite() & (fit >= fit.median().over("slot"))).to_series().to_numpy()
    )


def _staples(stored: pl.DataFrame) -> Iterator[dict[str, str | None]]:
    """Each staple, once for each wearer that the store dresses, in each of their ages or ranges."""
    clothes = stored.filter(pl.col("slot").is_in(CLOTHES))
    dressed = clothes.select(wearer(), _body()).unique().sort("wearer", "body")
    # Photos tell a wearer only by skirts and dresses: a wardrobe with none may be a man's.
    for name in [name for name in WEARERS if name in dressed["wearer"]] or ["anyone"]:
        theirs = dressed if name == "anyone" else dressed.filter(wearer=name)
        for body in theirs["body"].unique(maintain_order=True).to_list() or [None]:
            for staple in staples(for_women=name == "women"):
                yield {"title": str(staple), **_fields_for(name, body)}


def _body() -> pl.Expr:
    """The first age or range that an item fits, or null where nothing told."""
    told = pl.col("_bodies_from").is_not_null() | ~pl.col("_child")
    return pl.when(told).then(first_value("bodies")).alias("body")


def _wearer() -> pl.Expr:
    """Such as `women` or `women (plus)`."""
    special = pl.when(_body() != REGULAR).then(" (" + _body() + ")")
    return pl.concat_str(wearer(), special, ignore_nulls=True)


def _fields_for(name: str, body: str | None) -> dict[str, str | None]:
    """The fields that make an item this wearer's."""
    fields = WEARERS.get(name, {})
    if body in RANGES:
        return fields | {"range": body}
    return fields | {"age": "5-12 years" if body == CHILD else body} if body else fields


def _ideals(
    counts: LookCounts, offered: ItemList, wanted: Flags
) -> Iterator[tuple[int, list[str]]]:
    """Where the best partner is among those offered, for the pieces that have fewest good ones."""
    index = counts.index
    for rows, slot in counts.neglected():
        places = np.flatnonzero(wanted & (offered.slots == SLOT_CODES[slot]))
        if len(places):
            scores = allowed_scores(index, index[rows], offered[places]).mean(axis=0)
            if scores.max() > 0:
                yield int(places[scores.argmax()]), index[rows].ids


def _unmatched(index: ItemIndex, worn: Flags, staples: ItemList) -> tuple[list[Unmatched], int]:
    found, count = list[Unmatched](), 0
    for rows, slot in unpartnered(index, worn):
        listed, count = index[rows[: LISTED - len(found)]], count + len(rows)
        offered = staples[np.flatnonzero(staples.slots == SLOT_CODES[slot])]
        for item, scores in zip(listed.ids, allowed_scores(index, listed, offered), strict=True):
            best = offered.labels[scores.argmax()] if np.isfinite(scores).any() else None
            found.append(Unmatched(item, slot, best))
    return found, count


def _owned(offered: pl.DataFrame, stored: pl.DataFrame) -> Flags:
    """Whether the store has that kind in that colour already, for that wearer."""
    named = {"kind": last_value("category"), "colour": first_value("color")}
    known = {
        (body, *what)
        for bodies, *what in stored.select("_bodies", wearer(), **named).unique().rows()
        for body in (None, *(unpacked(bodies) or RANGES))
    }
    return np.array(
        [
            any((body, who, *what) in known for who in (own, "anyone", "unisex"))
            for own, body, *what in offered.select(wearer(), _body(), **named).rows()
        ]
    )


def _varied(offered: ItemList, worth: Counts, k: int) -> list[int]:
    """The worthiest, each of another kind, and not all of one slot or colour."""
    frame, colours = offered.items.frame, offered.traits.colours
    kinds, wearers = frame["_category"].to_numpy(), frame.select(_wearer()).to_series().to_numpy()
    chosen: list[int] = []
    while len(chosen) < k and worth.max() > 0:
        chosen.append(best := int(worth.argmax()))
        theirs = wearers == wearers[best]
        same_slot = theirs & (offered.slots == offered.slots[best])
        worth[same_slot] *= SAME_EXTRA if offered.slot_names[best] in EXTRAS else SAME_SLOT
        worth[colours == colours[best]] *= SAME_COLOUR
        worth[kinds == kinds[best]] *= SAME_SLOT
        worth[theirs & (kinds == kinds[best])] = 0
    return chosen


def _partners(counts: LookCounts, piece: ItemList) -> list[str]:
    """The best, of as many styles and colours as there are."""
    index, found = counts.index, list[tuple[float, int]]()
    for sample in (counts.samples[slot] for slot in PARTNER_SLOTS[piece.slot_names[0]]):
        good = sample[np.flatnonzero(good_pairs(index, piece, sample)[0])]
        found += zip(allowed_scores(index, piece, good)[0], good.rows.tolist(), strict=True)
    seen: Counter[object] = Counter()
    ranked: list[tuple[int, ...]] = []
    for _, row in sorted(found, reverse=True):
        style, colour = index.groups[row], index.table.traits.colours.item(row)
        seen.update([style, colour])
        ranked.append((seen[style], seen[colour], len(ranked), row))
    return [index.ids[row] for *_, row in sorted(ranked)[:PARTNERS]]
