"""Text and tables that are safe to print."""

import re

Grid = list[list[str]]  # the first row is the header
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def plain(text: str) -> str:
    """A user's text with nothing in it that a terminal would obey."""
    return CONTROL.sub(" ", text)


def as_text(grid: Grid) -> str:
    """The rows in aligned columns, a line each. Polars lays out a whole catalogue in a moment."""
    import polars as pl

    header, *rows = ([plain(cell) for cell in row] for row in grid)
    table = pl.DataFrame(rows, dict.fromkeys(header, pl.String), orient="row")
    with pl.Config(
        tbl_formatting="NOTHING",
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=-1,
        fmt_str_lengths=10_000,
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
    ):
        return "\n".join(line[1:].rstrip() for line in str(table).split("\n"))
