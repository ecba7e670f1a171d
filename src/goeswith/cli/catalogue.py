"""The commands that read a catalogue, learn from it and search it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from goeswith.cli import options
from goeswith.cli.output import money, print_json, print_table, say
from goeswith.cli.printing import Printer
from goeswith.stylist import Stylist, overview
from goeswith.stylist.declarations import parameters_of
from goeswith.stylist.starting import check_writable, model_named
from goeswith.system.terminal import plain

SEARCH_RESULTS = 20


def train_arguments(parser: ArgumentParser) -> None:
    options.declare(parser, "train", without=["edits_from"])
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="The store to write."
    )


def train(arguments: Namespace) -> None:
    check_writable(arguments.out)
    given = options.given(arguments, "train")
    if "model" in given:
        given["model"] = model_named(given["model"])
    _save(Stylist.train(**given, edits_from=arguments.out), arguments.out, "Trained on", arguments)


def update_arguments(parser: ArgumentParser) -> None:
    options.store(parser)
    options.declare(parser, "update")


def update(arguments: Namespace) -> None:
    stylist = Stylist.load(arguments.store)
    done = stylist.update(**options.given(arguments, "update"))
    said = f"Added {len(done.added)}, dropped {len(done.dropped)}; now"
    _save(stylist, arguments.store, said, arguments)


def retrain_arguments(parser: ArgumentParser) -> None:
    options.store(parser)
    options.declare(parser, "retrain")


def retrain(arguments: Namespace) -> None:
    stylist = Stylist.load(arguments.store)
    stylist.retrain(**options.given(arguments, "retrain"))
    _save(stylist, arguments.store, "Retrained on", arguments)


def search_arguments(parser: ArgumentParser) -> None:
    options.store(parser)
    parser.add_argument("words", nargs="+", metavar="WORD")
    parser.add_argument("-k", type=int, default=SEARCH_RESULTS, metavar="N", help="How many.")
    options.declare(parser, "search", without=["words", "k"])


def search(arguments: Namespace) -> None:
    stylist, words = Stylist.load(arguments.store), " ".join(arguments.words)
    found = stylist.search(words, **options.given(arguments, "search", without=["words"]))
    Printer(stylist, arguments).show(found)


def items_arguments(parser: ArgumentParser) -> None:
    for own in parameters_of(Stylist.train):
        if own.name in ("catalog", "columns", "vocabulary"):
            options.add(parser, own)
    parser.add_argument("--problems", action="store_true", help="List what was wrong instead.")


def items(arguments: Namespace) -> None:
    columns = dict(arguments.columns or ())
    frame, summary, problems = overview.as_read(arguments.catalog, columns, arguments.vocabulary)
    if arguments.json:
        print_json(problems if arguments.problems else frame.to_dicts())
        return
    if arguments.problems:
        print("\n".join(map(plain, problems)) or "There are no problems.")
        return
    header = [
        "id",
        "slot",
        "slot from",
        "world",
        "wearer",
        "wearer from",
        "price",
        "status",
        "title",
    ]
    print_table(header, list(map(_item_row, frame.iter_rows(named=True))))
    say(f"{summary.items:,} items.")
    for name in ("slots", "wearers", "fits", "worlds"):
        if counts := getattr(summary, name):
            say(f"{name.title()}: {_counted(counts)}.")
    for concern in summary.concerns:
        ids = ", ".join(concern.ids) + ", ..." * (concern.count > len(concern.ids))
        say(f"To check: {concern.count:,} {concern.text} ({ids}).")


def _save(stylist: Stylist, folder: Path, done: str, arguments: Namespace) -> None:
    stylist.save(folder)
    slots, outfits = overview.census(stylist)
    size = sum(slots.values())
    if arguments.json:
        print_json(
            {"store": str(folder), "items": size, "outfits": outfits, "problems": stylist.problems}
        )
    known = f"{size:,} items ({_counted(slots)}) and {outfits:,} outfits or orders"
    say(f"{done} {known}, in {folder}.")


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _item_row(item: dict[str, Any]) -> list[Any]:
    usual = item["fits_from"] is None or item["fits"] == ["regular"]
    body = "child" * (item["age"] == "child") if usual else "/".join(item["fits"])
    wearer = " ".join(filter(None, [item["gender"], body]))
    flags = {
        "hidden": item["hidden"],
        "unpublished": not item["published"],
        "sold out": not item["in_stock"],
    }
    status = ", ".join(name for name, raised in flags.items() if raised)
    known = [item[name] for name in ("id", "slot", "slot_from")]
    world = None if item["world"] == "day" else item["world"]
    sources = [item["gender_from"], item["age_from"], None if usual else item["fits_from"]]
    decided = ", ".join(dict.fromkeys(filter(None, sources)))
    return [*known, world, wearer, decided, money(item["price"]), status, item["title"]]
