"""Fit mgcm-plus: the space, each term, and then how much each term counts."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows, pairs_of
from goeswith.catalog.slots import ALL_SLOTS, OTHER
from goeswith.features.items import Items
from goeswith.knowledge.attributes import with_attributes
from goeswith.models.base import Arrays, Parameters, Scores, TrainingData, stack
from goeswith.models.plus import sets, style, styling, template
from goeswith.models.plus.mixing import (
    ValidationSet,
    default_mix,
    random_pairs,
    signals_of,
    taught_share,
)
from goeswith.models.plus.settings import PlusSettings
from goeswith.models.plus.space import SIZE, Space
from goeswith.system.progress import track

CHUNK = 4096
MIN_OUTFITS = 10  # below this, a network would only learn them by heart
HELD_SHARE, MIN_HELD, MAX_HELD = 0.15, 15, 1500
MAX_REMEMBERED, MIN_PARTNERS = 10_000, 3
VERSATILITY_RIDGE, RECORD_TRUST = 5.0, 0.8
BASICS = 5.0  # at the default popularity, the shipped basics count in full


def describe(items: Items, space: Space, settings: PlusSettings) -> Arrays:
    """The vectors that owe nothing to outfits."""
    allowed = items if settings.photos and settings.text else _switched_off(items, settings)
    vectors = space.embed(items) | styling.embed(allowed)
    return vectors | sets.embed(items, vectors, space)


def _switched_off(items: Items, settings: PlusSettings) -> Items:
    """The items as if they had come without their photos, or without their text."""
    seen = pl.col("_photo", "^_caption$")
    said = pl.exclude("_photo", "_caption", "_color") if settings.text else pl.col("slot")
    frame = items.frame.select(said, seen if settings.photos else pl.lit(None).alias("_photo"))
    return Items(with_attributes(Items(frame, items.photos)), items.photos)


def fit(settings: PlusSettings, data: TrainingData) -> Parameters:
    items, rng = data.items, np.random.default_rng(data.seed)
    space, slots = Space.fit(items, settings, rng), items.slots
    starts = range(0, len(items), CHUNK)
    parts = (items[n : n + CHUNK] for n in track(starts, "Embedding items", len(starts)))
    vectors = stack([describe(part, space, settings) for part in parts])
    space.learn_stand_ins(vectors["content"])
    content = space.completed(vectors["content"])
    weights = space.weights | template.choose_landmarks(content, slots, rng)
    weights |= styling.fit(vectors["prior"], slots)
    vectors["prior"] = styling.placed(weights, vectors["prior"], slots)
    vectors["profile"] = template.profiles(weights, content, slots)

    rules = data.rules if settings.rules else []
    data = replace(data, outfits=_distinct(data.outfits, slots), rules=rules)
    pairs = pairs_of(data.outfits, slots)
    weights["rule.pulls"] = np.array([rule.sign * rule.weight for rule in rules], np.float32)
    weights["rule.cues"] = np.zeros((SIZE, len(rules)), np.float32)
    weights["generators"] = template.generators(content, vectors["profile"], slots, pairs)
    weights["versatility.basics"] = np.array([BASICS * (1 - taught_share(pairs))], np.float32)
    a, b = random_pairs(slots, rng)

    def on_random_pairs(learned: Arrays) -> Scores:
        return signals_of(weights | learned, vectors, slots, space.blocks, a, b[:, None])[:, 0]

    if len(data.outfits) < MIN_OUTFITS:
        sampled = on_random_pairs({})
        mix, scales = default_mix(sampled, "texture" in space.blocks, pairs, settings)
        learned = Parameters({"mix": mix / scales}, {"remembered": []})
    else:
        learned, sampled = _learn(
            settings, data, pairs, weights, vectors, space.blocks, on_random_pairs, rng
        )
    weights |= learned.weights
    scores = (sampled * weights["mix"][slots[a], slots[b]]).sum(axis=1)
    garments, drawn = slots < styling.GARMENTS, np.column_stack([a, b])
    kept, photos = garments[drawn].all(axis=1), "texture" in space.blocks
    ceiling = sets.echo_ceiling(vectors, drawn[kept], scores[kept], photos, taught_share(pairs))
    trust = sets.echo_trust(vectors, pairs[garments[pairs].all(axis=1)])
    weights["echo"] = np.array([ceiling, trust * settings.echo], np.float32)
    return Parameters(weights, {"vocabulary": space.vocabulary} | learned.notes, learned.history)


def _learn(
    settings: PlusSettings,
    data: TrainingData,
    pairs: Rows,
    weights: Arrays,
    vectors: Arrays,
    blocks: dict[str, slice],
    on_random_pairs: Callable[[Arrays], Scores],
    rng: np.random.Generator,
) -> tuple[Parameters, Scores]:
    """What takes a fair number of outfits: the style space, versatility and the terms' weights.

    Also gives the signals on random pairs.
    """
    from goeswith.models.plus import learning

    items, slots, content = data.items, data.items.slots, vectors["content"]
    partners = np.bincount(pairs.ravel(), minlength=len(items))
    remembered = np.argsort(-partners, kind="stable")[:MAX_REMEMBERED]
    remembered = remembered[partners[remembered] >= MIN_PARTNERS]
    known = np.zeros(len(items), np.intp)
    known[remembered] = 1 + np.arange(len(remembered))

    taught, held = _hold_out(data.outfits, slots, rng)
    taught_pairs = pairs_of(taught, slots)
    validation = (
        ValidationSet.draw(pairs_of(held, slots), taught_pairs, items, rng) if held else None
    )
    members, history = learning.train_members(data, taught, content, known, settings, validation)
    counts = np.bincount(np.concatenate(data.outfits), minlength=len(items))
    learned = style.folded(members, content, slots, known)
    learned |= _versatility(content, slots, counts, remembered)

    vectors["style"] = style.styles(learned, content, slots, known)
    sampled = on_random_pairs(learned)
    mix, scales = default_mix(sampled, "texture" in blocks, pairs, settings)
    if validation:
        # The weights are fitted on a model that never saw the held-out outfits.
        unseen = weights | style.folded(members[:1], content, slots, known)
        unseen["generators"] = template.generators(content, vectors["profile"], slots, taught_pairs)
        vectors["style"] = style.styles(unseen, content, slots, known)
        mix, pulls = learning.weigh(validation, unseen, vectors, blocks, mix, scales, data)
        learned |= pulls
    notes = {"remembered": items.frame["id"].gather(remembered).to_list()}
    return Parameters(learned | {"mix": mix / scales}, notes, history), sampled


def _distinct(outfits: list[Rows], slots: NDArray[np.int8]) -> list[Rows]:
    """Each outfit once, less what is not worn, if it still spans two slots."""
    worn = (outfit[slots[outfit] != ALL_SLOTS.index(OTHER)] for outfit in outfits)
    ordered = (np.sort(outfit) for outfit in worn if len(set(slots[outfit].tolist())) > 1)
    return list({outfit.tobytes(): outfit for outfit in ordered}.values())


def _hold_out(
    outfits: list[Rows], slots: NDArray[np.int8], rng: np.random.Generator
) -> tuple[list[Rows], list[Rows]]:
    """Outfits to teach and outfits to hold out. Those with the same garments stay together."""
    count = min(int(HELD_SHARE * len(outfits)), MAX_HELD)
    if count < MIN_HELD:
        return outfits, []
    cores = [
        outfit[slots[outfit] <= ALL_SLOTS.index("outerwear")].tobytes() or outfit.tobytes()
        for outfit in outfits
    ]
    hidden = {core for core in dict.fromkeys(cores) if rng.random() < count / len(outfits)}
    parts: tuple[list[Rows], list[Rows]] = [], []
    for outfit, core in zip(outfits, cores, strict=True):
        parts[core in hidden].append(outfit)
    return parts if parts[0] else (outfits, [])


def _versatility(
    content: Scores, slots: NDArray[np.int8], counts: Rows, remembered: Rows
) -> Arrays:
    """Predict from its content how many outfits an item is in; its record is the rest."""
    axes = np.zeros((len(ALL_SLOTS), SIZE), np.float32)
    surprise = np.zeros(len(content), np.float32)
    for slot in np.unique(slots[counts > 0]):
        rows = np.flatnonzero((slots == slot) & (counts > 0))
        seen, logs = content[rows], np.log(counts[rows]) - np.log(counts[rows]).mean()
        axes[slot] = np.linalg.solve(
            seen.T @ seen + VERSATILITY_RIDGE * np.eye(SIZE), seen.T @ logs
        )
        surprise[rows] = logs - seen @ axes[slot]
    records = np.append(0, RECORD_TRUST * surprise[remembered]).astype(np.float32)
    return {"versatility.axes": axes, "versatility.records": records}
