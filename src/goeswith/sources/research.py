"""Read the public research sets in their published layouts."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from goeswith.catalog.schema import Catalog, Outfit, Splits
from goeswith.catalog.tables import first_of, from_records, read_table, read_text
from goeswith.catalog.vocabulary import Vocabulary
from goeswith.errors import GoeswithError
from goeswith.sources import polyvore

PARTS = ("train", "valid", "test")
GECO_PARTS = {"train": "train", "val": "valid", "dev": "valid", "tes": "test"}  # by file name
MANGO_SLOTS = {
    "Footwear": "shoes", "Bags": "bag", "Accessories": "accessory", "Tops": "top",
    "Bottoms": "bottom", "Dresses and jumpsuits": "dress", "Outerwear": "outerwear",
}  # fmt: skip
MANGO_FABRICS = {"J": "denim", "K": "jersey", "L": "leather", "O": "faux leather", "T": "knit"}


def recognise(folder: Path) -> Callable[[Path], Catalog] | None:
    layouts: dict[str, Callable[[Path], Catalog]] = {
        "dataset/product_data.csv": _mango,
        "train_ijk_shuffled_811.txt": _fashionvc_triplets,
        "gnd_top_bottom_pairs.csv": _fashionvc_pairs,
        "data/exp_id/train_ijk_shuffled_811.txt": partial(
            _fashionvc_triplets, texts_in="data_process/processed_text", triplets_in="data/exp_id"
        ),
        polyvore.MARYLAND: polyvore.read_maryland,
    }
    if polyvore.is_outfits(folder):
        return polyvore.read_outfits
    found = next((reader for name, reader in layouts.items() if (folder / name).exists()), None)
    return found or (
        _geco if (folder / "img").is_dir() and any(folder.glob("files/*.csv")) else None
    )


def _mango(folder: Path) -> Catalog:
    def table(name: str, *needed: str) -> pl.DataFrame:
        cells = read_table(folder / name, {"cod_modelo_color"}).cells()
        if missing := {"cod_modelo_color", *needed} - set(cells.columns):
            raise GoeswithError(f"{name} lacks {min(missing)}: use the file as it was published.")
        return cells.rename({"cod_modelo_color": "id"})

    levels = ("des_product_family", "des_product_aggregated_family", "des_product_category")
    products = table("dataset/product_data.csv", *levels, "des_product_type", "des_filename")
    vocabulary = Vocabulary()
    # The English colour is a broad family, in which black is grey; the Spanish one is exact.
    spanish = first_of(products, "des_color_specification_esp")
    exact = spanish.map_elements(lambda name: [*vocabulary.find("color", name), None][0], pl.String)
    color = pl.coalesce(exact, first_of(products, "des_agrup_color_eng").str.to_lowercase())
    fabric = first_of(products, "des_fabric").str.head(1)
    material = fabric.replace_strict(MANGO_FABRICS, default=None)
    kind = pl.col("des_product_type").str.to_lowercase()
    items = products.select(
        "id",
        title=pl.concat_str(color, material, kind, separator=" ", ignore_nulls=True),
        category=pl.concat_str(levels[1], levels[0], separator=" > "),
        slot=pl.coalesce(
            *(pl.col(level).replace_strict(MANGO_SLOTS, default=None) for level in levels),
            pl.lit("other"),
        ),
        color=color,
        material=material,
        gender=first_of(products, "des_sex"),
        age=first_of(products, "des_age"),
        group=pl.col("id").str.split("-").list.first(),
        image="images/" + pl.col("des_filename").str.split("/").list.last(),
    )
    if (folder / "shoots.csv").exists():
        items = items.join(table("shoots.csv"), on="id", how="left", maintain_order="left")
    members = table("dataset/outfit_data.csv", "cod_outfit")
    outfits = members.group_by("cod_outfit", maintain_order=True).agg("id")["id"].to_list()
    return Catalog(items, "Mango", outfits=[tuple(outfit) for outfit in outfits])


def _number(text: str) -> str:
    return text.strip().removesuffix(".0")


def _pair(top: str, bottom: str) -> Outfit:
    """Ids carry their side, since one product can stand on both."""
    return f"top/{_number(top)}", f"bottom/{_number(bottom)}"


def _lines(path: Path) -> list[str]:
    return read_text(path).replace("\r\n", "\n").rstrip("\n").split("\n")


def _side_item(folder: Path, item: str, photo: str, **text: str) -> dict[str, str | None]:
    image = photo if (folder / photo).parent.is_dir() else None
    return {"id": item, "slot": item.partition("/")[0], "image": image, **text}


def _splits(triplets: dict[str, list[tuple[Outfit, list[str]]]]) -> Splits:
    negatives: dict[Outfit, list[str]] = defaultdict(list)
    parts = {}
    for part in PARTS:
        rows = triplets[part]
        parts[part] = list(dict.fromkeys(pair for pair, _ in rows))
        for pair, rivals in rows if part == "test" else []:
            negatives[pair] += [f"bottom/{_number(rival)}" for rival in rivals]
    return Splits(**parts, negatives=dict(negatives))


def _with_splits(items: list[dict[str, str | None]], name: str, splits: Splits) -> Catalog:
    outfits = splits.train + splits.valid + splits.test
    return Catalog(from_records(items), name, outfits=outfits, splits=splits)


def _fashionvc_triplets(folder: Path, texts_in: str = "", triplets_in: str = "") -> Catalog:
    items = []
    for side in ("top", "bottom"):
        ids, texts = (_lines(folder / texts_in / f"{side}_{kind}.txt") for kind in ("id", "text"))
        if len(ids) != len(texts):
            raise GoeswithError(
                f"{side}_id.txt and {side}_text.txt differ in length: get both again."
            )
        for number, text in zip(map(_number, ids), texts, strict=True):
            item = f"{side}/{number}"
            items.append(_side_item(folder, item, f"{item}.jpg", title=text.strip()))

    def triplets(part: str) -> list[tuple[Outfit, list[str]]]:
        rows = map(str.split, _lines(folder / triplets_in / f"{part}_ijk_shuffled_811.txt"))
        return [(_pair(*row[:2]), row[2:]) for row in rows if len(row) > 1]

    return _with_splits(items, "FashionVC", _splits({part: triplets(part) for part in PARTS}))


def _fashionvc_pairs(folder: Path) -> Catalog:
    items = []
    for side in ("top", "bottom"):
        for line in filter(str.strip, _lines(folder / f"{side}.txt")):
            number, title, category, *_ = [*line.split("\t"), "", ""]
            item = f"{side}/{_number(number)}"
            items.append(_side_item(folder, item, f"{item}.jpg", title=title, category=category))
    rows = [line.split(",") for line in _lines(folder / "gnd_top_bottom_pairs.csv")]
    pairs = [_pair(*row[-2:]) for row in rows if len(row) > 1 and _number(row[-1]).isdigit()]
    return Catalog(from_records(items), "FashionVC", outfits=pairs)


def _geco(folder: Path) -> Catalog:
    triplets: dict[str, list[tuple[Outfit, list[str]]]] = defaultdict(list)
    for path in sorted(folder.glob("files/*.csv")):
        cells = read_table(path, {"tshirt", "positive_pant"}).cells()
        if {"tshirt", "positive_pant"} <= set(cells.columns):
            part = next((p for word, p in GECO_PARTS.items() if word in path.stem.lower()), "train")
            rows = cells.select("tshirt", "positive_pant", "^neg_\\d+$").rows()
            triplets[part] += [(_pair(*row[:2]), list(filter(None, row[2:]))) for row in rows]
    splits = _splits(triplets)
    named = [*splits.train, *splits.valid, *splits.test, *splits.negatives.values()]
    ids = dict.fromkeys(item for group in named for item in group)
    items = [_side_item(folder, item, f"img/{item.partition('/')[2]}.jpg") for item in ids]
    return _with_splits(items, "GeCo", splits)
