"""Write the whole catalogue's partners, and measure how widely they spread."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.tables import Table
from goeswith.errors import GoeswithError
from goeswith.pipeline.state import State
from goeswith.platforms import imports
from goeswith.ranking.index import ItemIndex
from goeswith.ranking.related import pages
from goeswith.system.files import write_file

FORMATS = ("csv", "jsonl", "parquet", *imports.WRITERS)
FORMULA = r"^\s*[=+\-@]|^[\t\r]"


def export(
    state: State,
    path: Path,
    kind: str | None,
    eligible: NDArray[np.bool_],
    k: int,
    slots: list[str],
    spread: float,
    replace_links: bool,
) -> dict[str, Any]:
    index, kind = state.index, (kind or path.suffix.lstrip(".")).lower()
    if kind not in FORMATS:
        raise GoeswithError(f"There is no export format {kind!r}: use one of {', '.join(FORMATS)}.")
    if kind in imports.WRITERS and (
        state.reading.export is None or state.reading.format.lower() != kind
    ):
        raise GoeswithError(
            f"A {kind} file is made from the shop's own product export, and this store was not: "
            "run `goeswith update` with that export, or export csv."
        )
    picks = pages(index, eligible, k, slots, spread)
    table = _table(index, picks)
    with io.BytesIO() as draft:
        if kind == "parquet":
            table.write_parquet(draft)
        elif kind == "jsonl":
            table.write_ndjson(draft)
        elif kind == "csv":
            _as_text_cells(table).write_csv(draft, include_bom=True, float_precision=6)
        else:
            source = Table(
                pl.read_parquet(io.BytesIO(state.reading.export or b"")), "the export", Path()
            )
            links = imports.WRITERS[kind](source, _by_product(table, k), k, replace_links)
            links.select(pl.all().replace("", None)).write_csv(draft)
        write_file(path, draft.getvalue())
    return _coverage(index, picks, eligible & index.frame["slot"].is_in(slots).to_numpy())


def _table(index: ItemIndex, picks: pl.DataFrame) -> pl.DataFrame:
    own = index.frame.select("id", "group", "title")[picks["row"]]
    partner = index.frame.select("id", "group", "slot", "title", "price", "url")[picks["partner"]]
    ranks = picks.select(rank=pl.int_range(1, pl.len() + 1).over("row"))
    return (
        own.hstack(ranks)
        .hstack(partner.rename(lambda name: f"match_{name}"))
        .hstack(picks.select("score"))
    )


def _by_product(table: pl.DataFrame, k: int) -> dict[str, list[str]]:
    """Platforms link products, so a product's colourways take turns to name partners."""
    turns = table.sort("rank", maintain_order=True).group_by("group", maintain_order=True)
    return dict(turns.agg(pl.col("match_group").unique(maintain_order=True).head(k)).rows())


def _as_text_cells(table: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe keeps a spreadsheet from running a title as a formula."""
    text = pl.col(pl.String)
    return table.with_columns(
        pl.when(text.str.contains(FORMULA)).then("'" + text).otherwise(text).name.keep()
    )


def _coverage(index: ItemIndex, picks: pl.DataFrame, eligible: NDArray[np.bool_]) -> dict[str, Any]:
    shown = np.bincount(picks["partner"].to_numpy(), minlength=len(eligible))
    filled = picks["row"].n_unique()
    return {
        "pages": filled,
        "pages_without_partners": int(index.visible.sum()) - filled,
        "links": picks.height,
        "coverage": round(int(np.count_nonzero(shown)) / max(1, int(eligible.sum())), 4),
        "most_shown_share": round(int(shown.max()) / max(1, filled), 4),
    }
