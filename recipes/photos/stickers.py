"""Garments cut out of the open photos, or drawn, to be pasted into made-up scenes."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from pseudo_masks import masked_wardrobe
from sets import BACKDROP

from goeswith.features.pixels import box_around, main_shapes
from goeswith.sketching.flats.canvas import Canvas, Cloth
from goeswith.sketching.flats.cuts import CUTS

DRAWN_A_CUT, JEWELS, TRINKETS = 14, 120, 150
METALS = [(212, 170, 80), (190, 190, 195), (205, 150, 120), (235, 228, 215), (160, 125, 60)]


@dataclass(frozen=True)
class Sticker:
    name: str  # the piece's
    source: str  # wardrobe, street, drawn or jewel
    part: str
    slot: str
    label: str
    pixels: np.ndarray
    alpha: np.ndarray  # float32
    pattern: str | None = None  # known only where it was drawn


def stickers(sets):
    return sets.kept("stickers", lambda: [*_cut(sets), *_drawn(), *_jewels(), *_trinkets()])


def cropped(pixels, alpha):
    box = box_around(alpha > 0.05, 0.02)
    return np.ascontiguousarray(pixels[box]), np.ascontiguousarray(alpha[box], np.float32)


def soft(mask, blur=0.9):
    """A smooth edge, a little inside the mask's, where no backdrop is mixed in."""
    return ((cv2.GaussianBlur(mask.astype(np.float32), (0, 0), blur) - 0.45) * 2.5).clip(0, 1)


def _cut(sets):
    for piece in masked_wardrobe(sets):
        if piece.mask is not None:
            cut = cropped(piece.photo, soft(piece.mask, 1.2))
            yield Sticker(piece.name, "wardrobe", piece.part, piece.slot, piece.label, *cut)
    for street in sets.street():
        for piece in street.pieces:
            mask = main_shapes(piece.mask, 0.2)
            if piece.slot == "accessory" and piece.label not in {"hat", "scarf", "belt"}:
                continue
            least = {"shoes": 500, "bag": 900, "accessory": 500}.get(piece.slot, 2000)
            if mask.sum() > least and mask[box_around(mask)].mean() > 0.4:  # else mostly hidden
                cut = cropped(piece.photo, soft(mask & (street.classes != BACKDROP)))
                yield Sticker(piece.name, "street", piece.part, piece.slot, piece.label, *cut)


def _drawn():
    """The sample shop's cuts, in cloth of any colour."""
    rng = np.random.default_rng(0)

    def colour():
        hsv = np.uint8([[[rng.integers(180), 255 * rng.random() ** 2, rng.integers(30, 256)]]])
        return "#" + cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB).tobytes().hex()

    for label, cut in CUTS.items():
        for number in range(DRAWN_A_CUT):
            printed = cut.slot in {"top", "bottom", "dress"} and label != "jeans" and number % 2
            pattern = rng.choice(["stripe", "check", "dot", "floral"]) if printed else "plain"
            base = "#46658f" if label == "jeans" else colour()
            ink = "#25345a" if int(base[3:5], 16) > 170 else "#fbf8f1"
            canvas = Canvas(rng)
            cut.draw(canvas, Cloth(base, pattern, ink, cut.weave))
            pixels = (canvas.paint / canvas.cover.clip(1e-3)[..., None]).clip(0, 255)
            pixels, alpha = cropped(pixels.astype(np.uint8), canvas.cover)
            name = f"drawn/{label}/{number}"
            yield Sticker(name, "drawn", "train", cut.slot, label, pixels, alpha, str(pattern))


