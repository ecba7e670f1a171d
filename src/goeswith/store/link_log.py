"""links.sqlite: which of a shop's links goeswith wrote, and what each `publish` replaced."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from sqlite3 import Connection

from goeswith.errors import StoreError
from goeswith.platforms.links import Rewrite
from goeswith.store.database import transaction

TABLES = """
CREATE TABLE IF NOT EXISTS own (product TEXT PRIMARY KEY, links TEXT);
CREATE TABLE IF NOT EXISTS runs (run INTEGER PRIMARY KEY, address TEXT, finished INTEGER);
CREATE TABLE IF NOT EXISTS writes (run INTEGER, product TEXT, entry TEXT, UNIQUE (run, product));
"""
KEPT_RUNS = 20


@dataclass(frozen=True)
class Write:
    """What one run did to one product."""

    product: str
    before: list[str]
    own_before: list[str]
    added: list[str]
    removed: list[str]


@dataclass(frozen=True)
class LinkLog:
    folder: Path

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.folder / ".publish.lock", timeout=0):
                yield
        except Timeout:
            raise StoreError(f"{self.folder} is being published: wait until that ends.") from None

    def own(self) -> dict[str, set[str]]:
        with self._open(writing=False) as db:
            return {key: set(json.loads(links)) for key, links in db.execute("SELECT * FROM own")}

    def claim(self, rewrites: Iterable[Rewrite]) -> None:
        """Before a write, which may or may not arrive: the old links and the new are both ours."""
        with self._open(writing=True) as db:
            for rewrite in rewrites:
                for key in rewrite.product.keys:
                    old = db.execute("SELECT links FROM own WHERE product = ?", [key]).fetchone()
                    _set_own(db, key, rewrite.own.union(json.loads(old[0]) if old else ()))

    def settle(self, rewrites: Iterable[Rewrite]) -> None:
        """Once the shop is known to hold these links, no others are ours."""
        with self._open(writing=True) as db:
            for rewrite in rewrites:
                for key in rewrite.product.keys:
                    _set_own(db, key, rewrite.own)

    def last_run(self, address: str) -> tuple[int, bool] | None:
        """Its number, and whether it finished."""
        with self._open(writing=False) as db:
            query = "SELECT run, finished FROM runs WHERE address = ? ORDER BY run DESC"
            return db.execute(query, [address]).fetchone()

    def begin(self, address: str) -> int:
        """A run that was cut short goes on, so that one undo takes all of it back."""
        if (last := self.last_run(address)) and not last[1]:
            return last[0]
        with self._open(writing=True) as db:
            run = db.execute("INSERT INTO runs VALUES (NULL, ?, 0)", [address]).lastrowid or 0
            _forget(db, "<=", run - KEPT_RUNS)
        return run

    def writes(self, run: int) -> dict[str, Write]:
        with self._open(writing=False) as db:
            rows = db.execute("SELECT product, entry FROM writes WHERE run = ?", [run])
            return {product: Write(*json.loads(entry)) for product, entry in rows}

    def note(self, run: int, writes: Sequence[Write]) -> None:
        with self._open(writing=True) as db:
            rows = [(run, write.product, json.dumps(astuple(write))) for write in writes]
            db.executemany("INSERT OR REPLACE INTO writes VALUES (?, ?, ?)", rows)

    def finish(self, run: int) -> None:
        with self._open(writing=True) as db:
            db.execute("UPDATE runs SET finished = 1 WHERE run = ?", [run])

    def forget(self, run: int) -> None:
        with self._open(writing=True) as db:
            _forget(db, "=", run)

    @contextmanager
    def _open(self, *, writing: bool) -> Iterator[Connection]:
        with transaction(self.folder / "links.sqlite", TABLES, writing=writing) as db:
            yield db


def _set_own(db: Connection, product: str, links: Iterable[str]) -> None:
    db.execute("INSERT OR REPLACE INTO own VALUES (?, ?)", [product, json.dumps(sorted(links))])


def _forget(db: Connection, comparison: str, run: int) -> None:
    for table in ("runs", "writes"):
        db.execute(f"DELETE FROM {table} WHERE run {comparison} ?", [run])  # noqa: S608
