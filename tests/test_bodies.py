"""A look fits one body: ranges and children's ages are read, and garments keep to their own."""

import json
import random
import shutil
from pathlib import Path

import polars as pl
import pytest
from helpers import run
from PIL import Image

from goeswith import GoeswithError, Stylist
from goeswith.features.encoders.spec import DEFAULT_ENCODER
from goeswith.recommend import batches

ADULTS = "regular plus petite tall maternity"
DATA = Path(__file__).with_name("data")


def table(rows):
    return pl.DataFrame(rows, infer_schema_length=None)


def shop(**items):
    """Each item is a title, or its fields."""
    fields = {name: {"title": own} if isinstance(own, str) else own for name, own in items.items()}
    return Stylist.train(table([{"id": name, **own} for name, own in fields.items()]))


def fits(stylist):
    return {item: " ".join(own) for item, own in stylist.items.select("id", "fits").rows()}


def offered(stylist, item, **filters):
    return {match.id for match in stylist.match(item, k=50, **filters)}


READ = {
    "department": {
        "Mama": "maternity", "Acme+": "plus", "Big & Tall": "plus tall", "Curve": "plus",
        "Petite": "petite", "Tops + Tees": "regular", "Les plus vendus": "regular",
        "Mama & Me": "regular", "Baby": "baby", "Teens": "teen", "Toddler Boys": "toddler",
        "Kids & Baby": "baby toddler child teen",
    },
    "category": {
        "Damen > Umstandsmode": "maternity", "Mujer > Tallas grandes": "plus",
        "Одежда для беременных": "maternity", "レディース > マタニティ": "maternity",
        "Damen > Große Größen": "plus", "Men > Jeans > Regular Fit": "regular",
        "Kids > Baby > Tops": "baby", "Baby & Toddler Clothing": "baby toddler",
        "Baby Sizes 50-98": "baby", "Children Sizes 92-140": "toddler child",
        "Kinder > Gr. 140-176": "teen", "Girls 2-8 years": "toddler child", "Bébé fille": "baby",
    },
    "title": {
        "Maternity jeans": "maternity", "Nursing top": "maternity", "Plus size shirt": "plus",
        "Petite black trousers": "petite", "Tall jeans": "tall", "Umstandshose": "maternity",
        "Baby leggings": "baby", "Cardigan 0-3M": "baby", "Teen hoodie": "teen",
        "Baby blue shirt": "regular", "Baby tee": "regular", "Babydoll dress": "regular",
        "Mom jeans": "regular", "Mini skirt": "regular", "Nursing scrub top": "regular",
        "Petite robe noire": "regular", "Curve hem shirt": "regular", "Curvy jeans": "regular",
        "Teen Spirit T-shirt": "regular", "3M reflective jacket": "regular",
        "Mama sweatshirt": "regular", "Thermo Plus jacket": "regular", "AIR+ jacket": "regular",
        "Tall boots": ADULTS, "Petite bag": ADULTS, "Plus size sandals": ADULTS,
    },
    "size": {
        "XS, S, M, L, XL, XXL": "regular", "XS, S, M, L, XL, 2XL, 3XL, 4XL": "regular plus",
        "XL, XXL, 3XL": "plus", "1X, 2X, 3X": "plus", "XL, 1X, 2X": "plus", "14W, 16W": "plus",
        "S, M, L, 1X": "regular plus", "18, 20, 22, 24": "plus", "8, 10, 12, 14, 16": "regular",
        "24, 26, 28, 30": "regular", "W32 L32, W34 L32": "regular", "28W, 30W": "regular",
        "24W, 26W, 28W, 30W, 32W": "regular", "2X-Small, X-Small": "regular",
        "48, 50, 52": "regular",
        "PS, PM, PL": "petite", "4P, 6P, 6, 8": "regular petite", "LT, XLT": "tall",
        "8T, 10T, 12T": "tall", "32L, 34L, 36L": "tall", "30R, 32R, 32L": "regular tall",
        "NB, 0-3M, 18-24M": "baby", "2T, 3T, 4T, 5T": "toddler", "92 cm": "toddler",
        "50, 56, 62": "baby", "92, 104, 116, 140": "toddler child", "13-14Y": "teen",
        "6-12-meses": "baby", "0-3 Months, 2-3yrs, 9-10yrs": "baby toddler child",
    },
    "range": {"Plus": "plus", "big": "plus",
              "regular, tall": "regular tall", "Essentials": "regular"},
    "age": {"infant": "baby", "toddler": "toddler", "5-12 years": "child", "teen": "teen"},
}  # fmt: skip


