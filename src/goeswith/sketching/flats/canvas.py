"""Paint pieces of cloth with patterns, soft shading and seams."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

WIDTH, HEIGHT, SCALE = 384, 512, 3.84  # shapes are 100 units wide, with x = 0 in the middle
BACKDROP = "#f3f0ea"
Point = tuple[float, ...]  # x and y; a third number makes it a curve's control point
Path = Sequence[Point]
Plane = NDArray[Any]


@dataclass(frozen=True)
class Cloth:
    colour: str
    pattern: str = "plain"
    ink: str = "#f7f3ea"
    weave: str = "cotton"


def mirrored(path: Path) -> list[Point]:
    return [(-x, *rest) for x, *rest in path]


def whole(half: Path) -> list[Point]:
    """A symmetric outline from its right half."""
    return [*half, *reversed(mirrored(half))]


class Canvas:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.paint = np.zeros((HEIGHT, WIDTH, 3), np.float32)  # premultiplied by `cover`
        self.cover = np.zeros((HEIGHT, WIDTH), np.float32)

    def piece(self, outline: Path, cloth: Cloth, tone: float = 1.0) -> None:
        """Lay cloth over what is there, darker towards its edges."""
        mask = np.zeros((HEIGHT, WIDTH), np.uint8)
        cv2.fillPoly(mask, [_pixels(outline)], (255,), cv2.LINE_AA, shift=4)
        x, y, w, h = cv2.boundingRect(mask)
        box = np.s_[max(0, y - 2) : y + h + 2, max(0, x - 2) : x + w + 2]
        depth = cv2.distanceTransform(mask[box], cv2.DIST_L2, 3)
        ys, xs = (axis.astype(np.float32) for axis in np.ogrid[box])
        folds = np.sin(xs / 9 + 1.3 * np.sin(ys / 70 + self.rng.uniform(0, 6))) * ys / HEIGHT
        light = 1 - 0.1 * np.exp(-depth / 9) - 0.14 * np.exp(-depth / 1.5) + 0.022 * folds
        light -= 0.05 * (xs / WIDTH - 0.5)
        self._lay(box, mask[box], self._surface(cloth, xs, ys) * (tone * light)[..., None])

    def pair(self, outline: Path, cloth: Cloth, tone: float = 1.0) -> None:
        self.piece(outline, cloth, tone)
        self.piece(mirrored(outline), cloth, tone)

    def line(
        self, path: Path, colour: str = "#000000", width: float = 0.3, opacity: float = 0.22
    ) -> None:
        mask = np.zeros((HEIGHT, WIDTH), np.uint8)
        thickness = max(1, round(width * SCALE))
        cv2.polylines(mask, [_pixels(path)], False, (255,), thickness, cv2.LINE_AA, shift=4)
        x, y, w, h = cv2.boundingRect(mask)
        box = np.s_[y : y + h, x : x + w]
        self._lay(box, mask[box] * opacity, _rgb(colour))

    def seams(self, *paths: Path) -> None:
        for path in paths:
            self.line(path)
            self.line(mirrored(path))

    def studs(self, points: Sequence[Point], colour: str, size: float = 1.5) -> None:
        for x, y in points:
            self.line([(x, y), (x, y)], colour, size, 1)

    def photo(self) -> Image.Image:
        small = cv2.resize(self.cover, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
        shadow = np.roll(
            cv2.resize(cv2.GaussianBlur(small, (0, 0), 1.6), (WIDTH, HEIGHT)), (6, 3), (0, 1)
        )
        ground = ((1 - 0.13 * shadow) * (1 - self.cover))[..., None] * _rgb(BACKDROP)
        return Image.fromarray((ground + self.paint).clip(0, 255).astype(np.uint8))

    def _lay(self, box: tuple[slice, slice], mask: Plane, colours: Plane) -> None:
        alpha = mask.astype(np.float32) / 255
        self.paint[box] += alpha[..., None] * (colours - self.paint[box])
        self.cover[box] += alpha * (1 - self.cover[box])

    def _surface(self, cloth: Cloth, xs: Plane, ys: Plane) -> Plane:
        grain = self.rng.standard_normal((ys.size, xs.size), np.float32)
        relief = {
            "knit": 3.5 * np.sin(xs * 1.1) + 1.5 * grain,
            "denim": 3 * np.sin((xs + ys) * 1.6) + 5 * grain,
            "linen": 2 * grain[:1] + 2 * grain[:, :1] + grain,
            "wool": 3 * grain,
            "silk": 9 * np.sin(xs / 17 + np.sin(ys / 50)),
        }.get(cloth.weave, grain)
        base, ink = _rgb(cloth.colour), _rgb(cloth.ink)
        inked = _print(cloth.pattern, xs - WIDTH / 2, ys)
        return base + inked[..., None] * (ink - base) + relief[..., None]


def _print(pattern: str, xs: Plane, ys: Plane) -> Plane:
    """How much ink lies on each pixel."""

    def bands(axis: Plane, period: float, width: float) -> Plane:
        return (width / 2 + 0.5 - np.abs(axis % period - period / 2)).clip(0, 1)

    if pattern == "stripe":
        return bands(ys, 17, 6)
    if pattern == "check":
        return 0.25 * (bands(xs, 34, 13) + bands(ys, 34, 13)) + 0.3 * (
            bands(xs + 17, 34, 1) + bands(ys + 17, 34, 1)
        )
    if pattern == "plain":
        return np.zeros((1, 1), np.float32)
    step = 20 if pattern == "dot" else 30
    dy, dx = ys % step - step / 2, (xs + (ys // step) % 2 * step / 2) % step - step / 2
    radius = np.hypot(dx, dy)
    if pattern == "dot":
        return (3.4 - radius).clip(0, 1)
    petals = 4.5 + 4.5 * np.abs(np.cos(2.5 * np.arctan2(dy, dx) + ys // step))
    return (petals - radius).clip(0, 1) * (radius - 1.8).clip(0, 1)


def _rgb(colour: str) -> Plane:
    return np.array(ImageColor.getrgb(colour), np.float32)


def _pixels(path: Path) -> Plane:
    """The path with its curves flattened, in sixteenths of a pixel."""
    points = [np.array(path[0][:2])]
    steps = np.linspace(0, 1, 14)[1:, None]
    for previous, point in pairwise(path):
        if len(previous) == 3:
            start, control, end = points[-1], np.array(previous[:2]), np.array(point[:2])
            points += list(
                (1 - steps) ** 2 * start + 2 * steps * (1 - steps) * control + steps**2 * end
            )
        elif len(point) == 2:
            points.append(np.array(point))
    return np.round((np.array(points) * SCALE + (WIDTH / 2, 0)) * 16).astype(np.int32)
