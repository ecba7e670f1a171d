"""Where the cache lives, and writing a file all or nothing."""

import glob
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from goeswith.errors import GoeswithError

Data = bytes | memoryview | Iterator[bytes]  # whole, or a part at a time


def cache_folder() -> Path:
    import platformdirs

    folder = Path(os.environ.get("GOESWITH_CACHE") or platformdirs.user_cache_dir("goeswith"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GoeswithError(
            f"Cannot make the cache {folder} ({error.strerror}): name another in GOESWITH_CACHE."
        ) from None
    return folder


def write_file(path: str | Path, data: Data) -> None:
    """Put the data in the file's place, or else leave the file as it was."""
    path = Path(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, data)
    except OSError as error:
        raise GoeswithError(
            f"Cannot write {path} ({error.strerror}): free some disk space, or choose another path."
        ) from None


def replace_file(path: Path, data: Data) -> None:
    """`write_file` for a folder that exists, raising `OSError`."""
    for abandoned in drafts_of(path):
        _remove_if_orphaned(abandoned)
    draft = path.parent / f".{path.name}.{threading.get_ident()}.{os.getpid()}.draft"
    try:
        with draft.open("wb") as file:
            file.writelines(data if isinstance(data, Iterator) else [data])
        flush(draft)
        draft.replace(path)
        flush(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def drafts_of(path: Path) -> list[Path]:
    """The unfinished copies of a file: another process is writing them, or was killed at it."""
    return list(path.parent.glob(f".{glob.escape(path.name)}.*.draft"))


def flush(path: Path) -> None:
    """Make a file, or a folder's list of files, survive a power cut."""
    if path.is_dir() and os.name == "nt":
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _remove_if_orphaned(draft: Path) -> None:
    import psutil

    with suppress(OSError, ValueError):
        if not psutil.pid_exists(int(draft.name.split(".")[-2])):
            draft.unlink()
