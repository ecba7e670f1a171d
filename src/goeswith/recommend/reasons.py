"""Stage 6 of the path: split a score into its terms, and say why in a sentence or two."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Members
from goeswith.index.item_index import ItemIndex, cached_for_decisions
from goeswith.index.item_list import Flags, ItemList
from goeswith.knowledge import phrases
from goeswith.knowledge.day import Day
from goeswith.knowledge.phrases import Piece
from goeswith.models.base import take
from goeswith.recommend.constraints import suitability
from goeswith.recommend.results import Reason

MOST = 2  # reasons for one score
# These are in standard deviations of a pair's score.
SLIGHT, TELLING, POOR = 0.02, 0.5, -0.5
STYLE_TERMS = ("prior", "occasion", "likeness", "item-item", "item-template")
# What people decided or did, for a term that helps and one that does not.
EVIDENCE = {
    "opinion": ("They are in a saved look together", "They were in a rejected look together"),
    "orders": ("These two are often bought together", None),
    "borrowed": ("Pieces much like these are worn or bought together", None),
    "taste": ("Pieces like these are in saved looks", "Pieces like these are in rejected looks"),
    "popularity": ("It is in many known outfits", None),
}
KNOWN_OUTFIT = "known outfit"
CONFIDENTIAL = {*EVIDENCE, KNOWN_OUTFIT}
NOT_OF_STYLE = {*EVIDENCE, "together", "rules"}


class Explanation(NamedTuple):
    terms: dict[str, float]
    reasons: list[Reason]


class _Pair(NamedTuple):
    """Two pieces, and the parts of their score."""

    first: Piece
    second: Piece
    terms: dict[str, float]
    rules: dict[str, float]


def explain(index: ItemIndex, query: ItemList, candidates: ItemList) -> list[Explanation]:
    """For each candidate; they are all of one slot. A clash takes the place of any praise."""
    query = query[np.argsort(query.slots, kind="stable")] if len(query) > 1 else query
    found = [_explained(index, pairs) for pairs in _pairs(index, query, candidates)]
    for a, b in np.argwhere(_are_known(index, query, candidates)).tolist():
        _add_known_outfit(found[b], (index.ids[query.rows[a]], index.ids[candidates.rows[b]]))
    for b in np.flatnonzero(query.traits.clash_with(candidates.traits).any(axis=0)).tolist():
        evidence = [reason for reason in found[b].reasons if reason.name in CONFIDENTIAL]
        found[b].reasons[:] = evidence + clashes(query, candidates[[b]])[:1]
    return found


def explain_look(index: ItemIndex, look: ItemList) -> Explanation:
    """For an outfit in slot order. Its score is the mean over its pairs."""
    if len(look) < 2:
        return Explanation({}, [])
    each = (_pairs(index, look[:n], look[n : n + 1])[0] for n in range(1, len(look)))
    found = _explained(index, list(chain(*each)))
    if _are_known(index, look[:1], look[1:2]).item():
        _add_known_outfit(found, tuple(look.ids[:2]))
    return found


def clashes(first: ItemList, second: ItemList | None = None) -> list[Reason]:
    """A reason for each pair that clashes, of two lists or within one."""
    others, found = first if second is None else second, []
    ways = first.traits.clashes(others.traits)
    ways["focal point"] = first.traits.compete_with(others.traits)
    clashing = np.logical_or.reduce(list(ways.values()))
    for a, b in np.argwhere(np.triu(clashing, 1) if second is None else clashing).tolist():
        way = next(way for way in ways if ways[way][a, b])
        sides = first.labels[a], first.traits.leanings[a], others.labels[b]
        text = phrases.conflict(way, *sides, others.traits.leanings[b])
        found.append(Reason("clash", way, f"Clash: {text}", ids=(first.ids[a], others.ids[b])))
    return found


def unsuited(index: ItemIndex, anchors: ItemList, day: Day) -> list[Reason]:
    """A reason for each piece that was asked for, and that is not for such a day."""
    return [
        Reason(
            "clash", "day", f"Clash: {index.table.labels[n]} is not for {day}", ids=(index.ids[n],)
        )
        for n in anchors.rows[np.isinf(suitability(index, day)[anchors.rows])].tolist()
    ]


def _add_known_outfit(explanation: Explanation, ids: tuple[str, ...]) -> None:
    if not any(reason.name in CONFIDENTIAL for reason in explanation.reasons):
        text = "They are in a known outfit together"
        explanation.reasons[MOST - 1 :] = [Reason("outfit", KNOWN_OUTFIT, text, ids=ids)]


def _are_known(index: ItemIndex, first: ItemList, second: ItemList) -> Flags:
    """[first, second]: they share an outfit or an order. The second are all of one slot."""
    found = np.zeros((len(first), len(second)), np.bool_)
    for own, positions in first.by_slot():
        known = _known_pairs(index, own, int(second.slots[0]))
        codes = first.rows[positions, None].astype(np.int64) << 32 | second.rows
        found[positions] = known[known.searchsorted(codes)] == codes
    return found


@cached_for_decisions
def _known_pairs(index: ItemIndex, first: int, second: int) -> NDArray[np.int64]:
    """As sorted codes, and a last one that is beyond any pair's."""
    pairs = _known_members(index).pairs(index.items.slots == first, index.items.slots == second)
    return np.sort(np.append(pairs @ [1 << 32, 1], np.iinfo(np.int64).max))


