"""The commands that record, and take back, what people decide."""

from argparse import Namespace
from typing import Any

from goeswith.catalog.fields import EDITABLE
from goeswith.cli.output import print_json, say
from goeswith.pipeline.editing import Change
from goeswith.stylist import Stylist


def add(arguments: Namespace) -> None:
    stylist = Stylist.load(arguments.store)
    _report(stylist, stylist.add(arguments.id, **_fields(arguments)), "Added", arguments)


def edit(arguments: Namespace) -> None:
    stylist = Stylist.load(arguments.store)
    change = stylist.edit(arguments.id, **_fields(arguments))
    _report(stylist, change, f"Changed {', '.join(change.fields)} of", arguments)


def reset(arguments: Namespace) -> None:
    stylist = Stylist.load(arguments.store)
    change = stylist.reset(arguments.id, arguments.field)
    _report(stylist, change, f"Reset {', '.join(change.fields)} of", arguments)


def remove(arguments: Namespace) -> None:
    stylist = Stylist.load(arguments.store)
    _report(stylist, stylist.remove(arguments.id), "Removed", arguments)


def save_outfit(arguments: Namespace) -> None:
    Stylist.load(arguments.store).save_outfit(arguments.ids)
    _report_outfit("Saved", arguments)


def forget_outfit(arguments: Namespace) -> None:
    Stylist.load(arguments.store).forget_outfit(arguments.ids)
    _report_outfit("Forgot", arguments)


def _fields(arguments: Namespace) -> dict[str, Any]:
    given = {field.name: getattr(arguments, field.name) for field in EDITABLE}
    fields = {name: None if v == "" else v for name, v in given.items() if v is not None}
    return fields | {"photo": arguments.photo}


def _report(stylist: Stylist, change: Change, done: str, arguments: Namespace) -> None:
    """With --json, the first item as it is now, if it is there, and the change."""
    if arguments.json:
        shown = [item for item in change.ids[:1] if len(stylist.state.index.named(item))]
        print_json((stylist.item(shown[0]) if shown else {}) | change.to_dict())
    say(f"{done} {', '.join(change.ids)}." if change.ids else f"{arguments.id} has no such edit.")


def _report_outfit(done: str, arguments: Namespace) -> None:
    if arguments.json:
        print_json({"items": arguments.ids})
    say(f"{done} the outfit of {', '.join(arguments.ids)}.")
