"""The folder on disk: immutable generations behind one pointer, beside photos and edits."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from goeswith.errors import StoreError
from goeswith.features.blobs import BlobStore
from goeswith.features.encoder import Encoder
from goeswith.features.items import Items
from goeswith.features.photos import Photos
from goeswith.knowledge.rules.rule import Rule
from goeswith.models.base import State
from goeswith.models.registry import model_class
from goeswith.ranking.approximate import SlotIndexes
from goeswith.ranking.index import ItemIndex
from goeswith.store.edits import FILE as EDITS_FILE
from goeswith.store.edits import Edits
from goeswith.system.files import flush, write_file

FORMAT = 1
POINTER, LOCK, GENERATIONS, PHOTOS = (
    "goeswith.json",
    ".goeswith.lock",
    "generations",
    "photos.sqlite",
)


@dataclass(frozen=True)
class Config:
    """How a catalogue was read and fitted, so that it can be done again."""

    seed: int = 0
    sketches: bool = True
    format: str = "table"
    columns: dict[str, str] = field(default_factory=dict)
    words: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Contents:
    index: ItemIndex
    config: Config
    edits: Edits = field(default_factory=Edits)  # those that the stock already shows
    source: memoryview | None = None  # the shop's own export, as Parquet


def is_store(folder: Path) -> bool:
    return (folder / POINTER).is_file()


def check_writable(folder: Path) -> None:
    ours = is_store(folder) or (folder / LOCK).exists()  # or a first save was cut short
    if folder.exists() and not ours and (not folder.is_dir() or any(folder.iterdir())):
        raise StoreError(f"{folder} exists and is not a goeswith store: choose a new folder.")


def version(folder: Path) -> tuple[Any, ...]:
    """Changes whenever the store is replaced or edited."""
    paths = [folder / POINTER, folder / EDITS_FILE]
    statuses = [path.stat() for path in paths if path.exists()]
    return tuple((status.st_ino, status.st_mtime_ns, status.st_size) for status in statuses)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the store's only writer."""
    from filelock import FileLock

    check_writable(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / LOCK):
            yield
    except OSError as error:
        raise StoreError(
            f"Cannot write to {folder} ({error.strerror or error}): check the disk and its rights."
        ) from None


def write(folder: Path, contents: Contents) -> None:
    """Write a new generation and switch to it. Hold the lock."""
    index, model = contents.index, contents.index.model
    photos, blobs = index.items.photos, BlobStore(folder / PHOTOS)
    name = secrets.token_hex(6)
    generation = folder / GENERATIONS / name
    generation.mkdir(parents=True)
    kept = photos.keys(index.frame) + contents.edits.photos()
    photos.copy_into(blobs, kept)
    manifest = {
        "format": FORMAT,
        "model": model.name,
        "settings": asdict(model.settings),
        "encoder": asdict(photos.encoder),
        "recipe": asdict(contents.config),
        "rules": [rule.to_json() for rule in model.rules],
        "edits": asdict(contents.edits),
        "vectors": list(index.vectors),
        "searches": list(index.approximate.saved),
        "source": contents.source is not None,
        "history": model.state.history,
        "notes": model.state.notes,
    }
    (generation / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    index.frame.write_parquet(generation / "items.parquet", compression="lz4")
    index.outfits.write_parquet(generation / "outfits.parquet")
    weights = {
        key: np.require(array, requirements="C") for key, array in model.state.weights.items()
    }
    save_file(weights, generation / "weights.safetensors")
    for key, array in index.vectors.items():
        np.save(generation / f"vectors-{key}.npy", array)
    for slot, saved in index.approximate.saved.items():
        np.save(generation / f"search-{slot}.npy", saved)
    if contents.source is not None:
        (generation / "source.parquet").write_bytes(contents.source)
    for path in (*generation.iterdir(), generation, generation.parent):
        flush(path)
    write_file(folder / POINTER, json.dumps({"format": FORMAT, "generation": name}).encode())
    for old in generation.parent.iterdir():
        if old != generation:
            shutil.rmtree(old, ignore_errors=True)
    blobs.keep_only(set(kept))


def read(folder: Path) -> Contents:
    if not is_store(folder):
        raise StoreError(f"{folder} is not a goeswith store: make one with `goeswith train`.")
    while True:
        pointer = (folder / POINTER).read_bytes()
        try:
            return _read(folder, json.loads(pointer))
        except StoreError:
            raise
        except (
            OSError,
            ValueError,
            KeyError,
            EOFError,
            SafetensorError,
            pl.exceptions.PolarsError,
        ) as error:
            if (folder / POINTER).read_bytes() == pointer:  # else it was replaced as we read
                raise StoreError(
                    f"The store {folder} is damaged ({error}): restore it, or train again."
                ) from None


def settled(folder: Path, contents: Contents) -> Contents:
    """The contents, looking for their photos in this store from now on."""
    photos = Photos(contents.index.items.photos.encoder, BlobStore(folder / PHOTOS))
    return replace(
        contents, index=replace(contents.index, items=Items(contents.index.frame, photos))
    )


def _read(folder: Path, pointer: dict[str, Any]) -> Contents:
    if pointer["format"] > FORMAT:
        raise StoreError(f"{folder} was written by a newer goeswith: upgrade to open it.")
    generation = folder / GENERATIONS / pointer["generation"]
    manifest = json.loads((generation / "manifest.json").read_bytes())

    def mapped(name: str) -> Any:
        return np.asarray(np.load(generation / f"{name}.npy", mmap_mode="r"))

    def table(name: str) -> pl.DataFrame:
        with (generation / f"{name}.parquet").open("rb") as file:
            return pl.read_parquet(file).rechunk()

    kind = model_class(manifest["model"])
    model = kind(
        manifest["model"],
        kind.Settings(**manifest["settings"]),
        State(
            load_file(generation / "weights.safetensors"), manifest["notes"], manifest["history"]
        ),
        [Rule.from_json(rule) for rule in manifest["rules"]],
    )
    edits = Edits(manifest["edits"]["items"], tuple(map(tuple, manifest["edits"]["outfits"])))
    index = ItemIndex(
        model,
        Items(table("items"), Photos(Encoder(**manifest["encoder"]), BlobStore(folder / PHOTOS))),
        {key: mapped(f"vectors-{key}") for key in manifest["vectors"]},
        table("outfits"),
        edits.outfits,
        SlotIndexes({slot: mapped(f"search-{slot}") for slot in manifest["searches"]}),
    )
    source = np.memmap(generation / "source.parquet", mode="r").data if manifest["source"] else None
    return Contents(index, Config(**manifest["recipe"]), edits, source)
