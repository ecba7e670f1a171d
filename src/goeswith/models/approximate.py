"""An inverted file over one slot's items, to choose the few that a model scores in full."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.models.base import Arrays, Model, Scores
from goeswith.system.sparse import Places, Sparse, entries_of

# Each is times the square root of the slot's size: its clusters, and the items that a search reads.
CLUSTERS, SCANNED = 10, 80
TRAINED_ON, ITERATIONS = 16, 3  # items for each cluster, and rounds of k-means
DEVIATIONS = 3  # a cluster's best score is about so far above its mean
CHUNK, STRIPES = 512, 16
# A code that so many items hold, and such a share of them, tells little and is slow to look up.
COMMON, COMMON_SHARE = 1000, 0.03
NEVER = np.float32(1e30)
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class _InvertedIndex:
    codes: NDArray[np.integer[Any]]  # the columns that the items' sparse keys use, in order
    holders: Sparse  # [codes, items]

    @classmethod
    def of(cls, keys: Sparse) -> "_InvertedIndex":
        codes, numbers, counts = np.unique(keys.columns, return_inverse=True, return_counts=True)
        order, shape = np.argsort(numbers), (len(codes), keys.shape[0])
        order = order[counts[numbers[order]] <= max(COMMON, COMMON_SHARE * shape[1])]
        holders = Sparse(numbers[order], keys.rows[order], keys.values[order], shape)
        return cls(np.append(codes, keys.shape[1]), holders)

    def bonuses(self, asked: Sparse) -> tuple[Places, Places, Scores]:
        """For each code that a probe and an item share: the probe, the item and what it adds."""
        places = np.searchsorted(self.codes, asked.columns)
        known = self.codes[places] == asked.columns
        hits = self.holders.take(places[known])
        values = asked.values[known][hits.rows] * hits.values
        return asked.rows[known][hits.rows], hits.columns, values


@dataclass(frozen=True)
class Search:
    """One slot's items, in clusters that real queries score alike."""

    model: Model
    slot: int
    keys: Scores  # [items, numbers in a key]
    order: Rows  # the items cluster by cluster, so that neighbours are alike
    starts: Rows  # of the clusters in that order, and its end
    means: Scores  # [clusters, numbers in a key]
    variances: Scores
    sparse: _InvertedIndex

    @classmethod
    def of(cls, model: Model, slot: int, vectors: Arrays, probes: Scores) -> "Search":
        """`probes` are a sample of those that it will be asked."""
        keys, weights = model.keys(vectors), np.sqrt(np.square(probes).mean(axis=0))
        count = int(CLUSTERS * len(keys) ** 0.5)
        sampled = np.random.default_rng(0).permutation(len(keys))[: TRAINED_ON * count]
        centres = _k_means(keys[sampled] * weights, count)
        members = _members(keys, centres[_by_likeness(centres)], weights)
        means = np.stack([keys[own].mean(axis=0) for own in members])
        variances = np.stack([keys[own].var(axis=0) for own in members])
        order, starts = np.concatenate(members), np.cumsum([0, *map(len, members)])
        sparse = _InvertedIndex.of(model.sparse_keys(vectors))
        return cls(model, slot, keys, order, starts, means, variances, sparse)

    def best(self, queries: Arrays, own: int, count: int, allowed: Flags) -> Rows:
        """The places, in order, of the allowed items that are among any query's best `count` or so.

        The queries should be alike, as they share the clusters that are read. `allowed` is [items],
        or [queries, items].
        """
        probes = self.model.probes(queries, own, self.slot)
        asked = self.model.sparse_probes(queries, own, self.slot)
        asking, holders, bonuses = self.sparse.bonuses(asked)
        offered = np.asarray(np.atleast_2d(allowed).any(axis=0))
        scanned = np.zeros_like(offered)
        scanned[self._promising(probes, offered)] = scanned[holders] = True
        scanned &= offered
        if len(places := np.flatnonzero(scanned)) <= count:
            return places
        parts = np.array_split(places, 1 + len(places) // CHUNK)  # which stay in the cache
        scores = np.hstack([probes @ self.keys.take(part, axis=0).T for part in parts])
        kept = scanned[holders]
        cells = asking[kept] * len(places) + places.searchsorted(holders[kept])
        np.add.at(scores.ravel(), cells, bonuses[kept])
        if allowed.ndim == 2:
            scores -= NEVER * ~allowed[:, places]
        # The maxima across a few stripes set nearly the same floor as all the scores, sooner.
        stripes = min(STRIPES, 1 + len(places) // (8 * count))
        maxima = scores[:, len(places) % stripes :].reshape(len(scores), stripes, -1).max(axis=1)
        floors = np.partition(maxima, -count, axis=1)[:, -count, None].clip(-NEVER / 2)
        return places[(scores >= floors).any(axis=0)]

    def _promising(self, probes: Scores, allowed: Flags) -> Rows:
        """The items of the clusters that promise any probe most, until enough are allowed."""
        sizes = np.add.reduceat(allowed.take(self.order), self.starts[:-1], dtype=np.int32)
        deviations = np.sqrt(self.variances @ np.square(probes).mean(axis=0))
        bests = probes @ self.means.T + DEVIATIONS * deviations
        bests -= NEVER * (sizes == 0)
        clusters = np.argsort((bests.max(axis=1, keepdims=True) - bests).min(axis=0))
        count = 1 + sizes[clusters].cumsum().searchsorted(SCANNED * len(allowed) ** 0.5)
        return self.order[entries_of(self.starts, clusters[:count])[1]]


def _k_means(points: Scores, count: int) -> Scores:
    """The centres of at most `count` clusters of some shuffled points."""
    centres = points[:count]
    for _ in range(ITERATIONS):
        centres = np.stack([points[own].mean(axis=0) for own in _members(points, centres)])
    return centres


def _members(points: Scores, centres: Scores, weights: Scores | float = 1) -> list[Rows]:
    """For each centre that has any, the points that are nearest to it once they are weighted."""
    axes, halves = (centres * weights).T, np.square(centres).sum(axis=1) / 2
    parts = np.array_split(points, 1 + len(points) // CHUNK)
    nearest = np.concatenate([(part @ axes - halves).argmax(axis=1) for part in parts])
    order = np.argsort(nearest, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(nearest[order])) + 1)


def _by_likeness(points: Scores) -> Rows:
    """An order of the points in which neighbours lie close."""
    if len(points) <= 2:
        return np.arange(len(points))
    centred = points - points.mean(axis=0)
    axis = centred[np.square(centred).sum(axis=1).argmax()]
    for _ in range(2):  # towards the direction in which they differ most
        axis = centred @ axis @ centred
        axis /= np.linalg.norm(axis) or 1
    parts = np.array_split(np.argsort(points @ axis), 2)
    return np.concatenate([part[_by_likeness(points[part])] for part in parts])
