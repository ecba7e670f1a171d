"""The small networks that ship with the package. recipes/photos rebuilds them."""

from functools import cache
from pathlib import Path
from typing import Any

from goeswith.features.encoders.dinov2_cpu import open_session
from goeswith.features.encoders.spec import DEFAULT_ENCODER, EncoderSpec
from goeswith.features.hub import REVISIONS
from goeswith.features.pixels import Pixels

FOLDER = Path(__file__).with_name("weights")
# The model whose tokens they read, whichever encoder makes the ranking features.
TRUNK = EncoderSpec(DEFAULT_ENCODER, REVISIONS[DEFAULT_ENCODER])


def trunk_for(encoder: EncoderSpec) -> EncoderSpec:
    """The encoder itself if it is the trunk, so that a copy in a folder needs no hub."""
    return encoder if encoder.is_default else TRUNK


@cache
def _session(name: str) -> Any:
    return open_session(FOLDER / f"{name}.onnx")


def run(name: str, **inputs: Pixels) -> list[Pixels]:
    return _session(name).run(None, inputs)
