"""Rebuild knowledge/data/palette.npz: what each bin of a photo's colour histogram means.

    python recipes/style/palette.py

It needs no data. Random colours are named by a model-written chart, and a ridge regression from
their histograms to their names also undoes the histograms' blur.
"""

import cv2
import numpy as np

from goeswith.features.colour import histogram_of
from goeswith.knowledge.colours import PALETTE
from goeswith.knowledge.lexicon import DATA

SAMPLES, RIDGE = 30_000, 0.01
DULL, VIVID = 12.0, 60.0  # chroma in CIE Lab


def name_of(light, chroma, hue):
    """Cloth photographed in shade turns bluish, so pale blues need more chroma to count."""
    cool = 215 <= hue < 320
    if chroma < (12 if cool and light > 70 else 6.5):
        return "black" if light < 24 else "grey" if light < 82 else "white"
    if 40 <= hue < 105 and chroma < 12 and light > 84:
        return "white"
    if light < 11 and chroma < 12:
        return "black"
    chart = [  # the first that holds
        ("beige", 45 <= hue < 100 and light >= 55 and chroma < 31),
        ("brown", 38 <= hue < 88 and light < 55 and chroma < 0.55 * light + 14),
        ("brown", hue < 38 and light < 55 and chroma < 13),
        ("pink", (hue < 45 or hue >= 335) and light >= 57),
        ("pink", (hue < 12 or hue >= 330) and light >= 42),
        ("red", hue < 44 or hue >= 345),
        ("orange", hue < 72),
        ("yellow", hue < 104 and light >= 58),
        ("green", hue < 205),
        ("navy", hue < 302 and light < 30 and chroma < 35),
        ("blue", hue < 294 or (hue < 305 and chroma > 45)),
    ]
    return next((name for name, holds in chart if holds), "purple")


def main():
    rng = np.random.default_rng(0)
    grey, colour = rng.random((SAMPLES, 1)), rng.random((SAMPLES, 3))
    rgb = grey + rng.random((SAMPLES, 1)) ** 1.5 * (colour - grey)  # cloth is mostly near grey
    lab = cv2.cvtColor(rgb[None].astype(np.float32), cv2.COLOR_RGB2Lab)[0]
    chroma = np.hypot(lab[:, 1], lab[:, 2])
    hue = np.degrees(np.arctan2(lab[:, 2], lab[:, 1])) % 360
    names = np.array(list(map(name_of, lab[:, 0], chroma, hue)))
    brightness = ((chroma - DULL) / (VIVID - DULL)).clip(0, 0.9)
    brightness *= np.where(np.isin(names, ["beige", "brown", "navy"]), 0.4, 1)
    wanted = np.column_stack([names[:, None] == PALETTE, brightness])
    histograms = np.array([histogram_of(pixel[None]) for pixel in lab], np.float64) ** 2
    gram = histograms.T @ histograms + RIDGE * np.eye(histograms.shape[1])
    bins = np.linalg.solve(gram, histograms.T @ wanted)
    named = (histograms @ bins[:, :-1]).argmax(axis=1) == wanted[:, :-1].argmax(axis=1)
    print(f"{named.mean():.0%} of the colours get their name back")
    np.savez_compressed(DATA / "palette.npz", bins=bins.astype(np.float16))


if __name__ == "__main__":
    main()
