"""Regenerate the papers' tables: python benchmarks/papers.py MANGO FASHIONVC [MODEL...]

Each result is written to docs/results/papers.json as it arrives, and the tables in docs/papers.md
are rewritten from that file. Naming models reruns only those; `--tables` reruns none.
"""

import argparse
from pathlib import Path

from records import Records, fill, markdown

from goeswith import evaluate
from goeswith.models.registry import MODELS

GENERATIVE = [
    "mgcm", "mgcm-v", "mgcm-t", "mgcm-no-pixel", "mgcm-no-template", "pix2pix-cm", "cyclegan-cm",
    "farm",
]  # fmt: skip
BUDGET = {"width": 32, "epochs": 12}
ON_TEXT = [
    "mgcm-plus", "pop", "rand", "exibr", "ibr-vc", "bpr-dae", "dbpr", "akd-dbpr-p", "akd-dbpr-q",
    "mgcm-t",
]  # fmt: skip
# As published, on FashionVC with its photos: AUC and MRR, or AUC alone.
MGCM = {
    "pop": (0.4364, 0.1989), "bi-lstm": (0.5464, 0.3299), "ibr": (0.6189, 0.4391),
    "ibr-vc": (0.6807, 0.4548), "bpr-dae": (0.7826, 0.6214), "farm": (0.5842, 0.3710),
    "cyclegan-cm": (0.8292, 0.6884), "pix2pix-cm": (0.8341, 0.6932), "mgcm": (0.8724, 0.7293),
    "mgcm-v": (0.8160, 0.6759), "mgcm-t": (0.6578, 0.5933), "mgcm-no-pixel": (0.8173, 0.6681),
    "mgcm-no-template": (0.7615, 0.6546),
}  # fmt: skip
CHAPTER = {
    "pop": (0.4206,), "rand": (0.5094,), "ibr": (0.6075,), "exibr": (0.7033,),
    "bpr-dae": (0.7616,), "dbpr": (0.7704,), "akd-dbpr-p": (0.7843,), "akd-dbpr-q": (0.7852,),
}  # fmt: skip
TABLES = {
    "table-1": (MGCM, [*list(MGCM)[:9], "mgcm-plus"]),
    "table-2": (MGCM, ["mgcm-v", "mgcm-t", "mgcm"]),
    "table-3": (MGCM, ["mgcm-no-pixel", "mgcm-no-template", "mgcm"]),
    "table-4.2": (CHAPTER, [*CHAPTER, "mgcm-plus"]),
    "blind": ({}, ["popularity", "count table", "backdrop colour"]),
}
COLUMNS = [
    ("Mango", "auc"), ("Mango", "mrr"), ("Mango", "fair_auc"), ("FashionVC text", "auc"),
    ("FashionVC text", "mrr"),
]  # fmt: skip


def measure(records: Records, name: str, folder: Path, model: str) -> None:
    settings = BUDGET if model in GENERATIVE else {}
    shoots = "shoot" if (folder / "shoots.csv").exists() else None
    report = evaluate(folder, models=[model], settings=settings, fair_within=shoots)
    for result in report.to_json()["results"]:
        records.put(name, result["model"], {**result, "setup": report.setup})
    print(name, model, report[model].figures["auc"], report[model].seconds, flush=True)


def table(records: Records, published: dict, models: list[str]) -> str:
    def cell(name: str, model: str, metric: str) -> str:
        figure = records.get(name, model).get("figures", {}).get(metric)
        return f"{figure['value']:.3f}" if figure else ""

    rows = [
        [
            f"`{model}`",
            " / ".join(f"{value:.3f}" for value in published.get(model, ())),
            *(cell(name, model, metric) for name, metric in COLUMNS),
        ]
        for model in models
    ]
    header = ["model", "published", *(f"{name} {metric}" for name, metric in COLUMNS)]
    return markdown(header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mango", type=Path)
    parser.add_argument("fashionvc", type=Path)
    parser.add_argument("models", nargs="*", default=list(MODELS))
    parser.add_argument("--tables", action="store_true")
    arguments, records = parser.parse_args(), Records("papers")
    for model in [] if arguments.tables else arguments.models:
        measure(records, "Mango", arguments.mango, model)
        if model in ON_TEXT:
            measure(records, "FashionVC text", arguments.fashionvc, model)
    fill("papers.md", {name: table(records, *spec) for name, spec in TABLES.items()})


if __name__ == "__main__":
    main()
