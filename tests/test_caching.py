"""Which answers a CDN may keep."""

import pytest

pytestmark = pytest.mark.slow
SHOP = "https://shop.example"


def is_private(answer):
    return (
        "private" in answer.headers["cache-control"] and "cdn-cache-control" not in answer.headers
    )


def test_a_public_answer_is_kept_by_a_cdn_and_checked_by_a_browser(small_store, serve):
    server = serve(small_store, "--allow-origin", SHOP, "--holdout", "0.1")
    paths = ["/v1/widget?item=shirt", "/v1/match?item=shirt", "/v1/items?q=jeans", "/widget.js"]
    tags = {}
    for path in paths:
        answer = server.client.get(path, headers={"origin": SHOP})
        assert answer.headers["cache-control"] == "public, max-age=0, s-maxage=30"
        assert "stale-while-revalidate" in answer.headers["cdn-cache-control"]
        assert answer.headers["vary"] == "Authorization, Origin"
        assert server.client.get(path).headers["vary"] == "Authorization, Origin"
        tags[path] = tag = answer.headers["etag"]
        for known in (tag, f'"other", W/{tag}'):
            again = server.client.get(path, headers={"if-none-match": known, "origin": SHOP})
            assert (again.status_code, again.content) == (304, b"")
            for name in ("etag", "cache-control", "vary", "access-control-allow-origin"):
                assert again.headers[name] == answer.headers[name]
    server.write("PATCH", "items", id="jeans", price=61).raise_for_status()
    after = [server.client.get(path, headers={"if-none-match": tags[path]}) for path in paths]
    assert [answer.status_code for answer in after[1:]] == [200, 200, 304]


def test_nothing_private_is_kept(small_store, serve):
    server = serve(small_store)
    answers = [
        server.call("GET", "match?item=shirt"),
        server.call("GET", "edits"),
        server.call("GET", "collage?item=shirt&item=jeans"),
        server.get("recommend", item="shirt"),
        server.get("widget", item=["shirt", "jeans"]),
        server.get("widget", item="shirt", basket=True),
        server.client.post("/v1/scores", json={"queries": ["shirt"], "candidates": ["jeans"]}),
        server.client.get("/healthz"),
    ]
    assert {answer.status_code for answer in answers} == {200}
    refusals = [server.get("item", item="not yet"), server.get("edits"), server.get("match", k=0)]
    assert all(map(is_private, answers + refusals))
    assert "no-store" in answers[0].headers["cache-control"]


def test_a_shop_that_is_served_to_phones_gives_a_cdn_nothing(store, stylist, serve):
    server = serve(store, "--phone", "--host", "127.0.0.1", command="studio")
    server.call("POST", "session")  # for the cookie with which pictures load
    for picture in ("sketch", "thumbnail"):
        answer = server.get(picture, item=stylist.items["id"][0])
        assert answer.status_code == 200
        assert is_private(answer)


def test_an_answer_that_the_server_keeps_is_not_given_to_another_audience(small_store, serve):
    server = serve(small_store)
    server.write("PATCH", "items", id="jeans", hidden=True).raise_for_status()
    for _ in range(2):
        assert server.call("GET", "similar?item=jeans").status_code == 200
        assert server.client.get("/v1/similar?item=jeans").status_code == 404
