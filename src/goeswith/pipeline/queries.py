"""What a question is about: stored items, and a photo or a title that someone brings along."""

import io
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
import polars as pl

from goeswith.catalog.describe import describe
from goeswith.catalog.slots import ALL_SLOTS, OTHER, check_slot, open_slots
from goeswith.catalog.vocabulary import Vocabulary
from goeswith.errors import GoeswithError, PhotoError
from goeswith.features.fetch import read_file
from goeswith.features.items import Items
from goeswith.features.layout import DEEP
from goeswith.features.photos import PhotoOptions, Photos
from goeswith.models.base import unit
from goeswith.pipeline.items import as_given, process
from goeswith.pipeline.overlay import applied
from goeswith.pipeline.state import State
from goeswith.ranking.index import ItemIndex, ItemList

if TYPE_CHECKING:
    from PIL import Image

Photo: TypeAlias = Union[str, Path, bytes, "Image.Image"]
EXAMPLES_A_SLOT, NEIGHBOURS = 150, 7


@dataclass(frozen=True)
class Query:
    pieces: ItemList
    new: Items | None = None  # those of the pieces that are not stored

    def items(self, index: ItemIndex) -> Items:
        stored = index.items[self.pieces.rows[self.pieces.rows >= 0]]
        if self.new is None:
            return stored
        return Items(pl.concat([stored.frame, self.new.frame], how="diagonal"), self.new.photos)


def query_of(
    state: State,
    names: list[str],
    photo: Photo | None = None,
    title: str | None = None,
    slot: str | None = None,
) -> Query:
    index = state.index
    stored = index.all_items[np.array(list(dict.fromkeys(index.rows(names))), np.intp)]
    if photo is not None or title:
        new = new_item(state, photo, title, slot)
        return Query(stored + index.new_items(new), new)
    if not len(stored):
        raise GoeswithError("There is nothing to go with: give an item's id, a photo or a title.")
    return Query(stored)


def partner_slots(index: ItemIndex, query: ItemList, wanted: str | None) -> list[str]:
    """The slot wanted, or else all that can be worn with the query."""
    if wanted:
        return [rankable(index, wanted)]
    worn = [ALL_SLOTS[slot] for slot in query.slots]
    if not set(worn) & set(index.model.slots):
        raise GoeswithError(
            f"{index.model.name} finds no partners for an item in the slot {worn[0]!r}: "
            "if that slot is wrong, correct it with `goeswith edit`."
        )
    return [slot for slot in open_slots(worn) if slot in index.ranked_slots]


def rankable(index: ItemIndex, slot: str) -> str:
    if (name := check_slot(slot)) not in index.model.slots:
        ranked = " and ".join(index.model.slots)
        raise GoeswithError(f"{index.model.name} ranks only {ranked}: use mgcm-plus for {name}.")
    return name


def new_item(state: State, photo: Photo | None, title: str | None, slot: str | None) -> Items:
    """The item, held in memory alone. Its slot is the one given, or its title's, or its photo's."""
    index, vocabulary = state.index, state.vocabulary
    photos = replace(index.items.photos, held={})
    fields: dict[str, Any] = {"added": True, "title": title, "slot": slot and check_slot(slot)}
    sees = state.training.counts["photos"] and "photos" in index.model.inputs_read()
    if photo is not None and not title and not sees:
        raise GoeswithError("This store's model has learned from no photos: give a title.")
    fields |= _held(index, vocabulary, photos, fields, photo if sees else None)
    if not fields["slot"]:
        raise GoeswithError(f"Cannot tell what {title!r} is: give its slot as query_slot.")
    rows = applied({"": fields}, as_given(index.frame.clear()))
    return process(rows, vocabulary, photos, PhotoOptions("cpu")).items


def with_photo(
    state: State, fields: dict[str, Any], photo: Photo | None, *, guess: bool
) -> dict[str, Any]:
    """An edit's fields with its photo, which is encoded and held until the edit is stored."""
    if photo is None:
        return fields
    index = state.index
    if not index.items.photos.encoder.revision:
        raise GoeswithError("This store was trained without photos: add the item without one.")
    found = _held(index, state.vocabulary, index.items.photos, fields, photo)
    return fields | (found if guess else {"photo": found["photo"]})


def _held(
    index: ItemIndex,
    vocabulary: Vocabulary,
    photos: Photos,
    fields: dict[str, Any],
    photo: Photo | None,
) -> dict[str, Any]:
    """The item's slot, if anything tells it, and the digest of its photo, now in `photos`."""
    text = applied({"": {"added": True} | fields}, as_given(index.frame.clear()))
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
