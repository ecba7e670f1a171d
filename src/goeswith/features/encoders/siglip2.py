"""SigLIP 2's image tower, in int8 on ONNX Runtime. It runs on the CPU whatever the device."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from goeswith.features.encoders.base import Pixels
from goeswith.features.encoders.network import Network, cached_graph
from goeswith.features.hub import SIGLIP2_MODEL, download_tensors

SIDE, PATCH = 224, 16
MARGIN = 1.1


class Siglip2:
    """A unit vector of the garment alone, on white. The graph is written once and cached."""

    def __init__(self, tag: str) -> None:
        self.network = Network(lambda: cached_graph(f"siglip2-{tag}", _quantise))

    def encode(self, pictures: Sequence[Pixels], masks: Sequence[Pixels]) -> NDArray[np.float32]:
        vectors = np.stack([self._vector(p) for p in map(on_white, pictures, masks)])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _vector(self, picture: Pixels) -> NDArray[np.float32]:
        grid = SIDE // PATCH
        tiles = picture.reshape(grid, PATCH, grid, PATCH, 3).swapaxes(1, 2)
        patches = tiles.reshape(1, grid * grid, -1).astype(np.float32) / 127.5 - 1
        return self.network(patches=patches)[0].ravel()


def _quantise() -> bytes:
    from goeswith.features.encoders.siglip2_graph import build

    return build(download_tensors(SIGLIP2_MODEL, "vision_model."))


def on_white(picture: Pixels, mask: Pixels) -> Pixels:
    """The garment in the middle of a white square of the model's size."""
    height, width = mask.shape
    side, inside = round(MARGIN * max(height, width)), mask > 0
    top, left = (side - height) // 2, (side - width) // 2
    square = np.full((side, side, 3), 255, np.uint8)
    square[top : top + height, left : left + width][inside] = picture[inside]
    method = cv2.INTER_AREA if side > SIDE else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(square, (SIDE, SIDE), interpolation=method), np.uint8)
