"""Rebuild nuisance.npz: the directions in which a garment's vector moves when only its photo does.

    python recipes/photos/fit_nuisance.py DATA SCRATCH

The open sets' garments are saved as JPEG, put on another backdrop, and cut out by the parser in the
place of their true masks. The differences are whitened, as within-class covariance normalisation
does for speakers. Run train_parser.py and train_matte.py first.
"""

import numpy as np
import scipy.linalg
import studio
from scenes import loose_box
from sets import Sets
from stickers import scaled, stickers

from goeswith.features.appearance import NUISANCE
from goeswith.features.encoders.dinov2 import patch_means
from goeswith.features.parsing.captions import CLOTHES
from goeswith.features.parsing.cutout import Cutout
from goeswith.features.parsing.garments import ParsedPhoto
from goeswith.features.parsing.shipped import TRUNK

FLAT, WORN, AXES = 1800, 700, 256
LONGEST = 1.3  # of a difference, in medians: a mask that failed outright teaches nothing


def flat_vectors(sets, rng):
    """[garments, 3, width]: in a studio, the same as a JPEG, and in another studio."""
    photographed = [s for s in stickers(sets) if s.source in {"wardrobe", "street"}]
    training, found = [s for s in photographed if s.part == "train"], []
    for number in rng.permutation(len(training))[:FLAT]:
        own = scaled(training[number], rng.uniform(110, 260), rng, 3)
        pixels = own.pixels
        if rng.random() < 0.5:  # plain cloth is where JPEG's marks show
            pixels = studio.dyed(
                pixels, own.alpha, rng.choice(studio.shades(rng)), rng.uniform(2, 9)
            )
        first, second = (
            studio.photographed(pixels, own.alpha, studio.backdrop_colour(rng), rng)[0]
            for _ in range(2)
        )
        figures = [ParsedPhoto(p).figure for p in (first, studio.compressed(first, rng), second)]
        if all(figures):
            found.append([figure.vector for figure in figures])
    return np.array(found)


def worn_vectors(sets, rng):
    """[garments, 2, width]: by the true mask, and by the parser's."""
    pieces = [p for street in sets.street() if street.part == "train" for p in street.pieces]
    found = []
    for piece in [p for p in pieces if p.slot in CLOTHES and p.mask.sum() >= 1000][:WORN]:
        box = loose_box(piece.mask, rng)
        parsed = ParsedPhoto(np.ascontiguousarray(piece.photo[box])).cutout(piece.slot)
        found.append([Cutout(piece.photo, piece.mask, TRUNK).vector, parsed.vector])
    return np.array(found)


def scatter(differences):
    lengths = np.linalg.norm(differences, axis=1, keepdims=True).clip(1e-9)
    bounded = differences * np.minimum(1, LONGEST * np.median(lengths) / lengths)
    return bounded.T @ bounded / np.square(bounded).sum()


def main(sets):
    rng = np.random.default_rng(0)
    flat, worn = sets.kept("nuisance", lambda: (flat_vectors(sets, rng), worn_vectors(sets, rng)))
    columns = np.arange(flat.shape[2])
    kept = np.isin(columns, patch_means(columns))
    spread = flat[:, 0, kept].std(axis=0)
    flat, worn = flat[..., kept] / spread, worn[..., kept] / spread
    saved, moved = scatter(flat[:, 0] - flat[:, 1]), scatter(flat[:, 0] - flat[:, 2])
    whole = 2 * saved + moved + scatter(worn[:, 0] - worn[:, 1])
    sizes, axes = scipy.linalg.eigh(whole, subset_by_index=[len(whole) - AXES, len(whole) - 1])
    damping = 1 - np.sqrt(sizes[0] / sizes)  # which brings each down to the least of them
    np.savez(NUISANCE, kept=kept, spread=spread, axes=np.float16(axes), damping=damping)


if __name__ == "__main__":
    main(Sets.from_arguments(__doc__))
