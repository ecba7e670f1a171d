"""WooCommerce's Store API, which needs no login, and its REST API, which needs a key."""

import base64
import html
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
from pydantic import AliasPath, Field

from goeswith.catalog.tables import Table, from_records
from goeswith.errors import ShopError
from goeswith.platforms.api import Admin, Shape, Storefront, secret
from goeswith.platforms.links import Product, Rewrite
from goeswith.platforms.orders import VISITOR_MARK, Order
from goeswith.platforms.site import Answer, Site, StatusError, TransientError, persistently, unless
from goeswith.platforms.woocommerce import listed

KEY, SECRET, HOME = "WOOCOMMERCE_CONSUMER_KEY", "WOOCOMMERCE_CONSUMER_SECRET", "WOOCOMMERCE_URL"
CREDENTIALS = f"{KEY} and {SECRET}"
STORE, REST = "/wp-json/wc/store/v1", "/wp-json/wc/v3"
PAGE = 100
OLDEST_FIRST = {"orderby": "id", "order": "asc"}  # so that a new product shifts no page
SOLD = {"processing", "completed", "on-hold"}
Cells = dict[str, Any]


class _Thing(Shape):
    id: int


Thing = TypeVar("Thing", bound=_Thing)


class _Term(Shape):
    id: int = 0
    name: str
    slug: str = ""


class _Category(_Thing):
    name: str
    parent: int = 0


class _Image(Shape):
    src: str


class _Attribute(Shape):
    """A product's has `terms` or `options`, and a variation's a `value` or an `option`."""

    name: str
    terms: list[_Term] = []
    options: list[str] = []
    value: str | None = None
    option: str | None = None

    @property
    def text(self) -> str:
        return self.option or ", ".join(self.options or [term.name for term in self.terms])


class _Listed(_Thing):
    """What both APIs say of a product or a variation."""

    name: str = ""
    type: str = "simple"
    sku: str | None = None
    permalink: str | None = None
    description: str | None = None
    short_description: str | None = None
    categories: list[_Term] = []
    tags: list[_Term] = []
    brands: list[_Term] = []
    images: list[_Image] = []
    attributes: list[_Attribute] = []

    def cells(self, paths: dict[int, str]) -> Cells:
        cells = {
            "ID": self.id,
            "Type": self.type,
            "SKU": html.unescape(self.sku or ""),
            "Name": self.name,
            "Permalink": self.permalink,
            "Short description": self.short_description,
            "Description": self.description,
            "Categories": listed(paths.get(term.id, term.name) for term in self.categories),
            "Tags": listed(term.name for term in self.tags),
            "Brands": listed(term.name for term in self.brands),
            "Images": self.images[0].src if self.images else None,
        }
        return cells | _options((option.name, option.text) for option in self.attributes)


class _Variation(_Thing):
    attributes: list[_Attribute] = []


class _StoreProduct(_Listed):
    price: Decimal | str | None = Field(None, validation_alias=AliasPath("prices", "price"))
    decimals: int = Field(2, validation_alias=AliasPath("prices", "currency_minor_unit"))
    is_in_stock: bool = True
    variations: list[_Variation] = []

    def cells(self, paths: dict[int, str]) -> Cells:
        units = str(self.price or "")
        price = f"{Decimal(units).scaleb(-self.decimals):f}" if units.isdecimal() else None
        return super().cells(paths) | {"Regular price": price, "In stock?": self.is_in_stock}


class _Linked(_Thing):
    sku: str | None = None
    upsell_ids: list[int] = []
    variations: list[int] = []


class _RestProduct(_Listed, _Linked):
    status: str = "publish"
    catalog_visibility: str = "visible"
    price: str | None = None
    regular_price: str | None = None
    sale_price: str | None = None
    date_on_sale_from_gmt: str | None = None
    date_on_sale_to_gmt: str | None = None
    stock_status: str = "instock"
    external_url: str | None = None
    image: _Image | None = None

    def cells(self, paths: dict[int, str]) -> Cells:
        starts, ends = self.date_on_sale_from_gmt, self.date_on_sale_to_gmt
        return super().cells(paths) | {
            "Published": self.status == "publish",
            "Visibility in catalog": self.catalog_visibility,
            "Regular price": self.regular_price or self.price,
            "Sale price": self.sale_price,
            "Date sale price starts": starts and f"{starts}Z",
            "Date sale price ends": ends and f"{ends}Z",
            "In stock?": self.stock_status != "outofstock",
            "External URL": self.external_url,
            "Upsells": listed(f"id:{number}" for number in self.upsell_ids),
            **({"Images": self.image.src} if self.image else {}),
        }


