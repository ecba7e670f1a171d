"""Rebuild describer.onnx, which puts words to a cut-out and tells one garment from several.

    python recipes/photos/train_describer.py DATA SCRATCH

The words are model-labelled: SigLIP chooses them for the open sets' pieces (see teacher.py), within
what the sets' own labels allow. Run train_parser.py first, whose examples this reuses.
"""

from dataclasses import dataclass

import numpy as np
import studio
import torch
from export import export
from parser_examples import STEPS_A_SPREAD, examples, token_statistics
from scenes import UNKNOWN, scenes
from sets import BACKDROP, Sets
from stickers import scaled, stickers
from teacher import label_pieces
from torch import nn
from torch.nn import functional

from goeswith.catalog.slots import SLOTS
from goeswith.features.parsing.captions import CLOTHES, KINDS, TRAITS
from goeswith.features.parsing.cutout import Cutout
from goeswith.features.parsing.describer import describer_inputs
from goeswith.features.parsing.garments import STRAY
from goeswith.features.parsing.parser import POOLED_SIZE, pool
from goeswith.features.parsing.shipped import TRUNK
from goeswith.features.pixels import box_around, main_shapes

HIDDEN, EPOCHS, BATCH = 224, 25, 128
SIZES = [len(words) for words in TRAITS.values()]
# The street photos are small and their pieces overlap, so the teacher errs more there.
STREET_WEIGHT = 0.4
DRAWN = {
    "t-shirt": "t-shirt, short-sleeve", "tank top": "tank top, sleeveless, lightweight",
    "camisole": "tank top, sleeveless, lightweight", "shirt": "shirt, long-sleeve, woven",
    "blouse": "blouse, short-sleeve", "sweater": "sweater, long-sleeve, knit",
    "turtleneck": "turtleneck, long-sleeve, knit", "cardigan": "cardigan, long-sleeve, knit",
    "jeans": "jeans, denim", "wide trousers": "trousers, wide-leg, woven",
    "tailored trousers": "trousers, woven", "shorts": "shorts, woven",
    "pleated skirt": "skirt, woven", "mini skirt": "skirt, woven",
    "pencil skirt": "skirt, woven", "sundress": "dress, sleeveless, lightweight",
    "slip dress": "dress, sleeveless", "shirt dress": "dress, short-sleeve",
    "blazer": "blazer, long-sleeve, woven", "trench coat": "coat, long-sleeve, woven",
    "jacket": "jacket, long-sleeve", "loafers": "flats", "shoulder bag": "handbag",
}  # fmt: skip
PATTERN_WORDS = {"stripe": "striped", "check": "checked", "dot": "polka dot"}


@dataclass(frozen=True)
class Row:
    cutout: np.ndarray
    pooled: np.ndarray | None
    slot: int | None = None  # None where the row shows several things
    piece: str | None = None
    pattern: str | None = None  # where it was painted on
    tall: float = 1  # height over width

    @classmethod
    def of(cls, cutout, pooled=None, *facts):
        inputs, tall = np.float16(describer_inputs(cutout)), np.divide(*cutout.mask.shape)
        return cls(inputs, None if pooled is None else np.float16(pooled), *facts, tall=tall)


def scene_rows(sets, part):
    centre, spread = token_statistics(sets)
    for scene, example in zip(scenes(sets, part, 0), examples(sets, part, 0), strict=True):
        if scene.kind == "nothing" or (scene.classes == UNKNOWN).any():
            continue
        if scene.kind in {"outfit", "laid out", "model", "doll"}:
            figure = Cutout(scene.photo, scene.classes != BACKDROP, TRUNK)
            yield Row.of(figure)
        mask, cells = scene.classes == scene.asked, example.classes == scene.asked
        if mask.sum() > 600 and cells.any():
            cutout = Cutout(scene.photo, main_shapes(mask, STRAY), TRUNK)
            pooled = pool(example.tokens * (spread / STEPS_A_SPREAD) + centre, cells)
            yield Row.of(cutout, pooled, scene.asked, scene.piece)


