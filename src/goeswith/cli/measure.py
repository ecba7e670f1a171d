"""The commands that measure rules and models."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from goeswith.cli import options
from goeswith.cli.output import print_json, print_table, say
from goeswith.errors import GoeswithError
from goeswith.stylist import Stylist
from goeswith.stylist.terms import DEFAULT_MODEL, MODELS, RuleStatistics, to_toml
from goeswith.system.files import write_file

ONLY_FOR_TRAINING = ("model", "edits_from", "fresh", "allow_drop")  # `evaluate` takes the rest
ASSIGNMENTS: dict[str, Any] = {"type": options.assignment, "action": "append", "default": []}


def rules_arguments(own: ArgumentParser) -> None:
    options.store(own)
    own.add_argument(
        "--mine", type=int, nargs="?", const=20, metavar="N", help="find N new rules (default: 20)"
    )
    own.add_argument("--out", type=Path, metavar="FILE.toml", help="write the rules as TOML")


def rules(arguments: Namespace) -> None:
    if arguments.out and arguments.out.exists():
        raise GoeswithError(
            f"{arguments.out} exists and may hold your own rules: choose a new name."
        )
    stylist = Stylist.load(arguments.store)
    found = stylist.rules() if arguments.mine is None else stylist.mine_rules(arguments.mine)
    if arguments.json:
        print_json([asdict(e) | e.rule.to_json() | {"rule": e.rule.name} for e in found])
    else:
        header = ["rule", "effect", "from", "support", "lift", "fires", "right"]
        print_table(
            header, [[e.rule.name, e.rule.effect, e.rule.origin, *_figures(e)] for e in found]
        )
    if arguments.out:
        noted = ((e.rule, "support {}, lift {}".format(*_figures(e))) for e in found)
        write_file(arguments.out, to_toml(noted, keep_stored=arguments.mine is not None).encode())
        say(f"Wrote {arguments.out}. Give it to `goeswith retrain` as --rules.")


def evaluate_arguments(own: ArgumentParser) -> None:
    options.declare(own, "train", without=ONLY_FOR_TRAINING)
    own.add_argument(
        "--model",
        action="append",
        metavar="NAME",
        help="a name, package.module:Class, `all` or `none`; repeatable",
    )
    own.add_argument(
        "--scores",
        metavar="NAME=FILE",
        help="also mark scores that were made elsewhere",
        **ASSIGNMENTS,
    )
    own.add_argument(
        "--images",
        metavar="NAME=FILE",
        help="also measure partners that were drawn elsewhere",
        **ASSIGNMENTS,
    )
    own.add_argument(
        "--train-share", type=float, default=1.0, metavar="X", help="train on this share alone"
    )
    own.add_argument(
        "--split",
        help="random (80/10/10), other shares, own, new-arrivals, a file, or Polyvore's disjoint",
    )
    own.add_argument(
        "--seeds", type=int, default=1, metavar="N", help="run so many, from --seed up"
    )
    own.add_argument("--folds", type=int, default=1, metavar="N", help="test on each part in turn")
    own.add_argument("--ties", default="half", help="half, or lose as in the MGCM paper")
    own.add_argument("--pair-only", action="store_true", help="train on the two --slots alone")
    own.add_argument(
        "--tune", metavar="NAME=A,B,C", help="choose among these on validation pairs", **ASSIGNMENTS
    )
    own.add_argument(
        "--out", type=Path, metavar="DIR", help="keep questions, scores and stores, and resume"
    )
    own.add_argument("--no-stores", action="store_true", help="leave the models out of --out")
    own.add_argument("--within", metavar="COLUMN", help="negatives share this column's value")
    own.add_argument(
        "--fair-within",
        metavar="COLUMN",
        help="the same, for fair_auc, fitb and echo alone, or none (default: a shoot that leaks)",
    )
    own.add_argument("--slots", nargs=2, default=["top", "bottom"], metavar=("QUERY", "PARTNER"))
    own.add_argument(
        "-k", type=int, default=10, metavar="N", help="of recall@k and ndcg@k (default: 10)"
    )
    own.add_argument(
        "--sweep", type=options.assignment, metavar="NAME=A,B,C", help="try each value of a setting"
    )
    own.add_argument("--rule-effects", action="store_true", help="report each rule's effect")
    own.add_argument("--report", type=Path, metavar="FILE.html")
    own.add_argument("--tables", type=Path, metavar="DIR", help="write them as LaTeX and CSV")
    own.add_argument("--figures", type=Path, metavar="DIR", help="write them as PDF")
    own.add_argument(
        "--sketches",
        type=int,
        metavar="N",
        help="draw and measure so many partners (default: 100 with --report or --figures)",
    )
    own.add_argument(
        "--no-sketches", action="store_const", const=0, dest="sketches", help="draw none"
    )


def evaluate(arguments: Namespace) -> None:
    from goeswith.evaluation.experiment import evaluate as run
    from goeswith.evaluation.page import need_charts

    if arguments.figures:
        need_charts()  # before the training, not after it
    pictured = bool(arguments.report or arguments.figures)
    groups = {"all": list(MODELS), "none": []}
    named = arguments.model or [DEFAULT_MODEL]
    report = run(
        arguments.catalog if len(arguments.catalog) > 1 else arguments.catalog[0],
        models=[model for name in named for model in groups.get(name, [name])],
        scores=dict(arguments.scores),
        images=dict(arguments.images),
        train_share=arguments.train_share,
        stores=not arguments.no_stores,
        seeds=arguments.seeds,
        folds=arguments.folds,
        ties=arguments.ties,
        pair_only=arguments.pair_only,
        tune={name: values.split(",") for name, values in arguments.tune},
        out=arguments.out,
        split=arguments.split,
        within=arguments.within,
        fair_within=arguments.fair_within,
        k=arguments.k,
        slots=tuple(arguments.slots),
        sweep=arguments.sweep and (arguments.sweep[0], arguments.sweep[1].split(",")),
        rule_effects=arguments.rule_effects,
        sketches=pictured if arguments.sketches is None else arguments.sketches,
        **options.given(arguments, "train", without=["catalog", *ONLY_FOR_TRAINING]),
    )
    if arguments.json:
        print_json(report.to_json())
    else:
        print(report)
    for what, path, write in (
        ("report", arguments.report, report.write_html),
        ("tables", arguments.tables, report.write_tables),
        ("figures", arguments.figures, report.write_figures),
    ):
        if path:
            write(path)
            say(f"Wrote the {what} to {path}.")


def _figures(evidence: RuleStatistics) -> list[str]:
    lift = "-" if evidence.lift is None else f"{evidence.lift:.2f}"
    right = "-" if evidence.right is None else f"{evidence.right:.0%}"
    return [str(evidence.support), lift, f"{evidence.fires:.1%}", right]
