"""Read a store as today's state, whichever release wrote it."""

import logging
from dataclasses import replace

import numpy as np
import polars as pl

from goeswith.catalog.survey import survey
from goeswith.features.encoders.spec import RECIPE
from goeswith.features.photos import PhotoOptions
from goeswith.knowledge.rules.files import read_rules
from goeswith.models.registry import DEFAULT_MODEL
from goeswith.pipeline import overlay
from goeswith.pipeline.embedding import embed_new
from goeswith.pipeline.items import as_given, process
from goeswith.pipeline.state import State
from goeswith.pipeline.training import count_inputs, refit
from goeswith.pipeline.updating import with_edits
from goeswith.sources.plain import with_every_column
from goeswith.store.edits import ADDED, Edits
from goeswith.store.folder import Store, Version
from goeswith.store.generation import FORMAT

log = logging.getLogger("goeswith")


def current(store: Store) -> tuple[State, Version]:
    """The store's generation with the edits made since. An older format is migrated in memory."""
    snapshot, version = store.read()
    state, edits = State.of(snapshot), snapshot.edits | store.edits()
    if version.format < FORMAT:
        log.warning("%s is from an earlier release, and is being brought up to date.", store.folder)
        return _from_format_1(state, edits), version
    return with_edits(state, edits), version


def _from_format_1(old: State, edits: Edits) -> State:
    """Describe the items again, and encode their photos again from the thumbnails."""
    frame, encoder = old.items.frame, old.items.photos.encoder
    rows = with_every_column(as_given(frame).rename({"_given_slot": "slot"}))
    facts = survey(rows, old.vocabulary)
    rows = _catalog_rows(rows.rename({"slot": "_given_slot"}), old.edits)
    originals = overlay.originals(edits.items, rows)
    given = overlay.by_id(originals)
    edits = Edits(
        {
            key: replace(entry, time=entry.time + 1, basis=overlay.basis(given, *key))
            for key, entry in edits.entries.items()
        }
    )
    photos = replace(old.items.photos, encoder=replace(encoder, recipe=RECIPE))
    rows, options = overlay.applied(edits.items, rows), PhotoOptions(retry=False)
    items = process(rows, old.vocabulary, photos, options, frame, facts=facts, redo=True).items
    training = replace(old.training, counts=count_inputs(items))
    state = replace(
        old,
        reading=replace(old.reading, facts=facts),
        training=training,
        edits=edits,
        items=items,
        originals=originals,
    )
    model = training.model
    if model.name == DEFAULT_MODEL:
        own = [rule for rule in model.rules if rule.origin != model.shipped_rules]
        shipped = read_rules(None, model.shipped_rules, old.vocabulary, items.frame)
        rules = {r.name: r for r in (shipped if len(own) < len(model.rules) else []) + own}
        state = refit(state, None, rules=list(rules.values()))
        return replace(state, training=replace(state.training, time=0))  # no news to other writers
    # A published model keeps its weights, and the vectors of the items that no later edit touched.
    touched = [item for item in edits.items if edits.items[item] != old.edits.items.get(item)]
    earlier = frame.with_row_index("row").filter(~pl.col("id").is_in(touched))
    places = items.frame.join(
        earlier.select("id", "slot", "row"), on=["id", "slot"], how="left", maintain_order="left"
    )
    carried = places["row"].cast(pl.Int64).fill_null(-1).to_numpy().astype(np.intp)
    vectors, approximate = embed_new(model, items, carried, old)
    return replace(state, vectors=vectors, approximate=approximate)


def _catalog_rows(rows: pl.DataFrame, shown: Edits) -> pl.DataFrame:
    """Format 1 wrote edits over the catalogue's values, which the next update brings back.

    Until then, only the fields that have a default can be reset.
    """
    defaults = {"slot": None, "hidden": False, "photo": None}
    undone = {
        item: {name: value for name, value in defaults.items() if name in fields}
        for item, fields in shown.items.items()
    }
    added = [item for item, fields in shown.items.items() if ADDED in fields]
    rows = rows.filter(~(pl.col("id").is_in(added) & pl.col("_stamp").is_null()))
    return overlay.applied(undone, rows).with_columns(_by_hand=pl.lit(None, pl.String))
