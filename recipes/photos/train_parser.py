"""Rebuild parser.onnx, which labels a photo's pixels and says which garment the photo is of.

    python recipes/photos/train_parser.py DATA SCRATCH

It learns from the scenes of scenes.py, made from the open sets (see sets.py). DINOv2 stays frozen.
"""

from dataclasses import replace

import numpy as np
import torch
from export import export
from parser_examples import STEPS_A_SPREAD, examples, token_statistics
from scenes import NOTHING, UNKNOWN
from sets import Sets
from torch import nn
from torch.nn import functional

from goeswith.catalog.slots import SLOTS
from goeswith.features.parsing.parser import ANY, BODY, CELLS, GRIDS

PASSES, EPOCHS, BATCH = 2, 7, 16
WIDTH, HEADS, LAYERS, FINE = 160, 5, 2, 16
CLASSES = BODY + 1
TOP, BOTTOM, DRESS, OUTERWEAR = map(SLOTS.index, ("top", "bottom", "dress", "outerwear"))
# What a shop may call a garment that the street set calls otherwise.
ALSO_CALLED = {TOP: (OUTERWEAR, DRESS), OUTERWEAR: (TOP, DRESS), DRESS: (TOP, OUTERWEAR)}


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.attention = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.out = nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, x):
        parts = self.attention(x).reshape(x.shape[0], -1, 3, HEADS, WIDTH // HEADS)
        query, key, value = parts.permute(2, 0, 3, 1, 4).unbind()
        weights = (query * (WIDTH // HEADS) ** -0.5 @ key.transpose(2, 3)).softmax(3)
        x = x + self.out((weights @ value).transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class Head(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.read = nn.Linear(inputs, WIDTH)
        self.slots = nn.Embedding(ANY + 1, WIDTH)
        nn.init.normal_(self.slots.weight, std=0.2)
        # Zero padding also tells each patch how near the frame's edge it is.
        self.around = nn.Conv2d(WIDTH, WIDTH, 5, padding=2, groups=WIDTH)
        self.blocks = nn.Sequential(*(Block() for _ in range(LAYERS)), nn.LayerNorm(WIDTH))
        self.main = nn.Linear(2 * WIDTH, NOTHING + 1)
        self.to_cells = nn.Linear(WIDTH, CELLS**2 * FINE)
        self.colours = nn.Conv2d(3, FINE, 3, padding=1)
        self.fine = nn.Sequential(
            nn.ReLU(),
            nn.Conv2d(FINE, FINE, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(FINE, FINE, 3, padding=1),
        )
        self.classes = nn.Conv2d(FINE, CLASSES, 1)

    def forward(self, tokens, cells, slot):
        count, rows, columns = cells.shape[0], cells.shape[1] // CELLS, cells.shape[2] // CELLS
        x = self.read(tokens)
        x = x + self.slots(slot)[:, None].to(x.dtype)
        grid = x[:, 1:].reshape(count, rows, columns, WIDTH).permute(0, 3, 1, 2)
        near = self.around(grid).permute(0, 2, 3, 1).flatten(1, 2)
        x = self.blocks(torch.cat([x[:, :1], x[:, 1:] + near], 1))
        main = self.main(torch.cat([x[:, 0], x[:, 1:].mean(1)], 1))
        fine = self.to_cells(x[:, 1:]).reshape(count, rows, columns, CELLS, CELLS, FINE)
        fine = fine.transpose(2, 3).reshape(count, rows * CELLS, columns * CELLS, FINE)
        fine = fine.permute(0, 3, 1, 2)
        colours = self.colours(cells.permute(0, 3, 1, 2).float() / 48 - 2.5)
        return self.classes(fine + self.fine(fine + colours)), main


class Shipped(nn.Module):
    """The head on the tokens as they come, giving probabilities."""

    def __init__(self, head, centre, spread):
        super().__init__()
        self.head, self.centre, self.spread = head, torch.tensor(centre), torch.tensor(spread)

    def forward(self, tokens, cells, slot):
        most = 127 / STEPS_A_SPREAD
        tokens = ((tokens - self.centre) / self.spread).clamp(-most, most)
        classes, main = self.head(tokens, cells, slot)
        return classes.permute(0, 2, 3, 1).softmax(3), main.softmax(1)


def posed(example, rng):
    """The example with the slot that it is asked about this time, and its classes in answer."""
    draw, alone = rng.random(), example.kind in {"phone", "flat", "pasted"}
    if draw < 0.35 or (alone and draw > 0.7):
        return replace(example, asked=ANY)
    if draw > 0.55:
        return example
    present = np.flatnonzero(np.bincount(example.classes.ravel(), minlength=ANY)[:ANY] > 8)
    asked = int(rng.choice(present) if len(present) and draw < 0.45 else rng.integers(ANY))
    classes = example.classes
    if asked not in present and (alone or example.main in ALSO_CALLED.get(asked, ())):
        classes = np.where(classes == example.main, asked, classes).astype(np.uint8)
    return replace(example, asked=asked, classes=classes)


def answers(head, batch):
    def column(name):
        return torch.from_numpy(np.array([getattr(example, name) for example in batch]))

    tokens = column("tokens").bfloat16()
    scale = torch.full((len(batch), 1, tokens.shape[2]), 1 / STEPS_A_SPREAD)
    tokens *= functional.dropout(scale, 0.2, head.training).bfloat16()
    with torch.autocast("cpu", torch.bfloat16):
        classes, main = head(tokens, column("cells"), column("asked"))
    return classes.float(), main.float(), column("classes").long(), column("asked"), column("main")


def loss_of(odds, main, truth, asked, true_main):
    logs, known = odds.contiguous().log_softmax(1), truth != UNKNOWN
    loss = functional.nll_loss(logs, truth, ignore_index=UNKNOWN, reduction="sum") / truth.numel()
    wanted = torch.where(asked == ANY, true_main, asked)
    chance, own = (
        logs[torch.arange(len(logs)), wanted].exp() * known,
        truth == wanted[:, None, None],
    )
    shared = (chance * own).sum((1, 2))
    overlap = (shared + 1) / ((chance + own).sum((1, 2)) - shared + 1)
    guesses = functional.cross_entropy(main, true_main, reduction="none", label_smoothing=0.05)
    return loss + (1 - overlap).mean() + 0.5 * (guesses * (asked == ANY)).mean()


def batches(all_examples, rng):
    found = []
    for rows, columns in GRIDS:
        own = [e for e in all_examples if e.classes.shape == (rows * CELLS, columns * CELLS)]
        own = [own[n] for n in rng.permutation(len(own))]
        found += [own[start : start + BATCH] for start in range(0, len(own), BATCH)]
    return [found[n] for n in rng.permutation(len(found))]


@torch.no_grad()
def report(head, held_out):
    head.eval()
    figures = {}
    for batch in batches(held_out, np.random.default_rng(0)):
        odds, _, truth, asked, true_main = answers(head, batch)
        main = answers(head, [replace(example, asked=ANY) for example in batch])[1]
        found, own = (x == asked[:, None, None] for x in (odds.argmax(1), truth))
        overlaps = (found & own).sum((1, 2)) / (found | own).sum((1, 2)).clamp(1)
        for n, example in enumerate(batch):
            if own[n].any():
                right = main[n].argmax() == true_main[n]
                figures.setdefault(example.kind, []).append((overlaps[n].item(), right.item()))
    head.train()
    return ", ".join(f"{kind} {np.mean(own, 0).round(3)}" for kind, own in sorted(figures.items()))


def train(training, held_out, rng):
    head = Head(training[0].tokens.shape[1])
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    steps = EPOCHS * len(batches(training, rng))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, steps, pct_start=0.08)
    for epoch in range(EPOCHS):
        for batch in batches(training, rng):
            optimizer.zero_grad()
            loss_of(*answers(head, [posed(example, rng) for example in batch])).backward()
            nn.utils.clip_grad_norm_(head.parameters(), 1)
            optimizer.step()
            schedule.step()
        print(f"epoch {epoch}, IoU and main slot: {report(head, held_out)}", flush=True)
    return head.state_dict()


def main(sets):
    def fit():
        torch.manual_seed(0)
        training = [example for seed in range(PASSES) for example in examples(sets, "train", seed)]
        return train(training, examples(sets, "valid", 0), np.random.default_rng(0))

    centre, spread = token_statistics(sets)
    head = Head(len(centre))
    head.load_state_dict(sets.kept("parser", fit))
    inputs = {
        "tokens": torch.zeros(1, 1 + 15 * 11, len(centre)),
        "cells": torch.zeros(1, 15 * CELLS, 11 * CELLS, 3, dtype=torch.uint8),
        "slot": torch.zeros(1, dtype=torch.int64),
    }
    free = {"tokens": {1: "tokens"}} | {n: {1: "rows", 2: "columns"} for n in ("cells", "classes")}
    export(Shipped(head, centre, spread), "parser", inputs, ["classes", "main"], free)


if __name__ == "__main__":
    main(Sets.from_arguments(__doc__))
