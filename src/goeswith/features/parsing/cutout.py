"""A garment apart from its photo: what the encoders, the describer and the sketches look at."""

from dataclasses import dataclass

import cv2
import numpy as np

from goeswith.features.colour import name_colours
from goeswith.features.encoders.registry import load_encoder
from goeswith.features.encoders.spec import EncoderSpec
from goeswith.features.pixels import Mask, Pixels, box_around, resize
from goeswith.system.threads import cached_property

PAINT = 236  # the one backdrop that every garment is shown on
SWATCH_SIDE = 42
BRUSH = np.ones((3, 3), np.uint8)
SCATTER = np.arange(400) * (5**0.5 - 1) / 2 % 1  # even, yet in step with no stripes


@dataclass(frozen=True)
class Cutout:
    photo: Pixels
    photo_mask: Mask  # never empty
    trunk: EncoderSpec

    @cached_property
    def _cropped(self) -> tuple[Pixels, Pixels]:
        box = box_around(self.photo_mask)
        crop, mask = self.photo[box], self.photo_mask[box].view(np.uint8) * np.uint8(255)
        return cv2.copyTo(crop, mask, np.full_like(crop, PAINT)), mask

    @property
    def pixels(self) -> Pixels:
        """RGB, cropped, with all else painted out."""
        return self._cropped[0]

    @property
    def mask(self) -> Pixels:
        """255 on the garment, at the size of `pixels`."""
        return self._cropped[1]

    @cached_property
    def vector(self) -> Pixels:
        """The trunk's encoding, which by default is the ranking features' too."""
        return load_encoder(self.trunk, "cpu").encode([self.pixels], [self.mask])[0]

    @cached_property
    def lab(self) -> Pixels:
        """The cloth's colours as seen from afar, from well inside the mask."""
        swatch, cover = (resize(x, SWATCH_SIDE, SWATCH_SIDE, cv2.INTER_AREA) for x in self._cropped)
        inner = cv2.erode(cover, BRUSH, borderValue=(0,))
        cover = inner if inner.max() == 255 else cover
        return _lab(swatch[cover >= int(cover.max()) - 5])

    @cached_property
    def sharp_lab(self) -> Pixels:
        """The colours of single pixels: from afar, navy with white stripes is blue."""
        inner = cv2.erode(self.mask, BRUSH)
        places = np.flatnonzero(inner if inner.any() else self.mask)
        return _lab(self.pixels.reshape(-1, 3)[places[(SCATTER * len(places)).astype(np.intp)]])

    @cached_property
    def colour(self) -> int:
        """Its index in `NAMES`, or -1. Gloss and grain that split the vote blend from afar."""
        name = name_colours(self.sharp_lab)
        return name if name >= 0 else name_colours(self.lab)


def _lab(pixels: Pixels) -> Pixels:
    return cv2.cvtColor(pixels[None].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[0]
