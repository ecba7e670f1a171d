import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goeswith.features.items import Items
from goeswith.features.photos import Photos
from goeswith.knowledge.attributes import SCALES, with_attributes
from goeswith.knowledge.lexicon import ACTIVITIES, senses
from goeswith.knowledge.words import keys_of, listed_words


def described(title, slot="top", **columns):
    cells = {"title": title, "slot": slot, "_photo": None, **columns}
    frame = pl.DataFrame([cells], dict.fromkeys(cells, pl.String))
    row = with_attributes(Items(frame, Photos())).row(0, named=True)
    return {name: row[f"_{name}"] for name in (*SCALES, "activity")}


@pytest.mark.parametrize(
    ("slot", "winter", "summer"),
    [
        ("top", "Cable-knit roll neck", "Sleeveless linen top"),
        ("top", "Grobstrickpullover aus Lammwolle", "Kurzärmeliges Leinenhemd"),
        ("shoes", "Bottes fourrées d'hiver", "Sandales plates"),
        ("bottom", "Pantalón térmico", "Pantalón corto de lino"),
        ("dress", "Abito in lana a collo alto", "Vestito da spiaggia"),
        ("bottom", "Шерстяные брюки", "Льняные шорты"),
        ("top", "厚手ウールのセーター", "リネン混ノースリーブ"),
        ("top", "기모 목폴라", "린넨 민소매"),
        ("bottom", "女士加绒保暖长裤", "夏季薄款短裤"),
    ],
)
def test_warmth_is_read_in_many_languages(slot, winter, summer):
    assert described(winter, slot)["warmth"] >= 4
    assert described(summer, slot)["warmth"] <= 2


@pytest.mark.parametrize(
    ("word", "scale", "sign"),
    [
        ("snowfall", "warmth", 1),
        ("shore", "warmth", -1),
        ("bride", "formality", 1),
        ("gymnasium", "formality", -1),
        ("vasaras", "warmth", -1),  # Latvian
    ],
)
def test_words_that_no_table_lists_still_tell(word, scale, sign):
    assert word not in listed_words()
    assert sign * (described(f"{word} top")[scale] - 3) >= 0.5


def test_activity_loudness_and_volume():
    assert described("Laufshirt")["activity"] == "sport"
    assert described("Sequin gown", "dress")["activity"] == "evening"
    assert described("Hoodie")["activity"] == "everyday"
    assert described("Leopard top")["loudness"] > 4 > described("Olive top")["loudness"] > 1
    assert described("Baggy jeans", "bottom")["volume"] > 4
    assert described("Skinny jeans", "bottom")["volume"] < 2


def test_a_garment_that_is_only_mentioned_does_not_count():
    assert described("Boot cut jeans", "bottom")["warmth"] < 3.5
    assert described("Jeans", "bottom", description="Wear with flip flops")["warmth"] >= 3
    assert described("Belt", "accessory", category="Belts and Ties")["activity"] == "everyday"
    assert described("Boots", "shoes", category="Shoes & Swimwear > Boots")["warmth"] > 4
    assert described("Ruby top", color="Black")["loudness"] == 1


def test_the_photo_s_caption_stands_in_for_text():
    sure = described(None, _hints="sweater=1.00,heavy=1.00,knit=0.90")["warmth"]
    assert sure >= 4
    assert 3 < described(None, _hints="sweater=0.50,heavy=0.20")["warmth"] < sure


def test_what_the_shop_states_wins():
    assert described("Wool sweater", season="Summer")["warmth"] < 2
    assert described("Wool sweater", season="all season")["warmth"] == 3
    assert described("Linen tank", tags="new, season:winter")["warmth"] > 4
    assert described("Linen tank", tags="winter sale")["warmth"] < 2
    assert described("Trench coat", "outerwear", tags="waterproof")["activity"] == "everyday"
    assert described("Running tee", occasion="Abend")["activity"] == "evening"
    assert described("Sequin top", tags="casual")["activity"] == "everyday"
    assert described("Wool sweater", season="summer", warmth="3.5")["warmth"] == 3.5
    for activity in ACTIVITIES:
        assert described("Gym top", occasion="party", activity=activity)["activity"] == activity


def test_a_column_that_means_something_else_is_ignored():
    other = {"volume": "30 L", "warmth": "450", "season": "2024", "occasion": "n/a"}
    assert described("Oversized wool sweater", **other) == described("Oversized wool sweater")


@pytest.mark.slow
@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.text(max_size=40))
def test_any_text_gives_attributes_in_range(text):
    found = described(text, tags=text, season=text, color=text, warmth=text)
    assert all(1 <= found[scale] <= 5 for scale in SCALES)


def test_no_word_is_listed_with_two_meanings():
    meanings = {}
    for sense in senses():
        for key in keys_of(list(sense.words)):
            assert meanings.setdefault(key, sense.name) == sense.name, key
