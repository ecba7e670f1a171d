"""What people decide: it is kept, listed and taken back."""

from datetime import datetime

import polars as pl
import pytest
from helpers import changed, ids_in, run, run_json

from goeswith import DuplicateItemError, GoeswithError, Stylist


def offered(stylist):
    return {match.id for match in stylist.match("shirt")}


def offer(stylist, item):
    return stylist.item(item)["price"], stylist.item(item)["in_stock"]


@pytest.mark.slow
@pytest.mark.parametrize("verb", ["update", "train", "train with the edits", "stale update"])
def test_a_newer_price_or_stock_replaces_a_hand_set_one(verb, small_store, rack):
    earlier = Stylist.load(small_store)
    Stylist.load(small_store).edit("jeans", price=5, in_stock=True, color="indigo")

    def write(rows):
        if verb.startswith("train"):
            stylist = Stylist.train(rows, edits_from=small_store if "edits" in verb else None)
        else:
            stylist = earlier if "stale" in verb else Stylist.load(small_store)
            stylist.update(rows)
        stylist.save(small_store)
        return Stylist.load(small_store)

    if "stale" not in verb:
        assert offer(write(rack), "jeans") == (5, True)  # the catalogue has said nothing new
    stylist = write(changed(rack, "jeans", price=70, in_stock=False))
    assert offer(stylist, "jeans") == (70, False)
    assert "jeans" not in offered(stylist)
    assert [(edit.field, edit.value) for edit in stylist.edits] == [("color", "indigo")]
    assert offer(write(rack), "jeans") == (60, True)  # and the old price does not revive the edit


def test_an_edit_made_after_the_catalogue_was_read_stands(small_store, rack):
    updater = Stylist.load(small_store)
    updater.update(changed(rack, "jeans", price=70))
    Stylist.load(small_store).edit("jeans", price=5)
    updater.save(small_store)
    assert Stylist.load(small_store).item("jeans")["price"] == 5


@pytest.mark.slow
def test_an_older_edit_never_beats_a_newer_one(small_store, rack, tmp_path):
    unsaved, stale = Stylist.train(rack), Stylist.load(small_store)
    stale.edit("jeans", title="Oldest", brand="Gone")
    unsaved.edit("jeans", title="Older")
    editor = Stylist.load(small_store)
    editor.edit("jeans", title="Newest jeans")
    editor.reset("jeans", "brand")
    unsaved.edit("skirt", title="Newest skirt")
    stale.save(small_store)
    unsaved.save(small_store)
    edits = Stylist.load(small_store).edits
    assert [edit.value for edit in edits] == ["Newest jeans", "Newest skirt"]


def test_every_edit_can_be_listed_and_taken_back(small_store, rack):
    stylist, before = Stylist.load(small_store), Stylist.load(small_store)
    stylist.edit("skirt", slot="Dress", price=5)
    stylist.add("mine", title="Green trousers")
    stylist.save_outfit(["shirt", "mine"])
    stylist.update(changed(rack, "skirt", brand="Acme"))
    stylist.save(small_store)
    stylist = Stylist.load(small_store)
    assert [(e.id, e.field, e.value, e.catalog_value) for e in stylist.edits][:2] == [
        ("skirt", "slot", "dress", None),
        ("skirt", "price", 5, 50),
    ]
    assert stylist.saved_outfits == [["mine", "shirt"]]
    assert stylist.reset("skirt", "slot").to_dict() == {"ids": ["skirt"], "fields": ["slot"]}
    assert (stylist.item("skirt")["slot"], stylist.item("skirt")["price"]) == ("bottom", 5)
    stylist.reset("skirt")
    assert (stylist.item("skirt")["price"], stylist.item("skirt")["brand"]) == (50, "Acme")
    assert stylist.reset("skirt").ids == []
    stylist.remove("mine")
    stylist.forget_outfit(["shirt", "mine"])
    stylist.update(rack)
    stylist.save(small_store)
    stylist = Stylist.load(small_store)
    assert (stylist.edits, stylist.saved_outfits) == ([], [])
    assert stylist.items.sort("id").equals(before.items.sort("id"))


def test_a_photo_set_by_hand_can_be_reset(catalog):
    stylist, top = Stylist.train(catalog.head(12)), catalog["id"][0]
    own = stylist.thumbnail(top)
    stylist.edit(top, photo=catalog["image"][20])
    assert stylist.thumbnail(top) != own
    stylist.reset(top, "photo")
    assert stylist.thumbnail(top) == own


def test_a_handle_means_all_its_colourways(small_store):
    result = run("edit", small_store, "tee", "--hide")
    assert "tee/red, tee/blue" in result.err
    stylist = Stylist.load(small_store)
    assert {match.id for match in stylist.match("jeans", slot="top")} == {"shirt"}
    assert stylist.edit("tee/red", hidden=False).ids == ["tee/red"]
    assert stylist.reset("tee").ids == ["tee/red", "tee/blue"]


@pytest.mark.parametrize("name", ["jeans", "tee", "theirs"])
def test_add_refuses_a_name_that_is_taken(name, small_store):
    stale = Stylist.load(small_store)
    Stylist.load(small_store).add("theirs", title="Grey skirt")
    with pytest.raises(DuplicateItemError, match="already an item"):
        stale.add(name, title="Usurper")
    assert "Usurper" not in Stylist.load(small_store).items["title"]


def test_a_new_item_inherits_nothing_from_a_dropped_one(rack):
    stylist = Stylist.train(rack)
    stylist.edit("boots", hidden=True)
    stylist.update(rack[:-1])
    stylist.add("boots", title="Brown boots")
    assert "boots" in offered(stylist)