@pytest.mark.parametrize(
    ("column", "cell"), [(column, cell) for column, cells in READ.items() for cell in cells]
)
def test_what_a_cell_says(column, cell, tmp_path):
    table([{"id": "a", "title": "Trousers", column: cell}]).write_csv(tmp_path / "items.csv")
    (item,) = json.loads(run("items", tmp_path / "items.csv", "--json").out)
    assert " ".join(item["fits"]) == READ[column][cell]
    assert item["age"] == ("adult" if item["fits"][0] in ADULTS else "child")


def test_ambiguous_words_count_in_a_shop_that_has_the_range():
    read = fits(shop(a="MAMA Ribbed top", b="MAMA Jeans", c="Mama Bear sweatshirt", d="Jeans"))
    assert read == {"a": "maternity", "b": "maternity", "c": "regular", "d": "regular"}
    assert fits(shop(a="AB+ Jeans", b={"title": "Shirt", "section": "Plus"}))["a"] == "plus"


def test_unmarked_clothes_follow_a_specialist_shop_and_a_query_does_too():
    stylist = shop(**{f"t{n}": "Maternity top" for n in range(6)}, jeans="Jeans")
    assert fits(stylist)["jeans"] == "maternity"
    assert stylist.match(title="Blue skirt", slot="top")


def test_kids_are_of_any_age_that_the_shop_does_not_name_apart():
    kids = {"title": "Jeans", "age": "kids"}
    assert fits(shop(a=kids, b={"title": "Shirt", "size": "0-3M"}))["a"].startswith("baby")
    named = shop(a=kids, b={"title": "Shirt", "category": "Baby"})
    assert fits(named)["a"] == "toddler child teen"


@pytest.fixture
def mixed():
    return shop(
        top="White shirt", jeans="Blue jeans", shoes="Black loafers", bag="Black handbag",
        plus_top="Plus size shirt", plus_jeans="Plus size jeans", short="Petite trousers",
        wide={"title": "Black skirt", "size": "XS, M, XL, 4XL"}, bump="Maternity shirt",
        body={"title": "Bodysuit", "size": "0-3M"}, legs={"title": "Leggings", "size": "0-3M"},
        boots={"title": "Boots", "size": "13-14Y"},
    )  # fmt: skip


def test_garments_keep_to_their_own_and_adults_share_the_rest(mixed):
    assert offered(mixed, "top") == {"jeans", "wide", "shoes", "bag"}
    assert offered(mixed, "plus_top") == {"plus_jeans", "wide", "shoes", "bag"}
    assert offered(mixed, "bump") == {"shoes", "bag"}
    assert offered(mixed, "body") == {"legs"}
    assert {match.id for match in mixed.similar("plus_jeans")} == {"wide"}
    assert "top" in mixed.page("shoes").ids
    assert offered(mixed, ["plus_top", "jeans"]) == {"shoes", "bag"}
    with pytest.raises(GoeswithError, match="different wearers"):
        mixed.complete(["plus_top", "jeans"])


def test_petite_wears_regular_clothes_only_where_it_has_none(mixed):
    assert "top" in mixed.page("short").ids
    mixed.edit("bump", range="petite")
    assert offered(mixed, "short", slot="top") == {"bump"}


def test_gaps_are_found_for_each_range(mixed):
    gaps = mixed.gaps(k=30)
    assert ("bump", "bottom") in {(own.id, own.slot) for own in gaps.unmatched}
    theirs = [gap for gap in gaps.pieces if "maternity" in gap.wearer and gap.slot == "bottom"]
    assert {partner for gap in theirs for partner in gap.partners} == {"bump"}


