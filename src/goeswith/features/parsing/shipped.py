"""The small networks that ship with the package. recipes/photos rebuilds them."""

from functools import cache
from pathlib import Path
from typing import Any

from goeswith.features.encoders.dinov2_cpu import open_session
from goeswith.features.encoders.spec import EncoderSpec
from goeswith.features.hub import REVISIONS
from goeswith.features.pixels import Pixels

FOLDER = Path(__file__).with_name("weights")
# The model whose tokens they read, whichever encoder makes the ranking features.
TRUNK = EncoderSpec("facebook/dinov2-small", REVISIONS["facebook/dinov2-small"])
TRUNK_DIGEST = "ae1e99fcefd534ed978cdeb8326f08030c96e28b"  # its revision as a folder


def trunk_for(encoder: EncoderSpec) -> EncoderSpec:
    """The encoder itself if it is the trunk, so that a copy in a folder needs no hub."""
    return encoder if encoder.revision in {TRUNK.revision, TRUNK_DIGEST} else TRUNK


@cache
def _session(name: str) -> Any:
    return open_session(FOLDER / f"{name}.onnx")


def run(name: str, **inputs: Pixels) -> list[Pixels]:
    return _session(name).run(None, inputs)
