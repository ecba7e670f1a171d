"""The verbs that change items by hand."""

from typing import TYPE_CHECKING, Any

from goeswith.pipeline import editing
from goeswith.pipeline.editing import Change, Edit
from goeswith.pipeline.queries import Photo
from goeswith.stylist.core import Core

if TYPE_CHECKING:
    pass


class Editing(Core):
    def add(self, item: str, *, photo: Photo | None = None, **fields: Any) -> Change:
        """Add an item by hand. Like every edit, it is in the store when this returns.

        Args:
            item: A new id.
            photo: A path, bytes or a PIL image. The item needs this or a title.
            **fields: Any of an item's fields.

        Returns:
            What changed.

        Raises:
            DuplicateItemError: The id is taken.
        """
        return Change.of(self._session.edit(lambda now: editing.add(now, str(item), photo, fields)))

    def edit(self, item: str, *, photo: Photo | None = None, **fields: Any) -> Change:
        """Change an item. A price or stock set so lasts until the catalogue changes it.

        Args:
            item: An id, or a style's handle for all its colourways.
            photo: A photo to take the place of the catalogue's.
            **fields: Any of an item's fields, such as `slot` or `hidden`.

        Returns:
            What changed.
        """
        return Change.of(
            self._session.edit(lambda now: editing.edit(now, str(item), photo, fields))
        )

    def reset(self, item: str, field: str | None = None) -> Change:
        """Take edits back, so that the item is as the catalogue says.

        Args:
            item: An id, or a style's handle for all its colourways.
            field: One field, or `photo`; by default all of them.

        Returns:
            What changed, which is nothing if the item had no such edit.
        """
        return Change.of(self._session.edit(lambda now: editing.reset(now, str(item), field)))

    def remove(self, item: str) -> Change:
        """Remove an item that was added by hand.

        Args:
            item: Its id.

        Returns:
            What changed.
        """
        return Change.of(self._session.edit(lambda now: editing.remove(now, str(item))))

    @property
    def edits(self) -> list[Edit]:
        """Every field that was set by hand, oldest first."""
        return editing.listed(self.state)
