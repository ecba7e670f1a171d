"""The open sets of outfits, as items that the package can read.

- polyvore/: Han et al., ACM Multimedia 2017, Apache-2.0. Titles, and more outfits by category.
- street/: Clothing Co-Parsing, Yang, Luo and Lin, CVPR 2014, Apache-2.0. Labels, and masks.
"""

import cv2
import numpy as np
import polars as pl
from scipy.io import loadmat

from goeswith.catalog.slots import SLOTS
from goeswith.features.colour import histogram_of
from goeswith.knowledge.lexicon import senses
from goeswith.knowledge.words import keys_of, word_table

FILED_UNDER = {"outerwear": "top", "dress": "bottom"}  # in Polyvore
LEAST_PIXELS, SAMPLED_PIXELS = 150, 2000


def slot_of(text, allowed=SLOTS):
    """The slot of the last garment that the text names."""
    rows = [
        row for word in text.replace("_", " ").split() for row, _ in word_table().meanings(word)
    ]
    slots = [senses()[row].section for row in rows if row < len(senses())]
    return next((slot for slot in reversed(slots) if slot in allowed), None)


def polyvore(data):
    """`outfit`, `title` and `slot`."""
    items = pl.read_csv(data / "polyvore" / "items.csv").drop_nulls()
    slots = [
        slot_of(title, [s for s in SLOTS if FILED_UNDER.get(s, s) == slot]) or slot
        for title, slot in zip(keys_of(items["title"].to_list()), items["slot"], strict=True)
    ]
    items = items.with_columns(slot=pl.Series(slots))
    outfits = pl.read_csv(data / "polyvore" / "outfits.csv")
    return outfits.join(items, left_on="item", right_on="id", maintain_order="left").drop("item")


def polyvore_categories(data):
    return _slotted(pl.read_csv(data / "polyvore" / "categories.csv").rename({"category": "title"}))


def street(data):
    """`outfit`, `title` and `slot`, and the `colours` of the garments that have a mask."""
    folder, rows = data / "street", []
    labels = [str(label[0]) for label in loadmat(folder / "label_list.mat")["label_list"][0]]
    for path in sorted((folder / "annotations" / "image-level").glob("*.mat")):
        rows += [(int(path.stem), labels[tag], None) for tag in loadmat(path)["tags"].ravel()]
    for path in sorted((folder / "annotations" / "pixel-level").glob("*.mat")):
        photo = cv2.imread(str(folder / "photos" / f"{path.stem}.jpg"))
        lab = cv2.cvtColor(photo.astype(np.float32) / 255, cv2.COLOR_BGR2Lab)
        mask = loadmat(path)["groundtruth"]
        mask = cv2.resize(mask, photo.shape[1::-1], interpolation=cv2.INTER_NEAREST)
        for tag in np.unique(mask):
            pixels = lab[cv2.erode((mask == tag).astype(np.uint8), np.ones((3, 3))) > 0]
            sample = pixels[:: 1 + len(pixels) // SAMPLED_PIXELS]
            colours = histogram_of(sample).tolist() if len(pixels) > LEAST_PIXELS else None
            rows.append((int(path.stem), labels[tag], colours))
    schema = {"outfit": pl.Int64, "title": pl.String, "colours": pl.List(pl.Float32)}
    return _slotted(pl.DataFrame(rows, schema, orient="row"))


def pairs_of(items):
    """[pairs, 2]: the rows of an outfit's items of different slots, the earlier slot first."""
    order = pl.col("slot").cast(pl.Enum(SLOTS)).to_physical()
    members = items.select("outfit", order).with_row_index("row")
    pairs = members.join(members, on="outfit").filter(pl.col("slot") < pl.col("slot_right"))
    return pairs.select("row", "row_right").sort("row", "row_right").to_numpy().astype(np.intp)


def _slotted(items):
    names = items["title"].unique().to_list()
    slots = dict(zip(names, map(slot_of, keys_of(names)), strict=True))
    return items.with_columns(slot=pl.col("title").replace_strict(slots)).drop_nulls("slot")