@pytest.mark.parametrize(
    ("verb", "arguments", "fields", "cause"),
    [
        ("edit", ["jeans"], {}, "nothing to change"),
        ("edit", ["jeans"], {"colr": "red"}, "did you mean color"),
        ("edit", ["jeans"], {"price": -1}, "price cannot be -1"),
        ("edit", ["jeans"], {"price": float("nan")}, "price cannot be nan"),
        ("edit", ["jeans"], {"hidden": "maybe"}, "hidden cannot be 'maybe'"),
        ("edit", ["jeans"], {"slot": "hat"}, "slot cannot be 'hat'"),
        ("edit", ["nope"], {"price": 1}, "no item 'nope'"),
        ("reset", ["jeans", "prize"], {}, "did you mean price"),
        ("remove", ["jeans"], {}, "comes from the catalogue"),
        ("forget_outfit", [["shirt", "jeans"]], {}, "not saved"),
    ],
)
def test_a_bad_edit_names_its_cause(verb, arguments, fields, cause, rack):
    with pytest.raises(GoeswithError, match=cause):
        getattr(Stylist.train(rack), verb)(*arguments, **fields)


@pytest.mark.slow
def test_the_command_line_has_every_verb(small_store):
    assert (
        run_json("add", small_store, "mine", "--title", "Red skirt", "--price", "5")["price"] == 5
    )
    assert not run_json("edit", small_store, "jeans", "--no-in-stock", "--brand", "A")["in_stock"]
    assert run_json("reset", small_store, "jeans", "brand")["fields"] == ["brand"]
    run_json("save-outfit", small_store, "shirt", "mine")
    stylist = Stylist.load(small_store)
    assert run_json("edits", small_store) == [edit.to_dict() for edit in stylist.edits]
    assert "in_stock" in run("edits", small_store).out
    assert run_json("saved-outfits", small_store) == [["mine", "shirt"]]
    assert run_json("item", small_store, "mine") == stylist.item("mine")
    assert run_json("problems", small_store) == run_json("history", small_store) == []
    asked = ["--query", "shirt", "--query", "shirt", "boots", "--candidates", "jeans", "mine"]
    scores = stylist.scores(["shirt", ["shirt", "boots"]], ["jeans", "mine"])
    assert run_json("scores", small_store, *asked) == scores.tolist()
    run_json("forget-outfit", small_store, "mine", "shirt")
    assert run_json("remove", small_store, "mine")["ids"] == ["mine"]
    assert run_json("saved-outfits", small_store) == []


NEVER = '[[rule]]\n{}effect = "never"\nfirst = {{ words = "shirt" }}\nsecond = {{ words = "{}" }}'


@pytest.mark.parametrize("name", ["", 'name = "ours"\n'])
def test_rule_files_of_one_name_both_count(name, rack, tmp_path):
    for kind in ("jeans", "skirt"):
        (tmp_path / kind).mkdir()
        (tmp_path / kind / "rules.toml").write_text(NEVER.format(name, kind))
    assert offered(Stylist.train(rack, rules=list(tmp_path.glob("*/rules.toml")))) == {"boots"}


@pytest.mark.slow
def test_mined_rules_join_the_users_own(shop, catalog, tmp_path):
    (tmp_path / "mine.toml").write_text(NEVER.format('name = "ours"\n', "jeans"))
    rules = tmp_path / "mine.toml"
    stylist = Stylist.train(catalog.drop("image"), shop / "outfits.csv", rules=rules, epochs=1)
    stylist.save(store := tmp_path / "store")
    mined = run_json("rules", store, "--mine", "5", "--out", tmp_path / "mined.toml")
    run_json("retrain", store, "--rules", tmp_path / "mined.toml")
    names = {rule["name"] for rule in run_json("rules", store)}
    assert names >= {"ours", *(rule["name"] for rule in mined)}


def test_photos_that_reach_a_store_of_text_count(catalog):
    few = catalog.head(40).with_columns(title=pl.col("slot")).select("id", "title", "slot", "image")
    stylist = Stylist.train(few.drop("image"))
    stylist.update(few)
    photos, ids = few.filter(slot="top")["image"][:3], few["id"]
    lists = {tuple(m.id for m in stylist.match(photo=p, query_slot="top", k=3)) for p in photos}
    assert len(lists) > 1
    tops = ids_in(few, "top")
    assert stylist.scores(tops, ids) == pytest.approx(Stylist.train(few).scores(tops, ids))


def test_edits_follow_an_item_that_is_split_into_colourways(rack):
    stylist = Stylist.train(rack)
    stylist.edit("skirt", hidden=True)
    parts = [rack[4] | {"id": f"skirt/{colour}", "group": "skirt"} for colour in ("black", "red")]
    stylist.update(rack[:4] + parts + rack[5:])
    assert offered(stylist) == {"jeans", "boots"}
    assert stylist.reset("skirt").ids == ["skirt/black", "skirt/red"]


def test_a_sale_starts_and_ends_in_a_store_that_is_not_updated(rack, tmp_path, monkeypatch):
    sale = {"sale_price": "30", "sale_starts": "2090-01-01", "sale_ends": "2090-01-31"}
    Stylist.train([row | sale for row in rack]).save(tmp_path / "store")
    stylist = Stylist.load(tmp_path / "store")
    stylist.edit("skirt", price=45)
    for day, price in (("2089-12-30", 60), ("2090-01-15", 30), ("2090-02-02", 60)):
        monkeypatch.setattr("time.time", datetime.fromisoformat(day).timestamp)
        assert (stylist.item("jeans")["price"], stylist.item("skirt")["price"]) == (price, 45)
        assert bool(stylist.match("shirt", slot="bottom", max_price=40)) == (price == 30)
