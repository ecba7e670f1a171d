"""Flat cloth to fill a sketch with: a colour, and a pattern drawn in a second one."""

from dataclasses import dataclass

import numpy as np

from goeswith.features.colour import NAMES, name_colours
from goeswith.features.parsing.cutout import Cutout
from goeswith.features.pixels import Pixels
from goeswith.sketching.shapes import SIDE

LEAST_CONTRAST = 22  # in Lab, between a pattern and its ground


@dataclass(frozen=True)
class Cloth:
    ground: Pixels  # Lab
    ink: Pixels
    pattern: str

    @classmethod
    def of(cls, cutout: Cutout, pattern: str) -> "Cloth":
        """The garment's commonest colour, and the one that stands out from it."""
        lab = cutout.sharp_lab
        near = np.linalg.norm(lab[::2, None] - lab[::2], axis=2) < 12
        ground = np.median(lab[::2][near[near.sum(axis=1).argmax()]], axis=0)
        if pattern == "plain":
            return cls(ground, ground, pattern)
        distances = np.linalg.norm(lab - ground, axis=1)
        ink = np.median(lab[distances >= np.quantile(distances, 0.88)], axis=0)
        if np.linalg.norm(ink - ground) < LEAST_CONTRAST:
            ink[0] = ground[0] + (LEAST_CONTRAST if ground[0] < 55 else -LEAST_CONTRAST)
        return cls(ground, ink, pattern)

    @property
    def colour_name(self) -> str:
        return NAMES[name_colours(self.ground[None])]

    def woven(self, upright: bool) -> Pixels:
        """A page of it, in Lab. `upright` stripes run down."""
        inked = _print(self.pattern, upright)[..., None]
        return (self.ground + inked * (self.ink - self.ground)).astype(np.float32)


def _print(pattern: str, upright: bool) -> Pixels:
    """How much ink lies on each pixel of the page."""
    y, x = (axis.astype(np.float32) - SIDE / 2 for axis in np.ogrid[:SIDE, :SIDE])

    def bands(axis: Pixels, period: float, width: float) -> Pixels:
        return (width / 2 + 0.5 - np.abs(axis % period - period / 2)).clip(0, 1)

    if pattern == "plain":
        return np.zeros((1, 1), np.float32)
    if pattern == "striped":
        return bands(x, 16, 4) if upright else bands(y, 24, 8)
    if pattern == "checked":
        fine = bands(x + 20, 40, 1.5) + bands(y + 20, 40, 1.5)
        return 0.35 * (bands(x, 40, 15) + bands(y, 40, 15)) + 0.3 * fine
    step = {"polka dot": 24, "floral": 38}.get(pattern, 28)
    row, across = y // step, x + (y // step) % 2 * step / 2
    dy, dx = y % step - step / 2, across % step - step / 2
    radius = np.hypot(dx, dy)
    if pattern == "polka dot":
        return (4.5 - radius).clip(0, 1)
    angle = np.arctan2(dy, dx) + 2.4 * row + 1.7 * (across // step)
    if pattern == "floral":
        petals = 6 + 6.5 * np.abs(np.cos(2.5 * angle))
        return (petals - radius).clip(0, 1) * (radius - 2.2).clip(0, 1)
    if pattern == "animal print":  # broken rings
        ring = np.abs(radius - 7 - 1.5 * np.sin(2 * angle))
        return (2.2 + 2.4 * np.sin(3 * angle) * np.sin(angle + 1) - ring + 0.8).clip(0, 1)
    diamond = np.abs(dx) + np.abs(dy)
    return np.maximum((1.9 - np.abs(diamond - 10)).clip(0, 1), (3.5 - diamond).clip(0, 1))