def painted(pixels, alpha, rng):
    """The garment's folds under a plain dye, or under a pattern that is then known for sure."""
    pattern = str(rng.choice(["plain", "plain", "plain", "striped", "checked", "polka dot"]))
    shades = studio.shades(rng)
    base, ink = (shades[n] for n in rng.permutation(3)[:2])
    y, x = np.indices(alpha.shape) + 2 * studio.cloud(rng, *alpha.shape, 4)
    period, share = np.exp(rng.uniform(1.3, 3)), rng.uniform(0.15, 0.5)

    def bands(axis):
        return ((share / 2 - np.abs(axis / period % 1 - 0.5)) * period + 0.5).clip(0, 1)

    row = y // period
    radius = np.hypot((x / period + row / 2) % 1 - 0.5, y / period % 1 - 0.5)
    inked = {
        "plain": 0 * x,
        "striped": bands(y if rng.random() < 0.6 else x),
        "checked": (bands(x) + bands(y)) / 2,
        "polka dot": ((share / 2 + 0.05 - radius) * period + 0.5).clip(0, 1),
    }[pattern]
    return studio.dyed(
        pixels, alpha, base + inked[..., None] * (ink - base), rng.uniform(3, 9)
    ), pattern


def sticker_rows(sets, part, labels):
    """Flat cut-outs again, as clean as shops show them."""
    rng = np.random.default_rng(0)
    for sticker in stickers(sets):
        if sticker.part != part or (sticker.source == "street" and sticker.slot in CLOTHES):
            continue
        chances = labels.get(sticker.name, {}).get("pattern")
        plain = sticker.slot in CLOTHES and chances is not None and chances[0] > 0.8
        for _ in range(4 if plain else 2):
            own, pattern = scaled(sticker, rng.uniform(120, 260), rng, 3), None
            pixels = own.pixels
            if plain:
                pixels, pattern = painted(pixels, own.alpha, rng)
            if (own.alpha > 0.5).any():
                photo = studio.compressed(pixels.clip(0, 255).astype(np.uint8), rng)
                cutout = Cutout(photo, own.alpha > 0.5, TRUNK)
                yield Row.of(cutout, None, SLOTS.index(sticker.slot), sticker.name, pattern)


def flat_length(row):
    """By the proportions of a skirt or a dress that lies flat."""
    limits = (1.1, 1.9) if row.slot == SLOTS.index("bottom") else (1.8, 2.5)
    return TRAITS["length"][np.searchsorted(limits, row.tall)]


def worn_length(street, piece):
    """By where the hem falls on the figure: above the knee, or near the ankle."""
    figure, own = box_around(street.classes != BACKDROP)[0], box_around(piece.mask)[0]
    hem = (own.stop - figure.start) / (figure.stop - figure.start)
    return TRAITS["length"][np.searchsorted((0.65, 0.86), hem)]


def certain(words):
    return {
        trait: np.float32([word == said for word in options])
        for said in words
        for trait, options in TRAITS.items()
        if said in options
    }


def all_labels(sets):
    labels = label_pieces(sets)
    for piece in sets.pieces():
        labels.setdefault(piece.name, certain([piece.label]))
    for street in sets.street():
        for piece in street.pieces:
            if piece.label in {"skirt", "dress"}:
                labels[piece.name] |= certain([worn_length(street, piece)])
    for sticker in stickers(sets):
        if sticker.source in {"drawn", "jewel"}:
            pattern = PATTERN_WORDS.get(sticker.pattern, sticker.pattern or "plain")
            labels[sticker.name] = certain(
                [pattern, *DRAWN.get(sticker.label, sticker.label).split(", ")]
            )
    return labels


def tensors(rows, labels):
    """The inputs, then targets whose sum in each trait is the weight of the row there."""
    targets = np.zeros((len(rows), sum(SIZES)), np.float32)
    for target, row in zip(targets, rows, strict=True):
        own = labels.get(row.piece, {}) | certain([row.pattern])
        kind = TRAITS["kind"][own["kind"].argmax()] if "kind" in own else None
        if kind in {"skirt", "dress"} and "length" not in own:
            own |= certain([flat_length(row)])
        if row.pattern:  # dye hides what the cloth was
            own.pop("cloth", None)
        weight = STREET_WEIGHT if (row.piece or "").partition("/")[0].isdigit() else 1
        target[:] = weight * np.concatenate(
            [own.get(t, np.zeros(len(w))) for t, w in TRAITS.items()]
        )
    none = np.zeros(POOLED_SIZE, np.float16)
    columns = (
        [row.cutout for row in rows],
        [none if row.pooled is None else row.pooled for row in rows],
        [[row.slot == n for n in range(len(SLOTS))] for row in rows],
        targets,
    )
    return [torch.from_numpy(np.array(column, np.float32)) for column in columns]


