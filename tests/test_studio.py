"""The studio in Chromium. Tests that share the shop's server keep to pieces of their own."""

import json
import re
import shutil
from urllib.parse import urlencode

import pytest
from browsers import ODD_ID, ODD_TITLE, FirefoxTab, firefox, watched_page
from helpers import Served, eventually, ids_in
from playwright.sync_api import expect

from goeswith import Stylist
from goeswith.features.encoders.spec import DEFAULT_ENCODER
from goeswith.store.event_log import EventLog, Visit

expect.set_options(timeout=60_000)
pytestmark = pytest.mark.slow
PHONE, DESK = {"width": 390, "height": 844}, {"width": 1280, "height": 800}
PAGES = ["browse", "looks", "gaps", "changes", "catalogue", "report", "today", "pack", "add"]


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        page.set_viewport_size(DESK)
        yield page


@pytest.fixture(scope="module")
def studio(trained, catalog, tmp_path_factory):
    store = shutil.copytree(trained, tmp_path_factory.mktemp("studio") / "store")
    stylist, photo = Stylist.load(store), catalog.filter(slot="bottom")["image"][0]
    stylist.add(ODD_ID, title=ODD_TITLE, photo=photo, price=1234.5, url="javascript:window.ran=1")
    for colour in ("red", "blue"):
        stylist.add(f"polo/{colour}", title="Polo", group="polo", color=colour, price=30)
    server = Served(store)
    server.stylist = lambda: Stylist.load(store)
    server.at = lambda **values: f"{server.url}/#{urlencode(values, doseq=True)}"
    yield server
    server.stop()


def button(page, name):
    return page.get_by_role("button", name=name, exact=isinstance(name, str))


def look_on(page):
    expect(page.locator(".builder[aria-busy=false] .rating strong")).to_be_visible()
    return page.locator(".pieces li").evaluate_all(
        "rows => Object.fromEntries(rows.map(row => [row.dataset.slot, row.dataset.id]))"
    )


def changed_look(page, before):
    return eventually(lambda: (now := look_on(page)) != before and now)


def listed(page):
    return page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.id)")


def press(page, name, key="Enter", step="Tab"):
    """Reach a control with Tab alone."""
    named = """name => {
        const own = document.activeElement;
        const text = own.ariaLabel ?? (own.labels?.[0]?.firstChild ?? own).textContent;
        return own.matches('a, button, input, summary') && new RegExp(name).test(text.trim());
    }"""
    for _ in range(150):
        page.keyboard.press(step)
        if page.evaluate(named, name):
            return key and page.keyboard.press(key)
    raise AssertionError(f"Tab never reaches {name}")


