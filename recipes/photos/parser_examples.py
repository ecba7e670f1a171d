"""The scenes as the parser sees them: DINOv2's tokens, worked out once."""

from dataclasses import dataclass

import cv2
import numpy as np
from scenes import scenes

from goeswith.features.parsing.garments import ParsedPhoto
from goeswith.features.parsing.parser import Parser

STEPS_A_SPREAD = 24  # tokens are kept as int8


@dataclass(frozen=True)
class Example:
    kind: str
    piece: str | None
    main: int
    asked: int
    tokens: np.ndarray
    cells: np.ndarray
    classes: np.ndarray


def token_statistics(sets):
    def measure():
        pieces = [piece for piece in sets.pieces() if piece.part == "train"][::40]
        tokens = np.vstack([Parser(piece.photo).tokens for piece in pieces])
        return tokens.mean(axis=0), tokens.std(axis=0)

    return sets.kept("token-statistics", measure)


def examples(sets, part, seed):
    centre, spread = token_statistics(sets)

    def example(scene):
        box = ParsedPhoto(scene.photo).view
        parser = Parser(scene.photo[box])
        steps = ((parser.tokens - centre) * (STEPS_A_SPREAD / spread)).clip(-127, 127).round()
        size, nearest = parser.cells.shape[1::-1], cv2.INTER_NEAREST_EXACT
        classes = cv2.resize(scene.classes[box], size, interpolation=nearest)
        facts = scene.kind, scene.piece, scene.main, scene.asked
        return Example(*facts, steps.astype(np.int8), parser.cells, classes)

    return sets.kept(f"parser-{part}-{seed}", lambda: list(map(example, scenes(sets, part, seed))))
