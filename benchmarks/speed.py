"""Time goeswith beside its alternatives: python benchmarks/speed.py MANGO WORK [PART...]

It wants an idle Linux machine, and WORK is a scratch folder. Results go to docs/results/speed.json
and into the tables of docs/speed.md. Each part runs alone, on the store of Mango in WORK.
"""

import asyncio
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import httpx
import numpy as np
import polars as pl
from PIL import Image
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
    seconds,
    served,
    trained,
)

from goeswith import Stylist
from goeswith.catalog.outfits import rows_of
from goeswith.features.ingest import ingest
from goeswith.features.photos import PhotoOptions, Photos
from goeswith.system.threads import one_blas_thread

RECORDS = Records("speed")
# Each table's last three headings. A ratio is goeswith's time over the other's, or the reverse.
RIVALS = ["goeswith, ms", "the alternative, ms", "times as fast"]
FLOORS = ["goeswith, ms", "the floor, ms", "times as long"]
QUERY_PARTS = (
    ("a black", "light blue", "warm", "elegant", "loose", "striped", "something like a", "rote"),
    ("jumper", "shirt", "skirt", "pair of trousers", "coat", "dress", "Jacke", "falda"),
    ("", "for a wedding", "for the office", "to wear on holiday", "in linen", "für den Winter"),
)


def record(section: str, name: str, **figures: float) -> None:
    RECORDS.put(section, name, {key: round(value, 3) for key, value in figures.items()})
    print(name, figures, flush=True)


def some(stylist: Stylist, slot: str, count: int, column: str = "id") -> list[str]:
    values = stylist.state.index.frame.filter(slot=slot)[column]
    return values.sample(count, with_replacement=count > len(values), seed=0).to_list()


def cold(work: Path) -> Path:
    """A cache that has the encoder, as a download would leave it, and no photo."""
    for path in (work / "cold").glob("photos.sqlite*"):
        path.unlink()
    return work / "cold"


def _read_photos(store: Path, cache: Path) -> float:
    frame = Stylist.load(store).state.index.frame.with_columns(_photo=pl.lit(None, pl.String))
    os.environ["GOESWITH_CACHE"] = str(cache)
    return seconds(lambda: ingest(frame, Photos().pinned(), PhotoOptions()))


def demo(_: Path, work: Path) -> None:
    shutil.rmtree(cache := work / "cold", ignore_errors=True)
    started = time.perf_counter()
    with served("demo", "--out", cache / "demo", GOESWITH_CACHE=str(cache)) as (url, _):
        httpx.get(f"{url}/healthz", timeout=60, trust_env=False).raise_for_status()
        record("demo", "to serving", s=time.perf_counter() - started)


def mango(data: Path, work: Path) -> None:
    """After `demo`, which leaves the encoder in the cold cache."""
    shutil.rmtree(work / "mango", ignore_errors=True)
    whole = command(*GOESWITH, "train", data, "--out", work / "mango", cache=cold(work))
    reading = apart(_read_photos, work / "mango", cold(work))
    name = "train all of Mango from a cold cache / read its photos alone"
    record("floors", name, ours=1000 * whole["s"], other=1000 * reading)


def floors(data: Path, work: Path) -> None:
    stylist = Stylist.load(trained(data, work))
    index, tops = stylist.state.index, some(stylist, "top", 300)
    keys = index.model.keys(index.vectors)

    def compare(name: str, slot: str | None) -> None:
        ours = median_ms(lambda top: stylist.match(top, slot=slot), tops)
        bare = median_ms(lambda row: np.argpartition(keys @ keys[row], -10), range(300))
        record("floors", f"`match` for {name} / one bare product", ours=ours, other=bare)

    compare("one slot", "bottom")
    compare("every slot", None)
    with one_blas_thread():
        compare("every slot, both on one thread", None)


def commands(data: Path, work: Path) -> None:
    stylist = Stylist.load(store := trained(data, work))
    match, runs = [*GOESWITH, "match", store], []
    for top, title in zip(*(some(stylist, "top", 15, c) for c in ("id", "title")), strict=True):
        bare = [sys.executable, "-c", "import numpy, polars"]
        runs.append(
            [command(*line)["s"] for line in ([*match, top], [*match, "--title", title], bare)]
        )
    by_id, by_title, bare = (1000 * statistics.median(times) for times in zip(*runs, strict=True))
    for name, ours in (("a `match` command", by_id), ("a `match --title` command", by_title)):
        record("floors", f"{name} / import NumPy and Polars", ours=ours, other=bare)


