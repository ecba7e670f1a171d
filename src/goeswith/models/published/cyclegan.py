"""CycleGAN-CM: MGCM whose template comes from two generators with a cycle loss."""

from collections.abc import Iterator
from dataclasses import dataclass

from torch import Tensor

from goeswith.models.layers import ConvEncoder, Decoder, Discriminator, as_pictures, pixel_loss
from goeswith.models.published.mgcm import Mgcm, MgcmNetwork, MgcmSettings
from goeswith.models.published.network import Batch, Sizes, full
from goeswith.models.published.pairs import BOTTOM, TOP
from goeswith.models.training import Step


@dataclass(frozen=True)
class CycleGanSettings(MgcmSettings):
    fusion: bool = False  # gamma weighs the cycle loss, which takes the pixel loss's place


class CycleGanNetwork(MgcmNetwork):
    def __init__(self, settings: CycleGanSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        self.back_encoder = ConvEncoder(settings.widths)
        self.back_decoder = Decoder(settings.widths[::-1])
        self.discriminator = Discriminator(settings.width, channels=3)
        self.top_discriminator = Discriminator(settings.width, channels=3)

    def to_bottom(self, tops: Tensor) -> Tensor:
        maps = self.encoders[TOP](tops)
        return self.paint({"map": self.template_map(maps, [])}, maps)

    def to_top(self, bottoms: Tensor) -> Tensor:
        return self.back_decoder(self.back_encoder(bottoms)[-1])

    def steps(self, batch: Batch) -> Iterator[Step]:
        top = as_pictures(batch.tops["pixels"])
        bottom = as_pictures(batch.bottoms["pixels"][: len(top)])
        with self.precision():
            tops, maps = self.trace(batch.tops, TOP)
            template, drawn_top = self.paint(tops, maps), self.to_top(bottom)
            critique = self.discriminator.loss(bottom, template)
            critique += self.top_discriminator.loss(top, drawn_top)
        yield "discriminator", self.settings.nu * critique
        with self.precision():
            bottoms = self.encode(batch.bottoms, BOTTOM)
            fooling = self.discriminator.fooling_loss(template)
            fooling += self.top_discriminator.fooling_loss(drawn_top)
            cycle = pixel_loss(self.to_top(template), top)
            cycle += pixel_loss(self.to_bottom(drawn_top), bottom)
        drawing = self.settings.mu * fooling + self.settings.gamma * cycle
        yield "ranking", self.loss(batch, full(tops), full(bottoms)) + drawing


class CycleGan(Mgcm):
    Settings = CycleGanSettings
    network_class = CycleGanNetwork
