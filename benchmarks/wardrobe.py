"""Time the wardrobe's verbs, in CPU time, on made-up catalogues: python benchmarks/wardrobe.py

Results go to docs/results/wardrobe.json and into the table of docs/wardrobe.md.
"""

import statistics
import tempfile
import time
from collections.abc import Callable

import numpy as np
import polars as pl
from records import Records, fill, markdown

from goeswith import Stylist
from goeswith.knowledge.staples import staples

SIZES = (100, 10_000, 100_000)
WORDS = ("", "", "striped", "floral", "linen", "wool", "slim", "oversized", "sequin", "sport")


def catalogue(size: int) -> pl.DataFrame:
    rng, cuts = np.random.default_rng(0), sorted({staple.cut for staple in staples()})
    colours = sorted({staple.colour for staple in staples()})
    parts = zip(*(rng.choice(words, size) for words in (colours, WORDS, cuts)), strict=True)
    titles = [" ".join([*filter(None, own), f"no. {n}"]) for n, own in enumerate(parts)]
    genders = rng.choice(["women", "women", "men"], size)
    return pl.DataFrame({"id": map(str, range(size)), "title": titles, "gender": genders})


def cpu_ms(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def timings(stylist: Stylist) -> dict[str, list[float]]:
    """For each verb, its first call and the median of five more."""
    look = stylist.complete()[0].ids
    verbs = {
        "`search`, three words": lambda: stylist.search("gray pants men", k=48),
        "`today`": lambda: stylist.today(18),
        "`restyle`, a swap": lambda: stylist.restyle(look, swap=look[0]),
        "`pack`, 7 days alike": lambda: stylist.pack(7, 18),
        "`pack`, 60 days of 12 kinds": lambda: stylist.pack(60, range(4, 28, 2)),
        "`gaps`": stylist.gaps,
        "`wore`": lambda: stylist.wore(look),
    }
    return {
        name: [round(cpu_ms(verb), 1), round(statistics.median(map(cpu_ms, [verb] * 5)), 1)]
        for name, verb in verbs.items()
    }


if __name__ == "__main__":
    records = Records("wardrobe")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            Stylist.train(catalogue(size)).save(folder)
            records.put("cpu ms", str(size), timings(Stylist.load(folder)))
    found = [records.get("cpu ms", str(size)) for size in SIZES]
    rows = [
        [name, *(f"{own[name][1]:,.0f} ({own[name][0]:,.0f})" for own in found)]
        for name in found[0]
    ]
    fill("wardrobe.md", {"speed": markdown(["items", *(f"{size:,}" for size in SIZES)], rows)})