def _train_cold(items: list[dict], cache: Path) -> float:
    os.environ["GOESWITH_CACHE"] = str(cache)
    shutil.rmtree(cache / "store", ignore_errors=True)
    return seconds(lambda: Stylist.train(items).save(cache / "store"))


def photos(data: Path, work: Path) -> None:
    from rivals import clip_photos_a_second

    stylist = Stylist.load(trained(data, work))
    frame = stylist.state.index.frame.filter(pl.col("slot") != "other")
    small = frame.select("id", "image", "slot").sample(3000, seed=0).to_dicts()
    (work / "large").mkdir(exist_ok=True)
    large = [item | {"image": str(work / "large" / f"{item['id']}.jpg")} for item in small[:1000]]
    for source, item in zip(small, large, strict=False):
        if not Path(item["image"]).exists():
            picture = Image.open(source["image"]).resize((1431, 2000), Image.Resampling.BILINEAR)
            picture.save(item["image"], quality=90)
    for size, items in (("small photos", small), ("photos of 2,000 px", large)):
        ours = apart(_train_cold, items, cold(work)) / len(items)
        other = 1 / clip_photos_a_second([item["image"] for item in items[:128]])
        name = f"take in {len(items):,} {size}, for each / CLIP"
        record("rivals", name, ours=1000 * ours, other=1000 * other)


def upload(data: Path, work: Path) -> None:
    from rivals import ClipSearch

    stylist = Stylist.load(trained(data, work))
    search, uploads = ClipSearch(stylist.items.height), some(stylist, "top", 60, "image")
    for told, slot, paths in (("given", "top", uploads[:30]), ("guessed", None, uploads[30:])):
        ours = median_ms(
            lambda p, s=slot: stylist.match(photo=p, query_slot=s, slot="bottom"), paths
        )
        name = f"from a photo to its matches, its slot {told} / CLIP and Faiss"
        record("rivals", name, ours=ours, other=median_ms(search, paths))


def words(data: Path, work: Path) -> None:
    """No query is asked twice, so none is answered from a cache."""
    from rivals import SentenceSearch

    stylist = Stylist.load(trained(data, work))
    queries = list(map(" ".join, itertools.product(*QUERY_PARTS)))
    np.random.default_rng(0).shuffle(queries)
    rival, tops = SentenceSearch(stylist.items.height), iter(some(stylist, "top", len(queries)))
    asks = {
        "`search`": lambda query: stylist.search(query, k=10),
        "`match` with `request=`": lambda q: stylist.match(next(tops), slot="bottom", request=q),
    }
    for n, (name, ask) in enumerate(asks.items()):
        own = queries[n :: len(asks)]
        times = {"ours": median_ms(ask, own), "other": median_ms(rival, own)}
        record("rivals", f"{name} / MiniLM and Faiss", **times)


def cart(data: Path, work: Path) -> None:
    """Both have learned from Mango's outfits. A cart is one to five items, drawn at random."""
    from rivals import implicit_recommender

    stylist, rng = Stylist.load(trained(data, work)), np.random.default_rng(0)
    index = stylist.state.index
    worn = np.flatnonzero(index.frame["slot"] != "other")
    carts = [rng.choice(worn, 1 + n % 5, replace=False) for n in range(300)]
    rival = implicit_recommender(rows_of(index.outfits, index.frame), len(index.ids))
    with one_blas_thread():  # as implicit's documentation asks, and as goeswith serves
        ours = median_ms(stylist.recommend, [index[rows].ids for rows in carts])
        other = median_ms(rival, carts)
    record("rivals", "`recommend` / implicit, recalculating a user", ours=ours, other=other)


