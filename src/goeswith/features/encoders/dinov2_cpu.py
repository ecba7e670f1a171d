"""Run DINOv2's blocks on one picture of any number of patches, in int8 on ONNX Runtime."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from goeswith.features.encoders.network import Network, cached_graph

PATCH = 14
MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 255
EVERY = slice(None)
POSITIONS = "embeddings.position_embeddings"


@dataclass(frozen=True)
class Dino:
    network: Network
    trained_positions: NDArray[np.float32]  # the class token's, then a square grid's
    _positions: dict[tuple[int, int], NDArray[np.float32]] = field(default_factory=dict)

    def __call__(
        self, picture: NDArray[np.uint8], chosen: NDArray[np.intp] | slice = EVERY
    ) -> NDArray[np.float32]:
        """From RGB in whole patches to tokens [taps, 1 + chosen, width], the class token first."""
        rows, columns = picture.shape[0] // PATCH, picture.shape[1] // PATCH
        tiles = picture.reshape(rows, PATCH, columns, PATCH, 3).swapaxes(1, 2)
        patches = tiles.reshape(1, rows * columns, -1)[:, chosen].astype(np.float32)
        fitted = self._fitted_positions(rows, columns)
        positions = np.hstack([fitted[:, :1], fitted[:, 1:][:, chosen]])
        return self.network(patches=patches, positions=positions)[0]

    def _fitted_positions(self, rows: int, columns: int) -> NDArray[np.float32]:
        if (rows, columns) not in self._positions:
            first, grid = self.trained_positions[:1], self.trained_positions[1:]
            side = round(len(grid) ** 0.5)
            planes = grid.T.reshape(-1, side, side)
            fitted = [cv2.resize(p, (columns, rows), interpolation=cv2.INTER_CUBIC) for p in planes]
            patches = np.reshape(fitted, (len(planes), -1)).T
            self._positions[rows, columns] = np.vstack([first, patches])[None]
        return self._positions[rows, columns]


@cache
def load_dino(folder: Path, tag: str, taps: tuple[int, ...]) -> Dino:
    """The model as far as the last of the tapped blocks. Its graph is written once and cached."""
    from safetensors import safe_open

    name = f"dinov2-{tag}-{'-'.join(map(str, taps))}"
    network = Network(lambda: cached_graph(name, lambda: _quantise(folder, taps)))
    with safe_open(folder / "model.safetensors", "numpy") as weights:
        return Dino(network, weights.get_tensor(POSITIONS)[0].astype(np.float32))


def _quantise(folder: Path, taps: tuple[int, ...]) -> bytes:
    from safetensors.numpy import load_file

    from goeswith.features.encoders import onnx_graph

    weights = {k: v.astype(np.float32) for k, v in load_file(folder / "model.safetensors").items()}
    # Fold the pixels' normalisation into the first layer.
    first = "embeddings.patch_embeddings.projection"
    weights[f"{first}.weight"] /= SPREAD[:, None, None]
    weights[f"{first}.bias"] -= (weights[f"{first}.weight"] * MEAN[:, None, None]).sum((1, 2, 3))
    heads = json.loads((folder / "config.json").read_bytes())["num_attention_heads"]
    return onnx_graph.build(weights, heads, taps)
