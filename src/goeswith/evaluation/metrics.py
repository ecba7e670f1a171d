"""Ranking metrics, a value for each question, and the bootstrap of their means."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.floating]
RESAMPLES = 1000
TIES = {"half": 0.5, "lose": 1.0}  # how much of a loss a tie is


@dataclass(frozen=True)
class Figure:
    """A mean with its 95% confidence interval."""

    value: float
    low: float
    high: float

    @property
    def is_sure(self) -> bool:
        """Whether the interval leaves out zero, which is what one asks of a difference."""
        return self.low > 0 or self.high < 0


@dataclass(frozen=True)
class Estimate:
    """A mean, and the same mean in each resample. On the same questions, two are paired."""

    mean: float
    resampled: Values

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.mean - other.mean, self.resampled - other.resampled)

    def figure(self) -> Figure:
        low, high = np.nanpercentile(self.resampled, [2.5, 97.5])
        return Figure(*(round(float(value), 4) for value in (self.mean, low, high)))


def losses(true: Values, rivals: Values, tie: float = TIES["half"]) -> Values:
    """[questions, rivals]: 1 where the rival scores above the true answer, and `tie` on a tie."""
    return (rivals > true[:, None]) + np.float32(tie) * (rivals == true[:, None])


def auc(lost: Values, weights: Values) -> Values:
    """The share of its rivals that the answer beats; NaN for a question with none."""
    total = weights.sum(axis=1)
    return 1 - (lost * weights).sum(axis=1) / np.where(total > 0, total, np.nan)


def rank(lost: Values, weights: Values) -> Values:
    return np.where(weights.any(axis=1), 1 + (lost * weights).sum(axis=1), np.nan)


def reciprocal_rank(lost: Values, weights: Values) -> Values:
    return 1 / rank(lost, weights)


def within_top(lost: Values, weights: Values, k: int) -> Values:
    """Whether the answer is in the top k. Half-lost ties for the last places share them."""
    above, tied = (((lost == level) * weights).sum(axis=1) for level in (1, 0.5))
    return np.where(weights.any(axis=1), ((k - above) / (tied + 1)).clip(0, 1), np.nan)


def ndcg(lost: Values, weights: Values, k: int) -> Values:
    """The answer's discounted gain in the top k. Half-lost ties share their places' gains."""
    above, tied = (((lost == level) * weights).sum(axis=1).astype(int) for level in (1, 0.5))
    gains = np.append(0, 1 / np.log2(2 + np.arange(min(k, 1 + lost.shape[1])))).cumsum()
    shared = gains.take(above + tied + 1, mode="clip") - gains.take(above, mode="clip")
    return np.where(weights.any(axis=1), shared / (tied + 1), np.nan)


def kid(drawn: Values, real: Values) -> Values:
    """Each pair's part in the Kernel Inception Distance: the unbiased squared MMD under the cubic
    kernel. A picture is never compared with its own pair, on which it depends."""

    def kernel(first: Values, second: Values) -> Values:
        return (first @ second.T / first.shape[1] + 1) ** 3

    across = kernel(drawn, real)
    return _over_pairs(kernel(drawn, drawn) + kernel(real, real) - across - across.T)


def variety(units: Values) -> Values:
    """Each vector's part in the mean cosine distance between two of them."""
    return _over_pairs((1 - units @ units.T).clip(0))


def gain(table: Values) -> Values:
    """Each pair's part in how far the diagonal lies above the rest of a table: what pictures lose
    when they are shuffled among the queries. A pair with NaN on the diagonal is left out."""
    known, parts = ~np.isnan(table.diagonal()), np.full(len(table), np.nan)
    if len(table := table[known][:, known]) > 1:
        parts[known] = table.diagonal() - _over_pairs((table + table.T) / 2)
    return parts


def _over_pairs(table: Values) -> Values:
    """The influence values of a symmetric table's mean off its diagonal."""
    means = (table.sum(axis=1) - table.diagonal()) / (len(table) - 1)
    return 2 * means - means.mean()


def separation(scores: Values, good: NDArray[np.bool_], tie: float = TIES["half"]) -> Values:
    """Each score's part in the AUC of the good against the rest.

    These are its influence values: their mean is the AUC, and their variance is DeLong's.
    """

    def below(own: Values, others: Values, share: float) -> Values:
        left, right = (np.searchsorted(np.sort(others), own, side) for side in ("left", "right"))
        return (left + share * (right - left)) / len(others)

    placed = np.empty(len(scores))
    placed[good] = below(scores[good], scores[~good], 1 - tie)
    placed[~good] = 1 - below(scores[~good], scores[good], tie)
    whole = placed[good].mean()
    return whole + (placed - whole) / np.where(good, good.mean(), 1 - good.mean())


def estimate(
    values: Values, clusters: NDArray[np.integer], seeds: NDArray[np.integer] | None = None
) -> Estimate:
    """The mean, with a bootstrap over clusters, since one top's questions are not independent,
    and over the seeds, since training is luck too."""
    cluster = np.unique(clusters, return_inverse=True)[1]
    seed = np.unique(np.zeros_like(cluster) if seeds is None else seeds, return_inverse=True)[1]
    shape = (cluster.max() + 1, seed.max() + 1)
    totals = np.zeros((2, *shape))
    np.add.at(totals[0], (cluster, seed), values)
    np.add.at(totals[1], (cluster, seed), 1)
    rng, resampled = np.random.default_rng(0), np.empty((RESAMPLES, 2))
    for row in resampled:
        a, b = (np.bincount(rng.integers(n, size=n), minlength=n).astype(float) for n in shape)
        row[:] = a @ totals @ b
    sums, sizes = resampled.T
    return Estimate(float(values.mean()), sums / np.where(sizes > 0, sizes, np.nan))
