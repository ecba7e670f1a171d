"""Writing links to a shop, through its API or in an import file."""

import csv

import polars as pl
import pytest
from helpers import run, run_json
from hypothesis import given
from hypothesis import strategies as st
from stand_ins import Shopify, product

from goeswith import GoeswithError, ShopError, Stylist
from goeswith.platforms import imports
from goeswith.platforms.links import Linked, Product

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(live, log_in, tmp_path):
    """A store of a shop whose merchant has linked `shirt-0` to a piece that we never would."""
    live["shirt-0"].links = [live["shirt-5"].id]
    log_in(live)
    Stylist.train(live.url).save(tmp_path / "s")
    return tmp_path / "s"


def is_write(request):
    return "mutation" in request.body or request.path.endswith("batch")


def linking_to(shop, handle):
    return {p.handle for p in shop.products if shop[handle].id in p.links}


def imported(shop, stylist, path, **options):
    """Export the shop, bring the store up to date, and import the file that it writes."""
    stylist.update(pl.DataFrame(shop.export()))
    done = stylist.export(path, type(shop).__name__, k=3, **options)
    rows = []
    for part in done["files"]:
        with open(part, encoding="utf-8", newline="") as file:  # noqa: PTH123
            rows += csv.DictReader(file)
    shop.take_import(rows)
    return done


def test_only_changes_are_written_and_the_merchant_s_links_stay(live, folder):
    before = live.links()
    planned = run_json("publish", folder, "-k", 3, "--dry-run")
    assert (live.links(), (folder / "links.sqlite").exists()) == (before, False)
    assert run_json("publish", folder, "-k", 3)["changes"] == planned["changes"]
    assert {len(links) for links in live.links().values()} == {3}
    assert live["shirt-0"].links[0] == live["shirt-5"].id

    live.written.clear()
    assert (run_json("publish", folder, "-k", 3)["changes"], live.written) == ([], [])

    gone = live[live["shirt-0"].links[1]]
    affected, before = linking_to(live, gone.handle), live.links()
    gone.sell_out()
    live["dress-2"].links.append(gone.id)  # the merchant wants it there even so
    chosen = gone.id not in before["dress-2"]
    run_json("sync", folder)
    run_json("publish", folder, "-k", 3)
    assert linking_to(live, gone.handle) == ({"dress-2"} if chosen else set())
    assert affected <= set(live.written)
    assert all(set(before[handle]) != set(live[handle].links) for handle in live.written)
    assert live["shirt-0"].links[0] == live["shirt-5"].id


def test_own_links_are_known_after_a_new_train_and_a_rename(live, folder):
    run_json("publish", folder, "-k", 3)
    renamed = live[live["shirt-0"].links[1]]
    renamed.handle = "renamed"
    renamed.sell_out()
    run_json("train", live.url, "--out", folder)
    run_json("publish", folder, "-k", 3)
    assert linking_to(live, "renamed") == set()


def test_undo_goes_back_run_by_run_and_keeps_later_choices(live, folder):
    stylist, first = Stylist.load(folder), live.links()
    stylist.publish(k=2)
    second = live.links()
    stylist.publish(k=4, replace_links=True)
    assert live["shirt-5"].id not in live["shirt-0"].links
    assert stylist.publish(undo=True, dry_run=True).changes
    stylist.publish(undo=True)
    assert live.links() == second
    live["jeans-1"].links.append(live["jeans-6"].id)
    assert run("publish", folder, "--undo").code == 0
    assert live.links() == first | {"jeans-1": [live["jeans-6"].id]}
    with pytest.raises(GoeswithError, match="Nothing"):
        stylist.publish(undo=True)


@pytest.mark.parametrize("arrives", [False, True])
def test_a_run_that_is_cut_short_is_resumed_and_undone_as_one(live, folder, arrives):
    def fail_the_second_batch(request):
        if is_write(request) and live.written:
            if arrives and not lost:
                lost.append(live.answer(request))
            return 400, b""
        return None

    live.products += [product(number) for number in range(20, 110)]
    stylist, before, lost = Stylist.load(folder), live.links(), []
    stylist.sync()
    live.fault = fail_the_second_batch
    with pytest.raises(ShopError, match="of 110 products are written"):
        stylist.publish(k=3)
    live.fault = lambda request: None
    stylist.publish(k=3)
    assert sorted(live.written) == sorted(before)
    stylist.publish(k=1)  # which shows that the unconfirmed links are known to be ours
    assert {len(links) for links in live.links().values()} == {1}
    stylist.publish(undo=True), stylist.publish(undo=True)
    assert live.links() == before


