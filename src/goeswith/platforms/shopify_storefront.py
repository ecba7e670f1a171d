"""Shopify's products as JSON, and the storefront's products.json, which needs no login."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from goeswith.catalog.tables import Table, from_records
from goeswith.errors import ShopError
from goeswith.platforms.api import Shape, Storefront
from goeswith.platforms.site import Answer, Site

PAGE, MAX_LISTED = 250, 25_000
Cells = dict[str, str | bool | None]


@dataclass(frozen=True)
class Variant:
    id: str
    sku: str | None
    price: str | None
    available: bool
    options: list[tuple[str, str | None]]
    image: str | None
    cost: str | None = None


def export_rows(product: Cells, variants: Iterable[Variant]) -> Iterator[Cells]:
    """As in an export, a row for each variant, the first with the product's own cells."""
    for place, variant in enumerate(variants):
        row = ({"Handle": product["Handle"]} if place else product) | {
            "Variant ID": variant.id,
            "Variant SKU": variant.sku,
            "Variant Price": variant.price,
            "Variant Inventory Qty": str(int(variant.available)),
            "Variant Image": variant.image,
            "Cost per item": variant.cost,
        }
        for number, (name, value) in enumerate(variant.options, 1):
            row |= {f"Option{number} Name": name, f"Option{number} Value": value}
        yield row


def export_table(rows: Iterable[Cells], address: str) -> Table:
    return Table(from_records(list(rows)), address, Path(), typed=True)


class _Image(Shape):
    src: str
    variant_ids: list[str] = []


class _Option(Shape):
    name: str


class _Variant(Shape):
    id: str
    sku: str | None = None
    price: str | None = None
    available: bool = True
    option1: str | None = None
    option2: str | None = None
    option3: str | None = None
    featured_image: _Image | None = None


class _Product(Shape):
    id: str
    handle: str
    title: str
    body_html: str | None = None
    vendor: str | None = None
    product_type: str | None = None
    tags: list[str] | str = ""
    options: list[_Option] = []
    variants: list[_Variant]
    images: list[_Image] = []


class _Page(Shape):
    products: list[_Product]


@dataclass(frozen=True)
class ShopifyStorefront(Storefront):
    site: Site

    def probe(self) -> Answer:
        answer = self.site.get("/products.json", limit=1, page=1)
        answer.parsed(_Page)
        return answer

    def products(self, problems: list[str]) -> Table:
        found: dict[str, _Product] = {}
        for number in count(1):  # only an empty page is sure to be the last
            if number * PAGE > MAX_LISTED:
                raise ShopError(
                    f"a storefront lists at most {MAX_LISTED:,} products: use the Admin API"
                )
            page = self.site.get("/products.json", limit=PAGE, page=number).parsed(_Page).products
            if fresh := {product.id: product for product in page if product.id not in found}:
                found |= fresh
            elif len(page) == PAGE:
                raise ShopError(f"{self.site.address} gives the same products for every page")
            else:
                break
        rows = (row for product in found.values() for row in _rows(product))
        return export_table(rows, self.site.address)


def _rows(product: _Product) -> Iterator[Cells]:
    images = {variant: image.src for image in product.images for variant in image.variant_ids}
    names = [option.name for option in product.options]
    variants = [
        Variant(
            v.id,
            v.sku,
            v.price,
            v.available,
            list(zip(names, (v.option1, v.option2, v.option3), strict=False)),
            v.featured_image.src if v.featured_image else images.get(v.id),
        )
        for v in product.variants
    ]
    cells: Cells = {
        "Handle": product.handle,
        "Title": product.title,
        "Body (HTML)": product.body_html,
        "Vendor": product.vendor,
        "Type": product.product_type,
        "Tags": product.tags if isinstance(product.tags, str) else ", ".join(product.tags),
        "Image Src": product.images[0].src if product.images else None,
    }
    return export_rows(cells, variants)
