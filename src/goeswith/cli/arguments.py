"""The commands and their options. Nothing heavy is imported here, so `--help` is instant."""

import argparse
import math
import re
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from goeswith.catalog.fields import EDITABLE

Parser = argparse.ArgumentParser
SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


class _Parser(Parser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}: see `{self.prog} --help`.\n")


def parser() -> Parser:
    root = _Parser(prog="goeswith", description="What goes with this garment?")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str, *, store: bool = True) -> Parser:
        own = commands.add_parser(name, help=summary, description=summary)
        own.set_defaults(module=module)
        if store:
            own.add_argument("store", type=Path, metavar="DIR", help="a trained store")
        own.add_argument("--json", action="store_true", help="print JSON alone on stdout")
        own.add_argument("-v", "--verbose", action="store_true", help="print every epoch")
        return own

    _demo(command("demo", "serve", "draw a sample shop, train on it and serve it", store=False))
    _items(
        command("items", "show", "list every item as it was read; downloads no photo", store=False)
    )
    _train(command("train", "manage", "learn from a catalogue and write a store", store=False))
    _update(command("update", "manage", "take the catalogue as it is now, without a refit"))
    _retrain(command("retrain", "manage", "refit on what the store holds, saved outfits included"))
    _sync(command("sync", "shop", "read the store's source again, and refit if much has changed"))
    _publish(command("publish", "shop", "write the links that changed to Shopify or WooCommerce"))
    _report(command("report", "shop", "show the widget's rates, and its lift against the holdout"))
    _match(command("match", "recommend", "rank what goes with an item, a photo or a title"))
    _similar(command("similar", "recommend", "find substitutes for an item or a photo"))
    _sketch(command("sketch", "recommend", "draw the ideal partner"))
    _complete(command("complete", "recommend", "build whole looks, around some items or for a day"))
    _rate(command("rate", "recommend", "rate an outfit and find its weakest piece"))
    _export(command("export", "recommend", "write every item's partners to a file"))
    _garments(command("find-garments", "show", "list the garments in a photo", store=False))
    _scores(command("scores", "recommend", "score some queries against some candidates"))
    _fields(command("add", "edit", "add an item by hand"))
    _fields(command("edit", "edit", "correct, hide or show an item, or a style's colourways"))
    _reset(command("reset", "edit", "take an item's edits back"))
    _id(command("remove", "edit", "remove an item that was added by hand"))
    _ids(command("save-outfit", "edit", "keep an outfit to learn from"))
    _ids(command("forget-outfit", "edit", "take a saved outfit back"))
    command("edits", "show", "list what was changed by hand")
    command("saved-outfits", "show", "list the saved outfits")
    _id(command("item", "show", "show one item's fields"))
    _thumbnail(command("thumbnail", "show", "write an item's photo to a file"))
    command("problems", "show", "list what was wrong with the files")
    command("history", "show", "list each epoch's losses")
    _rules(command("rules", "measure", "show how well each rule holds, or mine new ones"))
    _evaluate(command("evaluate", "measure", "compare models on held-out outfits", store=False))
    _serve(command("serve", "serve", "start the HTTP API and the studio"))
    return root


def _demo(own: Parser) -> None:
    own.add_argument("--no-serve", action="store_true", help="stop after printing some matches")
    own.add_argument(
        "--out", type=Path, metavar="DIR", help="where the shop goes (default: the cache)"
    )
    _address(own)


def _items(own: Parser) -> None:
    own.add_argument("catalog", metavar="CATALOG|ADDRESS|DIR")
    own.add_argument("--problems", action="store_true", help="list what was wrong instead")
    _reading(own)


def _train(own: Parser) -> None:
    _learning(own)
    own.add_argument("--out", type=Path, required=True, metavar="DIR", help="the store to write")
    own.add_argument("--model", default="mgcm-plus", metavar="NAME", help="default: mgcm-plus")
    own.add_argument(
        "--no-sketches", action="store_true", help="skip what is done only for drawing"
    )


def _update(own: Parser) -> None:
    own.add_argument("catalog", metavar="CATALOG|ADDRESS")
    own.add_argument("--refresh-photos", action="store_true", help="download known links again")
    _sync(own)


def _sync(own: Parser) -> None:
    own.add_argument("--allow-drop", action="store_true", help="even if over half the items go")
    _machines(own)


def _publish(own: Parser) -> None:
    own.add_argument("--dry-run", action="store_true", help="list the changes, and write nothing")
    own.add_argument("--undo", action="store_true", help="take the last run back")
    own.add_argument(
        "--to", metavar="ADDRESS", help="default: the shop that the store was read from"
    )
    _links(own)


def _report(own: Parser) -> None:
    own.add_argument("--days", type=int, default=90, metavar="N", help="how far back (default: 90)")
    own.add_argument("--orders", type=Path, metavar="FILE", help="default: those that sync read")


