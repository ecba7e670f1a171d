"""One moment of a store, with only what the public may see of it."""

from copy import copy
from typing import Any

import polars as pl
from fastapi import Response

from goeswith.catalog.describe import label
from goeswith.catalog.slots import ALL_SLOTS
from goeswith.errors import UnknownItemError
from goeswith.pipeline.answers import Matches
from goeswith.pipeline.listing import Describer
from goeswith.ranking.filters import Filters, parse_filters
from goeswith.server.bodies import as_json
from goeswith.server.policy import Policy
from goeswith.server.schemas import Filtering, SearchQuery
from goeswith.stylist import Stylist

SEARCHED = ("id", label(), "category", "color", "material", "pattern", "brand")
MAX_WORDS = 12


class PublicView:
    def __init__(self, live: Stylist, policy: Policy) -> None:
        self.stylist = copy(live)  # the live one may move on during a request
        self.index, self.columns = self.stylist.state.index, policy.columns
        self.describe = Describer(self.index, (*self.columns, "label", "has_photo"))

    def ids(self, names: list[str]) -> list[str]:
        """The items' ids. A draft or hidden item is as unknown as one that does not exist."""
        ids = []
        for name in names:
            try:
                row = self.index.row(name)
            except UnknownItemError:
                row = None
            if row is None or not self.index.visible[row]:
                raise UnknownItemError(f"There is no item {name!r}: /v1/items lists the ids.")
            ids.append(self.index.ids[row])
        return ids

    def filters(self, query: Filtering) -> Filters:
        return parse_filters(query, self.columns)

    def listed(self, found: Matches) -> Response:
        return as_json({"matches": self.describe.matches(found), "guesses": found.guesses})

    def search(self, query: SearchQuery) -> dict[str, Any]:
        tests = [
            pl.col("text").str.contains(word, literal=True)
            for word in query.q.lower().split()[:MAX_WORDS]
        ]
        if query.slot:
            tests.append(pl.col("slot") == query.slot)
        found = self._shown.filter(*tests) if tests else self._shown
        page = found["id"].slice(query.offset, query.limit).to_list()
        return {"items": self.describe.cards(page), "total": found.height}

    def slot_sizes(self) -> dict[str, int]:
        sizes = dict(self._shown.group_by("slot").len().rows())
        return {slot: sizes[slot] for slot in ALL_SLOTS if slot in sizes}

    @property
    def _shown(self) -> pl.DataFrame:
        """The visible items, with the slots mixed as in a shop window."""

        def shown() -> pl.DataFrame:
            text = pl.concat_str(SEARCHED, separator=" ", ignore_nulls=True).str.to_lowercase()
            turn = (pl.int_range(pl.len()) / pl.len()).over("slot")
            visible = self.index.frame.filter(self.index.visible).select("id", "slot", text=text)
            return visible.sort(turn, maintain_order=True)

        return self.index.cached("search", shown, lasting=True)