def orders(data: Path, work: Path) -> None:
    """Baskets of two or three pieces of one of Mango's outfits."""
    from rivals import implicit_seconds

    index, rng = Stylist.load(trained(data, work)).state.index, np.random.default_rng(0)
    outfits, ids = rows_of(index.outfits, index.frame), index.ids
    stylist = Stylist.train(index.frame.select("id", "title", "category", "slot", "color"))
    for count in map(scaled, (5000, 100_000, 1_000_000)):
        baskets = (
            rng.permutation(outfits[n])[: 2 + n % 2] for n in rng.integers(len(outfits), size=count)
        )
        lines = [(order, ids[row]) for order, basket in enumerate(baskets) for row in basket]
        pl.DataFrame(lines, ["order_id", "sku"], orient="row").write_csv(work / "orders.csv")
        ours = seconds(lambda: stylist.retrain(work / "orders.csv"))
        other = implicit_seconds(work / "orders.csv")
        record(
            "rivals",
            f"learn from {count:,} orders / implicit",
            ours=1000 * ours,
            other=1000 * other,
        )


def mgcm(data: Path, _: Path) -> None:
    from rivals import plain_mgcm_pairs_a_second

    from goeswith.models import training
    from goeswith.models.base import TrainingData
    from goeswith.models.published.mgcm import Mgcm, MgcmSettings

    index, settings = Stylist.train(data, model="pop").state.index, MgcmSettings()
    outfits = rows_of(index.outfits, index.frame)[:2000]
    _, task = Mgcm.task("mgcm", settings, TrainingData(index.items, outfits, [], validation=[]))
    ours = len(task.pairs) / seconds(lambda: training.train(task, "mgcm", "speed", 0, 1))
    other = plain_mgcm_pairs_a_second(settings.batch_size)
    record(
        "rivals", "train `mgcm`, for each pair / a plain loop", ours=1000 / ours, other=1000 / other
    )


def _match_paths(store: Path) -> list[str]:
    """Each once, since the server keeps an answer that it has given."""
    items = Stylist.load(store).items.filter(pl.col("slot").is_in(["top", "bottom", "outerwear"]))
    return [
        f"/v1/match?item={item}&slot={partner}"
        for item, slot in items.select("id", "slot").sample(fraction=1, shuffle=True, seed=0).rows()
        for partner in ("bottom", "top", "shoes")
        if partner != slot
    ]


def server(data: Path, work: Path) -> None:
    paths = _match_paths(store := trained(data, work))
    with served("serve", store) as (url, pid):
        loaded(url, pid, paths[:500], 1, once=True)
        again = loaded(url, pid, paths[:500], 3)  # before so many others have taken their place
        record("server", "each for the first time", **loaded(url, pid, paths[500:], 8, once=True))
        record("server", "asked for again", **again)
    record("server", "a bare FastAPI route in their place", **bare_route())


def disturbed(data: Path, work: Path) -> None:
    store = work / "served"
    shutil.rmtree(store, ignore_errors=True)
    Stylist.load(trained(data, work)).save(store)
    paths, photos = _match_paths(store), sorted((data / "images").iterdir())[:40]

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
        return await asyncio.gather(load(url, paths[500:], 10, once=True), disturb(url))

    with served("serve", store) as (url, _):
        asyncio.run(load(url, paths[:500], 1, once=True))
        busy, failures = asyncio.run(both(url))
    busy["failures"] += failures
    record("server", "for the first time, during uploads and a replaced store", **busy)


def tables(*_: Path) -> None:
    def shown(value: float) -> str:
        return f"{float(f'{value:.3g}'):,g}"

    def side_by_side(section: str, headings: list[str], power: int) -> str:
        rows = [
            [name, *map(shown, (r["ours"], r["other"])), f"{(r['ours'] / r['other']) ** power:.3g}"]
            for name, r in records[section].items()
        ]
        return markdown(["work / compared with", *headings], rows)

    records, sentences = RECORDS.all(), []
    for name, run in records.get("server", {}).items():
        sentences.append(
            f"- {name[0].upper()}{name[1:]}: {run['a second']:,} a second, with a p99 of "
            f"{run['p99 ms']:.0f} ms and {run['failures']} failures."
        )
    made = {
        "demo": f"`goeswith demo` serves after {records['demo']['to serving']['s']:.1f} s.",
        "floors": side_by_side("floors", FLOORS, 1),
        "server": "\n".join(sentences),
    }
    fill(
        "speed.md",
        made | ({"rivals": side_by_side("rivals", RIVALS, -1)} if "rivals" in records else {}),
    )


if __name__ == "__main__":
    main(
        __doc__,
        demo,
        mango,
        floors,
        commands,
        photos,
        upload,
        words,
        cart,
        orders,
        mgcm,
        server,
        disturbed,
        tables,
    )