def test_filters_and_corrections(mixed):
    assert offered(mixed, "shoes", where="range=plus") == {"plus_top", "plus_jeans", "wide", "bag"}
    assert offered(mixed, "shoes", where="range!=regular") >= {"bump", "bag"}
    assert offered(mixed, "body", where="age=baby") == offered(mixed, "body", where="age=kids")
    assert not offered(mixed, "body", where="age=teen")
    mixed.edit("boots", age="baby")
    mixed.edit("plus_jeans", range="Regular, tall")
    assert "boots" in offered(mixed, "body")
    assert "plus_jeans" in offered(mixed, "top") - offered(mixed, "plus_top")
    with pytest.raises(GoeswithError, match="maternity"):
        mixed.edit("top", range="large")


@pytest.mark.parametrize("seed", range(3))
def test_every_look_has_a_body_that_all_its_pieces_fit(seed):
    """Any two of these lists share a range, but the three share none."""
    rng, lists = random.Random(seed), ["regular, plus", "plus, maternity", "regular, maternity"]
    titles = ["Shirt", "Jeans", "Wool coat"] * 4
    ranges = {str(n): rng.choice(lists) for n in range(len(titles))}
    stylist = shop(**{n: {"title": titles[int(n)], "range": own} for n, own in ranges.items()})
    looks = [*stylist.pages().values(), *stylist.complete(k=20, temperature=5)]
    assert any(len(look.ids) == 3 for look in looks)
    for look in looks:
        assert set.intersection(*(set(ranges[item].split(", ")) for item in look.ids))


def test_a_store_without_ranges_gets_them_once(tmp_path):
    shutil.unpack_archive(DATA / "store-format-2.zip", tmp_path)
    (stored,) = (store := tmp_path / "store").glob("generations/*/items.parquet")
    title = pl.when(id="bottom-2").then(pl.lit("Maternity jeans")).otherwise("title")
    pl.read_parquet(stored.read_bytes()).with_columns(title=title).write_parquet(stored)
    assert "bottom-2" not in offered(Stylist.load(store), "top-0")
    written = set(store.glob("generations/*"))
    assert written - {stored.parent}
    assert fits(Stylist.load(store))["bottom-2"] == "maternity"
    assert set(store.glob("generations/*")) == written


def test_a_search_of_a_large_catalogue_keeps_to_the_range(monkeypatch, tmp_path):
    colours, ranges = ["Red", "Blue", "Black", "White", "Green"], ["regular", "plus", "maternity"]
    rows = [
        {"id": str(n), "title": f"{colours[n % 5]} {kind} no{n}", "range": ranges[n % 3]}
        for n, kind in enumerate(["shirt"] * 30 + ["jeans"] * 300)
    ]
    stylist = Stylist.train(rows)
    for name in ("MANY_PAIRS", "FEW_ITEMS"):
        monkeypatch.setattr(batches, name, 20)
    stylist.export(tmp_path / "links.jsonl")
    links = pl.read_ndjson(tmp_path / "links.jsonl").select("id", "match_id").rows()
    assert len({item for item, _ in links}) == len(rows)
    links += [(item, other) for item in "012" for other in offered(stylist, item)]
    assert all(int(item) % 3 == int(other) % 3 for item, other in links)


@pytest.mark.slow
def test_all_of_a_wardrobe_fits_its_owner(tmp_path):
    for folder, colour in (("Plus size tops", "red"), ("Jeans", "blue")):
        (tmp_path / folder).mkdir()
        Image.new("RGB", (64, 64), colour).save(tmp_path / folder / "a.png")
    stylist = Stylist.train(tmp_path, encoder=DEFAULT_ENCODER)
    assert offered(stylist, "Jeans/a.png") == {"Plus size tops/a.png"}


@pytest.mark.slow
def test_pages_keep_to_hms_own_sections(shared):
    items = pl.read_csv(shared / "hm/items.csv", infer_schema=False).drop("image")
    stylist = Stylist.train(items)
    clothes = stylist.items.filter(pl.col("slot").is_in(["top", "bottom", "dress", "outerwear"]))
    filed = pl.concat_str("category", "section").str.extract(r"(Sizes [\d-]+|Mama$)")
    section = dict(clothes.select("id", filed).rows())
    pages = {item: look for item, look in stylist.pages().items() if section.get(item)}
    assert len(pages) > 0.95 * sum(map(bool, section.values()))
    mixed = [
        i for i, look in pages.items() if len({section.get(j, section[i]) for j in look.ids}) > 1
    ]
    assert len(mixed) <= 0.02 * len(pages)
