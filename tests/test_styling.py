"""What the default model knows with no outfits: partners, whole looks, reasons and ratings."""

import logging
import pickle
from itertools import product

import numpy as np
import polars as pl
import pytest

from goeswith import GoeswithError, Stylist
from goeswith.index.traits import Traits
from goeswith.knowledge.attributes import Attributes

# Each kind of day's pieces come in the same few colours, so that colour is no guide.
RACKS = {
    "winter": {
        "top": ["cable-knit roll neck", "Norwegerpullover", "厚手ウールセーター"],
        "bottom": ["flannel-lined cords", "pantalon en laine", "기모 바지"],
        "shoes": ["shearling boots", "Winterstiefel"],
        "outerwear": ["down parka", "羽绒服"],
        "accessory": ["mohair scarf"],
    },
    "beach": {
        "top": ["crochet beach vest top", "camiseta de playa sin mangas", "linen halter top"],
        "bottom": ["linen beach shorts", "Strandshorts", "pantaloncini da spiaggia"],
        "shoes": ["flip flops", "ビーチサンダル"],
        "accessory": ["straw sun hat"],
    },
    "evening": {
        "top": ["velvet evening bustier", "blouse de soirée en soie", "satin party blouse"],
        "bottom": ["taffeta ball skirt", "falda de fiesta de raso", "tuxedo trousers"],
        "shoes": ["patent stilettos", "Abendpumps"],
        "bag": ["beaded clutch"],
    },
    "gym": {
        "top": ["training tee", "Laufshirt", "运动T恤"],
        "bottom": ["compression leggings", "pantaloni da palestra", "러닝 팬츠"],
        "shoes": ["running shoes", "scarpe da corsa"],
    },
}
COLOURS = ["grey", "black", "white"]
BRIGHTS = ["red", "green", "pink", "yellow", "orange", "purple"]


@pytest.fixture(scope="module")
def mixed():
    return Stylist.train(
        [
            {
                "id": f"{rack}/{slot}/{n}",
                "title": title,
                "slot": slot,
                "color": COLOURS[(n + m) % 3],
            }
            for rack, slots in RACKS.items()
            for m, (slot, titles) in enumerate(slots.items())
            for n, title in enumerate(titles)
        ]
    )


def shop_of(*titles, **options):
    return Stylist.train([{"id": title, "title": title} for title in titles], **options)


def racks(ids):
    return {item.split("/")[0] for item in ids}


def texts(result):
    return [str(reason) for reason in result.reasons]


@pytest.mark.parametrize("rack", RACKS)
def test_partners_and_looks_keep_to_one_kind_of_day(mixed, rack):
    for n in range(3):
        top = f"{rack}/top/{n}"
        assert racks(match.id for match in mixed.match(top, slot="bottom", k=3)) == {rack}
        looks = mixed.complete(top)
        assert len(looks) == 3
        assert all(racks(look.ids) == {rack} and not look.missing for look in looks)


@pytest.mark.parametrize(
    ("day", "rack"),
    [
        ({"temperature": -3}, "winter"),
        ({"occasion": "beach"}, "beach"),
        ({"occasion": "formal"}, "evening"),
        ({"occasion": "Hochzeit"}, "evening"),
        ({"occasion": "gym", "temperature": 18}, "gym"),
    ],
)
def test_it_dresses_for_the_day_with_no_piece_given(mixed, day, rack):
    looks = mixed.complete(**day)
    assert [racks(look.ids) for look in looks] == [{rack}] * 3


def test_the_temperature_decides_on_the_coat_and_the_shoes():
    stylist = shop_of(
        "T-shirt", "Jeans", "Wool coat", "Blazer", "Snow boots", "Sandals", "Slip dress"
    )
    assert stylist.complete("Jeans", temperature=0)[0].ids == [
        "T-shirt", "Jeans", "Wool coat", "Snow boots",
    ]  # fmt: skip
    assert stylist.complete("Jeans", temperature=30)[0].ids == ["T-shirt", "Jeans", "Sandals"]
    (look,) = stylist.complete("Slip dress", temperature=0)
    assert "Wool coat" in look.ids
    assert "Wool coat" in stylist.complete(temperature=8, occasion="work")[0].ids
    assert texts(look)[0] == "Clash: Slip dress is not for 0 °C"


