"""mgcm-plus: MGCM's item-item and item-template terms on pretrained features, for every slot."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS
from goeswith.errors import GoeswithError
from goeswith.features.items import Items
from goeswith.knowledge.rules.rule import Rule
from goeswith.models.base import Arrays, Model, Scores, TrainingData, unit
from goeswith.models.plus import style, template, words
from goeswith.models.plus.rule_term import RuleTerm
from goeswith.models.plus.settings import PlusSettings
from goeswith.models.plus.space import Space

if TYPE_CHECKING:
    from PIL import Image

# The signals that are weighed for each pair of slots. The last five make up `likeness`.
SIGNALS = ("item-item", "item-template", "texture", "colour", "wording", "twins", "rare words")
STYLE, TEMPLATE, TEXTURE, COLOUR, WORDING, TWINS, RARE = range(len(SIGNALS))


class MgcmPlus(Model):
    Settings = PlusSettings
    shipped_rules = "general"

    @classmethod
    def fit(cls, name: str, settings: PlusSettings, data: TrainingData) -> Self:
        from goeswith.models.plus.fitting import fit

        return cls(name, settings, fit(settings, data), data.rules)

    @cached_property
    def space(self) -> Space:
        return Space(self.state.weights, self.state.notes["vocabulary"])

    @cached_property
    def rule_term(self) -> RuleTerm:
        return RuleTerm(self.scored_rules(), self.state.weights)

    def scored_rules(self) -> list[Rule]:
        return self.rules if self.settings.rules else []

    def embed(self, items: Items) -> Arrays:
        weights, vectors = self.state.weights, self.space.embed(items)
        content = vectors["content"]
        # An id is only the key to what outfits showed about that very item.
        known = np.array([self._memory_rows.get(item, 0) for item in items.frame["id"]], np.intp)
        vectors["profile"] = template.profiles(weights, content, items.slots)
        if "style.first" in weights:
            vectors["style"] = style.styles(weights, content, items.slots, known)
            vectors["versatility"] = self._versatility(content, items.slots, known)
        return vectors | self.rule_term.embed(items.frame, content)

    def terms(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> dict[str, Scores]:
        mix, probes = self.state.weights["mix"][own, slot], self._probes(queries, own, slot)
        likeness = probes["content"] @ candidates["content"].T
        twins = queries["content"] @ candidates["content"].T  # such as the two halves of a suit
        np.maximum(twins, 0, out=twins)
        likeness += mix[TWINS] * twins * twins * twins
        rare = queries["rare_terms"], mix[RARE] * queries["rare_weights"]
        likeness += words.overlap(*rare, candidates["rare_terms"], candidates["rare_weights"])
        terms = {"likeness": likeness, "item-template": probes["profile"] @ candidates["profile"].T}
        if "style" in probes:
            terms["item-item"] = probes["style"] @ candidates["style"].T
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
        probes = self._probes(queries, own, slot)
        # The twins' cube is steep near the top of a list; a straight line stands in for it.
        probes["content"] = (
            probes["content"]
            + 0.5 * self.state.weights["mix"][own, slot, TWINS] * queries["content"]
        )
        probes["rule_sides"] = self.rule_term.probe(queries)
        probes["versatility"] = np.ones((len(probes["content"]), 1), np.float32)
        return np.hstack([probes[name] for name in self._searched(queries)])

    @property
    def can_sketch(self) -> bool:
        return "sketcher.plan.0.weight" in self.state.weights

    def sketch(self, query: Arrays, items: Items, slot: int) -> "Image.Image":
        weights = self.state.weights
        if not self.can_sketch:
            raise GoeswithError(
                "This store was trained without sketches or without photos: "
                "if it has photos, run `goeswith retrain DIR --sketches`."
            )
        if f"landmarks.{slot}" not in weights:
            raise GoeswithError(
                f"There was no {ALL_SLOTS[slot]} to learn from: add some and retrain."
            )
        from goeswith.models.plus import sketcher

        templates = query["profile"][:, None] @ weights["generators"][items.slots, slot]
        content = template.likeliest_content(weights, templates.mean(axis=(0, 1)), slot)
        return sketcher.draw(self._painter, content, slot)

    def _probes(self, queries: Arrays, own: int, slot: int) -> Arrays:
        """For each linear term, what the candidates' vector of that name is multiplied by."""
        weights = self.state.weights
        mix, content = weights["mix"][own, slot], np.zeros_like(queries["content"])
        for block, columns in self.space.blocks.items():
            content[:, columns] = mix[SIGNALS.index(block)] * queries["content"][:, columns]
        ideal = queries["profile"] @ weights["generators"][own, slot]
        probes = {"content": content, "profile": mix[TEMPLATE] * ideal}
        if "style" in queries:
            probes["style"] = mix[STYLE] * (queries["style"] @ weights["style.maps"][own, slot])
        return probes

    def _versatility(self, content: Scores, slots: Any, known: Rows) -> Scores:
        """What an item's look promises, corrected by its own record if it has one."""
        weights = self.state.weights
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
        return {item: row for row, item in enumerate(self.state.notes["remembered"], 1)}

    @cached_property
    def _painter(self) -> Any:
        from goeswith.models.plus import sketcher

        return sketcher.load(self.state.weights)
