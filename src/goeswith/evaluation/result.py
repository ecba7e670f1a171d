"""One model's part in an evaluation."""

from dataclasses import dataclass, field
from typing import Any

from goeswith.evaluation.metrics import Figure
from goeswith.evaluation.rule_effects import RuleEffect
from goeswith.models.base import History


@dataclass(frozen=True)
class Result:
    model: str
    figures: dict[str, Figure]
    blind: bool = False
    swept: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0
    history: History = field(default_factory=list)
    rules: list[RuleEffect] = field(default_factory=list)

    @property
    def label(self) -> str:
        swept = "".join(f" {name}={value}" for name, value in self.swept.items())
        return f"{self.model}{swept}{' (blind)' * self.blind}"
