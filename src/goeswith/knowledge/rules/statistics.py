"""What known outfits say about rules: how well the given ones hold, and which others do."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from goeswith.catalog.describe import SEPARATOR
from goeswith.catalog.outfits import Rows, pairs_of
from goeswith.catalog.schema import ATTRIBUTES
from goeswith.features.items import Items
from goeswith.knowledge.rules.matching import fires, sides
from goeswith.knowledge.rules.rule import Rule

MAX_PAIRS = 200_000
SHUFFLES = 5
MIN_SUPPORT = 10
MIN_LIFT = 1.5
MIN_SURPRISE = 3.5  # standard deviations from chance; thousands of candidates are tried


@dataclass(frozen=True)
class RuleStatistics:
    """A rule against the pairs in known outfits, and the same pairs with partners shuffled."""

    rule: Rule
    support: int  # known pairs that it fires on
    fires: float  # the share of comparisons in which it takes a side
    right: float | None  # the share of those in which it sides with the known pair
    lift: float | None  # support over what shuffled partners give


def known_pairs(outfits: list[Rows], items: Items) -> pl.DataFrame:
    """The distinct rows `a` and `b` worn together, with their slots `a_slot` and `b_slot`."""
    (a, b), slots = pairs_of(outfits, items.slots).T, items.frame["slot"]
    pairs = pl.DataFrame({"a": a, "a_slot": slots.gather(a), "b": b, "b_slot": slots.gather(b)})
    return pairs.sample(MAX_PAIRS, seed=0) if pairs.height > MAX_PAIRS else pairs


def weigh(rules: list[Rule], pairs: pl.DataFrame, items: pl.DataFrame) -> list[RuleStatistics]:
    codes = sides(rules, items)
    rivals = [
        pairs.select(pl.col("b").shuffle(seed).over("a_slot", "b_slot"))["b"].to_numpy()
        for seed in range(SHUFFLES)
    ]
    a, b = pairs["a"].to_numpy(), pairs["b"].to_numpy()
    found = []
    for number, rule in enumerate(rules):
        own = codes[:, number]
        known, shuffled = fires(own[a], own[b]), fires(own[a], own[np.stack(rivals)])
        favours_known = (known.astype(int) - shuffled) * rule.sign
        taken = np.count_nonzero(favours_known)
        expected = shuffled.sum() / SHUFFLES
        found.append(
            RuleStatistics(
                rule,
                support=int(known.sum()),
                fires=taken / max(1, favours_known.size),
                right=float((favours_known > 0).sum() / taken) if taken else None,
                lift=float(known.sum() / expected) if expected else None,
            )
        )
    return found


def mine(pairs: pl.DataFrame, items: pl.DataFrame, count: int) -> list[RuleStatistics]:
    """The pairs of attribute values that are worn together most, and least, beyond chance."""
    values = (
        items.select(pl.col(f"_{name}").alias(name) for name in ATTRIBUTES)
        .with_row_index("row")
        .unpivot(index="row", variable_name="attribute")
        .drop_nulls()
        .with_columns(
            pl.col("row").cast(pl.Int64),
            pl.col("value").str.strip_chars(SEPARATOR).str.split(SEPARATOR),
        )
        .explode("value")
    )
    a, b = (
        values.rename({"row": s, "attribute": f"{s}_attribute", "value": f"{s}_value"})
        for s in "ab"
    )
    slots, a_keys, b_keys = ["a_slot", "b_slot"], a.columns[1:], b.columns[1:]

    def counted(frame: pl.DataFrame, keys: list[str], name: str) -> pl.DataFrame:
        counts = frame.group_by(*slots, *keys).agg(pl.len().cast(pl.Float64).alias(name))
        return counts if name == "support" else counts.filter(pl.col(name) >= MIN_SUPPORT)

    expected, support = pl.col("a_count") * pl.col("b_count") / pl.col("all"), pl.col("support")
    lift = support / expected
    candidates = (
        counted(pairs.join(a, on="a"), a_keys, "a_count")
        .join(counted(pairs.join(b, on="b"), b_keys, "b_count"), on=slots)
        .join(counted(pairs, [], "all"), on=slots)
        .join(
            counted(pairs.join(a, on="a").join(b, on="b"), a_keys + b_keys, "support"),
            on=slots + a_keys + b_keys,
            how="left",
        )
        .with_columns(support.fill_null(0))
        .with_columns(surprise=2 * (support.sqrt() - expected.sqrt()).abs(), lift=lift)
        .filter(
            pl.col("surprise") >= MIN_SURPRISE,
            pl.max_horizontal(support, expected) >= MIN_SUPPORT,
            (lift >= MIN_LIFT) | (lift <= 1 / MIN_LIFT),
        )
        .sort(["surprise", *slots, *a_keys, *b_keys], descending=True)
    )
    rules = [
        Rule(
            name=f"{r['a_value']} {r['a_slot']} with {r['b_value']} {r['b_slot']}",
            effect="for" if r["lift"] > 1 else "against",
            first={"slot": [r["a_slot"]], r["a_attribute"]: [r["a_value"]]},
            second={"slot": [r["b_slot"]], r["b_attribute"]: [r["b_value"]]},
            weight=0.3,
            origin="mined",
        )
        for r in candidates.head(2 * count).iter_rows(named=True)
    ]
    return weigh(list({rule.name: rule for rule in rules}.values())[:count], pairs, items)
