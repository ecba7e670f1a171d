"""The cuts that can be drawn, and their colours."""

from collections.abc import Callable
from typing import NamedTuple

from goeswith.sketching.flats import extras
from goeswith.sketching.flats.canvas import Canvas, Cloth
from goeswith.sketching.flats.clothes import Bodice, Legs, Skirt


class Cut(NamedTuple):
    slot: str
    weave: str
    price: int  # in the sample shop
    draw: Callable[[Canvas, Cloth], None]


CUTS = {
    "t-shirt": Cut("top", "cotton", 25, Bodice(58, sleeve=21).draw),
    "tank top": Cut("top", "knit", 19, Bodice(56, 18, 16, 18, neck="scoop").draw),
    "camisole": Cut("top", "silk", 45, Bodice(54, 18, 18, 21, neck="v").draw),
    "shirt": Cut("top", "linen", 55, Bodice(68, sleeve=60, neck="collar", buttons=True).draw),
    "blouse": Cut("top", "silk", 69, Bodice(58, 20, 19, 24, 24, "v").draw),
    "sweater": Cut("top", "knit", 75, Bodice(58, 23, 23, 21, 60, ribbed=True).draw),
    "turtleneck": Cut("top", "knit", 65, Bodice(60, 19, 17, 19, 62, "roll").draw),
    "cardigan": Cut("top", "knit", 79, Bodice(56, 22, 22, 21, 58, "v", True, True).draw),
    "jeans": Cut("bottom", "denim", 79, Legs(riveted=True).draw),
    "wide trousers": Cut("bottom", "linen", 85, Legs(106, 24, creased=True).draw),
    "tailored trousers": Cut("bottom", "wool", 95, Legs(100, 10, creased=True).draw),
    "shorts": Cut("bottom", "cotton", 45, Legs(44, 22).draw),
    "pleated skirt": Cut("bottom", "silk", 89, Skirt(78, 35, 7).draw),
    "mini skirt": Cut("bottom", "wool", 49, Skirt(42, 26).draw),
    "pencil skirt": Cut("bottom", "wool", 69, Skirt(72, 18).draw),
    "sundress": Cut("dress", "cotton", 89, Bodice(100, 16, 13, 33, neck="scoop", belted=True).draw),
    "slip dress": Cut("dress", "silk", 129, Bodice(108, 16, 14, 20, neck="v").draw),
    "shirt dress": Cut(
        "dress", "linen", 109, Bodice(100, 18, 15, 28, 22, "collar", True, belted=True).draw
    ),
    "blazer": Cut(
        "outerwear", "wool", 149, Bodice(72, 22, 20, 23, 63, "lapel", True, pockets=True).draw
    ),
    "trench coat": Cut(
        "outerwear", "cotton", 189, Bodice(104, 22, 19, 27, 64, "lapel", True, belted=True).draw
    ),
    "jacket": Cut(
        "outerwear", "denim", 99, Bodice(54, 23, 22, 21, 58, "collar", True, pockets=True).draw
    ),
    "sneakers": Cut("shoes", "cotton", 79, extras.sneakers),
    "sandals": Cut("shoes", "leather", 59, extras.sandals),
    "loafers": Cut("shoes", "leather", 109, extras.loafers),
    "boots": Cut("shoes", "leather", 159, extras.boots),
    "heels": Cut("shoes", "leather", 119, extras.heels),
    "tote": Cut("bag", "cotton", 49, extras.tote),
    "shoulder bag": Cut("bag", "leather", 129, extras.shoulder_bag),
    "clutch": Cut("bag", "leather", 79, extras.clutch),
    "scarf": Cut("accessory", "wool", 39, extras.scarf),
    "hat": Cut("accessory", "linen", 35, extras.hat),
    "necklace": Cut("accessory", "", 45, extras.necklace),
}
COLOURS = {
    "white": "#fbfaf7", "sky blue": "#a9c6e0", "red": "#c2372f", "navy": "#25345a",
    "indigo": "#46658f", "cream": "#eee0c3", "mustard": "#d3a03a", "rust": "#b25a32",
    "olive": "#6a6b3c", "chocolate": "#5a3d2e", "camel": "#bb9063", "burgundy": "#6e2234",
    "emerald": "#1f5f4d", "silver grey": "#b8babf", "black": "#26252a", "charcoal": "#4b4d54",
    "blush": "#ecc0bb", "lilac": "#bfadd6", "lemon yellow": "#f1e19a", "sage": "#a4b597",
    "sand": "#dac9ad", "grey": "#9a9b9f",
}  # fmt: skip
