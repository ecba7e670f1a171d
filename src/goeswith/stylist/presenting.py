"""Results as JSON. Each item that a result names comes with its card: the fields that are shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

from goeswith.index import listing
from goeswith.index.item_index import ItemIndex
from goeswith.recommend.reasons import CONFIDENTIAL
from goeswith.recommend.results import Look, LookCheck, Match, Reason
from goeswith.wardrobe.gaps import Gaps
from goeswith.wardrobe.packing import Packing
from goeswith.wardrobe.trips import SavedDay, Trip
from goeswith.wardrobe.usage import TryOn

Json = dict[str, Any]
PLAIN = (str, float, int)
# The results that get `items`, a card for each of their `ids`.
WITH_ITEMS = (Look, LookCheck, Packing, SavedDay, Trip)
# And those that get a field with the cards, by id, of other items that they name.
WITH_NAMED_ITEMS: dict[type, tuple[str, Callable[[Any], list[str | None]]]] = {
    LookCheck: ("replacements", lambda check: [fault.replacement for fault in check.faults]),
    TryOn: ("items", lambda tried: list(tried.owned)),
    Gaps: (
        "items",
        lambda gaps: (
            [i for gap in gaps.pieces for i in gap.partners] + [u.id for u in gaps.unmatched]
        ),
    ),
}
# From these, orders, opinions and margins could be worked out.
FIGURES = {"score", "percentile", "percentile_after_swap", "terms"}
CONFIDENTIAL_REASONS = {*CONFIDENTIAL, "saved look"}


@dataclass(frozen=True)
class Presenter:
    index: ItemIndex
    columns: tuple[str, ...]  # of a card
    discreet: bool  # it gives no figure, and no reason that tells what was sold, saved or rejected

    def cards(self, ids: Sequence[str]) -> list[Json]:
        card_of = listing.cards(self.index, self.columns)
        return [card_of(self.index.row(item)).copy() for item in ids]

    def present(self, value: Any) -> Any:
        if isinstance(value, PLAIN):
            return value
        if isinstance(value, list):
            if value and isinstance(value[0], Reason):
                return self._reasons(value)
            return list(map(self.present, value))
        if isinstance(value, dict):
            return {key: self.present(own) for key, own in value.items()}
        if isinstance(value, np.ndarray):
            return value.tolist()
        return self._record(value) if is_dataclass(value) else value

    def _record(self, result: Any) -> Json:
        found = {own.name: self.present(getattr(result, own.name)) for own in fields(result)}
        if self.discreet:
            found |= dict.fromkeys(FIGURES & found.keys())
        if isinstance(result, Match):
            return self.cards([result.id])[0] | found
        if isinstance(result, WITH_ITEMS):
            found["items"] = self.cards(result.ids)
        if type(result) in WITH_NAMED_ITEMS:
            name, named_by = WITH_NAMED_ITEMS[type(result)]
            ids = list(filter(None, named_by(result)))
            found[name] = dict(zip(ids, self.cards(ids), strict=True))
        return found

    def _reasons(self, reasons: list[Reason]) -> list[Json]:
        if not self.discreet:
            return list(map(vars, reasons))
        told = [reason for reason in reasons if reason.name not in CONFIDENTIAL_REASONS]
        # The lack of a second reason would show that a confidential one had taken its place.
        for second in [reason for reason in told if reason.kind in {"term", "rule"}][1:]:
            told.remove(second)
        return [vars(reason) | {"value": None, "share": None} for reason in told]
