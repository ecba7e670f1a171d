"""Recommend for a basket: any products, such as a cart or a customer's past orders.

They need not be worn together, so they are first sorted into the looks that they begin.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from goeswith.catalog.sizes import labels
from goeswith.catalog.slots import OTHER, wearable_together
from goeswith.index import steering
from goeswith.index.item_index import ItemIndex
from goeswith.index.item_list import Flags, ItemList
from goeswith.recommend import constraints, lists, rerank
from goeswith.recommend.candidates import Candidates, retrieve
from goeswith.recommend.filters import eligible
from goeswith.recommend.request import Request
from goeswith.recommend.results import Match
from goeswith.recommend.selection import best_first, one_per_style

# These are in standard deviations of the scores.
REPLACING = 0.5  # the penalty for a piece whose place in the look is already taken
SAME_SLOT = 0.1  # and the penalty for each better piece of its slot, so that the list is varied


def for_basket(
    index: ItemIndex, rows: list[int], sizes: Mapping[int, str], offered: Flags, k: int
) -> list[Match]:
    """The k pieces that complete the most looks with these rows, which may have known sizes.

    Where nothing on offer is worn with any of them, it gives the pieces that are most like them.
    """
    offered = offered & ~np.isin(index.table.styles, index[rows].styles)
    offered[steering.banned(index).of(index[rows].rows)] = False
    pieces = index[sorted(row for row in rows if index.slot_of(row) != OTHER)]
    looks = [(look, offered & _in_sizes(index, look, sizes)) for look in _looks(index, pieces)]
    if found := _completing(index, looks, k):
        return found
    alike = [
        match
        for look, fitting in looks
        for row in look.rows.tolist()
        for match in lists.find_substitutes(index, index[[row]], fitting, k)
    ]
    alike.sort(key=lambda match: -match.score)
    order = one_per_style(index, index.rows(m.id for m in alike), range(len(alike)), k, set())
    return [alike[position] for position in order]


def sizes_named(index: ItemIndex, names: Sequence[str]) -> dict[int, str]:
    """By row, the size that a variant's SKU ends in, if its item comes in that size."""
    found = {}
    for name in filter(index.has, names):
        row, ending = index.row(name), re.split(r"[-_/ ]", name)[-1].upper()
        made_in = labels((index.frame["size"][row] or "").upper())
        if name not in (index.ids[row], index.groups[row]) and ending in made_in:
            found[row] = ending
    return found


def _looks(index: ItemIndex, pieces: ItemList) -> list[ItemList]:
    """Each piece joins the first look that it can be worn with, or else begins another."""
    fits = constraints.recommendable(index, pieces, pieces)
    fits &= constraints.wearable(index, pieces, pieces)
    looks: list[list[int]] = []
    for piece in range(len(pieces)):
        if look := next((look for look in looks if fits[look, piece].all()), None):
            look.append(piece)
        else:
            looks.append([piece])
    return [pieces[look] for look in looks]


def _in_sizes(index: ItemIndex, look: ItemList, sizes: Mapping[int, str]) -> Flags:
    """A basket may be for several people, so only the sizes of this look's wearer count."""
    theirs = constraints.same_wearer(look, index[list(sizes)])
    own = sorted({size for size, fits in zip(sizes.values(), theirs.T, strict=True) if fits.all()})
    return eligible(index, {"size": own, "sold_out": not own})


def _completing(index: ItemIndex, looks: list[tuple[ItemList, Flags]], k: int) -> list[Match]:
    """A piece's adjusted scores with the looks add up as odds do, so each further look helps."""
    totals = np.full(len(index.items), -np.inf)
    best, scores = totals.copy(), np.zeros(len(totals), np.float32)
    anchors, suits = list[ItemList](), np.zeros(len(totals), np.intp)
    for number, (request, candidates, penalty) in enumerate(_questions(index, looks, k)):
        anchors.append(request.anchors)
        (rows,), (values,) = candidates.rows, rerank.adjusted_scores(request, candidates) - penalty
        totals[rows] = np.logaddexp(totals[rows], values)
        better = values > best[rows]
        best[rows[better]], suits[rows[better]] = values[better], number
        scores[rows[better]] = candidates.scores[0, better]
    values_of: dict[int, float] = {}
    shown: set[int] = set()
    for slot in index.ranked_slots:
        rows = index.rows_in(slot, np.isfinite(totals))
        kept = rows[one_per_style(index, rows, best_first(totals[rows], k), k, shown)]
        values_of |= {row: totals[row] - SAME_SLOT * n for n, row in enumerate(kept.tolist())}
    return [
        lists.as_matches(index, anchors[suits[row]], np.array([row]), scores[[row]])[0]
        for row in sorted(values_of, key=lambda row: -values_of[row])[:k]
    ]


def _questions(
    index: ItemIndex, looks: list[tuple[ItemList, Flags]], k: int
) -> Iterator[tuple[Request, Candidates, float]]:
    """For each look and slot: a request about what would stay on, its candidates and a penalty."""
    for look, offered in looks:
        worn, slots_with = look.slot_names, defaultdict(list)
        for slot in index.ranked_slots:
            if staying := tuple(n for n, own in enumerate(worn) if wearable_together(own, slot)):
                slots_with[staying].append(slot)
        for staying, slots in slots_with.items():
            request = Request(index, look[list(staying)], offered, for_look=True)
            for candidates in retrieve(request, slots, k).values():
                yield request, candidates, REPLACING * (len(staying) < len(worn))
