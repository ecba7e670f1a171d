"""The open photo sets, their split, and a folder for what is worked out from them.

- street: Clothing Co-Parsing (Yang, Luo and Lin, CVPR 2014; Apache-2.0),
  github.com/bearpaw/clothing-co-parsing, in its published layout.
- wardrobe, wardrobe-more: two samples of github.com/alexeygrigorev/clothing-dataset (CC0), each
  a `labels.csv` (image, label) and its photos.
"""

import argparse
import csv
import pickle
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import scipy.io
from PIL import Image

from goeswith.catalog.slots import SLOTS

# The street set's labels, by slot. Its "suit" is the jacket alone.
STREET_SLOTS = {
    "top": "blouse bodysuit bra cardigan hoodie jumper shirt sweater sweatshirt t-shirt top",
    "bottom": "jeans leggings pants shorts skirt",
    "dress": "dress romper",
    "outerwear": "blazer cape coat jacket suit vest",
    "shoes": "boots clogs flats heels loafers pumps sandals shoes sneakers wedges",
    "bag": "bag purse wallet",
    "accessory": "accessories belt bracelet earrings glasses gloves hat necklace ring scarf "
    "sunglasses tie watch",
}
WARDROBE_SLOTS = {
    "top": "Blouse Body Hoodie Longsleeve Polo Shirt T-Shirt Top Undershirt",
    "bottom": "Pants Shorts Skirt",
    "dress": "Dress",
    "outerwear": "Blazer Outwear",
    "shoes": "Shoes",
    "accessory": "Hat",
}
BACKDROP, BODY = len(SLOTS), len(SLOTS) + 1  # the classes after the slots
SMALLEST_PIECE = 250  # pixels


@dataclass(frozen=True)
class Piece:
    """One garment in a photo. A wardrobe photo has no mask."""

    name: str
    part: str  # train, valid or test
    slot: str
    label: str
    photo: np.ndarray
    mask: np.ndarray | None = None


@dataclass(frozen=True)
class Street:
    name: str
    part: str
    photo: np.ndarray
    classes: np.ndarray  # each pixel's index in SLOTS, or BACKDROP, or BODY
    pieces: list[Piece]


@dataclass(frozen=True)
class Sets:
    data: Path
    scratch: Path

    @classmethod
    def from_arguments(cls, description):
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path, help="holds street, wardrobe and wardrobe-more")
        parser.add_argument("scratch", type=Path, help="keeps slow steps' results between runs")
        return cls(**vars(parser.parse_args()))

    def kept(self, name, make):
        """The result of `make`, worked out once."""
        path = self.scratch / f"{name}.pickle"
        if not path.exists():
            result = make()
            self.scratch.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                pickle.dump(result, file)
            return result
        with path.open("rb") as file:
            return pickle.load(file)

    def street(self):
        return self.kept("street", lambda: list(_street(self.data / "street")))

    def wardrobe(self):
        """wardrobe-more trains, less what wardrobe repeats. Wardrobe's halves are held out."""
        return self.kept("wardrobe", lambda: _wardrobe(self.data))

    def pieces(self):
        return self.wardrobe() + [piece for street in self.street() for piece in street.pieces]


def _slots(table):
    return {label: slot for slot, labels in table.items() for label in labels.split()}


def _street(folder):
    labels = [str(x[0]) for x in scipy.io.loadmat(folder / "label_list.mat")["label_list"][0]]
    slots = _slots(STREET_SLOTS)
    classes = np.array([SLOTS.index(slots[x]) if x in slots else BODY for x in labels], np.uint8)
    classes[0] = BACKDROP
    for path in sorted((folder / "annotations/pixel-level").glob("*.mat")):
        photo = np.asarray(Image.open(folder / f"photos/{path.stem}.jpg").convert("RGB"))
        truth = scipy.io.loadmat(path)["groundtruth"]
        truth = cv2.resize(truth, photo.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        part = {0: "test", 1: "test", 2: "valid"}.get(int(path.stem) % 16, "train")
        pieces = [
            Piece(f"{path.stem}/{labels[n]}", part, slots[labels[n]], labels[n], photo, truth == n)
            for n in np.flatnonzero(np.bincount(truth.ravel()) >= SMALLEST_PIECE)
            if labels[n] in slots
        ]
        yield Street(path.stem, part, photo, classes[truth], pieces)


def _wardrobe(data):
    slots = _slots(WARDROBE_SLOTS)

    def read(folder, part_of):
        with (folder / "labels.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if row["label"] in slots]
        for number, row in enumerate(rows):
            path = folder / "images" / Path(row["image"]).name
            photo = np.asarray(Image.open(path).convert("RGB"))
            yield Piece(path.name, part_of(number), slots[row["label"]], row["label"], photo)

    def fingerprints(pieces):
        small = [cv2.resize(p.photo, (12, 12), interpolation=cv2.INTER_AREA) for p in pieces]
        rows = np.array(small, np.float32).reshape(len(pieces), -1)
        rows -= rows.mean(axis=1, keepdims=True)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    held = list(read(data / "wardrobe", lambda number: ("valid", "test")[number % 2]))
    more = list(read(data / "wardrobe-more", lambda _: "train"))
    repeated = (fingerprints(more) @ fingerprints(held).T).max(axis=1) > 0.98
    return [piece for piece, twice in zip(more, repeated, strict=True) if not twice] + held