def _similar(own: Parser) -> None:
    own.add_argument("id", nargs="?", metavar="ID")
    own.add_argument("--photo", type=Path, metavar="FILE", help="look its pieces up in the store")
    own.add_argument("--query-slot", metavar="SLOT", help="only the photo's piece of this slot")
    own.add_argument("-k", type=int, default=10, metavar="N", help="for each piece (default: 10)")
    _filters(own)


def _retrain(own: Parser) -> None:
    _fitting(own)
    own.add_argument("--sketches", action=argparse.BooleanOptionalAction, help="default: as before")
    own.add_argument("--device", help="cpu, cuda or mps (default: the best there is)")


def _id(own: Parser) -> None:
    own.add_argument("id", metavar="ID")


def _ids(own: Parser) -> None:
    own.add_argument("ids", nargs="+", metavar="ID")


def _fields(own: Parser) -> None:
    _id(own)
    own.add_argument("--photo", type=Path, metavar="FILE")
    for field in EDITABLE:
        flag = f"--{field.name.replace('_', '-')}"
        if field.kind is bool:
            own.add_argument(flag, action=argparse.BooleanOptionalAction, help=field.description)
        else:
            summary = ": ".join(filter(None, [field.description, ", ".join(field.choices)]))
            own.add_argument(flag, type=field.kind, help=summary)
    for flag, hidden in (("--hide", True), ("--show", False)):
        summary = "the same as --hidden" if hidden else "the same as --no-hidden"
        own.add_argument(flag, dest="hidden", action="store_const", const=hidden, help=summary)


def _reset(own: Parser) -> None:
    _id(own)
    own.add_argument("field", nargs="?", metavar="FIELD", help="default: all of them")


def _thumbnail(own: Parser) -> None:
    _id(own)
    own.add_argument("--out", type=Path, required=True, metavar="FILE.jpg")


def _scores(own: Parser) -> None:
    own.add_argument(
        "--query",
        nargs="+",
        action="append",
        required=True,
        metavar="ID",
        help="repeatable; several ids are averaged",
    )
    own.add_argument("--candidates", nargs="+", required=True, metavar="ID")


def _match(own: Parser) -> None:
    _query(own)
    own.add_argument(
        "-k", type=int, default=10, metavar="N", help="how many of each slot (default: 10)"
    )
    own.add_argument("--pin", action="append", default=[], metavar="ID", help="put this item first")
    own.add_argument(
        "--diversity", type=float, default=0.0, metavar="0..1", help="trade score for variety"
    )
    own.add_argument(
        "--picture", "--out", type=Path, metavar="FILE.png", help="draw query, sketch and matches"
    )
    _filters(own)


def _sketch(own: Parser) -> None:
    _query(own)
    own.add_argument("--out", type=Path, required=True, metavar="FILE.png")


def _complete(own: Parser) -> None:
    own.add_argument("ids", nargs="*", metavar="ID", help="pieces that every look holds")
    own.add_argument("--temperature", type=float, metavar="CELSIUS", help="the day's")
    own.add_argument("--occasion", help="such as everyday, work, evening, sport or beach")
    own.add_argument("-k", type=int, default=3, metavar="N", help="how many looks (default: 3)")
    own.add_argument("--budget", type=float, help="for the whole look")
    own.add_argument(
        "--extras", nargs="*", metavar="SLOT", help="of shoes, bag, accessory, outerwear"
    )
    own.add_argument("--picture", type=Path, metavar="FILE.png", help="draw the looks")
    _filters(own)


def _garments(own: Parser) -> None:
    own.add_argument("photo", type=Path, metavar="PHOTO")
    own.add_argument("--slot", help="only the garment of this slot")


def _rate(own: Parser) -> None:
    own.add_argument("ids", nargs="*", metavar="ID")
    own.add_argument(
        "--photo",
        type=Path,
        action="append",
        metavar="FILE",
        help="a whole outfit, or repeated, one piece each",
    )
    _filters(own)


def _export(own: Parser) -> None:
    own.add_argument(
        "--format", help="csv, jsonl, parquet, shopify or woocommerce (default: by --out)"
    )
    own.add_argument("--out", type=Path, required=True, metavar="FILE")
    _links(own)


def _links(own: Parser) -> None:
    own.add_argument("-k", type=int, default=10, metavar="N", help="partners an item (default: 10)")
    own.add_argument("--slot", action="append", help="only partners of this slot")
    _spread(own)
    own.add_argument("--replace-links", action="store_true", help="drop the merchant's own links")
    _filters(own)


def _spread(own: Parser) -> None:
    own.add_argument(
        "--spread", type=_amount, default=0.5, help="0 gives plain score order (default: 0.5)"
    )


def _rules(own: Parser) -> None:
    own.add_argument(
        "--mine", type=int, nargs="?", const=20, metavar="N", help="find N new rules (default: 20)"
    )
    own.add_argument("--out", type=Path, metavar="FILE.toml", help="write the rules as TOML")


