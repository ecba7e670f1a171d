"""A request's words steer every verb that takes them, and overrule no constraint."""

import pytest

from goeswith import GoeswithError, Stylist

TITLES = [
    "White office shirt", "Green office blouse", "Crochet fringe top", "Grey sweatshirt",
    "Black tailored trousers", "Denim shorts", "Grey joggers", "Ivory lace evening dress",
    "Red satin midi dress", "Crochet lace bra", "Black heels", "Brown boots", "White trainers",
]  # fmt: skip


@pytest.fixture(scope="module")
def boutique():
    rows = [{"id": title, "title": title, "gender": "women"} for title in TITLES]
    mens = ["Men's satin dinner shirt", "Men's suit trousers", "Men's oxford shoes"]
    return Stylist.train(rows + [{"id": title, "title": title} for title in mens])


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("wedding guest, for women", "Red satin midi dress"),
        ("Hochzeitsgast Damen", "Red satin midi dress"),
        ("festival", "Crochet fringe top"),
        ("something green for the office", "Green office blouse"),
        ("wedding guest, for men", "Men's suit trousers"),
    ],
)
@pytest.mark.parametrize("given_as", ["request", "occasion"])
def test_the_first_look_suits_the_words(boutique, words, wanted, given_as):
    asked = {given_as: words}
    for look in (
        boutique.complete(**asked)[0],
        boutique.today(**asked)[0],
        boutique.pack(1, **asked).days[0].look,
    ):
        assert wanted in look.ids


def test_a_request_overrules_no_constraint(boutique):
    for words, unwanted in {
        "festival crochet": "Crochet lace bra",
        "wedding": "Ivory lace evening dress",
    }.items():
        assert all(unwanted not in look.ids for look in boutique.complete(request=words, k=12))
    assert "Ivory lace evening dress" in boutique.complete(request="bridal")[0].ids
    looks = boutique.complete(request="wedding guest", exclude="Red satin midi dress", k=12)
    assert all("Red satin midi dress" not in look.ids for look in looks)


def test_a_request_orders_matches_and_leaves_their_scores(boutique):
    plain = {match.id: match.score for match in boutique.match("Brown boots", slot="bottom")}
    for words, first in {
        "festival": "Denim shorts",
        "job interview": "Black tailored trousers",
    }.items():
        matches = boutique.match("Brown boots", slot="bottom", request=words)
        assert (matches[0].id, {match.id: match.score for match in matches}) == (first, plain)


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        ("no shorts", ["shorts"]),
        ("Not black", ["black"]),
        ("for the office, without trousers or boots", ["trousers", "boots"]),
        ("no black trousers and no dress", ["black tailored trousers", "dress"]),
        ("ohne Stiefel", ["boots"]),
    ],
)
def test_a_request_rules_out_what_follows_a_no(boutique, words, unwanted):
    assert all(name in " ".join(boutique.items["id"]).lower() for name in unwanted)
    looks = boutique.complete(request=words, k=12)
    assert looks
    shown = " ".join(item for look in looks for item in look.ids)
    bought = " ".join(gap.caption for gap in boutique.gaps(request=words).pieces)
    assert bought
    assert not [name for name in unwanted if name in f"{shown} {bought}".lower()]


def test_a_no_is_never_read_as_a_yes(boutique):
    assert boutique.complete(request="festival, not formal") == boutique.complete(
        request="festival"
    )
    with pytest.raises(GoeswithError, match="understands"):
        boutique.complete(request="not too formal")


def test_gaps_suggest_pieces_that_fit_the_request(boutique):
    captions = " ".join(gap.caption for gap in boutique.gaps(request="job interview").pieces)
    assert "blazer" in captions
    assert "hoodie" not in captions


@pytest.mark.slow
def test_a_sketch_follows_the_request(stylist, catalog):
    top = catalog.filter(slot="top")["id"][0]
    for kind in ("skirt", "shorts"):
        assert kind in stylist.sketch(top, slot="bottom", request=kind).info["caption"]


def test_nonsense_is_refused(boutique):
    with pytest.raises(GoeswithError, match="understands"):
        boutique.complete(request="xqzv")
