"""Read items' photos, and fill in from them what the text does not tell."""

from dataclasses import replace

import numpy as np
import polars as pl

from goeswith.catalog.describe import DESCRIBED, ShopFacts, describe, packed
from goeswith.catalog.slots import OTHER
from goeswith.catalog.vocabulary import Vocabulary
from goeswith.features.blobs import CHUNK
from goeswith.features.colour import NAMES
from goeswith.features.hub import SIGLIP2
from goeswith.features.items import Items
from goeswith.features.layout import FORM
from goeswith.features.parsing.captions import Description
from goeswith.features.photos import PhotoOptions, Photos
from goeswith.knowledge import photo_kinds
from goeswith.knowledge.embedding import BATCH, Vectors, photo_vectors


def with_photos(
    rows: pl.DataFrame,
    vocabulary: Vocabulary,
    facts: ShopFacts | None,
    photos: Photos,
    options: PhotoOptions,
) -> tuple[pl.DataFrame, list[str]]:
    """The described rows with `_photo`, `_caption` and `_hints`, and the problems met."""
    from goeswith.features.ingest import ingest

    rows, problems = ingest(rows, photos, options)
    # A photo that has become unreadable is reported, and the item keeps the one it had.
    again = rows["_photo"].is_null() & rows["_before"].is_not_null()
    rows = rows.with_columns(_photo=pl.coalesce("_photo", "_before"))
    if again.any():
        ingest(rows.filter(again), photos, options)
    shown = rows["_photo"].is_not_null().arg_true()
    pictured = rows.select("id", "image", "slot", "title", "_photo", "_color", "_by_hand")[shown]
    seen = described(pictured, photos, options)
    if photos.encoder.name != SIGLIP2:  # which sees through a lamp by itself
        seen = _relit(seen, pictured, photos)

    def column(values: list[str | None]) -> pl.Series:
        return pl.Series(dtype=pl.String).clear(rows.height).scatter(shown, values)

    known = {pair: _known_kind(*pair, vocabulary) for pair in {(o.kind, o.slot) for o in seen}}
    kind = column([known[own.kind, own.slot] for own in seen])
    untold = (
        (rows["_category"].is_null() | rows["slot"].is_null()) & kind.is_not_null()
    ).arg_true()
    if len(untold):
        asked = rows.with_columns(slot="_given_slot", _seen_kind=kind)[untold]
        told = describe(asked, vocabulary, facts)
        rows = rows.with_columns(rows[n].clone().scatter(untold, told[n]) for n in DESCRIBED)
        # Features depend on the slot, which the text may have moved from the photo's guess.
        ingest(told.with_columns(pl.col("slot").fill_null(OTHER)), photos, options)
    patterns = {word: vocabulary.find("pattern", word)[:1] for word in {o.pattern for o in seen}}
    return _filled(
        rows.with_columns(
            _caption=column([own.caption for own in seen]),
            _hints=column([own.hints for own in seen]),
        ),
        colour=column([packed([own.colour]) if own.colour in NAMES else None for own in seen]),
        pattern=column([packed(patterns[own.pattern]) for own in seen]),
    ), problems


def described(rows: pl.DataFrame, photos: Photos, options: PhotoOptions) -> list[Description]:
    """What each ingested photo shows, in its item's slot or else in the one that it suggests.

    The cache keeps what the small networks said. SigLIP 2's view is added here, each time.
    """
    from goeswith.features.ingest import ingest

    seen = photos.descriptions(rows.select("_photo", "slot").iter_rows())
    if not seen or photos.encoder.name != SIGLIP2:
        return seen
    unplaced = rows["slot"].is_null().arg_true()
    rows = rows.select("id", "image", "_photo", slot=pl.Series([own.slot for own in seen]))
    vectors = _vectors(rows, photos)
    guesses = photo_kinds.guess_slots(vectors[unplaced], [seen[n] for n in unplaced])
    for n, (slot, chance) in zip(unplaced, guesses, strict=True):
        seen[n] = replace(seen[n], slot=slot, confidence=chance)
    # The cut-out and the traits depend on the slot, so a photo that has moved is read again.
    slots = pl.Series([own.slot for own in seen])
    if len(moved := (slots != rows["slot"]).arg_true()):
        again = ingest(rows.with_columns(slot=slots)[moved], photos, options)[0]
        vectors[moved] = _vectors(again, photos)
        for n, own in zip(moved, photos.descriptions(again["_photo", "slot"].rows()), strict=True):
            seen[n] = replace(own, confidence=seen[n].confidence)
    return photo_kinds.redescribe(vectors, seen)


def guessed(digest: str, photos: Photos) -> Description:
    """What one photo shows if it is given no slot. Its thumbnail must be among the `photos`."""
    from goeswith.features.ingest import ingest

    cells = {"id": digest, "image": None, "slot": None, "_photo": digest}
    row, options = pl.DataFrame([cells], dict.fromkeys(cells, pl.String)), PhotoOptions("cpu")
    return described(ingest(row, photos, options)[0], photos, options)[0]


def _vectors(rows: pl.DataFrame, photos: Photos) -> Vectors:
    return np.vstack([photo_vectors(Items(part, photos)) for part in rows.iter_slices(BATCH)])


def _relit(seen: list[Description], rows: pl.DataFrame, photos: Photos) -> list[Description]:
    """Correct for the light in photos that came with no words. Nothing that is cached changes."""
    from goeswith.features.decode import pixels_of
    from goeswith.features.light import WHITE_ABOVE, relit

    untitled = pl.col("title").is_null() | pl.col("_by_hand").str.contains("title")
    bare = rows.select(untitled & pl.col("_color").is_null()).to_series()
    doubtful = [n for n in bare.arg_true() if seen[n].colour in WHITE_ABOVE]
    corrected = list(seen)
    for part in (doubtful[start : start + CHUNK] for start in range(0, len(doubtful), CHUNK)):
        own = rows[part].with_columns(slot=pl.Series([seen[n].slot for n in part]))
        thumbnails = photos.thumbnails(own["_photo"].to_list())
        for n, form, jpeg in zip(part, photos.features(own)[:, FORM], thumbnails, strict=True):
            corrected[n] = relit(seen[n], float(form[1]), pixels_of(jpeg or b""))
    return corrected


def _known_kind(kind: str | None, slot: str, vocabulary: Vocabulary) -> str | None:
    """The vocabulary's word for the kind, or else for the slot."""
    kinds = [*vocabulary.find("category", kind), slot]
    return next((k for k in kinds if vocabulary.slot_of.get(k) == slot != OTHER), None)


def _filled(rows: pl.DataFrame, colour: pl.Series, pattern: pl.Series) -> pl.DataFrame:
    """Words win. A colour that is none of `NAMES`, such as "storm", gets the photo's beside it."""
    named = pl.col("_color").str.contains_any([packed([name]) for name in NAMES])
    both = pl.concat_str(pl.col("_color").str.head(-1), colour)
    return rows.with_columns(
        _color=pl.when(named).then("_color").otherwise(pl.coalesce(both, colour, "_color")),
        _pattern=pl.coalesce("_pattern", pattern),
    )