def _evaluate(own: Parser) -> None:
    _learning(own)
    own.add_argument("--model", action="append", metavar="NAME", help="repeatable, or `all`")
    own.add_argument("--split", help="random (80/10/10), own or new-arrivals")
    own.add_argument("--within", metavar="COLUMN", help="negatives share this column's value")
    own.add_argument(
        "--fair-within", metavar="COLUMN", help="the same, for fair_auc and fitb alone"
    )
    own.add_argument("--slots", nargs=2, default=["top", "bottom"], metavar=("QUERY", "PARTNER"))
    own.add_argument("-k", type=int, default=10, metavar="N", help="of recall@k (default: 10)")
    own.add_argument(
        "--sweep", type=_assignment, metavar="NAME=A,B,C", help="try each value of a setting"
    )
    own.add_argument("--rule-effects", action="store_true", help="report each rule's effect")
    own.add_argument("--report", type=Path, metavar="FILE.html")
    own.add_argument("--no-sketches", action="store_true", help="leave templates out of the report")


def _serve(own: Parser) -> None:
    _address(own)
    own.add_argument(
        "--allow-origin",
        action="append",
        default=[],
        metavar="URL",
        help="a site that may call the API",
    )
    own.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a name that the server is reached by",
    )
    own.add_argument(
        "--public-column",
        action="append",
        default=[],
        metavar="NAME",
        help="one more column to show and filter on",
    )
    own.add_argument("--no-access-log", action="store_true")
    own.add_argument(
        "--sync-every",
        type=_duration,
        metavar="TIME",
        help="read the source again, as in 10m or 1h",
    )
    own.add_argument(
        "--holdout",
        type=_share,
        default=0.0,
        metavar="SHARE",
        help="of visitors, to whom the widget shows nothing, as in 0.1 (default: 0)",
    )
    _spread(own)


def _address(own: Parser) -> None:
    own.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    own.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes a free one")


def _query(own: Parser) -> None:
    own.add_argument("ids", nargs="*", metavar="ID")
    own.add_argument(
        "--photo", type=Path, metavar="FILE", help="a garment that is not in the store"
    )
    own.add_argument("--title", metavar="TEXT", help="its title")
    own.add_argument("--query-slot", metavar="SLOT", help="its slot (default: from title or photo)")
    own.add_argument("--slot", help="the slot wanted")


def _filters(own: Parser) -> None:
    own.add_argument("--exclude", action="append", default=[], metavar="ID")
    own.add_argument("--min-price", type=float)
    own.add_argument("--max-price", type=float)
    own.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="CONDITION",
        help="such as brand=Acme, 'tags!=sale' or 'margin>0.4'; repeatable",
    )
    own.add_argument(
        "--size",
        action="append",
        default=[],
        help="only what is in stock in it, such as M or shoes=38",
    )
    own.add_argument("--sold-out", action="store_true", help="recommend what is out of stock too")


def _reading(own: Parser) -> None:
    _assignments(own, "--column", "OURS=YOURS", "map a column, as in id=Ref")
    own.add_argument(
        "--vocabulary", type=Path, metavar="FILE.toml", help="more words for garments and colours"
    )


def _fitting(own: Parser) -> None:
    own.add_argument(
        "--outfits", type=Path, metavar="FILE", help="known outfits, orders or a shop's links"
    )
    own.add_argument(
        "--rules", type=Path, action="append", metavar="FILE.toml", help="your style rules"
    )
    _assignments(own, "--set", "NAME=VALUE", "a setting of the model, as in alpha=0.6")


def _learning(own: Parser) -> None:
    own.add_argument(
        "catalog",
        metavar="CATALOG",
        help="a table, an export, a folder, or a shop's or feed's address",
    )
    _fitting(own)
    _reading(own)
    _machines(own)
    own.add_argument("--seed", type=int, default=0)
    own.add_argument(
        "--encoder", metavar="NAME|DIR", help="a DINOv2 model on the hub or in a folder"
    )


def _machines(own: Parser) -> None:
    own.add_argument("--device", help="cpu, cuda or mps (default: the best there is)")
    own.add_argument("--ray", metavar="ADDRESS", help="fetch and encode photos on a Ray cluster")


def _assignments(own: Parser, flag: str, form: str, summary: str) -> None:
    own.add_argument(
        flag, type=_assignment, action="append", default=[], metavar=form, help=summary
    )


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name.strip(), value.strip()


def _duration(text: str) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?)([smhd])", text.strip().lower())
    if not found or not float(found[1]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 30s, 10m or 2h")
    return float(found[1]) * SECONDS[found[2]]


def _amount(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 up")


def _share(text: str) -> float:
    share = _amount(text[:-1]) / 100 if text.endswith("%") else _amount(text)
    if share > 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share such as 0.1 or 10%")
    return share
