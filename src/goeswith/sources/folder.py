"""Read a folder of photos: a wardrobe."""

from pathlib import Path

import polars as pl

from goeswith.errors import GoeswithError

SUFFIXES = {
    ".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".heic", ".heif", ".gif", ".bmp", ".tif",
    ".tiff",
}  # fmt: skip


def read(folder: Path) -> pl.DataFrame:
    """An item for each photo, named by its relative path. Subfolders serve as categories."""
    paths = [
        path.relative_to(folder)
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES and path.is_file()
    ]
    paths = [p for p in paths if not any(part.startswith((".", "__MACOSX")) for part in p.parts)]
    if not paths:
        raise GoeswithError(f"{folder} holds no photos and no items table: check the path.")
    ids = [path.as_posix() for path in paths]
    categories = [" > ".join(path.parent.parts) or None for path in paths]
    if len(set(categories)) == 1:  # a lone `images` folder says nothing
        categories = [None] * len(paths)
    return pl.DataFrame(
        {"id": ids, "image": ids, "category": pl.Series(categories, dtype=pl.String)}
    )
