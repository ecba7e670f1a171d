"""A snapshot as a folder of files, none of them a pickle."""

import io
import json
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from safetensors.numpy import load_file, save

from goeswith.catalog.evidence import with_sources
from goeswith.catalog.schema import Origin
from goeswith.catalog.slots import ALL_SLOTS
from goeswith.features.blobs import BlobStore
from goeswith.features.encoders.spec import EncoderSpec
from goeswith.features.items import Items
from goeswith.features.photos import Photos
from goeswith.knowledge.rules.rule import Rule
from goeswith.models.base import Parameters
from goeswith.models.registry import model_class
from goeswith.store import format_1
from goeswith.store.edits import Edits
from goeswith.store.snapshot import Config, Reading, Snapshot, Training
from goeswith.system.files import flush

FORMAT = 2


def write(folder: Path, snapshot: Snapshot) -> None:
    """Python writes every file, so that each gets the user's umask and fails with `OSError`."""
    reading, training, model = snapshot.reading, snapshot.training, snapshot.training.model
    manifest = {
        "format": FORMAT,
        "slots": ALL_SLOTS,  # weights refer to a slot by its place in this list
        "model": model.name,
        "settings": asdict(model.settings),
        "encoder": asdict(snapshot.items.photos.encoder),
        "config": asdict(training.config),
        "training": {"time": training.time, "counts": training.counts},
        "reading": asdict(replace(reading, export=None, orders=None)),
        "orders": reading.orders is not None,
        "rules": [rule.to_json() for rule in model.rules],
        "edits": snapshot.edits.to_rows(),
        "vectors": list(snapshot.vectors),
        "source": reading.export is not None,
        "history": model.parameters.history,
        "notes": model.parameters.notes,
    }
    folder.mkdir(parents=True)
    (folder / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    tables = {
        "items": snapshot.items.frame,
        "originals": snapshot.originals,
        "outfits": training.outfits,
        **({} if reading.orders is None else {"orders": reading.orders}),
    }
    for name, table in tables.items():
        (folder / f"{name}.parquet").write_bytes(as_parquet(table))
    weights = {k: np.require(v, requirements="C") for k, v in model.parameters.weights.items()}
    (folder / "weights.safetensors").write_bytes(save(weights))
    for key, array in snapshot.vectors.items():
        np.save(folder / f"vectors-{key}.npy", array)
    if reading.export is not None:
        (folder / "source.parquet").write_bytes(reading.export)
    for path in (*folder.iterdir(), folder, folder.parent):
        flush(path)


def read(folder: Path, blobs: BlobStore) -> Snapshot:
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest = format_1.manifest(manifest) if manifest["format"] == 1 else manifest
    if tuple(manifest["slots"]) != ALL_SLOTS:
        raise ValueError(f"its slots are {', '.join(manifest['slots'])}")

    def mapped(name: str) -> Any:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

    def table(name: str) -> pl.DataFrame:
        with (folder / f"{name}.parquet").open("rb") as file:
            return pl.read_parquet(file).rechunk()

    kind, weights = model_class(manifest["model"]), load_file(folder / "weights.safetensors")
    model = kind(
        manifest["model"],
        kind.Settings(**manifest["settings"]),
        Parameters(weights, manifest["notes"], manifest["history"]),
        [Rule.from_json(rule) for rule in manifest["rules"]],
    )
    config = Config(*(manifest["config"][field.name] for field in fields(Config)))
    items, outfits = table("items"), with_sources(table("outfits"))
    export = np.memmap(folder / "source.parquet", mode="r").data if manifest["source"] else None
    origin = manifest["reading"].get("origin")
    reading = manifest["reading"] | {
        "export": export,
        "origin": origin and Origin(**origin),
        "orders": table("orders") if manifest.get("orders") else None,
    }
    return Snapshot(
        Reading(**reading),
        Training(**manifest["training"], model=model, config=config, outfits=outfits),
        Edits.from_rows(manifest["edits"]),
        Items(items, Photos(EncoderSpec(**manifest["encoder"]), blobs)),
        table("originals") if manifest["format"] > 1 else items.clear(),
        {key: mapped(f"vectors-{key}") for key in manifest["vectors"]},
    )


def as_parquet(table: pl.DataFrame) -> memoryview:
    buffer = io.BytesIO()
    table.write_parquet(buffer, compression="lz4")
    return buffer.getbuffer()
