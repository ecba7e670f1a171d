"""The folder on disk: immutable generations behind one pointer, beside photos and edits."""

import json
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from safetensors import SafetensorError

from goeswith.errors import StaleStoreError, StoreError, UnavailableError
from goeswith.features.blobs import BlobStore
from goeswith.store import generation
from goeswith.store.edit_log import EditLog
from goeswith.store.edits import Edits
from goeswith.store.generation import FORMAT
from goeswith.store.snapshot import Snapshot
from goeswith.system.files import replace_file

POINTER, LOCK, GENERATIONS = "goeswith.json", ".goeswith.lock", "generations"
DAMAGE = (
    OSError,
    ValueError,
    KeyError,
    TypeError,
    EOFError,
    SafetensorError,
    pl.exceptions.PolarsError,
)


@dataclass(frozen=True)
class Version:
    """Which state a store is in. Every commit changes it."""

    format: int = FORMAT
    generation: str = ""  # none: there is no store yet, or its pointer is damaged
    read_at: int = 0  # the times of its `Reading` and its `Training`
    trained_at: int = 0
    revision: int = 0  # of the edit log


class Store:
    """Anyone may read at any time. The one way to change it is `commit`, inside `locked`."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self.blobs = BlobStore(self.folder / "photos.sqlite")
        self._log = EditLog(self.folder / "edits.sqlite")

    def exists(self) -> bool:
        return (self.folder / POINTER).is_file()

    def check_writable(self) -> None:
        folder = self.folder
        ours = self.exists() or (folder / LOCK).exists()  # or a first save was cut short
        if folder.exists() and not ours and (not folder.is_dir() or any(folder.iterdir())):
            raise StoreError(f"{folder} exists and is not a goeswith store: choose a new folder.")

    def version(self) -> Version:
        pointer: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError):  # `read` tells what is wrong
            pointer = dict(json.loads((self.folder / POINTER).read_bytes()))
        if pointer.get("format", FORMAT) > FORMAT:
            raise StoreError(f"{self.folder} was written by a newer goeswith: upgrade to open it.")
        if pointer.get("format") == FORMAT:
            self._log.check()
        return Version(**pointer, revision=self._log.revision())

    def read(self) -> tuple[Snapshot, Version]:
        """The current generation. The log may hold later edits than it shows: see `edits`."""
        if not self.exists():
            raise StoreError(
                f"{self.folder} is not a goeswith store: make one with `goeswith train`."
            )
        version = self.version()
        try:
            snapshot = generation.read(self.folder / GENERATIONS / version.generation, self.blobs)
        except PermissionError as error:
            raise StoreError(f"Cannot read {error.filename}: check its rights.") from None
        except UnavailableError:
            raise
        except DAMAGE as error:
            if self.version().generation != version.generation:  # it was replaced as we read
                return self.read()
            cause = error if version.generation else f"{POINTER} cannot be read"
            raise StoreError(
                f"The store {self.folder} is damaged ({cause}): restore it, or train again."
            ) from None
        if snapshot.edits.entries:  # format 1 had a log only once there were edits
            self._log.check()
        if snapshot.items.has_photo.any() and not self.blobs.path.is_file():
            raise StoreError(f"{self.blobs.path} is gone: restore it, or train again.")
        return snapshot, version

    def edits(self) -> Edits:
        return self._log.read()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the store's only writer. If a first save fails, nothing of it stays."""
        from filelock import FileLock

        try:
            self.check_writable()
            new = not self.folder.exists()
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / LOCK):
                try:
                    yield
                finally:
                    if new and not self.exists():
                        shutil.rmtree(self.folder, ignore_errors=True)
        except OSError as error:
            raise StoreError(
                f"Cannot write to {self.folder} ({error.strerror or error}): "
                "check the disk's space and rights."
            ) from None

    def commit(self, base: Version, snapshot: Snapshot, change: Edits | None = None) -> Version:
        """Make `snapshot`, which was derived from `base`, the store's state.

        If it differs only by a `change` of edits, only that is written.
        """
        if self.version() != base:
            raise StaleStoreError(f"{self.folder} changed during a write to it: try again.")
        if change is None:
            kept = self._keep_photos(snapshot, snapshot.items.frame, snapshot.edits)
            self._replace(snapshot, base)
            with suppress(StoreError):
                self.blobs.keep_only(set(kept))
        else:
            edited = pl.col("id").is_in([item for item, _ in change.entries])
            self._keep_photos(snapshot, snapshot.items.frame.filter(edited), change)
            self._log.add(change)
        return self.version()

    def settle(self, snapshot: Snapshot) -> Version:
        """Write what was just committed as a generation. Its photos are here already."""
        self._replace(snapshot, self.version())
        return self.version()

    def _replace(self, snapshot: Snapshot, base: Version) -> None:
        name = secrets.token_hex(6)
        times = {"read_at": snapshot.reading.time, "trained_at": snapshot.training.time}
        pointer = {"format": FORMAT, "generation": name, **times}
        try:
            if base.generation:
                self._remove_generations(keep=base.generation)  # which killed writers left
            generation.write(self.folder / GENERATIONS / name, snapshot)
            # What people decided goes to the log first. What only this catalogue undid goes in
            # the generation alone, so that it holds only if the switch is made.
            self._log.add(Edits(dict(snapshot.edits.standing)))
            replace_file(self.folder / POINTER, json.dumps(pointer).encode())
        except BaseException:
            if self.version().generation != name:
                shutil.rmtree(self.folder / GENERATIONS / name, ignore_errors=True)
            raise
        with suppress(StoreError):  # the commit stands, and the next one tidies up too
            self._remove_generations(keep=name)
            self._log.add(snapshot.edits)

    def _keep_photos(self, snapshot: Snapshot, items: pl.DataFrame, edits: Edits) -> Sequence[str]:
        photos = snapshot.items.photos
        keys = photos.keys(items) + edits.photos()
        photos.copy_into(self.blobs, keys)
        thumbnails = items["_photo"].drop_nulls().to_list()
        if lost := len(set(thumbnails) - self.blobs.present(thumbnails)):
            raise StaleStoreError(
                f"{lost} photos have left the store and the cache since they were read: "
                "train or update again."
            )
        return keys

    def _remove_generations(self, keep: str) -> None:
        for folder in (self.folder / GENERATIONS).glob("*"):
            if folder.name != keep:
                shutil.rmtree(folder, ignore_errors=True)
