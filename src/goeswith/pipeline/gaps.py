"""What a store lacks: try the staples beside its pieces, as if they were in it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from goeswith.catalog.describe import first_value, last_value
from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS, CLOTHES
from goeswith.catalog.summary import wearer
from goeswith.errors import GoeswithError
from goeswith.features.items import Items
from goeswith.features.photos import PhotoOptions
from goeswith.knowledge.day import Day
from goeswith.knowledge.staples import staple_named, staples
from goeswith.pipeline.items import as_given, process
from goeswith.pipeline.overlay import applied
from goeswith.pipeline.state import State
from goeswith.ranking.gaps import PARTNER_SLOTS, Counts, Tally, lonely
from goeswith.ranking.index import ItemIndex
from goeswith.ranking.judging import Judge
from goeswith.ranking.pairing import Flags, Rack, pairs_of
from goeswith.ranking.results import Record

if TYPE_CHECKING:
    from PIL import Image

PARTNERS, LISTED = 4, 200
# After each suggestion, another of its slot, or of its colour, counts for this much less.
SAME_SLOT, SAME_COLOUR = 0.7, 0.85
CORE, RIVAL = ALL_SLOTS[:3], 0.1  # other shoes, or another coat, would complete the same looks
WEARERS: dict[str, tuple[str | None, str | None]] = {
    "women": ("women", "adult"), "men": ("men", "adult"), "girls": ("women", "kids"),
    "boys": ("men", "kids"), "children": (None, "kids"),
}  # fmt: skip


@dataclass(frozen=True)
class Gap(Record):
    """A piece that the store lacks.

    Attributes:
        caption: Such as "white sneakers". `sketch()` draws it, as a PIL image.
        slot: Where it is worn.
        wearer: Such as `men` or `girls`, in a store that dresses more than one.
        looks: How many good looks it would add.
        partners: The ids of some stored pieces that it would be worn with, best first.
    """

    caption: str
    slot: str
    wearer: str | None
    looks: int
    partners: list[str]

    def sketch(self) -> "Image.Image":
        return sketch_of(self.caption)


@dataclass(frozen=True)
class Unmatched(Record):
    """An item with no good partner.

    Attributes:
        id: The item's id.
        slot: The slot in which it has none.
        caption: The staple that would suit it best, which `sketch()` draws; None if none would.
    """

    id: str
    slot: str
    caption: str | None

    def sketch(self) -> "Image.Image | None":
        return sketch_of(self.caption) if self.caption else None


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
    items = index.cached("staples", lambda: _staples(state), lasting=True)
    offered, judge = Rack.new(index, items), Judge.of(index)
    suitable = np.isfinite(day.suits(offered.judge.attributes, items.slots))
    eligible = eligible & judge.completes
    worn = eligible & np.isfinite(day.suits(judge.attributes, index.items.slots))
    tally, (added, keeping) = Tally(index, worn), np.zeros((2, len(items)), np.float32)
    for span in (span for span in items.spans if span.stop > span.start):
        added[span], keeping[span] = tally.added_by(offered[span]), tally.keeping(offered[span])
    added *= suitable & ~_owned(items.frame, index.frame.filter(eligible))
    chosen = _varied(items, offered.judge, added * np.exp(keeping), k)
    several = items.frame.select(wearer()).n_unique() > 1
    pieces = [
        Gap(
            items.frame["title"][place],
            items.frame["slot"][place],
            items.frame.select(wearer()).item(place, 0) if several else None,
            round(float(added[place])),
            _partners(tally, offered[place : place + 1]),
        )
        for place in sorted(chosen, key=lambda place: -added[place])
    ]
    unmatched, count = list[Unmatched](), 0
    for own in lonely(index, worn):
        rows, count = own.rows[: LISTED - len(unmatched)], count + len(own.rows)
        places = np.intersect1d(items.rows_in(own.wanted), np.flatnonzero(suitable))
        captions = _suiting(index, rows, offered[places], items.frame["title"][places])
        unmatched += map(
            Unmatched, [index.ids[r] for r in rows], [own.wanted] * len(rows), captions
        )
    return Gaps(round(tally.looks()), tally.estimated, pieces, unmatched, count)


def _staples(state: State) -> Items:
    """Each staple as an item with a title alone, once for each wearer that the store dresses."""
    frame = state.index.frame
    dressed = set(frame.filter(pl.col("slot").is_in(CLOTHES)).select(wearer()).to_series())
    wearers = [WEARERS[name] for name in WEARERS if name in dressed] or [(None, None)]
    rows = {
        f"{staple} {gender} {age}": {
            "added": True,
            "title": str(staple),
            "gender": gender,
            "age": age,
        }
        for gender, age in wearers
        # Photos tell a wearer only by skirts and dresses: a wardrobe with none may be a man's.
        for staple in staples(for_women=(gender, age) == WEARERS["women"])
    }
    given = applied(rows, as_given(frame.clear()))
    return process(given, state.vocabulary, state.items.photos, PhotoOptions("cpu")).items


def _owned(offered: pl.DataFrame, stored: pl.DataFrame) -> Flags:
    """Whether the store has that kind in that colour already, for that wearer."""
    named = {"kind": last_value("category"), "colour": first_value("color")}
    known = set(stored.select(wearer(), **named).unique().rows())
    return np.array(
        [
            any((who, *what) in known for who in (own, "anyone", "unisex"))
            for own, *what in offered.select(wearer(), **named).rows()
        ]
    )


def _varied(items: Items, judge: Judge, worth: Counts, k: int) -> list[int]:
    """The worthiest, each of another kind, and not all of one slot or colour."""
    kinds, wearers = items.frame["_category"].to_numpy(), items.frame.select(wearer()).to_numpy()
    chosen: list[int] = []
    while len(chosen) < k and worth.max() > 0:
        chosen.append(place := int(worth.argmax()))
        theirs, slot = wearers[:, 0] == wearers[place, 0], items.slots[place]
        worth[theirs & (items.slots == slot)] *= SAME_SLOT if ALL_SLOTS[slot] in CORE else RIVAL
        worth[judge.colours == judge.colours[place]] *= SAME_COLOUR
        worth[kinds == kinds[place]] *= SAME_SLOT
        worth[theirs & (kinds == kinds[place])] = 0
    return chosen


def _partners(tally: Tally, piece: Rack) -> list[str]:
    """The best, of as many styles and colours as there are."""
    index, found = tally.index, list[tuple[float, int]]()
    for slot in PARTNER_SLOTS[ALL_SLOTS[piece.items.slots[0]]]:
        pairs = pairs_of(index, piece, rack := tally.racks[slot])
        found += zip(pairs.scores[pairs.good], rack.places[pairs.good[0]].tolist(), strict=True)
    seen: Counter[int] = Counter()
    ranked: list[tuple[int, ...]] = []
    for _, row in sorted(found, reverse=True):
        seen.update(traits := (int(index.groups[row]), int(Judge.of(index).colours[row])))
        ranked.append((seen[traits[0]], seen[traits[1]], len(ranked), row))
    return [index.ids[row] for *_, row in sorted(ranked)[:PARTNERS]]


def _suiting(
    index: ItemIndex, rows: Rows, offered: Rack, titles: pl.Series
) -> Iterator[str | None]:
    pairs = pairs_of(index, Rack.stored(index, rows), offered)
    for scores, wearable in zip(pairs.scores, pairs.wearable, strict=True):
        yield titles[int(np.where(wearable, scores, -np.inf).argmax())] if wearable.any() else None
