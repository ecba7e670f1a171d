"""What an item is, where it is worn and who it is for."""

import json

import polars as pl
import pytest
from helpers import read, run
from hypothesis import given, settings
from hypothesis import strategies as st

from goeswith import Stylist

GOOGLE = "Apparel & Accessories > Clothing"
PLACES = [
    # Ancestors decide first.
    ("Model S", "Hardware > Tool Accessories > Sanding Belts", "other"),
    ("Model S", "Hardware > Door Hardware > Knobs, Handles & Rings", "other"),
    ("Brass ring", "Hardware > Door Hardware > Knobs, Handles & Rings", "other"),
    ("Model S", "Food, Beverages & Tobacco > Snacks > Onion Rings", "other"),
    ("Model S", "Baby & Toddler > Diapering > Diaper Wet Bags", "other"),
    ("Model S", "Sporting Goods > Running > Shorts", "bottom"),
    ("Model S", "Sporting Goods > Running Shoes", "shoes"),
    ("Model S", "Sporting Goods > Boating > Life Jackets", "other"),
    ("Model S", "Sporting Goods > Boxing > Boxing Gloves", "other"),
    ("Model S", "Luggage & Bags > Cosmetic & Toiletry Bags", "other"),
    ("Model S", "Apparel & Accessories > Shoe Accessories > Boot Liners", "other"),
    ("Rain coat", "Pets > Coats, Sale > Coats", "other"),
    ("Regenmantel", "Tiere & Tierbedarf > Haustierbedarf > Mäntel", "other"),
    ("Rex", "Dog Coats & Jackets", "other"),
    ("Model S", "Home > Kitchen > Oven Gloves", "other"),
    ("Gift card", "Dresses", "other"),
    ("Model S", "Baby & Toddler > Dresses", "dress"),
    ("Model S", "Luggage & Bags > Backpacks", "bag"),
    ("Model S", "Apparel & Accessories > Handbags, Wallets & Cases > Handbags", "bag"),
    ("Model S", "Home > Women > Office > Blazers", "outerwear"),
    ("Model S", "Music > T-shirts", "top"),
    ("Model S", "Accessories > Cat Eye Sunglasses", "accessory"),
    # The taxonomies' ids.
    ("Juno", "1581", "bottom"),
    ("Juno", "5598.0", "outerwear"),
    ("Juno", "3032 - Apparel & Accessories > Handbags, Wallets & Cases > Handbags", "bag"),
    ("Juno", "214", "underwear top"),
    ("Juno top", "211", "swim top"),
    ("Juno tee", "1604", "top"),
    ("Juno", "632", "other"),
    ("Juno", "aa-8-3", "shoes"),
    ("Juno", "gid://shopify/TaxonomyCategory/aa-1-20-22", "swim dress"),
    ("Juno sweater", "gid://shopify/TaxonomyCategory/ap-2-6-17", "other"),
    # Several paths.
    ("Vera boots", "Women > Dresses, Get the look > Boots", "shoes"),
    ("Vera dress", "Get the look > Boots | Women > Dresses", "dress"),
    ("Vera dress", "Home Decor > Gifts, Women > Dresses", "dress"),
    ("Vera dress", "Dresses; Get the look > Bikinis", "dress"),
    ("Vera", "Sale, Women > Skirts, New in", "bottom"),
    ("Vera top", "Tops, Swimwear", "swim top"),
    ("Vera dress", f"{GOOGLE} > Dresses > Tops", "dress"),
    # Swimwear.
    ("Triangle bikini top", "", "swim top"),
    ("Vera Bikini - Bottom", "", "swim bottom"),
    ("Vera brief", "Swim", "swim bottom"),
    ("Vera", "Swimwear > Bottoms", "swim bottom"),
    ("Vera bandeau", "Swimwear > Bikinis", "swim top"),
    ("Vera One-Piece", "Swimwear", "swim dress"),
    ("Vera kaftan", "Swimwear", "swim outerwear"),
    ("Vera swimsuit", f"{GOOGLE} > Shirts & Tops", "swim dress"),
    ("Rio trunks", "Men > Shorts & Swimwear", "swim bottom"),
    ("Rio chino shorts", "Men > Shorts & Swimwear", "bottom"),
    ("Bañador liso", "Hombre", "swim bottom"),
    ("Haut de maillot de bain", "", "swim top"),
    ("Braguita de bikini", "", "swim bottom"),
    ("Triangel-Bikinioberteil", "", "swim top"),
    ("Swim Club hoodie", "", "top"),
    ("Denim beach shorts", "", "bottom"),
    # Sleepwear.
    ("Flannel pyjama trousers", "Trousers", "sleep bottom"),
    ("Pantalón de pijama", "", "sleep bottom"),
    ("Short pyjamas", "", "sleep dress"),
    ("Vera robe", "Robes", "sleep outerwear"),
    ("Robe Vera", "Robes", "dress"),
    ("Chemise de nuit", "", "sleep dress"),
    ("Vera chemise", "Nightwear", "sleep dress"),
    ("Vera", f"{GOOGLE} > Sleepwear & Loungewear > Robes", "sleep outerwear"),
    ("Silk shorts", "Lingerie & Nightwear", "sleep bottom"),
    ("Vera", f"{GOOGLE} > Sleepwear & Loungewear > Loungewear > Joggers", "bottom"),
    ("Vera hoodie", "Sleepwear & Loungewear", "top"),
    ("Pyjama-style shirt", "", "top"),
    ("Eat Sleep Repeat T-shirt", "", "top"),
    # Underwear.
    ("Vera", "Lingerie & Nightwear > Bras", "underwear top"),
    ("Vera", "Lingerie > Bodysuits", "underwear dress"),
    ("Vera", "Lingerie > Women's Underpants > Bikinis", "underwear bottom"),
    ("Vera", "Ladies > Underwear > Underwear bottom", "underwear bottom"),
    ("Cotton boxer shorts", "Shorts", "underwear bottom"),
    ("Culotte en dentelle", "Lingerie", "underwear bottom"),
    ("Spitzen-BH", "", "underwear top"),
    ("Vera", f"{GOOGLE} > Underwear & Socks > Socks", "accessory"),
    ("Vera hipster", f"{GOOGLE} > Underwear & Socks > Underwear", "underwear bottom"),
    ("Vera", f"{GOOGLE} > Underwear & Socks > Lingerie", "underwear other"),
    ("Vera", "Activewear > Bicycle Shorts & Briefs", "bottom"),
    ("Vera bra", "Activewear", "top"),
    ("Leather thong", "Shoes", "shoes"),
    ("Vera midi slip", "Dresses", "dress"),
    ("Vera tights", "Women > Leggings & Tights", "bottom"),
    ("Vera 20 den tights", "Women > Leggings & Tights", "accessory"),
    # Other languages.
    ("Leinenhemd", "", "top"),
    ("Veste en jean", "", "outerwear"),
    ("Robe chemise", "", "dress"),
    ("Gebreide maxijurk", "", "dress"),
    ("Sukienka z paskiem", "", "dress"),
    ("Those days", "", "other"),
]


