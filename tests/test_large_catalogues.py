"""Searching a large slot finds what scoring everything does."""

import numpy as np
import polars as pl
import pytest
from PIL import Image

from goeswith import Stylist
from goeswith.models import approximate
from goeswith.persistence import session
from goeswith.recommend import batches
from goeswith.shop import export

pytestmark = pytest.mark.slow
SIZE = 6000


@pytest.fixture(scope="module")
def items(catalog):
    """Titles of the sample shop's words, each after one of 600 made-up labels."""
    rng, words = np.random.default_rng(0), sorted(set(" ".join(catalog["title"]).split()))
    labels = ["".join(rng.choice(list("bdklmvzaeiou"), 7)) for _ in range(600)]
    rows = np.arange(SIZE)
    return pl.DataFrame(
        {
            "id": rows.astype(str),
            "title": [" ".join([rng.choice(labels), *rng.choice(words, 4)]) for _ in rows],
            "slot": np.where(rows < 400, "top", "bottom"),
            "gender": np.where(rows % 7, "women", "men"),
            "drop": [f"drop {row % 40}" for row in rows],
            "price": rows,
        }
    )


@pytest.fixture(scope="module")
def folder(items, tmp_path_factory):
    folder = tmp_path_factory.mktemp("large") / "store"
    baskets = [["1", "2001"]] * 200 + [[str(n), str(1000 + n)] for n in range(2, 400)]
    lines = [(n, item) for n, basket in enumerate(baskets) for item in basket]
    orders = pl.DataFrame(lines, ["order_id", "sku"], orient="row")
    Stylist.train(items, orders, epochs=1).save(folder)
    return folder


def searching(monkeypatch):
    """Everything is made smaller, so that these few items take the path of very many."""
    monkeypatch.setattr(approximate, "SCANNED", 40)
    monkeypatch.setattr(batches, "MANY_PAIRS", 0)


@pytest.mark.parametrize("kept_to", [None, "drop"])
def test_export_finds_the_exact_top_ten(folder, kept_to, monkeypatch, tmp_path):
    stylist = Stylist.load(folder)
    stylist.save(tmp_path / "store")
    if kept_to:
        stylist.keep_to(kept_to)

    def found():
        stylist.export(tmp_path / "pages.parquet", slots=["bottom"], spread=0, min_price=1000)
        links = pl.read_parquet(tmp_path / "pages.parquet").select("id", "match_id")
        return set(links.cast(pl.Int64).rows())

    exact = found()
    searching(monkeypatch)
    rough = found()
    assert len(rough) == len(exact) == 4000
    assert len(rough & exact) >= 3800
    assert all(b >= 1000 and (a % 7 == 0) == (b % 7 == 0) for a, b in rough)
    assert kept_to or (1, 2001) in rough  # by the orders alone
    assert not kept_to or all(a % 40 == b % 40 for a, b in rough)


def test_an_edit_of_a_large_store_leaves_its_vectors_on_disk(small_store, rack, monkeypatch):
    monkeypatch.setattr(session, "MANY_ITEMS", 1)
    stylist = Stylist.load(small_store)
    stylist.edit("shirt", title="Green dress")
    edited = Stylist.load(small_store)
    assert not any(array.flags.owndata for array in edited.state.vectors.values())
    assert [match.id for match in edited.match("boots", slot="dress")] == ["shirt"]
    stylist.reset("shirt")
    assert not Stylist.load(small_store).state.vectors["key"].flags.owndata
    stylist.update(rack[1:])
    stylist.edit("jeans", price=1)  # which must not save the update too
    assert Stylist.load(small_store).state.index.ids.count("tee/red") == 1
    assert "shirt" in [match.id for match in Stylist.load(small_store).match("boots", slot="top")]


@pytest.mark.slow
def test_a_large_store_keeps_the_photo_of_an_edit(store, catalog, monkeypatch, tmp_path):
    monkeypatch.setattr(session, "MANY_ITEMS", 1)
    stylist, item = Stylist.load(store), catalog["id"][0]
    before = stylist.thumbnail(item)
    stylist.edit(item, photo=Image.open(catalog["image"][0]).rotate(180))
    monkeypatch.setenv("GOESWITH_CACHE", str(tmp_path / "empty"))
    assert Stylist.load(store).thumbnail(item) not in (None, before)


def test_a_file_written_in_parts_is_the_same(small_store, monkeypatch, tmp_path):
    stylist = Stylist.load(small_store)
    for kind in ("csv", "jsonl"):
        stylist.export(tmp_path / f"whole.{kind}")
        with monkeypatch.context() as patch:
            patch.setattr(export, "LINKS_AT_A_TIME", 4)
            stylist.export(tmp_path / f"parts.{kind}")
        whole = (tmp_path / f"whole.{kind}").read_bytes()
        assert whole.count(b"\n") > 12
        assert (tmp_path / f"parts.{kind}").read_bytes() == whole
