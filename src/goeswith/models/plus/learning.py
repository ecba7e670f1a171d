"""The parts of fitting mgcm-plus that need torch: the ensemble, and the terms' weights."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from goeswith.catalog.outfits import Rows
from goeswith.knowledge.rules.matching import fires, sides
from goeswith.models import training
from goeswith.models.base import Arrays, History, Scores, TrainingData
from goeswith.models.plus import style
from goeswith.models.plus.mixing import ValidationSet, signals_of
from goeswith.models.plus.rule_term import SWAY
from goeswith.models.plus.settings import PlusSettings
from goeswith.models.plus.style_training import StyleTask
from goeswith.system.devices import pick_device

SLACK = 0.004  # the validation AUC's own noise
# Noise on the members' inputs: little suits items with outfits, and much suits new ones.
INPUT_NOISES = (0.3, 0.15, 0.5, 0.25)
# How far from its default each kind of weight is expected to lie.
SHARED_SPREAD, PAIR_SPREAD, PULL_SPREAD, CUE_SPREAD = 0.12, 0.03, 0.9, 0.3
OWN_RULE_FLOOR = 0.5  # outfits can weaken a user's rule, but never silence it


def train_members(
    data: TrainingData,
    taught: list[Rows],
    content: Scores,
    known: Rows,
    settings: PlusSettings,
    validation: ValidationSet | None,
) -> tuple[list[Arrays], History]:
    """The first member is `taught`, and judged on the validation set. The others learn from every
    outfit, for as many epochs as did the first one good."""
    slots, device = data.items.slots, pick_device(data.device)

    def judge(weights: Arrays) -> float:
        assert validation  # noqa: S101
        rows = np.column_stack([validation.queries, validation.candidates])
        distinct, place = np.unique(rows, return_inverse=True)
        vectors = style.side_by_side(weights, content[distinct], slots[distinct], known[distinct])[
            place
        ]
        gates = weights["style.gates"][0, slots[rows[:, 0]], slots[rows[:, 1]]]
        return validation.auc(np.einsum("qd,qcd->qc", vectors[:, 0] * gates, vectors[:, 1:]))

    members, histories = [], []
    for member in range(settings.members):
        first, seed = member == 0, data.seed * 1000 + member
        with training.seeded(seed):
            noise = INPUT_NOISES[member % len(INPUT_NOISES)]
            outfits = taught if first else data.outfits
            task = StyleTask(
                content,
                slots,
                known,
                outfits,
                settings,
                noise,
                device,
                judge if first and validation else None,
            )
        key = training.fingerprint(data, settings, member)
        histories.append(
            training.train(task, f"mgcm-plus {member + 1}", key, seed, settings.epochs)
        )
        members.append(task.network.arrays())
        if first and validation:
            figures = np.array([epoch["validation"] for epoch in histories[0]])
            useful = 1 + int(np.flatnonzero(figures >= figures.max() - SLACK)[-1])
            settings = replace(settings, epochs=min(settings.epochs, round(1.3 * useful)))
    return members, histories[0]


def weigh(
    validation: ValidationSet,
    weights: Arrays,
    vectors: Arrays,
    blocks: dict[str, slice],
    mix: Scores,
    scales: Scores,
    data: TrainingData,
) -> tuple[Scores, Arrays]:
    """The most probable mix, rule pulls and rule cues, given the questions and the defaults."""
    items, rules = data.items, data.rules
    queries, candidates, slots = (
        validation.queries,
        validation.candidates,
        items.slots.astype(np.intp),
    )
    signals = torch.from_numpy(
        signals_of(weights, vectors, items.slots, blocks, queries, candidates) / scales
    )
    own, wanted = slots[queries], slots[candidates[:, 0]]
    codes = sides(rules, items.frame)
    trial, place, rule = np.nonzero(fires(codes[queries, None], codes[candidates]))
    distinct, ends = np.unique([queries[trial], candidates[trial, place]], return_inverse=True)
    contents = torch.from_numpy(vectors["content"][distinct])
    given = torch.tensor([r.sign * r.weight for r in rules], dtype=torch.float32)
    floors = torch.tensor([OWN_RULE_FLOOR * (r.origin == "yours") for r in rules])

    shapes = [mix.shape[2:], mix.shape, given.shape, (contents.shape[1], len(rules))]
    free = [torch.zeros(shape, requires_grad=True) for shape in shapes]  # each is standard normal

    def fitted() -> tuple[Tensor, Tensor, Tensor]:
        shared, by_pair, pulls, cues = free
        offsets = SHARED_SPREAD * shared + PAIR_SPREAD * (by_pair + by_pair.transpose(0, 1))
        trust = floors + (1 - floors) * (PULL_SPREAD * pulls).exp()
        return torch.from_numpy(mix) + offsets, given * trust, CUE_SPREAD * cues

    def loss() -> Tensor:
        optimizer.zero_grad()
        mixed, pulls, cues = fitted()
        sway = SWAY * (contents @ cues).tanh()[ends, rule].sum(dim=0)
        scores = (signals @ mixed[own, wanted, :, None])[..., 0]
        scores = scores.index_put(
            (torch.from_numpy(trial), torch.from_numpy(place)),
            pulls[rule] * sway.exp(),
            accumulate=True,
        )
        # Each pair is asked both ways round, and an outfit's pairs say much the same.
        misfit = -scores.log_softmax(dim=1)[:, 0].sum() / 4
        total = (misfit + sum(part.square().sum() for part in free) / 2) / len(queries)
        total.backward()
        return total

    optimizer = torch.optim.LBFGS(free, max_iter=40, line_search_fn="strong_wolfe")
    with training.seeded(data.seed):
        optimizer.step(loss)
    mixed, pulls, cues = (tensor.detach().numpy() for tensor in fitted())
    return mixed, {"rule.pulls": pulls, "rule.cues": cues}
