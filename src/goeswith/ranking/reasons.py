"""Say why: each term's part of the score, the rules that fired, and the nearest known outfit."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from goeswith.catalog.outfits import Rows
from goeswith.knowledge.rules.rule import Rule
from goeswith.models.base import Scores, take
from goeswith.ranking.index import ItemIndex, ItemList
from goeswith.ranking.results import Reason

MAX_PRECEDENTS = 20_000  # the latest known pairs of two slots that are searched
CLOSE = 256  # of those, the pairs with a piece most like the query are compared in full
WORDS = {  # for a term that helps, and one that does not
    "item-item": (
        "Pieces like these are worn together",
        "Pieces like these are seldom worn together",
    ),
    "item-template": ("It is close to the ideal partner", "It is unlike the ideal partner"),
    "likeness": (
        "Their colours, fabric and wording suit each other",
        "Their colours, fabric and wording do not help",
    ),
    "rules": ("Style rules favour the pair", "Style rules count against the pair"),
    "versatility": ("It goes with many things", "It goes with few things"),
    "popularity": ("It is in many known outfits", "It is in few known outfits"),
    "chance": ("It was drawn by lot", "It was drawn by lot"),
}


@dataclass(frozen=True)
class _Precedents:
    """Known pairs of two slots, as places among each side's distinct items."""

    rows: tuple[Rows, Rows]
    places: tuple[Rows, Rows]
    vectors: tuple[Scores, Scores]


def explain(index: ItemIndex, query: ItemList, candidates: ItemList) -> list[list[Reason]]:
    """The reasons for each candidate; they are all of one slot."""
    terms, rules = _parts(index, query, candidates)
    precedents = _nearest_outfits(index, query, candidates)
    return [
        _reasons({name: term[n] for name, term in terms.items()}, [(r, v[n]) for r, v in rules])
        + precedents[n : n + 1]
        for n in range(len(candidates))
    ]


def explain_look(index: ItemIndex, look: ItemList) -> list[Reason]:
    """The reasons for an outfit's score, which is the mean over its pairs."""
    terms: dict[str, float] = defaultdict(float)
    rules: dict[str, tuple[Rule, float]] = {}
    for n in range(1, len(look)):
        weight = n / (len(look) * (len(look) - 1) / 2)
        parts, fired = _parts(index, look[:n], look[n : n + 1])
        for name, (value,) in parts.items():
            terms[name] += weight * value
        for rule, (value,) in fired:
            rules[rule.name] = rule, rules.get(rule.name, (rule, 0.0))[1] + weight * value
    return _reasons(terms, list(rules.values())) + _nearest_outfits(index, look[:1], look[1:2])


def _parts(
    index: ItemIndex, query: ItemList, candidates: ItemList
) -> tuple[dict[str, list[float]], list[tuple[Rule, list[float]]]]:
    slot, model = int(candidates.slots[0]), index.model
    terms: dict[str, Scores] = {}
    pulls = np.zeros((len(candidates), len(model.scored_rules())), np.float32)
    for own, rows in query.by_slot():
        pair = take(query.vectors, rows), own, candidates.vectors, slot
        for name, term in model.terms(*pair).items():
            terms[name] = terms.get(name, 0) + term.sum(axis=0) / len(query)
        if (each := model.rule_terms(*pair)) is not None:
            pulls += each.sum(axis=0) / len(query)
    fired = [
        (model.scored_rules()[n], pulls[:, n].tolist()) for n in np.flatnonzero(pulls.any(axis=0))
    ]
    return {name: term.tolist() for name, term in terms.items()}, fired


def _reasons(terms: dict[str, float], rules: list[tuple[Rule, float]]) -> list[Reason]:
    whole = sum(map(abs, terms.values())) or 1.0
    reasons = [
        Reason("term", name, WORDS[name][value <= 0], value, value / whole)
        for name, value in sorted(terms.items(), key=lambda term: -term[1])
        if value or len(terms) == 1
    ]
    return reasons + [
        Reason(
            "rule",
            rule.name,
            f"{'For' if value > 0 else 'Against'}: {rule.name}",
            value,
            value / whole,
        )
        for rule, value in rules
        if value
    ]


def _nearest_outfits(index: ItemIndex, query: ItemList, candidates: ItemList) -> list[Reason]:
    """For each candidate, the known pair most like it and the query's main piece; or none."""
    main = query[np.argsort(query.slots)[:1]]
    slots = int(main.slots[0]), int(candidates.slots[0])
    known = index.cached(("precedents", *slots), lambda: _precedents(index, *slots))
    if known is None:
        return []

    def likeness(side: int, pieces: ItemList, places: Rows | slice) -> Scores:
        itself = known.rows[side][places, None] == pieces.rows  # wins over its identical twins
        return (
            known.vectors[side][places] @ index.model.appearance(pieces.vectors, slice(None)).T
            + 1e-3 * itself
        )

    like_query = likeness(0, main, slice(None))[known.places[0], 0]
    close = np.argpartition(-like_query, min(CLOSE, len(like_query)) - 1)[:CLOSE]
    both = like_query[close, None] + likeness(1, candidates, known.places[1][close])
    nearest = close[both.argmax(axis=0)]
    a, b = (known.rows[side][known.places[side][nearest]].tolist() for side in (0, 1))
    reasons = []
    for own, pair in zip(candidates.rows.tolist(), zip(a, b, strict=True), strict=True):
        names = " with ".join(index.labels[row] for row in pair)
        same = pair == (main.rows[0], own)
        text = (
            "They are in a known outfit together"
            if same
            else f"The nearest known outfit has {names}"
        )
        reasons.append(
            Reason("outfit", "known outfit", text, ids=tuple(index.ids[r] for r in pair))
        )
    return reasons


def _precedents(index: ItemIndex, first: int, second: int) -> _Precedents | None:
    a, b = (index.visible & (index.items.slots == slot) for slot in (first, second))
    pairs = index.known_members.pairs(a, b)[-MAX_PRECEDENTS:]
    if not len(pairs):
        return None
    (rows_a, places_a), (rows_b, places_b) = (np.unique(s, return_inverse=True) for s in pairs.T)
    vectors_a, vectors_b = (index.model.appearance(index.vectors, s) for s in (rows_a, rows_b))
    return _Precedents((rows_a, rows_b), (places_a, places_b), (vectors_a, vectors_b))
