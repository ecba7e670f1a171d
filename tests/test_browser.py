from urllib.parse import urlencode

import pytest
from browsers import chromium
from helpers import eventually, ids_in
from playwright.sync_api import expect

from goeswith import Stylist
from goeswith.store.event_log import EventLog, Visit

ODD_ID, ODD_TITLE = (
    "007:é/x",
    "<script>window.ran = 1</script> <img src=x onerror=window.ran=1> skirt",
)
expect.set_options(timeout=60_000)
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page, errors, urls = browser.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    assert page.evaluate("window.ran") is None
    page.close()
    assert errors == []
    assert all(url.removeprefix("blob:").startswith("http://127.0.0.1:") for url in urls)


@pytest.fixture
def odd_store(store, catalog):
    photo = catalog.filter(slot="bottom")["image"][0]
    Stylist.load(store).add(ODD_ID, title=ODD_TITLE, photo=photo, url="javascript:window.ran=1")
    return store


def pieces(page):
    return page.locator(".pieces li").evaluate_all("cards => cards.map(card => card.dataset.id)")


def test_search_then_build_and_save_a_look_by_keyboard(page, serve, odd_store):
    page.goto(serve(odd_store).url)
    page.get_by_role("searchbox").fill("zebra")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.get_by_role("searchbox").fill("<script>")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="window.ran").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(ODD_TITLE)
    expect(page.locator("[data-slot=top] .sketch img")).to_have_js_property("naturalWidth", 512)
    page.locator("[data-slot=top] summary").first.press("Enter")
    expect(page.locator("[data-slot=top] .reasons").first).to_contain_text("%")

    before, score = pieces(page), page.locator(".rating").get_attribute("data-score")
    page.locator("[data-focus='Swap top']").press("Enter")
    expect(page.locator(".rating")).not_to_have_attribute("data-score", score)
    expect(page.locator("[data-focus='Swap top']")).to_be_focused()
    swapped = pieces(page)
    assert (swapped[0] != before[0], swapped[1:]) == (True, before[1:])
    page.locator("[data-focus='Lock top']").press("Enter")
    expect(page.locator("[data-focus='Swap top']")).to_be_disabled()
    page.get_by_role("button", name="Restyle").press("Enter")
    eventually(lambda: pieces(page) != swapped)
    assert pieces(page)[:2] == [swapped[0], ODD_ID]
    page.get_by_role("button", name="Save look").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Look saved")
    assert Stylist.load(odd_store).saved_outfits == [sorted(pieces(page))]


def test_correct_a_slot_with_a_typed_token(page, serve, odd_store):
    server = serve(odd_store, GOESWITH_TOKEN="a-token-of-our-own")
    page.goto(f"{server.url}/#{urlencode({'item': ODD_ID})}")
    page.get_by_label("Filed under").select_option("dress")
    page.get_by_label("Token", exact=True).fill(server.token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Slot corrected")
    assert Stylist.load(odd_store).item(ODD_ID)["slot"] == "dress"


def test_a_photo_on_a_phone_and_the_error_states(page, serve, store, catalog, tmp_path):
    server = serve(store)
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(server.url)
    expect(page.locator(".card")).to_have_count(48)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".card")).to_have_count(96)
    (tmp_path / "note.jpg").write_text("not a photo")
    page.set_input_files("#photo", tmp_path / "note.jpg")
    expect(page.get_by_role("alert")).to_contain_text("Cannot read the photo")
    page.set_input_files("#photo", catalog.filter(slot="top")["image"][0])
    expect(page.locator("[data-slot=bottom] .card[data-id]")).to_have_count(5)
    page.get_by_role("button", name="Add it and build a look").click()
    expect(page.locator(".rating")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.goto(server.url)
    expect(page.locator(".card")).to_have_count(48)
    server.process.kill()
    page.get_by_role("link", name="Shoes").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")


def test_the_api_reference_works_offline(page, serve, small_store):
    server, refused = serve(small_store), []
    page.on("console", lambda line: line.type == "error" and refused.append(line.text))
    page.goto(f"{server.url}/docs")
    route = page.locator("#operations-asking-search_v1_items_get")
    route.locator(".opblock-summary-control").click()
    route.get_by_role("button", name="Try it out").click()
    route.get_by_placeholder("q", exact=True).fill("jeans")
    route.get_by_role("button", name="Execute").click()
    expect(route.locator(".live-responses-table")).to_contain_text("Blue jeans")
    upload = page.locator("#operations-asking-match_photo_v1_match_post")
    upload.locator(".opblock-summary-control").click()
    upload.get_by_role("button", name="Try it out").click()
    expect(upload.locator("input[type=file]")).to_have_count(1)
    assert refused == []


def test_the_report_page(page, serve, small_store):
    page.goto(serve(small_store).url)
    page.get_by_role("link", name="Report").click()
    expect(page.get_by_text("no widget has reported")).to_be_visible()
    people = [f"{number * 2**128 // 1000:032x}" for number in range(1000)]
    adding = people[:50] + people[-150:]
    seen, added = [("impression", "jeans")], [("add_to_cart", "tee")]
    visits = [Visit(person, "tee", seen + added * (person in adding)) for person in people]
    EventLog(small_store).add(visits, 0.5)
    page.reload()
    expect(page.get_by_role("row", name="add to cart rate")).to_contain_text("+200%")


def test_the_component_on_a_shops_own_page(page, serve, odd_store, catalog, web):
    server, top = serve(odd_store, "--allow-origin", web.url), ids_in(catalog, "top")[0]
    (web.folder / "product.html").write_text(
        f'<meta charset="utf-8"><main><script src="{server.url}/widget.js" '
        f'data-item="{ODD_ID}" async></script></main>'
        f'<wear-it-with id="all" item="{top}" for-slot="bottom" count="99" currency="EUR">'
        "</wear-it-with>"
        '<wear-it-with id="none" item="unknown"></wear-it-with>',
        encoding="utf-8",
    )
    page.goto(f"{web.url}/product.html")
    expect(page.locator("main wear-it-with li")).to_have_count(4)
    expect(page.locator("main wear-it-with img").first).to_have_js_property("naturalWidth", 384)
    page.locator("#all").get_by_text(ODD_TITLE).click()
    expect(page.locator("#all [part=price]").first).to_contain_text("€")
    expect(page.locator("#none h2")).to_have_count(0)
