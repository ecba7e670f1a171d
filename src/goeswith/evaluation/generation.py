"""Measure generated garments against the true partners.

Every picture, real or generated, is first cut out on white at 64 pixels, so that neither a backdrop
nor a higher resolution earns anything.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import polars as pl
from numpy.typing import NDArray
from PIL import Image

from goeswith.catalog.outfits import Rows
from goeswith.evaluation import metrics
from goeswith.evaluation.marks import Marks, marks_of
from goeswith.features.decode import pixels_of, to_jpeg
from goeswith.features.encoders.dinov2 import patch_means
from goeswith.features.items import Items
from goeswith.features.on_white import CLOTH_BELOW, items_on_white, on_white
from goeswith.features.parsing.cutout import Cutout
from goeswith.features.parsing.describer import describe
from goeswith.features.parsing.shipped import trunk_for
from goeswith.features.pixels import Pixels
from goeswith.models.base import unit

ENCODER = "DINOv2-small's blocks 3 to 6, averaged over the garment's patches"
ENLARGED = (256, 256)
MEAN_OF = 200  # training partners


@dataclass(frozen=True)
class Seen:
    """What the encoder and the describer make of some cut-outs."""

    features: metrics.Values
    kinds: NDArray[np.str_]  # empty where the picture leaves it in doubt
    colours: NDArray[np.str_]


@dataclass(frozen=True)
class Drawings:
    """The test pairs whose partner is to be drawn, and the marking of such pictures."""

    items: Items
    pairs: Rows
    slot: str

    @property
    def queries(self) -> list[str]:
        return self.items.frame["id"].gather(self.pairs[:, 0]).to_list()

    def marks(self, jpegs: list[bytes]) -> Marks:
        encoder = self.items.photos.encoder
        cut = {jpeg: on_white(pixels_of(jpeg), self.slot, encoder) for jpeg in set(jpegs)}
        drawn, true = self._see([cut[jpeg] for jpeg in jpegs]), self._true
        centre, spread = true.features.mean(axis=0), true.features.std(axis=0) + 1e-3
        own, real = ((seen.features - centre) / spread for seen in (drawn, true))
        alike = {  # each is [sketches, true partners]
            "closeness": unit(own) @ unit(real).T,
            "kind": np.where(true.kinds == "", np.nan, np.equal.outer(drawn.kinds, true.kinds)),
            "colour": np.equal.outer(drawn.colours, true.colours).astype(float),
        }
        values = {"kid": metrics.kid(own, real), "variety": metrics.variety(unit(own))}
        for name, table in alike.items():
            values |= {name: table.diagonal(), f"{name}_gain": metrics.gain(table)}
        return pl.concat(marks_of(name, self.queries, value) for name, value in values.items())

    def baselines(self, taught: Rows, seed: int) -> dict[str, list[bytes]]:
        """Pictures that never look at the query, from the partners of the `taught` pairs."""
        partners = taught[self.items.has_photo[taught[:, 1]], 1]
        if not len(partners):
            return {}
        rng = np.random.default_rng(seed)
        mean = items_on_white(self.items[rng.choice(partners, MEAN_OF)]).mean(axis=0)
        picture = Image.fromarray(_enlarged(mean.round().astype(np.uint8)))
        photos = self.items[rng.choice(partners, len(self.pairs))].thumbnails()
        return {
            "mean image": [to_jpeg(picture)] * len(self.pairs),
            "random real partner": [photo or b"" for photo in photos],
        }

    @cached_property
    def _true(self) -> Seen:
        return self._see(list(items_on_white(self.items[self.pairs[:, 1]])))

    def _see(self, pages: list[Pixels]) -> Seen:
        features, kinds, colours = [], [], []
        for page in map(_enlarged, pages):
            mask = page.min(axis=2) < CLOTH_BELOW
            cutout = Cutout(
                page, mask if mask.any() else ~mask, trunk_for(self.items.photos.encoder)
            )
            said = describe(cutout, self.slot)
            features.append(patch_means(cutout.vector))
            kinds.append(said.kind or "")
            colours.append(said.colour or "")
        return Seen(np.array(features, float), np.array(kinds), np.array(colours))


def _enlarged(page: Pixels) -> Pixels:
    return cv2.resize(page, ENLARGED, interpolation=cv2.INTER_CUBIC)
