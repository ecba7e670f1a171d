"""Collapse a shop's size variants into colourways, which are goeswith's items."""

import re
from functools import cache
from typing import NamedTuple

import polars as pl

from goeswith.catalog import sizes
from goeswith.catalog.prices import lasting_offer
from goeswith.catalog.vocabulary import Vocabulary

# What shops call each option that goeswith reads. The first that fits a name decides.
OPTIONS = {
    "color": r"colou?r|farbe|couleur|kleur|färg|farve|farge|kolor|barva|väri|renk|цвет|颜色|"
    r"カラー|색상|^cor\b|^色\b",
    "size": r"size|gr(ö|oe|o)(ß|ss)e|taille|pointure|\btalla|talle\b|tamaño|taglia|misura|tamanho|"
    r"maat|storlek|størrelse|koko\b|rozmiar|velikost|beden|размер|розмір|"
    r"尺码|尺寸|サイズ|사이즈|^waist$|^band$|^cup$|bundweite",
    "pattern": r"pattern|print|design|muster|moti[fv]|imprimé|estampa|fantasia|dessin|mönster|"
    r"wzór|узор|принт|柄|图案",
    "material": r"materi[ae]a?l|fabric|cloth\b|metal|stoff|mati[eè]re|tissu|tejido|tela\b|tessuto|"
    r"tecido|материал|ткань|素材|材质|소재",
    "gender": r"gender|\bsex[eo]?\b|geschlecht|genre|g[eéê]nero|genere|geslacht|płeć|"
    r"^пол$|性别|性別",
    "age": r"\bage\b|\balter|âge|\bedad|\betà|\bidade|leeftijd|возраст",
}
NO_SIZE = r"initial|letter|length|monogram"  # though an option so named may have the value M
DISTINGUISHING = ("pattern", "material", "gender", "age")  # beside the colour


class Option(NamedTuple):
    name: pl.Expr
    value: pl.Expr


def option_columns(rows: pl.DataFrame, options: list[Option]) -> pl.DataFrame:
    """A column for each of `OPTIONS`, with the value of whichever option means it."""
    found: dict[str, list[pl.Series]] = {role: [] for role in OPTIONS}
    for option in options:
        given = rows.with_columns(_name=option.name, _value=option.value).select("_name", "_value")
        pairs = given.drop_nulls().unique()
        roles = pl.Series("role", [_role(*pair) for pair in pairs.rows()], pl.String)
        given = given.join(pairs.hstack([roles]), given.columns, "left", maintain_order="left")
        for role, values in found.items():
            values.append(given.select(pl.when(role=role).then("_value")).to_series())
    blank = pl.repeat(None, rows.height, dtype=pl.String, eager=True)
    columns = {role: pl.coalesce(blank, *values) for role, values in found.items()}
    # A band and a cup make one size.
    size = pl.concat_str(blank, *found["size"], separator=" ", ignore_nulls=True).replace("", None)
    return pl.select(values.alias(role) for role, values in (columns | {"size": size}).items())


def _role(name: str, value: str) -> str | None:
    role = _named_role(name)
    if role == "age" and re.search(r"\d", value):
        return "size"  # "4-5 years"
    if role or re.search(NO_SIZE, name, re.IGNORECASE):
        return role
    # An option called "Style" or "Title" is known by its values.
    word = re.sub(r"['’]s$", "", value, flags=re.IGNORECASE)
    if _vocabulary().canonical("gender", word) or _vocabulary().canonical("age", word):
        return "gender"
    is_size = re.fullmatch(r"(?i)((\d?x+|extra)[ -]?)?(s|m|l|small|medium|large)", value)
    return "size" if is_size else None


def _named_role(name: str) -> str | None:
    return next((role for role, names in OPTIONS.items() if re.search(names, name.lower())), None)


@cache
def _vocabulary() -> Vocabulary:
    return Vocabulary()


