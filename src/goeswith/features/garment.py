"""Find the garment in a photo: paint out the backdrop, and crop a model to the item's slot."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]

ANALYSIS_SIDE = 128
PAINT = 236  # the one backdrop that every garment is shown on
# Where a slot sits on a standing person, in head heights below the crown.
BODY_BANDS = {
    "top": (1.1, 3.3),
    "outerwear": (1.1, 3.7),
    "dress": (1.1, 5.6),
    "bottom": (3.3, 6.6),
    "shoes": (6.6, 9.0),
}
SKIN_YCRCB = (np.array([40, 138, 88]), np.array([235, 175, 124]))
BRUSH = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Garment:
    pixels: Pixels  # RGB, cropped, with the backdrop painted out
    mask: Pixels  # 255 where a pixel is the garment itself, at the same size
    backdrop: Pixels  # the mean RGB of what was painted out


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    # Halving is OpenCV's quick case of area averaging, and keeps the last step free of aliasing.
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        half = (pixels.shape[1] // 2, pixels.shape[0] // 2)
        pixels = cv2.resize(
            pixels[: 2 * half[1], : 2 * half[0]], half, interpolation=cv2.INTER_AREA
        )
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_LINEAR)


def isolate(photo: Pixels, slot: str | None) -> Garment:
    scale = ANALYSIS_SIDE / max(photo.shape[:2])
    height, width = (max(8, round(side * scale)) for side in photo.shape[:2])
    small = resize(photo, width, height)
    figure, backdrop = _foreground(small)
    own = _worn_part(small, figure, slot) if slot in BODY_BANDS else figure

    x, y, w, h = cv2.boundingRect(own)
    zoom_y, zoom_x = photo.shape[0] / height, photo.shape[1] / width
    crop = photo[
        int(y * zoom_y) : int(np.ceil((y + h) * zoom_y)),
        int(x * zoom_x) : int(np.ceil((x + w) * zoom_x)),
    ]

    def fitted(mask: Pixels) -> Pixels:
        smooth = cv2.resize(mask[y : y + h, x : x + w], crop.shape[1::-1])
        return cv2.threshold(smooth, 127, 255, cv2.THRESH_BINARY)[1]

    shown = fitted(figure)
    pixels = cv2.copyTo(crop, shown, np.full_like(crop, PAINT))
    return Garment(pixels, shown if own is figure else fitted(own), backdrop)


@lru_cache(maxsize=64)
def _surface(height: int, width: int) -> tuple[Pixels, Pixels]:
    """A basis of smooth shadings over the picture, and the pixels along its border."""
    y, x = (axis.ravel() for axis in np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j])
    basis = np.stack([np.ones_like(x), x, y, x * x, y * y, x * y, y**3], axis=1)
    border = np.flatnonzero((np.abs(x) > 0.95) | (np.abs(y) > 0.96))[::3]
    return basis.astype(np.float32), border


def _foreground(small: Pixels) -> tuple[Pixels, Pixels]:
    """The mask of whatever stands out from the shading that the border shows."""
    height, width = small.shape[:2]
    basis, border = _surface(height, width)
    colours = small.reshape(-1, 3).astype(np.float32)
    rim, rim_basis = colours[border], basis[border]
    shading = np.zeros((basis.shape[1], 3), np.float32)
    middle = len(rim) // 2
    shading[0] = np.partition(rim, middle, axis=0)[middle]
    steady = np.diag(np.array([1e-3] + [0.5] * (basis.shape[1] - 1), np.float32))
    for slack in (16, 4):  # refit without the parts of the border that the figure covers
        error = np.abs(rim - rim_basis @ shading).sum(axis=1) / 3
        noise = float(np.partition(error, middle)[middle])
        plain = error <= 3 * noise + slack
        seen = rim_basis[plain]
        shading = np.linalg.solve(seen.T @ seen + steady, seen.T @ rim[plain]).astype(np.float32)
    offset = (colours - basis @ shading).reshape(height, width, 3)
    distance = cv2.transform(offset * offset, np.full((1, 3), 1 / 3, np.float32))

    # Edges outline a white shirt on white; soft shadows and vignettes have none.
    gradient = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, BRUSH)
    edges = cv2.transform(gradient, np.full((1, 3), 1 / 3, np.float32)) > 3 + 4 * noise
    stands_out = distance > (2 + 2 * noise) ** 2
    outline = (edges & stands_out) | (distance > (24 + 2 * noise) ** 2)
    return _solid(outline.view(np.uint8) * 255, distance, stands_out), shading[0].clip(0, 255)


def _solid(outline: Pixels, distance: Pixels, stands_out: Pixels) -> Pixels:
    """The outline's main shapes, filled; the picture's middle if it has none."""
    closed = cv2.morphologyEx(outline, cv2.MORPH_CLOSE, BRUSH, iterations=2)
    shapes, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(shape) for shape in shapes]
    largest = max(areas, default=0.0)
    solid = np.zeros_like(outline)
    if not 0.002 * solid.size < largest < 0.85 * solid.size:
        height, width = solid.shape
        solid[height // 8 : -(height // 8), width // 8 : -(width // 8)] = 255
        return solid
    main = [shape for shape, area in zip(shapes, areas, strict=True) if area > 0.1 * largest]
    cv2.drawContours(solid, main, -1, (255,), cv2.FILLED)
    inside = distance[solid > 0]
    if np.partition(inside, len(inside) // 2)[len(inside) // 2] < 24**2:
        # A faint outline has gaps: take all that lies between its ends, across or down.
        spanned: Pixels = _between_ends(solid) | _between_ends(solid.T).T
        return np.maximum(solid, cv2.morphologyEx(spanned, cv2.MORPH_OPEN, BRUSH))
    # Closing took in some backdrop: a halo, and the gaps between legs and under arms.
    core = cv2.erode(solid, BRUSH)
    keep = (distance > 0.35 * inside.mean()) | ((core > 0) & stands_out)
    return np.asarray(solid * keep)


def _between_ends(mask: Pixels) -> Pixels:
    before = np.maximum.accumulate(mask, axis=1)
    return np.ascontiguousarray(before & np.maximum.accumulate(mask[:, ::-1], axis=1)[:, ::-1])


def _worn_part(small: Pixels, figure: Pixels, slot: str) -> Pixels:
    """The part of the figure that is the slot's garment: all of it unless a person wears it."""
    skin = cv2.inRange(cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb), *SKIN_YCRCB) & figure
    if cv2.countNonZero(skin) < 0.01 * cv2.countNonZero(figure):
        return figure
    part = figure.copy()
    if head := _head(figure, skin):
        crown, size = head
        start, end = (crown + round(heads * size) for heads in BODY_BANDS[slot])
        part[:start] = part[end:] = 0
    elif slot != "bottom" or not figure[0].any():  # trousers are shot from the waist down
        return figure
    cloth = cv2.morphologyEx(part & ~skin, cv2.MORPH_OPEN, BRUSH)
    if cv2.countNonZero(cloth) > 0.3 * cv2.countNonZero(part):  # else the cloth is beige
        part = _largest_shape(cloth)
    return part if cv2.countNonZero(part) > 0.05 * cv2.countNonZero(figure) else figure


