"""Test both papers' claims against the number of training pairs, and measure the templates.

python benchmarks/paper_curve.py DATA RUNS [--full] [--models ...] [--shares ...]

DATA holds the folder `mango`. RUNS keeps every run, so the same command resumes. It rewrites
docs/results/paper_curve.json and the tables in docs/papers.md. By default it takes one split, and
tunes the weight that each claim rests on. `--full` is for a GPU: ten folds, and wider grids.
"""

import argparse
import logging
from pathlib import Path

from paper_tables import gap_cell
from records import Records, fill, markdown

from goeswith import evaluate
from goeswith.evaluation.report import Report
from goeswith.evaluation.verdict import OF_SKETCHES

# Each claim: a model, and one that it should be ahead of.
CLAIMS = [
    ("mgcm", "mgcm-no-template"), ("mgcm", "mgcm-no-pixel"), ("mgcm", "mgcm-v"),
    ("mgcm", "mgcm-mrr"), ("mgcm", "pix2pix-cm"), ("mgcm", "cyclegan-cm"), ("mgcm", "farm"),
    ("mgcm", "mgcm-paper"), ("mgcm", "dbpr"), ("akd-dbpr-q", "dbpr"), ("mgcm-plus", "mgcm"),
]  # fmt: skip
EVERY = list(dict.fromkeys(model for claim in CLAIMS for model in claim))
ON_A_CPU = [model for model in EVERY if model != "mgcm-paper"]  # it is four times as wide
ON_THE_CURVE = ["mgcm", "mgcm-no-template", "dbpr", "akd-dbpr-q", "mgcm-plus"]
SHARES = [0.25, 0.5, 1.0]  # of the training outfits
SMALL = {"split": "70/10/20", "sketches": 200}
FULL = {"folds": 10, "sketches": 400}
SMALL_GRIDS = {"mgcm": {"beta": [0.03, 0.1, 0.3]}, "akd-dbpr-q": {"c": [1, 2, 4]}}
RATES = {"learning_rate": [1e-4, 3e-4, 1e-3]}
FULL_GRIDS = {m: {"beta": [0.03, 0.1, 0.3], "gamma": [3, 30], "width": [16, 64]} for m in EVERY}
FULL_GRIDS |= {
    "mgcm-no-pixel": {"beta": [0.03, 0.1, 0.3], "width": [16, 64]},
    "mgcm-no-template": RATES | {"width": [16, 64]},
    "dbpr": RATES,
    "akd-dbpr-q": RATES | SMALL_GRIDS["akd-dbpr-q"],
    "mgcm-paper": {},
    "mgcm-plus": {},
}
METRICS = ["auc", "mrr", "fair_auc"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--models", nargs="+")
    parser.add_argument("--shares", nargs="+", type=float, default=SHARES)
    arguments = parser.parse_args()
    arguments.models = arguments.models or (EVERY if arguments.full else ON_A_CPU)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("goeswith").setLevel(logging.INFO)
    write([measured(arguments, share) for share in sorted(arguments.shares)])


def measured(arguments: argparse.Namespace, share: float) -> Report:
    """Each model has its own grid, and all are asked the same questions."""
    terms = {"train_share": share, "stores": False, "out": arguments.runs}
    terms |= FULL if arguments.full else SMALL
    terms |= {"sketches": 0} if share < 1 else {}
    # A smaller share makes shorter epochs, so it gets more of them.
    patience, reports = round((8 if arguments.full else 4) / share**0.5), []
    for model in (m for m in arguments.models if share == 1 or m in ON_THE_CURVE):
        budget = {} if model == "mgcm-plus" else {"epochs": 10 * patience, "patience": patience}
        grid = (FULL_GRIDS if arguments.full else SMALL_GRIDS).get(model)
        reports.append(
            evaluate(arguments.data / "mango", models=model, settings=budget, tune=grid, **terms)
        )
    results = {r.label: r for report in reports for r in report.results}
    drawn = {label: r for report in reports for label, r in report.drawn.items()}
    return Report(reports[0].setup, list(results.values()), reports[0].chance, drawn)


def write(reports: list[Report]) -> None:
    records, whole, claims = Records("paper_curve"), reports[-1], []
    records.path.unlink(missing_ok=True)
    for report in reports:
        pairs, record = report.setup["training pairs"], report.to_json()
        for result in record["results"]:
            kept = {name: result[name] for name in ("figures", "settings", "history")}
            records.put(f"{pairs} training pairs", result["model"], kept)
        for label, figures in record["drawn"].items():
            records.put("sketches", label, figures)
    for first, second in CLAIMS:
        for report in (r for r in reports if {first, second} <= {x.model for x in r.results}):
            gaps, pairs = report.difference(first, second), report.setup["training pairs"]
            cells = [gap_cell(gaps[metric]) for metric in METRICS]
            claims.append([f"`{first}`", f"`{second}`", f"{pairs:,}", *cells])
    ranking = [
        [name(result.label), f"{report.setup['training pairs']:,}"]
        + [f"{result.figures[metric].value:.3f}" for metric in METRICS]
        for model in sorted(whole.results, key=lambda result: result.blind)
        for report in reports
        for result in report.results
        if result.label == model.label and (report is whole or not result.blind)
    ]
    sketches = [
        [name(result.label)]
        + [
            f"{f.value:.2f} ±{(f.high - f.low) / 2:.2f}"
            for f in map(result.figures.get, OF_SKETCHES)
        ]
        for result in sorted(whole.drawn.values(), key=lambda result: result.blind)
    ]
    metrics = [f"`{metric}`" for metric in METRICS]
    tables = {
        "sketches": markdown(["model", *(f"`{metric}`" for metric in OF_SKETCHES)], sketches),
        "curve": markdown(["model", "training pairs", *metrics], ranking),
        "curve-claims": markdown(["model", "minus", "training pairs", *metrics], claims),
    }
    fill("papers.md", tables)


def name(label: str) -> str:
    return label if label.endswith("(blind)") else f"`{label}`"


if __name__ == "__main__":
    main()
