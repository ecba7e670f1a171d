"""A shop's pages of the studio, and the widget beyond one product, in Chromium."""

import io
import re
import socket

import polars as pl
import pytest
from helpers import eventually, ids_in
from PIL import Image
from playwright.sync_api import expect
from stand_ins import Shopify

from goeswith import Stylist

expect.set_options(timeout=60_000)
pytestmark = pytest.mark.slow


def button(page, name):
    return page.get_by_role("button", name=name, exact=isinstance(name, str))


def test_looks_are_reviewed_by_keys_many_at_a_time_and_with_undo(page, serve, store):
    page.goto(f"{serve(store).url}/#review")
    rows, stylist = page.locator(".queue > li"), Stylist.load(store)
    expect(rows).to_have_count(10)
    first, second, third, fourth = (rows.nth(n).get_attribute("data-id") for n in range(4))
    shown = {own.item: own.pieces for own in stylist.review().pages}
    page.keyboard.type("a1ar")  # faster than the server answers
    expect(rows).to_have_count(7)
    stylist.reload()
    assert stylist.page(first).pieces == shown[first]
    swapped = stylist.page(second).pieces
    assert (swapped[0] != shown[second][0], swapped[1:]) == (True, shown[second][1:])
    assert stylist.rejected_outfits == [sorted([third, *shown[third]])]
    page.keyboard.type("uu")
    expect(rows).to_have_count(9)
    stylist.reload()
    assert (stylist.rejected_outfits, stylist.review().approved) == ([], 1)
    page.keyboard.type("xjjxa")
    expect(rows).to_have_count(7)
    stylist.reload()
    assert {own.item for own in stylist.review(approved=True).pages} == {first, second, fourth}
    button(page, "Approve these 7").click()
    expect(rows).to_have_count(10)
    expect(page.get_by_role("link", name=re.compile("^Approved"))).to_have_text("Approved10")
    button(page, re.compile("Show only approved")).click()
    eventually(lambda: len(Stylist.load(store).pages()) < 100)


def test_a_campaign_is_made_and_changed_and_a_cart_is_tried(page, serve, store, catalog):
    server = serve(store)
    page.goto(f"{server.url}/#campaigns")
    page.get_by_label("Name").fill("Autumn")
    page.get_by_label("What for").fill("work")
    page.get_by_role("spinbutton", name="Looks").fill("3")
    button(page, "Make a lookbook").click()
    expect(page.locator(".look-card .collage:not(.waiting) img")).to_have_count(3)
    before = Stylist.load(store).lookbooks[0].looks
    button(page, re.compile("^Swap")).first.click()
    expect(page.locator(".toast")).to_contain_text("Swapped")
    after = Stylist.load(store).lookbooks[0].looks
    assert (len(set(after[0]) - set(before[0])), after[1:]) == (1, before[1:])
    button(page, "Undo").click()
    eventually(lambda: Stylist.load(store).lookbooks[0].looks == before)
    tops = ids_in(catalog, "top")[:2]
    page.goto(f"{server.url}/#cart&in={tops[0]}&in={tops[1]}")
    best = Stylist.load(store).recommend(tops, 12)[0].id
    expect(page.locator(".card").first).to_have_attribute("data-id", best)


def test_the_studio_undoes_nobody_s_work(page, serve, small_store):
    stylist, server = Stylist.load(small_store), serve(small_store)
    page.goto(f"{server.url}/#item=shirt")
    bottom = page.locator(".builder[aria-busy=false] [data-slot=bottom]")
    first = bottom.get_attribute("data-id")
    bottom.get_by_role("button", name="Swap").click()
    expect(bottom).not_to_have_attribute("data-id", first)
    with page.expect_response(re.compile("/v1/(look|complete)")):
        page.get_by_label("Budget").fill("500")
        page.keyboard.press("Enter")
    page.wait_for_load_state("networkidle")
    assert bottom.get_attribute("data-id") != first

    stylist.add("tee/green", title="Green tee", group="tee")
    stylist.edit("tee/green", hidden=True)
    stylist.edit("tee/red", material="linen")
    eventually(lambda: server.get("item", item="tee/red").json()["material"] == "linen")
    page.goto(f"{server.url}/#item=tee/red")
    button(page, "Hide the style").click()
    button(page, "Undo").click()
    expect(page.locator(".toast")).to_contain_text("Undone")
    stylist.reload()
    assert [edit.id for edit in stylist.edits if edit.field == "hidden"] == ["tee/green"]

    button(page, "Edit").click()
    page.get_by_label("The style").check()
    button(page, "Save").click()
    eventually(lambda: Stylist.load(small_store).item("tee/blue")["material"] == "linen")