def test_search_then_build_and_save_a_look_with_the_keyboard_alone(page, studio):
    page.goto(studio.url)
    expect(page.locator(".card")).to_have_count(48)
    press(page, "^Bottoms")
    expect(page.get_by_role("link", name="Bottoms")).to_have_attribute("aria-current", "page")
    press(page, "^Search$", None, "Shift+Tab")
    page.keyboard.type("<script>")
    expect(page.locator(".card")).to_have_count(1)
    assert "slot=bottom" in page.url
    press(page, "window.ran")
    expect(page.get_by_role("heading", level=1)).to_have_text(ODD_TITLE)
    first = look_on(page)
    press(page, "^Swap")
    swapped = changed_look(page, first)
    assert {slot for slot in first if first[slot] != swapped[slot]} == {"top"}
    expect(page.locator("[data-slot=top] [aria-label^=Swap]")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")
    press(page, "^Restyle")
    restyled = changed_look(page, swapped)
    assert (restyled["top"], restyled["bottom"]) == (swapped["top"], ODD_ID)
    press(page, "^Save look")
    expect(button(page, "Saved")).to_be_focused()
    assert sorted(restyled.values()) in studio.stylist().saved_outfits
    press(page, "^Why")
    expect(page.locator(".why[open] li").first).to_contain_text(re.compile(r"\w+ \w+"))


def test_what_is_on_screen_survives_a_reload_back_and_sharing(page, studio, catalog):
    page.goto(studio.url)
    button(page, "Show more").click()
    last = page.locator(".card[data-id^=TOP] a").last
    expect(page.locator(".card")).to_have_count(96)
    last.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    last.click()
    first = look_on(page)
    page.locator(".pieces [data-slot=shoes] [aria-label^=Lock]").click()
    page.locator(".pieces [data-slot=bottom] [aria-label^=Swap]").click()
    own, address = changed_look(page, first), page.url
    page.reload()
    assert look_on(page) == own
    page.go_back()
    expect(page.locator(".card")).to_have_count(96)
    assert top > 1000
    eventually(lambda: abs(page.evaluate("scrollY") - top) < 2)
    page.goto("about:blank")
    page.goto(address)
    assert look_on(page) == own
    expect(page.locator(".pieces [data-slot=shoes] [aria-pressed=true]")).to_be_visible()

    for slot, partner in (("top", "bottom"), ("bottom", "top")):
        page.get_by_role("link", name="Products").click()
        page.set_input_files("[type=file]", catalog.filter(slot=slot)["image"][1])
        expect(page.locator(f".partners[data-slot={partner}]")).to_be_visible()
    page.evaluate("history.go(-2)")
    expect(page.locator(".partners[data-slot=bottom]")).to_be_visible()
    page.reload()
    expect(page.locator(".partners[data-slot=bottom]")).to_be_visible()
    expect(page.locator(".partners[data-slot=top]")).to_have_count(0)


def test_pressing_twice_acts_once_and_arrow_keys_save_nothing(page, studio, catalog):
    writes = []
    page.on(
        "request", lambda sent: re.search("/v1/(items|photos)", sent.url) and writes.append(sent)
    )
    page.goto(studio.url)
    button(page, "Show more").dblclick(delay=150)
    expect(page.locator(".card")).to_have_count(96)
    assert listed(page) == [item["id"] for item in studio.get("items", limit=96).json()["items"]]

    dress = catalog.filter(slot="dress")["image"][0]
    page.set_input_files("[type=file]", dress)
    expect(page.locator(".partners").first).to_be_visible()
    expect(button(page, "Add it and build a look")).to_have_count(0)  # trying adds no product
    page.get_by_role("link", name="Add photos").click()
    page.locator("[type=file]").first.set_input_files(dress)
    page.locator("li.guess > a").click()
    added = look_on(page)["dress"]
    button(page, "Edit").click()
    page.get_by_label("Filed under").focus()
    for key in ("ArrowUp", "ArrowUp", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    button(page, "Save").dblclick()
    expect(page.locator(f".pieces [data-slot=top][data-id={added}]")).to_be_visible()
    assert [sent.method for sent in writes if sent.method != "GET"] == ["POST", "PATCH"]
    assert "bottom" in look_on(page)


def test_a_look_stays_whole_and_an_error_leaves_it_in_place(page, studio, catalog):
    page.goto(studio.at(item=ids_in(catalog, "bag")[0]))
    look = look_on(page)
    for slot in ("dress", "top"):
        not_worn = f".partners[data-slot={slot}] .card:not([data-id='{look.get(slot)}'])"
        card = page.locator(not_worn).nth(2)
        chosen = card.get_attribute("data-id")
        card.locator("[aria-label^=Wear]").click()
        look = changed_look(page, look)
        assert look[slot] == chosen
    assert {"top", "bottom"} <= look.keys() - {"dress"} == look.keys()

    page.get_by_label("Budget").fill("1")
    page.keyboard.press("Enter")
    expect(page.locator(".builder [role=alert]")).to_contain_text("Loosen the budget")
    expect(button(page, "Try again")).to_have_count(0)
    assert look_on(page) == look
    page.get_by_label("Budget").fill("9999")
    page.route("**/v1/look?*", lambda route: route.abort(), times=1)
    page.keyboard.press("Enter")
    expect(page.locator(".builder [role=alert]")).to_contain_text("cannot be reached")
    button(page, "Try again").click()
    expect(page.get_by_role("alert")).to_have_count(0)

    page.goto(studio.at(look=[look["top"], look["bag"]]))
    expect(page.get_by_text("it has no bottom")).to_be_visible()
    expect(button(page, "Save look")).to_be_disabled()
    page.goto(studio.at(look=ids_in(catalog, "top")[:2]))
    expect(page.locator(".fault")).to_contain_text("not worn with")
    button(page, re.compile("Replace it with")).click()
    assert len(look_on(page)) > 1


def test_a_product_opens_on_the_look_that_its_page_shows(page, studio, catalog):
    for item in (ids_in(catalog, slot)[5] for slot in ("top", "dress", "shoes")):
        page.goto("about:blank")
        page.goto(studio.at(item=item))
        shown = [piece["id"] for piece in studio.get("widget", item=item).json()["pieces"]]
        assert set(look_on(page).values()) == {item, *shown}
        expect(page.get_by_text("Shoppers see this look on its page.")).to_be_visible()
    button(page, "Restyle").click()
    button(page, "Show it").click()
    eventually(lambda: set(look_on(page).values()) == {item, *shown})


def test_a_saved_look_with_a_hidden_piece_opens_and_is_mended(page, serve, small_store):
    stylist = Stylist.load(small_store)
    stylist.save_outfit(["shirt", "skirt", "boots"])
    stylist.edit("skirt", hidden=True)
    page.goto(f"{serve(small_store).url}/#looks")
    page.get_by_role("link", name="Open", exact=True).click()
    expect(page.locator(".fault")).to_contain_text("Black skirt")
    button(page, "Replace it with Blue jeans").click()
    button(page, "Save changes").click()
    eventually(lambda: Stylist.load(small_store).saved_outfits == [["boots", "jeans", "shirt"]])


def test_every_page_fits_both_sizes_and_has_its_own_title(page, studio):
    clipped = """[...document.querySelectorAll('.name, .card .muted, .button, h1')]
        .filter(own => own.scrollWidth > own.clientWidth + 1 && own.clientWidth)
        .map(own => own.textContent)"""
    titles = set()
    for name in [*PAGES, urlencode({"item": ODD_ID})]:
        page.goto(f"{studio.url}/#{name}")
        expect(page.locator("main h1")).to_be_visible()
        expect(page.locator("main [aria-busy=true]")).to_have_count(0)
        expect(page.get_by_role("alert")).to_have_count(0)
        eventually(lambda: page.title() not in titles)
        titles.add(page.title())
        for size in (DESK, PHONE):
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], name
            assert page.evaluate(clipped) == [], name

    page.route("**/v1/sketch?*", lambda _: None)  # which never answers
    page.reload()
    page.locator(".sketch").first.scroll_into_view_if_needed()
    expect(page.locator(".sketch .waiting").first).to_be_visible()
    expect(page.locator(".sketch img")).to_have_count(0)
    button(page, "Hide").click()
    toast = page.locator(".toast:has(button)").bounding_box()
    assert toast == page.locator(".masthead").bounding_box()  # which holds no control
    button(page, "Undo").click()
    expect(page.locator(".builder")).to_be_visible()


def test_a_merchandiser_corrects_pins_bans_and_keeps_looks(page, studio):
    page.goto(studio.at(item="polo/red"))
    look = look_on(page)
    button(page, "Edit").click()
    page.get_by_label("Material").fill("linen")
    page.get_by_label("The style").check()
    button(page, "Save").click()
    expect(page.locator(".facts")).to_contain_text("Linen")
    assert studio.stylist().item("polo/blue")["material"] == "linen"

    shoes = page.locator(".partners[data-slot=shoes] .card[data-id]")
    *others, last = (shoes.nth(n).get_attribute("data-id") for n in range(5))
    first = next(own for own in others if own != look["shoes"])  # so the look can still be saved
    shoes.nth(4).locator("[aria-label^=Pin]").click()
    expect(shoes.first).to_have_attribute("data-id", last)
    page.locator(f".partners [data-id={first}] [aria-label^=Ban]").click()
    expect(page.locator(f".partners [data-id={first}]")).to_have_count(0)
    button(page, "Save look").click()  # while the look may be loading again
    expect(button(page, "Saved")).to_be_visible()
    page.get_by_role("link", name="Changes").click()
    for name in ("Pinned", "Banned"):
        page.get_by_role("link", name=name).first.click()
        page.get_by_role("main").get_by_role("button", name="Undo").click()
        expect(page.get_by_text("Nothing here yet")).to_be_visible()
    assert studio.stylist().steering == []

    def own_looks():
        return [ids for ids in studio.stylist().saved_outfits if "polo/red" in ids]

    page.get_by_role("link", name="Looks").click()
    cards = page.locator(".look-card[data-ids*='polo/red']")
    cards.get_by_role("link", name="Open").click()
    assert look_on(page) == look
    page.locator(".pieces [data-slot=bottom] [aria-label^=Swap]").click()
    other = changed_look(page, look)
    button(page, "Save a copy").click()
    expect(button(page, "Saved")).to_be_visible()
    assert own_looks() == [sorted(look.values()), sorted(other.values())]
    page.go_back()
    expect(cards).to_have_count(2)
    cards.first.get_by_role("button", name="Delete").click()
    expect(cards).to_have_count(1)
    assert own_looks() == [sorted(look.values())]


def test_a_wardrobe_from_nothing_on_a_phone(page, serve, catalog, tmp_path):
    page.set_viewport_size(PHONE)
    page.goto(serve(tmp_path / "mine", "--encoder", DEFAULT_ENCODER, command="studio").url)
    (tmp_path / "note.jpg").write_text("not a photo")
    plain = catalog.filter(pattern="plain", story="riviera")
    photos = [
        *plain.filter(category="t-shirt")["image"][:2],
        *plain.filter(category="jeans")["image"][:2],
    ]
    page.locator("[type=file]").first.set_input_files([tmp_path / "note.jpg", *photos])
    expect(page.locator("li.guess")).to_have_count(4)
    expect(page.get_by_role("alert")).to_contain_text("note.jpg: Cannot read the photo")
    guess = page.locator("li.guess").first
    expect(guess.get_by_label("Filed under")).to_have_value("top")
    guess.get_by_label("Name").fill("Lucky tee")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_have_text("Saved.")

    page.get_by_role("link", name="Today").click()
    cards = page.locator(".look-card")
    worn = json.loads(cards.first.get_attribute("data-ids"))
    expect(cards.first.locator("img").first).to_have_attribute("src", re.compile("collage"))
    eventually(lambda: cards.first.locator("img").first.evaluate("own => own.naturalWidth"))
    cards.first.get_by_role("button", name="Wore it").click()
    expect(cards.first.get_by_role("button", name="Worn today")).to_be_visible()
    cards.last.get_by_role("button", name="Not for me").click()
    expect(page.locator(".look-card.faded")).to_have_count(1)
    page.reload()
    expect(cards.first.get_by_role("button", name="Worn today")).to_be_visible()
    stylist = Stylist.load(tmp_path / "mine")
    assert [wear.ids for wear in stylist.wears] == [sorted(worn)]
    assert (len(stylist.rejected_outfits), len(stylist.search("lucky"))) == (1, 1)
    button(page, "More").click()
    page.get_by_role("dialog").get_by_role("link", name="Buy next").click()
    expect(page.locator(".gap").first).to_contain_text(re.compile(r"\d looks?"))


def test_a_shop_from_nothing_by_its_address_and_then_by_a_file(page, serve, catalog, web, tmp_path):
    few = catalog.group_by("slot", maintain_order=True).head(1)
    for path in few["image"]:
        shutil.copy(path, web.folder)
    few = few.with_columns(image=f"{web.url}/" + few["id"] + ".jpg")
    few.write_csv(web.folder / "feed.csv")
    few.head(2).write_csv(tmp_path / "short.csv")
    (web.folder / f"{few['id'][0]}.jpg").unlink()
    page.goto(serve(tmp_path / "shop", command="studio").url)
    page.get_by_label("paste the address").fill(f"{web.url}/feed.csv")
    page.keyboard.press("Enter")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_text("7 pieces added")).to_be_visible()
    expect(page.locator(".lines")).to_contain_text(few["id"][0])
    page.locator("[type=file]").first.set_input_files(tmp_path / "short.csv")
    expect(page.get_by_role("alert")).to_have_text(
        re.compile("lacks 5 of the store's 7[^-]*-off[^-]*$")
    )
    button(page, "Replace the catalogue with it").click()
    expect(page.get_by_role("dialog")).to_contain_text("lacks 5")
    assert Stylist.load(tmp_path / "shop").items.height == 7
    button(page, "Replace").click()
    expect(page.get_by_text("5 dropped")).to_be_visible()
    assert Stylist.load(tmp_path / "shop").thumbnail(few["id"][1])
    button(page, "Restore the earlier state…").click()
    button(page, "Restore").click()
    expect(page.locator(".toast")).to_contain_text("5 pieces came back")


