"""What the verbs give back. Reasons are worked out when they are first read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class Reason:
    kind: str  # "term", "rule" or "outfit"
    name: str
    text: str
    value: float = 0.0  # its part of the score; the terms add up to it, and the rules to theirs
    share: float = 0.0  # the value over the sum of the terms' sizes
    ids: tuple[str, ...] = ()  # the known outfit's pieces

    def __str__(self) -> str:
        return self.text


Explain = Callable[[], list[Reason]]


class _Explained:
    explain: Explain

    @cached_property
    def reasons(self) -> list[Reason]:
        return self.explain()


@dataclass(frozen=True)
class Match(_Explained):
    id: str
    score: float
    slot: str
    group: str
    explain: Explain = field(repr=False, compare=False)


@dataclass(frozen=True)
class Look(_Explained):
    ids: list[str]  # in slot order
    score: float  # the mean over its pairs
    price: float | None
    explain: Explain = field(repr=False, compare=False)


@dataclass(frozen=True)
class Rating(_Explained):
    percentile: float  # among the catalogue's possible outfits of the same slots
    score: float
    weakest: str
    swap: Match | None  # a better piece in the weakest one's place
    percentile_after_swap: float | None
    explain: Explain = field(repr=False, compare=False)
