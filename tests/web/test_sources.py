from selectolax.lexbor import LexborHTMLParser


def texts(client, path, selector):
    return [" ".join(node.text().split()) for node in LexborHTMLParser(client.get(path).text).css(selector)]


def test_the_api_gives_what_the_library_gives(served, client):
    monitor = served.site.monitor
    coverage = monitor.coverage(place="Portugal")
    for path, expected in {
        "coverage?place=Portugal": coverage,
        "coverage/follows?place=Portugal": coverage.follows(),
        "coverage/events?place=Portugal&offset=2&limit=3": coverage.by_event()[2:5],
        "attention?storylines=1&places=Kenya OR Portugal": monitor.attention(
            storylines=1, places=["Kenya", "Portugal"]
        ),
    }.items():
        assert client.get(f"/api/{path}").json()["items"] == expected.to_dicts() != []
    assert client.get("/api/events/1/spread").json() == {"sources": monitor.spread(1).to_dicts(), "ignored_by": []}
    assert client.get("/api/storylines/9999/spread").status_code == 404
    assert client.get("/api/attention?storylines=storm").status_code == 400


def test_the_page_sorts_sources_and_names_those_that_add_nothing(client, sample):
    copy = sample[-1].to_dict() | {"id": "echo", "url": "", "source": "<b>echo</b>", "time": "2026-03-19T09:00Z"}
    client.post("/api/stories", json=copy).raise_for_status()
    assert texts(client, "/sources?days=30&order=firsts", "tbody th a")[0] == "harbourwire.example"
    assert texts(client, "/sources?days=30", "[aria-labelledby=needless] li") == ["<b>echo</b> 1 event"]
    assert texts(client, "/sources?by=feed", ".standfirst") == ["No subscribed feed carried a story in this period."]


def test_an_events_page_shows_its_spread(client):
    assert texts(client, "/events/1", ".spread li")[:3] == [
        "first harbourwire.example Storm shuts Leixões port",
        "+1.6 h meridianpost.example Shipping halted at Leixoes as gale hits",
        "+2.4 h dailylantern.example Storm shuts Leixões port copy of harbourwire.example",
    ]