@cached_for_decisions
def _known_members(index: ItemIndex) -> Members:
    return Members.of_table(index.known_outfits, index.frame)


def _pairs(index: ItemIndex, query: ItemList, candidates: ItemList) -> list[list[_Pair]]:
    """For each candidate, its pair with each piece of the query, in slot order."""
    slot, model, offered = int(candidates.slots[0]), index.model, candidates.pieces
    pairs: list[list[_Pair]] = [[] for _ in offered]
    for own, rows in sorted(query.by_slot(), key=lambda part: part[0]):
        sides = take(query.vectors, rows), own, candidates.vectors, slot
        terms = model.terms(*sides)
        if index.decisions.looks:
            terms |= index.opinions.terms(query[rows], candidates, model.score(*sides))
        pulls = model.rule_terms(*sides) if "rules" in terms and terms["rules"].any() else None
        values = np.array(list(terms.values())).transpose(1, 2, 0).tolist()
        for a, asked in enumerate(query[rows].pieces):
            for b, piece in enumerate(offered):
                fired = [] if pulls is None else zip(model.scored_rules(), pulls[a, b], strict=True)
                rules = {rule.name: float(pull) for rule, pull in fired if pull}
                named = {
                    name: value for name, value in zip(terms, values[a][b], strict=True) if value
                }
                pairs[b].append(_Pair(asked, piece, named, rules))
    return pairs


def _explained(index: ItemIndex, pairs: list[_Pair]) -> Explanation:
    """The strongest piece of evidence if there is any, and then what the first pair shows.

    The second of those never depends on the first, so it can be told to the public.
    """
    terms = _mean([pair.terms for pair in pairs])
    whole, unit = math.fsum(map(abs, terms.values())) or 1.0, index.scale.unit

    def reason(name: str, text: str) -> Reason:
        return Reason("term", name, text, terms.get(name, 0.0), terms.get(name, 0.0) / whole)

    evidence = [
        (abs(value), reason(name, text))
        for pair in pairs
        for name, value in pair.terms.items()
        if name in EVIDENCE and abs(value) >= TELLING * unit and (text := EVIDENCE[name][value < 0])
    ]
    rules = [
        Reason(
            "rule", name, f"{'For' if value > 0 else 'Against'} it: {name}", value, value / whole
        )
        for name, value in _mean([pair.rules for pair in pairs]).items()
    ]
    rules.sort(key=lambda rule: -abs(rule.value))
    shown = [*rules, *(reason(*said) for said in _shown(pairs[0], unit))]
    strongest = [max(evidence, key=lambda own: own[0])[1]] if evidence else []
    return Explanation(terms, [*strongest, *shown][:MOST])


def _shown(pair: _Pair, unit: float) -> Iterator[tuple[str, str]]:
    """Terms with a sentence for each, the most telling first. There is always one."""
    a, b, terms, _ = pair
    if is_set := terms.get("set", 0) >= unit:
        suit = "blazer" in (a.noun, b.noun) or a.activity == b.activity == "work"
        yield "set", "Half of the same suit" if suit else "Half of a matching set"
    elif terms.get("echo", 0) <= POOR * unit and (echo := phrases.on_echo(a, b)):
        yield "echo", echo
        return
    # A model with terms of other names has its strongest stand for the style.
    told = [name for name in terms if name not in NOT_OF_STYLE] or ["other"]
    styles = [name for name in told if name in STYLE_TERMS] or told
    style = max(styles, key=lambda name: terms.get(name, 0))
    if (whole := sum(terms.get(name, 0) for name in {"colour", *styles})) <= POOR * unit:
        yield min(styles, key=lambda n: terms.get(n, 0)), phrases.on_kinds(a, b, usual=False)
        return
    colour = "colour" if terms.get("colour", 0) > 0 else style  # the prior knows of colours too
    said = [(style, phrases.on_style(a, b)), (colour, phrases.on_colour(a, b))]
    facts = [(name, own.text) for name, own in said if own and whole > SLIGHT * unit]
    yield from sorted(facts, key=lambda fact: -terms.get(fact[0], 0))
    if not facts and not is_set:
        usual = phrases.on_kinds(a, b, usual=True)
        yield (
            style,
            usual if whole >= TELLING * unit else "Nothing speaks strongly for or against it",
        )


def _mean(parts: list[dict[str, float]]) -> dict[str, float]:
    if len(parts) == 1:
        return parts[0]
    totals = Counter[str]()
    for part in parts:
        totals.update(part)
    return {name: total / len(parts) for name, total in totals.items()}
