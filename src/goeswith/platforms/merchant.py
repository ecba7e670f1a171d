"""Read a Google Merchant feed: RSS, Atom or tab-separated."""

from pathlib import Path
from xml.etree import ElementTree

import polars as pl

from goeswith.catalog.tables import Table, first_of, from_records, read_text
from goeswith.catalog.values import flags, numbers, plain_text
from goeswith.catalog.variants import colourways
from goeswith.errors import GoeswithError

HEADERS = {"image_link", "item_group_id", "google_product_category"}
KEPT = ("material", "pattern", "brand", "gender", "condition")


def recognises(table: Table) -> bool:
    return {"id", "image_link"} <= set(table.keys) or {"id", "item_group_id"} <= set(table.keys)


def read_xml(path: Path) -> Table:
    try:
        # Python's parser fetches no external entity, and Expat limits their expansion.
        root = ElementTree.fromstring(read_text(path).lstrip())  # noqa: S314
    except ElementTree.ParseError as error:
        raise GoeswithError(f"{path.name} is not valid XML ({error}): export it again.") from None
    records = [
        # Direct children only, as shipping has a price of its own; the first of a name wins.
        {_name(field): field.text or field.get("href") for field in reversed(entry)}
        for entry in root.iter()
        if _name(entry) in {"item", "entry"}
    ]
    if not any("id" in record for record in records):
        raise GoeswithError(f"{path.name} has no items with a g:id: give a Google Merchant feed.")
    return Table(from_records(records), path.name, path.absolute().parent)


def read(table: Table, problems: list[str]) -> pl.DataFrame:
    cells = table.cells()
    if nameless := cells["id"].null_count():
        problems.append(f"{nameless} entries of {table.name} have no id and were left out")
    cells = cells.drop_nulls("id")
    problems += [
        f"{item}: this id is used more than once"
        for item in cells["id"].filter(cells["id"].is_duplicated()).unique(maintain_order=True)
    ]

    def cell(*names: str) -> pl.Expr:
        return first_of(cells, *names)

    sale = pl.when(cell("sale_price_effective_date").is_null()).then(cell("sale_price"))
    categories = [cell("google_product_category"), cell("product_type")]
    variants = cells.select(
        *(name for name in cells.columns if name in KEPT or name.startswith("custom_label")),
        group=cell("item_group_id", "id"),
        title=cell("title"),
        description=plain_text(cell("description", "summary")),
        category=pl.concat_str(categories, separator=" > ", ignore_nulls=True).replace("", None),
        color=cell("color", "colour"),
        age=cell("age_group"),
        url=cell("link"),
        image=cell("image_link"),
        price=pl.coalesce(sale, cell("price")),
        in_stock=cell("availability"),
        _names=pl.concat_list("id"),
    )
    variants = variants.with_columns(
        numbers(variants["price"], problems, typed=table.typed), flags(variants["in_stock"])
    )
    alone = pl.col("_names").list.first() == pl.col("group")
    return colourways(variants).with_columns(id=pl.when(alone).then("group").otherwise("id"))


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2].lower()
