"""An item that is not in the catalogue: a photo or a title that someone brings along."""

import io
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
import polars as pl

from goeswith.catalog.describe import describe
from goeswith.catalog.slots import OTHER, check_slot
from goeswith.catalog.vocabulary import Vocabulary
from goeswith.errors import GoeswithError, PhotoError
from goeswith.features.encoder import DEEP, PhotoOptions
from goeswith.features.fetch import read_file
from goeswith.features.items import Items
from goeswith.features.photos import Photos
from goeswith.models.base import unit
from goeswith.pipeline.items import as_arrived, take_in
from goeswith.ranking.index import ItemIndex
from goeswith.store.edits import Edits
from goeswith.store.format import Contents

if TYPE_CHECKING:
    from PIL import Image

Photo: TypeAlias = Union[str, Path, bytes, "Image.Image"]
EXAMPLES_A_SLOT, NEIGHBOURS = 150, 7


def newcomer(contents: Contents, photo: Photo | None, title: str | None, slot: str | None) -> Items:
    """The item, held in memory alone. Its slot is the one given, or its title's, or its photo's."""
    index, vocabulary = contents.index, _vocabulary(contents)
    photos = replace(index.items.photos, held={})
    fields: dict[str, Any] = {"added": True, "title": title, "slot": slot and check_slot(slot)}
    if photo is not None and not title and not index.items.has_photo.any():
        raise GoeswithError("This catalogue has no photos to compare yours with: give a title.")
    fields |= _held(
        index, vocabulary, photos, fields, photo if index.items.has_photo.any() else None
    )
    if not fields["slot"]:
        raise GoeswithError(f"Cannot tell what {title!r} is: give its slot as query_slot.")
    rows = Edits({"": fields}).applied_to(as_arrived(index.frame.clear()))
    return take_in(rows, vocabulary, photos, PhotoOptions("cpu")).items


def with_photo(
    contents: Contents, fields: dict[str, Any], photo: Photo | None, *, guess: bool
) -> dict[str, Any]:
    """An edit's fields with its photo, which is encoded and held until the edit is stored."""
    if photo is None:
        return fields
    index = contents.index
    if not index.items.photos.encoder.revision:
        raise GoeswithError("This store was trained without photos: add the item without one.")
    found = _held(index, _vocabulary(contents), index.items.photos, fields, photo)
    return fields | (found if guess else {"photo": found["photo"]})


def _vocabulary(contents: Contents) -> Vocabulary:
    return contents.index.cached("vocabulary", lambda: Vocabulary(contents.config.words))


def _held(
    index: ItemIndex,
    vocabulary: Vocabulary,
    photos: Photos,
    fields: dict[str, Any],
    photo: Photo | None,
) -> dict[str, Any]:
    """The item's slot, if anything tells it, and the digest of its photo, now in `photos`."""
    text = Edits({"": {"added": True} | fields}).applied_to(as_arrived(index.frame.clear()))
    slot = describe(text.with_columns(slot="_given_slot"), vocabulary)["slot"][0]
    if photo is None:
        return {"slot": slot}
    from goeswith.features.ingest import hold

    try:
        digest = hold(_bytes_of(photo), slot, photos)
    except PhotoError as error:
        name = f" {photo}" if isinstance(photo, str | Path) else ""
        raise PhotoError(f"Cannot read the photo{name}: {error}.") from None
    if slot is None:
        slot = _nearest_slot(
            index, photos.features(pl.DataFrame({"_photo": [digest], "slot": [None]}))
        )
        hold(None, slot, photos, digest)
    return {"slot": slot, "photo": digest}


def _bytes_of(photo: Photo) -> bytes:
    if isinstance(photo, bytes):
        return photo
    if isinstance(photo, str | Path):
        return read_file(Path(photo).expanduser())
    buffer = io.BytesIO()
    from PIL import ImageOps

    ImageOps.exif_transpose(photo).save(buffer, "TIFF")  # which holds every mode, uncompressed
    return buffer.getvalue()


def _nearest_slot(index: ItemIndex, features: Any) -> str | None:
    """The slot of most of the stored photos that are most like this one."""

    def stored() -> Any:
        shown = index.frame.select("_photo", "slot").drop_nulls().filter(pl.col("slot") != OTHER)
        shown = shown.sort("_photo").group_by("slot", maintain_order=True).head(EXAMPLES_A_SLOT)
        if shown.is_empty():
            return None
        deep = index.items.photos.features(shown)[:, DEEP].astype(np.float32)
        centre, spread = deep.mean(axis=0), deep.std(axis=0) + 1e-3
        return (
            shown["slot"].to_list(),
            centre,
            spread,
            unit((deep - centre) / spread),
        )

    if (known := index.cached("examples", stored)) is None:
        return None
    slots, centre, spread, examples = known
    likeness = examples @ unit((features[0, DEEP] - centre) / spread)
    votes: dict[str, float] = defaultdict(float)
    for place in np.argsort(-likeness)[:NEIGHBOURS]:
        votes[slots[place]] += np.exp(10 * likeness[place])
    return max(votes, key=votes.__getitem__)
