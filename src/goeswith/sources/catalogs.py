"""Recognise what the user handed over, and read it as a catalogue."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from goeswith.catalog.schema import Catalog
from goeswith.catalog.tables import Table, TableSource, key, read_table
from goeswith.errors import GoeswithError
from goeswith.platforms import merchant, shopify, woocommerce
from goeswith.sources import folder, plain, research
from goeswith.sources.outfits import read_outfits

HEADERS = plain.HEADERS | shopify.HEADERS | woocommerce.HEADERS | merchant.HEADERS
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx")


def read_catalog(source: TableSource, columns: Mapping[str, str] | None = None) -> Catalog:
    """Read a table, a shop's export, a research set or a folder of photos. No photo is opened."""
    path = Path(source).expanduser() if isinstance(source, str | Path) else None
    if path and path.is_dir():
        catalog = _from_folder(path, columns or {})
    elif path and path.is_file() and merchant.is_xml(path):
        problems: list[str] = []
        catalog = _from_table(merchant.read_xml(path, problems), {}, problems, feed=True)
    else:
        catalog = _from_file(source, columns or {})
    if catalog.items.is_empty():
        raise GoeswithError(f"{path or 'The table'} holds no items: export the catalogue again.")
    return catalog


def _from_file(source: TableSource, columns: Mapping[str, str]) -> Catalog:
    problems: list[str] = []
    table = read_table(source, HEADERS | set(map(key, columns.values())), problems)
    return _from_table(table, columns, problems)


def _from_table(
    table: Table, columns: Mapping[str, str], problems: list[str], *, feed: bool = False
) -> Catalog:
    source: pl.DataFrame | None = None
    if not columns and woocommerce.is_translated(table):
        raise GoeswithError(
            f"{table.name} is a WooCommerce export with translated headers: set your language to "
            "English under Users > Profile, and export it again."
        )
    if not columns and shopify.recognises(table):
        name, items, source = "Shopify", shopify.read(table, problems), table.raw
        if not table.whole:  # importing it without those rows would delete their variants
            source = None
            problems.append(f"no import file can be made until {table.name} is mended")
    elif not columns and woocommerce.recognises(table):
        name, items, source = "WooCommerce", woocommerce.read(table, problems), table.raw
    elif not columns and (feed or merchant.recognises(table)):
        name, items = "Google Merchant", merchant.read(table, problems)
    elif shopify.is_orders(table):
        raise GoeswithError(f"{table.name} holds orders, not products: give it as the outfits.")
    else:
        name, items = "table", plain.read(table, columns)
    items = plain.standardise(items, table.folder, problems, typed=table.typed)
    return Catalog(items, name, problems, source=source)


def _from_folder(path: Path, columns: Mapping[str, str]) -> Catalog:
    def table(stem: str) -> Path | None:
        return next((p for s in TABLE_SUFFIXES if (p := path / f"{stem}{s}").is_file()), None)

    if reader := research.recognise(path):
        catalog = reader(path)
    elif items := table("items"):
        catalog = _from_file(items, columns)
    else:
        catalog = Catalog(folder.read(path), "photos")
    catalog = replace(catalog, items=plain.standardise(catalog.items, path, catalog.problems))
    if catalog.outfits is None and (outfits := table("outfits")):
        return replace(catalog, outfits=read_outfits(outfits, catalog.items))
    return catalog
