"""An evaluation as one HTML file that needs nothing else."""

import base64
from html import escape
from importlib.util import find_spec

from goeswith.errors import UnavailableError, missing_extra
from goeswith.evaluation.result import Result
from goeswith.evaluation.sheets import Sheets, Strip
from goeswith.system.terminal import Grid

HEAD = """<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>goeswith evaluation</title><style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1d1b19; background: #fff; max-width: 78rem }
body { margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1, h2 { font-weight: 500 } h2 { margin-top: 2.5rem; font-size: 1.15rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .3rem 1.2rem .3rem 0; border-bottom: 1px solid #e4e0da }
td { vertical-align: top } .figure { white-space: nowrap } .long { overflow-wrap: anywhere }
.wide { overflow-x: auto } tr > :first-child { position: sticky; left: 0; background: #fff }
.verdict { font-size: 1.2rem } .best { font-weight: 700 } .unsure, figcaption { color: #6f6a63 }
.leak { border-left: 3px solid #b3541e; padding-left: .8rem }
.chart { width: 21rem; max-width: 100%; vertical-align: top }
figure { margin: .4rem 0 } figcaption { font-size: .85rem } .strip { display: flex; gap: 3px }
.strip > * { flex: 1; min-width: 0; max-width: 6rem; aspect-ratio: 1; object-fit: contain }
.answer { outline: 2px solid #b3541e }
@media (width < 40rem) { table { font-size: .8rem } .figure { white-space: normal } }
</style>"""
LONG = 30  # characters, from which a cell may break anywhere
CAPTIONS = {
    "Templates": "What each model draws for the first test pairs.",
    "Failures": "Each model's sketches that are farthest from the true partner.",
    "Ranked lists": "A query, then its candidates from best to worst. The true one has a frame.",
}


def page(
    verdict: str,
    warnings: list[str],
    grids: dict[str, Grid],
    results: list[Result],
    sheets: Sheets,
) -> str:
    parts = [f'<h1>goeswith evaluation</h1><p class="verdict">{escape(verdict)}</p>']
    parts += [f'<p class="leak">{escape(warning)}</p>' for warning in warnings]
    parts += [f"<h2>{escape(title)}</h2>{_table(grid)}" for title, grid in grids.items()]
    parts.append(_settings(results))
    parts.append(_charts(results))
    for title, strips in sheets.items():
        parts += [f"<h2>{title}</h2><p>{CAPTIONS[title]}</p>", *map(_strip, strips)]
    return f'<!doctype html><html lang="en"><head>{HEAD}</head><body>{"".join(parts)}</body></html>'


def need_charts() -> None:
    if not find_spec("matplotlib"):
        raise missing_extra("A chart", "charts")


def _table(grid: Grid) -> str:
    def cell(text: str) -> str:
        kinds = {
            "best": text.endswith(" *"),
            "unsure": text.endswith(" ?"),
            "figure": "±" in text,
            "long": len(text) > LONG,
        }
        return f'<td class="{" ".join(k for k, on in kinds.items() if on)}">{escape(text)}</td>'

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


def _strip(strip: Strip) -> str:
    cells = (
        _picture(jpeg, "jpeg", strip.label, "answer" * (n == strip.answer)) if jpeg else "<i></i>"
        for n, jpeg in enumerate(strip.jpegs)
    )
    caption = f"<figcaption>{escape(strip.label)}</figcaption>"
    return f'<figure>{caption}<div class="strip">{"".join(cells)}</div></figure>'


def _picture(data: bytes, kind: str, description: str, style: str) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return f'<img class="{style}" alt="{escape(description)}" src="{source}">'


def _charts(results: list[Result]) -> str:
    try:
        need_charts()
    except UnavailableError as error:
        return f"<p>{escape(str(error))}</p>" * any(r.swept or r.history for r in results)
    from goeswith.evaluation import charts

    parts = []
    for title, draw in {"Sweep": charts.sweep, "Training": charts.curves}.items():
        drawn = [
            _picture(charts.saved(f, "svg"), "svg+xml", name, "chart") for name, f in draw(results)
        ]
        parts += [f"<h2>{title}</h2>", *drawn] if drawn else []
    return "".join(parts)
