"""Lists of items, from request to result: matches for some pieces, and substitutes for one."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from goeswith.catalog.outfits import Rows
from goeswith.index.item_index import ItemIndex, cached_for_items
from goeswith.index.item_list import Flags, ItemList
from goeswith.models.base import Scores
from goeswith.recommend import rerank
from goeswith.recommend.candidates import Candidates, retrieve
from goeswith.recommend.constraints import interchangeable
from goeswith.recommend.reasons import explain
from goeswith.recommend.request import Request
from goeswith.recommend.results import Match, Reason
from goeswith.recommend.selection import Ranked, best_first, diversified, one_per_style

KIND_SHARE = 0.3  # of a likeness: in a photo, a black hoodie is very like a black T-shirt
DIVERSE_POOL = 8  # a varied list is chosen from this many times its length


def find_matches(
    request: Request, slots: Sequence[str], k: int, diversity: float = 0.0
) -> list[Match]:
    """The best k of each slot, best first, with one colourway of a style."""
    index, size = request.index, DIVERSE_POOL * k if diversity else k
    found: list[tuple[float, Match]] = []
    shown: set[int] = set()
    for candidates in retrieve(request, slots, size).values():
        rows, scores, values = _best(request, candidates, size, shown)
        if diversity:
            first = min(k, int(rerank.is_first(values).sum()))
            varied = diversified(index, rows[first:], values[first:], k - first, diversity)
            kept = [*range(first), *(first + pick for pick in varied)]
            # The other values are zeroed, so that the last, stable sort keeps the varied order.
            rows, scores, values = rows[kept], scores[kept], np.append(values[:first], [0] * k)
        shown.update(index.table.styles[rows].tolist())
        matches = as_matches(index, request.anchors, rows, scores)
        found += zip(values.tolist(), matches, strict=False)
    return [match for _, match in sorted(found, key=lambda pair: -pair[0])]


def as_matches(index: ItemIndex, anchors: ItemList, rows: Rows, scores: Scores) -> list[Match]:
    """For rows of one slot. All their reasons are worked out when the first is read."""
    explained = cache(lambda: explain(index, anchors, index[rows]))
    slot, ids, groups = index.slot_of(rows[0]) if len(rows) else "", index.ids, index.groups

    def match(n: int, row: int, score: float) -> Match:
        reasons, terms = (lambda: explained()[n].reasons), (lambda: explained()[n].terms)
        return Match(ids[row], score, slot, groups[row], reasons, terms)

    return list(map(match, range(len(rows)), rows.tolist(), scores.tolist()))


def find_substitutes(index: ItemIndex, piece: ItemList, eligible: Flags, k: int) -> list[Match]:
    return [
        Match(
            index.ids[row],
            likeness,
            index.slot_of(row),
            index.groups[row],
            [Reason("term", "likeness", "It looks and reads alike", likeness, 1.0)],
            {"likeness": likeness},
        )
        for row, likeness in most_alike(index, piece, eligible, k)
    ]


def most_alike(index: ItemIndex, piece: ItemList, eligible: Flags, k: int) -> Ranked:
    """The k styles of one piece's slot that are most like it. Its own style can be among them."""
    (slot,) = piece.slot_names
    items = index[index.span(slot)]
    allowed = interchangeable(index, piece, items)[0] & eligible[items.positions]
    rows, alike = items.rows[allowed], likeness_to(index, piece)[allowed]
    best = one_per_style(index, rows, best_first(alike, k), k, set())
    return list(zip(rows[best].tolist(), alike[best].tolist(), strict=True))


def likeness_to(index: ItemIndex, piece: ItemList) -> Scores:
    """For each item of one piece's slot, how like that piece it is, 1 at most."""
    (slot,) = piece.slot_names
    looks = _appearances(index, slot) @ index.model.appearance(piece.vectors, slice(None))[0]
    same_kind = index.table.traits.kinds[index.span(slot)] == piece.traits.kinds[0]
    return (1 - KIND_SHARE) * looks + np.float32(KIND_SHARE) * same_kind


def _best(
    request: Request, candidates: Candidates, k: int, shown: set[int]
) -> tuple[Rows, Scores, Scores]:
    """The rows, scores and adjusted scores of the best k styles that are not yet `shown`."""
    (rows,), (scores,) = candidates
    (values,) = rerank.adjusted_scores(request, candidates)
    best = np.array(one_per_style(request.index, rows, best_first(values, k), k, set(shown)), int)
    return rows[best], scores[best], values[best]


@cached_for_items
def _appearances(index: ItemIndex, slot: str) -> Scores:
    return index.model.appearance(index.vectors, index.span(slot))
