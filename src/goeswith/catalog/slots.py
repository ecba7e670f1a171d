"""Where on the body an item is worn, and which places can be worn together."""

from collections.abc import Iterable

from goeswith.errors import GoeswithError

SLOTS = ("top", "bottom", "dress", "outerwear", "shoes", "bag", "accessory")
CLOTHES = SLOTS[:4]
OTHER = "other"
ALL_SLOTS = (*SLOTS, OTHER)
CLASHES = {("dress", "top"), ("top", "dress"), ("dress", "bottom"), ("bottom", "dress")}


def check_slot(slot: str, allowed: tuple[str, ...] = SLOTS) -> str:
    name = str(slot).strip().lower()
    if name not in allowed:
        raise GoeswithError(f"There is no slot {slot!r}: use one of {', '.join(allowed)}.")
    return name


def wearable_together(first: str, second: str) -> bool:
    if first == second:
        return first == "accessory"
    return OTHER not in (first, second) and (first, second) not in CLASHES


def open_slots(worn: Iterable[str]) -> list[str]:
    """The other slots that can be worn with all of these."""
    taken = set(worn) - {OTHER}
    return [s for s in SLOTS if s not in taken and all(wearable_together(s, t) for t in taken)]
