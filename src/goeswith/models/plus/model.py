"""mgcm-plus: MGCM's item-item and item-template terms on pretrained features, for every slot."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from goeswith.catalog.outfits import Rows
from goeswith.features.items import Items
from goeswith.knowledge.rules.rule import Rule
from goeswith.models.base import Arrays, Model, Scores, TrainingData, unit
from goeswith.models.plus import style, template
from goeswith.models.plus.rule_term import RuleTerm
from goeswith.models.plus.settings import PlusSettings
from goeswith.models.plus.signals import PLACES, SIGNALS, linear_probes, signals
from goeswith.models.plus.space import Space


class MgcmPlus(Model):
    Settings = PlusSettings
    shipped_rules = "general"
    has_template = True

    @classmethod
    def fit(cls, name: str, settings: PlusSettings, data: TrainingData) -> Self:
        from goeswith.models.plus.fitting import fit

        return cls(name, settings, fit(settings, data), data.rules)

    @cached_property
    def space(self) -> Space:
        return Space(self.parameters.weights, self.parameters.notes["vocabulary"])

    @cached_property
    def rule_term(self) -> RuleTerm:
        return RuleTerm(self.scored_rules(), self.parameters.weights)

    def scored_rules(self) -> list[Rule]:
        return self.rules if self.settings.rules else []

    def embed(self, items: Items) -> Arrays:
        weights, vectors = self.parameters.weights, self.space.embed(items)
        content = vectors["content"]
        # An id is only the key to what outfits showed about that very item.
        known = np.array([self._memory_rows.get(item, 0) for item in items.frame["id"]], np.intp)
        vectors["profile"] = template.profiles(weights, content, items.slots)
        if "style.first" in weights:
            vectors["style"] = style.styles(weights, content, items.slots, known)
            vectors["versatility"] = self._versatility(content, items.slots, known)
        return vectors | self.rule_term.embed(items.frame, content)

    def inputs_read(self) -> set[str]:
        return {name for name in ("photos", "text") if getattr(self.settings, name)}

    def terms(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> dict[str, Scores]:
        weights = self.parameters.weights
        terms: dict[str, Scores] = {}
        for signal, values in signals(weights, self.space.blocks, queries, own, candidates, slot):
            weighted = weights["mix"][own, slot, PLACES[signal]] * values
            if (term := SIGNALS[signal]) in terms:
                terms[term] += weighted
            else:
                terms[term] = weighted
        if "versatility" in queries:
            # Both items count, so that a pair scores the same either way round.
            terms["versatility"] = queries["versatility"] + candidates["versatility"].T
        return terms | {"rules": self.rule_term.total(queries, candidates)}

    def rule_terms(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> Scores:
        return self.rule_term.each(queries, candidates)

    def appearance(self, vectors: Arrays, rows: Rows | slice) -> Scores:
        return unit(vectors["content"][rows])

    def keys(self, vectors: Arrays) -> Scores:
        return np.hstack([vectors[name] for name in self._searched(vectors)])

    def probes(self, queries: Arrays, own: int, slot: int) -> Scores:
        weights, mix = self.parameters.weights, self.parameters.weights["mix"][own, slot]
        probes = {name: np.zeros_like(queries[name]) for name in self._searched(queries)}
        linear = linear_probes(weights, self.space.blocks, queries, own, slot)
        for signal, probe, vector, columns in linear:
            probes[vector][:, columns] = mix[PLACES[signal]] * probe
        # The twins' cube is steep near the top of a list; a straight line stands in for it.
        probes["content"] += 0.5 * mix[PLACES["twins"]] * queries["content"]
        probes["rule_sides"] = self.rule_term.probe(queries)
        if "versatility" in probes:
            probes["versatility"][:] = 1
        return np.hstack(list(probes.values()))

    def template_scores(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> Scores:
        found = signals(self.parameters.weights, self.space.blocks, queries, own, candidates, slot)
        return next(values for signal, values in found if signal == "item-template")

    def _versatility(self, content: Scores, slots: Any, known: Rows) -> Scores:
        """What an item's content promises, corrected by its own record if it has one."""
        weights = self.parameters.weights
        promised = np.einsum("ij,ij->i", content, weights["versatility.axes"][slots])
        return (self.settings.popularity * (promised + weights["versatility.records"][known]))[
            :, None
        ]

    @staticmethod
    def _searched(vectors: Arrays) -> list[str]:
        return [
            name
            for name in ("content", "profile", "style", "versatility", "rule_sides")
            if name in vectors
        ]

    @cached_property
    def _memory_rows(self) -> dict[str, int]:
        return {item: row for row, item in enumerate(self.parameters.notes["remembered"], 1)}
