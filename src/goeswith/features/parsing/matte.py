"""Cut a thing out of a plain backdrop with a small U-Net, which tells cloth from its shadow."""

import cv2
import numpy as np

from goeswith.features.parsing.backdrop import Backdrop
from goeswith.features.parsing.shipped import run
from goeswith.features.pixels import Box, Pixels, resize

STRIDE = 16  # the network's sides are multiples of this
SIDE = 112  # it looks at about this many pixels squared
# A logarithm makes a shadow look the same on any backdrop.
LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 24)


def matte_inputs(photo: Pixels, backdrop: Backdrop, box: Box, side: int = SIDE) -> Pixels:
    """[6, height, width]: the box's colours, and how they differ from the backdrop's."""
    crop = photo[box]
    stretch = np.clip(crop.shape[0] / crop.shape[1], 0.4, 2.5) ** 0.5
    height, width = (STRIDE * round(side * factor / STRIDE) for factor in (stretch, 1 / stretch))
    small = resize(crop, width, height)
    down, across = np.divide(backdrop.shading.shape[:2], photo.shape[:2])
    to_shading = np.array(
        [
            [across * crop.shape[1] / width, 0, across * box[1].start - 0.5],
            [0, down * crop.shape[0] / height, down * box[0].start - 0.5],
        ]
    )
    behind = cv2.warpAffine(
        np.log(backdrop.shading.clip(0, 255) + 24),
        to_shading,
        (width, height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    offset = cv2.LUT(small, LOGARITHM) - behind
    magnified = 2 * offset / (np.abs(offset) + 0.06)  # white on white differs by a level or two
    planes = [magnified.transpose(2, 0, 1), small.transpose(2, 0, 1) * np.float32(1 / 128) - 1]
    return np.concatenate(planes)


def matte(photo: Pixels, backdrop: Backdrop, box: Box, side: int = SIDE) -> Pixels:
    """The log odds that each pixel of the box is not backdrop."""
    (odds,) = run("matte", inputs=matte_inputs(photo, backdrop, box, side)[None])
    return cv2.resize(odds[0, 0], photo[box].shape[1::-1])
