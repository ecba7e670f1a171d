"""Take a catalogue's rows to items that a model can read, redoing nothing for unchanged ones."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from goeswith.catalog.describe import DESCRIBED, READ_COLUMNS, describe, packed
from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS, OTHER
from goeswith.catalog.vocabulary import Vocabulary
from goeswith.features.blobs import chunks
from goeswith.features.colour import NAMES
from goeswith.features.encoder import COLOUR_NAME, PhotoOptions
from goeswith.features.fetch import is_url
from goeswith.features.items import Items
from goeswith.features.photos import Photos, stamp

DERIVED = (*DESCRIBED, "_photo")
# An item in which none of these has changed keeps what was derived for it, and its vectors.
WATCHED = (
    *(name for name in READ_COLUMNS if name != "slot"),
    "id", "description", "image", "_stamp", "_given_slot", "_given_photo",
)  # fmt: skip


@dataclass(frozen=True)
class Intake:
    items: Items  # in slot order
    carried: Rows  # each item's row among the earlier items if it is unchanged, else -1
    problems: list[str] = field(default_factory=list)


def arrivals(items: pl.DataFrame) -> pl.DataFrame:
    """A reader's items, with the columns that edits and later updates need."""
    return items.rename({"slot": "_given_slot"}).with_columns(
        _stamp=pl.Series([source and stamp(source) for source in items["image"]], dtype=pl.String),
        _given_photo=pl.lit(None, pl.String),
        _hidden=False,
    )


def as_arrived(items: pl.DataFrame) -> pl.DataFrame:
    return items.drop(DERIVED)


def take_in(
    rows: pl.DataFrame,
    vocabulary: Vocabulary,
    photos: Photos,
    options: PhotoOptions,
    earlier: pl.DataFrame | None = None,
    *,
    retry: bool = True,
) -> Intake:
    """`rows` come from `arrivals`. With `retry`, photos that were broken are tried again."""
    rows = rows.with_row_index("_order")
    carried = rows.clear().with_columns(
        *(
            pl.lit(None, kind).alias(name)
            for name, kind in (DESCRIBED | {"_photo": pl.String}).items()
        ),
        _carried=pl.lit(None, pl.Int64),
    )
    fresh = rows.with_columns(_photo="_given_photo", _before=pl.lit(None, pl.String))
    if earlier is not None:
        known = earlier.with_columns(_carried=pl.int_range(pl.len()))
        if retry:
            known = known.filter(pl.col("_photo").is_not_null() | pl.col("image").is_null())
        if options.refresh:
            known = known.filter(pl.col("image").is_null())
        carried = rows.join(
            known.select(*WATCHED, *(set(DERIVED) - set(WATCHED)), "_carried"),
            on=WATCHED,
            nulls_equal=True,
        )
        before = earlier.select("id", "image", _stamp_before="_stamp", _before="_photo")
        fresh = rows.join(carried, on="id", how="anti").join(before, on=["id", "image"], how="left")
        same_photo = (pl.col("_stamp") == pl.col("_stamp_before")) & (not options.refresh)
        fresh = fresh.with_columns(
            _photo=pl.coalesce("_given_photo", pl.when(same_photo).then("_before"))
        )
    problems: list[str] = []
    if fresh.height:
        fresh, photos, problems = _derive(fresh.sort("_order"), vocabulary, photos, options)
        fresh = fresh.with_columns(_carried=pl.lit(-1, pl.Int64))
        carried = pl.concat([carried, fresh.select(carried.columns)])
    frame = carried.sort(pl.col("slot").cast(pl.Enum(ALL_SLOTS)), "_order").rechunk()
    places = frame["_carried"].to_numpy().astype(np.intp)
    return Intake(Items(frame.drop("_order", "_carried"), photos), places, problems)


def _derive(
    rows: pl.DataFrame, vocabulary: Vocabulary, photos: Photos, options: PhotoOptions
) -> tuple[pl.DataFrame, Photos, list[str]]:
    rows = describe(rows.with_columns(slot="_given_slot"), vocabulary)
    unknown = rows["_given_slot"].is_not_null() & rows["_slot_from"].ne_missing("column")
    problems = [
        f"{item}: {slot!r} is not a slot ({', '.join(ALL_SLOTS)}), so it was ignored"
        for item, slot in rows.filter(unknown).select("id", "_given_slot").rows()
    ]
    if options.look:  # nothing is downloaded, and only a photo that must tell the slot is opened
        links = pl.Series([bool(source and is_url(source)) for source in rows["image"]])
        unread = (
            rows["image"].clone().scatter((links | rows["slot"].is_not_null()).arg_true(), None)
        )
        sources, rows = rows["image"], rows.with_columns(unread)
    if rows["image"].is_not_null().any() or rows["_photo"].is_not_null().any():
        photos = photos.pinned()
        rows, broken = _with_photos(rows, vocabulary, photos, options)
        problems += broken
    if options.look:
        rows = rows.with_columns(sources)
    undecided = rows["slot"].is_null()
    waiting = undecided & rows["image"].is_not_null() & options.look
    problems += [
        f"{item}: neither its text nor a photo tells its slot, so it is 'other'"
        for item in rows["id"].filter(undecided & ~waiting)
    ]
    source = pl.when(waiting).then(pl.lit("photo, once trained")).otherwise(pl.lit("nothing"))
    rows = rows.with_columns(
        pl.col("slot").fill_null(OTHER), pl.col("_slot_from").fill_null(source)
    )
    return rows, photos, problems


def _with_photos(
    rows: pl.DataFrame, vocabulary: Vocabulary, photos: Photos, options: PhotoOptions
) -> tuple[pl.DataFrame, list[str]]:
    from goeswith.features.ingest import ingest

    rows, problems = ingest(rows, photos, options)
    # A photo that has become unreadable is reported, and the item keeps the one it had.
    again = rows["_photo"].is_null() & rows["_before"].is_not_null()
    rows = rows.with_columns(_photo=pl.coalesce("_photo", "_before"))
    undecided = (rows["slot"].is_null() & rows["_photo"].is_not_null()).arg_true()
    if len(undecided):
        from goeswith.features.kinds import guess_kinds

        kinds = guess_kinds(rows["_photo"].gather(undecided).to_list(), photos, options.device)
        seen: dict[str, list[Any]] = {
            "slot": [vocabulary.slot_of[kind] for kind in kinds],
            "_slot_from": ["photo"] * len(kinds),
            "_category": [packed([kind]) for kind in kinds],
        }
        rows = rows.with_columns(rows[n].clone().scatter(undecided, v) for n, v in seen.items())
    if len(undecided) or again.any():  # features depend on the slot
        ingest(rows.drop_nulls("_photo"), photos, options)
    return _with_colours(rows, photos), problems


def _with_colours(rows: pl.DataFrame, photos: Photos) -> pl.DataFrame:
    """Where no column or text names a known colour, the photo does."""
    named = pl.col("_color").str.contains_any([packed([name]) for name in NAMES]).fill_null(False)
    places = (
        rows.select(pl.arg_where(~named & pl.col("_photo").is_not_null())).to_series().to_list()
    )
    seen = [
        packed([NAMES[int(index)]] if index >= 0 else [])
        for part in chunks(places, 2000)
        for index in photos.features(rows[part])[:, COLOUR_NAME]
    ]
    found = pl.repeat(None, rows.height, dtype=pl.String, eager=True).scatter(places, seen)
    both = pl.concat_str(pl.col("_color").str.head(-1), found)
    return rows.with_columns(_color=pl.coalesce(both, found, "_color"))
