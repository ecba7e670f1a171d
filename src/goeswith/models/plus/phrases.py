"""Put a term of mgcm-plus into words, from the signal that moved it most for this pair."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from goeswith.catalog.slots import ALL_SLOTS
from goeswith.knowledge import harmony
from goeswith.knowledge.colours import PALETTE
from goeswith.knowledge.lexicon import ACTIVITIES, senses
from goeswith.knowledge.phrases import PURPOSES, conflict
from goeswith.knowledge.words import listed_words
from goeswith.models.base import Arrays, Scores
from goeswith.models.plus import styling

MAIN_COLOUR = 0.4  # with a smaller share, no colour is the piece's
RARE = ("rare_terms", "rare_weights")
TELLING = 0.06  # a shared word of the lexicon is quoted from this product of its weights


@dataclass(frozen=True)
class Piece:
    kind: str
    colour: str | None
    hue: str  # its strongest of the strong colours, however slight
    fabric: str | None
    pattern: str | None
    set_word: str | None
    shown: bool  # it has a photo; without one, its texture is guessed from its words
    traits: Scores
    versatility: float
    terms: dict[int, float]  # its rarest words' numbers, with their weights

    @classmethod
    def all_of(cls, vectors: Arrays, slot: int) -> list["Piece"]:
        return [cls._of(vectors, row, slot) for row in range(len(vectors["traits"]))]

    @classmethod
    def _of(cls, vectors: Arrays, row: int, slot: int) -> "Piece":
        traits = vectors["traits"][row]
        kind, fabric, pattern, set_word = map(_names().get, vectors["senses"][row].tolist())
        shares, hues = traits[styling.COLOURS], traits[styling.HUES]
        return cls(
            kind or ALL_SLOTS[slot],
            PALETTE[shares.argmax()] if shares.max() >= MAIN_COLOUR else None,
            styling.HUE_NAMES[hues.argmax()],
            fabric,
            pattern,
            set_word,
            bool(vectors["shown"][row, 0]),
            traits,
            float(vectors["versatility"][row, 0]),
            dict(zip(*(vectors[name][row].tolist() for name in RARE), strict=True)),
        )

    @property
    def print(self) -> str:
        return PRINTS.get(self.pattern or "printed", str(self.pattern))

    @property
    def accent(self) -> str:
        """What is loud about it."""
        printed = self.traits[styling.PRINTED] >= self.traits[styling.VIVID]
        return self.print if printed else self.colour or f"bright {self.kind}"


PRINTS = {
    "printed": "print", "striped": "stripes", "checked": "checks", "floral": "florals",
    "polka dot": "dots", "embroidered": "embroidery", "multicolour": "mix of colours",
    "plain": "print",
}  # fmt: skip


def phrase(
    term: str, signals: dict[str, float], a: Piece, b: Piece, vocabulary: list[str]
) -> str | None:
    """`signals` holds the weighted signals of the term, if it is made of any."""
    signal, value = term, a.versatility + b.versatility
    if signals:
        value = sum(signals.values())
        signal = max(signals, key=lambda name: signals[name] * value)
    words = (vocabulary[n - 1] for n, w in a.terms.items() if w * b.terms.get(n, 0) > TELLING)
    shared = next((w for w in words if w in listed_words()), None) if term == "likeness" else None
    text = _helping(signal, a, b, shared) if value > 0 else _hurting(signal, a, b)
    return text and text[0].upper() + text[1:]


def _helping(signal: str, a: Piece, b: Piece, shared: str | None) -> str | None:
    both = a.traits * b.traits
    match signal:
        case "same season":
            return f"both for {'cold' if both[harmony.COLD] > both[harmony.HOT] else 'hot'} weather"
        case "same formality":
            if both[harmony.DRESSY] > both[harmony.CASUAL]:
                return f"as dressy as the {a.kind}"
            return f"as relaxed as the {a.kind}"
        case "same activity":
            purpose = PURPOSES[ACTIVITIES[both[harmony.MADE_FOR].argmax()]]
            return f"the {b.kind} and the {a.kind} are both for {purpose}"
        case "grounding":
            loud, calm = sorted((a, b), key=lambda piece: piece.traits[styling.CALM])
            return f"{calm.colour or 'a neutral'} grounds the {loud.accent}"
        case "accent":
            return f"the {b.kind} and the {a.kind} share a note of {_shared_hue(a, b)}"
        case "palette" | "colour" if a.colour and b.colour:
            if a.colour == b.colour:
                return f"tone on tone in {a.colour}"
            if signal == "palette":
                return f"{b.colour} is often worn with {a.colour}"
            return f"the {b.colour} is close in tone to the {a.colour}"
        case "palette" | "colour":
            return "their colours belong together"
        case "set":
            if "suit" in (a.set_word, b.set_word) or "blazer" in (a.kind, b.kind):
                return "half of the same suit"
            return f"half of a matching set{f' in {a.colour}' if a.colour else ''}"
        case "prior" | "item-item":
            source = "outfits often pair" if signal == "prior" else "your outfits favour"
            return f"{source} such {_plural(a.kind)} with such {_plural(b.kind)}"
        case "texture" | "twins" if a.shown and b.shown:
            return f"alike in cloth and finish to the {a.kind}"
        case "wording" | "rare words" | "twins" | "texture" if shared:
            return f"both are described as “{shared}”"
        case "wording" | "rare words" | "twins" | "texture":
            return f"its description has much in common with that of the {a.kind}"
        case "versatility":
            return f"such {_plural(_most(a, b, 1).kind)} go with many things"
    return None


def _hurting(signal: str, a: Piece, b: Piece) -> str | None:
    match signal:
        case "other season" | "other formality" | "other activity":
            return conflict(signal.removeprefix("other "), a.kind, a.traits, b.kind, b.traits)
        case "echo":
            return f"more {_shared_hue(a, b)}, without being a set"
        case "same kind":
            return f"one look has no room for more {_plural(a.kind)}"
        case "double denim":
            return "denim on denim"
        case "two hues":
            return f"the {b.hue} competes with the {a.hue}"
        case "two prints":
            return f"two loud pieces compete: the {a.accent} and the {b.accent}"
        case "palette" if a.colour and b.colour:
            return f"{b.colour} is not the usual partner of {a.colour}"
        case "palette" | "colour":
            return "their colours have little in common"
        case "prior" | "item-item":
            source = "outfits" if signal == "prior" else "your outfits"
            return f"{source} seldom pair such {_plural(a.kind)} with such {_plural(b.kind)}"
        case "texture" if a.shown and b.shown:
            return f"unlike the {a.kind} in cloth and finish"
        case "wording" | "rare words" | "twins" | "texture":
            return f"its description has little in common with that of the {a.kind}"
        case "versatility":
            return f"such {_plural(_most(a, b, -1).kind)} go with fewer things"
    return None


def _most(a: Piece, b: Piece, sign: int) -> Piece:
    return max((b, a), key=lambda piece: sign * piece.versatility)


def _shared_hue(a: Piece, b: Piece) -> str:
    return styling.HUE_NAMES[(a.traits * b.traits)[styling.HUES].argmax()]


def _plural(kind: str) -> str:
    if kind.endswith(("ss", "ch", "sh")):
        return f"{kind}es"
    irregular = {"accessory": "accessories", "silk scarf": "silk scarves", "scarf": "scarves"}
    return kind if kind.endswith(("s", "wear", "ery")) else irregular.get(kind, f"{kind}s")


@cache
def _names() -> dict[Any, str]:
    return {styling.code_of(sense.name): sense.name for sense in senses()}
