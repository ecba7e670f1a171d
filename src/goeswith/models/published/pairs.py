"""What the published models share: one pair of slots, called top and bottom as in the papers."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from goeswith.catalog.slots import ALL_SLOTS, check_slot
from goeswith.errors import GoeswithError
from goeswith.models.base import Arrays, Model, Scores

TOP, BOTTOM = 0, 1


@dataclass(frozen=True)
class PairSettings:
    query_slot: str = "top"
    partner_slot: str = "bottom"

    def __post_init__(self) -> None:
        for name in ("query_slot", "partner_slot"):
            object.__setattr__(self, name, check_slot(getattr(self, name)))
        if self.query_slot == self.partner_slot:
            raise GoeswithError("query_slot and partner_slot are the same: give two slots.")

    @property
    def slots(self) -> tuple[str, str]:
        return self.query_slot, self.partner_slot


class PairModel(Model):
    """Scores a top with a bottom, either way round. Every other pair scores zero."""

    @abstractmethod
    def pair_terms(self, tops: Arrays, bottoms: Arrays) -> dict[str, Scores]:
        """The score's parts, each [tops, bottoms]."""

    @property
    def slots(self) -> tuple[str, ...]:
        return tuple(self.settings.slots)

    def terms(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> dict[str, Scores]:
        asked = ALL_SLOTS[own], ALL_SLOTS[slot]
        if asked == self.slots:
            return self.pair_terms(queries, candidates)
        if asked[::-1] == self.slots:
            return {name: term.T for name, term in self.pair_terms(candidates, queries).items()}
        shape = [len(next(iter(vectors.values()))) for vectors in (queries, candidates)]
        return {"item-item": np.zeros(shape, np.float32)}
