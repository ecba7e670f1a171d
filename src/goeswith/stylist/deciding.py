"""The verbs that save and reject looks, and steer what is recommended."""

from typing import TYPE_CHECKING

from goeswith.pipeline import editing
from goeswith.ranking.filters import as_ids
from goeswith.stylist.core import Core, Ids

if TYPE_CHECKING:
    pass


class Deciding(Core):
    def save_outfit(self, items: Ids) -> None:
        """Keep an outfit, which the next `retrain` learns from.

        Args:
            items: Two or more ids that can be worn together.
        """
        names = as_ids(items)
        self._session.edit(lambda now: editing.save_outfit(now, names))

    def forget_outfit(self, items: Ids) -> None:
        """Take back a `save_outfit`.

        Args:
            items: The outfit's ids, in any order.
        """
        names = as_ids(items)
        self._session.edit(lambda now: editing.forget_outfit(now, names))

    @property
    def saved_outfits(self) -> list[list[str]]:
        """The ids of every outfit that was saved by hand, oldest first."""
        return [list(outfit) for outfit in self.state.edits.outfits]
