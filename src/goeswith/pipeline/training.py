"""Fit a model on a catalogue, or again on what a store holds."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import polars as pl

from goeswith.catalog.outfits import outfit_table, rows_of, with_saved
from goeswith.features.items import Items
from goeswith.knowledge.rules.files import RuleFiles, read_rules
from goeswith.knowledge.rules.rule import Rule
from goeswith.models.base import Model, TrainingData
from goeswith.models.registry import make_settings, model_class
from goeswith.pipeline.embedding import embed_all
from goeswith.pipeline.orders import with_orders
from goeswith.pipeline.preparing import Prepared, report
from goeswith.pipeline.state import State
from goeswith.sources.outfits import OutfitSource, outfit_problems, read_outfits
from goeswith.store.edits import timestamp
from goeswith.store.snapshot import Config, Training

log = logging.getLogger("goeswith")
ENOUGH_EXAMPLES = 100  # of photos or of text, for a model to have learned to read them


def fit(name: str, settings: Mapping[str, Any], data: TrainingData) -> Model:
    return model_class(name).fit(name, make_settings(name, settings), data)


def train(
    prepared: Prepared, name: str, settings: Mapping[str, Any], config: Config, device: str | None
) -> State:
    items, edits = prepared.items, prepared.edits
    outfits = with_orders(outfit_table(prepared.outfits), prepared.reading.orders, items.frame)
    known = rows_of(with_saved(outfits, edits.outfits), items.frame)
    data = TrainingData(items, known, prepared.rules[name], seed=config.seed, device=device)
    model = fit(name, settings, data)
    training = Training(prepared.reading.time, model, config, outfits, count_inputs(items))
    vectors = embed_all(model, items)
    return State(prepared.reading, training, edits, items, prepared.originals, *vectors)


def retrain(
    state: State,
    outfits: OutfitSource | None,
    rule_files: RuleFiles,
    sketches: bool | None,
    settings: Mapping[str, Any],
    device: str | None,
) -> State:
    training, frame = state.training, state.items.frame
    rules = stored = training.model.rules
    if outfits is not None:
        known = read_outfits(outfits, frame)
        report(outfit_problems(known, set(frame["id"])))
        training = replace(training, outfits=outfit_table(known))
    if sketches is not None:
        training = replace(training, config=replace(training.config, sketches=sketches))
    if rule_files is not None:
        rules = read_rules(
            rule_files, training.model.shipped_rules, state.vocabulary, frame, stored
        )
        own = {rule.name for rule in stored if rule.origin == "yours"}
        if dropped := sorted(own - {rule.name for rule in rules}):
            log.warning(
                "These rules are not in the files given, so they go: %s", "; ".join(dropped)
            )
    return refit(replace(state, training=training), device, settings, rules)


def refit(
    state: State,
    device: str | None,
    changes: Mapping[str, Any] | None = None,
    rules: list[Rule] | None = None,
) -> State:
    """The state with its model fitted again, on its items and outfits as they are now."""
    before, items, time = state.training, state.items, timestamp(state.training.time)
    outfits = with_orders(before.outfits, state.reading.orders, items.frame)
    known = rows_of(with_saved(outfits, state.edits.outfits), items.frame)
    rules = before.model.rules if rules is None else rules
    data = TrainingData(items, known, rules, seed=before.config.seed, device=device)
    model = fit(before.model.name, asdict(before.model.settings) | dict(changes or {}), data)
    counts = count_inputs(items) | {"turnover": state.reading.turnover}
    training = replace(before, time=time, model=model, outfits=outfits, counts=counts)
    vectors, approximate = embed_all(model, items)
    return replace(state, training=training, vectors=vectors, approximate=approximate)


def refit_if_blind(state: State, device: str | None) -> State:
    """Refit if the items now have photos, or text, and the model had too few to learn from."""
    then, now = state.training.counts, count_inputs(state.items)
    for kind in sorted(state.training.model.inputs_read()):
        if (
            then[kind] < ENOUGH_EXAMPLES
            and now[kind] / now["items"] > 2 * then[kind] / then["items"]
        ):
            log.warning("The model was trained with hardly any %s, so it is trained again.", kind)
            return refit(state, device)
    return state


def count_inputs(items: Items) -> dict[str, int]:
    worded = items.frame.select(pl.coalesce("title", "description", "category").count()).item()
    return {"items": len(items), "photos": int(items.has_photo.sum()), "text": worded}
