"""Explore's counts, hints and map, and a watch's forms and API."""

from itertools import combinations
from math import dist

from selectolax.lexbor import LexborHTMLParser

PAGE = {"Accept": "text/html"}


def page(client, path, **asked):
    return LexborHTMLParser(client.get(path, params=asked).raise_for_status().text)


def test_explore_counts_its_events_and_says_what_matches_nothing(client):
    for filters in ({}, {"place": "Finland OR Portugal"}, {"place": "EU, not Finland", "since": "2026-03-09"}):
        count = len(client.get("/api/events", params={**filters, "limit": 1000}).json()["items"])
        assert count > 1
        assert f"stories in {count} events" in page(client, "/explore", **filters).css_first(".edition").text()
    [hint] = client.get("/api/hints", params={"name": "Veldra Fods"}).json()["items"]
    assert hint.endswith("Did you mean Veldra Foods?")
    for path in ("/explore", "/watches"):
        assert hint in page(client, path, name="Veldra Fods").text()


def test_no_dot_of_the_map_covers_another(client):
    circles = page(client, "/explore").css(".map circle")
    dots = [[float(circle.attributes[name]) for name in ("cx", "cy", "r")] for circle in circles]
    assert len(dots) > 10
    assert all(dist(one[:2], other[:2]) > one[2] + other[2] for one, other in combinations(dots, 2))


def test_saving_twice_makes_one_watch(client):
    assert [client.post("/api/watches", json={"name": "Veldra"}).status_code for _ in range(2)] == [201, 200]
    assert (
        "You already have this watch." in client.post("/watches", data={"name": "Veldra"}, follow_redirects=True).text
    )
    assert len(client.get("/api/watches").json()["items"]) == 2


def test_a_box_of_spaces_removes_no_address(client, publisher):
    client.post("/api/watches/1/addresses", json={"notify": publisher.notify, "name": "Desk"}).raise_for_status()
    assert client.post("/watches/1/addresses", data={"notify": "  ", "replacing": 1}, headers=PAGE).status_code == 400
    assert client.patch("/api/watches/1", json={"notify": [" "]}).status_code == 400
    assert [one["name"] for one in client.get("/api/watches/1").json()["addresses"]] == ["Desk"]


def test_a_watch_is_edited_and_paused_through_the_api(client):
    alerts = client.get("/api/alerts").json()["items"]
    watch = client.patch("/api/watches/1", json={"place": "", "name": "Veldra", "paused": True}).json()
    assert (watch["label"], watch["filters"], watch["paused"]) == ("News naming Veldra", {"name": "Veldra"}, True)
    assert len(client.get("/api/alerts").json()["items"]) == len(alerts) > 0


def test_a_long_label_still_follows_the_filters_after_the_form_is_saved(client):
    names = ", ".join(f"Company Number{number}" for number in range(40))
    watch = client.post("/api/watches", json={"name": names}).json()["id"]
    label = page(client, f"/watches/{watch}").css_first("input[name=label]").attributes["value"]
    client.post(f"/watches/{watch}/change", data={"label": label, "name": "Veldra"})
    assert client.get(f"/api/watches/{watch}").json()["label"] == "News naming Veldra"
