"""The words that a photo can earn, and the caption that they make."""

import json
from dataclasses import dataclass

KINDS = {
    "top": (
        "t-shirt", "shirt", "blouse", "polo shirt", "tank top", "sweater", "turtleneck",
        "cardigan", "sweatshirt", "hoodie",
    ),
    "bottom": ("trousers", "jeans", "shorts", "skirt", "leggings", "joggers"),
    "dress": ("dress", "jumpsuit"),
    "outerwear": ("jacket", "coat", "blazer", "gilet"),
    "shoes": ("sneakers", "boots", "sandals", "flip flops", "heels", "flats"),
    "bag": ("handbag", "tote", "clutch", "backpack"),
    "accessory": ("hat", "cap", "beanie", "scarf", "belt", "necklace", "earrings", "sunglasses"),
}  # fmt: skip
# The describer scores these words, in this order.
TRAITS = {
    "kind": tuple(kind for kinds in KINDS.values() for kind in kinds),
    "pattern": (
        "plain", "striped", "checked", "floral", "polka dot", "animal print", "graphic", "printed",
    ),
    "sleeve": ("sleeveless", "short-sleeve", "long-sleeve"),
    "length": ("mini", "midi", "maxi"),
    "leg": ("slim", "straight", "wide-leg"),
    "weight": ("lightweight", "medium", "heavy"),
    "cloth": ("woven", "knit", "denim", "leather", "padded", "fur", "lace"),
}  # fmt: skip
UNSAID = {"plain", "medium", "woven", "straight"}  # what a reader assumes
IMPLIED = {
    ("denim", "jeans"), ("sleeveless", "tank top"), ("sleeveless", "gilet"),
    *(("long-sleeve", kind) for kind in ("jacket", "coat", "blazer")),
}  # fmt: skip
NOUNS = {"bottom": "bottoms", "other": "item"}
CLOTHES = ("top", "bottom", "dress", "outerwear")


def applies(trait: str, kind: str | None, slot: str) -> bool:
    """Whether a garment of this kind has the trait at all."""
    return {
        "sleeve": slot in {"top", "dress", "outerwear"},
        "length": kind in {"skirt", "dress"},
        "leg": kind in {"trousers", "jeans"},
        "weight": slot in CLOTHES,
        "cloth": slot in CLOTHES,
    }.get(trait, True)


@dataclass(frozen=True)
class Description:
    """What a photo tells of one garment. A trait that it leaves in doubt is None."""

    slot: str
    colour: str | None = None
    kind: str | None = None
    pattern: str | None = None
    sleeve: str | None = None
    length: str | None = None
    leg: str | None = None
    weight: str | None = None
    cloth: str | None = None
    confidence: float | None = None  # in the slot, if the photo had to tell it
    # Every likely word with its weight, as "sweater=0.90,cardigan=0.40,knit=0.75". The ranking
    # reads these: near a threshold, a trait flips when the photo is merely saved again.
    hints: str | None = None

    @classmethod
    def from_bytes(cls, data: bytes) -> "Description":
        return cls(**json.loads(data))

    def to_bytes(self) -> bytes:
        return json.dumps({name: value for name, value in vars(self).items() if value}).encode()

    @property
    def caption(self) -> str:
        """Such as "navy striped long-sleeve heavy knit sweater"."""
        traits = self.pattern, self.sleeve, self.leg, self.weight, self.cloth, self.length
        said = [w for w in traits if w not in UNSAID and (w, self.kind) not in IMPLIED]
        noun = self.kind or NOUNS.get(self.slot, self.slot)
        return " ".join(filter(None, [self.colour, *said, noun]))
