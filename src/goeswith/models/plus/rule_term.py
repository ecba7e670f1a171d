"""The rules term of mgcm-plus. A rule's pull is its weight times a confidence from each item."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from goeswith.catalog.outfits import Rows
from goeswith.knowledge.rules.matching import sides
from goeswith.knowledge.rules.rule import Rule
from goeswith.models.base import Arrays, Scores

SWAY = 0.4  # an item moves a confidence by at most this much, in logs


@dataclass(frozen=True)
class RuleTerm:
    """`weights` holds each rule's signed `rule.pulls`, and `rule.cues`, which read content."""

    rules: list[Rule]
    weights: Arrays

    @cached_property
    def agreeing(self) -> Rows:
        """The rules that compare the two items, which no product of vectors can express."""
        return np.array([n for n, rule in enumerate(self.rules) if rule.same], np.intp)

    def embed(self, items: pl.DataFrame, content: Scores) -> Arrays:
        """`rule_sides`, the item's confidence on each side that it meets, and `rule_codes`."""
        codes = sides(self.rules, items)
        confidence = np.exp(SWAY * np.tanh(content @ self.weights["rule.cues"]))
        # An item on both sides meets the rule both ways round; two such must not count twice.
        met = (codes != 0) / np.sqrt(np.count_nonzero(codes, axis=2, keepdims=True).clip(1))
        held = (
            (met * confidence[:, :, None])
            .astype(np.float32)
            .reshape(len(content), 2 * len(self.rules))
        )
        return {"rule_sides": held, "rule_codes": codes[:, self.agreeing].max(axis=2)}

    def probe(self, queries: Arrays) -> Scores:
        """What the candidates' `rule_sides` are multiplied by, for all but the agreeing rules."""
        return self._facing(queries, self._plain_pulls).reshape(queries["rule_sides"].shape)

    def total(self, queries: Arrays, candidates: Arrays) -> Scores:
        total = self.probe(queries) @ candidates["rule_sides"].T
        for place, rule in enumerate(self.agreeing.tolist()):
            if (own := queries["rule_codes"][:, place, None]).any():
                facing = self._facing(queries, self.weights["rule.pulls"])[:, rule]
                pull = facing @ candidates["rule_sides"][:, 2 * rule : 2 * rule + 2].T
                total += pull * (own == candidates["rule_codes"][:, place])
        return total

    def each(self, queries: Arrays, candidates: Arrays) -> Scores:
        """[queries, candidates, rules]"""
        facing, offered = self._facing(queries, self.weights["rule.pulls"]), self._sides(candidates)
        pulls = (facing[:, None] * offered).sum(axis=3)
        pulls[:, :, self.agreeing] *= queries["rule_codes"][:, None] == candidates["rule_codes"]
        return pulls

    @cached_property
    def _plain_pulls(self) -> Scores:
        pulls = self.weights["rule.pulls"].copy()
        pulls[self.agreeing] = 0
        return pulls

    def _sides(self, vectors: Arrays) -> Scores:
        return vectors["rule_sides"].reshape(len(vectors["rule_sides"]), len(self.rules), 2)

    def _facing(self, queries: Arrays, pulls: Scores) -> Scores:
        return self._sides(queries)[:, :, ::-1] * pulls[:, None]
