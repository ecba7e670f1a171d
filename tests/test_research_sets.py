"""The research sets' layouts, and the questions that they publish."""

import json

import numpy as np
import pytest
from helpers import read

from goeswith import GoeswithError, evaluate
from goeswith.models.custom import CustomModel
from goeswith.sources.catalogs import read_catalog

COLOURS = ["red", "green", "black", "white"]
KINDS = {"tops": (17, "Blouses"), "bottoms": (27, "Jeans"), "shoes": (42, "Boots")}
SETS = {"train": range(100, 260), "valid": range(300, 320), "test": range(400, 424)}


class SameColour(CustomModel):
    def fit(self, data):
        pass

    def embed(self, items):
        return np.array([[c in words for c in COLOURS] for words in items.words()])


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


def questions(right_first):
    """A set's items share its colour, and the next three sets have the other colours."""
    sets = list(SETS["test"])
    blanks, lines = [], []
    for place, own in enumerate(sets):
        others = [sets[(place + step) % len(sets)] for step in (1, 2, 3)]
        answers = [f"{n}_3" for n in ([own, *others] if right_first else [*others, own])]
        blanks.append(
            {"question": [f"{own}_1", f"{own}_2"], "answers": answers, "blank_position": 3}
        )
        lines += [f"1 {own}_1 {own}_2 {own}_3", f"0 {own}_1 {others[0]}_2 {others[1]}_3"]
    return blanks, "\r\n".join(lines) + "\r\n"


@pytest.fixture
def polyvore(tmp_path):
    blanks, rated = questions(right_first=False)
    files = {
        "polyvore_item_metadata.json": {
            f"{n}{i}": {
                "url_name": f"{COLOURS[n % 4]} {kind}",
                "title": "",
                "semantic_category": kind,
            }
            for sets in SETS.values()
            for n in sets
            for i, kind in enumerate(KINDS, 1)
        }
    }
    for version, count in (("nondisjoint", None), ("disjoint", 120)):
        files |= {f"{version}/fill_in_blank_test.json": blanks}
        files |= {f"{version}/compatibility_test.txt": rated}
        for part, sets in SETS.items():
            files[f"{version}/{part}.json"] = [
                {"set_id": str(n), "items": [{"item_id": f"{n}{i}", "index": i} for i in (1, 2, 3)]}
                for n in sets[:count]
            ]
    return write(tmp_path, files)


@pytest.fixture
def maryland(tmp_path):
    blanks, rated = questions(right_first=True)
    files = {
        f"{part}_no_dup.json": [
            {
                "set_id": str(n),
                "items": [
                    {"index": i, "name": f"{COLOURS[n % 4]} one", "categoryid": number}
                    for i, (number, _) in enumerate(KINDS.values(), 1)
                ],
            }
            for n in sets
        ]
        for part, sets in SETS.items()
    }
    files["category_id.txt"] = "".join(f"{number} {name}\n" for number, name in KINDS.values())
    files |= {"fill_in_blank_test.json": blanks, "fashion_compatibility_prediction.txt": rated}
    return write(tmp_path, files)


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["polyvore", "maryland"])
def test_the_published_questions_are_asked(layout, request):
    report = evaluate(request.getfixturevalue(layout), models=SameColour)
    assert (report.setup["published_fitb questions"], report.chance["published_fitb"]) == (24, 0.25)
    for metric in ("published_fitb", "compatibility"):
        assert report["SameColour"].figures[metric].value == 1
        assert report["popularity"].figures[metric].value == report.chance[metric]


@pytest.mark.slow
def test_the_whole_outfit_models_answer_them_on_the_disjoint_split(polyvore):
    settings = {"word_size": 16, "text_maps": 8, "dimensions": 32, "layers": 1, "heads": 2}
    settings |= {
        "epochs": 25,
        "patience": 25,
        "batch_size": 16,
        "learning_rate": 0.005,
        "dropout": 0,
    }
    models = ["type-aware", "outfit-transformer"]
    report = evaluate(polyvore, models=models, split="disjoint", settings=settings)
    assert report.setup["training pairs"] == 120
    for model in models:
        assert report[model].figures["published_fitb"].value > 0.9
        assert report[model].figures["compatibility"].value > 0.8


def test_a_question_about_an_unknown_item_is_not_dropped(maryland):
    write(maryland, {"fashion_compatibility_prediction.txt": "1 400_1 400_2\n0 400_1 9_9\n"})
    with pytest.raises(GoeswithError, match="400_1 9_9"):
        evaluate(maryland, models="rand")


def test_marylands_categories_give_the_slots(maryland):
    items = read(maryland)
    assert [items[f"100_{i}"]["slot"] for i in (1, 2, 3)] == ["top", "bottom", "shoes"]


def test_the_akd_repository_as_it_is_cloned(tmp_path):
    texts = {
        "top_id": "1.0\n",
        "top_text": "tee\n",
        "bottom_id": "2.0\n3.0\n",
        "bottom_text": "a\nb\n",
    }
    files = {f"data_process/processed_text/{name}.txt": text for name, text in texts.items()}
    files |= {f"data/exp_id/{part}_ijk_shuffled_811.txt": "1.0\t2.0\t3.0\n" for part in SETS}
    assert read_catalog(write(tmp_path, files)).splits.negatives == {
        ("top/1", "bottom/2"): ["bottom/3"]
    }


def test_gecos_devdata_is_the_validation_set(tmp_path):
    names = ["traindata_tops", "devdata_tops", "testdata_tops"]
    files = {f"files/{name}.csv": f"tshirt,positive_pant\n{n},9\n" for n, name in enumerate(names)}
    splits = read_catalog(write(tmp_path, files | {"img/9.jpg": ""})).splits
    assert [splits.train, splits.valid, splits.test] == [
        [(f"top/{n}", "bottom/9")] for n in range(3)
    ]
