"""The words for garments, colours, materials, patterns and wearers, and finding them in text."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from goeswith.catalog.slots import ALL_SLOTS
from goeswith.catalog.tables import read_text
from goeswith.errors import GoeswithError

BUILT_IN = Path(__file__).with_name("vocabulary.toml")
KINDS = ("category", "color", "material", "pattern", "brand", "gender", "age")
# Scripts without spaces are read a character at a time, so that a word is a run of characters.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
TOKEN = re.compile(f"[{UNSPACED}]|(?:[^\\W_{UNSPACED}]|[\u0900-\u0dff])+")
ACCENTS = re.compile("[\u0300-\u036f\u064b-\u0652]")
Words = dict[str, dict[str, list[str]]]  # section -> value -> the other words for it


def tokens(text: str) -> list[str]:
    """Lower-case words without accents."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return TOKEN.findall(text.casefold())


def parse_toml(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise GoeswithError(f"{name} is not valid TOML ({error}): mend that line.") from None


def read_words(path: Path) -> Words:
    """A vocabulary file's sections, named like `color` and `category.top`."""
    document = parse_toml(read_text(path), path.name)
    categories = document.pop("category", {})
    sections = document | {f"category.{slot}": words for slot, words in categories.items()}
    allowed = [*KINDS[1:], "ignore", *(f"category.{slot}" for slot in ALL_SLOTS)]
    for section, values in sections.items():
        if section not in allowed or not isinstance(values, dict):
            raise GoeswithError(f"{path.name} has [{section}]: use one of {', '.join(allowed)}.")
        for value, words in values.items():
            if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
                raise GoeswithError(f"{value!r} in {path.name} must be a list of quoted words.")
    return sections


class Vocabulary:
    def __init__(self, own_words: Words | None = None) -> None:
        self.slot_of: dict[str, str] = {}
        self._phrases: dict[str, dict[tuple[str, ...], str]] = {kind: {} for kind in KINDS}
        for words in (_built_in(), own_words or {}):
            for section, values in words.items():
                self._add(section, values)
        self._longest: dict[str, int] = defaultdict(int)  # by first word
        for phrase in (phrase for phrases in self._phrases.values() for phrase in phrases):
            self._longest[phrase[0]] = max(self._longest[phrase[0]], len(phrase))

    def values(self, kind: str) -> set[str]:
        return set(self._phrases[kind].values()) - {""}

    def canonical(self, kind: str, text: str) -> str | None:
        """The value that this whole text is a word for."""
        return self._phrases[kind].get(tuple(tokens(text))) or None

    def find(self, kind: str, text: str | None) -> list[str]:
        """The values that the text names in whole words, in order."""
        return list(self.scan(kind, tokens(text))) if text else []

    def scan(self, kind: str, words: Sequence[str]) -> Iterator[str]:
        phrases, resume = self._phrases[kind], 0
        for start, word in enumerate(words):
            if start >= resume and word in self._longest:
                for end in range(min(len(words), start + self._longest[word]), start, -1):
                    if (value := phrases.get(tuple(words[start:end]))) is not None:
                        resume = end
                        if value:
                            yield value
                        break

    def _add(self, section: str, values: dict[str, list[str]]) -> None:
        kind, _, slot = section.partition(".")
        for name, words in values.items():
            if kind == "ignore":
                self._add_phrases(name if name in KINDS else "category", "", words)
                continue
            value = name.casefold()
            self._add_phrases(kind, value, [value, *words])
            if slot:
                self.slot_of[value] = slot

    def _add_phrases(self, kind: str, value: str, words: list[str]) -> None:
        for phrase in filter(None, map(tokens, words)):
            self._phrases[kind][tuple(phrase)] = value
            for ending in ("s", "es"):
                self._phrases[kind].setdefault((*phrase[:-1], phrase[-1] + ending), value)


@lru_cache(maxsize=1)
def _built_in() -> Words:
    return read_words(BUILT_IN)
