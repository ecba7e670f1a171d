"""Where the cache lives, and writing a file all or nothing."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from goeswith.errors import GoeswithError


def cache_folder() -> Path:
    import platformdirs

    folder = Path(os.environ.get("GOESWITH_CACHE") or platformdirs.user_cache_dir("goeswith"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once the block has succeeded."""
    path = Path(path)
    draft = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        flush(draft)
        draft.replace(path)
        flush(path.parent)
    except OSError as error:
        raise GoeswithError(
            f"Cannot write {path} ({error.strerror}): choose another path."
        ) from None
    finally:
        if draft.exists():
            draft.unlink()


def flush(path: Path) -> None:
    """Make a file, or a folder's list of files, survive a power cut."""
    if path.is_dir() and os.name == "nt":
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
