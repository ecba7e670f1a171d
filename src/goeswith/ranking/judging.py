"""Judge a look as a whole: one season, one level of dress, one activity and one focal point."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.describe import first_value, label, packed
from goeswith.catalog.outfits import Rows
from goeswith.catalog.worlds import DAY, SWIM
from goeswith.features.colour import NAMES
from goeswith.knowledge import harmony
from goeswith.knowledge.attributes import Attributes, Values
from goeswith.knowledge.phrases import conflict
from goeswith.ranking.index import ItemIndex
from goeswith.ranking.results import Reason

CORES = (("top", "bottom"), ("dress",))
UNSEEN = ("wallet", "pouch", "umbrella", "socks", "tights")  # kinds that complete no look


@dataclass(frozen=True)
class Judge:
    """What whole looks are judged by, for some items and with any model."""

    attributes: Attributes
    bearings: Values
    focal: NDArray[np.bool_]  # it draws the eye; an accessory is too small to
    plain: NDArray[np.bool_]  # it leans no way and draws no eye
    completes: NDArray[np.bool_]  # it is not `UNSEEN`
    colours: NDArray[np.int8]  # its main colour in `NAMES`, or -1

    @classmethod
    def of(cls, index: ItemIndex) -> "Judge":
        return index.cached("judge", lambda: cls.of_frame(index.frame), lasting=True)

    @classmethod
    def of_frame(cls, frame: pl.DataFrame) -> "Judge":
        attributes = Attributes.of(frame)
        bearings = harmony.bearings(attributes)
        unseen = pl.col("_category").str.contains_any([packed([kind]) for kind in UNSEEN])
        read = frame.select(
            first_value("color").replace_strict(NAMES, range(len(NAMES)), default=-1).cast(pl.Int8),
            ~unseen.fill_null(False),
            pl.col("slot") != "accessory",
        )
        colours, completes, large = (column.to_numpy() for column in read)
        focal = (attributes.loudness >= harmony.FOCAL) & large
        slight = (bearings[:, : harmony.MADE_FOR.start] < harmony.CLASH).all(axis=1)
        plain = slight & (attributes.activity == 0) & ~focal
        return cls(attributes, bearings, focal, plain, completes, colours)

    def in_harmony(self, bearings: Values, rows: Rows | slice) -> NDArray[np.bool_]:
        """For each of the rows, whether it clashes with no piece of these bearings."""
        return np.logical_and.reduce(harmony.in_harmony(bearings, self.bearings[rows]))

    def competing(
        self, mine: Rows | slice, others: "Judge", rows: Rows | slice
    ) -> NDArray[np.bool_]:
        """[mine, rows]: both draw the eye, and not in one colour, as a set or an accent does."""
        colours = self.colours[mine, None]
        differ = (colours != others.colours[rows]) | (colours < 0)
        return self.focal[mine, None] & others.focal[rows] & differ

    def free_of_clashes(self, worn: "Judge", rows: slice) -> NDArray[np.bool_]:
        competes = worn.competing(slice(None), self, rows).any(axis=0)
        return self.in_harmony(worn.bearings, rows) & ~competes


def clashes_in(look: pl.DataFrame) -> list[Reason]:
    """One reason for each pair of these items that clashes."""
    judge, found = Judge.of_frame(look), []
    bearings, names, ids = judge.bearings, look.select(label()).to_series(), look["id"]
    competing = judge.competing(slice(None), judge, slice(None))
    ways = harmony.clashes(bearings, bearings) | {"focal point": competing}
    for a, b in combinations(range(look.height), 2):
        if way := next((way for way, pairs in ways.items() if pairs[a, b]), None):
            if way == "focal point":
                text = f"{names[a]} and {names[b]} compete for the eye"
            else:
                text = conflict(way, names[a], bearings[a], names[b], bearings[b])
            found.append(Reason("clash", way, f"Clash: {text}", ids=(ids[a], ids[b])))
    return found


def missing_from(look: pl.DataFrame, index: ItemIndex) -> list[str]:
    """The slots without which it cannot be worn. Shoes count outdoors, if the store has some."""
    worn = set(look["slot"])
    core = CORES[1] if "dress" in worn else CORES[0]
    indoors = not look["_world"].str.contains_any([DAY, SWIM]).all()
    shoes = ["shoes"] if "shoes" in index.ranked_slots and not indoors else []
    return [slot for slot in (*core, *shoes) if slot not in worn]
