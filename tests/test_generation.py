"""Generated garments: what the generators draw, how that is measured, and what a paper is given."""

import re
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import run, run_json
from PIL import Image, ImageDraw

from goeswith import CustomModel, GoeswithError, Stylist, evaluate
from goeswith.evaluation import metrics
from goeswith.features.photos import cache_blobs

pytestmark = pytest.mark.slow
COLOURS = {"red": (190, 40, 40), "blue": (50, 80, 170)}
OUTLINES = {
    "top": [(20, 40), (140, 40), (140, 80), (115, 80), (115, 160), (45, 160), (45, 80), (20, 80)],
    "red": [(50, 60), (110, 60), (140, 140), (20, 140)],  # a skirt
    "blue": [(55, 20), (105, 20), (112, 180), (88, 180), (80, 70), (72, 180), (48, 180)],
}
SMALL = {"width": 8, "dimensions": 8, "word_size": 8, "text_maps": 4, "batch_size": 16}


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """Red tops go with red skirts and blue ones with blue trousers, each in its own shoot."""
    folder, rng, items = tmp_path_factory.mktemp("pairs"), np.random.default_rng(0), []
    for n in range(128):
        colour, slot = list(COLOURS)[n % 2], ("top", "bottom")[n // 64]
        photo = Image.new("RGB", (160, 200), (232, 228, 220) if n % 4 < 2 else (205, 208, 215))
        corners = np.array(OUTLINES.get(slot, OUTLINES[colour]))
        corners = corners + rng.integers(-2, 3, corners.shape)
        cloth = tuple((COLOURS[colour] + rng.integers(-12, 12, 3)).tolist())
        ImageDraw.Draw(photo).polygon(corners.ravel().tolist(), cloth)
        photo.save(folder / f"{n}.png")
        items.append({"id": n, "title": f"{colour} {slot}", "slot": slot, "image": f"{n}.png"})
    pl.DataFrame(items).write_csv(folder / "items.csv")
    tops = np.arange(256) % 64
    bottoms = 64 + tops % 4 + 4 * rng.integers(16, size=256)
    pl.DataFrame({"top": tops, "bottom": bottoms}).write_csv(folder / "outfits.csv")
    return folder


class Copies(CustomModel):
    """It draws the outline that goes with the top's colour."""

    def fit(self, data):
        self.gain = np.ones(1)

    def embed(self, items):
        return np.eye(2)[items.frame["title"].str.contains("red").cast(int)] * self.gain

    def sketch(self, query, slot):
        colour, picture = query.words()[0][0], Image.new("RGB", (160, 200), "white")
        ImageDraw.Draw(picture).polygon(OUTLINES[colour], COLOURS[colour])
        return picture


def test_kid_is_the_unbiased_squared_mmd():
    rng = np.random.default_rng(0)
    real, alike, shifted = rng.normal(size=(3, 200, 8)) + np.array([0, 0, 0.5])[:, None, None]

    def kernel(a, b):
        return ((a @ b.T / 8 + 1) ** 3)[~np.eye(200, dtype=bool)].mean()

    expected = kernel(real, real) + kernel(shifted, shifted) - 2 * kernel(real, shifted)
    assert metrics.kid(shifted, real).mean() == pytest.approx(expected)
    assert abs(metrics.kid(alike, real).mean()) < expected / 10


def test_a_gain_is_the_diagonal_less_the_rest():
    table = np.random.default_rng(0).random((30, 30))
    table[:, 29] = np.nan
    known, parts = table[:29, :29], metrics.gain(table)
    assert np.isnan(parts[29])
    expected = known.diagonal().mean() - known[~np.eye(29, dtype=bool)].mean()
    assert parts[:29].mean() == pytest.approx(expected)


@pytest.mark.parametrize("model", ["mgcm", "farm"])
def test_a_template_has_the_partners_shape_and_colour_on_white(model, pairs):
    stylist = Stylist.train(pairs, model=model, settings=SMALL | {"epochs": 3, "warm_up": 120})
    for top, (strongest, width) in {"0": (0, range(190, 256)), "1": (2, range(50, 130))}.items():
        pixels = np.asarray(stylist.sketch(top))
        cloth = pixels.min(axis=2) < 150
        assert pixels[cloth].mean(axis=0).argmax() == strongest
        assert cloth.any(axis=0).sum() in width
        assert pixels[:20, :20].mean() > 235
    assert {"ranking loss", "pixel loss", "mode loss"} <= stylist.history[0].keys()
    before = cache_blobs().path.read_bytes()
    stylist.sketch(photo=Image.open(pairs / "0.png").rotate(3), query_slot="top")
    assert cache_blobs().path.read_bytes() == before  # a query's photo leaves no trace


def test_your_own_pictures_are_measured_beside_the_baselines(pairs, tmp_path):
    first = evaluate(pairs, models=Copies, sketches=12, out=tmp_path)
    own, mean, random = (result.figures for result in first.drawn.values())
    assert list(first.drawn)[1:] == ["mean image (blind)", "random real partner (blind)"]
    assert own["colour"].value == 1 > random["colour"].value
    assert own["closeness"].value > random["closeness"].value + 0.2
    assert own["colour_gain"].value == pytest.approx(0.5, abs=0.1)
    assert mean["colour_gain"].value == pytest.approx(0)
    assert mean["closeness_gain"].value == pytest.approx(0)
    assert mean["kid"].value > own["kid"].value
    assert mean["variety"].value == 0 < own["variety"].value

    asked = pl.read_parquet(tmp_path / "sketches.parquet")
    (folder,) = tmp_path.glob("Copies-*")
    table = asked.with_columns(image=pl.format("sketch-{}.jpg", pl.int_range(pl.len())))
    table.write_csv(folder / "drawn.csv")
    given = ["--model", "none", "--images", f"theirs={folder}/drawn.csv", "--sketches", 12]
    theirs = run_json("evaluate", pairs, *given)["drawn"]["theirs"]
    assert theirs["closeness"]["value"] == pytest.approx(own["closeness"].value, abs=0.05)
    assert "has no image for" in run("evaluate", pairs, *given[:-1], 13).err


@pytest.mark.parametrize("model", ["mgcm-plus", Copies])
def test_a_finished_run_opens_as_a_store_and_draws_later(model, pairs, tmp_path, caplog):
    (result,) = [r for r in evaluate(pairs, models=model, out=tmp_path).results if not r.blind]
    asked = result.scores.filter(metric="mrr", question=0)
    scores = Stylist.load(result.stores[0]).scores(asked["query"][:1], asked["candidate"])
    assert scores[0] == pytest.approx(asked["score"].to_numpy(), abs=1e-4)
    caplog.set_level("INFO", "goeswith")
    later = evaluate(pairs, models=model, out=tmp_path, sketches=3)
    assert "finished before" in caplog.text
    assert len(later.drawn[result.model].sketches) == 3


def test_a_shoot_that_leaks_is_controlled_for_unasked(pairs):
    fair, loose = (
        evaluate(pairs, models="rand", split="40/10/50", fair_within=v) for v in (None, "none")
    )
    assert fair["backdrop colour"].figures["fair_auc"].value == pytest.approx(0.5, abs=0.08)
    assert "--within backdrop" in fair.warnings()[0]
    assert loose["backdrop colour"].figures["fair_auc"].value > 0.7
    assert loose.verdict.startswith("There is no winner: backdrop colour (blind) reaches")
    assert "--fair-within" in loose.warnings()[0]
    assert "no winner: fair_auc rests on" in evaluate(pairs, models=Copies).verdict
    with pytest.raises(GoeswithError, match="train_share cannot be"):
        evaluate(pairs, train_share=0)


def test_a_paper_gets_its_tables_and_figures_and_the_page_fits_a_phone(pairs, tmp_path, browser):
    settings = [f"--set={name}={value}" for name, value in (SMALL | {"epochs": 2}).items()]
    files = ["--tables", tmp_path, "--figures", tmp_path, "--report", tmp_path / "r.html"]
    options = ["--model", "mgcm", "--set", "warm_up=1", "--sketches", 4, *settings, *files]
    report = run_json("evaluate", pairs, *options)
    figure = report["results"][0]["figures"]["fair_auc"]
    row = pl.read_csv(tmp_path / "results.csv").filter(model="mgcm", metric="fair_auc")
    assert row.select("value", "low", "high").to_dicts() == [figure]
    latex = (tmp_path / "results.tex").read_text()
    assert rf"& {figure['value']:.3f} $\pm$" in latex
    assert not re.search(r"(?<!\\)_", latex)
    for name in ("templates", "failures", "ranked-lists", "pixel-loss", "ranking-loss"):
        assert (tmp_path / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    page = browser.new_page(viewport={"width": 390, "height": 800}, is_mobile=True)
    page.set_content((tmp_path / "r.html").read_text())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator(".answer").count() == 3


def test_a_store_of_the_release_scores_and_draws_as_it_did(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("data") / "store-mgcm-release.zip", tmp_path)
    stylist = Stylist.load(tmp_path)
    scores = stylist.scores(["TOP-002"], ["BOT-000", "BOT-004"])[0]
    assert scores == pytest.approx([0.6458, 0.5426], abs=1e-4)
    matches = stylist.match(photo=stylist.thumbnail("TOP-005"), query_slot="top")
    assert [match.score for match in matches] == pytest.approx([0.6319, 0.5239], abs=1e-3)
    assert np.mean(stylist.sketch("TOP-002")) == pytest.approx(137.02, abs=0.05)