def _jewels():
    """Hoops, chains and drops of shaded metal: the open sets show none up close."""
    rng = np.random.default_rng(0)
    for number in range(JEWELS):
        shape = np.zeros((240, 240), np.uint8)
        wide, tall = rng.integers(35, 100), rng.integers(55, 95)
        thickness = int(rng.choice([2, 3, 5, 8, 14, 24]))
        turns = np.linspace(rng.choice([0, 0.5]), 2 * np.pi, rng.integers(20, 70))
        points = np.int32([120 + wide * np.sin(turns), 105 - tall * np.cos(turns)]).T
        if number % 4 == 0:  # a drop
            points = np.int32([[120, y] for y in np.linspace(15, 190, rng.integers(3, 9))])
        cv2.polylines(shape, [points], False, 255, thickness // (1 + number % 2), cv2.LINE_AA)
        for point in points if number % 2 or number % 4 == 0 else []:
            cv2.circle(shape, point.tolist(), 2 + int(thickness * rng.uniform(0.4, 0.7)), 255, -1)
        if rng.random() < 0.5:
            cv2.circle(shape, points[points[:, 1].argmax()].tolist(), rng.integers(8, 28), 255, -1)
        height = cv2.GaussianBlur(np.sqrt(cv2.distanceTransform(shape, cv2.DIST_L2, 3)), (0, 0), 1)
        ripple = cv2.resize(rng.standard_normal((14, 14)), (240, 240), interpolation=2)
        light = 0.9 + 0.35 * np.sin(1.5 * cv2.Sobel(height, -1, 1, 0) + height + 1.2 * ripple)
        pixels = light[..., None] * METALS[number % 5] + 250 * (light - 1.1).clip(0)[..., None]
        pixels, alpha = cropped(pixels.clip(0, 255).astype(np.uint8), soft(shape / 255, 0.6))
        label = "necklace" if thickness < 8 and number % 4 else "earrings"
        if label == "earrings" and number % 3:
            gap = alpha.shape[1] // 3 + 25
            pixels = np.hstack([np.pad(pixels, ((0, 0), (0, gap), (0, 0))), pixels])
            alpha = np.hstack([np.pad(alpha, ((0, 0), (0, gap))), alpha])
        yield Sticker(f"jewel/{number}", "jewel", "train", "accessory", label, pixels, alpha)


def _trinkets():
    """Sunglasses, belts and pairs of earrings of any shape, in glossy colours."""
    rng = np.random.default_rng(1)
    for number in range(TRINKETS):
        label = ("sunglasses", "belt", "earrings")[number % 3]
        half = np.zeros((200, 130, 4), np.uint8)  # the left one, which is then mirrored
        body, trim = (*rng.integers(15, 130, 3).tolist(), 255), (*METALS[number % 5], 255)
        wide, tall, line = (int(rng.integers(*span)) for span in ((42, 54), (28, 48), (2, 10)))
        if label == "sunglasses":
            frame = trim if line < 5 else (30, 25, 25, 255)
            cv2.line(half, (8, 100 - tall // 2), (130, 100 - tall // 2), frame, line)
            cv2.ellipse(half, (120 - wide, 100), (wide, tall), 8, 0, 360, body, -1)
            cv2.ellipse(half, (120 - wide, 100), (wide, tall), 8, 0, 360, frame, line)
        elif label == "belt":
            cv2.ellipse(half, (130, 88), (115, 16), 0, 0, 360, body, tall)
            cv2.rectangle(half, (130 - wide // 2, 100 - tall // 2), (140, 108 + tall // 2), trim, 5)
        else:
            for y in np.linspace(35, rng.integers(50, 160), rng.integers(1, 4)).astype(int):
                turns = np.linspace(0, 2 * np.pi, rng.integers(4, 16))[:-1]
                reach = rng.uniform(0.6, 1, (len(turns), 1)) * rng.uniform(12, 42, 2)
                corners = np.int32((60, y) + reach * np.c_[np.sin(turns), np.cos(turns)])
                cv2.fillPoly(half, [corners], trim if rng.random() < 0.7 else body)
        both = np.hstack([half, half[:, ::-1]])
        gloss = cv2.resize(rng.standard_normal((line * 3,) * 2), (260, 200), interpolation=2)
        pixels = (both[..., :3] * (1 + 0.2 * gloss[..., None])).clip(0, 255).astype(np.uint8)
        cut = cropped(pixels, soft(both[..., 3] / 255))
        yield Sticker(f"trinket/{number}", "jewel", "train", "accessory", label, *cut)


def scaled(sticker, longest, rng, turn=4):
    """At this length, perhaps mirrored, a little stretched and turned."""
    height, width = sticker.alpha.shape
    # Shops sell longer skirts, dresses and coats than the open sets hold, and hang them straight.
    long = any(word in sticker.label.lower() for word in ("skirt", "dress", "outwear", "pants"))
    slimness = (
        rng.uniform(0.9, 1.7) if long and sticker.source != "street" else rng.uniform(0.87, 1.17)
    )
    scale = longest / max(height, width / slimness)
    size = (max(4, round(width * scale / slimness)), max(4, round(height * scale)))
    how = cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR
    both = cv2.resize(np.dstack([sticker.pixels, sticker.alpha]), size, interpolation=how)
    if scale > 1.3:  # an enlarged photo still has a crisp edge
        both[..., 3] = ((both[..., 3] - 0.5) * scale + 0.5).clip(0, 1)
    if rng.random() < 0.5:
        both = both[:, ::-1]
    pad = 2 + round(max(size) * turn / 60)
    both = np.pad(both, ((pad, pad), (pad, pad), (0, 0)))
    centre = (both.shape[1] / 2, both.shape[0] / 2)
    both = cv2.warpAffine(
        both, cv2.getRotationMatrix2D(centre, rng.uniform(-turn, turn), 1), both.shape[1::-1]
    )
    pixels, alpha = (
        cropped(both[..., :3], both[..., 3])
        if both[..., 3].max() > 0.1
        else (both[..., :3], both[..., 3])
    )
    return replace(sticker, pixels=pixels, alpha=alpha)
