"""Train models on one split and set them the same questions."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from goeswith.catalog.outfits import Rows, outfit_table, pairs_of, rows_of
from goeswith.catalog.tables import TableSource
from goeswith.errors import GoeswithError
from goeswith.evaluation.baselines import blind_scorers
from goeswith.evaluation.report import Report
from goeswith.evaluation.result import Result
from goeswith.evaluation.rule_effects import rule_effects as effects_of_rules
from goeswith.evaluation.splits import divide
from goeswith.evaluation.test_set import Scorer, TestSet
from goeswith.features.decode import to_jpeg
from goeswith.features.encoders.spec import DEFAULT_ENCODER, EncoderSpec
from goeswith.features.photos import PhotoOptions, Photos
from goeswith.knowledge.rules.files import RuleFiles
from goeswith.models.base import TrainingData
from goeswith.models.published.pairs import PairSettings
from goeswith.models.registry import DEFAULT_MODEL, make_settings, setting_names
from goeswith.pipeline.embedding import index_of
from goeswith.pipeline.preparing import Inputs, prepare
from goeswith.pipeline.sketches import can_sketch, sketch
from goeswith.pipeline.training import fit
from goeswith.ranking.index import ItemIndex
from goeswith.sources.catalogs import read_catalog
from goeswith.sources.outfits import OutfitSource

SHEET_COLUMNS = 8
MIN_QUESTIONS = 5


def evaluate(
    catalog: TableSource,
    outfits: OutfitSource | None = None,
    *,
    models: str | Sequence[str] = (DEFAULT_MODEL,),
    split: str | None = None,
    seed: int = 0,
    within: str | None = None,
    fair_within: str | None = None,
    k: int = 10,
    slots: tuple[str, str] = ("top", "bottom"),
    settings: Mapping[str, Any] | None = None,
    sweep: tuple[str, Sequence[Any]] | None = None,
    rules: RuleFiles = None,
    rule_effects: bool = False,
    sketches: bool = False,
    columns: Mapping[str, str] | None = None,
    vocabulary: str | Path | None = None,
    encoder: str | Path = DEFAULT_ENCODER,
    device: str | None = None,
    ray: str | None = None,
) -> Report:
    """Compare models, and the blind baselines, on held-out pairs of two slots.

    Args:
        catalog: As for `Stylist.train`, or a research set's folder.
        outfits: As for `Stylist.train`. A research set brings its own.
        models: The models' names.
        split: `random`, `own` or `new-arrivals`; by default the set's own if it has one.
        seed: Of the split, the negatives and the training.
        within: A column whose value the negatives must share with the answer.
        fair_within: The same, for the rivals in `fair_auc` and `fitb` alone.
        k: Of `recall@k`.
        slots: The query's slot and the partner's.
        settings: Each goes to the models that have it.
        sweep: A setting's name, and the values to try.
        rules: As for `Stylist.train`.
        rule_effects: Also measure what each rule adds.
        sketches: Also draw each model's templates, for the HTML report.
        columns: As for `Stylist.train`.
        vocabulary: As for `Stylist.train`.
        encoder: As for `Stylist.train`.
        device: As for `Stylist.train`.
        ray: As for `Stylist.train`.

    Returns:
        A report. It prints as a table; `report[model].figures` holds the figures, and it has
        `to_json()` and `write_html(path)`.
    """
    models, pair = [models] if isinstance(models, str) else list(models), PairSettings(*slots)
    runs = _runs(models, dict(settings or {}), pair, sweep)
    read = read_catalog(catalog, columns)
    own = read.splits if outfits is None else None
    split = split or ("own" if own else "random")
    photos, options = Photos(EncoderSpec(str(encoder))), PhotoOptions(device, ray)
    prepared = prepare(Inputs(read, outfits, rules, vocabulary), models, photos, options)
    items = prepared.items
    splits, new = divide(split, prepared.outfits, own, items.frame["id"].to_list(), seed)
    test_set, validation_set = (
        TestSet.draw(items, splits, held, pair.slots, (within, fair_within), seed)
        for held in (splits.test, splits.valid)
    )
    if len(test_set.pairs) < MIN_QUESTIONS:
        raise GoeswithError(
            f"Only {len(test_set.pairs)} new {' and '.join(pair.slots)} pairs are left to test on: "
            "give more outfits."
        )
    taught = outfit_table(splits.train)
    early = items[np.flatnonzero(~items.frame["id"].is_in(list(new)).to_numpy())]
    shown = test_set.pairs[items.has_photo[test_set.pairs].all(axis=1)][:SHEET_COLUMNS]

    results, templates = [], {}
    for name, chosen, swept in runs:
        started = time.perf_counter()
        known, held = (
            rows_of(table, early.frame) for table in (taught, outfit_table(splits.valid))
        )
        model = fit(
            name, chosen, TrainingData(early, known, prepared.rules[name], held, seed, device)
        )
        seconds, index = round(time.perf_counter() - started, 1), index_of(model, items, taught)
        effects = (
            effects_of_rules(index, test_set.triplets())
            if rule_effects and model.scored_rules()
            else []
        )
        figures = test_set.mark(_scorer(index), k)
        results.append(
            Result(
                name,
                figures,
                False,
                swept,
                asdict(model.settings),
                seconds,
                model.parameters.history,
                effects,
            )
        )
        if sketches and can_sketch(index):
            templates[results[-1].label] = _templates(index, shown)
    pairs = pairs_of(rows_of(taught, items.frame), items.slots, pair.slots)
    for name, scorer in blind_scorers(items, pairs, validation_set.triplets()).items():
        results.append(Result(name, test_set.mark(scorer, k), blind=True))

    setup = {
        "catalogue": f"{read.format}, {len(items)} items",
        "split": split,
        "seed": seed,
        "slots": " and ".join(pair.slots),
        "training pairs": len(pairs),
        "test pairs": len(test_set.pairs),
        "negatives within": within,
        "fair rivals within": fair_within or within,
    }
    sheet = {label: row for label, row in templates.items() if row}
    if sheet:
        sheet = {pair.query_slot: items[shown[:, 0]].thumbnails(), **sheet}
        sheet[f"true {pair.partner_slot}"] = items[shown[:, 1]].thumbnails()
    return Report(setup, results, sheet)


def _runs(
    models: list[str],
    settings: dict[str, Any],
    pair: PairSettings,
    sweep: tuple[str, Sequence[Any]] | None,
) -> list[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each run's model, settings and swept value, all checked before any training starts."""
    names = {model: setting_names(model) for model in models}
    for setting in [*settings, *(sweep[:1] if sweep else ())]:
        if not any(setting in known for known in names.values()):
            raise GoeswithError(
                f"None of {', '.join(models)} has the setting {setting!r}: see docs/models.md."
            )
    runs = []
    for model in models:
        own = {
            name: value for name, value in (asdict(pair) | settings).items() if name in names[model]
        }
        points = (
            [{sweep[0]: value} for value in sweep[1]]
            if sweep and sweep[0] in names[model]
            else [{}]
        )
        for point in points:
            checked = make_settings(model, own | point)
            runs.append((model, own | point, {name: getattr(checked, name) for name in point}))
    return runs


def _scorer(index: ItemIndex) -> Scorer:
    return lambda tops, bottoms: index.scores(index.all_items[tops], index.all_items[bottoms])


def _templates(index: ItemIndex, pairs: Rows) -> list[bytes | None]:
    return [
        to_jpeg(
            sketch(index, index.all_items[top], index.items[top], int(index.items.slots[bottom[0]]))
        )
        for top, bottom in pairs[:, :, None]
    ]
