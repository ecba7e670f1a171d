"""A generator, trained on the catalogue's own photos, that draws a garment from its look."""

from collections.abc import Iterator

import numpy as np
import torch
from PIL import Image, ImageFilter
from torch import Tensor, nn

from goeswith.catalog.slots import ALL_SLOTS, OTHER
from goeswith.features.cut_out import cut_out
from goeswith.features.extract import pixels_of
from goeswith.features.garment import isolate
from goeswith.models import training
from goeswith.models.base import Arrays, Scores, TrainingData
from goeswith.models.layers import SIDE, Decoder, Discriminator, as_image, as_pictures, pixel_loss
from goeswith.models.plus.space import SIZE
from goeswith.models.plus.style import inputs_of
from goeswith.system.devices import fast_precision, pick_device

PREFIX = "sketcher."
PAPER = "#f3f0ea"
WIDTHS = (192, 96, 48, 24)
MAX_PHOTOS, MAX_SAMPLES, BATCH = 6000, 130_000, 32
LEARNING_RATE, ADVERSARIAL_WEIGHT, NOISE = 2e-3, 0.008, 0.1
PIXELS_FIRST = 0.5  # the share of training before the discriminator joins


class Painter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.plan = nn.Sequential(
            nn.Linear(SIZE + len(ALL_SLOTS), 512),
            nn.ReLU(),
            nn.Linear(512, 16 * WIDTHS[0]),
            nn.ReLU(),
        )
        self.decoder = Decoder(WIDTHS, channels=4)  # colour, and the silhouette

    def forward(self, inputs: Tensor) -> Tensor:
        return self.decoder(self.plan(inputs).view(-1, 4, 4, WIDTHS[0]).permute(0, 3, 1, 2))


class SketchTask(training.TrainingTask):
    def __init__(self, inputs: Tensor, pixels: Tensor, epochs: int, device: str) -> None:
        self.inputs, self.pixels, self.epochs, self.device = inputs, pixels, epochs, device
        self.painter, self.critic = Painter(), Discriminator(12, channels=4)
        self.network = nn.ModuleDict({"generator": self.painter, "discriminator": self.critic})
        self.network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimizers = {
            name: torch.optim.Adam(part.parameters(), betas=(0.5, 0.99), fused=True)
            for name, part in self.network.items()
        }
        self.steps_per_epoch = max(4, len(inputs) // BATCH)

    def steps(self, epoch: int, rng: np.random.Generator) -> Iterator[training.Step]:
        order = np.resize(rng.permutation(len(self.inputs)), (self.steps_per_epoch, BATCH))
        for step, rows in enumerate(order):
            done = (epoch + step / self.steps_per_epoch) / self.epochs
            for name, share in (("generator", 1.0), ("discriminator", 0.25)):
                self.optimizers[name].param_groups[0]["lr"] = (
                    share * LEARNING_RATE * min(1, 2.5 * (1 - done))
                )
            real, inputs = as_pictures(self.pixels[rows].to(self.device)), self.inputs[rows]
            with fast_precision(self.device):
                drawn = self.painter((inputs + NOISE * torch.randn_like(inputs)).to(self.device))
            silhouette = (drawn[:, 3].float() - real[:, 3]).square().mean()
            loss = pixel_loss(drawn, real) + silhouette / 4
            if done >= PIXELS_FIRST:
                with fast_precision(self.device):
                    critique = self.critic.loss(real, drawn)
                yield "discriminator", critique
                with fast_precision(self.device):
                    loss = loss + ADVERSARIAL_WEIGHT * self.critic.fooling_loss(drawn)
            yield "generator", loss


def fit(data: TrainingData, content: Scores, epochs: int) -> Arrays:
    items = data.items
    with training.seeded(data.seed) as rng:
        worn = items.slots != ALL_SLOTS.index(OTHER)
        rows = np.flatnonzero(items.has_photo & items.visible & worn)  # never draw a draft
        rows = np.sort(rng.permutation(rows)[:MAX_PHOTOS])
        if not len(rows):
            return {}
        pixels = [
            cut_out(isolate(pixels_of(thumbnail or b""), ALL_SLOTS[slot]), SIDE)
            for part in np.array_split(rows, 1 + len(rows) // 500)
            for thumbnail, slot in zip(items[part].thumbnails(), items.slots[part], strict=True)
        ]
        inputs = torch.from_numpy(inputs_of(content[rows], items.slots[rows]))
        epochs = min(epochs, MAX_SAMPLES // len(rows))
        task = SketchTask(
            inputs, torch.from_numpy(np.stack(pixels)), epochs, pick_device(data.device)
        )
    key = training.fingerprint(data, "sketcher", epochs, content[rows].sum())
    training.train(task, "sketches", key, data.seed, epochs)
    return training.weights_of(task.painter, PREFIX)


def load(weights: Arrays) -> Painter:
    with training.seeded(0):
        painter = Painter()
    training.load_weights(painter, weights, PREFIX)
    return painter


@torch.no_grad()
def draw(painter: Painter, content: Scores, slot: int) -> Image.Image:
    inputs = inputs_of(content[None], np.array([slot], np.int8)).astype(np.float32)
    drawn = painter(torch.from_numpy(inputs))[0]
    # Colour is smoothed more than lightness, as the generator leaves fringes in it.
    planes = zip(as_image(drawn[:3]).convert("YCbCr").split(), (2, 9, 9), strict=True)
    smooth = [plane.filter(ImageFilter.GaussianBlur(radius)) for plane, radius in planes]
    cloth = Image.merge("YCbCr", smooth).convert("RGB")
    shape = as_image(drawn[3:].expand(3, -1, -1)).convert("L").filter(ImageFilter.GaussianBlur(2.5))
    # An inked outline keeps a white garment visible on the pale page.
    page = Image.new("RGB", cloth.size, PAPER)
    page.paste(cloth.point(lambda level: int(0.55 * level)), mask=_beyond(shape, 110))
    page.paste(cloth, mask=_beyond(shape, 150))
    return page


def _beyond(shape: Image.Image, level: int) -> Image.Image:
    """Where the silhouette exceeds the level, with a soft edge."""
    return shape.point(lambda value: min(255, max(0, 128 + 9 * (value - level))))
