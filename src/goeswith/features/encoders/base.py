"""What an image encoder must do."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]


class ImageEncoder(Protocol):
    """Made from a folder, a tag and a device. Its preprocessing and pooling travel with it."""

    def encode(self, pictures: Sequence[Pixels], masks: Sequence[Pixels]) -> NDArray[np.float32]:
        """A vector for each RGB crop, of any size, whose mask is 255 on the garment.

        A vector depends on its own picture alone.
        """
        ...
