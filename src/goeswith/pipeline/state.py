"""A snapshot with what answering questions derives from it."""

import math
import time
from functools import cached_property
from typing import Self

from goeswith.catalog.prices import next_price_change, priced
from goeswith.catalog.vocabulary import Vocabulary
from goeswith.features.items import Items
from goeswith.ranking.index import ItemIndex
from goeswith.store.snapshot import Snapshot


class State(Snapshot):
    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        return cls(**vars(snapshot))

    @property
    def index(self) -> ItemIndex:
        """The items at today's prices. It is made again whenever a sale starts or ends."""
        if time.time() >= self._priced[1]:
            vars(self).pop("_priced", None)
        return self._priced[0]

    @cached_property
    def _priced(self) -> tuple[ItemIndex, float]:
        now, items = time.time(), self.items
        until = next_price_change(items.frame, now) or math.inf
        items = Items(priced(items.frame, now), items.photos)
        model, outfits, saved = self.training.model, self.training.outfits, self.edits.outfits
        return ItemIndex(model, items, self.vectors, outfits, saved, self.approximate), until

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.training.config.words)
