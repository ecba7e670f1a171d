"""Time every verb at three sizes: python benchmarks/verbs.py MANGO WORK [PART...]

It needs the store that `speed.py MANGO WORK mango` leaves in WORK. Results go to
docs/results/verbs.json and into the tables of docs/speed.md.
"""

import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import derived
import httpx
import polars as pl
from records import Records, fill, markdown
from timing import GOESWITH, TOKEN, apart, command, main, median_ms, peak_mb, served

from goeswith import Stylist

SIZES = (100, 10_000, 100_000)
RECORDS = Records("verbs")
QUERIES = ["gray pants", "red dress", "linen shirt", "warm coat", "jeans", "party top", "black bag"]
CALLS = len(QUERIES)


@dataclass(frozen=True)
class Call:
    """One use of a verb, which each interface spells in its own way."""

    verb: str
    items: Sequence[str] = ()
    options: dict = field(default_factory=dict)
    request: tuple[str, str, dict] | None = None  # where it is not the verb's own plain route

    def in_python(self, stylist: Stylist) -> None:
        method, listed = getattr(stylist, self.verb.replace("-", "_")), self.verb != "pin"
        method(*([self.items] if listed and len(self.items) > 1 else self.items), **self.options)

    def as_command(self, store: Path) -> dict[str, float]:
        flags = [part for name, value in self.options.items() for part in (f"--{name}", value)]
        picture = ["--out", store.with_name("sketch.png")] if self.verb == "sketch" else []
        return command(*GOESWITH, self.verb, store, *self.items, *flags, *picture)

    def over_http(self, client: httpx.Client) -> None:
        params = {"item": self.items} | self.options
        if photo := params.pop("photo", None):
            plain = "POST", self.verb, {"params": params, "files": {"photo": photo.read_bytes()}}
        else:
            plain = "GET", self.verb, {"params": params}
        method, route, sent = self.request or plain
        client.request(method, f"/v1/{route}", **sent).raise_for_status()


def verbs(top: str, bottom: str, photo: Path, query: str, degrees: int) -> dict[str, Call]:
    pair, day = [top, bottom], {"temperature": degrees, "occasion": "work"}
    pin, edit = {"kind": "pin", "names": pair}, {"id": top, "price": 9}
    return {
        "match": Call("match", [top], {"slot": "bottom"}),
        "match, every slot": Call("match", [top]),
        "match, a photo": Call("match", [], {"photo": photo}),
        "similar": Call("similar", [top]),
        "complete": Call("complete", [top]),
        "complete, for a day": Call("complete", [], day),
        "rate": Call("rate", pair),
        "rate, a photo": Call("rate", [bottom], {"photo": photo}),
        "sketch": Call("sketch", [top]),
        "search": Call("search", [query], {}, ("GET", "items", {"params": {"q": query}})),
        "today": Call("today", [], day),
        "pack": Call("pack", [], {"days": 5, "temperature": 18}),
        "gaps": Call("gaps"),
        "report": Call("report"),
        "save-outfit": Call(
            "save-outfit", pair, {}, ("POST", "outfits", {"json": {"items": pair}})
        ),
        "pin": Call("pin", pair, {}, ("POST", "steering", {"json": pin})),
        "edit": Call("edit", [top], {"price": 9}, ("PATCH", "items", {"json": edit})),
    }


def cases(store: Path) -> list[dict[str, Call]]:
    """Each call has its own items, photo, words and day, so that no answer is remembered."""
    frame, real = (Stylist.load(s).state.index.frame for s in (store, store.with_name("mango")))
    tops, bottoms = (frame.filter(slot=s)["id"].sample(CALLS, seed=0) for s in ("top", "bottom"))
    photos = real.filter(slot="top")["image"].sample(CALLS, seed=0)
    return list(map(verbs, tops, bottoms, map(Path, photos), QUERIES, range(5, 5 + CALLS)))


def copy_of(store: Path) -> Path:
    shutil.rmtree(copy := store.with_name("copy"), ignore_errors=True)
    return shutil.copytree(store, copy)


def timed(calls: list[dict[str, Call]], make: Callable[[Call], None]) -> dict[str, float]:
    return {name: median_ms(make, [each[name] for each in calls]) for name in calls[0]}


def in_python(store: Path, calls: list[dict[str, Call]]) -> dict[str, float]:
    logging.disable(logging.WARNING)
    load, stylist = median_ms(Stylist.load, [store]), Stylist.load(store)
    return {"load": load} | timed(calls, lambda call: call.in_python(stylist))


def over_http(store: Path, calls: list[dict[str, Call]]) -> tuple[dict[str, float], int]:
    options = {"timeout": 99, "trust_env": False, "headers": {"Authorization": f"Bearer {TOKEN}"}}
    with served("serve", store) as (url, pid), httpx.Client(base_url=url, **options) as client:
        return timed(calls, lambda call: call.over_http(client)), peak_mb(pid)


def sizes(_: Path, work: Path) -> None:
    for size in SIZES:
        folder, store = work / str(size), work / f"store-{size}"
        if not (folder / "outfits.csv").exists():
            derived.write_catalogue(Stylist.load(work / "mango"), size, folder)
        shutil.rmtree(store, ignore_errors=True)
        runs = {"train": command(*GOESWITH, "train", folder, "--out", store)}
        retitled = pl.when(pl.int_range(size) % 100 == 0).then(pl.col("title") + " new")
        items = pl.read_csv(folder / "items.csv").with_columns(retitled.otherwise("title"))
        items.write_csv(work / "changed.csv")
        calls, copy = cases(store), copy_of(store)
        runs["update"] = command(*GOESWITH, "update", copy, work / "changed.csv")
        runs["export"] = command(*GOESWITH, "export", copy, "--out", work / "looks.parquet")
        runs |= {name: call.as_command(copy) for name, call in calls[0].items()}
        requests, server_mb = over_http(copy_of(store), calls)
        memory = {verb: runs[verb]["mb"] for verb in ("train", "update", "export", "match", "edit")}
        for section, figures in {
            "commands": {verb: run["s"] for verb, run in runs.items()},
            "python": apart(in_python, copy_of(store), calls),
            "http": requests,
            "memory": memory | {"serve, after every request above": server_mb},
        }.items():
            RECORDS.put(section, str(size), figures)
            print(size, section, figures, flush=True)


def tables(*_: Path) -> None:
    made = {}
    for section, by_size in RECORDS.all().items():
        header, columns = ["items", *(f"{int(n):,}" for n in by_size)], list(by_size.values())
        rows = [[verb, *(f"{float(f'{c[verb]:.3g}'):,g}" for c in columns)] for verb in columns[0]]
        made[section] = markdown(header, rows)
    fill("speed.md", made)


if __name__ == "__main__":
    main(__doc__, sizes, tables)
