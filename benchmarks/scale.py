"""Measure large catalogues on Linux: python benchmarks/scale.py DATA WORK [PART...]

DATA holds the folders fashionvc, polyvore, hm and mango. WORK is a scratch folder, which grows to
about 6 GB. Results go to docs/results/scale.json and into the tables of docs/speed.md.
"""

import asyncio
import json
import resource
import shutil
import statistics
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import derived
import httpx
import numpy as np
import polars as pl
import titles
from records import Records, fill, markdown
from timing import (
    GOESWITH,
    apart,
    bare_route,
    command,
    load,
    loaded,
    main,
    median_ms,
    scaled,
    served,
    trained,
    wait_until_idle,
)

from goeswith import Stylist
from goeswith.recommend.batches import GROUP, Batch, batches
from goeswith.shop.links import SHORT_LIST

RECORDS = Records("scale")
MILLION, GROUPS, PAGES_A_GROUP = 1_000_000, 60, 5
FOR_A_SHOP, SIZES = ("--allow-origin", "https://shop.example"), ["XS", "S", "M", "L"]


def run(*arguments: object) -> dict[str, float]:
    """A command's seconds, processor seconds and peak memory."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    result = command(*GOESWITH, *arguments)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(arguments[0], result, round(cpu, 1), flush=True)
    return result | {"cpu": round(cpu, 1)}


def note(table: str, row: str, column: str, value: float) -> None:
    RECORDS.put(table, row, RECORDS.get(table, row) | {column: value})


def note_command(verb: str, size: int, result: dict[str, float]) -> None:
    note("processor", verb, f"{size:,} items", result["cpu"])
    note("memory", verb, f"{size:,} items", result["mb"])


def _titles(work: Path, size: int) -> Path:
    return work / f"titles-{scaled(size)}"


def _train_and_sync(data: Path, work: Path, size: int) -> None:
    source = (store := _titles(work, size)).with_suffix(".csv")
    shutil.rmtree(store, ignore_errors=True)
    titles.catalogue(data, scaled(size)).write_csv(source)
    note_command("train", size, run("train", source, "--out", store))
    titles.with_changes(pl.read_csv(source, infer_schema=False)).write_csv(source)
    note_command("sync, 1% changed", size, run("sync", store))


def _export(work: Path, size: int) -> dict[str, float]:
    result = run("export", _titles(work, size), "--out", work / "pages.csv")
    note_command("export", size, result)
    (work / "pages.csv").unlink()
    return result


def _recall(store: Path, name: str) -> None:
    """Of sampled pages' exact top ten in each slot: how many an export finds.

    An item that scores as well as the tenth counts as found.
    """
    index, rng = Stylist.load(store).state.index, np.random.default_rng(0)
    plans = list(batches(index, index.visible, index.ranked_slots, index.visible))
    sizes, counts = np.array([len(plan.request.anchors) for plan in plans]), []
    for number in rng.choice(len(plans), GROUPS, p=sizes / sizes.sum()):
        plan, start = plans[number], rng.integers(sizes[number]) // GROUP * GROUP
        group = plan.request.anchors[start : start + GROUP]  # one group of the batch is enough
        asked = rng.integers(len(group), size=PAGES_A_GROUP)
        searched = replace(plan, request=replace(plan.request, anchors=group))
        exact = Batch(replace(plan.request, anchors=group[asked]), plan.slots, [])
        for slot in plan.searched:
            tenths = exact.candidates(slot, 10).scores.min(axis=1, keepdims=True) - 1e-4
            found = searched.candidates(slot, SHORT_LIST).scores[asked]
            counts += list((found >= tenths).sum(axis=1).clip(0, 10))
    RECORDS.put("recall", name, {"found": round(float(np.mean(counts)) / 10, 3)})


def growth(data: Path, work: Path) -> None:
    for size in (10_000, 100_000):
        _train_and_sync(data, work, size)
        note("export", "export", f"{size:,} items", round(_export(work, size)["s"], 1))


def recall(data: Path, work: Path) -> None:
    """After `growth`."""
    apart(_recall, _titles(work, 100_000), "100,000 titles")
    shutil.rmtree(work / "blends", ignore_errors=True)
    derived.write_store(Stylist.load(_mango(data, work)), 200_000, work / "blends")
    apart(_recall, work / "blends", "200,000 blends of Mango")


def _filtered_match(store: Path) -> None:
    stylist = Stylist.load(store)
    index = stylist.state.index
    tops = index.frame.filter(slot="top")["id"].sample(100, seed=0).to_list()

    def match(item: str) -> None:
        stylist.match(item, slot="bottom", max_price=150, where={"gender": "women"})

    times = {"the first": median_ms(match, tops[:1]), "after it": median_ms(match, tops)}
    name = f"{index.slot_size('bottom'):,} bottoms"
    RECORDS.put("match", name, {key: round(value, 1) for key, value in times.items()})


def million(data: Path, work: Path) -> None:
    _train_and_sync(data, work, MILLION)


def export_growth(data: Path, work: Path) -> None:
    """It trains the catalogues that `growth` and `million` have not left in WORK."""
    times = []
    for size in (100_000, MILLION):
        if not _titles(work, size).exists():
            _train_and_sync(data, work, size)
        times.append(_export(work, size)["s"])
        note("export", "export", f"{size:,} items", round(times[-1], 1))
    note(
        "export", "times as long as at 100,000", f"{MILLION:,} items", round(times[1] / times[0], 1)
    )


def million_match(_: Path, work: Path) -> None:
    """After `million`."""
    apart(_filtered_match, _titles(work, MILLION))


def million_recall(_: Path, work: Path) -> None:
    """After `million`."""
    apart(_recall, _titles(work, MILLION), "1,000,000 titles")


def edits(_: Path, work: Path) -> None:
    """After `growth`."""
    store = work / "edited"
    shutil.rmtree(store, ignore_errors=True)
    derived.write_store(Stylist.load(_titles(work, 100_000)), 200_000, store)
    item, stylist = "0", Stylist.load(store)
    first, second = (match.id for match in stylist.match(item, slot="bottom", k=30)[-2:])
    changes = {
        "as trained": None,
        "an edit": ("rename", "1", "Red silk blouse"),
        "and a pin": ("pin", item, first),
        "and a saved look": ("save-outfit", item, second),
    }
    for name, change in changes.items():
        if change:
            run(change[0], store, *change[1:])
        for verb in ("match", "complete"):
            peaks = [run(verb, store, item)["mb"] for _ in range(3)]
            note("edits", verb, name, statistics.median(peaks))


def _mango(data: Path, work: Path) -> Path:
    return trained(data / "mango", work)


def _pages(store: Path) -> list[str]:
    frame = Stylist.load(store).state.index.frame
    return frame.filter(pl.col("slot") != "other")["id"].shuffle(0).to_list()


def note_load(name: str, result: dict[str, float]) -> None:
    note("requests", name, "a second", result["a second"])
    RECORDS.put("waits", name, {"p99": result["p99 ms"], "processor": result["processor ms"]})
    print(name, result, flush=True)


def widget(data: Path, work: Path) -> None:
    """Every request is for another product, until all have been asked for."""
    pages = _pages(store := _mango(data, work))
    paths, half = [f"/v1/widget?item={page}" for page in pages], len(pages) // 2
    started = time.perf_counter()
    with served("serve", store, *FOR_A_SHOP) as (url, pid):
        RECORDS.put(
            "start", "until it takes requests", {"s": round(time.perf_counter() - started, 1)}
        )
        note_load("from the first request", loaded(url, pid, paths[:half], 10, once=True))
        wait_until_idle(pid)  # every look is ready
        ready = loaded(url, pid, paths[half:], 3, once=True)
        note_load("ready, for products not yet asked for", ready)
        syncing = subprocess.Popen([*GOESWITH, "sync", store], stderr=subprocess.DEVNULL)
        note_load("during a sync and after it, for 10 s", loaded(url, pid, paths, 10))
        syncing.wait()
        wait_until_idle(pid)
        with httpx.Client(base_url=url, trust_env=False) as client:
            looks = (client.get(path).json()["pieces"] for path in paths)
            shown = {piece["id"] for look in looks for piece in look}
    exported = Stylist.load(store).export(work / "pages.parquet", k=4)["coverage"]
    shares = {"widget": len(shown) / len(pages), "export": exported}
    RECORDS.put("coverage", "four a page", {name: round(n, 2) for name, n in shares.items()})


def first_time(data: Path, work: Path) -> None:
    """Requests that no ready look answers. Mango has no prices or sizes, so they are drawn."""
    stylist, rng = Stylist.load(_mango(data, work)), np.random.default_rng(0)
    items = stylist.items.select("id", "image", *derived.COLUMNS)
    sizes = ["|".join(rng.choice(SIZES, 3, replace=False)) for _ in range(items.height)]
    stylist.update(
        items.with_columns(size=pl.Series(sizes), price=rng.integers(10, 200, len(sizes)))
    )
    shutil.rmtree(store := work / "sized", ignore_errors=True)
    stylist.save(store)
    pages, swaps = _pages(store), []
    for page in map(Stylist.load(store).page, pages[:4000]):
        slot = stylist.state.index[stylist.state.index.rows(page.pieces[-1:])].slot_names
        kept = "".join(f"&keep={piece}" for piece in page.pieces[:-1])
        swaps += [f"{page.item}&swap={own}&exclude={page.pieces[-1]}{kept}" for own in slot]
    queries = {
        "a size": [f"{page}&size={rng.choice(SIZES)}" for page in pages],
        "a filter": [f"{page}&max_price={rng.choice([50, 100, 150])}" for page in pages],
        "a swap": swaps,
    }
    for workers in (1, 2):
        with served("serve", store, "--workers", workers, *FOR_A_SHOP) as (url, pid):
            wait_until_idle(pid)
            for name, own in queries.items():
                result = loaded(url, pid, [f"/v1/widget?item={q}" for q in own], 4, once=True)
                several = f", on {workers} workers" * (workers > 1)
                note_load(f"with {name}, each for the first time{several}", result)
    note_load("a bare FastAPI route", bare_route())


def flood(data: Path, work: Path) -> None:
    """One shopper's wait, while a client with no token keeps eight other requests open."""

    def post(path: str, kind: str, body: bytes) -> bytes:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind}\r\n"
        return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body

    async def measured(requests: list) -> dict[str, float]:
        others = [load(url, requests, 3, connections=8)] if requests else []
        return (await asyncio.gather(load(url, paths, 3, connections=1), *others))[0]

    stylist = Stylist.load(store := _mango(data, work))
    tops = stylist.items.filter(slot="top")["id"].sample(200, seed=0).to_list()
    paths = [f"/v1/widget?item={top}" for top in tops]
    keys = json.dumps(dict.fromkeys(map(str, range(35_000)), 1)).encode()
    part = b'--b\r\nContent-Disposition: form-data; name="photo"; filename="a"\r\n\r\n%b\r\n'
    form = "multipart/form-data; boundary=b"
    floods = {
        "nothing else": [],
        "`complete?k=12`": ["/v1/complete?k=12"],
        "`match?k=100`": [f"/v1/match?item={top}&k=100" for top in tops],
        "a photo to match": [post("/v1/match", form, part % stylist.thumbnail(tops[0]) + b"--b--")],
        "a form of 900 files": [post("/v1/match", form, part % b"a" * 900 + b"--b--")],
        "`scores` with 35,000 unknown keys": [post("/v1/scores", "application/json", keys)],
        "the widget, with new filters": [f"{paths[0]}&max_price={n}" for n in range(9999)],
    }
    with served("serve", store) as (url, pid):
        asyncio.run(load(url, paths, 1))
        for name, requests in floods.items():
            wait_until_idle(pid)
            result = asyncio.run(measured(requests))
            waits = {"mean": round(1000 / result["a second"], 2), "p99": result["p99 ms"]}
            RECORDS.put("flood", name, waits)


def tables(*_: Path) -> None:
    def table(rows: dict[str, dict[str, float]]) -> str:
        columns = list(dict.fromkeys(column for row in rows.values() for column in row))
        columns.sort(key=lambda name: len(name) if name.endswith(" items") else 0)
        cells = [
            [name, *(f"{row[column]:,}" if column in row else "" for column in columns)]
            for name, row in rows.items()
        ]
        return markdown(["", *columns], cells)

    fill("speed.md", {f"large {name}": table(rows) for name, rows in RECORDS.all().items()})


if __name__ == "__main__":
    main(
        __doc__,
        growth,
        recall,
        edits,
        widget,
        first_time,
        flood,
        million,
        export_growth,
        million_match,
        million_recall,
        tables,
    )
