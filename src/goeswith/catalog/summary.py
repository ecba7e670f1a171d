"""A described catalogue in a few counts, with what a person should look at."""

from dataclasses import dataclass

import polars as pl

from goeswith.catalog.bodies import BODIES, REGULAR
from goeswith.catalog.describe import first_value
from goeswith.catalog.slots import ALL_SLOTS, CLOTHES, OTHER
from goeswith.catalog.worlds import WORLDS

WEARERS = ("women", "men", "unisex", "anyone", "girls", "boys", "children")
EXAMPLES = 5
UNTOLD, WAITING = "nothing", "photo, once trained"  # values of `_slot_from`
MEANING, MISFILED = "meaning", "misfiled"


@dataclass(frozen=True)
class Concern:
    """Something to check: `count` items are `text`, and these are the first of them."""

    text: str
    count: int
    ids: list[str]


@dataclass(frozen=True)
class Summary:
    """How many items there are, and of each slot, wearer, age, range and world that has any."""

    items: int
    slots: dict[str, int]
    wearers: dict[str, int]  # of what is worn, as are the worlds
    fits: dict[str, int]  # of clothes, by age and range; empty if all are regular
    worlds: dict[str, int]
    concerns: list[Concern]


def wearer() -> pl.Expr:
    """One of `WEARERS`."""
    gender = pl.col("_gender")
    young = gender.replace_strict({"women": "girls", "men": "boys"}, default="children")
    return pl.when("_child").then(young).otherwise(gender.fill_null("anyone")).alias("wearer")


def summarise(items: pl.DataFrame, examples: int = EXAMPLES) -> Summary:
    gender, world, source = pl.col("_gender"), first_value("world"), pl.col("_slot_from")
    worn = (pl.col("slot") != OTHER) | (source == WAITING)
    clothes = pl.col("slot").is_in(CLOTHES)
    mixed = (gender == "women").any() & (gender == "men").any()
    halves = [(pl.col("slot") == slot).any().over(world) for slot in ("top", "bottom")]
    concerns = {
        "of no known slot, and never recommended": source == UNTOLD,
        "waiting for their photos to tell their slots": source == WAITING,
        "given a slot by their photos alone": source == "photo",
        "given a slot by what their titles seem to mean": source == MEANING,
        "seemingly misfiled, and not recommended until you set their slots": source == MISFILED,
        "described in contradictory ways": pl.col("_doubt").is_not_null() & (source != MISFILED),
        "of no known gender, and offered with men's and women's clothes alike": (
            clothes & gender.is_null() & ~pl.col("_child") & mixed
        ),
        "part of an outfit that lacks the other half": (
            pl.col("slot").is_in(["top", "bottom"]) & ~pl.all_horizontal(halves)
        ),
        "without a price": worn & pl.col("price").is_null() & pl.col("price").is_not_null().any(),
    }

    def counts(value: pl.Expr, order: tuple[str, ...], among: pl.Expr) -> dict[str, int]:
        found = dict(items.filter(among).group_by(value.alias("value")).len().rows())
        return {name: found[name] for name in order if name in found}

    cells = items.filter(clothes)["_bodies"]
    fits = {b: n for b in BODIES if (n := int(cells.str.contains(f"|{b}|", literal=True).sum()))}
    return Summary(
        items.height,
        counts(pl.col("slot"), ALL_SLOTS, source != WAITING),
        counts(wearer(), WEARERS, worn),
        {} if fits.keys() == {REGULAR} else fits,
        counts(world, WORLDS, worn),
        [
            Concern(text, len(ids), ids.head(examples).to_list())
            for text, test in concerns.items()
            if len(ids := items.filter(test)["id"])
        ],
    )


def contradictions(items: pl.DataFrame) -> list[str]:
    """A problem for each style whose evidence contradicts itself, saying what decided."""
    doubtful = items.drop_nulls("_doubt").unique(
        ["group", "_doubt"], keep="first", maintain_order=True
    )
    return [f"{item}: {doubt}" for item, doubt in doubtful.select("id", "_doubt").rows()]
