"""The commands that start the server."""

import math
import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from goeswith.cli import options
from goeswith.cli.output import print_json, say
from goeswith.cli.printing import Printer
from goeswith.errors import GoeswithError
from goeswith.stylist import Stylist
from goeswith.stylist.starting import check_exists, check_writable, devices_file, is_store
from goeswith.system.files import cache_folder, drafts_of, write_file

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
DEMO_MARK = "README.txt"
DEMO_NOTE = "goeswith's sample shop. Every garment is drawn by code, and the taste is planted.\n"


def serve_arguments(own: ArgumentParser) -> None:
    options.store(own)
    _address(own)
    own.add_argument(
        "--allow-origin",
        action="append",
        default=[],
        metavar="URL",
        help="a site that may call the API",
    )
    _allow_host(own)
    own.add_argument(
        "--public-column",
        action="append",
        default=[],
        metavar="NAME",
        help="one more column to show and filter on",
    )
    own.add_argument(
        "--allow-fetch",
        action="store_true",
        help="let whoever has the token have an address, or an export's photo links, read",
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
    own.add_argument("--spread", type=_amount, default=0.5, help="as for `page` (default: 0.5)")
    own.add_argument(
        "--workers",
        type=_count,
        default=1,
        metavar="N",
        help="processes that answer, at most one for each core (default: 1)",
    )


def serve(arguments: Namespace) -> None:
    check_exists(arguments.store)
    _serve(
        arguments.store,
        arguments,
        origins=tuple(arguments.allow_origin),
        hosts=tuple(arguments.allow_host),
        public_columns=tuple(arguments.public_column),
        access_log=not arguments.no_access_log,
        allow_fetch=arguments.allow_fetch,
        holdout=arguments.holdout,
        spread=arguments.spread,
        sync_seconds=arguments.sync_every,
        workers=arguments.workers,
    )


def studio_arguments(own: ArgumentParser) -> None:
    own.add_argument("store", type=Path, metavar="DIR", help="a store, or where to make one")
    own.add_argument(
        "--phone",
        action="store_true",
        help="let paired phones on this network in, and show the QR code that pairs one",
    )
    own.add_argument(
        "--encoder", metavar="NAME", help="as for `train`, for a new wardrobe (default: siglip2)"
    )
    _allow_host(own)
    _address(own)


def studio(arguments: Namespace) -> None:
    check_writable(folder := arguments.store)
    if not is_store(folder):
        say(f"There is no store in {folder.absolute()} yet, so the studio offers to make one.")
    if arguments.phone and not (arguments.host or arguments.allow_host):
        arguments.host = "0.0.0.0"  # noqa: S104 (with a name, a proxy on this machine lets them in)
    hosts = tuple(arguments.allow_host)
    _serve(folder, arguments, phone=arguments.phone, hosts=hosts, access_log=arguments.verbose)


def demo_arguments(own: ArgumentParser) -> None:
    own.add_argument("--no-serve", action="store_true", help="stop after printing some matches")
    own.add_argument(
        "--out", type=Path, metavar="DIR", help="where the shop goes (default: the cache)"
    )
    _address(own)


def demo(arguments: Namespace) -> None:
    from goeswith.sample.shop import draw_shop

    folder = arguments.out or cache_folder() / "demo"
    mark, shop = folder / DEMO_MARK, folder / "store"
    ours = mark.is_file() and mark.read_bytes() == DEMO_NOTE.encode()
    if not ours and folder.exists() and set(folder.iterdir()) - set(drafts_of(mark)):
        raise GoeswithError(f"{folder} already holds other files: choose a new folder.")
    if not is_store(shop):
        say("Drawing a sample shop. Its garments are drawn by code, and its taste is planted.")
        # The mark comes first, so that a run that is cut short can be repeated.
        write_file(mark, DEMO_NOTE.encode())
        draw_shop(folder)
        say("Learning what goes with what.")
        Stylist.train(folder / "items.csv", folder / "outfits.csv").save(shop)
    stylist = Stylist.load(shop)
    top = stylist.items.row(0, named=True)
    matches = stylist.match(top["id"], k=2)
    stylist.sketch(top["id"]).save(folder / "sketch.png")
    if arguments.json:
        print_json(
            {"store": str(shop), "item": top["id"], "matches": [match.id for match in matches]}
        )
    else:
        print(f"What goes with {top['id']}, {top['title']}?\n")
        Printer(stylist, arguments).matches(matches)
    say(f"Its ideal bottom is sketched in {folder / 'sketch.png'}.")
    say(f"Try: goeswith complete {shop} {top['id']}")
    if not arguments.no_serve:
        _serve(shop, arguments, notice="Sample shop: every garment is drawn by code.")


def _serve(folder: Path, arguments: Namespace, **choices: object) -> None:
    from goeswith.server.devices import Devices
    from goeswith.server.policy import Policy
    from goeswith.server.running import run

    folder = folder.expanduser().resolve()
    host, token = arguments.host or "127.0.0.1", os.environ.get("GOESWITH_TOKEN")
    policy = Policy.make(host, token, devices=Devices(devices_file(folder)), **choices)
    run(folder, policy, arguments.port, say, getattr(arguments, "encoder", None))


def _address(own: ArgumentParser) -> None:
    own.add_argument("--host", help="default: this machine only")
    own.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes a free one")


def _allow_host(own: ArgumentParser) -> None:
    own.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a name that the server is reached by",
    )


def _duration(text: str) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?)([smhd])", text.strip().lower())
    if not found or not float(found[1]):
        raise ArgumentTypeError(f"{text!r} is not a time such as 30s, 10m or 2h")
    return float(found[1]) * SECONDS[found[2]]


def _count(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,2}", text):
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 to 999")
    return int(text)


def _amount(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number from 0 up")


def _share(text: str) -> float:
    share = _amount(text[:-1]) / 100 if text.endswith("%") else _amount(text)
    if share > 1:
        raise ArgumentTypeError(f"{text!r} is not a share such as 0.1 or 10%")
    return share
