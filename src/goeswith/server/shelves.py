"""Keep every product page's look ready, so that answering the widget is a look-up."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from goeswith.catalog.outfits import Rows
from goeswith.errors import UnknownItemError
from goeswith.pipeline.state import State
from goeswith.ranking.filters import eligible
from goeswith.ranking.index import ItemIndex
from goeswith.ranking.shelf import looks_on
from goeswith.store.edits import Edits

MAX_ITEMS = 50_000  # in a larger shop, a page's look is made when it is first asked for
PAGES_AT_A_TIME, KEPT_BYTES = 32, 50_000_000


@dataclass
class _Table:
    """What is ready for one moment of the store."""

    index: ItemIndex
    edits: Edits
    looks: dict[int, list[int]] = field(default_factory=dict)  # by page, with no filter
    answers: dict[bytes, bytes] = field(default_factory=dict)  # to other requests, by query
    size: int = 0  # of those, in bytes

    def look_in(self, index: ItemIndex, page: int) -> list[int] | None:
        """A page's look as rows of a later index, if all of it can still be sold and worn."""
        try:
            before = [own := self.index.row(index.ids[page]), *self.looks[own]]
            rows = index.rows([self.index.ids[row] for row in before])
        except (KeyError, UnknownItemError):
            return None
        was, now = self.index.all_items, index.all_items
        same = all(
            np.array_equal(getattr(was, name)[before], getattr(now, name)[rows])
            for name in ("slots", "wearers", "bans")
        )
        return rows[1:].tolist() if same and eligible(index, {})[rows[1:]].all() else None


class Shelves:
    """For the event loop alone. One thread makes the looks that nobody has asked for yet."""

    def __init__(self, spread: float) -> None:
        self._spread = spread
        self._table: _Table | None = None
        self._earlier: _Table | None = None  # it stands in while the table is filled
        self._filling: asyncio.Task[None] | None = None

    def follow(self, state: State) -> _Table:
        before = self._table
        if before and before.index is state.index:
            return before
        self.stop()
        self._table = table = _Table(state.index, state.edits)
        if len(table.index.items) <= MAX_ITEMS:
            earlier = self._earlier or before
            # What people decide shows at once; a new catalogue or model can take a few seconds.
            self._earlier = earlier if earlier and earlier.edits == state.edits else None
            self._filling = asyncio.create_task(self._fill(table))
        else:
            self._earlier = None
        return table

    def stop(self) -> None:
        if self._filling:
            self._filling.cancel()

    def look(self, state: State, page: int) -> list[int]:
        table = self.follow(state)
        if page not in table.looks:
            if self._earlier and (look := self._earlier.look_in(table.index, page)):
                return look
            self._make(table, np.array([page]))
        return table.looks[page]

    def answer(self, state: State, query: bytes, make: Callable[[], bytes]) -> bytes:
        """Any other answer, kept until the store changes or many others have been asked for."""
        table = self.follow(state)
        if table.size > KEPT_BYTES:
            table.answers, table.size = {}, 0
        if query not in table.answers:
            table.answers[query] = make()
            table.size += len(query) + len(table.answers[query])
        return table.answers[query]

    async def _fill(self, table: _Table) -> None:
        for span in table.index.slot_rows:
            pages = span.start + np.flatnonzero(table.index.visible[span])
            for start in range(0, len(pages), PAGES_AT_A_TIME):
                await asyncio.to_thread(self._make, table, pages[start : start + PAGES_AT_A_TIME])
        self._earlier = None

    def _make(self, table: _Table, pages: Rows) -> None:
        looks = looks_on(table.index, pages, eligible(table.index, {}), self._spread)
        for page, look in zip(pages.tolist(), looks, strict=True):
            table.looks.setdefault(page, look)
