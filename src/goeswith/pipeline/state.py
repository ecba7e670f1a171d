"""A snapshot with what answering questions derives from it."""

from functools import cached_property
from typing import Self

from goeswith.catalog.vocabulary import Vocabulary
from goeswith.ranking.index import ItemIndex
from goeswith.store.snapshot import Snapshot


class State(Snapshot):
    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        return cls(**vars(snapshot))

    @cached_property
    def index(self) -> ItemIndex:
        model, outfits, saved = self.training.model, self.training.outfits, self.edits.outfits
        return ItemIndex(model, self.items, self.vectors, outfits, saved, self.approximate)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.training.config.words)
