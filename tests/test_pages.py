"""The look on a product's page, which is the same in Python, over HTTP and in the widget."""

from collections import Counter
from itertools import combinations

import pytest
from helpers import changed, eventually, run_json

from goeswith import Stylist
from goeswith.catalog.slots import wearable_together
from goeswith.stylist.storefront import Storefront
from goeswith.stylist.view import View


@pytest.mark.slow
def test_every_page_gets_a_look_that_can_be_worn_and_the_shop_is_spread(stylist):
    slots, spread, plain = (
        dict(stylist.items["id", "slot"].rows()),
        stylist.pages(),
        stylist.pages(spread=0),
    )
    assert spread.keys() == {item for item, slot in slots.items() if slot != "other"}
    for page in spread.values():
        worn = [slots[item] for item in page.ids]
        assert all(wearable_together(*pair) for pair in combinations(worn, 2))
        assert (
            page.kind != "look"
            or {"dress", "shoes"} <= {*worn}
            or {"top", "bottom", "shoes"} <= {*worn}
        )
    shown, crowded = (
        Counter(i for p in each.values() for i in p.pieces) for each in (spread, plain)
    )
    assert len(shown) > len(crowded)
    assert max(shown.values()) < max(crowded.values())


@pytest.mark.slow
def test_a_look_has_no_clash_and_does_not_depend_on_the_pages_that_it_is_made_with(
    trained, monkeypatch
):
    together = Stylist.load(trained).pages()
    monkeypatch.setattr("goeswith.shop.pages.MAX_BATCHED_ITEMS", 0)
    stylist = Stylist.load(trained)
    for item, page in list(together.items())[::12]:
        assert stylist.page(item).pieces == page.pieces
        assert {clash.name for clash in stylist.rate(page.ids).clashes} <= {"focal point"}


@pytest.mark.slow
@pytest.mark.parametrize("spread", [0.5, 0])
def test_the_widget_shows_exactly_the_page(serve, stylist, trained, spread):
    server = serve(trained, "--spread", str(spread))
    pages = stylist.pages(spread=spread)
    listed = server.call("GET", "pages").json()["pages"]
    assert {item: page["pieces"] for item, page in listed.items()} == {
        item: page.pieces for item, page in pages.items()
    }
    for item, page in list(pages.items())[::7]:
        assert [
            piece["id"] for piece in server.get("widget", item=item).json()["pieces"]
        ] == page.pieces
        assert server.get("page", item=item).json()["pieces"] == page.pieces
    assert run_json("page", trained, item, "--spread", spread)["pieces"] == page.pieces


def test_a_filter_changes_a_page_only_if_its_look_fails_it(rack):
    stylist = Stylist.train(rack)
    usual = stylist.page("shirt").pieces
    assert stylist.page("shirt", exclude="tee").pieces == usual
    assert {*usual, *stylist.page("shirt", exclude=usual[0]).pieces} == {"jeans", "skirt", "boots"}


@pytest.mark.slow
def test_a_filter_swaps_only_the_pieces_that_fail_it(stylist):
    looks = [page for page in stylist.pages().values() if page.kind == "look"][::12]
    assert len(looks) > 10
    for usual in looks:
        page = stylist.page(usual.item, exclude=usual.pieces[0])
        assert page.pieces[0] != usual.pieces[0]
        assert page.pieces[1:] == usual.pieces[1:]
        assert {clash.name for clash in stylist.rate(page.ids).clashes} <= {"focal point"}


def test_a_shop_with_no_whole_look_still_gets_partners(rack):
    stylist = Stylist.train([row for row in rack if row["id"] not in ("jeans", "skirt")])
    assert stylist.page("shirt").pieces == ["boots"]


def test_a_set_stays_together_on_its_pages():
    prints = ("Palm", "Coral", "Zebra", "Daisy", "Marina", "Sunset")
    halves = [(name, half) for name in prints for half in ("top", "bottom")]
    stylist = Stylist.train(
        [{"id": f"{name} {half}", "title": f"{name} bikini {half}"} for name, half in halves]
    )
    for name in prints:
        assert stylist.match(f"{name} top")[0].id == f"{name} bottom"
        assert stylist.page(f"{name} top").pieces == [f"{name} bottom"]


def test_after_an_update_the_earlier_look_stands_in_unless_a_piece_has_gone(rack):
    def pieces(storefront):
        page = storefront.ready("shirt", None, 4)
        return page and page.pieces

    def next_storefront(before=None, *, filled=False):
        storefront = Storefront(View(stylist, (), public=True), 0.5, before)
        if filled:
            list(storefront.fill())
        return storefront

    stylist = Stylist.train(rack)
    first = next_storefront(filled=True)
    more = [{"id": "a", "title": "White blouse"}, {"id": "b", "title": "White trainers"}, *rack]
    stylist.update(more)
    assert pieces(next_storefront(first)) == pieces(first)  # though the rows have moved
    stylist.update(changed(more, pieces(first)[0], in_stock=False))
    assert pieces(next_storefront(first)) is None
    assert pieces(next_storefront(first, filled=True)) == stylist.page("shirt").pieces


@pytest.mark.slow
def test_the_widget_follows_a_ban_at_once(serve, small_store):
    def shown():
        return [piece["id"] for piece in server.get("widget", item="shirt").json()["pieces"]]

    server = serve(small_store)
    banned = eventually(shown)[0]
    assert server.write("POST", "steering", kind="ban", names=["shirt", banned]).is_success
    assert banned not in shown()
