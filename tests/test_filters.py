"""Conditions and sizes."""

import operator

import pytest
from helpers import run, run_json
from hypothesis import given
from hypothesis import strategies as st

from goeswith import GoeswithError, Stylist

COLUMNS = ("id", "tags", "margin", "fits", "added", "price")
SKIRTS = [
    ("a", "SALE, new", "0.55", "slim; tall", "2030-01-05", 10),
    ("b", "wholesale", "0.4", "['slim', 'petite']", "2030-02-01 09:30", 20),
    ("c", None, "-0.1", None, None, 30),
    ("d", "sale", None, "Tall", "2029-12-31", None),
]


@pytest.fixture(scope="module")
def skirts():
    rows = [dict(zip(COLUMNS, row, strict=True)) | {"title": "Skirt"} for row in SKIRTS]
    return Stylist.train([{"id": "top", "title": "Shirt"}, *rows])


def found(stylist, item="top", **filters):
    return "".join(sorted(match.id for match in stylist.match(item, k=50, **filters)))


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("tags!=sale", "bc"),
        ("tags = Sale", "ad"),
        (["tags!=sale", "tags!=wholesale"], "c"),
        (["tags=new", "tags=wholesale"], "ab"),
        (["tags=sale", "margin>0.4"], "a"),
        ("margin>=0.4", "ab"),
        ("margin<0", "c"),
        (["price>10", "price<=30"], "bc"),
        ("price!=10", "bcd"),
        ("fits=tall", "ad"),
        ("fits!=slim", "cd"),
        ("added>2030-01-05", "b"),
        ("gender=women", "abcd"),
        ("world!=day", ""),
        ({"tags": ["new", "wholesale"]}, "ab"),
        ({"tags!=": "sale"}, "bc"),
        ({"margin>": 0.4}, "a"),
        ({"margin": ">0.4"}, "a"),
        ({"tags": []}, ""),
    ],
)
def test_conditions(skirts, where, ids):
    assert found(skirts, where=where) == ids


@pytest.mark.parametrize(
    "where",
    [
        "tags", "=sale", "tags==sale", "tags<>sale", "tags~=sale", "tags^=s", "tags!sale",
        "price=>5", "price>cheap", "price>nan", "price>", "tags>3", "colur=red", "in_stock=perhaps",
        7, {"tags~": "sale"}, {"price": {">": 5}},
    ],
    ids=str,
)  # fmt: skip
def test_any_other_condition_is_refused(skirts, where):
    with pytest.raises(GoeswithError):
        skirts.match("top", where=where)


@given(
    sign=st.sampled_from(["<", "<=", ">", ">="]),
    bound=st.sampled_from([0.4, -0.1]) | st.integers(-100, 100).map(lambda n: n / 100),
)
def test_comparisons_agree_with_arithmetic(skirts, sign, bound):
    holds = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}[sign]
    expected = [row[0] for row in SKIRTS if row[2] and holds(float(row[2]), bound)]
    assert found(skirts, where=f"margin{sign}{bound}") == "".join(expected)


@given(column=st.sampled_from(COLUMNS), value=st.text("aeilst SALE,01.", max_size=6))
def test_equal_and_unequal_divide_the_items(skirts, column, value):
    both = found(skirts, where=f"{column}={value}") + found(skirts, where=f"{column}!={value}")
    assert sorted(both) == list("abcd")


def test_grades_go_by_what_was_decided_and_other_values_by_the_cell():
    rows = [
        {"id": "a", "title": "Tote", "volume": "30 L", "warmth": "5"},
        {"id": "b", "title": "Running shorts", "volume": "900"},
    ]
    shop = Stylist.train([{"id": "top", "title": "Shirt"}, *rows])
    wheres = ["volume=30 l", "warmth>=4", "warmth=5", "activity=sport", "volume>100"]
    assert [found(shop, where=where) for where in wheres] == ["a", "a", "a", "b", ""]


def test_a_margin_comes_from_the_cost():
    rows = [{"id": i, "title": "Skirt", "price": 10, "cost": c} for i, c in [("a", 5), ("b", 7)]]
    shop = Stylist.train([{"id": "top", "title": "Shirt"}, *rows])
    assert found(shop, where="margin>0.4") == "a"


def test_the_command_line_filters_alike(skirts, tmp_path):
    skirts.save(tmp_path)
    matches = run_json("match", tmp_path, "top", "--where", "tags!=SALE", "--where", "margin>0")
    assert [match["id"] for match in matches] == ["b"]
    assert "!=" in run("match", tmp_path, "top", "--where", "tags~sale").err


