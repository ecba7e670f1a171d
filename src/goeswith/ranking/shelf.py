"""What one product's page shows: the rest of a look that can be worn, spread over the shop."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.slots import ALL_SLOTS, OTHER, SLOTS, open_slots
from goeswith.knowledge.day import Day
from goeswith.models.base import Scores
from goeswith.ranking import looks, top
from goeswith.ranking.boosts import bonus_for, look_bonuses
from goeswith.ranking.dressing import starts
from goeswith.ranking.index import ItemIndex
from goeswith.ranking.related import page_handicaps
from goeswith.ranking.steering import favourites

ORDER = (*SLOTS[:3], *looks.EXTRAS)  # what a look needs most comes first
FILLERS = ("shoes", "bag", "accessory", "outerwear")  # for a look that is shorter than asked for
SHORT_LIST = 2


@dataclass(frozen=True)
class Shelf:
    index: ItemIndex
    page: int  # the row of the page's own item
    eligible: NDArray[np.bool_]
    spread: float

    def look(self, count: int) -> list[int]:
        """Up to `count` pieces that are worn with the page's item, and with each other."""
        if self._slot(self.page) == OTHER:
            return []
        chosen, saved = next(starts(self.index, [self.page], self.eligible), ([], False))
        pieces = (
            self._completed(chosen, ["shoes"] if saved else None, self.eligible) if chosen else []
        )
        if self.spread and not chosen:
            pieces = self._completed([], None, self._short_list())
        pieces = chosen + (pieces if pieces or chosen else self._completed([], None, self.eligible))
        for slot in FILLERS if pieces else ():
            worn = list(map(self._slot, [self.page, *pieces]))
            if slot not in worn and (len(pieces) < count or slot == "shoes"):
                pieces += self._completed(pieces, [slot], self.eligible)
        pieces = pieces or self._partial()
        needed = sorted(pieces, key=lambda row: (row not in chosen, self._place(row)))
        return sorted(needed[:count], key=self._place)

    def of_slot(self, slot: str, count: int, kept: list[int]) -> list[int]:
        """The best of one slot, to go with the page's item and the `kept` pieces."""
        worn = self.index.all_items[np.array([self.page, *kept])]
        asked = self.index, worn, ALL_SLOTS.index(slot), self.eligible
        first = top.chosen(*asked, favourites(self.index, worn.rows[:1]))
        rows, scores = top.scored(*asked, count)
        handicaps, bonus = self._handicaps[rows], bonus_for(self.index, worn.rows)
        handicaps = handicaps - bonus(rows, scores) if bonus else handicaps
        unit = self.index.model.spread or (float(scores.std()) if len(scores) else 0)
        ranked = chain(first, top.descending(rows, scores - unit * handicaps, count))
        styles, given = set(self.index.groups[worn.rows].tolist()), worn.rows.tolist()
        fresh = (
            pick for pick in ranked if not self.index.opinions.rejects([*given, pick[0]], given)
        )
        return [row for row, _ in top.one_per_style(self.index, fresh, count, styles)]

    def swap(self, slot: str, kept: list[int]) -> list[int]:
        """Another piece for a look's slot, judged with the whole look if that is whole."""
        only = self.eligible & (self.index.items.slots == ALL_SLOTS.index(slot))
        extras = [slot] if slot in looks.EXTRAS else []
        return self._completed(kept, extras, only) or self.of_slot(slot, 1, kept)

    def _completed(
        self, kept: list[int], extras: list[str] | None, eligible: NDArray[np.bool_]
    ) -> list[int]:
        index, worn = self.index, [self.page, *kept]
        anchors = index.all_items[np.array(worn)]
        handicaps = self._handicaps - look_bonuses(index, anchors.rows)
        found = looks.complete(
            index, anchors, eligible, 1, None, extras, Day(), handicaps, quiet=True
        )
        return [row for look in found for row in index.rows(look.ids).tolist() if row not in worn]

    def _short_list(self) -> NDArray[np.bool_]:
        """The page's own few of each slot: among all, the same pieces would make most looks."""
        listed = np.zeros_like(self.eligible)
        for slot in set(open_slots([self._slot(self.page)])) & set(self.index.ranked_slots):
            listed[self.of_slot(slot, SHORT_LIST, [])] = True
        return listed

    def _partial(self) -> list[int]:
        """In a shop that cannot make a whole look, such as one with no bottoms."""
        pieces: list[int] = []
        for slot in ORDER:
            free = open_slots(map(self._slot, [self.page, *pieces]))
            if slot in free and slot in self.index.ranked_slots:
                pieces += self.of_slot(slot, 1, pieces)
        return pieces

    def _place(self, row: int) -> int:
        return ORDER.index(self._slot(row))

    def _slot(self, row: int) -> str:
        return ALL_SLOTS[self.index.items.slots[row]]

    @cached_property
    def _handicaps(self) -> Scores:
        return page_handicaps(self.index, self.page, self.spread)
