"""Every image encoder, by the `model_type` in its config.json."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

from goeswith.errors import GoeswithError
from goeswith.features.encoders.base import ImageEncoder
from goeswith.features.encoders.dinov2 import Dinov2
from goeswith.features.encoders.spec import EncoderSpec
from goeswith.features.hub import locate

ENCODERS: dict[str, Callable[[Path, str, str], ImageEncoder]] = {"dinov2": Dinov2}


@cache
def load_encoder(spec: EncoderSpec, device: str) -> ImageEncoder:
    folder = locate(spec.name, spec.revision)
    kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
    if kind not in ENCODERS:
        raise GoeswithError(f"{spec.name} is a {kind} model: use one of {', '.join(ENCODERS)}.")
    return ENCODERS[kind](folder, spec.tag, device)
