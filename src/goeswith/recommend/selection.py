"""Stage 5 of the path, for a list: take the best. `looks.py` selects whole looks."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.index.item_index import ItemIndex

Ranked = list[tuple[int, float]]  # rows with their scores


def top_k(values: NDArray[Any], k: int) -> Rows:
    """The positions of the k highest values, or of each row's, the highest first."""
    if values.shape[-1] <= 2 * k:
        return (-values).argsort(kind="stable")[..., :k]
    if values.ndim == 1:  # the first of equals wins, so that a longer list starts as a shorter does
        kept = np.flatnonzero(values >= np.partition(values, -k)[-k])
        return kept[np.argsort(-values[kept], kind="stable")[:k]]
    kept = np.sort(values.argpartition(-k)[:, -k:])
    return at(kept, (-at(values, kept)).argsort(kind="stable"))


def at(values: NDArray[Any], positions: Rows) -> NDArray[Any]:
    """Each row's values at its own positions, sooner than `take_along_axis` gives them."""
    return values[np.arange(len(values))[:, None], positions]


def best_first(values: NDArray[Any], expected: int) -> Iterator[int]:
    """Every position, the highest value first. It sorts little more than is read."""
    done, size = 0, expected
    while done < len(values):
        size = 2 * size + 1
        yield from top_k(values, size)[done:].tolist()
        done = size


def one_per_style(
    index: ItemIndex, rows: Rows, order: Iterable[int], k: int, shown: set[int]
) -> list[int]:
    """The first k positions in `order` whose rows are of styles that are not yet `shown`.

    Their styles are added to `shown`.
    """
    kept, styles = list[int](), index.table.styles
    for position in order if k > 0 else ():
        if (style := styles.item(rows.item(position))) not in shown:
            shown.add(style)
            kept.append(position)
            if len(kept) == k:
                break
    return kept


def diversified(
    index: ItemIndex, rows: Rows, values: NDArray[Any], k: int, diversity: float
) -> list[int]:
    """Maximal marginal relevance: each pick trades its value against likeness to earlier ones."""
    if not len(rows):
        return []
    vectors = index.model.appearance(index.vectors, rows)
    relevance = (values - values.min()) / (np.ptp(values) or 1)
    likeness = np.full(len(rows), -1.0)
    picks: list[int] = []
    for _ in range(min(k, len(rows))):
        gain = (1 - diversity) * relevance - diversity * likeness
        gain[picks] = -np.inf
        picks.append(int(gain.argmax()))
        likeness = np.maximum(likeness, vectors @ vectors[picks[-1]])
    return picks
