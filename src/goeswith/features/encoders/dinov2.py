"""DINOv2's first blocks: int8 on ONNX Runtime for a CPU, float32 torch for a GPU."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from goeswith.errors import GoeswithError
from goeswith.features.encoders.base import Pixels
from goeswith.features.encoders.dinov2_cpu import MEAN, PATCH, SPREAD, load_dino
from goeswith.features.pixels import resize

SIDE = 84  # more pixels rank no better, and JPEG's marks begin to pass for texture
TAPS = (3, 4, 5, 6)  # early blocks keep colour and texture, which the last ones discard
GRID = SIDE // PATCH

# From RGB pictures [n, SIDE, SIDE, 3] to tokens [n, taps, 1 + GRID², width].
Backbone = Callable[[NDArray[np.uint8]], NDArray[np.float32]]


class Dinov2:
    """For each tapped block, the class token and the mean of the garment's patches."""

    def __init__(self, folder: Path, tag: str, device: str) -> None:
        if json.loads((folder / "config.json").read_bytes()).get("use_swiglu_ffn"):
            raise GoeswithError("DINOv2 giant is not supported: use small, base or large.")
        self.backbone = (
            onnx_backbone(folder, tag) if device == "cpu" else torch_backbone(folder, device)
        )

    def encode(self, pictures: Sequence[Pixels], masks: Sequence[Pixels]) -> NDArray[np.float32]:
        small = [resize(picture, SIDE, SIDE, cv2.INTER_AREA) for picture in pictures]
        tokens = self.backbone(np.stack(small))
        return np.stack([_pooled(own, mask) for own, mask in zip(tokens, masks, strict=True)])


def patch_means(vector: NDArray[Any]) -> NDArray[Any]:
    """A vector less its class tokens, which change when a photo is merely saved again."""
    return vector.reshape(len(TAPS), 2, -1)[:, 1].ravel()


def _pooled(tokens: NDArray[np.float32], mask: Pixels) -> NDArray[np.float32]:
    cover = resize(mask, 3 * GRID, 3 * GRID)
    shares = cv2.resize(cover, (GRID, GRID), interpolation=cv2.INTER_AREA).astype(np.float32)
    weights = shares.ravel() ** 2 + 1e-3
    return np.stack([tokens[:, 0], weights / weights.sum() @ tokens[:, 1:]], axis=1).ravel()


def onnx_backbone(folder: Path, tag: str) -> Backbone:
    dino = load_dino(folder, tag, TAPS)
    return lambda pictures: np.stack([dino(picture) for picture in pictures])


def torch_backbone(folder: Path, device: str) -> Backbone:
    import torch
    from transformers import Dinov2Model

    model = Dinov2Model.from_pretrained(folder).eval()
    model.encoder.layer = model.encoder.layer[: max(TAPS) + 1]
    model.to(device)

    @torch.inference_mode()
    def run(pictures: NDArray[np.uint8]) -> NDArray[np.float32]:
        pixels = torch.from_numpy((pictures - MEAN) / SPREAD).permute(0, 3, 1, 2).to(device)
        states = model(pixel_values=pixels, output_hidden_states=True).hidden_states
        return torch.stack([states[tap] for tap in TAPS], dim=1).cpu().numpy()

    return run