class Describer(nn.Module):
    def __init__(self, cutouts, pooled):
        super().__init__()
        pooled = pooled[pooled.any(1)]
        for name, rows in (("cutout", cutouts), ("pooled", pooled)):
            self.register_buffer(f"{name}_centre", rows.mean(0))
            self.register_buffer(f"{name}_gain", 1 / (rows.std(0) + 1e-3))
        # The examples' tokens were clipped to fit int8, which the class token feels.
        self.register_buffer("least", pooled.amin(0))
        self.register_buffer("most", pooled.amax(0))
        self.cutout = nn.Sequential(nn.Dropout(0.3), nn.Linear(cutouts.shape[1], HIDDEN))
        self.pooled = nn.Sequential(nn.Dropout(0.3), nn.Linear(POOLED_SIZE, HIDDEN, bias=False))
        self.slot = nn.Linear(len(SLOTS), HIDDEN, bias=False)
        self.words = nn.Sequential(nn.GELU(), nn.Dropout(0.3), nn.Linear(HIDDEN, sum(SIZES)))
        self.alone = nn.Sequential(nn.GELU(), nn.Linear(HIDDEN, 1))

    def forward(self, cutout, pooled, slot):
        given = pooled.abs().amax(1, keepdim=True).sign()
        return self.odds(cutout, self.deeper(pooled) * given, slot)

    def deeper(self, pooled):
        pooled = pooled.clamp(self.least, self.most)
        return self.pooled((pooled - self.pooled_centre) * self.pooled_gain)

    def odds(self, cutout, deeper, slot):
        seen = self.cutout((cutout - self.cutout_centre) * self.cutout_gain)
        words = self.words(seen + deeper + 4 * self.slot(slot))
        return torch.cat([words, self.alone(seen)], 1)


class Shipped(nn.Module):
    """For one cut-out. Where the parser has not run, `pooled` has no row, and costs nothing."""

    def __init__(self, describer):
        super().__init__()
        self.describer = describer

    def forward(self, cutout, pooled, slot):
        return self.describer.odds(cutout, self.describer.deeper(pooled).sum(0, True), slot)


def word_logs(odds, slot):
    allowed = torch.tensor([[kind in KINDS[s] for kind in TRAITS["kind"]] for s in SLOTS]).float()
    kinds, *others = odds[:, : sum(SIZES)].split(SIZES, 1)
    return [part.log_softmax(1) for part in (kinds - 30 * (1 - slot @ allowed), *others)]


@torch.no_grad()
def report(network, held_out):
    cutout, pooled, slot, targets = held_out
    for name, deep in (("cut-out alone", 0 * pooled), ("with the parser", pooled)):
        odds = network.eval()(cutout, deep, slot)
        figures = {"alone": ((odds[:, -1] > 0) == slot.any(1)).float().mean()}
        for trait, logs, own in zip(
            TRAITS, word_logs(odds, slot), targets.split(SIZES, 1), strict=True
        ):
            rows = (own.sum(1) > 0.9) & pooled.any(1)
            figures[trait] = (logs.argmax(1) == own.argmax(1))[rows].float().mean()
        print(name, {trait: round(figure.item(), 3) for trait, figure in figures.items()})


def train(cutout, pooled, slot, targets):
    network = Describer(cutout, pooled)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.3, fused=True)
    steps = EPOCHS * -(-len(cutout) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-3, steps, pct_start=0.1)
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(cutout)).split(BATCH):
            deep = pooled[rows] * (torch.rand(len(rows), 1) < 0.6)
            odds = network(cutout[rows], deep, slot[rows])
            loss = -(torch.cat(word_logs(odds, slot[rows]), 1) * targets[rows]).sum(1).mean()
            loss += functional.binary_cross_entropy_with_logits(odds[:, -1], slot[rows].sum(1))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
    return network


def main(sets):
    torch.manual_seed(0)
    labels = all_labels(sets)

    def part(name):
        rows = sets.kept(f"describer-scenes-{name}", lambda: list(scene_rows(sets, name)))
        rows += sets.kept(f"describer-flat-{name}", lambda: list(sticker_rows(sets, name, labels)))
        return tensors(rows, labels)

    training = part("train")
    network = train(*training)
    report(network, part("valid"))
    inputs = dict(zip(("cutout", "pooled", "slot"), (x[:1] for x in training), strict=False))
    export(Shipped(network), "describer", inputs, ["odds"], {"pooled": {0: "views"}})


if __name__ == "__main__":
    main(Sets.from_arguments(__doc__))
