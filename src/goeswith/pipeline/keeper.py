"""Keep contents in step with their folder, while other threads and processes use both."""

import threading
from pathlib import Path
from typing import Any, Self

import polars as pl

from goeswith.features.blobs import BlobStore
from goeswith.pipeline import building
from goeswith.store import format as store
from goeswith.store.edits import Edits, add_edits, read_edits
from goeswith.store.format import Contents


class Keeper:
    def __init__(self, contents: Contents, folder: Path | None = None) -> None:
        self.contents = contents  # replaced whole and never changed, so readers need no lock
        self.folder = folder
        self._version: tuple[Any, ...] = ()
        self._writing = threading.RLock()

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        path = Path(folder).expanduser().absolute()
        version = store.version(path)
        loaded = cls(building.edited(store.read(path), read_edits(path)), path)
        loaded._version = version
        return loaded

    def save(self, folder: str | Path) -> None:
        """Write the store, all or nothing. Edits that the folder already holds are kept."""
        path = Path(folder).expanduser().absolute()
        with self._writing, store.locked(path):
            photos, blobs = self.contents.index.items.photos, BlobStore(path / store.PHOTOS)
            edits = read_edits(path)
            if path != self.folder:
                photos.held.update(blobs.get(edits.photos()))
                photos.copy_into(blobs, self.contents.edits.photos())
                add_edits(path, edits := self.contents.edits | edits)
            contents = building.edited(self.contents, edits)
            store.write(path, contents)
            self.contents, self.folder = store.settled(path, contents), path
            self._version = store.version(path)

    def reload(self) -> bool:
        """Catch up with what others have written to the store, and say whether there was any."""
        with self._writing:
            if self.folder is None or store.version(self.folder) == self._version:
                return False
            fresh = self.load(self.folder)
            self.contents, self._version = fresh.contents, fresh._version
            return True

    def _edit(self, change: Edits) -> None:
        """Apply a change, and put it on disk before anyone can see it."""
        with self._writing:
            contents = building.edited(self.contents, self.contents.edits | change)
            if self.folder:
                with store.locked(self.folder):
                    current = store.version(self.folder) == self._version
                    touched = contents.index.frame.filter(pl.col("id").is_in(list(change.items)))
                    photos = contents.index.items.photos
                    photos.copy_into(BlobStore(self.folder / store.PHOTOS), photos.keys(touched))
                    add_edits(self.folder, change)
                    self._version = store.version(self.folder) if current else ()
                    photos.held.clear()
            self.contents = contents
