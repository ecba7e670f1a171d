"""Regenerate the papers' tables: python benchmarks/papers.py DATA RUNS [JOB...]

DATA holds the folders `mango` and `fashionvc`. Every finished run is kept under RUNS, so the same
command resumes, within a run too. Each rival is trained at three learning rates, and its row is
the best on validation. The jobs go in order of their worth for their cost, and `--tables` writes
docs/results/papers.json and the tables in docs/papers.md from those that have finished. A JOB such
as `mango/mgcm/*` picks some, `--again` repeats them, and `--list` shows which are left.
"""

import argparse
import logging
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from goeswith.evaluation import splits
from goeswith.evaluation.entries import Entry
from goeswith.evaluation.rounds import Round, Terms
from goeswith.evaluation.runs import RECORD
from goeswith.features.photos import PhotoOptions, Photos
from goeswith.pipeline.preparing import Inputs, prepare
from goeswith.sources.catalogs import read_catalog

SEED, MAX_EPOCHS = 0, 100
SPLITS = {"mango": "44/8/48", "fashionvc": "own"}
PATIENCE = {"mango": 4, "fashionvc": 2}  # FashionVC's epochs are eight times as long
ON_PIXELS = [
    "mgcm", "mgcm-no-template", "farm", "mgcm-no-pixel", "mgcm-v", "pix2pix-cm", "cyclegan-cm",
    "mgcm-mrr",
]  # fmt: skip
ON_TEXT = [
    "dbpr", "akd-dbpr-q", "akd-dbpr-p", "bpr-dae", "exibr", "ibr-vc", "mgcm-t", "type-aware",
    "outfit-transformer",
]  # fmt: skip
ON_FEATURES = [*ON_TEXT, "ibr", "bi-lstm"]
PIXEL_RATES, RATES = (6e-4, 2e-4, 2e-3), (1e-3, 3e-4, 3e-3)
DEFAULTS = {
    "mgcm-plus": ({}, False),
    "mgcm-plus, tops and bottoms alone": ({}, True),
    "mgcm-plus, no prior": ({"prior": False}, False),
    "mgcm-plus, both": ({"prior": False}, True),
}


@dataclass(frozen=True)
class Job:
    data: str
    row: str
    rate: float | None = None
    settings: dict = field(default_factory=dict)
    pair_only: bool = False

    @property
    def name(self) -> str:
        return f"{self.data}/{self.row}/{self.rate or 'default'}"

    def entry(self) -> Entry:
        budget = {"epochs": MAX_EPOCHS, "patience": PATIENCE[self.data], "learning_rate": self.rate}
        entry = Entry.of(self.row.partition(",")[0]).changed(budget if self.rate else self.settings)
        return replace(entry, pair_only=self.pair_only)


def jobs() -> list[Job]:
    def at(data: str, models: list[str], rates: tuple[float, ...]) -> list[Job]:
        return [Job(data, model, rate) for rate in rates for model in models]

    return [
        *(Job(data, row, None, *how) for data in SPLITS for row, how in DEFAULTS.items()),
        *(Job(data, row) for data in SPLITS for row in ("pop", "rand")),
        *at("mango", ON_FEATURES, RATES),
        *at("mango", ON_PIXELS, PIXEL_RATES[:1]),
        *at("fashionvc", ON_TEXT, RATES),
        *at("mango", ON_PIXELS, PIXEL_RATES[1:]),
    ]


@cache
def round_of(folder: Path) -> tuple[Round, dict]:
    """The data set's one round, and the rules by model."""
    catalog = read_catalog(folder)
    prepared = prepare(Inputs(catalog), ["mgcm-plus", "dbpr"], Photos(), PhotoOptions())
    ids = prepared.items.frame["id"].to_list()
    parts = splits.divide(SPLITS[folder.name], prepared.outfits, catalog.splits, ids, SEED)
    terms = Terms(fair_within="shoot" if folder.name == "mango" else None)
    return Round(0, SEED, prepared.items, *parts, terms), prepared.rules


def work(job: Job, data: Path, runs: Path) -> None:
    (asked, rules), entry = round_of(data / job.data), job.entry()
    run = asked.run(entry, rules.get(entry.name, rules["dbpr"]), None, None)
    run.save(runs / job.name)
    print(f"{job.name}: validation {run.validation}, {run.seconds} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("jobs", nargs="*", default=["*"])
    for flag in ("--again", "--list", "--tables"):
        parser.add_argument(flag, action="store_true")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("goeswith").setLevel(logging.INFO)
    chosen = {job.name: job for name in arguments.jobs for job in jobs() if fnmatch(job.name, name)}
    for name, job in chosen.items():
        if arguments.again or not (arguments.runs / name / RECORD).exists():
            if arguments.list:
                print(name)
            else:
                work(job, arguments.data, arguments.runs)


if __name__ == "__main__":
    main()
