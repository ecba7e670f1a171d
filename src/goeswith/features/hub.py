"""Find a pretrained model: in a folder, in Hugging Face's cache, or else on the hub."""

import hashlib
import json
from functools import cache
from pathlib import Path

from safetensors import SafetensorError, safe_open

from goeswith.errors import GoeswithError

WEIGHTS = "model.safetensors"
MODEL_FILES = ("config.json", WEIGHTS)
REVISIONS = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


@cache
def locate(name: str, revision: str | None = None, files: tuple[str, ...] = MODEL_FILES) -> Path:
    """The folder with these files of the model. The network is used only to get them whole."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        paths = [_cached(name, revision or REVISIONS.get(name), file) for file in files]
        return paths[0].parent
    if broken := [file for file in files if not _is_whole(folder / file)]:
        raise GoeswithError(
            f"{name} holds no model with a whole {' and '.join(broken)}: download it again."
        )
    return folder


def revision_of(name: str) -> str:
    """The hub's commit, or a digest of a local folder's weights."""
    folder = locate(name)
    if not Path(name).expanduser().is_dir():
        return folder.name
    with (folder / WEIGHTS).open("rb") as weights:
        return hashlib.file_digest(weights, "sha256").hexdigest()[:40]


def _cached(name: str, revision: str | None, file: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        path = try_to_load_from_cache(name, file, revision=revision)
        cut_short = isinstance(path, str)
        if isinstance(path, str) and _is_whole(Path(path)):
            return Path(path)
        return Path(hf_hub_download(name, file, revision=revision, force_download=cut_short))
    except Exception as error:  # the hub's client raises its own, httpx's and the system's
        pinned = f" --revision {revision}" if revision else ""
        raise GoeswithError(
            f"Cannot get {file} of the model {name} ({type(error).__name__}): connect to the "
            f"internet once, or run `hf download {name}{pinned}` on another machine and copy "
            "~/.cache/huggingface here (a photo encoder can also be a folder, given as --encoder)."
        ) from None


def _is_whole(path: Path) -> bool:
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        else:
            safe_open(path, "np")  # which checks the file's length against its header
    except (OSError, ValueError, SafetensorError):
        return False
    return True
