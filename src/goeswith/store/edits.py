"""What people change by hand. It lives beside the store's generations, and outlasts them."""

import json
import math
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from goeswith.catalog.fields import TEXT_COLUMNS
from goeswith.catalog.schema import Outfit
from goeswith.catalog.slots import ALL_SLOTS, check_slot
from goeswith.errors import GoeswithError, StoreError

FILE = "edits.sqlite"
TEXT_FIELDS = tuple(name for name in TEXT_COLUMNS if name not in {"id", "image"})
FLAG_FIELDS = ("in_stock", "published", "hidden")
FIELDS = (*TEXT_FIELDS, "price", *FLAG_FIELDS)
COLUMN_OF = {"slot": "_given_slot", "hidden": "_hidden", "photo": "_given_photo"}


@dataclass(frozen=True)
class Edits:
    items: dict[str, dict[str, Any]] = field(default_factory=dict)  # id -> the fields that were set
    outfits: tuple[Outfit, ...] = ()

    def __or__(self, later: "Edits") -> "Edits":
        items = {
            item: self.items.get(item, {}) | later.items.get(item, {})
            for item in self.items | later.items
        }
        return Edits(items, tuple(dict.fromkeys(self.outfits + later.outfits)))

    def photos(self) -> list[str]:
        return [fields["photo"] for fields in self.items.values() if "photo" in fields]

    def applied_to(self, items: pl.DataFrame) -> pl.DataFrame:
        """The items with these changes. Changes to an item that has been dropped lie dormant."""
        if not self.items:
            return items
        touched = items.filter(pl.col("id").is_in(list(self.items)))
        rows = {row["id"]: row for row in touched.iter_rows(named=True)}
        for item, fields in self.items.items():
            if item not in rows and fields.get("added"):
                rows[item] = {"id": item, "in_stock": True, "published": True, "_hidden": False}
            if item in rows:
                rows[item] |= {COLUMN_OF.get(k, k): v for k, v in fields.items() if k != "added"}
                rows[item]["group"] = rows[item].get("group") or item
        changed = pl.DataFrame(list(rows.values()), schema=items.schema)
        added = changed.join(items, on="id", how="anti", maintain_order="left")
        updated = items.update(changed, on="id", include_nulls=True, maintain_order="left")
        return pl.concat([updated, added])


def checked(fields: Mapping[str, Any]) -> dict[str, Any]:
    """An edit's fields in their proper types."""
    for name, value in fields.items():
        if name not in FIELDS:
            raise GoeswithError(f"An item has no field {name!r}: use {', '.join(FIELDS)}.")
        if name in FLAG_FIELDS and not isinstance(value, bool):
            raise GoeswithError(f"{name} cannot be {value!r}: give true or false.")
        if name in TEXT_FIELDS and not isinstance(value, str | None):
            raise GoeswithError(f"{name} cannot be {value!r}: give text.")
    price = fields.get("price")
    if price is not None and not (isinstance(price, int | float) and 0 <= price < math.inf):
        raise GoeswithError(f"The price cannot be {price!r}: give a number from 0 up.")
    slot = {"slot": check_slot(fields["slot"], ALL_SLOTS)} if fields.get("slot") else {}
    return {**fields, **slot, **({} if price is None else {"price": float(price)})}


def read_edits(folder: Path) -> Edits:
    if not (folder / FILE).exists():
        return Edits()
    with _open(folder) as db:
        if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'outfits'").fetchone():
            return Edits()
        items = db.execute("SELECT id, fields FROM items ORDER BY rowid").fetchall()
        outfits = db.execute("SELECT ids FROM outfits ORDER BY rowid").fetchall()
    return Edits(
        {item: json.loads(fields) for item, fields in items},
        tuple(tuple(json.loads(ids)) for (ids,) in outfits),
    )


def add_edits(folder: Path, edits: Edits) -> None:
    """Merge these into the folder's. They are on disk when this returns."""
    with _open(folder) as db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("CREATE TABLE IF NOT EXISTS items (id TEXT PRIMARY KEY, fields TEXT NOT NULL)")
        db.execute("CREATE TABLE IF NOT EXISTS outfits (ids TEXT PRIMARY KEY)")
        for item, fields in edits.items.items():
            (before,) = db.execute("SELECT fields FROM items WHERE id = ?", [item]).fetchone() or [
                "{}"
            ]
            merged = json.dumps(json.loads(before) | fields)
            db.execute(
                "INSERT INTO items VALUES (?1, ?2) ON CONFLICT DO UPDATE SET fields = ?2",
                [item, merged],
            )
        outfits = [(json.dumps(outfit),) for outfit in edits.outfits]
        db.executemany("INSERT OR IGNORE INTO outfits VALUES (?)", outfits)


@contextmanager
def _open(folder: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(folder / FILE, timeout=120)) as db, db:
            db.execute("PRAGMA synchronous = EXTRA")
            yield db
    except sqlite3.DatabaseError as error:
        raise StoreError(
            f"Cannot use {folder / FILE} ({error}): check the disk, or restore it from a backup."
        ) from None