class _Line(Shape):
    product_id: int = 0
    variation_id: int = 0
    sku: str | None = None
    total: float = 0


class _Order(_Thing):
    status: str
    date_created_gmt: datetime
    line_items: list[_Line]
    meta_data: list[dict[str, Any]] = []


class _Written(_Thing):
    refusal: str | None = Field(None, validation_alias=AliasPath("error", "message"))


class _Batch(Shape):
    update: list[_Written]


@dataclass(frozen=True)
class WooStorefront(Storefront):
    site: Site

    def probe(self) -> Answer:
        answer = self.site.get(f"{STORE}/products", per_page=1, page=1)
        answer.parsed(list[_StoreProduct])
        return answer

    def products(self, problems: list[str]) -> Table:
        path, paths = f"{STORE}/products", _category_paths(self.site, STORE)
        products = _all(
            self.site, path, _StoreProduct, catalog_visibility="visible", **OLDEST_FIRST
        )
        by_id: dict[int, _StoreProduct] = {}
        if any(product.variations for product in products):
            variations = _all(self.site, path, _StoreProduct, type="variation", **OLDEST_FIRST)
            by_id = {variation.id: variation for variation in variations}
        rows = []
        for product in products:
            rows.append(product.cells(paths))
            # A variation names its options by their slugs.
            names = {(a.name, t.slug): t.name for a in product.attributes for t in a.terms}
            for variation in product.variations:
                if own := by_id.get(variation.id) or self._one(variation.id):
                    chosen = [(a.name, a.value or "") for a in variation.attributes]
                    options = _options((pair[0], names.get(pair, pair[1])) for pair in chosen)
                    rows.append(own.cells({}) | options | _child_of(product))
        return _table(rows, self.site)

    def _one(self, number: int) -> _StoreProduct | None:
        answer = unless([404], lambda: self.site.get(f"{STORE}/products/{number}"))
        return answer.parsed(_StoreProduct) if answer else None


def has_credentials(address: str) -> bool:
    """Whether there is a key, and it is not said to be another shop's."""
    home = secret(HOME).rpartition("//")[2].partition("/")[0].lower()
    here = home in ("", httpx.URL(address).netloc.decode())
    return bool(secret(KEY) and secret(SECRET) and here)


def answers_at(address: str) -> bool:
    """Whether a REST API is there, as asked without credentials."""
    try:
        Site(address).get(f"{REST}/products", per_page=1)
    except StatusError as error:
        return error.status == 401
    return False


@dataclass(frozen=True)
class WooAdmin(Admin):
    site: Site
    batch = 50  # of the 100 allowed, which a small host takes too long over

    @classmethod
    def connect(cls, address: str) -> Self:
        pair = base64.b64encode(f"{secret(KEY)}:{secret(SECRET)}".encode()).decode()
        remedy = f"check {CREDENTIALS}, and that the key may read and write"
        return cls(Site(address, {"authorization": f"Basic {pair}"}, remedy))

    def products(self, problems: list[str]) -> Table:
        rows, paths = [], _category_paths(self.site, REST)
        for product in _all(self.site, f"{REST}/products", _RestProduct, **OLDEST_FIRST):
            rows.append(product.cells(paths))
            if product.variations or product.type == "variable":
                path = f"{REST}/products/{product.id}/variations"
                for variation in _all(self.site, path, _RestProduct, **OLDEST_FIRST):
                    # The API gives a variation with no SKU its parent's.
                    sku = {"SKU": None} if variation.sku == product.sku else {}
                    rows.append(variation.cells({}) | sku | _child_of(product))
        return _table(rows, self.site)

    def orders(self, since: datetime | None, problems: list[str]) -> Iterator[Order]:
        query = {"_fields": ",".join(_Order.model_fields)}  # and so nothing about customers
        if since:
            query |= {"modified_after": f"{since:%Y-%m-%dT%H:%M:%S}", "dates_are_gmt": "true"}
        try:
            for page, _ in _pages(self.site, f"{REST}/orders", _Order, **query):
                yield from map(_order, page)
        except StatusError as error:
            if error.status not in (401, 403):
                raise
            problems.append("no orders were read, as the key's user may not see them")

    def links(self) -> list[Product]:
        query = {"_fields": ",".join(_Linked.model_fields), **OLDEST_FIRST}
        found = []
        for product in _all(self.site, f"{REST}/products", _Linked, **query):
            key, links = f"id:{product.id}", tuple(f"id:{n}" for n in product.upsell_ids)
            found.append(Product(key, (product.sku or "").strip() or key, links))
            # An upsell can be a variation.
            found += [Product(f"id:{n}", f"id:{n}", writable=False) for n in product.variations]
        return found

    def write(self, rewrites: Sequence[Rewrite]) -> dict[str, str]:
        def number(product: Product) -> int:
            return int(product.id.removeprefix("id:"))

        update = [
            {"id": number(rewrite.product), "upsell_ids": list(map(number, rewrite.links))}
            for rewrite in rewrites
        ]
        answer = self.site.post(f"{REST}/products/batch", json={"update": update})
        results = {f"id:{done.id}": done.refusal for done in answer.parsed(_Batch).update}
        causes = {r.product.id: results.get(r.product.id, "it was not confirmed") for r in rewrites}
        return {product: cause for product, cause in causes.items() if cause}


