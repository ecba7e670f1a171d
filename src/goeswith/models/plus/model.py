"""mgcm-plus: MGCM's item-item and item-template terms on pretrained features, for every slot."""

import operator
from functools import cached_property, reduce
from typing import Self

import numpy as np

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import IS_CLOTHES
from goeswith.features.items import Items
from goeswith.knowledge.rules.rule import Rule
from goeswith.models.base import (
    FOR_SEARCH,
    Arrays,
    BySlot,
    Model,
    Runs,
    Scores,
    ScoreScale,
    TrainingData,
    take,
    unit,
)
from goeswith.models.plus import codes, sets, together
from goeswith.models.plus.fitting import fit
from goeswith.models.plus.rule_term import RuleTerm
from goeswith.models.plus.settings import PlusSettings
from goeswith.models.plus.signals import COLUMNS, Signals
from goeswith.models.plus.space import Space
from goeswith.models.plus.styling import both_garments
from goeswith.models.plus.vectors import describe, keys_of
from goeswith.system.sparse import Sparse
from goeswith.system.threads import one_blas_thread


class MgcmPlus(Model):
    Settings = PlusSettings
    shipped_rules = "general"
    has_template = True
    searchable = True
    scale = ScoreScale(middle=0.0, unit=1.0)

    @classmethod
    def fit(cls, name: str, settings: PlusSettings, data: TrainingData) -> Self:
        with one_blas_thread():
            return cls(name, settings, fit(settings, data), data.rules)

    @cached_property
    def space(self) -> Space:
        return Space(self.parameters.weights, self.parameters.notes["vocabulary"])

    @cached_property
    def signals(self) -> Signals:
        return Signals(self.parameters.weights, self.space.blocks)

    @cached_property
    def rule_term(self) -> RuleTerm:
        return RuleTerm(self.scored_rules())

    def scored_rules(self) -> list[Rule]:
        return self.rules if self.settings.rules else []

    def embed(self, items: Items) -> Arrays:
        weights, described = self.parameters.weights, describe(items, self.space, self.settings)
        # An id is only the key to what outfits showed about that very item.
        known = self._numbers_of(items, "remembered")
        vectors = {name: described[name] for name in sets.VECTORS}
        vectors["key"] = keys_of(weights, described, items.slots, known, self.settings)
        if self.settings.photos and self.settings.text:
            vectors[FOR_SEARCH] = described[FOR_SEARCH]
        if "together.starts" in weights:
            numbers = self._numbers_of(items, "paired")
            vectors |= together.embed(weights, numbers, described["content"], items.slots)
        return vectors | self.rule_term.embed(items.frame)

    def inputs_read(self) -> set[str]:
        return {name for name in ("photos", "text") if getattr(self.settings, name)}

    def terms(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> dict[str, Scores]:
        terms = self.signals.terms(queries["key"], own, candidates["key"], slot)
        if both_garments(own, slot):
            terms["set"] = self._set_term(queries, candidates)
        terms |= self._rules_and_pairs(queries, candidates)
        if (known := terms.get("together")) is not None and known.any():
            terms |= together.by_source(self.parameters.weights, queries, candidates, known)
        return terms

    def score(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> Scores:
        runs = [(slot, slice(0, len(candidates["key"])))]
        return self.score_slots(queries, [(own, slice(None))], candidates, runs)

    def score_slots(self, queries: Arrays, asked: BySlot, candidates: Arrays, runs: Runs) -> Scores:
        scores = reduce(operator.iadd, self._rules_and_pairs(queries, candidates).values())
        clothes = np.zeros(len(scores), np.bool_)
        for own, rows in asked:
            keys, clothes[rows] = queries["key"][rows], IS_CLOTHES[own]
            for slot, run in runs:
                scores[rows, run] += self.signals.probes(keys, own, slot) @ candidates["key"][run].T
        if clothes.any() and (ends := [run.stop for slot, run in runs if IS_CLOTHES[slot]]):
            rows, run = slice(None) if clothes.all() else clothes.nonzero()[0], slice(ends[-1])
            scores[rows, run] += self._set_term(take(queries, rows), take(candidates, run))
        return scores

    def matching_sets(
        self, queries: Arrays, own: int, candidates: Arrays, slot: int
    ) -> Scores | None:
        if not (self.settings.sets and both_garments(own, slot)):
            return None
        return sets.one_set(queries, candidates, self.space)

    def rule_terms(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> Scores:
        return self.rule_term.each(queries, candidates)

    def appearance(self, vectors: Arrays, rows: Rows | slice) -> Scores:
        return unit(vectors["key"][rows, COLUMNS["content"]])

    def keys(self, vectors: Arrays) -> Scores:
        return np.hstack([vectors["key"], vectors["rule_sides"]])

    def probes(self, queries: Arrays, own: int, slot: int) -> Scores:
        probes = self.signals.probes(queries["key"], own, slot)
        return np.hstack([probes, self.rule_term.probe(queries)])

    def sparse_keys(self, vectors: Arrays) -> Sparse:
        return codes.held(vectors)

    def sparse_probes(self, queries: Arrays, own: int, slot: int) -> Sparse:
        pulls = self.rule_term.pulls[self.rule_term.agreeing]
        return codes.asked(self.parameters.weights, pulls, queries, own, slot)

    def _set_term(self, queries: Arrays, candidates: Arrays) -> Scores:
        return self.parameters.weights["set"] * sets.one_set(queries, candidates, self.space)

    def _rules_and_pairs(self, queries: Arrays, candidates: Arrays) -> dict[str, Scores]:
        terms = {"rules": self.rule_term.total(queries, candidates)}
        if "paired_as" in queries:
            known = together.term(self.parameters.weights, queries, candidates)
            terms["together"] = known * (terms["rules"] >= 0)  # a rule against a pair overrules it
        return terms

    def _numbers_of(self, items: Items, listed: str) -> Rows:
        """Each item's place in a list of ids in the notes, from 1, or else 0."""
        numbers = self._numbers[listed]
        return np.array([numbers.get(item, 0) for item in items.frame["id"].to_list()], np.intp)

    @cached_property
    def _numbers(self) -> dict[str, dict[str, int]]:
        lists = ((name, self.parameters.notes.get(name, ())) for name in ("remembered", "paired"))
        return {name: {item: n for n, item in enumerate(ids, 1)} for name, ids in lists}
