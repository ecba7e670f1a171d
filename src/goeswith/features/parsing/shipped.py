"""The small networks that ship with the package. recipes/photos rebuilds them."""

from functools import cache
from pathlib import Path

from goeswith.features.encoders.network import Network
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
def _network(name: str) -> Network:
    return Network(lambda: FOLDER / f"{name}.onnx")


def run(name: str, **inputs: Pixels) -> list[Pixels]:
    return _network(name)(**inputs)
