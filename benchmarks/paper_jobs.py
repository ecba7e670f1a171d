"""The runs behind the papers' tables: their terms, their order, and doing one."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from goeswith.evaluation import splits
from goeswith.evaluation.entries import Entry
from goeswith.evaluation.rounds import Round, Terms
from goeswith.evaluation.runs import Run
from goeswith.features.photos import PhotoOptions, Photos
from goeswith.pipeline.preparing import Inputs, prepare
from goeswith.sources.catalogs import read_catalog

SEED, MAX_EPOCHS = 0, 100
SPLITS = {"mango": "44/8/48", "fashionvc": "own"}
PATIENCE = {"mango": 4, "fashionvc": 2}  # FashionVC's epochs are eight times as long
RATES, LOW_RATES, PIXEL_RATES = (1e-3, 3e-3, 3e-4), (1e-3, 3e-4, 1e-4), (6e-4, 2e-3, 2e-4)
DELICATE = ["dbpr", "akd-dbpr-q", "akd-dbpr-p", "bpr-dae", "bi-lstm", "outfit-transformer"]
ON_TEXT = [
    "dbpr", "akd-dbpr-q", "akd-dbpr-p", "bpr-dae", "exibr", "ibr-vc", "mgcm-t", "type-aware",
    "outfit-transformer",
]  # fmt: skip
ON_FEATURES = [*ON_TEXT, "ibr", "bi-lstm"]
CENTRAL = ["mgcm", "mgcm-no-template"]
DRAWING = ["mgcm-no-pixel", "mgcm-v", "farm", "pix2pix-cm", "cyclegan-cm"]
HALF = [f"{model}, half width" for model in ("mgcm", *DRAWING)]
PAIR_ONLY = "tops and bottoms alone"
CHANGES = {
    "half width": {"width": 32},
    "no prior": {"prior": False},
    "no styling": dict.fromkeys(["prior", "attributes", "colours", "sets", "echo"], False),
    PAIR_ONLY: {},
}
ON_ANY = ["mgcm-plus", "mgcm-plus, no prior", "mgcm-plus, no styling"]
ON_PAIRS = [f"{row}, {PAIR_ONLY}" for row in ON_ANY]  # FashionVC has no other slots
DEFAULTS = ON_ANY + ON_PAIRS


@dataclass(frozen=True)
class Job:
    data: str
    row: str  # a model, then any of `CHANGES`
    rate: float | None = None

    @property
    def name(self) -> str:
        return f"{self.data}/{self.row}/{self.rate or 'default'}"

    def run(self, data: Path) -> Run:
        model, *changes = self.row.split(", ")
        settings = {name: value for change in changes for name, value in CHANGES[change].items()}
        if self.rate:
            settings |= {"epochs": MAX_EPOCHS, "patience": PATIENCE[self.data]}
            settings |= {"learning_rate": self.rate}
        entry = replace(Entry.of(model).changed(settings), pair_only=PAIR_ONLY in changes)
        asked, rules = round_of(data / self.data)
        return asked.run(entry, rules.get(model, rules["dbpr"]), None, None)


def jobs() -> list[Job]:
    """In order of their worth for their cost."""

    def at(data: str, rows: list[str], rates: tuple = (None,)) -> list[Job]:
        grids = {row: LOW_RATES if rates is RATES and row in DELICATE else rates for row in rows}
        return [Job(data, row, grids[row][n]) for n in range(len(rates)) for row in rows]

    return [
        *at("mango", [*DEFAULTS, "pop", "rand"]),
        *at("fashionvc", [*ON_ANY, "pop", "rand"]),
        *at("mango", ON_FEATURES, RATES),
        *at("mango", CENTRAL + HALF, PIXEL_RATES[:1]),
        *at("fashionvc", ON_TEXT, RATES),
        *at("mango", CENTRAL + HALF, PIXEL_RATES[1:]),
        *at("mango", [*DRAWING, "mgcm-mrr"], PIXEL_RATES),
    ]


@cache
def round_of(folder: Path) -> tuple[Round, dict]:
    """The data set's one round, and the rules of the default model and of the published ones."""
    catalog = read_catalog(folder)
    prepared = prepare(Inputs(catalog), ["mgcm-plus", "dbpr"], Photos(), PhotoOptions())
    ids = prepared.items.frame["id"].to_list()
    parts = splits.divide(SPLITS[folder.name], prepared.outfits, catalog.splits, ids, SEED)
    terms = Terms(fair_within="shoot" if folder.name == "mango" else None)
    return Round(0, SEED, prepared.items, *parts, terms), prepared.rules
