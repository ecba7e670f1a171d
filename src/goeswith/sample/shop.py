"""The sample shop's range, and the taste that its outfits follow.

Every item belongs to one of four stories, kept in the `story` column, which no model reads. An
outfit stays within one story and holds at most one patterned piece.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from goeswith.sketching.flats.canvas import Canvas, Cloth
from goeswith.sketching.flats.cuts import COLOURS, CUTS
from goeswith.system.progress import track
from goeswith.system.threads import cores


class Story(NamedTuple):
    upper: str  # the colours of tops, dresses and accessories
    lower: str  # and of everything else
    pattern: str
    cuts: str


STORIES = {
    "riviera": Story(
        "white, sky blue, red", "navy, indigo", "stripe",
        "t-shirt, shirt, sweater, tank top, jeans, shorts, wide trousers, shirt dress, sundress, "
        "jacket, blazer, sneakers, loafers, tote, hat, scarf",
    ),
    "harvest": Story(
        "cream, mustard, rust", "olive, chocolate, camel", "check",
        "sweater, turtleneck, shirt, cardigan, wide trousers, mini skirt, tailored trousers, "
        "shirt dress, trench coat, blazer, boots, loafers, shoulder bag, scarf, hat",
    ),
    "midnight": Story(
        "burgundy, emerald, silver grey", "black, charcoal", "dot",
        "camisole, blouse, turtleneck, tailored trousers, pencil skirt, pleated skirt, slip dress, "
        "blazer, trench coat, heels, boots, clutch, shoulder bag, necklace",
    ),
    "meadow": Story(
        "blush, lilac, lemon yellow", "sage, sand", "floral",
        "blouse, cardigan, tank top, t-shirt, pleated skirt, shorts, wide trousers, sundress, "
        "slip dress, jacket, sandals, sneakers, tote, shoulder bag, hat, necklace",
    ),
}  # fmt: skip
A_STORY = {
    "top": 30,
    "bottom": 16,
    "dress": 10,
    "outerwear": 6,
    "shoes": 6,
    "bag": 5,
    "accessory": 5,
}
PATTERN_WORDS = {"stripe": "striped", "check": "checked", "dot": "polka dot", "floral": "floral"}
OUTFITS_AN_ITEM = 2


def draw_shop(folder: Path, seed: int = 0) -> None:
    """Write `items.csv`, `outfits.csv` and the photos."""
    rng = np.random.default_rng(seed)
    items = [
        item
        for name, story in STORIES.items()
        for slot in A_STORY
        for item in _range(name, story, slot, rng)
    ]
    items = [items[n] for n in rng.permutation(len(items))]
    (folder / "photos").mkdir(parents=True, exist_ok=True)

    def photograph(number: int) -> None:
        item = items[number]
        item["id"] = f"{item['slot'][:3].upper()}-{number:03d}"
        item["image"] = f"photos/{item['id']}.jpg"
        canvas = Canvas(np.random.default_rng([seed, number]))
        CUTS[item["category"]].draw(canvas, item.pop("cloth"))
        canvas.photo().save(folder / item["image"], quality=92)

    with ThreadPoolExecutor(cores()) as pool:
        list(track(pool.map(photograph, range(len(items))), "Drawing the shop", len(items)))
    pl.DataFrame(items).select("id", pl.exclude("id")).write_csv(folder / "items.csv")
    outfits = (_outfit(items, rng) for _ in range(OUTFITS_AN_ITEM * len(items)))
    members = [(number, item) for number, outfit in enumerate(outfits) for item in outfit]
    pl.DataFrame(members, ["outfit", "item"], orient="row").write_csv(folder / "outfits.csv")


def _range(name: str, story: Story, slot: str, rng: np.random.Generator) -> list[dict[str, Any]]:
    colours = (story.upper if slot in {"top", "dress", "accessory"} else story.lower).split(", ")
    patterns = ["plain", story.pattern] if slot in {"top", "bottom", "dress"} else ["plain"]
    cuts = [cut for cut in story.cuts.split(", ") if CUTS[cut].slot == slot]
    options = [(cut, colour, pattern) for pattern in patterns for cut in cuts for colour in colours]
    options = [option for option in options if option[0] != "jeans" or option[2] == "plain"]
    items = []
    for place in rng.permutation(len(options))[: A_STORY[slot]]:
        kind, colour, pattern = options[place]
        cut, pale = CUTS[kind], int(COLOURS[colour][1:3], 16) > 0xD8
        ink = COLOURS[story.lower.split(", ")[0]] if pale and pattern != "floral" else "#fbf8f1"
        material = cut.weave if cut.weave not in {"cotton", "denim", "knit"} else ""
        words = [colour, PATTERN_WORDS.get(pattern), material, kind]
        items.append(
            {
                "title": " ".join(filter(None, words)).capitalize(),
                "category": kind,
                "slot": slot,
                "color": colour,
                "pattern": pattern,
                "price": cut.price + 5 * int(rng.integers(3)),
                "story": name,
                "cloth": Cloth(COLOURS[colour], pattern, ink, cut.weave),
            }
        )
    return items


def _outfit(items: list[dict[str, Any]], rng: np.random.Generator) -> list[str]:
    story = rng.choice(list(STORIES))
    slots = ["dress"] if rng.random() < 0.25 else list(rng.permutation(["top", "bottom"]))
    slots += ["shoes", *(slot for slot in ("outerwear", "bag", "accessory") if rng.random() < 0.6)]
    worn: list[dict[str, Any]] = []
    for slot in slots:
        patterned = any(item["pattern"] != "plain" for item in worn)
        choices = [item for item in items if (item["story"], item["slot"]) == (story, slot)]
        choices = [item for item in choices if not patterned or item["pattern"] == "plain"]
        worn.append(choices[rng.integers(len(choices))])
    return [item["id"] for item in worn]
