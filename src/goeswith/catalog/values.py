"""Read prices, yes-or-no cells and HTML as people write them."""

import html
import re
import unicodedata

import polars as pl

from goeswith.errors import GoeswithError

YES = {
    "true", "yes", "y", "t", "x", "in stock", "instock", "available", "preorder", "backorder",
    "wahr", "ja", "vrai", "oui", "verdadero", "sí", "si", "vero", "sim", "waar", "active",
}  # fmt: skip
NO = {
    "false", "no", "n", "f", "out of stock", "outofstock", "sold out", "soldout", "unavailable",
    "falsch", "nein", "faux", "non", "falso", "não", "onwaar", "nee", "draft", "archived",
    "discontinued",
}  # fmt: skip
BLANK = {"n/a", "na", "null", "none", "nan", "-", "–", "—", "#n/a"}
NUMBER = re.compile(r"[^\d\-−(#]*?((?<![^\W\d])[.,]\d+|\d(?:[\d.,'’\s]*\d)?)\D*")
SCIENTIFIC = re.compile(r"\d([.,]\d+)?[eE][+-]?\d\d?")
WELL_FORMED = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?"),
}


def numbers(column: pl.Series, problems: list[str], *, typed: bool = False) -> pl.Series:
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
            problems.append(f"the {column.name} {cell!r} is not an amount, so it was left blank")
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
    try:
        return float(cell.replace(",", ".").lstrip("'")) > 0
    except ValueError:
        return None


def flags(column: pl.Series) -> pl.Series:
    """A yes-or-no column, in which a blank means yes."""
    meanings = {c: flag(c) for c in column.drop_nulls().unique() if c.casefold() not in BLANK}
    for cell, meaning in meanings.items():
        if meaning is None:
            raise GoeswithError(f"Cannot tell whether {column.name} {cell!r} means yes or no: "
                                "write true or false.")  # fmt: skip
    return column.replace_strict(meanings, default=True, return_dtype=pl.Boolean).cast(pl.Boolean)


def plain_text(markup: pl.Expr) -> pl.Expr:
    stripped = markup.str.replace_all(r"(?is)<style.*?</style>|<script.*?</script>|<[^>]*>", " ")
    unescaped = stripped.map_elements(html.unescape, return_dtype=pl.String)
    return unescaped.str.replace_all(r"(\s|\\n)+", " ").str.strip_chars()
