"""Find a pretrained model: in a folder, in Hugging Face's cache, or else on the hub."""

import hashlib
from functools import cache
from pathlib import Path

from goeswith.errors import GoeswithError

FILES = ["*.json", "model.safetensors", "spiece.model"]


@cache
def locate(name: str, revision: str | None = None) -> Path:
    """The folder that holds the model's files. The network is used only if they are not here."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not (folder / "model.safetensors").is_file():
            raise GoeswithError(f"{name} holds no model.safetensors: download the whole model.")
        return folder
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, "model.safetensors", revision=revision)
        if isinstance(cached, str) and Path(cached).with_name("config.json").exists():
            return Path(cached).parent
        return Path(snapshot_download(name, revision=revision, allow_patterns=FILES))
    except Exception as error:  # the hub's client raises its own, httpx's and the system's
        raise GoeswithError(
            f"Cannot get the model {name} ({type(error).__name__}): connect to the internet once, "
            f"or run `hf download {name}` on another machine and copy ~/.cache/huggingface here "
            "(the photo encoder can also be a folder, given as --encoder)."
        ) from None


def revision_of(name: str) -> str:
    """The hub's commit, or a digest of a local folder's weights."""
    folder = locate(name)
    if not Path(name).expanduser().is_dir():
        return folder.name
    with (folder / "model.safetensors").open("rb") as weights:
        return hashlib.file_digest(weights, "sha256").hexdigest()[:40]
