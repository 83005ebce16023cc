from contextlib import closing

from selectolax.lexbor import LexborHTMLParser
from servers import Server


def page(client, path):
    return LexborHTMLParser(client.get(path).raise_for_status().text)


def test_a_report_saved_from_explore_holds_all_that_it_listed(client):
    [link] = [one for one in page(client, "/explore").css(".hint a") if one.text() == "HTML"]
    report = page(client, link.attributes["href"])
    events = client.get("/api/events?limit=1000").json()["items"]
    assert len(report.css("h3, li")) == len(events)
    assert all(event["title"] in report.text() for event in events)


def test_the_front_page_has_the_digests_entries_in_order(client):
    front = page(client, "/?days=7")
    [link] = [one for one in front.css(".more a") if one.text() == "HTML"]
    top = client.get(link.attributes["href"].replace("html", "json")).json()["top"]
    cards = front.css("[aria-labelledby=top] .card")
    assert [card.css_first("h3").text() for card in cards] == [entry["lead"]["event"]["title"] for entry in top]
    assert all(entry["headline"] in card.text() for card, entry in zip(cards, top, strict=True))
    assert len(front.css(".branches li")) == sum(len(entry["developments"]) for entry in top) > 0


def test_the_briefing_and_the_time_zone_are_set_on_a_page(client):
    with closing(Server()) as hook:
        client.post("/time-zone", data={"time_zone": "Asia/Tokyo"})
        client.post("/schedule/addresses", data={"notify": hook.url("/secret")})
        client.post("/api/schedule/addresses", json={"notify": hook.url("/second"), "name": "Night desk"})
        client.post("/schedule", data={"at": "06:30"})
        assert client.post("/schedule/addresses/1/test").status_code == 303
        assert client.post("/api/schedule/addresses/2/test").json()["items"] == []
        assert hook.posted == ["/secret", "/second"]
        assert "TOP STORIES" in hook.messages[0]["message"]
    shown = page(client, "/schedule")
    assert ("at 06:30 JST" in shown.text(), "secret" in shown.html) == (True, False)
    assert "2. Night desk" in shown.text()
    event = page(client, "/events/1")
    assert "Times are in Asia/Tokyo." in event.text()
    assert {one.attributes["datetime"][-6:] for one in event.css("time")} == {"+09:00"}
    client.post("/schedule/addresses/1/remove")
    assert client.delete("/api/schedule/addresses/2").json()["recipients"] == []


def test_the_api_sets_them_too(client):
    assert client.put("/api/time-zone", json={"time_zone": "asia/tokyo"}).json() == {"time_zone": "Asia/Tokyo"}
    assert client.patch("/api/schedule", json={"at": "6:30"}).json()["at"] == "06:30"
    assert client.put("/api/time-zone", json={"time_zone": "Mars"}).is_client_error
    assert client.post("/api/schedule/test").is_client_error
