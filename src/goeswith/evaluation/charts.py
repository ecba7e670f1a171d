"""A report's charts and sheets, drawn with matplotlib."""

import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from goeswith.evaluation.result import Result
from goeswith.evaluation.sheets import Strip

FRAME = "#b3541e"
STYLES: list[dict[str, Any]] = [
    {"linestyle": line, "color": colormaps["tab10"](n)}
    for line, n in product(("-", "--", ":"), range(10))
]


def curves(results: list[Result]) -> Iterator[tuple[str, Figure]]:
    """A chart for each loss, and one for the validation AUC."""
    names = dict.fromkeys(name for r in results for epoch in r.history for name in epoch)
    for name in (name for name in names if name != "epoch"):
        label = "validation AUC" if name == "validation" else name
        figure, axes = _chart("epoch", label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        for number, result in enumerate(results):
            if points := [(e["epoch"], e[name]) for e in result.history if name in e]:
                style = STYLES[number % len(STYLES)]
                axes.plot(*zip(*points, strict=True), marker=".", label=result.label, **style)
        yield label, _with_legend(figure, axes)


def sweep(results: list[Result]) -> Iterator[tuple[str, Figure]]:
    by_model = defaultdict(list)
    for result in (result for result in results if result.swept):
        by_model[result.model].append(result)
        (setting,) = result.swept
    for metric in ("auc", "mrr", "fair_auc") if by_model else ():
        figure, axes = _chart(setting, metric)
        for model, runs in by_model.items():
            points = {str(r.swept[setting]): r.figures[metric] for r in runs if metric in r.figures}
            values = [point.value for point in points.values()]
            errors = [(point.high - point.low) / 2 for point in points.values()]
            axes.errorbar(list(points), values, errors, marker="o", label=model)
        yield f"{metric} against {setting}", _with_legend(figure, axes)


def sheet(strips: list[Strip]) -> Figure:
    columns = max(len(strip.jpegs) for strip in strips)
    figure = Figure((0.7 * columns, 0.8 * len(strips)))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, columns), ylim=(len(strips), 0))
    axes.set_axis_off()
    for row, strip in enumerate(strips):
        axes.text(-0.1, row + 0.5, strip.label, ha="right", va="center", size=8, parse_math=False)
        for column, jpeg in enumerate(strip.jpegs):
            if jpeg:
                picture = Image.open(io.BytesIO(jpeg))
                across, down = (0.46 * side / max(picture.size) for side in picture.size)
                x, y = column + 0.5, row + 0.5
                left, right, bottom, top = x - across, x + across, y + down, y - down
                axes.imshow(picture, extent=(left, right, bottom, top), interpolation="none")
                if column == strip.answer:
                    axes.fill(
                        [left, right, right, left],
                        [top, top, bottom, bottom],
                        fill=False,
                        ec=FRAME,
                        lw=2,
                    )
    return figure


def saved(figure: Figure, kind: str) -> bytes:
    """As "svg" or "pdf"."""
    figure.savefig(buffer := io.BytesIO(), format=kind, bbox_inches="tight")
    return buffer.getvalue()


def _chart(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure((3.6, 2.6))
    return figure, figure.add_subplot(xlabel=across, ylabel=up)


def _with_legend(figure: Figure, axes: Axes) -> Figure:
    axes.legend(fontsize=8, frameon=False, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.2))
    return figure
