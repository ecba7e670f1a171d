"""Read a category cell as paths in a hierarchy, in which ancestors decide first."""

import re
from dataclasses import dataclass, replace

from goeswith.catalog.phrases import BROAD, Named, PhraseReader
from goeswith.catalog.slots import CLOTHES, OTHER
from goeswith.catalog.vocabulary import tokens
from goeswith.catalog.worlds import DAY, SLEEP

ARROW = re.compile("[>›»]")
# A comma parts two paths, unless it is escaped or within a list: "Handbags, Wallets & Cases".
PATHS = re.compile(r"[;\n]|(?<!\\),(?![^>;|]{0,80} & )")
ALTERNATIVES = re.compile(r"[&,/+]| (?:and|und|et|y|e|och|og|и) ")
# In the platforms' taxonomies this department holds only equipment. A shop's own can hold clothes.
SPORTS = re.compile(r"(?i)^(sporting goods|sportartikel(en)?)$")
SPORTS_WORN = re.compile(r"(?i)^(running|training|gym|yoga|tennis|golf|(wo)?men'?s) ")
PETS = "pet wear"
HOUSEHOLD = {"beauty", "homeware"}  # unlike "Music" or "Skis", these hold no T-shirts


@dataclass(frozen=True)
class Filing:
    """What one path says about the items under it."""

    kinds: tuple[str, ...] = ()  # that its deepest telling level names
    certain: bool = False  # they settle the slot
    above: frozenset[str] = frozenset()  # the slots that earlier levels settled
    worlds: tuple[str, ...] = ()  # that it allows, the likeliest first
    perhaps: str | None = None  # a world listed beside day clothes: "Underwear & Socks"
    unworn: bool = False  # it lies in a department where nothing is worn


def paths(category: str) -> list[list[str]]:
    """Each path's levels. Slashes and bars part levels only in a cell that has no arrows."""
    category = category.replace("&amp;", "&")
    if ARROW.search(category):
        found = (ARROW.split(p) for part in category.split("|") for p in PATHS.split(part))
    else:
        found = (re.split("[/|]", path) for path in PATHS.split(category))
    return [[level.strip() for level in levels if level.strip()] for levels in found]


def filings(category: str, phrases: PhraseReader) -> list[Filing]:
    """What each path that says anything says."""
    found = (_filing(levels, phrases) for levels in paths(category))
    return [filing for filing in found if filing != Filing()]


def _filing(levels: list[str], phrases: PhraseReader) -> Filing:
    vocabulary, filing = phrases.vocabulary, Filing()
    for place, level in enumerate(levels):
        if SPORTS.search(level) and any(
            _names_clothes(later, phrases) for later in levels[place + 1 :]
        ):
            continue
        if kind := vocabulary.canonical("unworn", level):
            return Filing((kind,), certain=True, unworn=True)
        if not vocabulary.garments(tokens(level), next(iter(filing.worlds), None)):
            continue
        names = [phrases.read(part, filing.worlds) for part in ALTERNATIVES.split(level)]
        kinds = {name.kind for name in names if name.kind}
        if PETS in kinds or (kinds and kinds <= HOUSEHOLD and all(map(any, names))):
            return Filing((PETS if PETS in kinds else min(kinds),), certain=True, unworn=True)
        filing = _deeper(filing, [name for name in names if any(name)], vocabulary.slot_of)
    return filing


def _names_clothes(level: str, phrases: PhraseReader) -> bool:
    """As "Shorts" and "Running Shoes" do, but not "Life Jackets" or "Boxing Gloves"."""
    plain = SPORTS_WORN.sub("", level)
    slot = phrases.vocabulary.slot_of.get(phrases.read(plain).kind or "")
    return slot in {*CLOTHES, "shoes"} and " " not in plain.strip()


def _deeper(filing: Filing, names: list[Named], slot_of: dict[str, str]) -> Filing:
    """The filing one level down, where the level lists these things."""
    # Of "Shorts & Briefs", the day clothes come last, and so count for an item that says no more.
    kinds = tuple(n.kind for n in sorted(names, key=lambda name: not name.world) if n.kind)
    if not kinds and names and filing.perhaps:  # "Underwear & Socks > Underwear" holds no socks
        filing = Filing(above=filing.above, worlds=filing.worlds)
    if kinds:
        one_slot = len({slot_of[kind] for kind in kinds}) == 1 and len(kinds) == len(names)
        settled = {slot_of[filing.kinds[0]]} - {OTHER} if filing.certain else set()
        certain = one_slot and not BROAD.issuperset(kinds)
        filing = Filing(kinds, certain, filing.above | settled, filing.worlds)
    named = list(dict.fromkeys(name.world for name in names if name.world))
    named.sort(key=lambda world: (world == DAY, world != SLEEP))
    plain = [name.kind for name in names if name.kind and not name.world]
    if named and not plain and (DAY not in named or named[0] in {DAY, SLEEP}):
        return replace(filing, worlds=tuple(named), perhaps=None)
    clothes = any(slot_of[kind] in {"top", "bottom", "dress"} for kind in plain)
    if not filing.worlds and (clothes or DAY in named):
        filing = replace(filing, worlds=(DAY,))
    return replace(filing, perhaps=next((world for world in named if world != DAY), None))