@pytest.mark.parametrize(
    "day",
    [
        {"temperature": 75},
        {"temperature": float("nan")},
        {"temperature": "cold"},
        {"occasion": "xqzv"},
        {"occasion": ""},
    ],
)
def test_a_day_that_cannot_be(mixed, day):
    with pytest.raises(GoeswithError, match=next(iter(day))):
        mixed.complete(**day)


def test_it_says_so_rather_than_pad(caplog):
    stylist = shop_of("Chunky wool sweater", "Linen shorts", "Flip flops")
    with caplog.at_level(logging.WARNING, "goeswith"):
        assert stylist.complete("Chunky wool sweater") == []
    assert "no bottom that suits Chunky wool sweater" in caplog.text
    (look,) = shop_of("Chunky wool sweater", "Jeans", "Flip flops").complete("Jeans", temperature=5)
    assert (look.ids, look.missing) == (["Chunky wool sweater", "Jeans"], ["shoes", "outerwear"])
    assert "no shoes" in texts(look)[0]


def test_an_accessory_comes_only_where_it_helps():
    stylist = shop_of("T-shirt", "Jeans", "Sneakers", "Fur mittens", "Leather wallet")
    assert stylist.complete("T-shirt")[0].ids == ["T-shirt", "Jeans", "Sneakers"]
    assert "Fur mittens" in stylist.complete("T-shirt", extras=["accessory"])[0].ids


def test_swimwear_gets_its_cover_up_and_shoes_are_never_dropped_for_variety():
    looks = shop_of("Bikini top", "Bikini bottom", "Sarong", "Pool slides").complete("Bikini top")
    assert [look.ids for look in looks] == [
        ["Bikini top", "Bikini bottom", "Sarong", "Pool slides"]
    ]


@pytest.fixture(scope="module")
def rainbow():
    colours = [*BRIGHTS, "navy", "black", "white", "beige"]
    return [f"{c} linen {kind}" for c, kind in product(colours, ["shirt", "trousers", "skirt"])]


def test_neutrals_ground_a_strong_colour(rainbow):
    stylist = shop_of(*rainbow)
    for colour in BRIGHTS:
        matches = stylist.match(f"{colour} linen shirt", slot="bottom", k=3)
        assert not {match.id.split()[0] for match in matches} & set(BRIGHTS)
    (match,) = stylist.match("orange linen shirt", slot="bottom", where={"id": "navy linen skirt"})
    assert "Navy grounds the orange" in texts(match)


@pytest.mark.slow
def test_outfits_can_teach_a_taste_for_one_colour(rainbow):
    titles = [f"{title} no. {n}" for title in rainbow for n in range(4)]
    outfits = [
        [f"{colour} linen shirt no. {a}", f"{colour} linen {kind} no. {b}"]
        for colour, kind, a, b in product(BRIGHTS, ["skirt", "trousers"], range(3), range(3))
    ]
    stylist = shop_of(*titles, outfits=outfits)
    assert stylist.match("red linen shirt no. 3", slot="bottom")[0].id.startswith("red")


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ("Pink suit jacket", "Pink suit trousers", "Half of the same suit"),
        ("Amalfi green shirt", "Amalfi green trousers", "Half of a matching set"),
        ("Red gingham blouse", "Red gingham skirt", "Half of a matching set"),
    ],
)
def test_a_true_set_stays_together(rainbow, first, second, reason):
    best = shop_of(first, second, *rainbow).match(first, slot="bottom")[0]
    assert (best.id, texts(best)[0]) == (second, reason)


def test_two_loud_prints_do_not_mix():
    stylist = shop_of("Leopard blouse", "Paisley skirt", "Black skirt", "Floral pumps", "Pumps")
    assert [look.ids for look in stylist.complete("Leopard blouse")] == [
        ["Leopard blouse", "Black skirt", "Pumps"]
    ]
    (clash,) = stylist.rate(["Leopard blouse", "Paisley skirt", "Pumps"]).clashes
    assert (clash.name, clash.ids) == ("focal point", ("Leopard blouse", "Paisley skirt"))


def test_reasons_are_few_and_specific_and_terms_add_up(mixed):
    matches = mixed.match("winter/top/0", slot="bottom", k=99)
    assert "Both are for cold weather" in texts(matches[0])
    (shorts,) = (match for match in matches if match.id == "beach/bottom/0")
    assert texts(shorts) == [
        "Clash: cable-knit roll neck for cold weather, but linen beach shorts for hot weather"
    ]
    clashing = [match.reasons[0].kind == "clash" for match in matches]
    assert clashing == sorted(clashing)
    for match in pickle.loads(pickle.dumps(matches)):
        assert sum(match.terms.values()) == pytest.approx(match.score, abs=1e-4)
        assert 1 <= len(match.reasons) <= 2
        assert all(r.value == match.terms[r.name] for r in match.reasons if r.kind == "term")


