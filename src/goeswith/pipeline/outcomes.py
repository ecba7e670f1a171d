"""What `sync` and `publish` give back. They are here so that naming them imports no web client."""

from dataclasses import dataclass

from goeswith.ranking.results import Record

NO_ORIGIN = (
    "This store does not know its source: run `goeswith update` once with the shop's address or "
    "the catalogue's file."
)


@dataclass(frozen=True)
class Sync(Record):
    """What `sync` did.

    Attributes:
        added: The ids that are new to the store.
        dropped: The ids that the source no longer has.
        new_photos: The ids whose photo changed at the same address.
        orders: How many orders the store now holds.
        retrained: Whether enough had changed to fit the model again.
    """

    added: list[str]
    dropped: list[str]
    new_photos: list[str]
    orders: int
    retrained: bool


@dataclass(frozen=True)
class LinkChange(Record):
    """One product's links on the platform.

    Attributes:
        product: Its handle, SKU or `id:N`.
        before: The products that it linked to.
        after: The products that it links to now.
    """

    product: str
    before: list[str]
    after: list[str]


@dataclass(frozen=True)
class Publication(Record):
    """What `publish` did.

    Attributes:
        changes: The products that were written.
        unchanged: How many needed no write.
        refused: The platform's reason for each product that it would not write.
        dry_run: Whether the changes were only worked out.
    """

    changes: list[LinkChange]
    unchanged: int
    refused: dict[str, str]
    dry_run: bool
