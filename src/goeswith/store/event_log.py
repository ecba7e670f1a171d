"""events.sqlite: what visitors saw and did in the widget, with nothing that tells who they are."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from goeswith.catalog.evidence import DAY_SECONDS
from goeswith.platforms.orders import pseudonym
from goeswith.store.database import transaction

VIEW, IMPRESSION, CLICK, ADD_TO_CART = KINDS = ("view", "impression", "click", "add_to_cart")
KEPT_DAYS = 90
MAX_A_VISITOR, MAX_BYTES = 500, 2**30
EVENTS = pl.Schema(
    {
        "visitor": pl.Int64,
        "page": pl.String,
        "kind": pl.String,
        "item": pl.String,
        "day": pl.Int64,  # since 1970
        "holdout": pl.Float64,  # the share that was held out then
        "held_out": pl.Boolean,
    }
)
# The key makes a visitor count once, however often they repeat something.
TABLES = """
CREATE TABLE IF NOT EXISTS events (
    visitor INTEGER, page TEXT, kind TEXT, item TEXT, day INTEGER, holdout REAL, held_out INTEGER,
    PRIMARY KEY (visitor, holdout, page, kind, item)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_day ON events (day);
CREATE TABLE IF NOT EXISTS latest (one INTEGER PRIMARY KEY, holdout REAL);
"""


@dataclass(frozen=True)
class Visit:
    """Some of what one visitor did on one product's page."""

    visitor: str  # 32 random hexadecimal digits, made up by the browser
    page: str
    events: Sequence[tuple[str, str]]  # one of `KINDS`, and an item


def is_held_out(visitor: str, share: float) -> bool:
    """The widget works this out in the same way."""
    return int(visitor[:8], 16) < share * 2**32


@dataclass(frozen=True)
class EventLog:
    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / "events.sqlite"

    def add(self, visits: Sequence[Visit], holdout: float) -> None:
        day = int(time.time() // DAY_SECONDS)
        with transaction(self.path, TABLES, writing=True) as db:
            (page_size,) = db.execute("PRAGMA page_size").fetchone()
            db.execute(f"PRAGMA max_page_count = {MAX_BYTES // page_size}")
            db.execute("DELETE FROM events WHERE day < ?", [day - KEPT_DAYS])
            db.execute("INSERT OR REPLACE INTO latest VALUES (1, ?)", [holdout])
            for visit in visits:
                visitor, held_out = pseudonym(visit.visitor), is_held_out(visit.visitor, holdout)
                (known,) = db.execute(
                    "SELECT count(*) FROM events WHERE visitor = ?", [visitor]
                ).fetchone()
                events = [(VIEW, visit.page), *visit.events]
                rows = [
                    (visitor, visit.page, kind, item, day, holdout, held_out)
                    for kind, item in events[: max(0, MAX_A_VISITOR - known)]
                    if not held_out or kind in (VIEW, ADD_TO_CART)  # they were shown nothing
                ]
                db.executemany("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def read(self, days: int) -> tuple[pl.DataFrame, float]:
        """The events of the last days, today included, and the share held out at the last one."""
        with transaction(self.path, TABLES, writing=False) as db:
            first = int(time.time() // DAY_SECONDS) - days + 1
            rows = db.execute("SELECT * FROM events WHERE day >= ?", [first])
            parts = [pl.DataFrame(schema=EVENTS)]
            while part := rows.fetchmany(100_000):
                numbers = {**EVENTS, "held_out": pl.Int8()}
                parts.append(pl.DataFrame(part, numbers, orient="row").cast(EVENTS))
            holdout = db.execute("SELECT holdout FROM latest").fetchone()
        return pl.concat(parts), holdout[0] if holdout else 0.0
