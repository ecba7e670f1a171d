"""Measure what saved and rejected looks do: python benchmarks/opinions.py MANGO

Results go to docs/results/opinions.json and into the tables of docs/learning.md.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
from derived import write_store
from records import Records, fill, markdown

from goeswith import Stylist
from goeswith.sources.catalogs import read_catalog

RECORDS = Records("opinions")
TRIALS, HANDFUL, NEIGHBOURS, LARGE = 40, 5, 10, 100_000
WEARER = {"world": "day", "gender": "women", "age": "adult"}


def shifts(stylist: Stylist, verb: str) -> dict[str, float]:
    """Judge a handful of pairs of alike tops and alike bottoms, and ask about the next alike."""
    rng, items = np.random.default_rng(0), stylist.items.filter(**WEARER)
    tops, bottoms = (items.filter(slot=slot)["id"].to_list() for slot in ("top", "bottom"))
    places = []
    for top, bottom in zip(rng.choice(tops, TRIALS), rng.choice(bottoms, TRIALS), strict=True):
        own = copy(stylist)
        a, b = ([x, *(m.id for m in own.similar(x, NEIGHBOURS - 1))] for x in (top, bottom))

        def place(asked: str, offered: list[str], own: Stylist = own) -> float:
            scores, rivals = own.scores([asked], offered)[0], own.scores([asked], bottoms)[0]
            return float((rivals > scores[:, None]).mean())

        before = place(a[HANDFUL], b[HANDFUL:])
        for pair in zip(a[:HANDFUL], b[:HANDFUL], strict=True):
            getattr(own, verb)(pair)
        leads = bottom in [match.id for match in own.match(top, slot="bottom", k=3)]
        places.append([leads, before, place(a[HANDFUL], b[HANDFUL:])])
    means = np.mean(places, axis=0).round(3).tolist()
    return dict(zip(("top three", "before", "after"), means, strict=True))


def milliseconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return round(1000 * (time.process_time() - started), 1)


def times(stylist: Stylist, saved: int) -> dict[str, float]:
    rng, items = np.random.default_rng(0), stylist.items.filter(**WEARER)
    slots = [items.filter(slot=slot)["id"].to_numpy() for slot in ("top", "bottom", "shoes")]
    runs = []
    while len(stylist.saved_outfits) < saved:
        stylist.save_outfit([rng.choice(ids) for ids in slots])
    for _ in range(9):
        look = [rng.choice(ids) for ids in slots]
        save = milliseconds(lambda look=look: stylist.save_outfit(look))
        asks = [milliseconds(lambda x=look[0]: stylist.match(x, slot="bottom")) for _ in range(2)]
        runs.append([save, *asks])
        stylist.forget_outfit(look)
    medians = np.median(runs, axis=0).tolist()
    return dict(zip(("save_outfit", "the next match", "later ones"), medians, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    catalog = read_catalog(parser.parse_args().data)
    real = Stylist.train(replace(catalog, outfits=[]))
    for verb in ("save_outfit", "reject_outfit"):
        RECORDS.put("shifts", verb, shifts(real, verb))
    real.retrain(catalog.outfits[:100])
    with tempfile.TemporaryDirectory() as folder:
        write_store(real, LARGE, Path(folder, "store"))
        for saved in (0, 200):
            RECORDS.put("times", str(saved), times(Stylist.load(Path(folder, "store")), saved))
    found = RECORDS.all()
    moved = [[f"`{n}`", *(f"{v:.0%}" for v in row.values())] for n, row in found["shifts"].items()]
    timed = [[n, *(f"{v:.0f} ms" for v in row.values())] for n, row in found["times"].items()]
    header = ["verb", "its partner in the top three", "ahead of similar pieces, before", "after"]
    tables = {
        "shifts": markdown(header, moved),
        "times": markdown(["looks saved before", *found["times"]["0"]], timed),
    }
    fill("learning.md", tables)


if __name__ == "__main__":
    main()
