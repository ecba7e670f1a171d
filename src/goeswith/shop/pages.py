"""What each product's page shows. The widget, the studio and `Stylist.page` all ask here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import EXTRAS, OTHER, open_slots
from goeswith.errors import UnknownItemError
from goeswith.index.decisions import Decisions
from goeswith.index.item_index import ItemIndex, cached_for_decisions, cached_for_items
from goeswith.index.item_list import Flags
from goeswith.models.base import Scores
from goeswith.recommend import lists, looks, rerank, restyling
from goeswith.recommend.batches import Batch, batches
from goeswith.recommend.candidates import Candidates
from goeswith.recommend.constraints import check_anchors
from goeswith.recommend.exposure import Exposure
from goeswith.recommend.filters import eligible
from goeswith.recommend.look_pool import RETRIEVED
from goeswith.recommend.looks import LookRows
from goeswith.recommend.repair import StoredLook
from goeswith.recommend.request import Request
from goeswith.recommend.results import Look, Page

BATCH = 48  # neighbouring pages get their looks together, for a small part of the cost
MAX_BATCHED_ITEMS = 50_000  # in a larger shop, the neighbours may never be asked for
SHORT_LIST, BEAM = 4, 1
# Exposure is estimated from so many pairs of a page and a candidate, and then corrected by so many
# whole looks. Each of those counts for a part only, or the correction would overshoot.
SAMPLED_PAIRS, SAMPLED_LOOKS, LOOK_WEIGHT = 30_000_000, 400, 0.25
APPROVED_EXPOSURE = 0.2  # a piece's penalty as its approved looks double, when `spread` is 1
JITTER = 0.3  # in standard deviations of the scores, when `spread` is 1
COLOUR_COST = 0.8  # likewise: spreading thins out the basics, which mostly are of another colour


@dataclass(frozen=True)
class Pages:
    """The pages of one index. `spread` is how far a much shown item yields to its near equals."""

    index: ItemIndex
    spread: float

    def row_of(self, name: str, variant: str | None = None) -> int:
        """Of a style's colourways, the chosen one, or else the first that is in stock."""
        index, on_sale = self.index, eligible(self.index, {})
        if not (rows := [row for row in index.named(name).tolist() if index.visible[row]]):
            raise UnknownItemError(f"There is no item {name!r} on show, so it has no page.")
        chosen = set(index.named(variant).tolist()) if variant else set()
        return max(rows, key=lambda row: (row in chosen, bool(on_sale[row])))

    def page(self, row: int, count: int, offered: Flags) -> Page:
        """A look, or substitutes if the product is sold out."""
        index = self.index
        sold_out = not index.frame["in_stock"][row]
        if sold_out and (alike := lists.most_alike(index, index[[row]], offered, count)):
            return self._listing(row, "substitutes", [other for other, _ in alike])
        if approved := self.approved(row, offered):
            return self.showing(replace(approved, notes=[]), count)  # they may name a hidden item
        if index.decisions.approval_required:
            return self.showing(LookRows([row]), count)
        # A filter changes as little of the page's usual look as it can, unless it lets more in.
        if (eligible(index, {}) >= offered).all() and (
            outfit := self._kept_to(row, count, offered)
        ):
            return self.showing(outfit, count)
        return self.showing(self._outfits(np.array([row]), offered)[0], count)

    def slot_list(self, row: int, slot: str, count: int, offered: Flags) -> Page:
        """The best partners of one slot, which need make no look."""
        matches = lists.find_matches(self._request([row], offered), [slot], count)
        return self._listing(row, "slot", [self.index.row(match.id) for match in matches])

    def swap(self, row: int, slot: str, kept: Sequence[int], offered: Flags) -> Page:
        """One piece of a slot, to wear with the product and the `kept` pieces."""
        worn = list(dict.fromkeys([row, *kept]))
        check_anchors((request := self._request(worn, offered)).anchors)
        if (piece := looks.best_addition(request, slot)) is None:
            return self._page(row, "look", LookRows(worn, [slot]), [])
        return self._page(row, "look", LookRows([*worn, piece]), [piece])

    def showing(self, outfit: LookRows, count: int) -> Page:
        """The page of an outfit's first piece, which shows the most needed of the others."""
        row, *others = outfit.rows[: count + 1]
        others = self._most_needed_first(others)
        return self._page(row, "look", replace(outfit, rows=[row, *others]), others)

    def approved(self, row: int, offered: Flags | None = None) -> LookRows | None:
        """The look that was approved for a page. Its notes tell of any substitutes."""
        index = self.index
        if (ids := index.decisions.approved.get(index.ids[row])) is None:
            return None
        pieces = StoredLook.named(index, ids)
        rows = {row, *pieces.rows}
        if index.slot_of(row) == OTHER or any(look <= rows for look in index.opinions.rejected):
            return None
        offered = eligible(index, {}) if offered is None else offered
        outfit = restyling.as_sold(self._request([row], offered), pieces, offered)
        return replace(outfit, rows=[row, *self._most_needed_first(outfit.rows[1:])])

    @property
    def made(self) -> dict[int, LookRows]:
        """The looks with no filter that have been made so far, by page."""
        return _made(self.index, self.spread)

    def outfit(self, row: int) -> LookRows:
        """The look that is built for a page with no filter. Its neighbours' are made with it."""
        if row not in self.made:
            index, span = self.index, self.index.span(self.index.slot_of(row))
            size = BATCH if len(index.items) <= MAX_BATCHED_ITEMS else 1
            start = row - (row - span.start) % size
            rows = start + np.flatnonzero(index.visible[start : min(start + size, span.stop)])
            outfits = self._outfits(rows, eligible(index, {}))
            self.made.update(zip(rows.tolist(), outfits, strict=True))
        return self.made[row]

    def _kept_to(self, row: int, count: int, offered: Flags) -> LookRows | None:
        """The usual look, with the pieces that are not offered swapped. None if one cannot be."""
        outfit = self.outfit(row)
        shown = outfit.rows[1 : count + 1]
        worn = [row, *(piece for piece in shown if offered[piece])]
        for slot in (self.index.slot_of(piece) for piece in shown if not offered[piece]):
            if (other := looks.best_addition(self._request(worn, offered), slot)) is None:
                return None
            worn.append(other)
        return replace(outfit, rows=worn)

    def _most_needed_first(self, rows: list[int]) -> list[int]:
        order = ("top", "bottom", "dress", *EXTRAS)
        return sorted(rows, key=lambda row: order.index(self.index.slot_of(row)))

    def _outfits(self, rows: Rows, offered: Flags) -> list[LookRows]:
        """For pages of one slot."""
        if self.index.slot_of(rows[0]) == OTHER:
            return [LookRows([row]) for row in rows.tolist()]
        request = replace(self._request(rows.tolist(), offered), separately=len(rows) > 1)
        quick = looks.build_for_each(request, SHORT_LIST, BEAM)
        return [
            outfit if outfit and len(outfit.rows) > 1 else self._by_full_search(row, offered)
            for row, outfit in zip(rows.tolist(), quick, strict=True)
        ]

    def _by_full_search(self, row: int, offered: Flags) -> LookRows:
        """A shop with no bottoms, say, still shows what else goes."""
        request = self._request([row], offered)
        any_slots = replace(request, slots=open_slots([self.index.slot_of(row)]))
        whole = [outfit for outfit in looks.build(request, 1) if len(outfit.rows) > 1]
        return (whole or looks.build(any_slots, 1))[0]

    def _request(self, rows: list[int], offered: Flags) -> Request:
        return Request(
            self.index,
            self.index[rows],
            offered,
            penalties=_penalties(self.index, self.spread) if self.spread else None,
            jitter=JITTER * self.spread,
            colour_cost=COLOUR_COST * self.spread,
        )

    def _listing(self, row: int, kind: str, rows: list[int]) -> Page:
        ids = [self.index.ids[other] for other in rows]
        no_outfit = Look(ids=ids, score=0.0, price=None, missing=[], reasons=[], terms={})
        return Page(**vars(no_outfit), item=self.index.ids[row], kind=kind, pieces=ids)

    def _page(self, row: int, kind: str, outfit: LookRows, shown: list[int]) -> Page:
        index = self.index
        look = looks.as_look(Request(index, index[[row]], eligible(index, {})), outfit)
        pieces = [index.ids[other] for other in shown]
        return Page(**vars(look), item=index.ids[row], kind=kind, pieces=pieces)


