"""Time goeswith on an idle Linux machine: python benchmarks/speed.py MANGO WORK [PART...]

WORK is a scratch folder, which grows to about 8 GB. Results go to docs/results/speed.json and
into the tables of docs/speed.md. The parts after `mango` use the store that it leaves in WORK.
"""

import argparse
import asyncio
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import derived
import httpx
import numpy as np
import polars as pl
from PIL import Image
from records import Records, fill, markdown
from timing import GOESWITH, command, load, median_ms, peak_mb, seconds, served

from goeswith import Stylist
from goeswith.models.approximate import SlotIndexes
from goeswith.pipeline.session import Session

SIZES = (100, 10_000, 100_000)
RECORDS = Records("speed")


def headline(name: str, ours: float, rival: float | None = None, **more: object) -> None:
    result = {"ours": round(ours, 2), "rival": rival and round(rival, 2), **more}
    RECORDS.put("headline", name, result)
    print(name, result, flush=True)


def apart(work, *arguments):
    """Run in a fresh process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def some(stylist: Stylist, slot: str, count: int) -> list[str]:
    ids = stylist.state.index.frame.filter(slot=slot)["id"]
    return ids.sample(count, with_replacement=True, seed=0).to_list()


def mango(data: Path, work: Path) -> None:
    shutil.rmtree(work / "cold", ignore_errors=True)
    trained = command(*GOESWITH, "train", data, "--out", work / "mango", cache=work / "cold")
    headline("train all of Mango from a cold cache (s)", trained["s"], mb=trained["mb"])
    shutil.rmtree(work / "cold", ignore_errors=True)
    headline("demo (s)", command(*GOESWITH, "demo", "--no-serve", cache=work / "cold")["s"])


def looks(_: Path, work: Path) -> None:
    stylist = Stylist.load(work / "mango")
    headline("complete on Mango (ms)", median_ms(stylist.complete, some(stylist, "top", 100)))
    exported = command(*GOESWITH, "export", work / "mango", "--out", work / "looks.csv")
    headline("export all of Mango (s)", exported["s"], mb=exported["mb"])
    ours, bare = zip(
        *(
            (
                command(*GOESWITH, "match", work / "mango", top)["s"],
                command(sys.executable, "-c", "import numpy, polars")["s"],
            )
            for top in some(stylist, "top", 15)
        ),
        strict=True,
    )
    headline(
        "a whole match command, against importing NumPy and Polars (s)",
        statistics.median(ours),
        statistics.median(bare),
    )


def _train_cold(paths: list[Path], cache: Path) -> float:
    shutil.rmtree(cache, ignore_errors=True)
    os.environ["GOESWITH_CACHE"] = str(cache)
    items = [
        {"id": path.name, "image": str(path), "slot": ("top", "bottom")[n % 2]}
        for n, path in enumerate(paths)
    ]
    return len(paths) / seconds(lambda: Stylist.train(items, sketches=False).save(cache / "store"))


def encode(data: Path, work: Path) -> None:
    from rivals import clip_photos_a_second

    small = sorted((data / "images").iterdir())[:3000]
    (work / "large").mkdir(exist_ok=True)
    large = [work / "large" / path.name for path in small[:1500]]
    for source, path in zip(small, large, strict=False):
        if not path.exists():
            Image.open(source).resize((1431, 2000), Image.Resampling.BILINEAR).save(
                path, quality=90
            )
    for name, paths in (("3,000 small photos", small), ("1,500 photos of 2,000 px", large)):
        ours = apart(_train_cold, paths, work / "cold")
        headline(
            f"train and save, {name}, against CLIP (photos/s)",
            ours,
            clip_photos_a_second(paths[:128]),
        )


def mgcm(data: Path, _: Path) -> None:
    from rivals import plain_mgcm_pairs_a_second

    from goeswith.catalog.outfits import rows_of
    from goeswith.models import training
    from goeswith.models.base import TrainingData
    from goeswith.models.published.mgcm import Mgcm, MgcmSettings

    index, settings = Stylist.train(data, model="pop").state.index, MgcmSettings()
    outfits = rows_of(index.outfits, index.frame)[:2000]
    _, task = Mgcm.task("mgcm", settings, TrainingData(index.items, outfits, [], validation=[]))
    ours = len(task.pairs) / seconds(lambda: training.train(task, "mgcm", "speed", 0, 1))
    headline(
        "train mgcm, against a plain loop (pairs/s)",
        ours,
        plain_mgcm_pairs_a_second(settings.batch_size),
    )


def server(data: Path, work: Path) -> None:
    store = work / "served"
    Stylist.load(work / "mango").save(store)
    paths = [f"/v1/match?item={top}&slot=bottom" for top in some(Stylist.load(store), "top", 5000)]
    photos = sorted((data / "images").iterdir())[:40]

    async def disturb(url: str) -> int:
        replacing = subprocess.Popen([*GOESWITH, "update", store, data], stderr=subprocess.DEVNULL)
        failures = 0
        async with httpx.AsyncClient(timeout=60, trust_env=False) as client:
            for photo in photos:
                failures += (
                    await client.post(f"{url}/v1/match", files={"photo": photo.read_bytes()})
                ).is_error
                await asyncio.sleep(0.1)
        return failures + replacing.wait()

    async def both(url: str) -> tuple[dict, int]:
        return await asyncio.gather(load(url, paths, 10), disturb(url))

    with served(store) as (url, _):
        asyncio.run(load(url, paths, 1))
        calm = asyncio.run(load(url, paths, 8))
        busy, failures = asyncio.run(both(url))
    headline("HTTP matches a second, 16 connections", calm.pop("a second"), **calm)
    busy["failures"] += failures
    headline("the same during uploads and a replaced store", busy.pop("a second"), **busy)


def _in_python(store: Path) -> dict[str, object]:
    started, stylist = time.perf_counter(), Stylist.load(store)
    figures: dict[str, object] = {"load": round(1000 * (time.perf_counter() - started), 1)}
    tops, bottoms = some(stylist, "top", 200), some(stylist, "bottom", 200)
    figures |= {
        "match": median_ms(lambda top: stylist.match(top, slot="bottom"), tops),
        "complete": median_ms(stylist.complete, tops[:30]),
        "rate": median_ms(stylist.rate, list(zip(tops, bottoms, strict=True))[:30]),
        "mb": peak_mb(),
    }
    figures["sketch"] = median_ms(stylist.sketch, tops[:9])
    index = stylist.state.index
    if len(index.items) == SIZES[1]:
        keys = index.model.keys(index.vectors)
        bare = median_ms(lambda row: np.argpartition(keys @ keys[row], -10), range(200))
        headline("match in 10,000 items, against a bare product (ms)", figures["match"], bare)
        everything = median_ms(stylist.match, tops)
        headline("the same for every slot at once (ms)", everything, bare)
    return figures


def verbs(_: Path, work: Path) -> None:
    for size in SIZES:
        folder, store = work / str(size), work / f"store-{size}"
        if not (folder / "outfits.csv").exists():
            derived.write_catalogue(Stylist.load(work / "mango"), size, folder)
        shutil.rmtree(store, ignore_errors=True)
        cli = {"train": command(*GOESWITH, "train", folder, "--out", store)}
        items = pl.read_csv(folder / "items.csv")
        changed = (
            pl.when(pl.int_range(size) % (size // 100) == 0)
            .then(pl.col("title") + " new")
            .otherwise("title")
        )
        items.with_columns(title=changed).write_csv(work / "changed.csv")
        top, bottom = (items.filter(slot=slot)["id"][0] for slot in ("top", "bottom"))
        lines = {
            "update": [work / "changed.csv"],
            "items": ["--json"],
            "match": [top, "--slot", "bottom"],
            "complete": [top],
            "rate": [top, bottom],
            "sketch": [top, "--out", work / "sketch.png"],
            "rules": [],
            "export": ["--out", work / "looks.parquet"],
        }
        cli |= {verb: command(*GOESWITH, verb, store, *rest) for verb, rest in lines.items()}
        queries = {"match": "&slot=bottom", "complete": "", "rate": f"&item={bottom}", "sketch": ""}
        with served(store) as (url, pid), httpx.Client(timeout=60, trust_env=False) as client:
            http = {
                verb: median_ms(
                    lambda path: client.get(path).raise_for_status(),
                    [f"{url}/v1/{verb}?item={top}{rest}"] * 15,
                )
                for verb, rest in queries.items()
            } | {"mb": peak_mb(pid)}
        RECORDS.put(
            "verbs", str(size), {"cli": cli, "python": apart(_in_python, store), "http": http}
        )
        print(size, RECORDS.get("verbs", str(size)), flush=True)


def _search_million(store: Path) -> None:
    stylist = Stylist.load(store)
    exact = Stylist(Session(replace(stylist.state, approximate=SlotIndexes())))
    tops = some(stylist, "top", 100)

    def ids(top: str, asked: Stylist = stylist) -> set[str]:
        return {
            m.id for m in asked.match(top, slot="bottom", max_price=150, where={"gender": "women"})
        }

    ours, memory = median_ms(ids, tops), peak_mb()
    rival = median_ms(lambda top: ids(top, exact), tops[:30])
    recall = np.mean([len(ids(top) & ids(top, exact)) / 10 for top in tops])
    name = "filtered match in 1,000,000 items, against exact search (ms)"
    headline(name, ours, rival, mb=memory, **{"of the exact top 10": round(float(recall), 3)})


def million(_: Path, work: Path) -> None:
    derived.write_store(Stylist.load(work / "mango"), 1_000_000, work / "million")
    apart(_search_million, work / "million")


def tables(*_: Path) -> None:
    rows = []
    for name, result in RECORDS.all().get("headline", {}).items():
        ours, rival = result.pop("ours"), result.pop("rival")
        notes = ", ".join(f"{value} {key.replace('mb', 'MB')}" for key, value in result.items())
        rows.append(
            [
                name,
                f"{ours:g}",
                f"{rival:g}" if rival else "",
                f"{ours / rival:.2f}" if rival else "",
                notes,
            ]
        )
    sizes = RECORDS.all().get("verbs", {})
    header = ["", *(f"{int(size):,} items" for size in sizes)]

    def through(interface: str, shown) -> str:
        names = next(iter(sizes.values()), {}).get(interface, {})
        cells = [
            [name.replace("mb", "peak MB"), *(shown(s[interface][name]) for s in sizes.values())]
            for name in names
        ]
        return markdown(header, cells)

    fill(
        "speed.md",
        {
            "headline": markdown(["work", "goeswith", "rival", "goeswith / rival", "also"], rows),
            "python": through("python", lambda value: f"{value:.4g}"),
            "cli": through("cli", lambda run: f"{run['s']:.2f} s, {run['mb']} MB"),
            "http": through("http", lambda value: f"{value:.4g}"),
        },
    )


def main() -> None:
    parts = {
        part.__name__: part for part in (mango, looks, encode, mgcm, server, verbs, million, tables)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mango", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    os.environ["GOESWITH_CACHE"] = str(arguments.work / "cache")
    for part in dict.fromkeys([*arguments.parts, "tables"]):
        parts[part](arguments.mango, arguments.work)


if __name__ == "__main__":
    main()
