"""Divide outfits into training, validation and test, and write and read such a division."""

import logging
import re
from dataclasses import replace
from itertools import product
from numbers import Integral
from pathlib import Path

import numpy as np
import polars as pl

from goeswith.catalog.outfits import outfit_table
from goeswith.catalog.schema import Outfit, Splits
from goeswith.catalog.tables import read_table
from goeswith.errors import GoeswithError

log = logging.getLogger("goeswith")
PARTS = ("train", "valid", "test")
SHARES = re.compile(r"(\d+)/(\d+)/(\d+)")
NEW_SHARE, VALIDATION_SHARE = 0.35, 0.1
MAX_ROUNDS = 100


def schedule(seed: int, seeds: int, folds: int) -> list[tuple[int, tuple[int, int] | None]]:
    """Each round's seed and fold."""
    for name, value, least in (("seed", seed, 0), ("seeds", seeds, 1), ("folds", folds, 1)):
        if not isinstance(value, Integral) or value < least:
            raise GoeswithError(f"{name} cannot be {value!r}: give a whole number from {least} up.")
    if seeds * folds > MAX_ROUNDS:
        raise GoeswithError(f"Seeds times folds is over {MAX_ROUNDS}: ask for fewer.")
    parts = [(fold, folds) if folds > 1 else None for fold in range(folds)]
    return list(product(range(seed, seed + seeds), parts))


def divide(
    kind: str,
    outfits: list[Outfit],
    own: Splits | None,
    ids: list[str],
    seed: int,
    fold: tuple[int, int] | None = None,
) -> tuple[Splits, set[str]]:
    """The split, and the items that arrive only after training. `fold` is which, of how many."""
    if fold and kind not in ("random", "new-arrivals"):
        raise GoeswithError(f"The split {kind} has no folds: use random or new-arrivals, or seeds.")
    if kind == "own":
        if own is None:
            raise GoeswithError("These outfits come with no split of their own: use random.")
        return own, set()
    rng = np.random.default_rng(seed)
    distinct = sorted({tuple(sorted(outfit)) for outfit in outfits})
    shuffled = [distinct[n] for n in rng.permutation(len(distinct))]
    if kind == "new-arrivals":
        low, high = (fold[0] / fold[1], (fold[0] + 1) / fold[1]) if fold else (0, NEW_SHARE)
        new = {item for item in sorted(ids) if low <= rng.random() < high}
        old = [kept for o in shuffled if len(kept := tuple(i for i in o if i not in new)) > 1]
        test = [kept for o in shuffled if len(kept := tuple(i for i in o if i in new)) > 1]
        return _with_validation(old, test), new
    if fold:
        rest = [outfit for n, outfit in enumerate(shuffled) if n % fold[1] != fold[0]]
        return _with_validation(rest, shuffled[fold[0] :: fold[1]]), set()
    if given := SHARES.fullmatch("80/10/10" if kind == "random" else kind):
        ends = np.cumsum([int(share) for share in given.groups()])
        if ends[-1] != 100:
            raise GoeswithError(f"The shares {kind} add up to {ends[-1]}: make that 100.")
        a, b = (round(end / 100 * len(shuffled)) for end in ends[:2].tolist())
        return Splits(shuffled[:a], shuffled[a:b], shuffled[b:]), set()
    if not Path(kind).is_file():
        raise GoeswithError(
            f"There is no split {kind!r}: use random, own, new-arrivals, shares such as 70/10/20, "
            "or a file."
        )
    splits, new = _read(Path(kind), set(ids))
    return replace(splits, negatives=own.negatives if own else {}), new


def as_table(splits: Splits, new: set[str]) -> pl.DataFrame:
    """A row for each member of each outfit: `part`, `outfit` and `item`; then the late items."""
    parts = [
        outfit_table(getattr(splits, part)).select(pl.lit(part).alias("part"), pl.all())
        for part in PARTS
    ]
    late = pl.DataFrame(
        [("new", None, item) for item in sorted(new)], parts[0].schema, orient="row"
    )
    return pl.concat([*parts, late])


def _with_validation(known: list[Outfit], test: list[Outfit]) -> Splits:
    cut = round((1 - VALIDATION_SHARE) * len(known))
    return Splits(known[:cut], known[cut:], test)


def _read(path: Path, ids: set[str]) -> tuple[Splits, set[str]]:
    columns = {"part", "outfit", "item"}
    table = read_table(path, columns).cells()
    if missing := columns - set(table.columns):
        raise GoeswithError(
            f"{path.name} has no column {min(missing)}: give part, outfit and item."
        )
    if "round" in table.columns and table["round"].n_unique() > 1:
        raise GoeswithError(
            f"{path.name} holds the splits of several rounds: keep one round's rows."
        )
    table = table.with_columns(pl.col("part").str.to_lowercase())
    if odd := set(table["part"]) - {*PARTS, "new"}:
        raise GoeswithError(f"{path.name} has the part {odd.pop()!r}: use train, valid or test.")
    if not ids & set(table["item"]):
        raise GoeswithError(f"No item in {path.name} is in the catalogue: use the catalogue's ids.")
    if odd := set(table["item"].drop_nulls()) - ids:
        log.warning("%s names %d unknown items, such as %r", path.name, len(odd), min(odd))
    if table.filter(pl.col("part") != "new")["outfit"].has_nulls():
        raise GoeswithError(f"A row of {path.name} names no outfit: give each row one.")
    grouped = table.drop_nulls("item").group_by("part", "outfit", maintain_order=True).agg("item")
    parts = (list(map(tuple, grouped.filter(part=part)["item"].to_list())) for part in PARTS)
    return Splits(next(parts), next(parts), next(parts)), set(table.filter(part="new")["item"])