def _pages(
    site: Site, path: str, kind: type[Thing], **query: Any
) -> Iterator[tuple[list[Thing], str]]:
    """Each page, with how many things the shop then said that there are."""
    seen: set[int] = set()
    for number in count(1):
        answer = site.get(path, per_page=PAGE, page=number, **query)
        page = answer.parsed(list[kind])  # type: ignore[valid-type]
        fresh: list[Thing] = [thing for thing in page if thing.id not in seen]  # type: ignore[attr-defined]
        seen.update(thing.id for thing in fresh)
        yield fresh, answer.headers.get("x-wp-total", "")
        pages = answer.headers.get("x-wp-totalpages", "")
        if not fresh or (number >= int(pages) if pages.isdecimal() else len(page) < PAGE):
            return


def _all(site: Site, path: str, kind: type[Thing], **query: Any) -> list[Thing]:
    """A deletion moves the later things up a page, so a list that changed is read again."""

    def attempt() -> list[Thing]:
        try:
            pages = list(_pages(site, path, kind, **query))
        except TransientError as error:  # it has had its tries
            raise ShopError(str(error)) from None
        things, total = [thing for page, _ in pages for thing in page], pages[0][1]
        if total.isdecimal() and (len(things) < int(total) or pages[-1][1] != total):
            raise TransientError(f"{site.address}{path} listed {len(things)} of {total} entries")
        return things

    return persistently(attempt)


def _category_paths(site: Site, api: str) -> dict[int, str]:
    """A product names only its own categories, and their parents say who wears it."""
    path = f"{api}/products/categories"
    pages = unless([400, 404], lambda: list(_pages(site, path, _Category))) or []
    categories = {category.id: category for page, _ in pages for category in page}
    paths = {}
    for number in categories:
        line = [number]
        while (parent := categories[line[0]].parent) in categories and parent not in line:
            line.insert(0, parent)
        paths[number] = " > ".join(categories[step].name for step in line)
    return paths


def _order(order: _Order) -> Order:
    marks = {mark.get("key"): mark.get("value") for mark in order.meta_data}
    visitor = marks.get(VISITOR_MARK)
    lines = order.line_items
    return Order(
        str(order.id),
        order.date_created_gmt.replace(tzinfo=UTC).timestamp(),
        sum(line.total for line in lines),
        visitor if isinstance(visitor, str) else None,
        [[f"id:{line.variation_id}", line.sku or "", f"id:{line.product_id}"] for line in lines],
        void=order.status not in SOLD,
    )


def _child_of(product: _Thing) -> Cells:
    return {"Type": "variation", "Parent": f"id:{product.id}"}


def _options(options: Iterable[tuple[str, str]]) -> Cells:
    return {
        f"Attribute {number} {part}": html.unescape(text)
        for number, option in enumerate(options, 1)
        for part, text in zip(("name", "value(s)"), option, strict=True)
    }


def _table(rows: list[Cells], site: Site) -> Table:
    return Table(from_records(rows), site.address, Path(), typed=True)
