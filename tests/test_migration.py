"""Stores that earlier releases wrote open whole."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from goeswith import GoeswithError, Stylist

DATA = Path(__file__).with_name("data")
BOTTOMS = ["BOT-000", "BOT-004", "BOT-011", "BOT-015"]


@pytest.fixture
def stores(tmp_path):
    """Drawn garments, with a `never` rule, and edits from before and after the last save."""
    shutil.unpack_archive(DATA / "stores-format-1-photos.zip", tmp_path)
    return tmp_path


@pytest.mark.parametrize("model", ["mgcm-plus", pytest.param("ibr", marks=pytest.mark.slow)])
def test_format_1_with_photos_edits_rules_and_a_saved_outfit(model, stores):
    for stylist in (Stylist.load(stores / model), Stylist.load(stores / model)):
        assert stylist.items.height == 11
        assert all(stylist.thumbnail(item) for item in stylist.items["id"])
        assert {
            (edit.id, edit.field): edit.value for edit in stylist.edits if edit.id != "mine"
        } == {
            ("BOT-000", "price"): 1,
            ("BOT-000", "title"): "Black culottes",
            ("TOP-008", "slot"): "outerwear",
            ("SHO-030", "hidden"): True,
        }
        assert (stylist.item("mine")["price"], stylist.item("TOP-008")["slot"]) == (5, "outerwear")
        assert stylist.saved_outfits == [["TOP-002", "mine"]]
        matches = {match.id: match for match in stylist.match("TOP-005", slot="bottom")}
        assert matches.keys() == {*BOTTOMS[1:], "mine"}  # the rule keeps the culottes out
        assert ("TOP-005", "BOT-004") in [reason.ids for reason in matches["BOT-004"].reasons]
        assert stylist.problems == []
    assert json.loads((stores / model / "goeswith.json").read_text())["format"] == 2
    if model == "ibr":  # what format 1's release gave, where a saved outfit had no effect yet
        stylist.forget_outfit(["TOP-002", "mine"])
        released = [-0.4744, -1.7867, -1.5729, -0.5362]
        assert stylist.scores(["TOP-002"], BOTTOMS)[0] == pytest.approx(released, abs=1e-4)
    stylist.reset("TOP-008")
    stylist.remove("mine")
    stylist.retrain()
    stylist.save(stores / model)
    stylist = Stylist.load(stores / model)
    assert (stylist.items.height, stylist.item("TOP-008")["slot"]) == (10, "top")


def test_format_1_of_text_alone(tmp_path):
    shutil.unpack_archive(DATA / "store-format-1.zip", tmp_path)
    stylist = Stylist.load(tmp_path)
    assert {match.id for match in stylist.match("A")} == {"B", "C", "F"}
    assert stylist.match("A")[0].id == "B"
    assert stylist.item("E")["hidden"]
    assert stylist.saved_outfits == [["C", "D"]]


def test_training_over_format_1_keeps_its_edits(stores, rack):
    Stylist.train(rack).save(stores / "mgcm-plus")
    stylist = Stylist.load(stores / "mgcm-plus")
    assert stylist.thumbnail("mine")
    assert stylist.saved_outfits == [["TOP-002", "mine"]]


def test_format_1_without_its_edits_says_so(stores):
    (stores / "mgcm-plus" / "edits.sqlite").unlink()
    with pytest.raises(GoeswithError, match=r"edits\.sqlite"):
        Stylist.load(stores / "mgcm-plus")


def test_without_torch_a_published_models_store_names_the_extra(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).parent / "data" / "stores-format-1-photos.zip", tmp_path)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(GoeswithError, match=r"^The model ibr needs the 'torch' extra"):
        Stylist.load(tmp_path / "ibr")