@cached_for_decisions
def _made(index: ItemIndex, spread: float) -> dict[int, LookRows]:
    return {}


@cached_for_decisions
def _penalties(index: ItemIndex, spread: float) -> Scores:
    """Approvals teach the model to favour their pieces, which must not then crowd other pages."""
    ids = [item for own in index.decisions.approved.values() for item in own if index.has(item)]
    approvals = np.bincount(index.rows(ids), minlength=len(index.items))
    crowding = APPROVED_EXPOSURE * spread * np.log2(1 + approvals, dtype=np.float32)
    return _exposure_penalties(index, spread) + crowding


def _as_in_looks(batch: Batch, slot: str) -> Candidates:
    found, scale = batch.candidates(slot, RETRIEVED), batch.request.index.scale
    costs = rerank.colour_costs(batch.request, found)
    return Candidates(found.rows, scale.standardised(found.scores) - costs)


@cached_for_items
def _exposure_penalties(index: ItemIndex, spread: float) -> Scores:
    """From a sample of the pages, so that a page's look does not depend on who visited before."""
    index, jitter = index.with_decisions(Decisions()), JITTER * spread
    step, on_sale = np.uint64(1 + len(index.items) ** 2 // SAMPLED_PAIRS), eligible(index, {})
    sampled = index.visible & (index.table.styles % step == 0)
    planned = list(batches(index, on_sale, index.ranked_slots, sampled))
    as_pages = partial(replace, for_look=True, colour_cost=COLOUR_COST * spread)
    planned = [replace(own, request=as_pages(own.request)) for own in planned]
    found = {}
    for slot in index.ranked_slots:
        if each := [_as_in_looks(batch, slot) for batch in planned if slot in batch.slots]:
            found[slot] = Candidates(*map(np.concatenate, zip(*each, strict=True)))
    places = {slot: max(len(own.rows), index.slot_size(slot)) for slot, own in found.items()}
    exposure = Exposure(index, spread, places)
    for candidates in found.values():
        exposure.estimate(candidates, jitter)
    # Scores with the page do not foresee everything: a plain necklace suits the rest of any look.
    request = Request(index, index[:0], on_sale, separately=True)
    request = as_pages(request, penalties=exposure.penalties(), jitter=jitter)
    every = 1 + int(sampled.sum()) // SAMPLED_LOOKS
    for slot in index.ranked_slots:
        pages = index.rows_in(slot, sampled)[::every]
        for batch in (pages[start : start + BATCH] for start in range(0, len(pages), BATCH)):
            outfits = looks.build_for_each(replace(request, anchors=index[batch]), SHORT_LIST, BEAM)
            for outfit in filter(None, outfits):
                exposure.count(outfit.rows[1:], LOOK_WEIGHT * every)
    return exposure.penalties()
