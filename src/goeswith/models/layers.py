"""The layers and losses that the generative models share."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

SIDE = 64
SKETCH_SIDE = 256


def down(inputs: int, outputs: int, *, norm: bool = True) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 4, 2, 1, bias=not norm),
        nn.BatchNorm2d(outputs) if norm else nn.Identity(),
        nn.LeakyReLU(0.2, inplace=True),
    )


def up(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Encoder(nn.Module):
    """Stride-2 convolutions, giving every layer's map."""

    def __init__(self, widths: Sequence[int], channels: int = 3) -> None:
        super().__init__()
        # The sixth map is one pixel, which leaves batch norm nothing to average in a small batch.
        self.layers = nn.ModuleList(
            down(*sizes, norm=0 < n < 5) for n, sizes in enumerate(pairwise([channels, *widths]))
        )

    def forward(self, pictures: Tensor) -> list[Tensor]:
        maps = [pictures]
        for layer in self.layers:
            maps.append(layer(maps[-1]))
        return maps[1:]


class Decoder(nn.Module):
    """Stride-2 deconvolutions through `widths`, and one more to a picture."""

    def __init__(self, widths: Sequence[int], *, skips: bool = False) -> None:
        super().__init__()
        inputs = [widths[0], *(width * (2 if skips else 1) for width in widths[1:])]
        self.layers = nn.ModuleList(map(up, inputs, widths[1:]))
        self.paint = nn.ConvTranspose2d(inputs[-1], 3, 4, 2, 1)

    def forward(self, x: Tensor, skips: Sequence[Tensor] = (), start: int = 0) -> Tensor:
        """The picture, from the input of layer `start`. `skips` are the encoder's maps."""
        for layer in [*self.layers[start:], self.paint]:
            alike = [skip for skip in skips if skip.shape[-1] == x.shape[-1]]
            x = layer(torch.cat([x, *alike], dim=1) if alike else x)
        return torch.tanh(x)


class Discriminator(nn.Module):
    """Rates patches of a picture as real, at 1, or generated, at 0."""

    def __init__(self, width: int, channels: int) -> None:
        super().__init__()
        self.encoder = Encoder([width, 2 * width, 4 * width, 8 * width], channels)
        self.verdict = nn.Conv2d(8 * width, 1, 3, 1, 1)

    def forward(self, *pictures: Tensor) -> Tensor:
        return self.verdict(self.encoder(torch.cat(pictures, dim=1))[-1]).float()

    def loss(self, real: Tensor, fake: Tensor, *given: Tensor) -> Tensor:
        """Its own least-squares loss."""
        on_real, on_fake = self(*given, real), self(*given, fake.detach())
        return ((on_real - 1).square().mean() + on_fake.square().mean()) / 2

    def fooling_loss(self, fake: Tensor, *given: Tensor) -> Tensor:
        """The generator's least-squares loss."""
        return (self(*given, fake) - 1).square().mean() / 2


def pixel_loss(drawn: Tensor, real: Tensor) -> Tensor:
    return functional.l1_loss(drawn.float(), real)


def as_pictures(pixels: Tensor) -> Tensor:
    """Bytes [n, side, side, 3] as pictures in [-1, 1], in the layout that convolutions like."""
    return pixels.permute(0, 3, 1, 2).float() / 127.5 - 1


def as_image(picture: Tensor) -> Image.Image:
    levels = (picture.detach().float().cpu().permute(1, 2, 0) + 1) * 127.5
    pixels: NDArray[np.uint8] = levels.round().clamp(0, 255).byte().numpy()
    return Image.fromarray(pixels).resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BICUBIC)
