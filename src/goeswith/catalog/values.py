"""Read amounts, yes-or-no cells and HTML as people write them."""

import html
import re
import unicodedata
from html.entities import html5

import polars as pl

from goeswith.catalog.tables import leave_out
from goeswith.errors import GoeswithError

YES = {
    "true", "yes", "y", "t", "x", "in stock", "instock", "available", "preorder", "backorder",
    "wahr", "ja", "vrai", "oui", "verdadero", "sí", "si", "vero", "sim", "waar", "active",
    "pre order", "back order", "onbackorder", "available for order", "limited availability",
    "low stock", "published", "publish", "да", "tak", "evet", "auf lager", "en stock", "disponible",
}  # fmt: skip
NO = {
    "false", "no", "n", "f", "out of stock", "outofstock", "sold out", "soldout", "unavailable",
    "falsch", "nein", "faux", "non", "falso", "não", "onwaar", "nee", "draft", "archived",
    "discontinued", "pending", "private", "unpublished", "нет", "nie", "nej", "ausverkauft",
    "épuisé", "agotado",
}  # fmt: skip
BLANK = {"n/a", "na", "null", "none", "nan", "-", "–", "—", "#n/a"}
NUMBER = re.compile(r"[^\d\-−(#]*?((?<![^\W\d])[.,]\d+|\d(?:[\d.,'’\s]*\d)?)\D*")
ENTITY = r"&(?:amp;)?(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,30};)"
QUANTITY = re.compile(r"'?([-+−]?)(\d[\d.,'’\s]*)")
SCIENTIFIC = re.compile(r"\d([.,]\d+)?[eE][+-]?\d\d?")
WELL_FORMED = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?"),
}


def numbers(column: pl.Series, *, typed: bool = False) -> pl.Series:
    """Amounts such as `29.50 USD` and `1.299,00 €`; null where a cell holds none.

    `1,299` is read by the decimal mark that the column's other cells show.
    """
    cells = column.drop_nulls().unique(maintain_order=True)
    digits = {cell: _digits(cell) for cell in cells if cell.casefold() not in BLANK}
    marks = {
        cell: [mark for mark, form in WELL_FORMED.items() if text and form.fullmatch(text)]
        for cell, text in digits.items()
    }
    shown = {fit[0] for fit in marks.values() if len(fit) == 1} or ({"."} if typed else set())
    amounts = {}
    for cell, text in digits.items():
        if not marks[cell]:
            continue
        if len(marks[cell]) > 1 and not text.isdecimal() and len(shown) != 1:
            raise GoeswithError(
                f"The {column.name} {cell!r} could hold thousands or decimals: "
                "write it with two decimals, or with no thousands separator."
            )
        mark = marks[cell][0] if len(marks[cell]) == 1 else min(shown, default=".")
        amounts[cell] = float(text.replace("." if mark == "," else ",", "").replace(",", "."))
    return column.replace_strict(amounts, default=None, return_dtype=pl.Float64).cast(pl.Float64)


def _digits(cell: str) -> str:
    """The cell's digits and marks, without its currency or spaces."""
    text = unicodedata.normalize("NFKC", cell)
    if SCIENTIFIC.fullmatch(text):
        return f"{float(text.replace(',', '.')):f}"
    found = NUMBER.fullmatch(text)
    return re.sub(r"['’\s]", "", found[1]) if found else ""


def flag(cell: str) -> bool | None:
    """Yes or no; a quantity counts as yes above zero."""
    word = cell.casefold().replace("_", " ").replace("-", " ").strip()
    if word in YES or word in NO:
        return word in YES
    text = unicodedata.normalize("NFKC", cell)
    if quantity := QUANTITY.fullmatch(_digits(text) if SCIENTIFIC.fullmatch(text) else text):
        return quantity[1] in "+" and bool(re.search("[1-9]", quantity[2]))
    return None


def is_blank(cell: pl.Expr) -> pl.Expr:
    return cell.is_null() | cell.str.to_lowercase().is_in(BLANK)


def with_flags(rows: pl.DataFrame, name: pl.Expr, problems: list[str]) -> pl.DataFrame:
    """Read `in_stock` and `published`, in which a blank means yes.

    A row in which either cannot be read is left out, and reported by its `name`.
    """
    faults: list[str] = []
    for column in ("in_stock", "published"):
        if rows.schema.get(column, pl.Boolean) == pl.Boolean:
            continue
        cell = pl.col(column).cast(pl.String)
        meanings = {text: flag(text) for text in rows.select(cell.drop_nulls().unique())[column]}
        meaning = is_blank(cell) | cell.replace_strict(
            meanings, default=None, return_dtype=pl.Boolean
        )
        faults += [
            f"{item}: cannot tell whether {column} {text!r} means yes or no: write true or false"
            for item, text in rows.filter(meaning.is_null()).select(name, cell).rows()
        ]
        rows = rows.with_columns(meaning.alias(column)).drop_nulls(column)
    leave_out(faults, rows.height, problems)
    return rows


def decoded(text: pl.Expr) -> pl.Expr:
    """With `&trade;` and `&amp;#39;` as the signs that they stand for. `R&D` stays."""

    def sign(found: re.Match[str]) -> str:
        known = found[1] in html5 or found[1].startswith("#")
        return html.unescape(f"&{found[1]}") if known else found[0].replace("&amp;", "&")

    def decode(cells: pl.Series) -> pl.Series:
        marked = cells.filter(cells.str.contains(ENTITY)).unique()
        return cells.replace(marked, [re.sub(ENTITY, sign, cell) for cell in marked])

    return text.map_batches(decode, pl.String, is_elementwise=True)


def plain_text(markup: pl.Expr) -> pl.Expr:
    stripped = markup.str.replace_all(r"(?is)<style.*?</style>|<script.*?</script>|<[^>]*>", " ")
    return decoded(stripped).str.replace_all(r"(\s|\\n)+", " ").str.strip_chars()
