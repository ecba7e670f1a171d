"""Which rules fire on which pairs."""

import zlib
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.describe import SEPARATOR, unpacked
from goeswith.catalog.vocabulary import tokens
from goeswith.knowledge.attributes import SCALES
from goeswith.knowledge.rules.rule import LEVEL, Conditions, Rule

Sides = NDArray[np.int32]


def sides(rules: Sequence[Rule], items: pl.DataFrame) -> Sides:
    """[items, rules, 2]: 0 where an item fails that side of a rule.

    Elsewhere it is a code for the item's `same` attributes, so a rule fires on equal codes.
    """
    codes = np.zeros((items.height, len(rules), 2), np.int32)
    if any("words" in side for rule in rules for side in (rule.first, rule.second)):
        texts = items.select(pl.concat_str("title", "category", separator=" ", ignore_nulls=True))
        words = [f" {' '.join(tokens(text))} " for text in texts.to_series()]
        items = items.with_columns(_words=pl.Series(words, dtype=pl.String))
    tests = [_meets(side) for rule in rules for side in (rule.first, rule.second)]
    if tests and items.height:
        met = items.select(test.alias(str(n)) for n, test in enumerate(tests))
        codes[:] = met.to_numpy().reshape(codes.shape)
    for number, rule in enumerate(rules):
        for attribute in rule.same:
            column = items[f"_{attribute}"]
            code = {cell: _code(unpacked(cell)[0]) for cell in column.drop_nulls().unique()}
            coded = column.replace_strict(code, default=0, return_dtype=pl.Int32).to_numpy()
            codes[:, number] *= coded[:, None].astype(np.int32)
    return codes


def fires(a: Sides, b: Sides) -> NDArray[np.bool_]:
    """[..., rules], for two broadcastable arrays of `sides`."""
    agree = (a == b[..., ::-1]) & (a != 0)
    return np.asarray(agree[..., 0] | agree[..., 1])


def _code(value: str) -> int:
    return zlib.crc32(value.encode()) >> 1 | 1  # odd, so that products of codes are never 0


def _at_level(scale: pl.Expr, level: str) -> pl.Expr:
    sign, bound = LEVEL.findall(level)[0]
    if not sign:
        return (scale + 0.5).floor() == int(level)
    return {">": scale.gt, ">=": scale.ge, "<": scale.lt, "<=": scale.le}[sign](float(bound))


def _meets(conditions: Conditions) -> pl.Expr:
    met = pl.col("slot").is_not_null()
    for name, values in conditions.items():
        if name == "slot":
            met &= pl.col("slot").is_in(values)
        elif name == "activity":
            met &= pl.col("_activity").is_in(values)
        elif name in SCALES:
            met &= pl.any_horizontal(_at_level(pl.col(f"_{name}"), level) for level in values)
        else:
            edge = " " if name == "words" else SEPARATOR
            met &= pl.col(f"_{name}").str.contains_any([f"{edge}{v}{edge}" for v in values])
    return met.fill_null(False)
