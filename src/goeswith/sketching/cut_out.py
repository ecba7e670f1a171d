"""A garment as a small cut-out, which is what the sketcher learns to draw."""

import cv2
import numpy as np

from goeswith.features.garment import BRUSH, Garment, Pixels, resize

MARGIN = 0.05
MOST_GAPS = 0.3  # a garment with more of the backdrop's colour than this has it as a pattern


def cut_out(garment: Garment, side: int) -> Pixels:
    """RGBA, centred in a square, with the cloth's colours carried on past its edge."""
    height, width = garment.mask.shape
    scale = (1 - 2 * MARGIN) * side / max(height, width)
    height, width = max(1, round(height * scale)), max(1, round(width * scale))
    frame = np.zeros((side, side, 4), np.uint8)
    top, left = (side - height) // 2, (side - width) // 2
    whole = np.dstack([garment.pixels, _without_gaps(garment)])
    frame[top : top + height, left : left + width] = resize(whole, width, height)

    # The rim is mixed with backdrop, so only the pixels well inside give colour.
    colours, inner = frame[..., :3], cv2.erode(frame[..., 3], BRUSH) > 230
    inner = inner if inner.any() else frame[..., 3] == frame[..., 3].max()
    weight = inner[..., None] + np.float32(1e-3)
    filled = np.where(inner[..., None], colours, colours[inner].mean(axis=0)).astype(np.float32)
    spread = (
        cv2.GaussianBlur(filled * weight, (0, 0), 2)
        / cv2.GaussianBlur(weight, (0, 0), 2)[..., None]
    )
    frame[..., :3] = np.where(inner[..., None], colours, spread.clip(0, 255))
    return frame


def _without_gaps(garment: Garment) -> Pixels:
    """The mask less the slivers of shaded backdrop in it, such as between trouser legs."""
    inside = garment.mask > 0
    if not inside.any():
        return garment.mask
    distance = np.abs(garment.pixels - garment.backdrop).sum(axis=2)
    gaps = inside & (distance < 0.4 * np.median(distance[inside]))
    return garment.mask * ~gaps if gaps.sum() < MOST_GAPS * inside.sum() else garment.mask
