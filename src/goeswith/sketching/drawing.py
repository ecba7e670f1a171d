"""Draw a shape in a cloth, in one style: flat colour, a shadow tone, inked folds and an outline."""

import cv2
import numpy as np
from PIL import Image

from goeswith.features.pixels import Pixels, shapes_of
from goeswith.sketching.cloth import Cloth
from goeswith.sketching.shapes import Shape

PAPER = np.array([243, 240, 234], np.float32)
INK = np.array([38, 34, 38], np.float32)
OUTLINE = 3.0  # pixels
SHORTEST_FOLD = 26
TRIM = 24  # in Lab: a part this unlike the rest, such as a sole or a clasp, keeps its own colour


def draw(shape: Shape, cloth: Cloth, *, folds: bool, trims: bool, upright: bool) -> Image.Image:
    """Without `folds` the photo's print would show through, so only its broad shading is kept."""
    inside = shape.depth > 0
    lab = np.broadcast_to(cloth.woven(upright), shape.lab.shape).copy()
    if trims:
        own = cv2.GaussianBlur(shape.lab, (0, 0), max(1, 0.6 * shape.zoom))
        offset = own - np.median(own[::4, ::4][inside[::4, ::4]], axis=0)
        unlike = np.sqrt(cv2.transform(offset * offset, np.array([[0.45, 1, 1]])))
        lab += ((unlike - TRIM) / 3).clip(0, 1)[..., None] * (own - lab)
    # Dark cloth is lifted and white lowered, to leave room for the folds.
    light = np.interp(lab[..., 0], [0, 35, 90, 100], [21, 37, 91, 98]).astype(np.float32)
    lightness, scale = np.ascontiguousarray(shape.lab[..., 0]), max(1.0, shape.zoom)
    relief = _relief(lightness, inside, *((1.3 * scale, 16) if folds else (10, 30)))
    light += 2.5 * np.tanh(relief) - 5 * _step(-relief, 0.75) + 2.5 * _step(relief, 1.2)
    lab[..., 0] = light.clip(0, 100)
    colours = cv2.cvtColor(lab, cv2.COLOR_Lab2RGB) * 255
    if folds:
        ink = 0.35 * colours + 0.3 * INK * (light > 35)[..., None]
        colours += 0.8 * _folds(lightness, shape.depth, scale)[..., None] * (ink - colours)
    shadow = np.roll(shape.depth, (7, 5), axis=(0, 1))
    page = PAPER * (1 - 0.07 * (0.5 + shadow / 6).clip(0, 1))[..., None]
    page += (shape.depth + OUTLINE / 2 + 0.5).clip(0, 1)[..., None] * (0.6 * INK - page)
    page += (shape.depth - OUTLINE / 2 + 0.5).clip(0, 1)[..., None] * (colours - page)
    return Image.fromarray(page.clip(0, 255).astype(np.uint8))


def _step(values: Pixels, at: float) -> Pixels:
    return ((values - at) * 4 + 0.5).clip(0, 1)


def _relief(lightness: Pixels, inside: Pixels, fine: float, coarse: float) -> Pixels:
    """Light and shade between two scales, of unit size whether the cloth is black or white."""
    small = cv2.resize(lightness, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    broad = cv2.resize(cv2.GaussianBlur(small, (0, 0), coarse / 4), lightness.shape)
    band = cv2.GaussianBlur(lightness, (0, 0), fine) - broad
    return band / (np.quantile(np.abs(band[::3, ::3][inside[::3, ::3]]), 0.8) + 0.5)


def _folds(lightness: Pixels, depth: Pixels, scale: float) -> Pixels:
    """The long, dark, thin lines: seams, pockets, plackets and creases."""
    fine = cv2.GaussianBlur(lightness, (0, 0), 0.55 * scale + 0.3)
    valleys = (cv2.GaussianBlur(fine, (0, 0), 1.0 * scale + 0.5) - fine) * (depth > 4)
    level = max(0.22, float(np.quantile(valleys[::2, ::2][depth[::2, ::2] > 0], 0.93)))
    labels, stats = shapes_of(valleys > 0.8 * level)
    long = np.hypot(stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT]) > SHORTEST_FOLD
    long[labels[valleys > 3 * level]] = True  # such as a button
    long[0] = False
    return (valleys / level - 0.7).clip(0, 1) * long.take(labels)
