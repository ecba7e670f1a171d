"""A file of thumbnails and features, named by content. The cache is one, and each store has one."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from goeswith.system.sqlite import connected

CHUNK = 500  # keys a statement; short transactions keep readers from waiting


class BlobStore:
    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        return dict(self._select("key, value", keys))

    def present(self, keys: Sequence[str]) -> set[str]:
        return {key for (key,) in self._select("key", keys)}

    def put(self, entries: Mapping[str, bytes]) -> None:
        if entries:
            with self._open() as db:
                db.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB)")
                db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())

    def keep_only(self, keys: set[str]) -> None:
        for chunk in chunks([k for (k,) in self._rows("SELECT key FROM entries") if k not in keys]):
            with self._open() as db:
                db.executemany("DELETE FROM entries WHERE key = ?", [(key,) for key in chunk])

    def _select(self, columns: str, keys: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        for chunk in chunks(keys):
            marks = ",".join("?" * len(chunk))
            yield from self._rows(f"SELECT {columns} FROM entries WHERE key IN ({marks})", chunk)  # noqa: S608

    def _rows(self, query: str, values: Sequence[str] = ()) -> list[tuple[Any, ...]]:
        if not self.path.exists():
            return []
        with self._open() as db:
            ready = db.execute("SELECT 1 FROM sqlite_master").fetchone()
            return db.execute(query, values).fetchall() if ready else []

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return connected(self.path, "delete it and train again")


def chunks(keys: Sequence[str], size: int = CHUNK) -> Iterable[Sequence[str]]:
    return (keys[start : start + size] for start in range(0, len(keys), size))
