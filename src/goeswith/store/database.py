"""A small SQLite file beside a store's generations, which outlasts every one of them."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from goeswith.errors import StoreError


@contextmanager
def transaction(path: Path, tables: str, *, writing: bool) -> Iterator[sqlite3.Connection]:
    """Reading a file that is not there finds empty tables, and makes no file."""
    absent = not writing and (not path.exists() or not path.stat().st_size)
    try:
        with closing(sqlite3.connect(":memory:" if absent else path, timeout=120)) as db, db:
            if writing or absent:
                db.executescript(f"BEGIN IMMEDIATE; {tables}")
            yield db
    except sqlite3.DatabaseError as error:
        raise StoreError(
            f"Cannot use {path} ({error}): check the disk's space and rights, or restore it."
        ) from None
