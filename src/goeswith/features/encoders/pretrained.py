"""Any image model that transformers can load, with its own preprocessing and pooling."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from goeswith.errors import GoeswithError
from goeswith.features.encoders.base import Pixels
from goeswith.features.hub import MODEL_FILES
from goeswith.system.devices import need_torch

FILES = (*MODEL_FILES, "preprocessor_config.json")


class Pretrained:
    """It sees the crop around the garment as it is, and does not use the mask."""

    def __init__(self, folder: Path, tag: str, device: str) -> None:
        need_torch("An image encoder other than DINOv2")
        import torch
        from transformers import AutoImageProcessor, AutoModel

        own_code: dict[str, Any] = {"trust_remote_code": False}
        try:
            self.processor = AutoImageProcessor.from_pretrained(folder, **own_code)
            model, loading = AutoModel.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True, **own_code
            )
        except (OSError, ValueError, ImportError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise GoeswithError(
                f"transformers cannot load {folder} as an image model ({reason:.200}): choose "
                "another encoder, or give its vectors in an embedding column."
            ) from None
        self.model, self.device = model.eval().to(device), device
        # A classifier's checkpoint has no pooler, which transformers then fills at random.
        self.pools = not any("pooler" in name for name in loading["missing_keys"])

    def encode(self, pictures: Sequence[Pixels], masks: Sequence[Pixels]) -> NDArray[np.float32]:
        import torch

        images = [Image.fromarray(picture) for picture in pictures]
        inputs = self.processor(images=images, return_tensors="pt").to(self.device)
        with torch.inference_mode():
            output = getattr(self.model, "get_image_features", self.model)(**inputs)
        vectors = getattr(output, "pooler_output", None)
        if vectors is None or not self.pools:
            states = output.last_hidden_state  # a transformer's tokens, or a convolution's map
            vectors = states.mean(dim=1 if states.ndim == 3 else (2, 3))
        return vectors.flatten(1).float().cpu().numpy()
