"""Which encoder made a photo's features, and how those features are laid out."""

from dataclasses import dataclass
from pathlib import Path

from goeswith.features.colour import HISTOGRAM_SIZE
from goeswith.features.hub import revision_of

DEFAULT_ENCODER = "facebook/dinov2-small"
RECIPE = 1  # raised whenever the same photo would get other features
SIDE = 112
TAPS = (3, 4, 5, 6)  # early blocks keep colour and texture, which the last ones discard

# A photo's features are one row of float16.
COLOUR_NAME = 0
BACKDROP = slice(1, 4)
FORM = slice(4, 7)  # the log of height over width, and the mean and the spread of lightness
COLOURS = slice(7, 7 + HISTOGRAM_SIZE)
DEEP = slice(COLOURS.stop, None)  # for each tap, the class token and the garment's mean patch


@dataclass(frozen=True)
class Encoder:
    """A DINOv2 model on the hub or in a folder. With no revision, it has not been needed yet."""

    name: str = DEFAULT_ENCODER
    revision: str | None = None
    recipe: int = RECIPE

    def pinned(self) -> "Encoder":
        if self.revision:
            return self
        folder = Path(self.name).expanduser()
        name = str(folder.absolute()) if folder.is_dir() else self.name
        return Encoder(name, revision_of(name))

    @property
    def tag(self) -> str:
        return f"{(self.revision or '')[:12]}.{self.recipe}"


@dataclass(frozen=True)
class PhotoOptions:
    """Where and how far photos are read."""

    device: str | None = None
    ray: str | None = None  # a cluster's address
    refresh: bool = False  # download known links again
    look: bool = False  # only find out what the items are: download nothing
