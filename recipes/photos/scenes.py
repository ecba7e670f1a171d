"""What the parser learns from: the open photos framed, cut and pasted as people's photos are."""

from dataclasses import dataclass

import cv2
import numpy as np
import studio
from pseudo_masks import masked_wardrobe
from sets import BACKDROP, BODY
from stickers import scaled, soft, stickers

from goeswith.catalog.slots import SLOTS
from goeswith.features.pixels import box_around

UNKNOWN = 255  # pixels that teach nothing
NOTHING = len(SLOTS)  # the main slot of a photo with no garment
# How much a pixel of each slot counts towards being what the photo is of.
PROMINENCE = np.array([1.25, 0.9, 1.3, 1.25, 0.7, 0.7, 0.5])


@dataclass(frozen=True)
class Scene:
    kind: str
    photo: np.ndarray
    classes: np.ndarray
    main: int  # the slot that the photo is of
    asked: int  # the slot that it was framed for
    piece: str | None = None  # the name of the piece in that slot


def scenes(sets, part, seed):
    """One pass over the photos of a part."""
    rng = np.random.default_rng(seed)
    streets = [street for street in sets.street() if street.part == part]
    wardrobe = [piece for piece in masked_wardrobe(sets) if piece.part == part]
    cut = [sticker for sticker in stickers(sets) if sticker.part == part]
    for street in streets:
        yield from _street_scenes(street, rng)
    for piece in wardrobe:
        repeats = {"top": 1, "bottom": 1, "shoes": 2}.get(piece.slot, 3)
        for _ in range(repeats):
            yield _phone_photo(piece, rng)
    clutter = _Clutter(streets, wardrobe, rng)
    for sticker in cut:
        rare = sticker.slot not in {"top", "bottom", "shoes"}
        rare |= sticker.label == "Skirt"
        usual = {"wardrobe": 0.5 + 1.2 * rare, "street": 0.1 + 0.3 * (sticker.slot == "bag")}
        for _ in range(int(usual.get(sticker.source, 0.7) + rng.random())):
            yield _flat_lay([sticker], None, rng)
        if rng.random() < (0.4 if sticker.slot == "bag" else 0.1):
            yield _flat_lay([sticker], clutter.pick(), rng)
    by_slot = {slot: [s for s in cut if s.slot == slot] for slot in SLOTS}
    flat = {slot: [s for s in own if s.source != "street"] or own for slot, own in by_slot.items()}
    for _ in range(len(wardrobe) // 4):
        slots = ["dress"] if rng.random() < 0.25 else ["top", "bottom"]
        slots += [slot for slot in SLOTS[3:] if rng.random() < (0.8 if slot == "shoes" else 0.3)]
        pools = [(by_slot if slot == "bag" else flat)[slot] for slot in slots]
        chosen = [pool[rng.integers(len(pool))] for pool in pools]
        yield _flat_lay(chosen, clutter.pick() if rng.random() < 0.6 else None, rng)
        if rng.random() < 0.8:
            yield _doll(*(flat[slot][rng.integers(len(flat[slot]))] for slot in SLOTS[:2]), rng)
    for _ in range(len(wardrobe) // 5):
        photo = clutter.pick()
        yield Scene(
            "nothing", photo, np.full(photo.shape[:2], BACKDROP, np.uint8), NOTHING, NOTHING
        )


def loose_box(mask, rng, least=0.03, most=0.45):
    rows, columns = box_around(mask)
    height, width = rows.stop - rows.start, columns.stop - columns.start
    up, down, left, right = rng.uniform(least, most) * rng.uniform(0.6, 1.4, 4)
    return (
        slice(max(0, rows.start - round(up * height)), rows.stop + round(down * height)),
        slice(max(0, columns.start - round(left * width)), columns.stop + round(right * width)),
    )


def shop_box(street, slot, rng):
    """As a shop frames a model: from the waist up for a top, from the waist down for a bottom."""
    rows, _ = box_around(street.classes != BACKDROP)
    own, _ = box_around(street.classes == SLOTS.index(slot))
    height = rows.stop - rows.start
    if slot == "bottom":
        top = own.start - height * rng.uniform(0.01, 0.15)
        end = rows.stop + 8 if rng.random() < 0.7 else own.stop + height * rng.uniform(0.03, 0.2)
    else:
        top = rows.start + height * (-0.03 if rng.random() < 0.7 else rng.uniform(0.05, 0.13))
        end = own.stop + height * rng.uniform(-0.04, 0.2)
    band = slice(max(0, round(top)), round(max(end, top + 40)))
    _, columns = box_around(street.classes[band] != BACKDROP)
    more = round((columns.stop - columns.start) * rng.uniform(0.08, 0.4))
    return band, slice(max(0, columns.start - more), columns.stop + more)


def main_slot(classes, whole):
    """The garment that is both large and mostly within the frame."""
    seen, areas = (np.bincount(c.ravel(), minlength=256)[: len(SLOTS)] for c in (classes, whole))
    return int((PROMINENCE * seen * (seen / areas.clip(1)) ** 2).argmax())


def _street_scenes(street, rng):
    def scene(kind, box, piece, plain):
        photo, classes = street.photo[box], street.classes[box]
        asked = SLOTS.index(piece.slot)
        if rng.random() < 0.35 and asked < 4:  # shops sell brighter colours than streets wear
            alpha = soft(classes == asked, 0.6)
            if alpha.max() > 0:
                bright = studio.dyed(photo, alpha, rng.uniform(10, 245, 3), rng.uniform(6, 18))
                photo = (photo + alpha[..., None] * (bright.clip(0, 255) - photo)).astype(np.uint8)
        if plain:
            alpha, colour = soft(classes != BACKDROP, 0.7), studio.backdrop_colour(rng)
            photo, _ = studio.photographed(photo, alpha, colour, rng, margin=0)
        main = main_slot(classes, street.classes)
        if kind == "model" and piece.slot == "bottom" and main > 3:
            main = asked
        return Scene(kind, *_varied(photo, classes, rng), main, asked, piece.name)

    clothes = [piece for piece in street.pieces if SLOTS.index(piece.slot) < 4]
    if not clothes:
        return
    for plain in (False, rng.random() < 0.6):
        whole = loose_box(street.classes != BACKDROP, rng, 0.02, 0.7 - 0.5 * plain)
        yield scene("outfit", whole, clothes[rng.integers(len(clothes))], plain)
    for piece in street.pieces:
        worn = SLOTS.index(piece.slot) < 4
        for _ in range(2 if worn else int(rng.random() < (0.3, 0.8)[piece.slot != "accessory"])):
            box = loose_box(piece.mask, rng, *((0.02, 0.45) if worn else (0.1, 0.7)))
            if min(street.classes[box].shape) >= 20:
                yield scene("crop", box, piece, rng.random() < 0.1)
        if worn and piece.mask.sum() > 2000:
            # Shops show more bare tops than streets do.
            bare = piece.slot == "top" and all(other.slot != "outerwear" for other in clothes)
            for _ in range(3 if bare else 1):
                yield scene("model", shop_box(street, piece.slot, rng), piece, rng.random() < 0.7)


def _varied(photo, classes, rng, turn=6, zoom=(1, 1.06)):
    height, width = classes.shape
    matrix = cv2.getRotationMatrix2D(
        (width / 2, height / 2), rng.normal(0, turn / 2), rng.uniform(*zoom)
    )
    edge = {"borderMode": cv2.BORDER_REPLICATE}
    photo = cv2.warpAffine(photo, matrix, (width, height), flags=cv2.INTER_CUBIC, **edge)
    classes = cv2.warpAffine(classes, matrix, (width, height), flags=cv2.INTER_NEAREST, **edge)
    gains = rng.uniform(0.85, 1.15) * rng.uniform(0.95, 1.05, 3)
    photo = cv2.transform(photo, np.diag(gains))
    flip = rng.choice([1, -1])
    return np.ascontiguousarray(photo[:, ::flip]), np.ascontiguousarray(classes[:, ::flip])


def _phone_photo(piece, rng):
    slot = SLOTS.index(piece.slot)
    classes = np.full(piece.photo.shape[:2], UNKNOWN, np.uint8)
    if piece.mask is not None:
        classes = np.where(piece.mask, slot, BACKDROP).astype(np.uint8)
    photo, classes = _varied(piece.photo, classes, rng, 10, (0.88, 1.15))
    if rng.random() < 0.05:
        quarters = rng.choice([1, 3])
        photo, classes = (np.ascontiguousarray(np.rot90(x, quarters)) for x in (photo, classes))
    return Scene("phone", photo, classes, slot, slot, piece.name)


def _flat_lay(chosen, clutter, rng):
    """One piece, or an outfit laid out, on clutter or else in a studio."""
    pixels, alpha, classes = laid_out(chosen, rng)
    if clutter is None:
        standing = chosen[0].slot in {"shoes", "bag"}
        colour, margin = studio.backdrop_colour(rng), rng.uniform(0.08, 0.16)
        photo, placed = studio.photographed(pixels, alpha, colour, rng, margin, standing)
        pad = (len(placed) - len(alpha)) // 2
    else:
        pad = round(rng.uniform(0.03, 0.35) * max(alpha.shape))
        placed, pixels = np.pad(alpha, pad), np.pad(pixels, ((pad, pad), (pad, pad), (0, 0)))
        ground = cv2.resize(clutter, placed.shape[::-1], interpolation=cv2.INTER_CUBIC)
        ground = ground * (1 - 0.3 * cv2.blur(placed, (9, 9)))[..., None]
        photo = (ground + placed[..., None] * (pixels - ground)).clip(0, 255).astype(np.uint8)
    classes = np.pad(classes, pad, constant_values=BACKDROP)
    main = main_slot(classes, classes)
    asked = chosen[rng.integers(len(chosen))]
    kind = "laid out" if len(chosen) > 1 else "flat" if clutter is None else "pasted"
    photo = studio.compressed(photo, rng)
    return Scene(kind, photo, classes, main, SLOTS.index(asked.slot), asked.name)


def _doll(top, bottom, rng):
    """A top over a bottom, as on a mannequin or in an illustration, which may be mere blocks."""
    pixels, classes = np.zeros((420, 260, 3), np.float32), np.full((420, 260), BACKDROP, np.uint8)
    skin = np.array([225, 170, 135]) * rng.uniform(0.45, 1.1) if rng.random() < 0.8 else (225,) * 3
    body, half, waist = np.zeros_like(classes), int(rng.integers(34, 52)), rng.integers(165, 215)
    if rng.random() < 0.8:
        cv2.ellipse(body, (130, 40), (int(rng.integers(17, 23)), 25), 0, 0, 360, 1, -1)
        body[50:90, 121:139] = body[88 : waist + 20, 119 - half : 141 + half] = 1
        body[waist:400, 135 - half : 127] = body[waist:400, 133 : 125 + half] = 1
    pixels[body > 0], classes[body > 0] = skin, BODY
    blocks = rng.random() < 0.35
    for sticker, start, end in ((bottom, waist - 6, rng.integers(290, 405)), (top, 76, waist)):
        width = round(
            2
            * half
            * (rng.uniform(1, 1.4) if sticker is top and not blocks else rng.uniform(0.85, 1.05))
        )
        own = cv2.resize(np.dstack([sticker.pixels, sticker.alpha]), (width, end - start))
        if blocks:
            own[:] = (*rng.uniform(15, 235, 3), 1)
        box, on = np.s_[start:end, 130 - width // 2 : 130 - width // 2 + width], own[..., 3] > 0.5
        pixels[box][on], classes[box][on] = own[on, :3], SLOTS.index(sticker.slot)
    box = box_around(classes != BACKDROP, 0.1)
    pixels, classes = pixels[box], classes[box]
    colour = studio.backdrop_colour(rng)
    photo, _ = studio.photographed(pixels, np.float32(classes != BACKDROP), colour, rng, margin=0)
    photo = studio.compressed(photo, rng)
    return Scene("doll", photo, classes, main_slot(classes, classes), int(rng.integers(2)))


def laid_out(chosen, rng):
    """The stickers in two columns: their pixels, alpha and classes."""
    lengths = {"shoes": 90, "bag": 90, "accessory": 60, "top": 140}
    pixels, alpha = np.zeros((640, 480, 3), np.float32), np.zeros((640, 480), np.float32)
    classes = np.full(alpha.shape, BACKDROP, np.uint8)
    ends, side = [20, int(rng.integers(20, 80))], rng.integers(2)
    for number, sticker in enumerate(chosen):
        length = lengths.get(sticker.slot, 170) if len(chosen) > 1 else 200
        own = scaled(sticker, length * rng.uniform(0.85, 1.1), rng, 6)
        column = int(number > 1 or (number == 1 and rng.random() < 0.3))
        height, width = own.alpha.shape
        top, left = min(ends[column], 640 - height), 160 + 150 * (column ^ side) - width // 2
        box = np.s_[top : top + height, left : left + width]
        pixels[box] = np.where(
            own.alpha[..., None] > alpha[box][..., None] / 2, own.pixels, pixels[box]
        )
        alpha[box] = np.maximum(alpha[box], own.alpha)
        classes[box][own.alpha > 0.5] = SLOTS.index(sticker.slot)
        ends[column] = top + height + int(rng.integers(-12, 20))
    box = box_around(alpha > 0.05)
    return pixels[box], alpha[box], classes[box]


class _Clutter:
    """Floors, beds and streets with no garment in them."""

    def __init__(self, streets, wardrobe, rng):
        self.rng = rng
        ground = np.s_[-150:]  # passers-by stand further up
        self.photos = [(s.photo[ground], s.classes[ground] != BACKDROP) for s in streets]
        self.photos += [(piece.photo, piece.mask) for piece in wardrobe if piece.mask is not None]

    def pick(self):
        while True:
            photo, taken = self.photos[self.rng.integers(len(self.photos))]
            height, width = self.rng.integers(45, 110, 2)
            top, left = (
                self.rng.integers(max(1, n)) for n in np.subtract(taken.shape, (height, width))
            )
            box = np.s_[top : top + height, left : left + width]
            if not taken[box].any():
                mirrored = np.pad(photo[box], ((0, height), (0, width), (0, 0)), "reflect")
                return mirrored if self.rng.random() < 0.6 else np.ascontiguousarray(photo[box])