SIZED = """Handle,Title,Option1 Name,Option1 Value,Variant Inventory Qty,Variant Price
top,Shirt,Size,M,1,10
a,Skirt,Size,Small,1,10
a,,,Medium,1,10
b,Skirt,Taille,S,1,10
b,,,M,0,10
c,Skirt,Größe,S/M,1,10
c,,,2XL,1,10
d,Jeans,Size,W28 L32,1,10
d,,,W30 L32,1,10
e,Wrap skirt,Size,One Size,1,10
s,Boots,Shoe size,EU 38,1,10
s,,,EU 39,0,10
t,Loafers,Pointure,"38,5",1,10
t,,,39,1,10
u,Slippers,Size,L,1,10
z,Tote,Title,Default Title,1,10
"""


@pytest.fixture(scope="module")
def sized(tmp_path_factory):
    path = tmp_path_factory.mktemp("sized") / "products.csv"
    path.write_text(SIZED, encoding="utf-8")
    return Stylist.train(path)


def test_sizes_are_kept_with_their_stock(sized):
    runs = {name: (sized.item(name)["size"], sized.item(name)["sold_out_sizes"]) for name in "abtz"}
    assert runs == {
        "a": ("Small, Medium", None),
        "b": ("S, M", "M"),
        "t": ("38.5, 39", None),
        "z": (None, None),
    }


@pytest.mark.parametrize(
    ("size", "ids"),
    [
        ("M", "acestz"),
        ("medium", "acestz"),
        ("XX-Large", "cestz"),
        ("L", "estuz"),
        (39, "abcdetuz"),
        ("UK 38", "abcdeuz"),
        ("44", "abcdeuz"),
        ("30", "destuz"),
        ("30/34", "estuz"),
        (["M", "28", "38.5"], "acdetz"),
        ({"shoes": 38}, "abcdesz"),
        (["S", "shoes=38"], "abcesz"),
    ],
    ids=str,
)
def test_a_size_applies_to_the_slots_that_use_its_scale(sized, size, ids):
    assert found(sized, size=size) == ids


def test_sizes_with_other_filters(sized):
    assert found(sized, size="M", sold_out=True) == "abcestz"
    assert found(sized, where="size=M") == "ac"
    assert all("b" not in look.ids for look in sized.complete("top", k=9, size="M"))
    with pytest.raises(GoeswithError, match="no size 'banana'"):
        sized.match("top", size="banana")


SPELLINGS = {
    "xs": ["XS", "X-Small", "x small", "Extra Small", "XSmall"],
    "s": ["S", "Small", "Women's S", "S (8-10)"],
    "m": ["M", "Medium", "MED", "Men's M"],
    "xl": ["XL", "X-Large", "Extra-Large", "1X"],
    "xxl": ["XXL", "2XL", "XX Large", "2X", "2X-Large"],
    "34b": ["34B", "34 b"],
    "3m": ["3M", "3 months", "3 mois"],
    "4y": ["4T", "4 years", "3-4Y", "4 ans"],
}


@pytest.fixture(scope="module")
def spelled():
    labels = [label for labels in SPELLINGS.values() for label in labels]
    rows = [{"id": label, "title": "Jeans", "size": label, "age": "adult"} for label in labels]
    return Stylist.train([{"id": "top", "title": "Shirt"}, *rows])


@given(data=st.data())
def test_any_spelling_of_a_size_finds_the_others(spelled, data):
    labels = data.draw(st.sampled_from(list(SPELLINGS.values())))
    asked = data.draw(st.sampled_from(labels))
    assert {m.id for m in spelled.match("top", k=50, size={"bottom": asked})} == set(labels)


@given(size=st.text("SMLXsmlx0123456789 /-.,½wl٣", max_size=12))
def test_any_size_is_understood_or_refused(sized, size):
    try:
        ids = found(sized, size=size)
    except GoeswithError:
        ids = "ez"
    assert {"e", "z"} <= set(ids)  # which fit anyone


def test_a_rare_scale_does_not_empty_a_slot():
    sizes = {"a": "38", "b": "40"} | dict.fromkeys("cdefghijklmnopqrstuvw", "M")
    rows = [{"id": name, "title": "Skirt", "size": size} for name, size in sizes.items()]
    shop = Stylist.train([{"id": "top", "title": "Shirt"}, *rows])
    assert (found(shop, size=38)[:3], found(shop, size="M")[:3]) == ("acd", "cde")


def test_a_table_may_have_a_row_for_each_size():
    cells = [("a", "S", 2), ("a", "M", 0), ("b", "S", 0), ("b", "M", 5)]
    rows = [{"id": i, "title": "Skirt", "size": size, "stock": n} for i, size, n in cells]
    shop = Stylist.train([{"id": "top", "title": "Shirt"}, *rows])
    assert (found(shop), found(shop, size="M"), shop.problems) == ("ab", "b", [])
