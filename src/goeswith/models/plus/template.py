"""The item-template term: generate the ideal partner, and score candidates by nearness to it.

Each item is described by its likeness to landmark items of its slot, so a template can favour
several kinds of partner at once where an average would blur them. The generator is a
two-sided kernel ridge regression, solved in a low-rank form that is linear in the outfits.
"""

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import ALL_SLOTS
from goeswith.models.base import Arrays, Scores

SIZE = 128
LANDMARKS = 768
SHARPNESS = 1.5
RIDGE = 4.0
PRIOR_PAIRS = 200  # at this many pairs, outfits and likeness shape the template equally
SAMPLE = 5000
CHUNK = 50_000


def choose_landmarks(content: Scores, slots: NDArray[np.int8], rng: np.random.Generator) -> Arrays:
    weights: Arrays = {}
    for slot in np.unique(slots):
        marks = content[rng.permutation(np.flatnonzero(slots == slot))[:LANDMARKS]].astype(
            np.float16
        )
        kernel = _kernel(marks.astype(np.float32), marks)
        values, vectors = np.linalg.eigh(
            kernel - kernel.mean(0) - kernel.mean(1)[:, None] + kernel.mean()
        )
        values, vectors = values[::-1][:SIZE], vectors[:, ::-1][:, :SIZE]
        axes = vectors * (values > 1e-3) / np.sqrt(values.clip(1e-3))
        axes = np.pad(axes, ((0, 0), (0, SIZE - len(values))))
        weights |= {
            f"landmarks.{slot}": marks,
            f"landmark_axes.{slot}": axes,
            f"landmark_centre.{slot}": kernel.mean(axis=0) @ axes,
        }
    return weights


def profiles(weights: Arrays, content: Scores, slots: NDArray[np.int8]) -> Scores:
    """Each item's place among its slot's landmarks."""
    places = np.zeros((len(content), SIZE), np.float32)
    for slot in np.unique(slots):
        if (marks := weights.get(f"landmarks.{slot}")) is not None:
            rows = np.flatnonzero(slots == slot)
            for part in np.array_split(rows, 1 + len(rows) // CHUNK):
                near = _kernel(content[part], marks) @ weights[f"landmark_axes.{slot}"]
                places[part] = near - weights[f"landmark_centre.{slot}"]
    return places


def generators(content: Scores, profile: Scores, slots: NDArray[np.int8], pairs: Rows) -> Scores:
    """[own slot, wanted slot, SIZE, SIZE]: the maps from an item's profile to its template."""
    maps = np.zeros((len(ALL_SLOTS), len(ALL_SLOTS), SIZE, SIZE), np.float32)
    samples = {
        s: np.flatnonzero(slots == s)[:: 1 + np.sum(slots == s) // SAMPLE] for s in np.unique(slots)
    }
    to_content = {s: _shrink(profile[r]) @ profile[r].T @ content[r] for s, r in samples.items()}
    spread = {s: profile[r].T @ profile[r] / len(r) for s, r in samples.items()}

    def standard(matrix: Scores, a: int, b: int) -> Scores:
        variance = np.sum((spread[a] @ matrix) * (matrix @ spread[b]))
        return matrix / np.sqrt(max(variance, 1e-9))

    for a in samples:
        for b in (b for b in samples if b >= a):
            own = pairs[(slots[pairs[:, 0]] == a) & (slots[pairs[:, 1]] == b)]
            trust = len(own) / (len(own) + PRIOR_PAIRS)
            blend = (1 - trust) * standard(to_content[a] @ to_content[b].T, a, b)
            if len(own) > 1:
                blend += trust * standard(_regression(profile, own), a, b)
            maps[b, a], maps[a, b] = blend.T, blend
    return maps


def _kernel(content: Scores, landmarks: NDArray[np.float16]) -> Scores:
    return np.exp(SHARPNESS * (content @ landmarks.T.astype(np.float32) - 1))


def _shrink(profile: Scores) -> Scores:
    return np.linalg.inv(profile.T @ profile + RIDGE * np.eye(SIZE, dtype=np.float32))  # type: ignore[return-value]


def _regression(profile: Scores, pairs: Rows) -> Scores:
    """Explain which pairs are worn beyond what their items' popularity would give."""
    sides, centres, shrinks = [], [], []
    for rows in pairs.T:
        distinct, place, counts = np.unique(rows, return_inverse=True, return_counts=True)
        sides.append(profile[rows] / np.sqrt(counts[place, None] + 1, dtype=np.float32))
        centres.append(sides[-1].mean(axis=0))
        shrinks.append(_shrink(profile[distinct]))
    together = (sides[0] - centres[0]).T @ (sides[1] - centres[1])
    return shrinks[0] @ together @ shrinks[1]
