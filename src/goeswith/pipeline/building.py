"""Make a store's contents: fit a model on a catalogue, or bring a fitted one up to date."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from goeswith.catalog.brands import brands_in
from goeswith.catalog.outfits import outfit_table, rows_of, with_saved
from goeswith.catalog.schema import Catalog, Outfit
from goeswith.catalog.tables import TableSource
from goeswith.catalog.vocabulary import Vocabulary, Words, read_words
from goeswith.errors import GoeswithError
from goeswith.features.encoder import PhotoOptions
from goeswith.features.items import Items
from goeswith.features.photos import Photos
from goeswith.knowledge.rules.files import RuleFiles, read_rules
from goeswith.knowledge.rules.rule import Rule
from goeswith.models.base import Arrays, Model, TrainingData, take
from goeswith.models.registry import make_settings, model_class
from goeswith.pipeline.items import Intake, arrivals, as_arrived, take_in
from goeswith.pipeline.listing import readable
from goeswith.ranking.approximate import build_index
from goeswith.ranking.index import ItemIndex
from goeswith.sources.catalogs import read_catalog
from goeswith.sources.outfits import OutfitSource, outfit_problems, read_outfits
from goeswith.store.edits import Edits
from goeswith.store.format import Config, Contents
from goeswith.system.progress import track

log = logging.getLogger("goeswith")
CHUNK = 4096
PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class Prepared:
    """All that models are fitted on, read once."""

    catalog: Catalog
    items: Items
    outfits: list[Outfit]
    rules: dict[str, list[Rule]]  # by model
    config: Config


def prepare(
    catalog: Catalog,
    outfits: OutfitSource | None,
    models: Sequence[str],
    rule_files: RuleFiles,
    vocabulary_file: str | Path | None,
    photos: Photos,
    options: PhotoOptions,
    edits: Edits,
) -> Prepared:
    """Check the small files first, so that a mistake in one does not wait for the photos."""
    words = _words(catalog, vocabulary_file)
    vocabulary, rows = Vocabulary(words), edits.applied_to(arrivals(catalog.items))
    known = catalog.outfits or [] if outfits is None else read_outfits(outfits, rows)
    problems = outfit_problems(known, set(rows["id"]))
    rules = {
        name: read_rules(rule_files, model_class(name).shipped_rules, vocabulary, rows)
        for name in models
    }
    intake = take_in(rows, vocabulary, photos, options)
    problems = catalog.problems + intake.problems + problems
    report(problems)
    config = Config(format=catalog.format, words=words, problems=problems)
    return Prepared(catalog, intake.items, known, rules, config)


def preview(
    source: TableSource, columns: Mapping[str, str], vocabulary_file: str | Path | None
) -> tuple[pl.DataFrame, list[str]]:
    """The items as `train` would read them, and the problems, without downloading a photo."""
    catalog = read_catalog(source, columns)
    vocabulary = Vocabulary(_words(catalog, vocabulary_file))
    intake = take_in(arrivals(catalog.items), vocabulary, Photos(), PhotoOptions(look=True))
    report(problems := catalog.problems + intake.problems)
    return readable(intake.items.frame), problems


def _words(catalog: Catalog, vocabulary_file: str | Path | None) -> Words:
    """The user's vocabulary, and the catalogue's brands."""
    words = read_words(Path(vocabulary_file)) if vocabulary_file else {}
    brands: dict[str, list[str]] = {
        name: [] for name in brands_in(catalog.items, Vocabulary(words))
    }
    return words | {"brand": brands | words.get("brand", {})}


def report(problems: list[str]) -> None:
    for problem in problems[:PROBLEMS_SHOWN]:
        log.warning("%s", problem)
    if len(problems) > PROBLEMS_SHOWN:
        more = len(problems) - PROBLEMS_SHOWN
        log.warning("and %d more problems: `goeswith items DIR --problems` lists them all", more)


def fit(
    items: Items,
    outfits: pl.DataFrame,
    name: str,
    settings: Mapping[str, Any],
    rules: list[Rule],
    config: Config,
    device: str | None,
    saved: tuple[Outfit, ...] = (),
    validation: list[Outfit] | None = None,
) -> ItemIndex:
    data = TrainingData(
        items,
        rows_of(with_saved(outfits, saved), items.frame),
        rules,
        None if validation is None else rows_of(outfit_table(validation), items.frame),
        config.seed,
        device,
        config.sketches,
    )
    model = model_class(name).fit(name, make_settings(name, settings), data)
    return replace(stocked(model, items, outfits), saved=saved)


def stocked(model: Model, items: Items, outfits: pl.DataFrame) -> ItemIndex:
    return _stock(model, Intake(items, np.full(len(items), -1)), outfits, None)


def refitted(
    contents: Contents,
    outfits: OutfitSource | None,
    rule_files: RuleFiles,
    sketches: bool | None,
    device: str | None,
    changes: Mapping[str, Any],
) -> Contents:
    index, config, model = contents.index, contents.config, contents.index.model
    table, rules = index.outfits, model.rules
    if outfits is not None:
        known = read_outfits(outfits, index.frame)
        report(outfit_problems(known, set(index.ids)))
        table = outfit_table(known)
    if rule_files is not None:
        rules = read_rules(rule_files, model.shipped_rules, Vocabulary(config.words), index.frame)
    config = config if sketches is None else replace(config, sketches=sketches)
    settings, saved = asdict(model.settings) | dict(changes), contents.edits.outfits
    index = fit(index.items, table, model.name, settings, rules, config, device, saved)
    return replace(contents, index=index, config=config)


def updated(
    contents: Contents, catalog: Catalog, options: PhotoOptions, *, allow_drop: bool
) -> Contents:
    before = contents.index.frame
    rows = contents.edits.applied_to(arrivals(catalog.items))
    dropped = before.join(rows, on="id", how="anti").height
    if 2 * dropped > before.height and not allow_drop:
        raise GoeswithError(
            f"The catalogue lacks {dropped} of the store's {before.height} items, as a cut-off "
            "export would: export it again, or confirm with --allow-drop (allow_drop=True)."
        )
    index, problems = _revised(contents, rows, options, retry=True)
    config = replace(contents.config, format=catalog.format, problems=catalog.problems + problems)
    report(config.problems)
    return Contents(index, config, contents.edits, source_of(catalog))


def edited(contents: Contents, edits: Edits) -> Contents:
    """The contents showing these edits, of which they may show some already."""
    index = contents.index
    if pending := {k: v for k, v in edits.items.items() if v != contents.edits.items.get(k)}:
        rows = Edits(pending).applied_to(as_arrived(index.frame))
        index, _ = _revised(contents, rows, PhotoOptions("cpu"), retry=False)
    if edits.outfits != index.saved:
        index = replace(index, saved=edits.outfits)
    return replace(contents, index=index, edits=edits)


def source_of(catalog: Catalog) -> memoryview | None:
    if catalog.source is None:
        return None
    buffer = BytesIO()
    catalog.source.write_parquet(buffer)
    return buffer.getbuffer()


def _revised(
    contents: Contents, rows: pl.DataFrame, options: PhotoOptions, *, retry: bool
) -> tuple[ItemIndex, list[str]]:
    before, vocabulary = contents.index, Vocabulary(contents.config.words)
    intake = take_in(rows, vocabulary, before.items.photos, options, before.frame, retry=retry)
    return _stock(before.model, intake, before.outfits, before), intake.problems


def _stock(
    model: Model, intake: Intake, outfits: pl.DataFrame, before: ItemIndex | None
) -> ItemIndex:
    if before and np.array_equal(intake.carried, np.arange(len(before.items))):
        return ItemIndex(
            model, intake.items, before.vectors, outfits, before.saved, before.approximate
        )
    vectors: Arrays = {}
    new, old = np.flatnonzero(intake.carried < 0), np.flatnonzero(intake.carried >= 0)
    parts = [rows[n : n + CHUNK] for rows in (old, new) for n in range(0, len(rows), CHUNK)]
    for rows in track(parts, "Placing items", len(parts)):
        if before and intake.carried[rows[0]] >= 0:
            part = take(before.vectors, intake.carried[rows])
        else:
            part = model.embed(intake.items[rows])
        for name, array in part.items():
            if name not in vectors:
                vectors[name] = np.empty((len(intake.items), *array.shape[1:]), array.dtype)
            vectors[name][rows] = array
    index = ItemIndex(model, intake.items, vectors, outfits, before.saved if before else ())
    for slot, span in enumerate(index.slot_rows):
        earlier = before.approximate.saved.get(slot) if before else None
        places = intake.carried[span] - (before.slot_rows[slot].start if before else 0)
        built = build_index(model, take(vectors, span), places, earlier)
        if built is not None:
            index.approximate.saved[slot] = built
    return index
