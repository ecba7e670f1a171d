"""The commands that read a catalogue or write a store."""

from argparse import Namespace
from collections import Counter
from typing import Any

from goeswith.cli.output import money, print_json, print_table, say
from goeswith.errors import GoeswithError
from goeswith.features.encoders.spec import DEFAULT_ENCODER
from goeswith.pipeline.preparing import preview
from goeswith.store.folder import Store
from goeswith.stylist import Stylist
from goeswith.system.terminal import plain


def items(arguments: Namespace) -> None:
    if Store(arguments.catalog).exists():
        stylist = Stylist.load(arguments.catalog)
        table, problems = stylist.items, stylist.problems
    else:
        table, problems = preview(arguments.catalog, dict(arguments.column), arguments.vocabulary)
    if arguments.json:
        print_json(problems if arguments.problems else table.to_dicts())
    elif arguments.problems:
        print("\n".join(map(plain, problems)) or "There were no problems.")
    else:
        header = ["id", "slot", "slot from", "wearer", "wearer from", "price", "status", "title"]
        print_table(header, [_item_row(item) for item in table.iter_rows(named=True)])
        say(_census(table["slot"].to_list()) + ".")


def train(arguments: Namespace) -> None:
    Store(arguments.out).check_writable()
    stylist = Stylist.train(
        arguments.catalog,
        arguments.outfits,
        model=arguments.model,
        sketches=not arguments.no_sketches,
        edits_from=arguments.out,
        **learning_options(arguments),
    )
    _save(stylist, arguments.out, "Trained on", arguments)


def update(arguments: Namespace) -> None:
    stylist = Stylist.load(arguments.store)
    before = set(stylist.state.index.ids)
    stylist.update(
        arguments.catalog,
        allow_drop=arguments.allow_drop,
        refresh_photos=arguments.refresh_photos,
        device=arguments.device,
        ray=arguments.ray,
    )
    now = set(stylist.state.index.ids)
    _save(
        stylist,
        arguments.store,
        f"Added {len(now - before)}, dropped {len(before - now)}; now",
        arguments,
    )


def retrain(arguments: Namespace) -> None:
    stylist = Stylist.load(arguments.store)
    stylist.retrain(
        arguments.outfits,
        rules=arguments.rules,
        sketches=arguments.sketches,
        device=arguments.device,
        settings=dict(arguments.set),
    )
    _save(stylist, arguments.store, "Retrained on", arguments)


def edit(arguments: Namespace) -> None:
    names = ("slot", "gender", "age", "title", "color", "hidden")
    fields = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if not fields:
        raise GoeswithError("There is nothing to change: give an option such as --slot or --hide.")
    stylist = Stylist.load(arguments.store)
    stylist.edit(arguments.id, **fields)
    if arguments.json:
        print_json(stylist.item(arguments.id))
    say(f"Changed {arguments.id}.")


def learning_options(arguments: Namespace) -> dict[str, Any]:
    """What `train` and `evaluate` pass on alike."""
    return {
        "seed": arguments.seed,
        "rules": arguments.rules,
        "settings": dict(arguments.set),
        "columns": dict(arguments.column),
        "vocabulary": arguments.vocabulary,
        "encoder": arguments.encoder or DEFAULT_ENCODER,
        "device": arguments.device,
        "ray": arguments.ray,
    }


def _save(stylist: Stylist, folder: Any, done: str, arguments: Namespace) -> None:
    stylist.save(folder)
    index = stylist.state.index
    outfits = index.known_outfits["outfit"].n_unique()
    if arguments.json:
        print_json(
            {
                "store": str(folder),
                "items": len(index.items),
                "outfits": outfits,
                "problems": stylist.problems,
            }
        )
    say(f"{done} {_census(index.frame['slot'].to_list())} and {outfits:,} outfits, in {folder}.")


def _census(slots: list[str]) -> str:
    counts = ", ".join(f"{count:,} {slot}" for slot, count in Counter(slots).items())
    return f"{len(slots):,} items ({counts})"


def _item_row(item: dict[str, Any]) -> list[Any]:
    wearer = " ".join(filter(None, [item["gender"], "child" * (item["age"] == "child")]))
    flags = {
        "hidden": item["hidden"],
        "unpublished": not item["published"],
        "sold out": not item["in_stock"],
    }
    status = ", ".join(name for name, raised in flags.items() if raised)
    known = [item[name] for name in ("id", "slot", "slot_from")]
    return [*known, wearer, item["gender_from"], money(item["price"]), status, item["title"]]
