"""Read Shopify's product export, under either set of headers, and its order export."""

import polars as pl

from goeswith.catalog.schema import Outfit
from goeswith.catalog.tables import Table, first_of, key
from goeswith.catalog.values import flags, numbers, plain_text
from goeswith.catalog.variants import colour_option, colourways

HANDLES = ("handle", "url_handle")
COMPLEMENTARY = (
    "Complementary products (product.metafields."
    "shopify--discovery--product_recommendation.complementary_products)"
)
HEADERS = {*HANDLES, "vendor", "option1_name", "variant_sku", "lineitem_name", "lineitem_sku"}
MARKS = {"option1_name", "option1_value", "body_html", "variant_price", "variant_sku", "image_src"}
MAX_BASKET = 6  # a larger order is a restock or a family's, not an outfit


def recognises(table: Table) -> bool:
    keys = set(table.keys)
    return "url_handle" in keys or ("handle" in keys and bool(MARKS & keys))


def is_orders(table: Table) -> bool:
    return "name" in table.keys and bool({"lineitem_name", "lineitem_sku"} & set(table.keys))


def complementary_column(table: Table) -> str | None:
    """The header of the complementary products, whose label varies with the shop's language."""
    ending = key(COMPLEMENTARY).removeprefix("complementary_products_")
    return next((name for name in table.raw.columns if key(name).endswith(ending)), None)


def read(table: Table, problems: list[str]) -> pl.DataFrame:
    rows = table.cells()
    rows = rows.with_columns(handle=first_of(rows, *HANDLES))
    if nameless := rows["handle"].null_count():
        problems.append(f"{nameless} rows of {table.name} have no handle and were left out")
    rows = rows.drop_nulls("handle")

    def cell(*names: str) -> pl.Expr:
        return first_of(rows, *names)

    def product(*names: str) -> pl.Expr:
        """A field that stands on the product's first row alone."""
        return cell(*names).first(ignore_nulls=True).over("handle")

    def metafield(name: str) -> pl.Expr:
        return product(*(c for c in rows.columns if c.endswith(f"metafields_shopify_{name}")))

    options = [(product(f"option{n}_name"), cell(f"option{n}_value")) for n in (1, 2, 3)]
    values = pl.concat_str([value for _, value in options], separator=" / ", ignore_nulls=True)
    quantity = cell("variant_inventory_qty", "inventory_quantity").str.strip_prefix("'")
    policy = cell("variant_inventory_policy", "continue_selling_when_out_of_stock")
    untracked = pl.lit(False)
    if {"variant_inventory_tracker", "inventory_tracker"} & set(rows.columns):
        untracked = cell("variant_inventory_tracker", "inventory_tracker").is_null()
    sku, price = cell("variant_sku", "sku").str.strip_prefix("'"), cell("variant_price", "price")
    taxonomy = product("product_category", "google_shopping_google_product_category")
    variants = rows.select(
        group="handle",
        title=product("title"),
        description=product("body_html", "description"),
        category=pl.concat_str(taxonomy, product("type"), separator=" > ", ignore_nulls=True),
        tags=product("tags"),
        color=colour_option(rows, options),
        material=metafield("fabric"),
        brand=product("vendor"),
        gender=pl.coalesce(product("google_shopping_gender"), metafield("target_gender")),
        age=pl.coalesce(product("google_shopping_age_group"), metafield("age_group")),
        url="/products/" + pl.col("handle"),
        image=cell("variant_image", "variant_image_url"),
        price=price,
        in_stock=untracked
        | policy.str.to_lowercase().is_in(["continue", "true"]).fill_null(False)
        | (quantity.str.replace(",", ".").cast(pl.Float64, strict=False) > 0).fill_null(True),
        published=product("published", "published_on_online_store"),
        cost=cell("cost_per_item"),
        _active=product("status").str.to_lowercase().fill_null("active") == "active",
        _cover=product("image_src", "product_image_url"),
        _names=pl.concat_list(sku, product("title") + " - " + values),
        # Rows after a product's first are variants, or only more images.
        _variant=pl.col("handle").is_first_distinct()
        | (values != "")
        | pl.coalesce(sku, price).is_not_null(),
    ).filter("_variant")
    variants = variants.with_columns(
        numbers(variants["price"], problems, typed=table.typed),
        published=flags(variants["published"]) & pl.col("_active"),
    )
    items = colourways(variants).with_columns(
        plain_text(pl.col("description")),
        pl.col("category").replace("", None),
        image=pl.coalesce("image", "_cover"),
    )
    return items.drop("_active", "_cover", "_variant")


def linked_outfits(table: Table) -> list[Outfit]:
    """Each product with each of its complementary products, by handle."""
    column = complementary_column(table)
    if column is None:
        return []
    cells = table.cells()
    links = cells.select(first_of(cells, *HANDLES), key(column)).drop_nulls().rows()
    return [(handle, other) for handle, cell in links for other in handles_in(cell)]


def handles_in(cell: str | None) -> list[str]:
    return (cell or "").replace(";", " ").replace(",", " ").split()


def order_outfits(table: Table, known: set[str]) -> list[Outfit]:
    """Each order's line items, by SKU or else by name. Nothing about the customer is read."""
    cells = table.cells()
    sku = first_of(cells, "lineitem_sku").str.strip_prefix("'")
    lines = cells.select(
        "name",
        item=pl.when(sku.is_in(known)).then(sku).otherwise(first_of(cells, "lineitem_name")),
        cancelled=first_of(cells, "cancelled_at").is_not_null(),
    ).drop_nulls()
    baskets = lines.group_by("name", maintain_order=True).agg("item", pl.col("cancelled").any())
    orders = baskets.filter(~pl.col("cancelled"))["item"].to_list()
    return [tuple(order) for order in orders if 1 < len(set(order)) <= MAX_BASKET]
