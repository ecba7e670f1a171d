"""A catalogue's photos: encode each one once, and hand out what is kept of it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.errors import GoeswithError
from goeswith.features.blobs import BlobStore, chunks
from goeswith.features.encoders.spec import EncoderSpec
from goeswith.features.fetch import is_url
from goeswith.system.files import cache_folder


def cache_blobs() -> BlobStore:
    return BlobStore(cache_folder() / "photos.sqlite")


def kind_key(digest: str) -> str:
    return f"{digest}/kind"


def stamp(source: str) -> str:
    """What changes when the photo at this source does, as far as can be told without reading."""
    try:
        status = None if is_url(source) else os.stat(source)  # noqa: PTH116
    except (OSError, ValueError):
        status = None
    return f"{status.st_size}:{status.st_mtime_ns}" if status else "unread"


@dataclass(frozen=True)
class PhotoOptions:
    """Where and how far photos are read."""

    device: str | None = None
    ray: str | None = None  # a cluster's address
    refresh: bool = False  # download known links again
    retry: bool = True  # try again the photos that were broken
    preview: bool = False  # only find out what the items are: download nothing


@dataclass(frozen=True)
class Photos:
    """Thumbnails and features by a photo's digest: from memory, a store's bank, or the cache."""

    encoder: EncoderSpec = field(default_factory=EncoderSpec)
    stored: BlobStore | None = None
    held: dict[str, bytes] = field(default_factory=dict)

    def thumbnails(self, digests: Sequence[str | None]) -> list[bytes | None]:
        found = self.get([digest for digest in digests if digest])
        return [found.get(digest or "") for digest in digests]

    def features(self, items: pl.DataFrame) -> NDArray[np.float16]:
        """The features of the items that have a photo."""
        wanted = self.feature_keys(items).drop_nulls().to_list()
        found = self.get(wanted)
        if any(key not in found for key in wanted):
            raise GoeswithError("Some photos' features are gone: train again from the catalogue.")
        rows = np.frombuffer(b"".join(found[key] for key in wanted), np.float16)
        return rows.reshape(len(wanted), -1 if wanted else 0)

    def feature_key(self, digest: str, slot: str | None) -> str:
        return f"{digest}/{self.encoder.tag}/{slot}"  # a model's photo is cropped to the slot

    def feature_keys(self, items: pl.DataFrame) -> pl.Series:
        rows = items.select("_photo", "slot").iter_rows()
        keys = [digest and self.feature_key(digest, slot) for digest, slot in rows]
        return pl.Series(keys, dtype=pl.String)

    def keys(self, items: pl.DataFrame) -> list[str]:
        """Everything that is kept for these items."""
        guessed = items.filter(_slot_from="photo")["_photo"].drop_nulls()
        kept = pl.concat([items["_photo"], self.feature_keys(items)]).drop_nulls().to_list()
        return kept + [kind_key(digest) for digest in guessed]

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        found = {key: self.held[key] for key in keys if key in self.held}
        for blobs in self._blob_stores():
            found |= blobs.get([key for key in keys if key not in found])
            if all(key in found for key in keys):
                break
        return found

    def absent(self, keys: Sequence[str]) -> set[str]:
        absent = set(keys) - self.held.keys()
        for blobs in self._blob_stores():
            absent -= blobs.present(list(absent))
            if not absent:
                break
        return absent

    def copy_into(self, blobs: BlobStore, keys: list[str]) -> None:
        for chunk in chunks(sorted(set(keys) - blobs.present(keys))):
            blobs.put(self.get(chunk))

    def pinned(self) -> "Photos":
        return replace(self, encoder=self.encoder.pinned())

    def _blob_stores(self) -> Iterator[BlobStore]:
        if self.stored:
            yield self.stored
        yield cache_blobs()
