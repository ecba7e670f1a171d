"""SigLIP as a teacher: it labels the open photos with the words that the describer learns."""

from functools import cache

import cv2
import numpy as np
import torch
from scipy.special import softmax
from tokenizers import Tokenizer
from transformers import SiglipModel

from goeswith.features.hub import locate
from goeswith.features.parsing.captions import KINDS, TRAITS, applies

MODEL = "google/siglip-base-patch16-224"
SHARPNESS = 150
OWN_LABEL = 2.5  # log odds for the kind that the set names. Its "blouse" is any top.
# SigLIP cannot tell a hem's length, which is measured instead.
TAUGHT = {trait: words for trait, words in TRAITS.items() if trait != "length"}
PHRASES = {
    ("kind", "t-shirt"): "a t-shirt, a long-sleeved cotton t-shirt",
    ("kind", "shirt"): "a button-up shirt with a collar",
    ("kind", "tank top"): "a tank top, a camisole with straps",
    ("kind", "sweater"): "a knitted sweater, a knit jumper",
    ("kind", "joggers"): "jogger sweatpants, tracksuit bottoms",
    ("kind", "trousers"): "trousers, chino pants, tailored trousers",
    ("kind", "jeans"): "denim jeans",
    ("kind", "jacket"): "a jacket, a short zip jacket",
    ("kind", "coat"): "a long coat, a winter overcoat",
    ("kind", "gilet"): "a sleeveless vest, a gilet",
    ("kind", "heels"): "high heel pumps, high heels",
    ("kind", "flats"): "ballet flats, loafers, leather lace-up shoes",
    ("kind", "sandals"): "strappy sandals",
    ("kind", "flip flops"): "flip flops, pool slides",
    ("kind", "hat"): "a hat with a brim, a sun hat",
    ("kind", "cap"): "a baseball cap",
    ("kind", "beanie"): "a knitted beanie hat",
    ("pattern", "plain"): "a plain solid colour garment, plain clothing with no pattern",
    ("pattern", "striped"): "a striped garment, clothing with stripes",
    ("pattern", "checked"): "a plaid garment, clothing with a tartan check pattern",
    ("pattern", "floral"): "a floral garment, clothing with an all-over flower pattern",
    ("pattern", "polka dot"): "a polka dot garment, clothing with dots",
    ("pattern", "animal print"): "a leopard print garment, clothing with animal print",
    ("pattern", "graphic"): "a garment with a printed slogan, clothing with a cartoon or logo",
    ("pattern", "printed"): "a garment with an all-over geometric print, patterned clothing",
    ("sleeve", "sleeveless"): "a sleeveless top, a sleeveless dress, a sleeveless garment",
    ("sleeve", "short-sleeve"): "a short sleeve top, a short sleeve dress, short sleeves",
    ("sleeve", "long-sleeve"): "a long sleeve top, a long sleeve dress, long sleeves",
    ("leg", "slim"): "skinny trousers, tight skinny jeans",
    ("leg", "straight"): "straight-leg trousers, regular straight jeans",
    ("leg", "wide-leg"): "wide-leg trousers, loose flared palazzo pants",
    ("weight", "lightweight"): "thin lightweight summer clothing, a garment of thin airy fabric",
    ("weight", "medium"): "mid-weight everyday clothing, a garment of medium weight fabric",
    ("weight", "heavy"): "thick warm winter clothing, a garment of thick heavy fabric",
    ("cloth", "woven"): "a cotton garment, a cotton jersey garment, a polyester garment",
    ("cloth", "knit"): "a knitted wool garment, chunky knitwear",
    ("cloth", "denim"): "a denim garment, blue jeans denim",
    ("cloth", "leather"): "a leather garment, shiny leather clothing",
    ("cloth", "padded"): "a quilted puffer garment, a padded down jacket",
    ("cloth", "fur"): "a fur garment, fluffy faux fur clothing",
    ("cloth", "lace"): "a lace garment, sheer lace clothing",
}
# About how common each of a trait's words is among everyday clothes.
SHARES = {
    "pattern": (62, 7, 4, 4, 1.5, 1, 12, 8),
    "sleeve": (14, 28, 58),
    "leg": (45, 43, 12),
    "weight": (35, 47, 18),
    "cloth": (72, 9, 10, 3.5, 2, 1.5, 2),
}
KIND_SHARES = {
    "top": (30, 13, 14, 2, 8, 15, 4, 4, 7, 3),
    "shoes": (17, 22, 20, 3, 20, 18),
    "bag": (42, 22, 31, 5),
}
# The kinds that a set's label leaves open, where that is fewer than its slot's.
NARROWED = {
    "t-shirt": "t-shirt, tank top, blouse", "polo": "polo shirt", "hoodie": "hoodie, sweatshirt",
    "shirt": "shirt, blouse, t-shirt", "undershirt": "tank top", "cardigan": "cardigan",
    "sweater": "sweater, turtleneck, cardigan, sweatshirt", "jeans": "jeans", "shorts": "shorts",
    "pants": "trousers, jeans, leggings, joggers", "skirt": "skirt", "leggings": "leggings",
    "romper": "jumpsuit", "blazer": "blazer, jacket", "suit": "blazer", "vest": "gilet",
    "boots": "boots", "sandals": "sandals, heels", "hat": "hat, cap, beanie",
}  # fmt: skip


