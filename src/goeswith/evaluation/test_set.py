"""The questions that every model is asked, and the marking of its answers."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from goeswith.catalog.outfits import Rows, outfit_table, pairs_of, rows_of
from goeswith.catalog.schema import Outfit, Splits
from goeswith.catalog.tables import key
from goeswith.errors import GoeswithError
from goeswith.evaluation import metrics
from goeswith.evaluation.metrics import Figure
from goeswith.features.items import Items
from goeswith.models.base import Scores
from goeswith.ranking.index import BLOCK_PAIRS

Scorer = Callable[[Rows, Rows], Scores]  # the rows of queries and of candidates
MAX_QUESTIONS = 20_000
AUC_NEGATIVES, MRR_NEGATIVES, BLANK_RIVALS = 3, 9, 3


@dataclass(frozen=True)
class TestSet:
    """Each question is a held-out pair: rank its bottom, for its top, among all `bottoms`."""

    pairs: Rows
    contexts: list[Rows]  # the rest of each pair's outfit
    bottoms: Rows
    partners: dict[int, list[int]]  # every top's known bottoms, as places in `bottoms`
    published: list[list[int]]  # each question's published negatives, likewise
    peers: Rows  # negatives come from the bottoms with the answer's number
    fair_peers: Rows  # and so do the rivals of fair_auc and fitb
    seed: int

    @classmethod
    def draw(
        cls,
        items: Items,
        splits: Splits,
        held: list[Outfit],
        slots: tuple[str, str],
        within: tuple[str | None, str | None],
        seed: int,
    ) -> "TestSet":
        """Questions from the `held` outfits. A pair that training has seen is not asked."""
        frame = items.frame
        train, valid, test, asked = (
            rows_of(outfit_table(part), frame)
            for part in (splits.train, splits.valid, splits.test, held)
        )
        seen = train if held is splits.valid else train + valid
        taught = set(map(tuple, pairs_of(seen, items.slots, slots).tolist()))
        contexts = {
            (top, bottom): outfit[outfit != bottom]
            for outfit in asked
            for top, bottom in pairs_of([outfit], items.slots, slots).tolist()
            if (top, bottom) not in taught
        }
        chosen = np.sort(np.random.default_rng(seed).permutation(len(contexts))[:MAX_QUESTIONS])
        pairs = np.array(list(contexts), np.intp).reshape(-1, 2)[chosen]
        bottoms, ids = items.rows_in(slots[1]), frame["id"].to_list()
        place = {ids[row]: n for n, row in enumerate(bottoms.tolist())}
        partners = defaultdict(list)
        for top, bottom in pairs_of(train + valid + test, items.slots, slots).tolist():
            partners[top].append(place[ids[bottom]])
        negatives = (splits.negatives.get((ids[top], ids[bottom]), []) for top, bottom in pairs)
        published = [[place[item] for item in names if item in place] for names in negatives]
        peers, fair_peers = (_numbered(items[bottoms], column) for column in within)
        rests = [contexts[top, bottom] for top, bottom in pairs.tolist()]
        return cls(pairs, rests, bottoms, partners, published, peers, fair_peers, seed)

    @property
    def answers(self) -> Rows:
        return np.searchsorted(self.bottoms, self.pairs[:, 1])

    def triplets(self) -> Rows:
        """The rows (top, true bottom, negative) behind the paper's AUC."""
        found = []
        for block, pools in self._blocks():
            question, negative = np.nonzero(pools["auc"])
            found.append(np.column_stack([self.pairs[block][question], self.bottoms[negative]]))
        return np.concatenate([np.zeros((0, 3), np.intp), *found])

    def mark(self, scorer: Scorer, k: int) -> dict[str, Figure]:
        values = defaultdict(list)
        for block, pools in self._blocks():
            answers, questions = self.answers[block], np.arange(block.stop - block.start)
            scores = scorer(self.pairs[block, 0], self.bottoms)
            lost = metrics.losses(scores[questions, answers], scores)
            values["auc"].append(metrics.auc(lost, pools["auc"]))
            values["mrr"].append(metrics.reciprocal_rank(lost, pools["mrr"]))
            values["fair_auc"].append(metrics.auc(lost, pools["fair"]))
            values[f"recall@{k}"].append(metrics.within_top(lost, pools["all"], k))
            contexts = self.contexts[block]
            if (sizes := np.array([len(context) for context in contexts])).max() > 1:
                scores = np.add.reduceat(
                    scorer(np.concatenate(contexts), self.bottoms), sizes.cumsum() - sizes
                )
                lost = metrics.losses(scores[questions, answers], scores)
            values["fitb"].append(metrics.within_top(lost, pools["blank"], 1))
        figures = {
            name: metrics.summarise(np.concatenate(v), self.pairs[:, 0])
            for name, v in values.items()
        }
        return {name: figure for name, figure in figures.items() if figure}

    def _blocks(self) -> Iterator[tuple[slice, dict[str, Scores]]]:
        """Runs of questions, with each metric's rivals as weights [questions, bottoms]."""
        rng, step = (
            np.random.default_rng(self.seed),
            max(1, BLOCK_PAIRS // max(1, len(self.bottoms))),
        )
        times_asked = np.bincount(self.answers, minlength=len(self.bottoms)).astype(np.float32)
        for start in range(0, len(self.pairs), step):
            block = slice(start, min(start + step, len(self.pairs)))
            wrong = (self.peers[self.answers[block], None] == self.peers).astype(np.float32)
            for row, top in zip(wrong, self.pairs[block, 0].tolist(), strict=True):
                row[self.partners[top]] = 0
            alike = self.fair_peers[self.answers[block], None] == self.fair_peers
            pools = {"all": wrong, "fair": wrong * alike * times_asked}
            pools["blank"] = _draw(pools["fair"], BLANK_RIVALS, rng)
            for name, count in (("auc", AUC_NEGATIVES), ("mrr", MRR_NEGATIVES)):
                pools[name] = _draw(wrong, count, rng)
                for row, given in zip(pools[name], self.published[block], strict=True):
                    if len(given) >= count and not self.peers.any():
                        row[:] = np.bincount(given[:count], minlength=len(row))
            yield block, pools


def _numbered(items: Items, column: str | None) -> Rows:
    """A number for each of the column's values."""
    if not column:
        return np.zeros(len(items), np.intp)
    if key(column) not in items.frame.columns:
        raise GoeswithError(f"The catalogue has no column {column!r} to draw negatives within.")
    return items.frame[key(column)].rank("dense").fill_null(0).to_numpy().astype(np.intp)


def _draw(weights: Scores, count: int, rng: np.random.Generator) -> Scores:
    """1 at `count` places of each row, drawn by weight without replacement."""
    turns = rng.standard_exponential(weights.shape, np.float32) / weights.clip(1e-20)
    first = np.argpartition(turns, min(count, turns.shape[1]) - 1, axis=1)[:, :count]
    drawn = np.zeros_like(weights)
    np.put_along_axis(drawn, first, 1, axis=1)
    return drawn * (weights > 0)