def test_the_catalogue_page_says_what_was_used_and_can_be_cleared(page, serve, rack, tmp_path):
    odd = [{"id": name, "title": name, "price": 5} for name in ("Zorblat", "Quux")]
    Stylist.train(rack + odd).save(tmp_path / "s")
    lines = ["order_id,sku", "1,shirt", "1,jeans", *(f"{n},gone-{n}" for n in range(2, 202))]
    (tmp_path / "orders.csv").write_text("\n".join(lines))
    server = serve(tmp_path / "s")
    page.goto(f"{server.url}/#catalogue")
    expect(page.locator(".evidence")).to_contain_text("from no orders")
    page.locator("section:has(.evidence) [type=file]").set_input_files(tmp_path / "orders.csv")
    expect(page.locator(".caution")).to_contain_text("200 of the 202 lines of orders.csv name no")
    expect(page.locator(".evidence")).to_contain_text("from 1 order.")
    server.write("PATCH", "items", id="Quux", slot="bag")
    button(page, "Zorblat is right").click()
    expect(page.get_by_role("heading", name="Nothing to check")).to_be_visible()


def test_a_read_that_hangs_is_cancelled_and_many_photos_are_taken(page, serve, small_store, rack):
    server = serve(small_store)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        page.goto(f"{server.url}/#catalogue")
        page.get_by_label("Or paste").fill(f"http://127.0.0.1:{silent.getsockname()[1]}/feed.csv")
        button(page, "Read it").click()
        button(page, "Cancel").click()
        expect(page.get_by_text("Cancelled.")).to_be_visible()
        Image.new("RGB", (8, 8)).save(photo := io.BytesIO(), "JPEG")
        files = [("photos", (f"{n}.jpg", photo.getvalue())) for n in range(1001)]
        table = pl.DataFrame([*rack, {"id": "cap", "title": "Red cap"}]).write_csv()
        assert server.call(
            "POST", "imports", files=[("catalog", ("a.csv", table)), *files]
        ).is_success
        eventually(lambda: server.call("GET", "imports").json()["state"] == "done", 60)
    assert server.get("item", item="cap").is_success


@pytest.fixture
def site(serve, tmp_path, page):
    with Shopify().running() as shop:
        Stylist.train(shop.url).save(tmp_path / "s")
        shop.stylist = Stylist.load(tmp_path / "s")
        shop.stylist.save_lookbook("spring", k=2)
        server = serve(tmp_path / "s", "--allow-origin", shop.url)

        def visit(settings, lang="en"):
            tag = f'<script src="{server.url}/widget.js" {settings}></script>'
            shop.files["/p.html"] = (
                f'<html lang="{lang}"><meta charset="utf-8"><body>{tag}'.encode()
            )
            page.goto(f"{shop.url}/p.html")
            expect(page.locator("[part=item]").first).to_be_visible()
            return page.locator("[part=item]").evaluate_all("all => all.map(li => li.dataset.id)")

        shop.visit = visit
        yield shop


def test_the_widget_totals_a_look_and_adds_it_all_once_in_the_page_s_language(page, site):
    pieces = site.visit('data-item="shirt-0" data-currency="EUR"', "de-AT")
    total = sum(site.stylist.item(own)["price"] for own in pieces)
    expect(page.locator("h2")).to_have_text("Dazu passt")
    expect(page.locator("[part=total]")).to_have_text(re.compile(rf"Gesamt: €\s{total:.0f},00"))
    expect(page.locator("[part=with-product]")).to_contain_text(
        f"{site.stylist.page('shirt-0').price:.0f},00"
    )
    assert re.match("Farben|Für|Gleich|Als", page.locator("[part=reason]").text_content())
    added = []
    page.on("request", lambda request: "cart/add" in request.url and added.append(request))
    button(page, "Alles in den Warenkorb").click()  # which first asks for the sizes
    assert added == []
    for sizes in page.locator("select:visible").all():
        sizes.select_option(index=sizes.locator("option").count() - 1)
    for _ in range(2):
        button(page, "Alles in den Warenkorb").click()
        expect(page.locator("[part=all-status]")).to_have_text("Hinzugefügt")
    assert len(added) == len(pieces)


def test_the_widget_shows_a_cart_s_suggestions_and_a_lookbook(page, site):
    expected = [match.id for match in site.stylist.recommend(["shirt-0", "boots-3"], 4)]
    assert site.visit('data-items="shirt-0, boots-3, gone"') == expected
    expect(page.locator("[part=total]")).to_have_count(0)
    looks = site.stylist.lookbooks[0].looks
    assert site.visit('data-lookbook="spring"') == [own for look in looks for own in look]
    expect(page.locator("[part=total]")).to_have_count(2)


def test_the_widget_s_photos_fill_their_frames_and_a_broken_one_is_not_shown(
    page, serve, store, catalog, web
):
    server, top = serve(store, "--allow-origin", web.url), ids_in(catalog, "top")[0]
    pieces = Stylist.load(store).page(top).pieces
    Image.new("RGB", (300, 220)).save(wide := io.BytesIO(), "JPEG")
    page.route(
        "**/thumbnail*",
        lambda route: (
            route.abort()
            if route.request.url.endswith(pieces[0])
            else route.fulfill(body=wide.getvalue())
        ),
    )
    (web.folder / "p.html").write_text(
        f'<body><script src="{server.url}/widget.js" data-item="{top}"></script>'
    )
    page.goto(f"{web.url}/p.html")
    photos = page.locator("[part=photo]")
    expect(photos).to_have_count(len(pieces) - 1)
    expect(photos.first).to_have_css("object-fit", "cover")
    box = photos.first.bounding_box()
    assert box["width"] / box["height"] == pytest.approx(300 / 220, 0.02)