@cache
def _model():
    return SiglipModel.from_pretrained(locate(MODEL)).eval().bfloat16()


def _shown(piece):
    """A worn piece is cropped, and what surrounds it is faded."""
    if piece.mask is None:
        return cv2.resize(piece.photo, (224, 224), interpolation=cv2.INTER_AREA)
    x, y, w, h = cv2.boundingRect(piece.mask.view(np.uint8))
    faded = np.where(piece.mask[..., None], piece.photo, piece.photo // 5 + 204)
    side = round(1.1 * max(w, h))
    padded = np.pad(faded, ((side, side), (side, side), (0, 0)), constant_values=240)
    top, left = y + (h + side) // 2, x + (w + side) // 2
    size = 112 if side < 112 else 160  # the street photos hold no more detail than this
    crop = padded[top : top + side, left : left + side]
    return cv2.resize(crop, (size, size), interpolation=cv2.INTER_CUBIC)


@torch.inference_mode()
def embed_pieces(pieces):
    """Each piece's unit vector, by its name."""
    pictures = {piece.name: _shown(piece) for piece in pieces}
    vectors = {}
    for size in (224, 160, 112):
        names = [name for name, picture in pictures.items() if len(picture) == size]
        for start in range(0, len(names), 8):
            batch = names[start : start + 8]
            pixels = torch.from_numpy(np.array([pictures[name] for name in batch]))
            pixels = (pixels.permute(0, 3, 1, 2) / 127.5 - 1).bfloat16()
            seen = _model().vision_model(pixels, interpolate_pos_encoding=True).pooler_output
            units = torch.nn.functional.normalize(seen.float()).numpy()
            vectors.update(zip(batch, units, strict=True))
    return vectors


@torch.inference_mode()
def embed_phrases(phrases):
    tokenizer = Tokenizer.from_file(
        str(locate(MODEL, files=("tokenizer.json",)) / "tokenizer.json")
    )
    tokenizer.enable_padding(length=64, pad_id=1)  # as the model was trained
    ids = torch.tensor([encoding.ids for encoding in tokenizer.encode_batch(phrases)])
    vectors = torch.cat([_model().text_model(part).pooler_output for part in ids.split(16)])
    return dict(zip(phrases, torch.nn.functional.normalize(vectors.float()).numpy(), strict=True))


def label_pieces(sets):
    """For each piece's name, and each trait that it has, the probabilities of the trait's words."""
    pieces = [piece for piece in sets.pieces() if piece.mask is None or piece.slot != "accessory"]
    vectors = sets.kept("siglip", lambda: embed_pieces(pieces))
    asked = [
        phrase for trait in TAUGHT for word in TAUGHT[trait] for phrase in _phrases(trait, word)
    ]
    phrases = sets.kept("siglip-phrases", lambda: embed_phrases(sorted(set(asked))))
    pictures = np.array([vectors[piece.name] for piece in pieces])
    labels = {piece.name: {} for piece in pieces}
    for trait, words in TAUGHT.items():
        texts = np.array([np.mean([phrases[p] for p in _phrases(trait, w)], 0) for w in words])
        odds = SHARPNESS * pictures @ (texts / np.linalg.norm(texts, axis=1, keepdims=True)).T
        if trait == "kind":
            odds -= 99 * np.array([[word not in _kinds(p) for word in words] for p in pieces])
            odds += np.array(
                [[OWN_LABEL * (w == p.label.lower() != "blouse") for w in words] for p in pieces]
            )
            for slot, shares in KIND_SHARES.items():
                rows = [p.slot == slot and p.label.lower() not in NARROWED for p in pieces]
                block = np.ix_(rows, np.isin(words, KINDS[slot]))
                odds[block] += _offsets(odds[block], np.array(shares))
        own = np.array([trait == "kind" or _has(piece, labels, trait) for piece in pieces])
        if trait in SHARES:
            odds += _offsets(odds[own], np.array(SHARES[trait]))
        for n in np.flatnonzero(own):
            labels[pieces[n].name][trait] = softmax(odds[n]).astype(np.float32)
    return labels


def _phrases(trait, word):
    return [f"a photo of {phrase}." for phrase in PHRASES.get((trait, word), word).split(", ")]


def _kinds(piece):
    """The kinds that agree with the label that the piece's set gives it."""
    return NARROWED.get(piece.label.lower(), ", ".join(KINDS[piece.slot])).split(", ")


def _has(piece, labels, trait):
    kind = TRAITS["kind"][labels[piece.name]["kind"].argmax()]
    return applies(trait, kind, piece.slot)


def _offsets(odds, shares):
    """Zero-shot scores favour some words whatever the photo: shift them to plausible shares."""
    offsets = np.zeros(len(shares))
    for _ in range(50):
        offsets += np.log(shares / shares.sum() / softmax(odds + offsets, axis=1).mean(axis=0))
    return offsets
