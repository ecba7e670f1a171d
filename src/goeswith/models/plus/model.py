"""mgcm-plus: MGCM's item-item and item-template terms on pretrained features, for every slot."""

import operator
from collections.abc import Callable
from functools import cached_property, reduce
from itertools import chain
from typing import Self

import numpy as np
import polars as pl

from goeswith.catalog.outfits import Rows
from goeswith.features.items import Items
from goeswith.knowledge.rules.rule import Rule
from goeswith.models.base import Arrays, Model, Phrases, Scores, TrainingData, take, unit
from goeswith.models.plus import sets, style, styling, template, together, versatility
from goeswith.models.plus.fitting import describe, fit
from goeswith.models.plus.phrases import Piece, phrase
from goeswith.models.plus.rule_term import RuleTerm
from goeswith.models.plus.settings import PlusSettings
from goeswith.models.plus.signals import PLACES, SIGNALS, likenesses, linear_probes, signals
from goeswith.models.plus.space import Space
from goeswith.system.threads import one_blas_thread

SEARCHED = ("content", "profile", "style", "prior", "traits", "versatility", "rule_sides")


class MgcmPlus(Model):
    Settings = PlusSettings
    shipped_rules = "general"
    has_template = True
    spread = 1.0

    @classmethod
    def fit(cls, name: str, settings: PlusSettings, data: TrainingData) -> Self:
        with one_blas_thread():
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
        weights, vectors = self.parameters.weights, describe(items, self.space, self.settings)
        content = vectors["content"]
        # An id is only the key to what outfits showed about that very item.
        known = self._numbers_of(items, "remembered")
        vectors["prior"] = styling.placed(weights, vectors["prior"], items.slots)
        if "generators" in weights:
            vectors["profile"] = template.profiles(weights, content, items.slots)
        if "style.first" in weights:
            vectors["style"] = style.styles(weights, content, items.slots, known)
        if "together.starts" in weights:
            numbers = self._numbers_of(items, "paired")
            vectors |= together.embed(weights, numbers, content, items.slots)
        ease = versatility.embed(weights, vectors, items.slots, known)
        vectors["versatility"] = self.settings.popularity * ease[:, None]
        return vectors | self.rule_term.embed(items.frame, content)

    def inputs_read(self) -> set[str]:
        return {name for name in ("photos", "text") if getattr(self.settings, name)}

    def terms(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> dict[str, Scores]:
        terms = self._suitability(queries, own, candidates, slot, lambda name: SIGNALS[name].term)
        return terms | self._adjustments(queries, candidates)

    def score(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> Scores:
        total = self.template_scores(queries, own, candidates, slot)
        return reduce(operator.iadd, self._adjustments(queries, candidates).values(), total)

    def template_scores(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> Scores:
        """The ideal partner is the one that suits best, rules and popularity aside."""
        parts = self._suitability(queries, own, candidates, slot, lambda _: "all")
        return reduce(operator.iadd, parts.values())

    def phrases(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> Phrases:
        weights, mix = self.parameters.weights, self.parameters.weights["mix"][own, slot]
        found = dict(signals(weights, self.space.blocks, queries, own, candidates, slot))
        colour = self.terms(queries, own, candidates, slot)["colour"]
        asked, offered = Piece.all_of(queries, own), Piece.all_of(candidates, slot)

        def of_pair(term: str, a: int, b: int) -> str | None:
            if term == "together":
                pair = take(queries, slice(a, a + 1)), take(candidates, slice(b, b + 1))
                return together.phrase(weights, *pair)
            within = (signal for signal in found if SIGNALS[signal].term == term)
            values = {name: float(mix[PLACES[name]] * found[name][a, b]) for name in within}
            if term == "colour":  # what the signals do not account for
                values["echo"] = float(colour[a, b]) - sum(values.values())
            return phrase(term, values, asked[a], offered[b], self.space.vocabulary)

        return of_pair

    def rule_terms(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> Scores:
        return self.rule_term.each(queries, candidates)

    def appearance(self, vectors: Arrays, rows: Rows | slice) -> Scores:
        return unit(vectors["content"][rows])

    def keys(self, vectors: Arrays) -> Scores:
        return np.hstack([vectors[name] for name in SEARCHED if name in vectors])

    def probes(self, queries: Arrays, own: int, slot: int) -> Scores:
        weights, mix = self.parameters.weights, self.parameters.weights["mix"][own, slot]
        probes = {name: np.zeros_like(queries[name]) for name in SEARCHED if name in queries}
        for signal, probe, vector, columns in linear_probes(weights, queries, own, slot):
            probes[vector][:, columns] += mix[PLACES[signal]] * probe
        for block, columns in self.space.blocks.items():
            # The twins' cube is steep near the top of a list; a straight line stands in for it.
            weight = mix[PLACES[block]] + 0.5 * mix[PLACES["twins"]]
            probes["content"][:, columns] = weight * queries["content"][:, columns]
        if styling.both_garments(own, slot):  # and another for the echo
            probes["traits"][:, styling.HUES] -= 1.5 * weights["echo"][1] * sets.hues(queries)
        probes["rule_sides"] = self.rule_term.probe(queries)
        probes["versatility"][:] = 1
        return np.hstack(list(probes.values()))

    def beyond_keys(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> Rows:
        found = np.zeros(len(candidates["content"]), np.bool_)
        if styling.both_garments(own, slot):
            found |= sets.by_words(queries, candidates).any(axis=0)
        if "paired_as" in queries:
            found |= together.partners_among(self.parameters.weights, queries, candidates)
        return np.flatnonzero(found)

    def _suitability(
        self, queries: Arrays, own: int, candidates: Arrays, slot: int, part: Callable[[str], str]
    ) -> dict[str, Scores]:
        """The weighted signals, added up by their `part`. The echo counts with the colours."""
        weights, mix = self.parameters.weights, self.parameters.weights["mix"][own, slot]
        probes: dict[tuple[str, str], Scores] = {}  # one product for each part and vector
        for signal, probe, vector, columns in linear_probes(weights, queries, own, slot):
            whole = probes.setdefault((part(signal), vector), np.zeros_like(queries[vector]))
            whole[:, columns] += mix[PLACES[signal]] * probe
        alike = likenesses(self.space.blocks, queries, own, candidates, slot)
        parts: dict[str, Scores] = {}
        for name, values in chain(
            ((name, probe @ candidates[vector].T) for (name, vector), probe in probes.items()),
            ((part(signal), mix[PLACES[signal]] * values) for signal, values in alike.items()),
        ):
            if name in parts:
                parts[name] += values
            else:
                parts[name] = values
        if "set" in alike and sets.hues(queries).any():
            rest = reduce(operator.add, parts.values())
            parts[part("palette")] += sets.echo(weights, queries, candidates, rest, alike["set"])
        return parts

    def _adjustments(self, queries: Arrays, candidates: Arrays) -> dict[str, Scores]:
        # Both items' versatility counts, so that a pair scores the same either way round.
        ease = queries["versatility"] + candidates["versatility"].T
        terms = {"versatility": ease, "rules": self.rule_term.total(queries, candidates)}
        if "paired_as" in queries:
            known = together.term(self.parameters.weights, queries, candidates)
            terms["together"] = known * (terms["rules"] >= 0)  # a rule against a pair overrules it
        return terms

    def _numbers_of(self, items: Items, listed: str) -> Rows:
        """Each item's place in a list of ids in the notes, from 1, or else 0."""
        ids = pl.Series(self.parameters.notes[listed], dtype=pl.String)
        numbers = items.frame["id"].replace_strict(ids, np.arange(1, len(ids) + 1), default=0)
        return numbers.to_numpy().astype(np.intp)
