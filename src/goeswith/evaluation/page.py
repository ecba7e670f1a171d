"""An evaluation as one HTML file that needs nothing else."""

import base64
import io
from collections import defaultdict
from html import escape
from importlib.util import find_spec
from typing import TYPE_CHECKING

from goeswith.errors import missing_extra
from goeswith.evaluation.result import Result
from goeswith.system.terminal import Grid

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NO_CHARTS = f"<p>{escape(str(missing_extra('A chart', 'torch')))}</p>"
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d1b19; max-width: 66rem }
body { margin: 2rem auto; padding: 0 1rem }
h1, h2 { font-weight: 500 } h2 { margin-top: 2.5rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .3rem 1.2rem .3rem 0; border-bottom: 1px solid #e4e0da }
.sheet td { padding: 2px; border: 0 } .sheet img { width: 96px; height: 96px; object-fit: contain }
.verdict { font-size: 1.2rem } .best { font-weight: 700 } .unsure { color: #6f6a63 }
.wide { overflow-x: auto } h2 { font-size: 1.15rem }
.chart { max-width: 100% } .leak { border-left: 3px solid #b3541e; padding-left: .8rem }
"""


def page(
    verdict: str,
    warnings: list[str],
    grids: dict[str, Grid],
    results: list[Result],
    sheet: dict[str, list[bytes | None]],
) -> str:
    parts = [f'<h1>goeswith evaluation</h1><p class="verdict">{escape(verdict)}</p>']
    parts += [f'<p class="leak">{escape(warning)}</p>' for warning in warnings]
    parts += [f"<h2>{escape(title)}</h2>{_table(grid)}" for title, grid in grids.items()]
    parts.append(_settings(results))
    charts = [
        ("Sweep", _sweep, [result for result in results if result.swept]),
        ("Training", _curves, [result for result in results if result.history]),
    ]
    for title, draw, shown in charts:
        if shown:
            chart = draw(shown) if find_spec("matplotlib") else NO_CHARTS
            parts.append(f"<h2>{title}</h2>{chart}")
    if sheet:
        rows = "".join(_pictures(label, jpegs) for label, jpegs in sheet.items())
        parts.append(f'<h2>Templates</h2><table class="sheet">{rows}</table>')
    head = f'<meta charset="utf-8"><title>goeswith evaluation</title><style>{STYLE}</style>'
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{"".join(parts)}</body></html>'


def _table(grid: Grid) -> str:
    def cell(text: str) -> str:
        kind = {" *": ' class="best"', " ?": ' class="unsure"'}.get(text[-2:], "")
        return f"<td{kind}>{escape(text)}</td>"

    header = "".join(f'<th scope="col">{escape(text)}</th>' for text in grid[0])
    rows = "</tr><tr>".join([header, *("".join(map(cell, row)) for row in grid[1:])])
    return f'<div class="wide"><table><tr>{rows}</tr></table></div>'


def _settings(results: list[Result]) -> str:
    rows = [
        [r.label, f"{r.seconds:g}", ", ".join(f"{k}={v}" for k, v in r.settings.items())]
        for r in results
        if r.settings
    ]
    return f"<h2>Models</h2>{_table([['model', 'CPU seconds', 'settings'], *rows])}" * bool(rows)


def _pictures(label: str, jpegs: list[bytes | None]) -> str:
    cells = "".join(f"<td>{_picture(jpeg, label)}</td>" for jpeg in jpegs)
    return f"<tr><th>{escape(label)}</th>{cells}</tr>"


def _picture(jpeg: bytes | None, label: str) -> str:
    data = base64.b64encode(jpeg or b"").decode()
    return f'<img alt="{escape(label)}" src="data:image/jpeg;base64,{data}">' if jpeg else ""


def _curves(results: list[Result]) -> str:
    figure = _figure(3.6)
    loss, validation = figure.subplots(1, 2)
    for result in results:
        for axes, name in ((loss, "ranking loss"), (validation, "validation")):
            epochs = [epoch for epoch in result.history if name in epoch]
            axes.plot(
                [e["epoch"] for e in epochs], [e[name] for e in epochs], ".-", label=result.label
            )
    loss.set(xlabel="epoch", ylabel="loss", yscale="log")
    validation.set(xlabel="epoch", ylabel="validation AUC")
    validation.legend(fontsize=8, frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return _chart(figure, "Loss and validation AUC by epoch")


def _sweep(results: list[Result]) -> str:
    figure, by_model = _figure(3.2), defaultdict(list)
    for result in results:
        by_model[result.model].append(result)
    (setting,) = results[0].swept
    for axes, metric in zip(figure.subplots(1, 3), ("auc", "mrr", "fair_auc"), strict=True):
        for model, runs in by_model.items():
            points = {str(r.swept[setting]): r.figures[metric] for r in runs if metric in r.figures}
            errors = [(f.high - f.low) / 2 for f in points.values()]
            axes.errorbar(
                list(points), [f.value for f in points.values()], errors, marker="o", label=model
            )
        axes.set(xlabel=setting, ylabel=metric)
        axes.legend(fontsize=8, frameon=False)
    return _chart(figure, f"The metrics against {setting}")


def _figure(height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure((11, height), layout="constrained")


def _chart(figure: "Figure", description: str) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img class="chart" alt="{escape(description)}" src="data:image/svg+xml;base64,{data}">'
