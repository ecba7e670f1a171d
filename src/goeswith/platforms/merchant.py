"""Read a Google Merchant feed: RSS, Atom or tab-separated."""

import io
import re
from pathlib import Path
from xml.etree import ElementTree

import polars as pl

from goeswith.catalog.prices import sale_period, with_prices
from goeswith.catalog.tables import Table, first_of, from_records, read_bytes, read_text, suffix_of
from goeswith.catalog.values import plain_text, with_flags
from goeswith.catalog.variants import colourways
from goeswith.errors import GoeswithError

HEADERS = {"image_link", "item_group_id", "google_product_category"}
KEPT = ("material", "pattern", "brand", "gender", "size", "condition", "google_product_category")
# XML lacks these, but feeds hold them. Escaped, they are decoded with the rest of the text.
HTML_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)([A-Za-z]\w{1,30};)")


def recognises(table: Table) -> bool:
    return {"id", "image_link"} <= set(table.keys) or {"id", "item_group_id"} <= set(table.keys)


def is_xml(path: Path) -> bool:
    opening = read_bytes(path, first=64).removeprefix(b"\xef\xbb\xbf").lstrip()
    return suffix_of(path) in {".xml", ".rss", ".atom"} or opening.startswith(
        (b"<?xml", b"<rss", b"<feed")
    )


def read_xml(path: Path, problems: list[str]) -> Table:
    records = []
    try:
        # Python's parser fetches no external entity, and Expat limits their expansion.
        text = io.StringIO(HTML_ENTITY.sub(r"&amp;\1", read_text(path, problems).lstrip()))
        for _, element in ElementTree.iterparse(text):  # noqa: S314
            if _name(element) in {"item", "entry"}:
                records.append(_record(element))
                element.clear()
    except ElementTree.ParseError as error:
        raise GoeswithError(f"{path.name} is not valid XML ({error}): export it again.") from None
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

    categories = [cell("google_product_category"), cell("product_type")]
    variants = cells.select(
        *(name for name in cells.columns if name in KEPT or name.startswith("custom_label")),
        group=cell("item_group_id", "id"),
        title=cell("title"),
        description=cell("description", "summary"),
        category=pl.concat_str(categories, separator=" > ", ignore_nulls=True).replace("", None),
        color=cell("color", "colour"),
        age=cell("age_group"),
        url=cell("link"),
        image=cell("image_link"),
        price=cell("price"),
        in_stock=cell("availability"),
        _names=pl.concat_list("id"),
        _sale=cell("sale_price"),
        **sale_period(cell("sale_price_effective_date")),
    )
    name = pl.col("_names").list.first()
    variants = with_prices(with_flags(variants, name, problems), name, problems, typed=table.typed)
    alone = name == pl.col("group")
    return colourways(variants).with_columns(
        plain_text(pl.col("description")), id=pl.when(alone).then("group").otherwise("id")
    )


def _record(entry: ElementTree.Element) -> dict[str, str | None]:
    """Direct children only, as shipping has a price of its own. The first of a name wins."""
    fields = [(_name(field), field.text or field.get("href")) for field in entry]
    types = [text for name, text in fields if name == "product_type" and text]
    return dict(reversed(fields)) | ({"product_type": "; ".join(types)} if types else {})


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2].lower()
