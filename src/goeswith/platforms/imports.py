"""Files that Shopify and WooCommerce import. Links that the shop already has stay first."""

from collections.abc import Callable

import polars as pl

from goeswith.catalog.tables import Table, first_of
from goeswith.platforms import shopify, woocommerce

Links = dict[str, list[str]]  # a product's partners, all by the platform's own names
SHOPIFY_LIMIT = 10


def for_shopify(source: Table, links: Links, k: int, replace: bool) -> pl.DataFrame:
    """The shop's own export with one column filled: an import without the rest drops variants."""
    cells = source.cells()
    handles = cells.select(first_of(cells, *shopify.HANDLES)).to_series()
    column = shopify.complementary_column(source) or shopify.COMPLEMENTARY
    before = source.raw[column] if column in source.raw.columns else [None] * len(handles)
    products, filled = set(handles), []
    for handle, first, cell in zip(handles, handles.is_first_distinct(), before, strict=True):
        kept = [] if replace else shopify.handles_in(cell)
        merged = _merged(
            kept, [h for h in links.get(handle, []) if h in products], min(k, SHOPIFY_LIMIT)
        )
        filled.append("; ".join(merged) if first and merged != kept else cell)
    return source.raw.with_columns(pl.Series(column, filled, pl.String))


def for_woocommerce(source: Table, links: Links, k: int, replace: bool) -> pl.DataFrame:
    """Each product's ID, SKU and upsells, which show on its page. An import changes no more."""
    cells = source.cells()
    rows = cells.select(
        ID=woocommerce.numbers_of(cells),
        SKU=first_of(cells, "sku"),
        reference=woocommerce.references(cells),
        before=first_of(cells, "upsells"),
    )
    sku_of = {f"id:{number}": sku for number, sku in rows.select("ID", "SKU").drop_nulls().rows()}
    products, filled = set(rows["reference"]), []
    rows = rows.filter(pl.col("reference").is_in(list(links))).unique(
        "reference", maintain_order=True
    )
    for reference, cell in rows.select("reference", "before").rows():
        kept = [] if replace else [sku_of.get(r, r) for r in woocommerce.references_in(cell)]
        merged = _merged(kept, [r for r in links[reference] if r in products], k)
        filled.append(", ".join(name.replace(",", "\\,") for name in merged))
    return rows.select("ID", "SKU", Upsells=pl.Series(filled, dtype=pl.String))


def _merged(kept: list[str], found: list[str], limit: int) -> list[str]:
    return list(dict.fromkeys(kept + found))[: max(limit, len(kept))]


WRITERS: dict[str, Callable[[Table, Links, int, bool], pl.DataFrame]] = {
    "shopify": for_shopify,
    "woocommerce": for_woocommerce,
}