def test_a_wardrobe_elsewhere_shows_its_pictures_once_signed_in(page, serve, catalog, tmp_path):
    (tmp_path / "clothes").mkdir()
    shutil.copy(catalog.filter(slot="top")["image"][0], tmp_path / "clothes")
    Stylist.train(tmp_path / "clothes", encoder=DEFAULT_ENCODER).save(tmp_path / "mine")
    server = serve(tmp_path / "mine", GOESWITH_TOKEN="a-token-of-our-own")
    page.goto(f"{server.url}/#browse")
    page.get_by_label("Token", exact=True).fill(server.token)
    page.keyboard.press("Enter")
    eventually(lambda: page.locator(".card img").evaluate("own => own.naturalWidth"))
    page.set_input_files("[type=file]", catalog.filter(slot="bottom")["image"][0])
    button(page, "Add it and build a look").evaluate("own => { own.click(); own.click(); }")
    assert look_on(page).keys() == {"top", "bottom"}


def test_elsewhere_it_browses_freely_and_asks_for_the_token_in_words(page, serve, small_store):
    server = serve(small_store, GOESWITH_TOKEN="a-token-of-our-own")
    page.goto(f"{server.url}/#item=shirt")
    look = look_on(page)
    button(page, "Save look").click()
    expect(page.get_by_role("dialog", name="Sign in")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".builder [role=alert] p")).to_have_text("Sign in to do this.")
    button(page, "Try again").click()
    for token in ("wrong", server.token):
        page.get_by_label("Token", exact=True).fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_text(re.compile("That is not the token|Look saved"))).to_be_visible()
    expect(button(page, "Saved")).to_be_visible()
    assert Stylist.load(small_store).saved_outfits == [sorted(look.values())]

    people = [f"{number * 2**128 // 1000:032x}" for number in range(1000)]
    adding = people[:50] + people[-150:]
    seen, added = [("impression", "jeans")], [("add_to_cart", "tee")]
    visits = [Visit(person, "tee", seen + added * (person in adding)) for person in people]
    EventLog(small_store).add(visits, 0.5)
    page.get_by_role("link", name="Report").click()
    expect(page.get_by_role("row", name="add to cart rate")).to_contain_text("+200%")


def test_firefox_builds_a_look_and_keeps_it(studio, catalog, tmp_path):
    shown = "[...document.querySelectorAll('.pieces li')].map(row => row.dataset.id)"
    with firefox(tmp_path) as browser:
        tab = FirefoxTab(browser)
        tab.open(studio.at(item=ids_in(catalog, "top")[5]))
        first = eventually(lambda: tab.run(shown), 60)
        tab.run("document.querySelector('[aria-label^=Swap]').click()")
        swapped = eventually(lambda: (now := tab.run(shown)) != first and now)
        address = tab.run("location.href")
        tab.close()
        tab = FirefoxTab(browser)
        tab.open(address)
        assert eventually(lambda: tab.run(shown)) == swapped
        assert tab.errors == []
