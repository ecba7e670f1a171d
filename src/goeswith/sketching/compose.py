"""Draw a garment from the stored ones that are nearest to a template."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from goeswith.features.extract import pixels_of
from goeswith.features.garment import isolate
from goeswith.features.items import Items
from goeswith.sketching.cut_out import cut_out

SIDE = 256
PAPER = "#f3f0ea"


def compose(items: Items, nearness: NDArray[np.float32]) -> Image.Image:
    """`items` are of one slot, and each has a photo."""
    nearest = items[np.array([nearness.argmax()])]
    garment = isolate(pixels_of(nearest.thumbnails()[0] or b""), nearest.frame["slot"][0])
    page = Image.new("RGBA", (SIDE, SIDE), PAPER)
    return Image.alpha_composite(page, Image.fromarray(cut_out(garment, SIDE))).convert("RGB")
