"""Tell a plain backdrop from its border, and find where something stands on it."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from goeswith.features.pixels import Box, Pixels, box_around, main_shapes, resize

SIDE = 96  # of the copy that is looked at
MOST_NOISE = 2.2  # in grey levels, around a smooth shading: paper has less, bed linen more
LEAST_PLAIN = 0.6  # the share of the border that follows the shading
MARGIN = 0.12
BRUSH = np.ones((3, 3), np.uint8)
MEAN = np.full((1, 3), 1 / 3, np.float32)  # of the channels
STEADY = np.diag(np.array([1e-3] + [0.5] * 6, np.float32))  # a ridge on all but the flat shading


@dataclass(frozen=True)
class Backdrop:
    small: Pixels  # the copy that was looked at
    shading: Pixels  # float RGB: that copy with nothing in front
    noise: float
    plain_share: float

    @property
    def colour(self) -> Pixels:
        return self.shading[len(self.shading) // 2, self.shading.shape[1] // 2].clip(0, 255)

    @property
    def is_plain(self) -> bool:
        return self.noise <= MOST_NOISE and self.plain_share >= LEAST_PLAIN


def fit_backdrop(photo: Pixels) -> Backdrop:
    """The smooth shading that best explains the photo's border."""
    scale = SIDE / max(photo.shape[:2])
    height, width = (max(8, round(side * scale)) for side in photo.shape[:2])
    basis, border = _surface(height, width)
    small = resize(photo, width, height)
    rim = small.reshape(-1, 3).take(border, axis=0).astype(np.float32)
    rim_basis, middle = basis.take(border, axis=0), len(border) // 2
    weights = np.zeros((basis.shape[1], 3), np.float32)
    weights[0] = np.partition(rim, middle, axis=0)[middle]
    for slack in (16, 4):  # refit without the parts of the border that the figure covers
        error = np.abs(rim - rim_basis @ weights) @ MEAN[0]
        noise = float(np.partition(error, middle)[middle])
        plain = error <= 3 * noise + slack
        seen = rim_basis.T * plain
        weights = np.linalg.solve(seen @ rim_basis + STEADY, seen @ rim).astype(np.float32)
    return Backdrop(small, (basis @ weights).reshape(small.shape), noise, float(plain.mean()))


def figure_box(photo: Pixels, backdrop: Backdrop) -> Box:
    """A loose box around what stands out from the backdrop; the whole photo if nothing does."""
    small = backdrop.small
    height, width = small.shape[:2]
    distance = cv2.transform(np.square(small - backdrop.shading), MEAN)
    # Edges outline a white shirt on white; soft shadows and vignettes have none.
    edges = cv2.transform(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, BRUSH), MEAN)
    faint = (edges > 3 + 4 * backdrop.noise) & (distance > (2 + 2 * backdrop.noise) ** 2)
    outline = faint | (distance > 30**2)
    if not outline.any():
        return slice(0, photo.shape[0]), slice(0, photo.shape[1])
    joined = cv2.dilate(outline.view(np.uint8), BRUSH, iterations=2).view(np.bool_)
    rows, columns = box_around(main_shapes(joined, 0.08) & outline, MARGIN)
    down, across = photo.shape[0] / height, photo.shape[1] / width
    return (
        slice(int(rows.start * down), int(np.ceil(rows.stop * down - 1e-6))),
        slice(int(columns.start * across), int(np.ceil(columns.stop * across - 1e-6))),
    )


@lru_cache(maxsize=64)
def _surface(height: int, width: int) -> tuple[Pixels, Pixels]:
    """A basis of smooth shadings over the picture, and the pixels along its border."""
    y, x = (axis.ravel() for axis in np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j])
    basis = np.stack([np.ones_like(x), x, y, x * x, y * y, x * y, y**3], axis=1)
    border = np.flatnonzero((np.abs(x) > 0.95) | (np.abs(y) > 0.96))[::2]
    return basis.astype(np.float32), border
