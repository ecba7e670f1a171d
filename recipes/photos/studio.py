"""Make up shops' photos: a cut-out on a plain backdrop, with shading, shadows and JPEG's marks."""

import cv2
import numpy as np


def cloud(rng, height, width, cells):
    """Smooth noise of about unit size."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def backdrop_colour(rng):
    kind = rng.random()
    if kind < 0.2:
        return np.full(3, 255, np.float32)
    if kind < 0.85:
        warmth = rng.normal(2, 4)
        return np.float32(rng.uniform(212, 250) + np.array([warmth, 0, -1.6 * warmth])).clip(0, 255)
    return np.float32(rng.uniform(20, 255, 3) if kind < 0.95 else [rng.uniform(0, 210)] * 3)


def shades(rng):
    """Any colour, a black and a white."""
    return [rng.uniform(0, 255, 3), np.full(3, rng.uniform(15, 45)), rng.normal(238, 5, 3)]


def dyed(pixels, alpha, colour, contrast):
    """The same folds and print in another colour, `contrast` grey levels deep."""
    grey = cv2.cvtColor(np.float32(pixels), cv2.COLOR_RGB2GRAY)
    inside = grey[alpha >= 0.9 * alpha.max()]
    detail = ((grey - np.median(inside)) / (inside.std() + 3)).clip(-3, 1.5)
    return (colour + contrast * detail[..., None]).astype(np.float32)


def photographed(pixels, alpha, colour, rng, margin=0.2, standing=False):
    """The photo, and the cut-out's alpha in it. `standing` things shade the floor."""
    pad = round(margin * sum(alpha.shape) / 2)
    pixels = cv2.copyMakeBorder(np.float32(pixels), *[pad] * 4, cv2.BORDER_REPLICATE)
    alpha = np.pad(alpha, pad)
    height, width = alpha.shape
    light = np.ones_like(alpha)
    if rng.random() < (0.4 if colour.min() == 255 else 0.85):
        light = _shadows(alpha, rng, standing)
        if colour.min() < 255:
            light += rng.uniform(0, 0.012) * cloud(rng, height, width, 3)
            light += rng.uniform(0, 0.004) * cloud(rng, height, width, rng.integers(8, 60))
    tint = np.float32([1, 1, 1]) + rng.uniform(-0.05, 0.25) * np.float32([-1, 0, 1])
    ground = colour * (1 + (light - 1)[..., None] * tint)
    photo = ground + alpha[..., None] * (pixels - ground)
    return cv2.convertScaleAbs(photo.clip(0, 255)), alpha


def _shadows(alpha, rng, standing):
    height, width = alpha.shape
    unit, light = (height + width) / 200, np.ones_like(alpha)
    angle = rng.uniform(0, np.pi) if rng.random() < 0.85 else rng.uniform(0, 2 * np.pi)
    for reach, depth in ((rng.uniform(0.3, 1.2), 0.3), (rng.uniform(1.2, 4), 0.25)):
        shift = rng.uniform(0, 1.4) * reach * unit * np.array([np.cos(angle), np.sin(angle)])
        moved = cv2.warpAffine(alpha, np.c_[np.eye(2), shift], (width, height))
        size = 2 * round(reach * unit * 0.8) + 1
        light -= depth * rng.random() ** 1.5 * cv2.blur(cv2.blur(moved, (size, size)), (size, size))
    if rng.random() < 0.25:  # a hard light
        shift = rng.uniform(1, 4) * unit * np.array([np.cos(angle), np.sin(angle)])
        moved = cv2.warpAffine(alpha, np.c_[np.eye(2), shift], (width, height))
        light -= rng.uniform(0.05, 0.25) * cv2.blur(moved, (3, 3))
    if standing and alpha.max() > 0.5:
        floor = np.flatnonzero(alpha.max(axis=1) > 0.5)[-1]
        squash, lean = rng.uniform(0.05, 0.35) * rng.choice([1, 1, -1]), rng.normal(0, 0.25)
        cast = np.array([[1, lean, -lean * floor], [0, squash, floor * (1 - squash) + unit]])
        blurred = cv2.GaussianBlur(
            cv2.warpAffine(alpha, cast, (width, height)), (0, 0), unit * rng.uniform(0.6, 3)
        )
        light -= rng.uniform(0.05, 0.55) * blurred
        if rng.random() < 0.4:  # where the wall meets the floor
            rows = np.arange(height, dtype=np.float32)[:, None] - floor * rng.uniform(0.5, 1)
            light += rng.normal(0, 0.02) * np.tanh(rows / (unit * rng.uniform(0.5, 8)))
    return light.clip(0.45)


def compressed(photo, rng):
    data = cv2.imencode(".jpg", photo[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, rng.integers(65, 96)])
    return np.ascontiguousarray(cv2.imdecode(data[1], cv2.IMREAD_COLOR)[..., ::-1])
