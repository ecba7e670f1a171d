"""DINOv2's first blocks: int8 on ONNX Runtime for a CPU, float32 torch for a GPU."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from goeswith.errors import GoeswithError
from goeswith.features.encoders.base import Pixels
from goeswith.features.garment import resize
from goeswith.system.files import cache_folder, write_file

SIDE = 112
TAPS = (3, 4, 5, 6)  # early blocks keep colour and texture, which the last ones discard
PATCH = 14
GRID = SIDE // PATCH
MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 255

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
        tokens = self.backbone(np.stack([resize(picture, SIDE, SIDE) for picture in pictures]))
        return np.stack([_pooled(own, mask) for own, mask in zip(tokens, masks, strict=True)])


def _pooled(tokens: NDArray[np.float32], mask: Pixels) -> NDArray[np.float32]:
    cover = resize(mask, 3 * GRID, 3 * GRID)
    shares = cv2.resize(cover, (GRID, GRID), interpolation=cv2.INTER_AREA).astype(np.float32)
    weights = shares.ravel() ** 2 + 1e-3
    return np.stack([tokens[:, 0], weights / weights.sum() @ tokens[:, 1:]], axis=1).ravel()


def onnx_backbone(folder: Path, tag: str) -> Backbone:
    import onnxruntime

    path = cache_folder() / f"encoder-{tag}.onnx"
    if not path.exists():
        write_file(path, _quantise(folder))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a photo a core is quicker than cores sharing a photo
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def run(pictures: NDArray[np.uint8]) -> NDArray[np.float32]:
        tiles = pictures.reshape(-1, GRID, PATCH, GRID, PATCH, 3).swapaxes(2, 3)
        patches = tiles.reshape(-1, 1, GRID * GRID, PATCH * PATCH * 3).astype(np.float32)
        return np.stack([session.run(None, {"patches": one})[0] for one in patches])

    return run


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


def _quantise(folder: Path) -> bytes:
    from safetensors.numpy import load_file

    from goeswith.features.encoders import onnx_graph

    weights = {k: v.astype(np.float32) for k, v in load_file(folder / "model.safetensors").items()}
    # Fold the pixels' normalisation into the first layer, and fit the positions to our grid.
    first = "embeddings.patch_embeddings.projection"
    weights[f"{first}.weight"] /= SPREAD[:, None, None]
    weights[f"{first}.bias"] -= (weights[f"{first}.weight"] * MEAN[:, None, None]).sum((1, 2, 3))
    trained = weights["embeddings.position_embeddings"][0]
    side = round((len(trained) - 1) ** 0.5)
    planes = trained[1:].T.reshape(-1, side, side)
    fitted = [cv2.resize(plane, (GRID, GRID), interpolation=cv2.INTER_CUBIC) for plane in planes]
    positions = np.vstack([trained[:1], np.reshape(fitted, (len(planes), -1)).T])[None]
    heads = json.loads((folder / "config.json").read_bytes())["num_attention_heads"]
    return onnx_graph.build(weights, positions, heads, TAPS)
