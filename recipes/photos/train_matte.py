"""Rebuild matte.onnx, the U-Net that cuts a garment out of a plain backdrop.

    python recipes/photos/train_matte.py DATA SCRATCH

It learns from made-up shop photos alone, so that every mask is exact: cut-outs from the open sets
(see sets.py) and the sample shop's drawings, on backdrops with shadows, often white on white.
"""

import cv2
import numpy as np
import studio
import torch
from export import export
from sets import BACKDROP, Sets
from stickers import Sticker, cropped, scaled, soft, stickers
from torch import nn
from torch.nn import functional

from goeswith.features.parsing.backdrop import figure_box, fit_backdrop
from goeswith.features.parsing.matte import matte_inputs
from goeswith.features.pixels import resize

PHOTOS, EPOCHS, BATCH = 15000, 7, 12
WIDTHS = (16, 24, 32, 48)
SOURCES = {"wardrobe": 0.5, "drawn": 0.27, "street": 0.12, "figure": 0.05, "jewel": 0.06}


def layer(inputs, outputs, stride=1):
    convolution = nn.Conv2d(inputs, outputs, 2 + stride, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class Matte(nn.Module):
    def __init__(self):
        super().__init__()
        a, b, c, d = WIDTHS
        self.down = nn.ModuleList(
            [
                layer(6, a, 2),
                layer(a, b, 2),
                nn.Sequential(layer(b, c, 2), layer(c, c)),
                nn.Sequential(layer(c, d, 2), layer(d, d), layer(d, d)),
            ]
        )
        self.overall = nn.Conv2d(d, d, 1)
        self.narrow = nn.ModuleList(nn.Conv2d(*pair, 1) for pair in ((d, c), (c, b), (b, a)))
        self.up = nn.ModuleList(layer(width, width) for width in (c, b, a))
        self.last = nn.Conv2d(a, 4, 3, padding=1)

    def forward(self, x):
        skips = []
        for down in self.down:
            x = down(x)
            skips.append(x)
        x = x + self.overall(x.mean((2, 3), keepdim=True))
        for narrow, up, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            x = up(functional.interpolate(narrow(x), scale_factor=2.0) + skip)
        return functional.pixel_shuffle(self.last(x), 2)


def with_straps(pixels, alpha, rng):
    """Thin straps or a handle above the piece: the cut-outs have lost theirs."""
    height, width = alpha.shape
    rise = round(height * rng.uniform(0.15, 0.5))
    colour = np.median(pixels[alpha >= 0.9 * alpha.max()], axis=0)
    pixels, alpha = np.pad(pixels, ((rise, 0), (0, 0), (0, 0))), np.pad(alpha, ((rise, 0), (0, 0)))
    straps = np.zeros(alpha.shape, np.uint8)
    loops = [(0.5, rng.uniform(0.12, 0.3))] if rng.random() < 0.5 else [(0.3, 0.03), (0.7, 0.03)]
    for middle, half in loops:
        centre, axes = (
            (round(middle * width), rise + height // 3),
            (round(half * width), rise + height // 3 - 2),
        )
        cv2.ellipse(straps, centre, axes, 0, 180, 360, 255, rng.integers(1, 5), cv2.LINE_AA)
    pixels = np.where(alpha[..., None] > 0.5, pixels, colour.astype(np.float32))
    return pixels, np.maximum(alpha, straps / np.float32(255))


def with_slit(alpha, rng):
    """A narrow gap from the hem up, as between trouser legs or beside a sleeve."""
    height, width = alpha.shape
    middle, half = width * rng.choice([0.5, 0.5, 0.2, 0.8]), width * rng.uniform(0.01, 0.07)
    corners = [(middle - half, height), (middle + half, height), (middle, height * 0.35)]
    slit = cv2.fillPoly(np.zeros(alpha.shape, np.uint8), [np.int32(corners)], 255, cv2.LINE_AA)
    return alpha * (1 - slit / np.float32(255))


def shop_photo(sticker, rng, length):
    own = scaled(sticker, length, rng)
    pixels, alpha, colour = own.pixels, own.alpha, studio.backdrop_colour(rng)
    if sticker.slot in {"top", "dress", "bag"} and rng.random() < 0.2:
        pixels, alpha = with_straps(pixels, alpha, rng)
    elif sticker.source == "wardrobe" and rng.random() < 0.15:
        alpha = with_slit(alpha, rng)
    if sticker.source != "jewel" and (draw := rng.random()) < 0.45:
        near = colour + rng.normal(2, 8) + rng.normal(0, 3) * np.array([1, 0.2, -1.4])
        pale = studio.dyed(pixels, alpha, near.clip(0, 251), rng.uniform(1.5, 8))
        rim = 1 - cv2.blur(alpha, (5, 5))  # cloth turns away from the light at its edge
        pale *= (1 - rng.uniform(0, 0.14) * rim)[..., None]
        if draw < 0.12:  # stripes, blocks or a print, partly in the backdrop's colour
            period = rng.uniform(1, 12)
            bands = np.sin(np.indices(alpha.shape)[rng.integers(2)] / period + rng.uniform(0, 6))
            blots = studio.cloud(rng, *alpha.shape, rng.integers(3, 30))
            pale = np.where(((bands, blots)[rng.integers(2)] > 0.3)[..., None], pixels, pale)
        pixels = pale
    standing = sticker.slot in {"shoes", "bag", "accessory"} or sticker.source == "figure"
    photo, alpha = studio.photographed(pixels, alpha, colour, rng, 0.28, standing)
    if rng.random() < 0.06:  # a backdrop painted over, which leaves the shadows as they were
        alike = np.abs(photo - colour).max(axis=2) < rng.uniform(6, 16)
        photo[alike & (alpha < 0.5)] = rng.integers(60, 256, 3)
    return studio.compressed(photo, rng), alpha


def examples(sets, rng):
    """Inputs and masks, grouped by their size."""
    pools = {source: [] for source in SOURCES}
    for sticker in stickers(sets):
        if sticker.part == "train" and (sticker.source != "street" or sticker.slot != "top"):
            pools[sticker.source].append(sticker)
    for street in sets.street():
        if street.part == "train" and street.pieces:
            figure = cropped(street.photo, soft(street.classes != BACKDROP))
            pools["figure"].append(Sticker(street.name, "figure", "train", "", "", *figure))
    groups = {}
    for source in rng.choice(list(SOURCES), PHOTOS, p=list(SOURCES.values())):
        side = 176 if rng.random() < 0.08 else 112  # sketches ask for a finer mask
        sticker = pools[source][rng.integers(len(pools[source]))]
        photo, alpha = shop_photo(sticker, rng, side * rng.uniform(0.8, 1.7))
        backdrop = fit_backdrop(photo)
        box = figure_box(photo, backdrop)
        inputs = matte_inputs(photo, backdrop, box, side)
        truth = resize(alpha[box], inputs.shape[2], inputs.shape[1])
        groups.setdefault(truth.shape, []).append(np.float16([*inputs, truth]))
    return [np.array(group) for group in groups.values() if len(group) >= BATCH]


def train(groups, rng):
    network = Matte().to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    steps = EPOCHS * sum(len(group) // BATCH for group in groups)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 8e-3, steps, pct_start=0.1)
    for epoch in range(EPOCHS):
        batches = [
            (group, rows)
            for group in groups
            for rows in rng.permutation(len(group))[len(group) % BATCH :].reshape(-1, BATCH)
        ]
        overlaps = []
        for number in rng.permutation(len(batches)):
            group, rows = batches[number]
            batch = torch.from_numpy(group[rows])
            batch = batch.flip(3) if rng.random() < 0.5 else batch
            truth = batch[:, 6:].float()
            with torch.autocast("cpu", torch.bfloat16):
                odds = network(batch[:, :6].to(torch.bfloat16, memory_format=torch.channels_last))
            odds = odds.float()
            shared = (odds.sigmoid() * truth).sum((1, 2, 3))
            overlap = (shared / ((odds.sigmoid() + truth).sum((1, 2, 3)) - shared)).mean()
            loss = functional.binary_cross_entropy_with_logits(odds, truth) - 0.5 * overlap
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            overlaps.append(overlap.item())
        print(f"epoch {epoch}: soft IoU {np.mean(overlaps):.3f}", flush=True)
    return network


def main(sets):
    torch.manual_seed(0)
    groups = sets.kept("matte-examples", lambda: examples(sets, np.random.default_rng(0)))
    network = sets.kept("matte", lambda: train(groups, np.random.default_rng(0)).state_dict())
    matte = Matte()
    matte.load_state_dict(network)
    free = {"inputs": {2: "height", 3: "width"}, "odds": {2: "height", 3: "width"}}
    export(matte, "matte", {"inputs": torch.zeros(1, 6, 112, 112)}, ["odds"], free)


if __name__ == "__main__":
    main(Sets.from_arguments(__doc__))
