"""Questions with a few fixed choices, which can be written out, and their marking."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.catalog.schema import Outfit
from goeswith.errors import GoeswithError
from goeswith.evaluation import metrics
from goeswith.evaluation.metrics import Values
from goeswith.evaluation.scoring import Scoring, names_of
from goeswith.models.base import Scores
from goeswith.sources.polyvore import Published

MARKING: dict[str, Callable[[Values, Values], Values]] = {
    "auc": metrics.auc,
    "mrr": metrics.reciprocal_rank,
    "fitb": partial(metrics.within_top, k=1),
    "published_fitb": partial(metrics.within_top, k=1),
}


@dataclass(frozen=True)
class Choices:
    """For each query, of one item or several, rank the answer among its rivals."""

    metric: str
    queries: list[Rows]
    choices: Rows  # [questions, choices]: the answer, then the rivals, padded with -1

    @property
    def filled(self) -> Rows:
        return np.where(self.choices < 0, self.choices[:, :1], self.choices)

    def scores(self, scoring: Scoring) -> Scores:
        return scoring.blanks(self.queries, self.filled)

    def values(self, scores: Scores, tie: float) -> Values:
        lost = metrics.losses(scores[:, 0], scores[:, 1:], tie)
        return MARKING[self.metric](lost, (self.choices[:, 1:] >= 0).astype(np.float32))

    def chance(self) -> float:
        """The mean mark over every place that the answer could take."""
        rivals = (self.choices[:, 1:] >= 0).sum(axis=1)
        rivals = rivals[rivals > 0]
        means = np.zeros(self.choices.shape[1])
        for count in np.unique(rivals):
            lost = np.tri(count + 1, count, -1)
            means[count] = MARKING[self.metric](lost, np.ones_like(lost)).mean()
        return float(means[rivals].sum() / max(1, len(rivals)))

    def table(self, ids: pl.Series, scores: Scores | None = None) -> pl.DataFrame:
        question, place = np.nonzero(self.choices >= 0)
        queries = pl.Series(names_of(self.queries, ids), dtype=pl.String).gather(question)
        candidates = ids.gather(self.choices[question, place])
        given = None if scores is None else scores[question, place]
        return _table(self.metric, question, queries, candidates, place == 0, given)


@dataclass(frozen=True)
class Ratings:
    """Score the real outfits above the made-up ones."""

    metric: str
    queries: list[Rows]
    real: NDArray[np.bool_]

    def scores(self, scoring: Scoring) -> Scores:
        return scoring.outfits(self.queries)

    def values(self, scores: Scores, tie: float) -> Values:
        return metrics.separation(scores, self.real, tie)

    def chance(self) -> float:
        return 0.5

    def table(self, ids: pl.Series, scores: Scores | None = None) -> pl.DataFrame:
        queries, none = pl.Series(names_of(self.queries, ids)), pl.Series([""] * len(self.real))
        return _table(self.metric, np.arange(len(queries)), queries, none, self.real, scores)


Questions = Choices | Ratings


def published_questions(published: Published, ids: list[str]) -> list[Questions]:
    """All of them or an error, since a part would not be the published figure."""
    row = {item: number for number, item in enumerate(ids)}

    def rows(outfit: Outfit, least: int) -> Rows:
        if len(outfit) < least or not all(item in row for item in outfit):
            raise GoeswithError(
                f"The published question about {' '.join(outfit)!r:.200} does not fit the set's "
                "items: get the set again."
            )
        return np.array([row[item] for item in outfit], np.intp)

    found: list[Questions] = []
    if published.blanks:
        choices = padded([rows(answers, 2).tolist() for _, answers in published.blanks])
        found.append(Choices("published_fitb", [rows(o, 1) for o, _ in published.blanks], choices))
    real = np.array([is_real for _, is_real in published.rated], np.bool_)
    if real.any() and not real.all():
        found.append(Ratings("compatibility", [rows(o, 2) for o, _ in published.rated], real))
    return found


def padded(lists: list[list[int]]) -> Rows:
    rows = np.full((len(lists), max(map(len, lists), default=1)), -1, np.intp)
    for row, own in zip(rows, lists, strict=True):
        row[: len(own)] = own
    return rows


def _table(
    metric: str,
    question: Rows,
    query: pl.Series,
    candidate: pl.Series,
    right: NDArray[np.bool_],
    scores: Scores | None,
) -> pl.DataFrame:
    columns = {"question": question, "query": query, "candidate": candidate, "right": right}
    table = pl.DataFrame(columns | ({} if scores is None else {"score": scores}))
    return table.select(pl.lit(metric).alias("metric"), pl.all())
