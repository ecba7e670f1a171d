"""What garment words mean: two model-labelled tables, in a dozen languages.

A line is one sense: `name | evidence | other words for it`, with `_` for a space inside a phrase.
Evidence is in tenths of the way from an ordinary piece to the extreme. `w6 f-3 v2 l4 p5 sport8`
gives warmth, formality, volume, loudness of colour, boldness of print and an activity. A bare word
names a colour. In garments.txt a section is the slot of its garments.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

DATA = Path(__file__).with_name("data")
ACTIVITIES = ("everyday", "work", "evening", "sport", "beach", "outdoor", "lounge")
EVIDENCE = ("w", "f", "v", "l", "p", *ACTIVITIES[1:])
WARMTH, FORMALITY, VOLUME, BRIGHTNESS, PRINT = range(5)
ACTIVITY = slice(5, None)
MARK = re.compile(r"([a-z]+)(-?\d)?")


@dataclass(frozen=True)
class Sense:
    name: str
    section: str
    words: tuple[str, ...]  # the name first
    evidence: tuple[float, ...]  # from -1 to 1, for each of EVIDENCE
    colour: str | None


@cache
def senses() -> list[Sense]:
    found, section = [], ""
    for table in ("garments.txt", "qualities.txt"):
        for line in (DATA / table).read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                section = line.strip("[]")
            elif line and not line.startswith("#"):
                found.append(_sense(line, section))
    return found


def _sense(line: str, section: str) -> Sense:
    name, marks, others = (part.strip() for part in line.split("|"))
    evidence, colour = [0.0] * len(EVIDENCE), None
    for key, tenths in MARK.findall(marks):
        if tenths:
            evidence[EVIDENCE.index(key)] = int(tenths) / 10
        else:
            colour = key
    return Sense(name, section, (name, *others.split()), tuple(evidence), colour)