@pytest.fixture(scope="module")
def placed(tmp_path_factory):
    rows = [
        {"id": n, "title": title, "category": category, "google_product_category": None}
        for n, (title, category, _) in enumerate(PLACES)
    ]
    return items_of(rows, tmp_path_factory.mktemp("places"))


def items_of(rows, folder):
    (folder / "items.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return read(folder / "items.jsonl")


def place(item):
    return f"{item['world']} {item['slot']}".removeprefix("day ")


@pytest.mark.parametrize("number", range(len(PLACES)), ids=[f"{t} in {c}" for t, c, _ in PLACES])
def test_slot_and_world(number, placed):
    assert place(placed[str(number)]) == PLACES[number][2]


LEVELS = st.sampled_from(["Belts", "Dresses", "Shoes", "Tops, Caps & Rings", "Swimwear", "Other"])


ROOTS = st.sampled_from(["Hardware", "Vehicles & Parts", "Toys & Games", "Pet Supplies"])
ARROWS = st.sampled_from([" > ", ">", " › ", "/"])


@pytest.mark.slow
@settings(max_examples=10)
@given(st.lists(st.tuples(ROOTS, st.lists(LEVELS, max_size=4), ARROWS), min_size=20, max_size=20))
def test_nothing_under_hardware_is_worn(tmp_path_factory, paths):
    rows = [
        {"id": n, "title": "Model S", "category": arrow.join([root, *levels])}
        for n, (root, levels, arrow) in enumerate(paths)
    ]
    items = items_of(rows, tmp_path_factory.mktemp("tree"))
    assert {item["slot"] for item in items.values()} == {"other"}


def test_a_shops_own_category_numbers_are_not_googles(tmp_path):
    titles = {"12": "Oxford shirt", "187": "Wool trousers", "40": "Loafers"}
    rows = [{"id": number, "title": title, "category": number} for number, title in titles.items()]
    assert [place(item) for item in items_of(rows, tmp_path).values()] == ["top", "bottom", "shoes"]


def test_a_description_tells_only_by_its_opening(tmp_path):
    rows = [
        {"id": "A", "title": "Vera", "description": "Fully lined bikini top with ties."},
        {"id": "B", "title": "Vera", "description": "Lovely with jeans."},
        {"id": "C", "title": "Vera top", "description": "Wear it over your bikini."},
    ]
    items = items_of(rows, tmp_path)
    assert [place(items[name]) for name in "ABC"] == ["swim top", "other", "top"]
    assert items["A"]["slot_from"] == "description"


def test_tags_tell_swimwear_that_is_named_like_other_things(tmp_path):
    cells = [("Vera brief", "swim, brief"), ("Vera one piece", "swim"), ("Vera dress", "swim")]
    rows = [{"id": title, "title": title, "tags": tags} for title, tags in cells]
    items = items_of(rows, tmp_path)
    assert [place(items[title]) for title, _ in cells] == ["swim bottom", "swim dress", "dress"]


RESORT = {
    "day": ["Silk blouse", "Wool trousers", "Wrap dress", "Trench coat", "Ankle boots", "Beanie"],
    "both": ["Pool slides", "Canvas tote"],
    "swim": ["Bikini top", "Bikini bottom", "Swimsuit", "Sarong"],
    "sleep": ["Pyjama top", "Pyjama trousers", "Nightdress"],
    "underwear": ["Lace bra", "Lace briefs"],
}


@pytest.fixture(scope="module")
def resort():
    return Stylist.train([{"id": t, "title": t} for titles in RESORT.values() for t in titles])


def partners(stylist, items):
    return {match.id for match in stylist.match(items)}


def test_each_world_keeps_to_itself(resort):
    assert partners(resort, "Bikini top") == {"Bikini bottom", "Sarong", *RESORT["both"]}
    assert partners(resort, "Swimsuit") == {"Sarong", *RESORT["both"]}
    assert partners(resort, "Lace bra") == {"Lace briefs"}
    assert partners(resort, "Pyjama top") == {"Pyjama trousers"}
    assert partners(resort, ["Pool slides", "Bikini top"]) >= {"Bikini bottom", "Sarong"}
    looks = [set(look.ids) for look in resort.complete("Bikini top", extras=["shoes", "outerwear"])]
    assert {"Bikini top", "Bikini bottom", "Sarong", "Pool slides"} in looks


def test_no_daytime_look_holds_another_world(resort, tmp_path):
    daytime = {*RESORT["day"], *RESORT["both"]}
    for item in daytime:
        assert set() < partners(resort, item) <= daytime
        looks = resort.complete(item, k=5)
        assert set() < {piece for look in looks for piece in look.ids} <= daytime
    resort.export(tmp_path / "pages.csv")
    pages = pl.read_csv(tmp_path / "pages.csv").filter(pl.col("id").is_in(daytime))
    assert set(pages["match_id"]) == daytime


def test_in_a_swimwear_shop_a_top_is_a_bikini_top():
    titles = ["Ria top", "Ria bottom", "Lua swimsuit", "Lua pareo", "Pool slides"]
    shop = Stylist.train([{"id": title, "title": title} for title in titles])
    assert partners(shop, "Ria top") == {"Ria bottom", "Lua pareo", "Pool slides"}
    assert partners(shop, "Pool slides") == set(titles[:4])


def test_a_world_can_be_corrected():
    shop = Stylist.train([{"id": t, "title": t} for t in ["Bikini top", "Ria shorts", "Tee"]])
    shop.edit("Ria shorts", world="swim")
    assert partners(shop, "Bikini top") == {"Ria shorts"}
    assert partners(shop, "Tee") == set()


@pytest.mark.parametrize(
    ("row", "wearer", "source"),
    [
        ({"category": "Ladieswear > Tops"}, "women adult", "category"),
        ({"title": "Damenjacke"}, "women adult", "title"),
        ({"title": "Koszula męska"}, "men adult", "title"),
        ({"gender": "männlich"}, "men adult", "column"),
        ({"section": "Young Boy"}, "men child", "department"),
        ({"tags": "sale, Man"}, "men adult", "tags"),
        ({"tags": "Men, Women"}, "unisex adult", "tags"),
        ({"title": "Pleated skirt"}, "women adult", "kind"),
        ({"title": "Wool kilt"}, "None adult", None),
        ({"title": "Utility skirt", "gender": "men"}, "men adult", "column"),
        ({"title": "Nina shirt", "tags": "Nina", "category": "Nina"}, "None adult", None),
        ({"title": "Camisa niña"}, "women child", "title"),
        ({"title": "Baby girl cardigan"}, "women child", "title"),
        ({"title": "Comme des Garçons tee"}, "None adult", None),
        ({"title": "Odd Boys tee", "brand": "Odd Boys"}, "None adult", None),
        ({"title": "Kids These Days tee", "category": "Men > Tees"}, "men adult", "category"),
        ({"size": "98/104, 110/116"}, "None child", None),
        ({"size": "2-3Y, 4-5Y"}, "None child", None),
        ({"gender": "women", "category": "Kids > Tops"}, "women child", "column"),
        ({"gender": "female", "category": "Men > Tops"}, "women adult", "column"),
        ({"gender": "female", "category": "Men > Tops", "tags": "mens"}, "men adult", "category"),
        ({"gender": "male", "category": "Dresses", "title": "Wrap dress"}, "women adult", "kind"),
    ],
)
def test_the_evidence_for_a_wearer_is_weighed(row, wearer, source, tmp_path):
    item = items_of([{"id": "A", "title": "Shirt"} | row], tmp_path)["A"]
    assert (f"{item['gender']} {item['age']}", item["gender_from"]) == (wearer, source)


def test_a_contradiction_is_reported_and_an_edit_settles_it():
    row = {"title": "Oxford shirt", "category": "Men > Shirts", "tags": "men", "gender": "female"}
    shop = Stylist.train([{"id": "A"} | row])
    assert shop.problems == [
        "A: it was read as men by its category and tags, though it is women by its column"
    ]
    shop.edit("A", gender="women")
    assert shop.item("A")["gender"] == "women"


def rows(count, title, **cells):
    return [{"id": f"{title} {cells} {n}", "title": title} | cells for n in range(count)]


@pytest.mark.parametrize(
    ("others", "wearer"),
    [
        (rows(9, "Shirt", gender="women"), "women adult"),
        (rows(9, "Shirt", gender="women") + rows(3, "Jeans", gender="men"), "None adult"),
        (rows(9, "Shirt", age="kids"), "None child"),
        (rows(6, "Dress") + rows(9, "Jeans", gender="men"), "women adult"),
        (rows(6, "Dress") + rows(9, "Jeans"), "None adult"),
        (rows(1, "Plain tee", gender="men", group="tee"), "men adult"),
        (
            rows(6, "Shirt", gender="men", brand="Acme") + rows(9, "Jeans", gender="women"),
            "men adult",
        ),
    ],
)
def test_the_shops_other_items_speak_for_a_silent_one(others, wearer, tmp_path):
    silent = {"id": "A", "title": "Plain tee", "group": "tee", "brand": "Acme"}
    item = items_of([silent, *others], tmp_path)["A"]
    assert f"{item['gender']} {item['age']}" == wearer
    assert item["gender_from"] in {"shop", None}


def test_items_ends_with_a_summary(tmp_path):
    titles = ["Men's shirt", "Girls' skirt", "Bikini top", "Jeans", "Mystery", "Mug"]
    (tmp_path / "items.csv").write_text("id,title\n" + "".join(f"{t},{t}\n" for t in titles))
    result = run("items", tmp_path / "items.csv")
    summary = result.out[result.out.rindex("Mug") :] + result.err
    for words in ("girls", "swim", "no known slot", "no known gender", "lacks the other half"):
        assert words in summary


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[colour]\nred = ["rood"]', "did you mean color"),
        ('[category.tops]\nshirt = ["paita"]', "did you mean category.top"),
        ('[color]\nred = "rood"', "valid list"),
        ("category = 3", "category"),
        ('[within.swim]\nbikini-top = ["ylä"]', "did you mean bikini top"),
    ],
)
def test_a_mistake_in_a_vocabulary_is_named(text, cause, tmp_path):
    (tmp_path / "items.csv").write_text("id,title\nA,Shirt\n")
    (tmp_path / "words.toml").write_text(text, encoding="utf-8")
    result = run("items", tmp_path / "items.csv", "--vocabulary", tmp_path / "words.toml")
    assert result.code == 1
    assert "words.toml" in result.err
    assert cause in result.err


def test_a_vocabulary_can_name_worlds_and_compounds(tmp_path):
    (tmp_path / "items.csv").write_text(
        "id,title,category\nA,Ria ylä,Uinti\nB,Kesähame,\n", "utf-8"
    )
    (tmp_path / "fi.toml").write_text(
        '[category.other]\nswimwear = ["uinti"]\n[category.bottom]\nskirt = ["*hame"]\n'
        '[within.swim]\n"bikini top" = ["ylä"]',
        "utf-8",
    )
    items = read(tmp_path / "items.csv", "--vocabulary", tmp_path / "fi.toml")
    assert [place(item) for item in items.values()] == ["swim top", "bottom"]
