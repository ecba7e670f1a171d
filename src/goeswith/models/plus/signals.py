"""The one statement of what mgcm-plus scores, but for sets, rules and known pairs.

An item has one vector, its `key`. A signal is the product of some columns of two keys through a
table, and the score is the weighted sum of the signals. So it is the product of the candidate's key
with one `probe`, which is all that a search of a large catalogue needs.
"""

from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS
from goeswith.knowledge.colours import PALETTE
from goeswith.knowledge.harmony import MADE_FOR
from goeswith.models.base import Arrays, Scores
from goeswith.models.plus import echo, space, style
from goeswith.models.plus.styling import both_garments

PRIOR_SIZE = 32
PARTS = {
    "content": space.SIZE,
    "prior": PRIOR_SIZE,
    "leanings": MADE_FOR.stop - 1,  # being for every day is no leaning
    "echoes": len(echo.KINDS),
    "versatility": 2,  # the item's own, and 1 to multiply its partner's by
    "style": style.SIZE,  # only if the networks were trained
}
_EDGES = pairwise(accumulate(PARTS.values(), initial=0))
COLUMNS = {part: slice(*edges) for part, edges in zip(PARTS, _EDGES, strict=True)}

# Each signal, and the term of the score that it counts towards.
SHIPPED = {
    "texture": "likeness",
    "wording": "likeness",
    "tone": "colour",
    "prior": "prior",
    "attributes": "occasion",
}
LEARNED = {"item-item": "item-item", "item-template": "item-template"}
WEIGHED = (*SHIPPED, *LEARNED)  # in the order of a mix's last axis
TERMS = SHIPPED | LEARNED | {"echo": "echo", "versatility": "versatility"}
EITHER_SIDE = np.array([[0, 1], [1, 0]], np.float32)


class Table(NamedTuple):
    columns: slice
    values: Scores  # a matrix, or the diagonal of one

    def probe(self, keys: Scores) -> Scores:
        own = keys[:, self.columns]
        return own @ self.values if self.values.ndim == 2 else own * self.values


@dataclass(frozen=True)
class Signals:
    weights: Arrays
    blocks: dict[str, slice]  # of the content
    _weighted: dict[tuple[int, int], dict[str, Table]] = field(default_factory=dict)
    _folded: dict[tuple[int, int], tuple[Scores, list[Table]]] = field(default_factory=dict)

    def tables(self, own: int, slot: int) -> dict[str, Table]:
        """The `WEIGHED` signals that the catalogue has for two slots, before they are weighed."""
        weights, blocks = self.weights, dict(self.blocks)
        if wording := blocks.get("wording"):  # less its last columns, which hold the colour words
            blocks["wording"] = slice(wording.start, wording.stop - len(PALETTE))
        tables = {name: Table(own, np.ones(1, np.float32)) for name, own in blocks.items()}
        tables["prior"] = Table(COLUMNS["prior"], weights["prior.strengths"])
        tables["attributes"] = Table(COLUMNS["leanings"], np.ones(1, np.float32))
        if "style.maps" in weights:
            tables["item-item"] = Table(COLUMNS["style"], weights["style.maps"][own, slot])
        if (generator := weights.get(f"generator.{min(own, slot)}.{max(own, slot)}")) is not None:
            values = generator if own < slot else generator.T
            tables["item-template"] = Table(COLUMNS["content"], values)
        return tables

    def weighted(self, own: int, slot: int) -> dict[str, Table]:
        if (own, slot) in self._weighted:
            return self._weighted[own, slot]
        mix = dict(zip(WEIGHED, self.weights["mix"][own, slot].tolist(), strict=True))
        tables = {
            name: Table(columns, mix[name] * values)
            for name, (columns, values) in self.tables(own, slot).items()
            if mix[name]
        }
        if both_garments(own, slot):  # shoes or a bag may well pick up a garment's colour
            tables["echo"] = Table(COLUMNS["echoes"], -self.weights["echo"])
        tables["versatility"] = Table(COLUMNS["versatility"], EITHER_SIDE)
        return self._weighted.setdefault((own, slot), tables)

    def probes(self, keys: Scores, own: int, slot: int) -> Scores:
        """What the keys of a slot's candidates are multiplied by."""
        if (own, slot) not in self._folded:
            diagonal, matrices = np.zeros(keys.shape[1], np.float32), []
            for table in self.weighted(own, slot).values():
                if table.values.ndim == 2:
                    matrices.append(table)
                else:
                    diagonal[table.columns] += table.values
            self._folded[own, slot] = diagonal, matrices
        diagonal, matrices = self._folded[own, slot]
        probes = keys * diagonal
        for table in matrices:
            probes[:, table.columns] += table.probe(keys)
        return probes

    def terms(self, keys: Scores, own: int, candidates: Scores, slot: int) -> dict[str, Scores]:
        terms: dict[str, Scores] = {}
        for name, table in self.weighted(own, slot).items():
            values = table.probe(keys) @ candidates[:, table.columns].T
            terms[TERMS[name]] = terms.get(TERMS[name], 0) + values
        return terms

    def of_pairs(
        self, keys: Scores, slots: NDArray[np.int8], queries: Rows, candidates: Rows
    ) -> Scores:
        """[queries, candidates of each, WEIGHED], before they are weighed."""
        found = np.zeros((*candidates.shape, len(WEIGHED)), np.float32)
        both = slots[queries].astype(np.intp) * len(ALL_SLOTS) + slots[candidates[:, 0]]
        for code in np.unique(both).tolist():
            rows = np.flatnonzero(both == code)
            asked, offered = keys[queries[rows]], keys[candidates[rows]]
            for name, table in self.tables(*divmod(code, len(ALL_SLOTS))).items():
                products = offered[..., table.columns] @ table.probe(asked)[..., None]
                found[rows, :, WEIGHED.index(name)] = products[..., 0]
        return found
