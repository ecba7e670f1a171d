"""The results of an evaluation, as rows of text, as JSON and as a page."""

from dataclasses import asdict, dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

from goeswith.evaluation import verdict
from goeswith.evaluation.metrics import Figure
from goeswith.evaluation.result import Result
from goeswith.system.files import write_file
from goeswith.system.terminal import Grid, as_text, plain
from goeswith.system.validation import unknown

LEAK = 0.6  # a blind baseline's AUC above this is pointed out
BEST = " *"


@dataclass(frozen=True)
class Report:
    setup: dict[str, Any]
    results: list[Result]
    chance: dict[str, float]  # by metric; for `echo`, the level among the true pairs
    sheet: dict[str, list[bytes | None]] = field(default_factory=dict)  # JPEGs, by row label

    def __getitem__(self, model: str) -> Result:
        """By its label in the table; or by its model's name, which in a sweep gives the first."""
        return self._by_name()[model]

    def __str__(self) -> str:
        grids = (f"{plain(title)}\n{as_text(grid)}" for title, grid in self.grids().items())
        return "\n\n".join([plain(self.verdict), *self.warnings(), *grids])

    @property
    def verdict(self) -> str:
        return verdict.verdict(self.results)

    def difference(self, first: str, second: str) -> dict[str, Figure]:
        """By metric, how far the first model is ahead of the second on the same questions."""
        for name in {first, second} - self._by_name().keys():
            raise unknown("result", name, self._by_name())
        return self[first].minus(self[second])

    def grids(self) -> dict[str, Grid]:
        """The tables, by title."""
        models = [result for result in self.results if not result.blind]
        names = [m for m in self.chance if any(m in result.figures for result in self.results)]
        grids = {"Results, with 95% intervals; * is the best model": self._figures(models, names)}
        if len(models) > 1 and (metric := verdict.deciding_metric(models)):
            leader, *rest = verdict.ranked(models, metric)
            title = f"How far {leader.label} is ahead, with paired 95% intervals; ? is within noise"
            rows = [[r.label, *(_gap(leader.minus(r).get(name)) for name in names)] for r in rest]
            grids[title] = [["of", *names], *rows]
        grids["Each rule, where it takes a side"] = self._rules()
        grids["Tuning, on validation pairs; * was chosen"] = self._trials()
        grids["Metrics"] = [["metric", "chance", "is"], *map(self._explained, names)]
        given = [[name, str(value)] for name, value in self.setup.items() if value is not None]
        grids["Inputs and terms"] = [["term", "value"], *given]
        return {title: grid for title, grid in grids.items() if len(grid) > 1}

    def warnings(self) -> list[str]:
        blind = {r.model: r.figures["auc"] for r in self.results if r.blind and "auc" in r.figures}
        leaks = [
            f"{name} reaches an AUC of {auc.value:.2f}"
            for name, auc in blind.items()
            if auc.low > 0.5 and auc.value > LEAK
        ]
        advice = "Decide by fair_auc, with negatives from within a shoot."
        warning = f"This benchmark leaks: {', '.join(leaks)}, without seeing a garment. {advice}"
        return [warning] if leaks else []

    def to_json(self) -> dict[str, Any]:
        differences = [
            {
                "first": first.label,
                "second": second.label,
                "figures": {metric: asdict(gap) for metric, gap in first.minus(second).items()},
            }
            for first, second in combinations(self.results, 2)
        ]
        return {
            "verdict": self.verdict,
            "setup": self.setup,
            "chance": self.chance,
            "results": [result.to_json() for result in self.results],
            "differences": differences,
            "warnings": self.warnings(),
        }

    def write_html(self, path: str | Path) -> None:
        from goeswith.evaluation.page import page

        notes = self.verdict, self.warnings()
        write_file(path, page(*notes, self.grids(), self.results, self.sheet).encode())

    def _by_name(self) -> dict[str, Result]:
        by_model = {result.model: result for result in reversed(self.results)}
        return by_model | {result.label: result for result in self.results}

    def _figures(self, models: list[Result], names: list[str]) -> Grid:
        def cell(result: Result, name: str) -> str:
            if not (figure := result.figures.get(name)):
                return "-"
            values = [r.figures[name].value for r in models if name in r.figures]
            leads = len(values) > 1 and name != "echo" and not result.blind
            mark = BEST if leads and figure.value == max(values) else ""
            return f"{figure.value:.3f} ±{(figure.high - figure.low) / 2:.3f}{mark}"

        return [["model", *names], *([r.label, *(cell(r, n) for n in names)] for r in self.results)]

    def _explained(self, metric: str) -> list[str]:
        level, meaning = f"{self.chance[metric]:.3f}", verdict.meaning(metric)
        if metric == "echo":
            return [metric, "-", f"{meaning}; true partners do at {level}"]
        return [metric, level, meaning]

    def _rules(self) -> Grid:
        rows = [
            [
                r.label,
                e.rule,
                str(e.triplets),
                *(f"{x:.3f}" for x in (e.right, e.auc, e.auc_without)),
            ]
            for r in self.results
            for e in r.rules
        ]
        return [["model", "rule", "triplets", "rule is right", "auc", "auc without it"], *rows]

    def _trials(self) -> Grid:
        rows = [
            [
                r.label,
                str(trial.round),
                " ".join(f"{name}={value}" for name, value in trial.settings.items()),
                f"{trial.validation or 0:.3f}{BEST * trial.chosen}",
            ]
            for r in self.results
            for trial in r.trials
        ]
        return [["model", "round", "settings", "validation"], *rows]


def _gap(gap: Figure | None) -> str:
    if not gap:
        return "-"
    return f"{gap.value:+.3f} ±{(gap.high - gap.low) / 2:.3f}{'' if gap.is_sure else ' ?'}"
