"""Label each pixel of any photo with a slot, by a small network on DINOv2's patch tokens."""

from dataclasses import dataclass
from functools import cache
from threading import Lock

import cv2
import numpy as np

from goeswith.catalog.slots import SLOTS
from goeswith.features.encoders.dinov2_cpu import PATCH, Dino, load_dino
from goeswith.features.encoders.spec import EncoderSpec
from goeswith.features.hub import locate
from goeswith.features.parsing.shipped import TRUNK, run
from goeswith.features.pixels import Mask, Pixels, resize
from goeswith.system.threads import cached_property

TAPS = (6, 9, 12)
GRIDS = ((18, 9), (15, 11), (13, 13), (11, 15), (9, 18))  # rows and columns of patches
FINE_GRIDS = ((23, 12), (19, 14), (16, 16), (14, 19), (12, 23))
POOLED_SIZE = 2 * len(TAPS) * 384
CELLS = 4  # along a patch's side
BACKDROP, BODY = len(SLOTS), len(SLOTS) + 1  # the classes that follow the slots
ANY = len(SLOTS)  # asks for no slot in particular
LEAST_COVER = 8  # of 255: a patch with less of the figure is backdrop
BACKDROP_STEP = 7  # so many of those share one token
_LOADING = Lock()


def deep_trunk(trunk: EncoderSpec) -> Dino:
    with _LOADING:  # else each worker thread would quantise a copy of its own
        return _deep_trunk(trunk)


@cache
def _deep_trunk(trunk: EncoderSpec) -> Dino:
    return load_dino(locate(trunk.name, trunk.revision), trunk.tag, TAPS)


def pool(tokens: Pixels, cells: Mask) -> Pixels:
    """The class token, and the mean of the patches that these cells cover."""
    shares = cells.reshape(len(cells) // CELLS, CELLS, -1, CELLS).mean(axis=(1, 3)).ravel()
    weights = shares.astype(np.float32) ** 2 + 1e-4
    return np.concatenate([tokens[0], weights / weights.sum() @ tokens[1:]])


@dataclass(frozen=True)
class Parser:
    """A picture, read once by DINOv2 and then asked about any slot for little."""

    picture: Pixels
    trunk: EncoderSpec = TRUNK
    grids: tuple[tuple[int, int], ...] = GRIDS
    figure: Mask | None = None  # where anything stands, if all else is known to be backdrop

    @cached_property
    def grid(self) -> tuple[int, int]:
        shape = self.picture.shape[0] / self.picture.shape[1]
        return min(self.grids, key=lambda grid: abs(np.log(grid[0] / grid[1] / shape)))

    @cached_property
    def _fitted(self) -> Pixels:
        return resize(self.picture, self.grid[1] * PATCH, self.grid[0] * PATCH)

    @cached_property
    def tokens(self) -> Pixels:
        """[1 + patches, taps * width], each tap's part of unit variance."""
        chosen, stand_ins = self._patches()
        tokens = deep_trunk(self.trunk)(self._fitted, chosen)
        tokens /= np.sqrt(np.einsum("tnw,tnw->tn", tokens, tokens) / tokens.shape[2])[..., None]
        return np.hstack(list(tokens))[np.append(0, 1 + stand_ins)]

    def _patches(self) -> tuple[Pixels, Pixels]:
        """The patches worth reading, and for every patch the one among them that stands for it.

        A backdrop's patches are much alike, so a few stand for their neighbours.
        """
        rows, columns = self.grid
        covered = np.ones(rows * columns, np.bool_)
        if self.figure is not None:
            cover = self.figure.view(np.uint8) * np.uint8(255)
            covered = resize(cover, columns, rows, cv2.INTER_AREA).ravel() > LEAST_COVER
        empty = np.flatnonzero(~covered)
        few, sources = empty[::BACKDROP_STEP], np.arange(rows * columns)
        if len(empty):
            down = empty[:, None] // columns - few // columns
            across = empty[:, None] % columns - few % columns
            sources[empty] = few[(down**2 + across**2).argmin(axis=1)]
        return np.unique(sources, return_inverse=True)

    @cached_property
    def cells(self) -> Pixels:
        return resize(self._fitted, self.grid[1] * CELLS, self.grid[0] * CELLS)

    def cells_in(self, mask: Mask) -> Mask:
        size, nearest = self.cells.shape[1::-1], cv2.INTER_NEAREST_EXACT
        return cv2.resize(mask.astype(np.uint8), size, interpolation=nearest) > 0

    def pooled(self, mask: Mask) -> Pixels:
        return pool(self.tokens, self.cells_in(mask))

    def parse(self, slot: str | None) -> tuple[Pixels, Pixels]:
        """Each cell's class probabilities, and those of the slot that the photo is of.

        Told which slot to look for, the network gives it the garments that could be either.
        """
        asked = np.array([SLOTS.index(slot) if slot in SLOTS else ANY], np.int64)
        classes, main = run("parser", tokens=self.tokens[None], cells=self.cells[None], slot=asked)
        return classes[0], main[0]
