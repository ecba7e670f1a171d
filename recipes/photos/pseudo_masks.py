"""Masks for the wardrobe photos, which have none.

GrabCut, told only that the border is backdrop, is right about most photos. A linear probe on
DINOv2's patches learns from those masks, and GrabCut then moves its answers onto the edges.
"""

from dataclasses import replace

import cv2
import numpy as np

from goeswith.features.encoders.dinov2_cpu import PATCH
from goeswith.features.parsing.parser import deep_trunk
from goeswith.features.parsing.shipped import TRUNK

GRID, SIDE = 16, 256
AGREEMENT = 0.85  # the least IoU of probe and GrabCut at which a mask is trusted


def masked_wardrobe(sets):
    """The wardrobe's pieces at one size, each with a mask if a good one was found."""
    pieces = [replace(piece, photo=_shrunk(piece.photo)) for piece in sets.wardrobe()]
    masks = sets.kept("wardrobe-masks", lambda: _masks(pieces, sets))
    return [replace(piece, mask=mask) for piece, mask in zip(pieces, masks, strict=True)]


def _shrunk(photo):
    scale = SIDE / max(photo.shape[:2])
    return cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _masks(pieces, sets):
    chances = sets.kept("wardrobe-chances", lambda: _probe(pieces))
    return [_cut(piece.photo, chance) for piece, chance in zip(pieces, chances, strict=True)]


def _probe(pieces):
    dino = deep_trunk(TRUNK)

    def patches(piece):
        tokens = dino(cv2.resize(piece.photo, (GRID * PATCH,) * 2))[1:, 1:]
        tokens /= tokens.std(axis=2, keepdims=True)
        return np.hstack([*tokens, np.ones((GRID * GRID, 1))]).astype(np.float16)

    tokens = np.array([patches(piece) for piece in pieces])
    training = np.flatnonzero([piece.part == "train" for piece in pieces])[::2]
    rows = tokens[training].reshape(len(training), GRID * GRID, -1).astype(np.float32)
    targets = np.array([_first_guess(pieces[n].photo) for n in training])
    trusted = np.ones(len(training), bool)
    for _ in range(2):
        sure = rows[trusted].reshape(-1, rows.shape[2])
        gram = sure.T @ sure + 100 * np.eye(sure.shape[1], dtype=np.float32)
        weights = np.linalg.solve(gram, sure.T @ targets[trusted].ravel())
        errors = np.abs(rows @ weights - targets).mean(axis=1)
        trusted = errors < np.quantile(errors, 0.6)
    return [(own @ weights).clip(0, 1).reshape(GRID, GRID) for own in tokens]


def _first_guess(photo):
    small = cv2.resize(photo, (80, 80), interpolation=cv2.INTER_AREA)
    trimap = np.zeros((80, 80), np.uint8)
    cv2.setRNGSeed(0)
    cv2.grabCut(small, trimap, (2, 2, 76, 76), None, None, 3, cv2.GC_INIT_WITH_RECT)
    return cv2.resize(np.float32(trimap & 1), (GRID, GRID), interpolation=cv2.INTER_AREA).ravel()


def _cut(photo, chance):
    chance = cv2.resize(chance.astype(np.float32), photo.shape[1::-1])
    rough = (chance > 0.5).view(np.uint8)
    if not 0.04 < rough.mean() < 0.92:
        return None
    trimap = np.where(rough, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    trimap[cv2.erode(rough, np.ones((25, 25), np.uint8)) & (chance > 0.85) > 0] = cv2.GC_FGD
    trimap[cv2.dilate(rough, np.ones((21, 21), np.uint8)) == 0] = cv2.GC_BGD
    cv2.setRNGSeed(0)
    cv2.grabCut(photo, trimap, None, None, None, 1, cv2.GC_INIT_WITH_MASK)
    mask = cv2.medianBlur(trimap & 1, 3)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(count) > 0)
    mask = (areas > 0.15 * areas.max())[labels]
    return mask if (mask & (rough > 0)).sum() > AGREEMENT * (mask | (rough > 0)).sum() else None
