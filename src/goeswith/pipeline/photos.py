"""Read items' photos, and fill in from them what the text does not tell."""

from typing import Any

import polars as pl

from goeswith.catalog.describe import packed
from goeswith.catalog.vocabulary import Vocabulary
from goeswith.features.blobs import chunks
from goeswith.features.colour import NAMES
from goeswith.features.layout import COLOUR_NAME
from goeswith.features.photos import PhotoOptions, Photos


def with_photos(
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
