"""Train one member of the item-item ensemble, with a softmax over each batch's items."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS, SLOTS
from goeswith.models.base import Arrays, Scores
from goeswith.models.plus.settings import PlusSettings
from goeswith.models.plus.style import HIDDEN, SIZE, inputs_of
from goeswith.models.training import Step, TrainingTask
from goeswith.system.devices import fast_precision

TEMPERATURE = 0.12
DROPOUT, WEIGHT_DECAY = 0.3, 0.05
MEMORY_GAIN, GATE_GAIN = 3.0, 3.0  # let these few weights learn faster than the layers
STEPS = (12, 250)  # an epoch, at least and at most
GARMENT_WEIGHT = 2.0  # of a pair's garments over its shoes, bags and accessories
SLOT_WEIGHTS = [GARMENT_WEIGHT if slot in SLOTS[:4] else 1.0 for slot in ALL_SLOTS]
DRAWS = 2048


class StyleNetwork(nn.Module):
    def __init__(self, inputs: int, remembered: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(inputs, HIDDEN), nn.Linear(HIDDEN, SIZE, bias=False)
        # What the outfits show about an item that its photo and text do not.
        self.memory = nn.Embedding.from_pretrained(torch.zeros(remembered + 1, SIZE), False, 0)
        self.gate = nn.Parameter(torch.zeros(len(ALL_SLOTS), len(ALL_SLOTS), SIZE))

    def gates(self) -> Tensor:
        """How much each dimension counts for each pair of slots."""
        return 1 + GATE_GAIN * (self.gate + self.gate.transpose(0, 1))

    def arrays(self) -> Arrays:
        tensors = {
            "style.first": self.first.weight.T,
            "style.bias": self.first.bias,
            "style.second": self.second.weight.T,
            "style.memory": self.memory.weight * MEMORY_GAIN / 2,  # half is dropped in training
            "style.gates": self.gates(),
        }
        arrays = {name: tensor.detach().cpu().numpy()[None] for name, tensor in tensors.items()}
        return arrays | {"style.memory": arrays["style.memory"].astype(np.float16)}


class StyleTask(TrainingTask):
    def __init__(
        self,
        content: Scores,
        slots: NDArray[np.int8],
        known: Rows,
        outfits: list[Rows],
        settings: PlusSettings,
        noise: float,
        device: str,
        judge: Callable[[Arrays], float] | None,
    ) -> None:
        self.content, self.slots, self.known, self.outfits = content, slots, known, outfits
        self.settings, self.device, self.judge = settings, device, judge
        width = inputs_of(content[:1], slots[:1]).shape[1]
        self.network: StyleNetwork = StyleNetwork(width, int(known.max())).to(device)
        optimizer = torch.optim.AdamW(
            self.network.parameters(), weight_decay=WEIGHT_DECAY, fused=True
        )
        self.optimizers = {"ranking": optimizer}
        self.steps_per_epoch = int(np.clip(len(outfits) // settings.batch_size, *STEPS))
        # Outfits of rarely seen items are drawn more often, or a few basics would fill the batches.
        counts = np.bincount(np.concatenate(outfits))
        chances = np.array([(1 / counts[outfit]).mean() for outfit in outfits])
        self._chances = chances / chances.sum()
        # Drawing fresh random numbers for every step would take longer than the step.
        self._noise = (noise * torch.randn(DRAWS, width)).to(device)
        self._dropout = ((torch.rand(DRAWS, HIDDEN) > DROPOUT) / (1 - DROPOUT)).to(device)
        self._slot_weights = torch.tensor(SLOT_WEIGHTS, device=device)

    def steps(self, epoch: int, rng: np.random.Generator) -> Iterator[Step]:
        shape = (self.steps_per_epoch, self.settings.batch_size)
        for step, batch in enumerate(rng.choice(len(self.outfits), shape, p=self._chances)):
            done = (epoch + (step + 0.5) / self.steps_per_epoch) / self.settings.epochs
            rate = self.settings.learning_rate * min(10 * done, (1 + np.cos(np.pi * done)) / 2)
            self.optimizers["ranking"].param_groups[0]["lr"] = float(rate)
            yield "ranking", self._loss([self.outfits[n] for n in np.unique(batch)], rng)

    def validate(self) -> float | None:
        return self.judge(self.network.arrays()) if self.judge else None

    def _loss(self, outfits: list[Rows], rng: np.random.Generator) -> Tensor:
        rows = np.concatenate(outfits)
        order = np.argsort(self.slots[rows], kind="stable")
        rows, owners = (
            rows[order],
            np.repeat(np.arange(len(outfits)), list(map(len, outfits)))[order],
        )
        slots = self.slots[rows].astype(np.intp)
        style, gates = self._styles(rows, rng), self.network.gates() / TEMPERATURE
        ends = np.searchsorted(slots, np.arange(len(ALL_SLOTS) + 1))
        loss = style.sum() * 0
        for slot in np.unique(slots):
            offered = slice(ends[slot], ends[slot + 1])
            asked = np.flatnonzero((slots != slot) & np.isin(owners, owners[offered]))
            logits = (style[asked] * gates[slots[asked], slot]) @ style[offered].T
            queries, answers = np.nonzero(owners[asked, None] == owners[offered])
            weights = self._slot_weights[slots[asked[queries]]] * self._slot_weights[slot]
            loss = loss - (logits.log_softmax(dim=1)[queries, answers] * weights).sum()
        return loss / len(rows)

    def _styles(self, rows: Rows, rng: np.random.Generator) -> Tensor:
        network, draws = self.network, rng.integers(DRAWS, size=(2, len(rows)))
        inputs = torch.from_numpy(inputs_of(self.content[rows], self.slots[rows])).to(self.device)
        with fast_precision(self.device):
            hidden = network.first(inputs + self._noise[draws[0]]).relu()
            content = network.second(hidden * self._dropout[draws[1]].to(hidden.dtype)).float()
        # Half the items pass as new, so that content alone must do for real new ones.
        known = torch.from_numpy(self.known[rows] * (rng.random(len(rows)) < 0.5)).to(self.device)
        return functional.normalize(content + MEMORY_GAIN * network.memory(known))
