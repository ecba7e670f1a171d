"""Ranking metrics, a value for each question. A tie counts as half a win."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.floating]
RESAMPLES = 1000


@dataclass(frozen=True)
class Figure:
    """A mean with its 95% confidence interval."""

    value: float
    low: float
    high: float


def losses(true: Values, rivals: Values) -> Values:
    """[questions, rivals]: 1 where the rival scores above the true answer, and 0.5 on a tie."""
    return (rivals > true[:, None]) + np.float32(0.5) * (rivals == true[:, None])


def auc(lost: Values, weights: Values) -> Values:
    """The share of its rivals that the answer beats; NaN for a question with none."""
    total = weights.sum(axis=1)
    return 1 - (lost * weights).sum(axis=1) / np.where(total > 0, total, np.nan)


def rank(lost: Values, weights: Values) -> Values:
    return np.where(weights.any(axis=1), 1 + (lost * weights).sum(axis=1), np.nan)


def reciprocal_rank(lost: Values, weights: Values) -> Values:
    return 1 / rank(lost, weights)


def within_top(lost: Values, weights: Values, k: int) -> Values:
    """Whether the answer is in the top k. Ties for the last places share them."""
    above, tied = (((lost == level) * weights).sum(axis=1) for level in (1, 0.5))
    return np.where(weights.any(axis=1), ((k - above) / (tied + 1)).clip(0, 1), np.nan)


def summarise(values: Values, clusters: NDArray[np.intp]) -> Figure | None:
    """The mean, with a bootstrap over clusters: one top's questions are not independent."""
    answered = ~np.isnan(values)
    if not answered.any():
        return None
    _, cluster = np.unique(clusters[answered], return_inverse=True)
    sums, sizes = np.bincount(cluster, values[answered]), np.bincount(cluster)
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.percentile([sums[draw].sum() / sizes[draw].sum() for draw in draws], [2.5, 97.5])
    return Figure(*(round(float(value), 4) for value in (sums.sum() / sizes.sum(), low, high)))