def colourways(variants: pl.DataFrame) -> pl.DataFrame:
    """One item for each `group` and `color`, named `group/color`.

    Where its variants differ in pattern, material, gender or age, there is an item for each,
    named `group/color/pattern`. An item is in stock if any size is, and costs what its cheapest
    available size does. `_names` holds its variants' names, by which orders refer to it,
    and `_variants` those that can be put in a cart.
    """
    shade = ["group", pl.col("color").str.to_lowercase()]
    marks = [
        pl.when(pl.col(name).str.to_lowercase().drop_nulls().n_unique().over(shade) > 1).then(name)
        for name in DISTINGUISHING
        if name in variants.columns
    ]
    plain = pl.concat_str("group", "color", separator="/", ignore_nulls=True)
    variants = variants.with_columns(
        id=pl.concat_str(plain, *marks, separator="/", ignore_nulls=True),
        size=pl.col("size") if "size" in variants.columns else pl.lit(None, pl.String),
    )
    # Outfits may know a divided colourway by its plain name.
    variants = variants.with_columns(
        _names=pl.concat_list("_names", pl.when(plain != pl.col("id")).then(plain))
    )
    price, in_stock = pl.col("price"), pl.col("in_stock")
    merging = [
        in_stock.any(),
        pl.coalesce(price.filter(in_stock).min(), price.min()),
        pl.col("_names").explode().drop_nulls().unique(maintain_order=True),
    ]
    if "_variant_id" in variants.columns and variants["_variant_id"].is_not_null().any():
        offer = pl.struct("size", "price", "in_stock", id="_variant_id", url="_variant_url")
        variants = variants.with_columns(_variants=pl.when(pl.col("_variant_id") != "").then(offer))
        merging.append(pl.col("_variants").drop_nulls())
    variants = variants.drop("_variant_id", "_variant_url", strict=False)
    if "_prices" in variants.columns:
        dated, buyable = pl.col("_prices").is_not_null(), in_stock | ~in_stock.any()
        variants = variants.with_columns(
            _offers=pl.coalesce("_prices", pl.concat_list(lasting_offer()))
        )
        offers = pl.col("_offers").filter(buyable).explode().unique(maintain_order=True)
        merging += [offers.alias("_prices"), (dated & buyable).any().alias("_dated")]
    variants = _with_size_runs(
        variants.with_columns(_key=pl.col("id").str.to_lowercase()), ["group", "_key"]
    )
    own = ("group", "_key", "price", "in_stock", "_names", "_prices", "_offers", "_variants")
    merged = variants.group_by("group", "_key", maintain_order=True).agg(
        pl.exclude(own).first(ignore_nulls=True), *merging
    )
    if "_prices" in merged.columns:
        merged = merged.with_columns(pl.when("_dated").then("_prices")).drop("_dated")
    return merged.drop("_key")


def with_sizes_merged(items: pl.DataFrame) -> pl.DataFrame:
    """A table's rows that repeat an id, each with another size, as one item."""
    size, in_stock = pl.col("size"), pl.col("in_stock")
    if items["size"].is_null().all() or items["id"].is_unique().all():
        return items
    alike = pl.all_horizontal(pl.col("title", "color").drop_nulls().n_unique() < 2)
    run = alike & (pl.len() > 1) & (size.drop_nulls().n_unique() == pl.len())
    items = items.with_columns(_run=run.over("id"))
    runs = _with_size_runs(items.filter("_run"), ["id"])
    runs = runs.sort(~in_stock, maintain_order=True).unique("id", keep="first")
    kept = items.filter(~pl.col("_run") | pl.col("id").is_first_distinct())
    return kept.update(runs, on="id", maintain_order="left").drop("_run")


def _with_size_runs(variants: pl.DataFrame, item: list[str]) -> pl.DataFrame:
    """Each variant with all its item's sizes, and those of them that no variant has in stock."""
    listed = {
        cell: sizes.SEPARATOR.join(sizes.labels(cell))
        for cell in variants["size"].drop_nulls().unique()
    }
    label = pl.col("size").replace(listed).replace("", None).str.split(sizes.SEPARATOR)
    stock = variants.select(*item, "in_stock", label).explode("size").drop_nulls("size")
    stock = stock.group_by(*item, "size", maintain_order=True).agg(pl.col("in_stock").any())
    runs = stock.group_by(item).agg(
        "size", sold_out_sizes=pl.col("size").filter(~pl.col("in_stock"))
    )
    joined = pl.col("size", "sold_out_sizes").list.join(sizes.SEPARATOR).replace("", None)
    variants = variants.drop("size", "sold_out_sizes", strict=False)
    return variants.join(runs.with_columns(joined), item, "left", maintain_order="left")