def test_a_rating_names_what_is_wrong_and_falls_with_it(mixed):
    good = ["winter/top/0", "winter/bottom/0", "winter/shoes/0"]
    whole, clashing = mixed.rate(good), mixed.rate([*good[:2], "beach/shoes/0"])
    assert not whole.clashes + whole.missing
    assert clashing.percentile < 20 < 50 < whole.percentile
    assert {clash.name for clash in clashing.clashes} == {"season"}
    assert (clashing.weakest, racks([clashing.swap.id])) == ("beach/shoes/0", {"winter"})
    bare = mixed.rate([good[0], good[2]])
    assert (bare.missing, texts(bare)[0]) == (["bottom"], "Missing: it has no bottom")
    assert bare.percentile < 30


def test_every_swap_for_the_worse_lowers_a_rating(rainbow):
    stylist = shop_of(*rainbow)
    # A look also pays for repeating a colour, which a match does not.
    matches = stylist.match("white linen shirt", slot="bottom", k=99, where="color!=white")
    matches = [match for match in matches if not match.id.startswith("beige")]
    rated = [stylist.rate(["white linen shirt", match.id]).percentile for match in matches]
    worse = np.diff([match.score for match in matches]) < -0.01
    assert (np.diff(rated)[worse] < 0).all()
    assert rated[0] < 99


def test_attributes_can_be_seen_corrected_and_filtered_on():
    stylist = shop_of("Aurora top", "Wool trousers", "Linen shorts")
    assert stylist.item("Linen shorts")["warmth"] < 2
    assert [m.id for m in stylist.match("Aurora top", where="warmth>=4")] == ["Wool trousers"]
    for change, partner in (
        ({"season": "winter"}, "Wool trousers"),
        ({"warmth": 1}, "Linen shorts"),
    ):
        stylist.edit("Aurora top", **change)
        assert stylist.match("Aurora top")[0].id == partner


@pytest.mark.parametrize("side", ['warmth = ">=4"', "warmth = [4, 5]", 'activity = "work"'])
def test_a_rule_can_name_an_attribute(side, tmp_path):
    rule = f'[[rule]]\neffect = "never"\nfirst = {{ slot = "top" }}\nsecond = {{ {side} }}\n'
    (path := tmp_path / "rules.toml").write_text(rule)
    stylist = shop_of("Shirt", "Wool suit trousers", "Jeans", rules=path)
    assert [match.id for match in stylist.match("Shirt")] == ["Jeans"]
    path.write_text(rule.replace(side, "warmth = 7"))
    with pytest.raises(GoeswithError, match="level from 1 to 5"):
        shop_of("Shirt", rules=path)


def test_among_equals_a_whole_run_of_sizes_comes_first():
    jeans = {"title": "Jeans", "size": "S, M, L"}
    stylist = Stylist.train(
        [
            {"id": "shirt", "title": "Shirt"},
            {"id": "broken", **jeans, "sold_out_sizes": "S, M"},
            {"id": "whole", **jeans},
        ]
    )
    first, second = stylist.match("shirt")
    assert (first.id, first.score) == ("whole", pytest.approx(second.score))
    assert stylist.complete("shirt", k=1)[0].ids == ["shirt", "whole"]


def test_jeans_do_not_get_more_denim():
    stylist = shop_of("Blue jeans", "Blue denim shirt", "White shirt")
    plain, denim = stylist.match("Blue jeans")
    assert (plain.id, texts(denim)[0]) == ("White shirt", "Denim on denim")


def test_a_second_accessory_is_of_another_kind():
    stylist = shop_of("Gold hoop earrings", "Gold drop earrings", "Silver necklace", "Shirt")
    best = stylist.match("Gold hoop earrings", slot="accessory")[0]
    assert best.id == "Silver necklace"


def test_only_an_unnamed_piece_with_an_unsure_photo_is_in_doubt():

    frame = Stylist.train([{"id": "a", "title": "Black loafers"}]).state.index.frame
    hints = ["flats=0.64,sneakers=0.50", "sneakers=0.99", None]
    unnamed = pl.concat([frame] * 3).with_columns(_hints=pl.Series(hints))
    assert Traits.of(unnamed, Attributes.of(unnamed)).doubts.tolist() == [0, 0, 0]
    unnamed = unnamed.with_columns(title=pl.lit(None, pl.String))
    assert Traits.of(unnamed, Attributes.of(unnamed)).doubts.tolist() == [1, 0, 0]


