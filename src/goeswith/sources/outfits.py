"""Read known outfits, and find the catalogue's items that they name."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from goeswith.catalog.schema import Outfit
from goeswith.catalog.slots import SLOTS
from goeswith.catalog.tables import Table, TableSource, read_table
from goeswith.errors import GoeswithError
from goeswith.platforms import shopify, woocommerce

OUTFIT_COLUMNS = ("outfit", "outfit_id", "look", "set_id", "cod_outfit")
ITEM_COLUMNS = ("item", "item_id", "id", "sku", "cod_modelo_color")
SLOT_COLUMNS = (*SLOTS, "tops", "bottoms", "dresses", "shoe", "bags", "accessories")
HEADERS = {*OUTFIT_COLUMNS, *ITEM_COLUMNS, *SLOT_COLUMNS} | shopify.HEADERS | woocommerce.HEADERS
MAX_OUTFIT_ITEMS = 50
UNLISTED = "(an ordered product)"
OutfitSource = TableSource | Sequence[Sequence[str]]


def read_outfits(source: OutfitSource, items: pl.DataFrame) -> list[Outfit]:
    """The outfits, by item id wherever the catalogue knows the name that they use."""
    names = names_of(items)
    if isinstance(source, list | tuple) and all(isinstance(o, list | tuple | set) for o in source):
        outfits = [tuple(map(str, outfit)) for outfit in source]
    else:
        table = read_table(source, HEADERS)
        if shopify.is_orders(table):
            # Free text in an order can name a customer, so what is not a product is not kept.
            orders = shopify.order_outfits(table, set(names))
            outfits = [tuple(n if n in names else UNLISTED for n in order) for order in orders]
        else:
            outfits = _from_table(table)
        if not any(outfits):
            raise GoeswithError(f"{table.name} holds no outfits: train without it.")
    resolved = [tuple(dict.fromkeys(names.get(name, name) for name in o)) for o in outfits]
    if (largest := max(map(len, resolved), default=0)) > MAX_OUTFIT_ITEMS:
        where = Path(source).name if isinstance(source, str | Path) else "the outfits"
        raise GoeswithError(
            f"One outfit in {where} has {largest} items, and the limit is {MAX_OUTFIT_ITEMS}: "
            "check that each outfit has an id of its own."
        )
    return resolved


def names_of(items: pl.DataFrame) -> dict[str, str]:
    """Every name that an item goes by: its id, its SKUs, and its style's handle or title."""
    names: dict[str, str] = {}
    if "_names" in items.columns:
        by_title = items.filter(pl.col("group").n_unique().over("title") == 1)
        names |= dict(by_title.select("title", "id").drop_nulls().reverse().rows())
        names |= dict(items.select("_names", "id").explode("_names").drop_nulls().reverse().rows())
    names |= dict(items.select("group", "id").reverse().rows())
    return names | {item: item for item in items["id"]}


def outfit_problems(outfits: Iterable[Outfit], ids: set[str]) -> list[str]:
    outfits = list(outfits)
    unknown = dict.fromkeys(item for outfit in outfits for item in outfit if item not in ids)
    if outfits and not any(len(ids.intersection(outfit)) > 1 for outfit in outfits):
        raise GoeswithError(
            f"No outfit holds two items of the catalogue (the first has {', '.join(outfits[0])}): "
            "use the catalogue's ids in the outfits."
        )
    return [f"{item}: an outfit names this item, but the catalogue lacks it" for item in unknown]


def _from_table(table: Table) -> list[Outfit]:
    for shop, links in ((shopify, "complementary products"), (woocommerce, "cross-sells")):
        if shop.recognises(table):
            if outfits := shop.linked_outfits(table):
                return list(outfits)
            raise GoeswithError(f"{table.name} holds no {links}: train without outfits.")
    cells = table.cells()
    outfit = next((name for name in OUTFIT_COLUMNS if name in cells.columns), None)
    item = next((name for name in ITEM_COLUMNS if name in cells.columns), None)
    if outfit and item:
        if blank := cells.filter(pl.col(outfit).is_null() & pl.col(item).is_not_null())[
            item
        ].to_list():
            raise GoeswithError(f"{blank[0]} in {table.name} has no outfit id: fill in every row.")
        members = cells.drop_nulls(item).group_by(outfit, maintain_order=True).agg(item)
        return [tuple(row) for row in members[item].to_list()]
    wide = [name for name in cells.columns if name.rstrip("_0123456789") in (*SLOT_COLUMNS, "item")]
    if len(wide) < 2:
        raise GoeswithError(
            f"{table.name} has the columns {', '.join(table.raw.columns[:12])}: an outfits table "
            "needs outfit and item, or a column for each slot, such as top and bottom."
        )
    return [tuple(filter(None, row)) for row in cells.select(wide).rows()]
