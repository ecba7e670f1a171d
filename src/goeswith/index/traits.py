"""The plain facts by which a look is judged, with any model: season, formality, activity, layers
and colour."""

from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.describe import first_value, kind, packed
from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import CLOTHES
from goeswith.catalog.worlds import DAY, SWIM
from goeswith.knowledge import harmony, layers
from goeswith.knowledge.attributes import Attributes, Values
from goeswith.knowledge.colours import GROUPS
from goeswith.knowledge.lexicon import ACTIVITIES

Flags = NDArray[np.bool_]
Colours = NDArray[np.int8]
UNSEEN_KINDS = (
    "wallet",
    "pouch",
    "umbrella",
    "wash bag",
    "equipment",
    "socks",
    "tights",
    "hair accessory",
)
NEUTRAL_COLOURS = ("black", "white", "grey", "beige", "brown", "navy", "gold", "silver")
STREET_SHOES = ("boots", "heels", "flats", "sandals")
NO_COLOUR = -1
# A photo's likeliest word leaves full doubt at the first weight, and none at the second.
CERTAINTY = 0.7, 0.9


@dataclass(frozen=True)
class Traits:
    """Arrays over some items. They may have leading axes, such as one for each of many looks."""

    leanings: Values  # see `harmony.leanings`
    activities: NDArray[np.int8]
    colours: Colours  # the place of the main colour's group in `GROUPS`, or NO_COLOUR
    designs: NDArray[np.uint64]  # a number that pieces of one colour and pattern share
    kinds: NDArray[np.uint64]  # and one for pieces of one kind, or 0
    under: NDArray[np.int8]  # a top's layer
    over: NDArray[np.int8]  # and that of outerwear
    clothes: Flags
    accessories: Flags
    street_shoes: Flags  # they are worn with no sports kit
    focal: Flags  # it draws the eye, which an accessory is too small to do
    plain: Flags  # it leans no way and draws no eye, so it clashes with nothing
    seen: Flags  # it is a part of a look, unlike a wallet or a hair tie
    outdoors: Flags  # it is worn where shoes are
    doubts: Values  # from 0 to 1: only its photo tells what it is, and not surely

    @classmethod
    def of(cls, frame: pl.DataFrame, attributes: Attributes) -> "Traits":
        unnamed = pl.col("title").is_null() & pl.col("category").is_null()
        likeliest = pl.col("_hints").str.extract_all(r"\d\.\d\d").cast(pl.List(pl.Float32))
        places = {name: place for place, group in enumerate(GROUPS) for name in group}
        colour, pattern = first_value("color"), first_value("pattern").fill_null("plain")
        denim = pl.col("_material").str.contains_any([packed(["denim"])]) | (kind() == "jeans")
        read = frame.select(
            colours=colour.replace_strict(places, default=NO_COLOUR, return_dtype=pl.Int8),
            designs=pl.concat_str(colour, pattern).fill_null(pl.col("id")).hash(),
            kinds=pl.when(kind() != pl.col("slot")).then(kind().hash()).otherwise(0),
            clothes=pl.col("slot").is_in(CLOTHES),
            accessories=pl.col("slot") == "accessory",
            seen=~pl.col("_category")
            .str.contains_any([packed([name]) for name in UNSEEN_KINDS])
            .fill_null(False),
            outdoors=pl.col("_world").str.contains_any([DAY, SWIM]),
            neutral=(colour.is_in(NEUTRAL_COLOURS) | denim).fill_null(True) & (pattern == "plain"),
            street_shoes=(pl.col("slot") == "shoes") & kind().is_in(STREET_SHOES).fill_null(False),
            certainty=pl.when(unnamed).then(likeliest.list.max()).fill_null(1),
        )
        columns = {column.name: column.to_numpy() for column in read}
        doubts = 1 - harmony.ramp(columns.pop("certainty"), *CERTAINTY)
        leanings = harmony.leanings(attributes)
        least = np.where(columns.pop("neutral"), harmony.FOCAL_NEUTRAL, harmony.FOCAL)
        focal = (attributes.loudness >= least) & ~columns["accessories"]
        slight = (leanings[:, : harmony.MADE_FOR.start] < harmony.CLASH).all(axis=1)
        under, over = layers.layers_of(frame, attributes)
        return cls(
            leanings=leanings,
            activities=attributes.activity,
            under=under,
            over=over,
            focal=focal,
            plain=slight & (attributes.activity == 0) & ~focal & ~columns["street_shoes"],
            doubts=doubts,
            **columns,
        )

    def __getitem__(self, which: Rows | slice) -> "Traits":
        return _Selection(self, which)

    @property
    def modes(self) -> NDArray[np.uint64]:
        """A number that pieces of one kind and one group of colours share."""
        return self.kinds + self.colours.astype(np.uint8)

    @property
    def _sports_kit(self) -> Flags:
        return self.clothes & (self.activities == ACTIVITIES.index("sport"))

    def clashes(self, others: "Traits") -> dict[str, Flags]:
        """For each way to clash, [self, others]: whether they do."""
        too_thick = self.under[..., None] >= others.over[..., None, :]
        too_thick |= self.over[..., None] <= others.under[..., None, :]
        found = harmony.clashes(self.leanings, others.leanings) | {"layers": too_thick}
        if self.street_shoes.any() or others.street_shoes.any():
            found["activity"] |= self._sports_kit[..., None] & others.street_shoes[..., None, :]
            found["activity"] |= self.street_shoes[..., None] & others._sports_kit[..., None, :]
        if (kinds := self.kinds * self.accessories).any():  # one necklace is enough
            same = kinds[..., None] == others.kinds[..., None, :]
            found["kind"] = same & (kinds > 0)[..., None]
        return found

    def clash_with(self, others: "Traits") -> Flags:
        """[self, others]"""
        return reduce(or_, self.clashes(others).values())

    def compete_with(self, others: "Traits") -> Flags:
        """[self, others]: both draw the eye, and are not of one design, as a set is."""
        differ = self.designs[..., None] != others.designs[..., None, :]
        return self.focal[..., None] & others.focal[..., None, :] & differ

    def share_colour_with(self, others: "Traits") -> Flags:
        """[self, others]"""
        colours = self.colours[..., None]
        return (colours == others.colours[..., None, :]) & (colours != NO_COLOUR)


class _Selection(Traits):
    """The traits of some of the items. An array is copied only when it is first read."""

    def __init__(self, whole: Traits, which: Rows | slice) -> None:
        vars(self).update(_whole=whole, _which=which)

    def __getattr__(self, name: str) -> NDArray[Any]:
        array, which = getattr(vars(self)["_whole"], name), vars(self)["_which"]
        vars(self)[name] = array[which] if isinstance(which, slice) else array.take(which, axis=0)
        return vars(self)[name]
