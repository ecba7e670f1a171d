"""The best partners for an item or a partial outfit."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from goeswith.features.items import Rows
from goeswith.models.base import Scores, take
from goeswith.ranking.stock import Pieces, Stock

Ranked = list[tuple[int, float]]  # rows with their scores
DIVERSE_POOL = 8  # times k


def scored(
    stock: Stock,
    query: Pieces,
    slot: int,
    eligible: NDArray[np.bool_],
    k: int,
    *,
    exact: bool = False,
) -> tuple[Rows, Scores]:
    """The slot's items that may go with the query, and their scores.

    Of a large slot, unless `exact`, only a short list that should hold the best k.
    """
    shelf = stock.shelves[slot]
    candidates = stock.everything[shelf]
    allowed = eligible[shelf] & query.allowed_with(candidates).all(axis=0)
    allowed[
        [row - shelf.start for row in query.rows.tolist() if shelf.start <= row < shelf.stop]
    ] = False
    places = None
    if slot in stock.searches.saved and not exact:
        probes = [
            stock.model.probes(take(query.vectors, r), own, slot) for own, r in query.by_slot()
        ]
        places = stock.searches.short_list(slot, np.vstack(probes).mean(axis=0), allowed, k)
    if places is None:
        places = np.flatnonzero(allowed)
        if 4 * len(places) > len(allowed):  # scoring the rest costs less than copying these
            return places + shelf.start, _mean(stock.scores(query, candidates))[places]
    return places + shelf.start, _mean(stock.scores(query, candidates[places]))


def best(
    stock: Stock, query: Pieces, slot: int, eligible: NDArray[np.bool_], k: int, shown: set[int]
) -> Ranked:
    """The best k, of k styles that are not yet `shown`, which gains them."""
    ranked = one_per_style(stock, descending(*scored(stock, query, slot, eligible, k), k), k, shown)
    if len(ranked) < k and slot in stock.searches.saved:
        everything = descending(*scored(stock, query, slot, eligible, k, exact=True), k)
        ranked += one_per_style(stock, everything, k - len(ranked), shown)
    return ranked


def descending(rows: Rows, scores: Scores, first: int) -> Iterator[tuple[int, float]]:
    """Best first, and by row among equals, sorting no more than is asked for."""
    done = 0
    while done < len(rows):
        first = min(4 * first, len(rows))
        top = np.flatnonzero(scores >= np.partition(scores, -first)[-first])
        top = top[np.argsort(-scores[top], kind="stable")][done:]
        yield from zip(rows[top].tolist(), scores[top].tolist(), strict=True)
        done += len(top)


def one_per_style(
    stock: Stock, ranked: Iterable[tuple[int, float]], k: int, shown: set[int]
) -> Ranked:
    kept: Ranked = []
    for row, score in ranked if k > 0 else ():
        if (style := int(stock.groups[row])) not in shown:
            shown.add(style)
            kept.append((row, score))
            if len(kept) == k:
                break
    return kept


def diversified(stock: Stock, pool: Ranked, k: int, diversity: float) -> Ranked:
    """Maximal marginal relevance: each pick trades its score against likeness to earlier ones."""
    if not pool:
        return []
    rows, scores = map(np.array, zip(*pool, strict=True))
    looks = stock.model.appearance(stock.vectors, rows)
    merit = (scores - scores.min()) / (np.ptp(scores) or 1)
    likeness = np.full(len(pool), -1.0)
    picks: list[int] = []
    for _ in range(min(k, len(pool))):
        value = (1 - diversity) * merit - diversity * likeness
        value[picks] = -np.inf
        picks.append(int(value.argmax()))
        likeness = np.maximum(likeness, looks @ looks[picks[-1]])
    return [pool[pick] for pick in picks]


def _mean(scores: Scores) -> Scores:
    return scores[0] if len(scores) == 1 else scores.mean(axis=0)
