"""An evaluation as one HTML file that needs nothing else."""

import base64
import io
from collections import defaultdict
from html import escape
from typing import Any

from matplotlib.figure import Figure

from goeswith.evaluation.result import Result
from goeswith.system.terminal import Grid

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d1b19; max-width: 66rem }
body { margin: 2rem auto; padding: 0 1rem }
h1, h2 { font-weight: 500 } h2 { margin-top: 2.5rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .3rem 1.2rem .3rem 0; border-bottom: 1px solid #e4e0da }
.sheet td { padding: 2px; border: 0 } .sheet img { width: 96px; height: 96px; object-fit: contain }
.chart { max-width: 100% } .leak { border-left: 3px solid #b3541e; padding-left: .8rem }
"""


def page(
    setup: dict[str, Any],
    warnings: list[str],
    grids: dict[str, Grid],
    results: list[Result],
    sheet: dict[str, list[bytes | None]],
) -> str:
    terms = "; ".join(f"{name}: {value}" for name, value in setup.items() if value is not None)
    parts = [f"<h1>goeswith evaluation</h1><p>{escape(terms)}</p>"]
    parts += [f'<p class="leak">{escape(warning)}</p>' for warning in warnings]
    parts += [f"<h2>{title}</h2>{_table(grid)}" for title, grid in grids.items()]
    if swept := [result for result in results if result.swept]:
        parts.append(f"<h2>Sweep</h2>{_sweep(swept)}")
    if trained := [result for result in results if result.history]:
        parts.append(f"<h2>Training</h2>{_curves(trained)}")
    if sheet:
        rows = "".join(_pictures(label, jpegs) for label, jpegs in sheet.items())
        parts.append(f'<h2>Templates</h2><table class="sheet">{rows}</table>')
    head = f'<meta charset="utf-8"><title>goeswith evaluation</title><style>{STYLE}</style>'
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{"".join(parts)}</body></html>'


def _table(grid: Grid) -> str:
    rows = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for row, tag in zip(grid, ["th"] + ["td"] * len(grid), strict=False)
    )
    return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"


def _pictures(label: str, jpegs: list[bytes | None]) -> str:
    cells = "".join(f"<td>{_picture(jpeg, label)}</td>" for jpeg in jpegs)
    return f"<tr><th>{escape(label)}</th>{cells}</tr>"


def _picture(jpeg: bytes | None, label: str) -> str:
    data = base64.b64encode(jpeg or b"").decode()
    return f'<img alt="{escape(label)}" src="data:image/jpeg;base64,{data}">' if jpeg else ""


def _curves(results: list[Result]) -> str:
    figure = Figure((11, 3.6), layout="constrained")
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
    figure, by_model = Figure((11, 3.2), layout="constrained"), defaultdict(list)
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


def _chart(figure: Figure, description: str) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img class="chart" alt="{escape(description)}" src="data:image/svg+xml;base64,{data}">'
