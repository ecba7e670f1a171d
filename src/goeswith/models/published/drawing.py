"""What the networks that draw a template share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from goeswith.errors import GoeswithError
from goeswith.models.layers import Decoder, as_pictures, opponent
from goeswith.models.published.modes import Modes
from goeswith.models.published.network import Network, NetworkSettings, Tensors
from goeswith.models.published.pairs import BOTTOM, TOP
from goeswith.models.training import Losses, Step, TrainingTask

WARM_UP_BATCH, WARM_UP_RATE = 32, 3e-3
PALE = 0.7  # before the tanh: the decoder starts from a pale page
NEAR = 0.05  # below this an error fades out, or the white page would saturate the tanh
CLUSTERED = 2048  # bottoms, drawn at random
Sampler = Callable[[int, int, np.random.Generator], Tensors]  # so many random items of a side


@dataclass(frozen=True)
class DrawingSettings(NetworkSettings):
    epochs: int = 30
    patience: int = 5
    learning_rate: float = 3e-4  # at 0.001 it takes twice the epochs, and at 0.003 it stalls
    width: int = 16  # of the first convolution; the others have 2, 4, 8, 8 and 8 times as many
    dimensions: int = 128
    beta: float = 0.1  # the item-template term
    gamma: float = 10.0  # pixel consistency
    cutouts: bool = True  # see the garment on white, not the whole photo
    tints: bool = True  # compare pixels by lightness and tint, not by red, green and blue
    modes: bool = True  # choose a silhouette and a colour, then paint
    eta: float = 1.0  # the loss of that choice
    warm_up: int = 600  # steps in which the decoder first learns to paint them

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.modes and not self.cutouts:
            raise GoeswithError("Silhouettes come from cut-outs: set modes=false too.")


class DrawingNetwork(Network):
    """`partners` are the pixels of bottoms, whose modes are painted in place of its own choice."""

    settings: DrawingSettings
    decoder: Decoder
    modes: Modes | None

    def plan(self, tops: Tensors) -> Tensor:
        """The decoder's map from which the modes are chosen."""
        raise NotImplementedError

    def draw(self, tops: Tensors, partners: Tensor | None = None) -> Tensor:
        raise NotImplementedError

    def committed(self, plan: Tensor, partners: Tensor | None) -> Tensor:
        return self.modes(plan, partners) if self.modes else plan

    def pixel_loss(self, drawn: Tensor, real: Tensor) -> Tensor:
        if not self.settings.tints:
            return functional.l1_loss(drawn.float(), real)
        # In RGB an error of lightness hides any error of tint, so templates stay grey.
        return functional.smooth_l1_loss(opponent(drawn.float()), opponent(real), beta=NEAR)

    def choice_losses(self, plan: Tensor, partners: Tensor) -> Losses:
        if not self.modes:
            return {}
        return {"mode": (self.settings.eta, self.modes.loss(plan.float(), partners))}

    def calibrate(self, tops: Tensors, bottoms: Tensors) -> None:
        if self.modes:
            self.modes.calibrate(self.plan(tops), bottoms["pixels"])


class WarmUp(TrainingTask):
    """Paint the catalogue's bottoms from their modes, whatever the top. It needs no pairs.

    Ranking is at its best after a few epochs, long before a decoder has learned to draw.
    """

    def __init__(self, network: DrawingNetwork, modes: Modes, sample: Sampler) -> None:
        self.network: DrawingNetwork = network
        self.modes, self.sample, self.steps_per_epoch = modes, sample, network.settings.warm_up
        network.decoder.paint.get_parameter("bias").data.fill_(PALE)
        painting = [*network.decoder.parameters(), *modes.parameters()]
        self.optimizers = {
            "decoder": torch.optim.AdamW(painting, WARM_UP_RATE, (0.5, 0.999), fused=True)
        }

    def steps(self, epoch: int, rng: np.random.Generator) -> Iterator[Step]:
        self.modes.fit(self.sample(BOTTOM, CLUSTERED, rng)["pixels"])
        for _ in range(self.steps_per_epoch):
            tops, bottoms = (self.sample(side, WARM_UP_BATCH, rng) for side in (TOP, BOTTOM))
            with self.network.precision():
                drawn = self.network.draw(tops, bottoms["pixels"])
            loss = self.network.pixel_loss(drawn, as_pictures(bottoms["pixels"]))
            yield "decoder", {"pixel": (1, loss)}