def test_one_refusal_does_not_stop_the_rest(live, folder):
    def meddle(request):
        if is_write(request) and isinstance(live, Shopify):
            live["jeans-1"].links = [live["jeans-6"].id]
        elif is_write(request):
            live.products.remove(live["jeans-1"])

    live.fault = meddle
    result = run("publish", folder)
    assert (result.code, "jeans-1: " in result.err, len(live.written)) == (1, True, 19)


def test_a_store_from_an_export_needs_an_address_and_credentials(live, log_in, tmp_path):
    live["shirt-0"].links = [404]
    Stylist.train(pl.DataFrame(live.export())).save(tmp_path / "s")
    assert "--to" in run("publish", tmp_path / "s").err
    assert live.environment[0][0] in run("publish", tmp_path / "s", "--to", live.url).err
    log_in(live)
    assert len(run_json("publish", tmp_path / "s", "--to", live.url)["changes"]) == 20
    assert 404 not in live["shirt-0"].links
    live.products = [product(number) for number in range(50, 60)]
    assert "none of this store's" in run("publish", tmp_path / "s", "--to", live.url).err


def test_a_second_import_replaces_our_links_and_keeps_the_merchant_s(live, folder, tmp_path):
    stylist, path = Stylist.load(folder), tmp_path / "import.csv"
    live["dress-2"].published, live["dress-2"].links = False, [404]
    live["jeans-1"].links = [404]
    imported(live, stylist, path)
    assert (live["dress-2"].published, 404 in live["jeans-1"].links) == (False, False)
    assert imported(live, stylist, path)["changed"] == 0
    gone = live[live["shirt-0"].links[1]]
    gone.sell_out()
    assert 0 < imported(live, stylist, path)["changed"] < 20
    assert linking_to(live, gone.handle) == set()
    assert live["shirt-0"].links[0] == live["shirt-5"].id
    stylist.publish(k=1)  # the API knows the file's links for ours too
    assert {len(p.links) for p in live.products if p.published} == {1}


def test_a_large_import_is_split(live, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(imports.FILES[type(live).__name__.lower()], "max_bytes", 500)
    done = imported(live, Stylist.load(folder), tmp_path / "import.csv")
    sizes = [path.stat().st_size for path in tmp_path.glob("import*.csv")]
    assert (len(sizes) == len(done["files"]) > 1, max(sizes) < 500) == (True, True)
    assert {len(links) for links in live.links().values()} == {3}


@pytest.mark.parametrize("by_file", [False, True])
def test_replacing_once_adopts_the_links_of_another_store(live, folder, tmp_path, by_file):
    Stylist.load(folder).publish(k=3)
    (folder / "links.sqlite").unlink()
    stylist = Stylist.load(folder)
    assert stylist.publish(k=1).changes == []
    if by_file:
        imported(live, stylist, tmp_path / "import.csv", replace_links=True)
    else:
        stylist.publish(k=3, replace_links=True)
    stylist.publish(k=1)
    assert {len(links) for links in live.links().values()} == {1}


def test_a_storefront_does_not_show_the_links_that_a_file_would_overwrite(live, tmp_path):
    with pytest.raises(GoeswithError, match="credentials"):
        Stylist.train(live.url).export(tmp_path / "import.csv", type(live).__name__)


NAMES = st.lists(st.sampled_from("abcdefgx"), unique=True)


@given(NAMES, NAMES, NAMES, st.integers(1, 6))
def test_merging_links(current, own, wanted, k):
    others = [Product(name, name) for name in "abcdefg"]

    def merged(links, ours):
        linked = Linked([Product("p", "p", tuple(links)), *others], {"p": ours})
        return linked.plan({"p": wanted}, k, replace=False)[0]

    merchant_s = [name for name in current if name not in own and name != "x"]
    for rewrite in merged(current, own):
        links = [link.name for link in rewrite.links]
        assert links[: len(merchant_s)] == merchant_s
        assert set(links[len(merchant_s) :]) == rewrite.own <= set(wanted) - {"x"}
        assert len(links) <= max(k, len(merchant_s))
        assert merged(links, rewrite.own) == []
