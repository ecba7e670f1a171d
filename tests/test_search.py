import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goeswith import Stylist
from goeswith.knowledge.embedding import item_vectors, photo_vectors, text_vectors

COLUMNS = ("id", "title", "category", "color", "price", "size", "sold_out_sizes")
ITEMS = [
    ("W-1", "Kaftan", "Women > Dresses", "Red", 40, "S, M", "M"),
    ("W-2", "Wrap dress", "Women", "Burgundy", 80, "S, M", None),
    ("W-3", "Red dress", "Women", "Red", 1200, "L", None),
    ("W-4", "Tank top", "Women", "Beige", 10, "S", None),
    ("W-5", "Wool sweater", "Women", "Green", 60, "S", None),
    ("W-6", "Skirt", "Women", "Black", 30, "S", None),
    ("W-7", "Zorvath boots", "Women", "Black", 90, "38, 39", None),
    ("W-8", "Ankle boots", "Women", "Brown", 90, "40", None),
    ("M-1", "Tailored trousers", "Men", "Grey", 70, "M", None),
    ("M-2", "Slim jeans", "Men", "Navy", 50, "M", None),
    ("M-3", "Denim jacket Café", "Men", "Tan", 90, "M", None),
    ("K-1", "Pyjamas", "Kids", "Yellow", 15, None, None),
    ("AB 12", "Air Max 90 sneakers", "Women", "White", 150, "38", None),
    ("W-9", "Gossip Girl tee", "Women", "White", 25, "S", None),
    ("J-1", "花柄ワンピース", None, None, None, None, None),
]


@pytest.fixture(scope="module")
def searched():
    items = pl.DataFrame(ITEMS, COLUMNS, orient="row")
    return Stylist.train(items.with_columns(description=pl.lit("Clearance"), tags=pl.lit("qvxw")))


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        ("men", "M-1 M-2 M-3"),
        ("pánské", "M-1 M-2 M-3"),
        ("kids", "K-1"),
        ("men's jackets", "M-3"),
        ("gray", "M-1"),
        ("jeans", "M-2"),
        ("Red, dress", "W-1 W-2 W-3"),
        ("blue for men", "M-2"),
        ("cafe", "M-3"),
        ("gossip girl", "W-9"),
        ("vestido de color rojo", "W-1 W-2 W-3"),
        ("tailo", "M-1"),
        ("W-2", "W-2"),
        ("zorvath boots", "W-7"),
        ("red dress under 50", "W-1"),
        ("red dress over $1,000", "W-3"),
        ("red dress between 50 and 100", "W-2"),
        ("rotes Kleid unter 40,50 €", "W-1"),
        ("red dress size M", "W-2"),
        ("boots size 40", "W-8"),
        ("under 20", "K-1 W-4"),
        ("pyjamas for kids under 5 years", "K-1"),
        ("boots, not black", "W-8"),
        ("Stiefel, nicht braun, unter 100", "W-7"),
        ("men without jeans or jackets", "M-1"),
        ("(", ""),
        ("asdfghjkl", ""),
        ("lawn mower", ""),
        ("clearance", ""),
        ("qvxw", ""),
    ],
)
def test_search_lists_what_fits_and_no_more(searched, words, ids):
    assert sorted(searched.search(words)) == ids.split()


def test_a_no_in_a_product_s_name_rules_nothing_out():
    titles = ["No Show Socks", "Wool socks", "White shirt"]
    stylist = Stylist.train([{"id": title, "title": title} for title in titles])
    assert stylist.search("white no show socks")[0] == "No Show Socks"
    assert stylist.search("no socks") == ["White shirt"]


def test_an_edited_item_is_found_by_what_it_now_means(tmp_path):
    titles = ["Wool sweater", "Denim shorts", "White shirt"]
    Stylist.train([{"id": str(n), "title": own} for n, own in enumerate(titles)]).save(tmp_path)
    Stylist.load(tmp_path).rename("2", "Sequin party dress")
    assert Stylist.load(tmp_path).search("glittery")[0] == "2"


@pytest.mark.parametrize(
    ("words", "best"),
    [
        ("red dress", "W-3"),
        ("pants", "M-1"),
        ("tan", "M-3"),
        ("AB 12", "AB 12"),
        ("air max 90", "AB 12"),
        ("warm jumper", "W-5"),
        ("Winterpullover", "W-5"),
        ("graue Hose", "M-1"),
        ("чёрную юбку", "W-6"),
        ("黑色靴子", "W-7"),
        ("ruskeat saappaat", "W-8"),
        ("กางเกงยีนส์", "M-2"),
        ("floral dress", "J-1"),
        ("花柄", "J-1"),
        ("something to sleep in", "K-1"),
        ("plus size skirt", "W-6"),
    ],
)
def test_search_takes_any_words_in_any_language(searched, words, best):
    assert searched.search(words)[0] == best


@pytest.mark.slow
@given(st.lists(st.text(max_size=9) | st.sampled_from(["under", "size", "5", "red", "m", "-"])))
def test_any_words_can_be_searched_for_within_a_slot(searched, words):
    everything = searched.search(" ".join(words))
    shoes = [item for item in everything if item in {"W-7", "W-8", "AB 12"}]
    assert searched.search(" ".join(words), slot="shoes") == shoes


@given(st.lists(st.none() | st.text(max_size=20) | st.sampled_from(["red hat", "黒い靴"])))
def test_a_text_has_one_vector_whatever_is_beside_it(texts):
    vectors = text_vectors(texts)
    assert len(vectors) == len(texts)
    for text, vector in zip(texts, vectors, strict=True):
        assert np.allclose(vector, text_vectors([text])[0], atol=1e-5)
        assert not vector.any() or np.linalg.norm(vector) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "near", "far"),
    [
        ("churidar", "leggings", "shirt"),
        ("шуба", "coat", "skirt"),
        ("shirt dress", "dress", "shirt"),
        ("dress shirt", "shirt", "dress"),
        ("bin bag", "household waste", "handbag"),
    ],
)
def test_words_are_near_what_they_mean(text, near, far):
    own, nearer, farther = text_vectors([text, near, far])
    assert own @ nearer > own @ farther


@pytest.mark.slow
def test_a_photo_alone_is_near_the_words_for_it(stylist):
    items = stylist.state.index.items
    vectors = photo_vectors(items)
    assert np.allclose(item_vectors(items[5:9]), item_vectors(items)[5:9], atol=1e-4)
    for colour in ("navy", "white", "black"):
        has_colour = (items.frame["color"].str.to_lowercase() == colour).to_numpy()
        similarity = vectors @ text_vectors([colour])[0]
        assert similarity[has_colour].mean() > np.quantile(similarity[~has_colour], 0.75)


def test_a_range_or_an_age_keeps_to_its_own():
    rows = {
        "bump": ("Skinny jeans", "Maternity"),
        "plus": ("Skinny jeans", "Plus size"),
        "jeans": ("Skinny jeans", "Women"),
        "tee": ("Baby tee", "Women"),
        "romper": ("Cotton romper", "Baby"),
        "boots": ("Tall boots", "Women"),
    }
    stylist = Stylist.train([{"id": i, "title": t, "department": d} for i, (t, d) in rows.items()])
    right = {"maternity clothes": "bump", "Umstandsmode": "bump", "plus size jeans": "plus"}
    right |= {"baby clothes": "romper", "tall boots": "boots"}
    assert {words: stylist.search(words) for words in right} == {w: [i] for w, i in right.items()}
    assert stylist.search("baby tee")[0] == "tee"