def _head(figure: Pixels, skin: Pixels) -> tuple[int, float] | None:
    """The crown's row and the head's height, if a skin-toned knob tops wider shoulders."""
    widths = np.count_nonzero(figure, axis=1)
    crown = int(np.flatnonzero(widths)[0])
    widths = widths[crown:]
    shoulders = np.flatnonzero(widths > 0.72 * widths[: len(widths) * 2 // 3 + 1].max())[0]
    size = shoulders / 1.3
    face = slice(crown + int(0.3 * size), crown + int(size))
    if size < 6 or size > 0.4 * len(widths):
        return None
    width = float(np.median(widths[int(0.3 * size) : int(size)]))
    chin_to_crown_fits = 0.45 * size < width < 1.25 * size
    # On a cone, such as a beige skirt, the width keeps growing; on a head it does not.
    knob = widths[int(0.75 * size)] < 1.3 * widths[int(0.4 * size)]
    bare = np.count_nonzero(skin[face]) > 0.3 * np.count_nonzero(figure[face])
    return (crown, size) if chin_to_crown_fits and knob and bare else None


def _largest_shape(mask: Pixels) -> Pixels:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    largest = 1 + int(stats[1:, cv2.CC_STAT_AREA].argmax())
    return np.asarray((labels == largest).view(np.uint8) * 255)
