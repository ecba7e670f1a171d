"""Files that Shopify and WooCommerce import: a product's identity and its links, and no more."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Protocol

import polars as pl

from goeswith.catalog.tables import Table, first_of, key
from goeswith.catalog.values import flag
from goeswith.platforms import shopify, woocommerce
from goeswith.platforms.links import Product, Rewrite

PUBLISHED = ("published", "published_on_online_store")
Row = Sequence[str | None]


class ImportFile(Protocol):
    """Made from the shop's own export, which tells the links that it has."""

    max_bytes: int
    header: Row
    products: list[Product]

    def row(self, rewrite: Rewrite) -> Row: ...


class ShopifyFile:
    """With no variant column, an import leaves the variants alone."""

    max_bytes = 15_000_000

    def __init__(self, export: Table) -> None:
        cells, headers = export.cells(), dict(zip(export.keys, export.raw.columns, strict=True))
        column = shopify.complementary_column(export) or shopify.COMPLEMENTARY
        handle = next(name for name in shopify.HANDLES if name in headers)
        self.header: Row = [headers[handle], headers.get("title", "Title"), column]
        names = {"id": "id", "title": "title", "status": "status", "links": key(column)}
        names["published"] = next((name for name in PUBLISHED if name in headers), "published")
        products = (
            cells.drop_nulls(handle)
            .select(handle, **{ours: first_of(cells, theirs) for ours, theirs in names.items()})
            .group_by(handle, maintain_order=True)
            .agg(pl.all().first(ignore_nulls=True))
        )
        self._titles = dict(products.select(handle, "title").rows())
        self.products = [
            Product(
                gid if gid and gid.startswith("gid:") else name,
                name,
                tuple(shopify.handles_in(links)),
                # A file with no Status column makes each of its products active.
                writable=bool(title) and _is_live(status, published),
            )
            for name, gid, title, status, links, published in products.rows()
        ]

    def row(self, rewrite: Rewrite) -> Row:
        name = rewrite.product.name
        return [name, self._titles[name], "; ".join(link.name for link in rewrite.links)]


def _is_live(status: str | None, published: str | None) -> bool:
    """An export with no Status column shows a draft only by its not being published."""
    return (status or "active").lower() == "active" and flag(published or "true") is not False


class WooFile:
    """Upsells, which show on the product's page."""

    max_bytes = 2_000_000  # what PHP lets a site upload, unless its host has raised that

    def __init__(self, export: Table) -> None:
        cells = export.cells()
        rows = cells.select(
            number=woocommerce.numbers_of(cells),
            sku=first_of(cells, "sku"),
            name=woocommerce.references(cells),
            links=first_of(cells, "upsells"),
            variation=first_of(cells, "type").str.contains("(?i)variation"),
        )
        rows = rows.drop_nulls("name").unique("name", keep="first", maintain_order=True)
        self.header: Row = ["ID", "SKU", "Upsells"]
        self._identities = {name: (number, sku) for number, sku, name, *_ in rows.rows()}
        self.products = [
            Product(
                f"id:{number}" if number else name,
                name,
                tuple(woocommerce.references_in(links)),
                writable=not variation,
            )
            for number, _, name, links, variation in rows.rows()
        ]

    def row(self, rewrite: Rewrite) -> Row:
        links = woocommerce.listed(link.name for link in rewrite.links)
        return [*self._identities[rewrite.product.name], links]


def parts(file: ImportFile, rewrites: Iterable[Rewrite]) -> list[bytes]:
    """The CSV files, each under the platform's limit."""
    header = _line(file.header)
    found = [bytearray(header)]
    for line in map(_line, map(file.row, rewrites)):
        if len(found[-1]) + len(line) >= file.max_bytes:
            found.append(bytearray(header))
        found[-1] += line
    return list(map(bytes, found))


def _line(row: Row) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(row)
    return text.getvalue().encode()


FILES: dict[str, type[ShopifyFile | WooFile]] = {"shopify": ShopifyFile, "woocommerce": WooFile}
