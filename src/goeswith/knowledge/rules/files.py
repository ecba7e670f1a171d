"""Rules as TOML that a stylist can edit."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from goeswith.catalog.schema import ATTRIBUTES
from goeswith.catalog.slots import SLOTS
from goeswith.catalog.tables import read_text
from goeswith.catalog.vocabulary import Vocabulary, parse_toml, tokens
from goeswith.errors import GoeswithError
from goeswith.knowledge.attributes import SCALES
from goeswith.knowledge.lexicon import ACTIVITIES
from goeswith.knowledge.rules.rule import EFFECTS, LEVEL, Conditions, Rule
from goeswith.system.validation import unknown, validate

if TYPE_CHECKING:
    from pydantic import BaseModel

CONDITIONS = ("slot", *ATTRIBUTES, *SCALES, "activity", "words")
MAX_RULES, MAX_WEIGHT = 500, 100
RuleFiles = str | Path | Sequence[str | Path] | None


def read_rules(
    files: RuleFiles,
    shipped: str,
    vocabulary: Vocabulary,
    items: pl.DataFrame,
    stored: list[Rule] | None = None,
) -> list[Rule]:
    """The user's rules, after the `shipped` set unless a file says `built_in = false`.

    If every file says `keep_stored = true`, they follow the `stored` rules instead.
    """
    paths = [Path(file) for file in ([files] if isinstance(files, str | Path) else files or [])]
    parser = _Parser(vocabulary, items)
    names = [path.name for path in paths]
    labels = [path.name if names.count(path.name) == 1 else path.as_posix() for path in paths]
    documents = {label: _document(path, label) for path, label in zip(paths, labels, strict=True)}
    if stored is not None and documents and all(d.get("keep_stored") for d in documents.values()):
        rules = {rule.name: rule for rule in stored}
    else:
        built_in = _document(Path(__file__).with_name(f"{shipped}.toml"), shipped)
        rules = parser.rules(built_in, shipped, origin=shipped)
    if not all(document.get("built_in", True) for document in documents.values()):
        rules = {name: rule for name, rule in rules.items() if rule.origin != shipped}
    own: dict[str, Rule] = {}
    for label, document in documents.items():
        for name, rule in parser.rules(document, label, origin="yours").items():
            # A rule replaces an earlier one of its name, but not one from another of these files.
            kept = rule if own.get(name, rule) == rule else replace(rule, name=f"{name} ({label})")
            own[kept.name] = kept
    rules |= own
    if len(rules) > MAX_RULES:
        raise GoeswithError(f"There are {len(rules)} rules: keep at most {MAX_RULES}.")
    return list(rules.values())


def to_toml(rules: Iterable[tuple[Rule, str]], *, keep_stored: bool) -> str:
    """A rules file, in which each rule has a comment."""
    import tomli_w

    parts = [tomli_w.dumps({"keep_stored": True})] if keep_stored else []
    for rule, comment in rules:
        entry = {
            key: value for key, value in asdict(rule).items() if key != "origin" and value != ()
        }
        parts.append(tomli_w.dumps({"rule": entry}).replace("[rule]", f"[[rule]]  # {comment}", 1))
    return "\n".join(parts)


@cache
def _models() -> tuple[type["BaseModel"], type["BaseModel"]]:
    """The shapes of a rules file and of one rule."""
    from pydantic import BaseModel, Field

    class Document(BaseModel, extra="forbid"):
        rule: list[dict[str, Any]] = []
        built_in: bool = True
        keep_stored: bool = False

    class Entry(BaseModel, extra="forbid", coerce_numbers_to_str=True):
        name: str = ""
        effect: str
        first: dict[str, Any] = {}
        second: dict[str, Any] = {}
        same: str | list[str] = []
        weight: float = Field(Rule.weight, ge=0, le=MAX_WEIGHT)

    return Document, Entry


def _document(path: Path, label: str) -> dict[str, Any]:
    parsed = parse_toml(read_text(path), label)
    try:
        return validate(_models()[0], parsed, "key")
    except GoeswithError as error:
        raise GoeswithError(f"{label}, in which each rule starts with [[rule]]: {error}") from None


class _Parser:
    def __init__(self, vocabulary: Vocabulary, items: pl.DataFrame) -> None:
        self.vocabulary, self.items = vocabulary, items

    def rules(self, document: dict[str, Any], file: str, origin: str) -> dict[str, Rule]:
        rules: dict[str, Rule] = {}
        for number, entry in enumerate(document.get("rule", []), 1):
            try:
                rule = self._rule(
                    validate(_models()[1], entry, "key"), f"{file}, rule {number}", origin
                )
                if rule.name in rules:
                    raise GoeswithError("An earlier rule has the same name: rename one.")
            except GoeswithError as error:
                name = f" ({entry['name']})" if "name" in entry else ""
                raise GoeswithError(f"Rule {number}{name} in {file}: {error}") from None
            rules[rule.name] = rule
        return rules

    def _rule(self, entry: dict[str, Any], default_name: str, origin: str) -> Rule:
        same = tuple(
            _choice(name, (*ATTRIBUTES, "activity"), "attribute")
            for name in _texts(entry.get("same", []))
        )
        if not same and not (entry.get("first") and entry.get("second")):
            raise GoeswithError('It needs both first and second, like first = { color = "red" }.')
        return Rule(
            name=entry.get("name", default_name),
            effect=_choice(entry["effect"], EFFECTS, "effect"),
            first=self._side(entry.get("first", {})),
            second=self._side(entry.get("second", {})),
            same=same,
            weight=entry.get("weight", Rule.weight),
            origin=origin,
        )

    def _side(self, side: dict[str, Any]) -> Conditions:
        given = {_choice(key, CONDITIONS, "attribute"): value for key, value in side.items()}
        named = {key: (_levels if key in SCALES else _texts)(value) for key, value in given.items()}
        if not all(named.values()):
            raise GoeswithError("One of its lists is empty: give it a value.")
        return {key: [self._value(key, text) for text in texts] for key, texts in named.items()}

    def _value(self, attribute: str, text: str) -> str:
        if attribute == "slot":
            return _choice(text, SLOTS, "slot")
        if attribute == "activity":
            return _choice(text, ACTIVITIES, "activity")
        if attribute in SCALES:
            return text
        plain = " ".join(tokens(text))
        if attribute in {"words", "brand"}:
            return plain
        if known := self.vocabulary.canonical(attribute, text):
            return known
        cells = set() if attribute == "category" else set(self.items[attribute].drop_nulls())
        own = {
            " ".join(tokens(cell)) for cell in cells if not self.vocabulary.find(attribute, cell)
        }
        return _choice(plain, sorted(own | self.vocabulary.values(attribute)), attribute)


def _texts(value: Any) -> list[str]:
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) and tokens(text) for text in texts):
        raise GoeswithError(f"{value!r} must be a word in quotes, or a list of them.")
    return texts


def _levels(value: Any) -> list[str]:
    texts = [
        str(level).replace(" ", "") for level in (value if isinstance(value, list) else [value])
    ]
    if not all(map(LEVEL.fullmatch, texts)):
        raise GoeswithError(
            f'{value!r} must be a level from 1 to 5, a bound such as ">=4", or a list.'
        )
    return texts


def _choice(text: str, choices: Iterable[str], kind: str) -> str:
    choices, word = list(choices), text.casefold().replace("colour", "color")
    if word in choices:
        return word
    raise unknown(kind, text, choices)
