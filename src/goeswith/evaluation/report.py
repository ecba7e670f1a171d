"""The results of an evaluation, as rows of text, as JSON and as a page."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from goeswith.evaluation.metrics import Figure
from goeswith.evaluation.result import Result
from goeswith.system.files import write_file
from goeswith.system.terminal import Grid, as_text

LEAK = 0.6  # a blind baseline's AUC above this is pointed out


@dataclass(frozen=True)
class Report:
    setup: dict[str, Any]
    results: list[Result]
    sheet: dict[str, list[bytes | None]] = field(default_factory=dict)  # JPEGs, by row label

    def __getitem__(self, model: str) -> Result:
        return {result.model: result for result in reversed(self.results)}[model]

    def __str__(self) -> str:
        return "\n\n".join([*map(as_text, self.grids().values()), *self.warnings()])

    def grids(self) -> dict[str, Grid]:
        names = list(self.results[0].figures)
        rows = [[r.label, *(_shown(r.figures.get(name)) for name in names)] for r in self.results]
        effects = [
            [
                r.label,
                e.rule,
                str(e.triplets),
                f"{e.right:.3f}",
                f"{e.auc:.3f}",
                f"{e.auc_without:.3f}",
            ]
            for r in self.results
            for e in r.rules
        ]
        header = ["model", "rule", "triplets", "rule is right", "auc", "auc without it"]
        rules = {"Each rule, where it takes a side": [header, *effects]} if effects else {}
        return {"Results, with 95% intervals": [["model", *names], *rows]} | rules

    def warnings(self) -> list[str]:
        return [
            f"This benchmark leaks: {r.model} reaches an AUC of {r.figures['auc'].value:.2f} "
            "without seeing a garment. Decide by fair_auc, with negatives from within a shoot."
            for r in self.results
            if r.blind
            and "auc" in r.figures
            and r.figures["auc"].low > 0.5
            and r.figures["auc"].value > LEAK
        ]

    def to_json(self) -> dict[str, Any]:
        results = [asdict(result) for result in self.results]
        return {"setup": self.setup, "results": results, "warnings": self.warnings()}

    def write_html(self, path: str | Path) -> None:
        from goeswith.evaluation.page import page

        write_file(
            path, page(self.setup, self.warnings(), self.grids(), self.results, self.sheet).encode()
        )


def _shown(figure: Figure | None) -> str:
    return f"{figure.value:.3f} ±{(figure.high - figure.low) / 2:.3f}" if figure else "-"
