"""Everything that a store holds, in memory. It is replaced whole and never changed."""

from dataclasses import dataclass, field

import polars as pl

from goeswith.catalog.describe import ShopFacts
from goeswith.catalog.schema import Origin
from goeswith.features.items import Items
from goeswith.models.base import Arrays, Model
from goeswith.store.edits import Edits


@dataclass(frozen=True)
class Config:
    """The choices made at `train`, which `update` and `retrain` repeat."""

    seed: int = 0
    columns: dict[str, str] = field(default_factory=dict)
    words: dict[str, dict[str, list[str]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Reading:
    """When and how the catalogue was last read."""

    time: int  # nanoseconds since 1970, as the reading began
    facts: ShopFacts  # what its items say about each other
    format: str = "table"
    problems: list[str] = field(default_factory=list)
    export: memoryview | None = None  # a shop's own file, as Parquet
    origin: Origin | None = None
    orders: pl.DataFrame | None = None  # an `order_table`
    turnover: int = 0  # how many items updates have added and dropped since `train`


@dataclass(frozen=True)
class Training:
    """A model, and what it was fitted on."""

    time: int
    model: Model
    config: Config
    outfits: pl.DataFrame  # `as_evidence`, whose items the catalogue may have dropped
    counts: dict[
        str, int
    ]  # of the "items", and of those with "photos" and with "text"; and "turnover"


@dataclass(frozen=True)
class Snapshot:
    reading: Reading
    training: Training
    edits: Edits
    items: Items  # the catalogue with the edits applied, in slot order
    originals: pl.DataFrame  # the catalogue's own rows for the edited items
    vectors: Arrays
