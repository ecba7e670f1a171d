"""Rules as TOML that a stylist can edit."""

import difflib
import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from goeswith.catalog.schema import ATTRIBUTES
from goeswith.catalog.slots import SLOTS
from goeswith.catalog.tables import read_text
from goeswith.catalog.vocabulary import Vocabulary, parse_toml, tokens
from goeswith.errors import GoeswithError
from goeswith.knowledge.rules.rule import EFFECTS, Conditions, Rule

RULE_KEYS = ("name", "effect", "first", "second", "same", "weight")
CONDITIONS = ("slot", *ATTRIBUTES, "words")
MAX_RULES, MAX_WEIGHT = 500, 100
RuleFiles = str | Path | Sequence[str | Path] | None


class _MistakeError(Exception):
    pass


def read_rules(
    files: RuleFiles, shipped: str, vocabulary: Vocabulary, items: pl.DataFrame
) -> list[Rule]:
    """The user's rules, after the `shipped` set unless a file says `built_in = false`."""
    paths = [Path(file) for file in ([files] if isinstance(files, str | Path) else files or [])]
    documents = {path.name: parse_toml(read_text(path), path.name) for path in paths}
    parser = _Parser(vocabulary, items)
    rules = {}
    if all(document.get("built_in", True) for document in documents.values()):
        text = Path(__file__).with_name(f"{shipped}.toml").read_text(encoding="utf-8")
        rules = parser.document(parse_toml(text, shipped), shipped, origin=shipped)
    for name, document in documents.items():
        rules |= parser.document(document, name, origin="yours")
    if len(rules) > MAX_RULES:
        raise GoeswithError(f"There are {len(rules)} rules: keep at most {MAX_RULES}.")
    return list(rules.values())


def to_toml(rule: Rule, comment: str) -> str:
    def quoted(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    def side(conditions: Conditions) -> str:
        pairs = (f"{k} = {quoted(v[0] if len(v) == 1 else v)}" for k, v in conditions.items())
        return f"{{ {', '.join(pairs)} }}"

    lines = [
        f"[[rule]]  # {comment}",
        f"name = {quoted(rule.name)}",
        f"effect = {quoted(rule.effect)}",
        f"first = {side(rule.first)}",
        f"second = {side(rule.second)}",
        *([f"same = {quoted(rule.same)}"] if rule.same else []),
        f"weight = {rule.weight:g}",
    ]
    return "\n".join(lines) + "\n"


class _Parser:
    def __init__(self, vocabulary: Vocabulary, items: pl.DataFrame) -> None:
        self.vocabulary, self.items = vocabulary, items

    def document(self, document: dict[str, Any], file: str, origin: str) -> dict[str, Rule]:
        entries = document.get("rule", [])
        if document.keys() - {"rule", "built_in"} or not isinstance(entries, list):
            raise GoeswithError(f"{file} holds more than rules: start each rule with [[rule]].")
        rules: dict[str, Rule] = {}
        for number, entry in enumerate(entries, 1):
            try:
                rule = self._rule(entry, f"{file}, rule {number}", origin)
                if rule.name in rules:
                    raise _MistakeError("an earlier rule has the same name; rename one")
            except _MistakeError as mistake:
                name = f" ({entry['name']})" if isinstance(entry, dict) and "name" in entry else ""
                raise GoeswithError(f"Rule {number}{name} in {file}: {mistake}.") from None
            rules[rule.name] = rule
        return rules

    def _rule(self, entry: Any, default_name: str, origin: str) -> Rule:
        if not isinstance(entry, dict):
            raise _MistakeError("start it with [[rule]]")
        for key in entry:
            _choice(key, RULE_KEYS, "key")
        weight = entry.get("weight", Rule.weight)
        if not isinstance(weight, int | float) or not (
            math.isfinite(weight) and 0 <= weight <= MAX_WEIGHT
        ):
            raise _MistakeError(f"its weight must be a number from 0 to {MAX_WEIGHT}")
        if "effect" not in entry:
            raise _MistakeError('it has no effect; add effect = "for", "against" or "never"')
        same = tuple(
            _choice(name, ATTRIBUTES, "attribute") for name in _texts(entry.get("same", []))
        )
        if not same and not (entry.get("first") and entry.get("second")):
            raise _MistakeError('it needs both first and second, like first = { color = "red" }')
        return Rule(
            name=str(entry.get("name", default_name)),
            effect=_choice(str(entry["effect"]), EFFECTS, "effect"),
            first=self._side(entry.get("first", {})),
            second=self._side(entry.get("second", {})),
            same=same,
            weight=float(weight),
            origin=origin,
        )

    def _side(self, side: Any) -> Conditions:
        if not isinstance(side, dict):
            raise _MistakeError(f'{side!r} must be a table, like {{ color = "red" }}')
        named = {
            _choice(key, CONDITIONS, "attribute"): _texts(value) for key, value in side.items()
        }
        if not all(named.values()):
            raise _MistakeError("one of its lists is empty; give it a value")
        return {key: [self._value(key, text) for text in texts] for key, texts in named.items()}

    def _value(self, attribute: str, text: str) -> str:
        if attribute == "slot":
            return _choice(text, SLOTS, "slot")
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
        raise _MistakeError(f"{value!r} must be a word in quotes, or a list of them")
    return texts


def _choice(text: str, choices: Iterable[str], kind: str) -> str:
    choices, word = list(choices), text.casefold().replace("colour", "color")
    if word in choices:
        return word
    close = difflib.get_close_matches(word, choices, 1)
    remedy = f'write "{close[0]}" if you meant that' if close else f"use {', '.join(choices[:16])}"
    raise _MistakeError(f"there is no {kind} {text!r}; {remedy}")