def test_a_rating_is_the_same_whoever_saved_or_rejected_the_look(rainbow):
    stylist, look = shop_of(*rainbow), ["red linen shirt", "green linen skirt"]
    before = stylist.rate(look)
    for verdict in (stylist.save_outfit, stylist.reject_outfit):
        verdict(look)
        after = stylist.rate(look)
        assert (after.percentile, after.score) == (before.percentile, before.score)


@pytest.mark.parametrize(
    ("top", "fitting"),
    [
        ("Cotton T-shirt", {"Zipped bomber jacket", "Knitted gilet", "Parka"}),
        ("Pullover hoodie", {"Zipped bomber jacket", "Parka"}),
        ("Full-zip hoodie", {"Parka"}),
    ],
)
def test_outerwear_goes_only_over_a_thinner_layer(top, fitting):
    coats = ["Zipped bomber jacket", "Knitted gilet", "Parka"]
    stylist = shop_of(top, "Jeans", *coats)
    looks = stylist.complete(top, k=9, extras=["outerwear"])
    assert {look.ids[-1] for look in looks if not look.missing} <= fitting
    for coat in coats:
        ways = {clash.name for clash in stylist.rate([top, "Jeans", coat]).clashes}
        assert ("layers" in ways) == (coat not in fitting)


@pytest.mark.parametrize(
    ("coat", "worn", "missing"),
    [("Fine-knit poncho", False, True), ("Denim jacket", True, True), ("Parka", True, False)],
)
def test_a_cold_day_with_no_warm_coat_says_so(coat, worn, missing):
    rows = [{"id": title, "title": title} for title in ("Wool sweater", "Wool trousers")]
    stylist = Stylist.train([*rows, {"id": coat, "title": coat, "slot": "outerwear"}])
    look = stylist.complete(temperature=1)[0]
    assert (coat in look.ids, "outerwear" in look.missing) == (worn, missing)
    assert ("warm enough for 1 °C" in texts(look)[0]) == missing


@pytest.mark.parametrize(("coat", "missing"), [("Trench coat", True), ("Parka", False)])
def test_frost_asks_for_a_winter_coat(coat, missing):
    look = shop_of("Wool sweater", "Wool trousers", coat).complete(temperature=-15)[0]
    assert (coat in look.ids, "outerwear" in look.missing) == (True, missing)


def test_the_only_bag_does_not_pad_a_man_s_pages():
    titles = ["Running tee", "Running shorts", "Oxford shirt", "Chinos", "Sneakers", "Holdall"]
    stylist = Stylist.train([{"id": title, "title": title, "gender": "men"} for title in titles])
    assert [item for item, page in stylist.pages().items() if "Holdall" in page.ids] == ["Holdall"]


def test_looks_are_seldom_of_one_colour_and_follow_different_modes():
    colours, kinds = ["black", "white", "navy", "brown"], ["sweater", "trousers", "skirt", "boots"]
    stylist = shop_of(*(f"{c} {kind} {n}" for c, kind, n in product(colours, kinds, range(4))))
    pages = [stylist.page(f"{colour} sweater {n}") for colour in colours for n in range(4)]
    repeated = [page.pieces[0].split()[0] == page.item.split()[0] for page in pages]
    assert np.mean(repeated) <= 0.5
    bottoms = [look.ids[1].rpartition(" ")[0] for look in stylist.complete("black sweater 0")]
    assert len(set(bottoms)) == 3


def test_a_substitute_is_first_of_all_of_the_same_kind():
    stylist = shop_of(
        "Black cotton hoodie", "Black cotton T-shirt", "Black fleece-back hoodie", "Red shirt"
    )
    assert stylist.similar("Black cotton hoodie")[0].id == "Black fleece-back hoodie"


def test_no_reason_calls_a_tank_top_warm_or_sets_a_colour_against_itself():
    stylist = shop_of(
        "Orange merino wool tank top",
        "Orange wool trousers",
        "Green wool skirt",
        "Black wool trousers",
    )
    said = {m.id: texts(m) for m in stylist.match("Orange merino wool tank top")}
    assert said["Orange wool trousers"] == ["That is a lot of orange, for pieces that are no set"]
    assert said["Green wool skirt"] == ["The green competes with the orange"]
    assert not any("cold" in text for own in said.values() for text in own)
