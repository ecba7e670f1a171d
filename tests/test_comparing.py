"""Rounds, tuning, resuming, and questions and scores out and in."""

import json
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from helpers import run, run_json

from goeswith import GoeswithError, evaluate
from goeswith.evaluation import metrics
from goeswith.models.custom import CustomModel

STYLES = 6
FITS = []


@dataclass
class Styles(CustomModel):
    """It reads the style off the title, as well as `skill` lets it."""

    skill: float = 1.0

    def fit(self, data):
        FITS.append((self.skill, set(data.items.frame["slot"])))

    def embed(self, items):
        numbers = items.frame["id"].str.extract(r"(\d+)").cast(int).to_numpy()
        noise = np.sin(np.outer(numbers + items.slots / 7, np.arange(1, STYLES + 1)) * 99)
        return self.skill * np.eye(STYLES)[numbers % STYLES] + noise / 10


class Constant(Styles):
    def embed(self, items):
        return np.ones((len(items), 1))


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(metrics, "RESAMPLES", 100)
    FITS.clear()


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Items whose numbers agree modulo `STYLES` go together. Ids would lose zeros as numbers."""
    folder, rng = tmp_path_factory.mktemp("styles"), np.random.default_rng(0)
    colours = ["red", "green", "pink", "black", "white", "grey"]
    items = [
        {"id": f"{n:03}{slot}", "title": f"{colours[n % STYLES]} {slot}", "slot": slot}
        for slot in ("top", "bottom", "shoes")
        for n in range(60)
    ]
    members = [
        {"outfit": n, "item": f"{n % STYLES + STYLES * rng.integers(10):03}{slot}"}
        for n in range(300)
        for slot in ("top", "bottom", "shoes")
    ]
    pl.DataFrame(items).write_csv(folder / "items.csv")
    pl.DataFrame(members).write_csv(folder / "outfits.csv")
    return folder


@pytest.mark.slow
def test_the_report_says_who_won_and_how_surely(data, tmp_path):
    report = evaluate(data, models=["rand", Styles(), Styles(0.99)], split="50/10/40", folds=1)
    assert report.verdict.startswith("Styles")
    assert "cannot be told apart from Styles" in report.verdict
    assert "rand" not in report.verdict
    gap = report.difference("Styles", "rand")["fair_auc"]
    assert 0.3 < gap.low < gap.value < gap.high
    assert report.chance["mrr"] == pytest.approx(0.2929, abs=1e-4)
    assert report.chance["fitb"] == 0.25
    assert report["Styles"].figures["echo"].value == report.chance["echo"] == 1
    assert report["rand"].figures["echo"].value < 0.4
    text = str(report)
    assert text.startswith(report.verdict)
    assert str(data) in text
    assert "*" not in next(line for line in text.splitlines() if line.startswith("rand"))
    report.write_html(tmp_path / "r.html")
    assert 'class="best figure"' in (tmp_path / "r.html").read_text()
    assert "beyond the noise" in evaluate(data, models=Styles, split="50/10/40").verdict


@pytest.mark.slow
def test_a_share_of_the_training_outfits_meets_the_same_questions(data):
    whole, half = (evaluate(data, models="pop", train_share=share) for share in (1, 0.5))
    assert 0.45 < half.setup["training pairs"] / whole.setup["training pairs"] < 0.6
    assert half["pop"].scores.drop("score").equals(whole["pop"].scores.drop("score"))
    assert half["pop"].scores["score"].sum() < whole["pop"].scores["score"].sum()


@pytest.mark.slow
def test_the_papers_tie_rule_gives_a_constant_nothing(data):
    half, lose = (evaluate(data, models=Constant, ties=t)["Constant"] for t in ("half", "lose"))
    assert [half.figures[m].value for m in ("auc", "fair_auc", "fitb")] == [0.5, 0.5, 0.25]
    assert [lose.figures[m].value for m in ("auc", "mrr", "fitb")] == [0, 0.1, 0]


@pytest.mark.slow
def test_tuning_chooses_on_validation_in_every_round_and_resumes(data, tmp_path):
    terms = {"models": Styles, "tune": {"skill": [0, 1]}, "out": tmp_path, "pair_only": True}
    first = evaluate(data, folds=2, **terms)
    assert [(skill, {"top", "bottom"}) for skill in (0, 1, 0, 1)] == FITS
    assert [(t.round, t.settings) for t in first["Styles"].trials if t.chosen] == [
        (0, {"skill": 1}), (1, {"skill": 1}),
    ]  # fmt: skip
    next(tmp_path.glob("Styles-1-*/marks.parquet")).unlink()
    assert evaluate(data, folds=2, **terms)["Styles"].figures == first["Styles"].figures
    assert len(FITS) == 5
    more = evaluate(data, folds=2, seeds=2, **terms).to_json()
    assert len(FITS) == 9
    assert len(more["results"][0]["by_round"]["auc"]) == 4
    assert json.loads((tmp_path / "report.json").read_text()) == more
    with pytest.raises(GoeswithError, match="other data or terms"):
        evaluate(data, folds=3, **terms)


@pytest.mark.slow
def test_questions_go_out_and_scores_come_back(data, tmp_path):
    own = evaluate(data, models=Styles(0.2), seeds=2, out=tmp_path)["Styles"].figures
    scores = pl.concat(map(pl.read_parquet, tmp_path.glob("Styles-*/scores.parquet")))
    scores = scores.with_columns(pl.col("round").cast(float))  # as pandas may leave it
    scores.write_csv(tmp_path / "scores.csv", separator=";", decimal_comma=True)
    given = ["--model", "none", "--scores", f"theirs={tmp_path}/scores.csv", "--seeds", 2]
    theirs = run_json("evaluate", data, *given)["results"][0]["figures"]
    assert {m: f["value"] for m, f in theirs.items()} == {
        m: own[m].value for m in ("auc", "mrr", "fitb")
    }

    questions, splits = (
        pl.read_parquet(tmp_path / f"{n}.parquet") for n in ("questions", "splits")
    )
    asked = questions.filter(round=0, metric="mrr")
    assert set(
        asked.group_by("question").agg(pl.len(), pl.sum("right")).drop("question").rows()
    ) == {(10, 1)}
    taught = splits.filter(round=0, part="train")
    worn = taught.join(taught, on="outfit").select(query="item", candidate="item_right")
    assert asked.join(worn, on=["query", "candidate"]).is_empty()
    splits.filter(round=0).write_csv(tmp_path / "split.csv")
    again, drawn = (evaluate(data, models="rand", split=s) for s in (tmp_path / "split.csv", None))
    assert again["rand"].figures == drawn["rand"].figures


@pytest.fixture
def every_pair(data):
    ids = pl.read_csv(data / "items.csv").select("id", style=pl.col("title").str.extract(r"(\w+)"))
    same = pl.col("style") == pl.col("style_right")
    return ids.join(ids, how="cross").select(query="id", candidate="id_right", score=same.cast(int))


@pytest.mark.slow
def test_scores_of_every_pair_earn_every_metric(data, every_pair):
    report = evaluate(data, models=[], scores={"<b>": every_pair})
    assert report["<b>"].figures.keys() == report.chance.keys()
    assert report["<b>"].figures["fair_auc"].value > 0.9


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda table: table.drop("score"), "no column score"),
        (lambda table: table.with_columns(score=pl.lit("high")), "score 'high'"),
        (lambda table: table.with_columns(score=np.inf), "finite"),
        (lambda table: table.vstack(table.with_columns(score=1 - table["score"])), "two scores"),
        (lambda table: table.gather_every(2), "answer no metric in full"),
    ],
)
def test_faulty_scores_are_refused(spoil, cause, data, every_pair):
    with pytest.raises(GoeswithError, match=cause):
        evaluate(data, models=[], scores={"theirs": spoil(every_pair)})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--ties", "win"], "half or lose"),
        (["--seeds", "0"], "from 1 up"),
        (["--folds", "1000"], "ask for fewer"),
        (["--split", "70/10/10"], "add up to 90"),
        (["--split", "70/10/20", "--folds", "3"], "has no folds"),
        (["--split", "disjoint"], "Polyvore Outfits"),
        (["--split", "nowhere.csv"], "no split"),
        (["--tune", "alpha=0,1"], "no setting 'alpha'"),
        (["--model", "no_such_module:Model"], "Cannot import"),
        (["--model", "json:JSONDecoder"], "not a subclass"),
    ],
)
def test_mistaken_terms_are_named(options, cause, data):
    result = run("evaluate", data, "--model", "rand", *options)
    assert result.code
    assert cause in result.err
