import re
import threading
from datetime import timedelta
from html import unescape

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser
from streams import with_filler

from firststory import Monitor
from firststory.results.basemap import project
from firststory.web.pages import events, front

NEWS = {"title": "Choir from Tallinn wins a world prize", "source": "one.example"}


def texts(response, selector):
    return [node.text().strip() for node in LexborHTMLParser(response.raise_for_status().text).css(selector)]


@pytest.mark.parametrize("root", ["", "/my/news"])
def test_every_link_leads_to_a_page(start, root):
    """From the front page on, a few of each kind."""
    client, pending, kinds = start(url=f"http://localhost{root}").client, ["/"], {}
    while pending:
        response = client.get(pending.pop())
        assert response.status_code == 200, response.url
        addresses = re.findall(r'(?:href|src|action)="(/[^"]*)', response.text)
        assert [address for address in addresses if not address.startswith(f"{root}/")] == []
        for node in LexborHTMLParser(response.text).css("a[href^='/'], link[href^='/']"):
            path, _, query = node.attributes["href"].removeprefix(root).partition("#")[0].partition("?")
            kind = path.rstrip("0123456789"), *sorted({pair.partition("=")[0] for pair in query.split("&")})[:1]
            if len(seen := kinds.setdefault(kind, set())) < 3 and (path, query) not in seen:
                seen.add((path, query))
                pending.append(f"{path}?{query}")
    assert {"/events/", "/stories/", "/storylines/", "/entity", "/explore", "/watches/", "/docs"} <= {
        kind[0] for kind in kinds
    }


def test_a_person_has_a_page_under_any_form_of_the_name(client):
    page = client.get("/entity", params={"name": "mwakesi"})
    assert (texts(page, "h1"), texts(page, ".opening .kicker")) == (["Juma Mwakesi"], ["Person"])
    entity = client.get("/api/entity", params={"name": "mwakesi"}).json()
    assert len(texts(page, ".timeline .headline")) == len(entity["events"]) > 0
    assert texts(page, ".rail a") == [one["name"] for one in entity["people"] + entity["organisations"]] != []
    assert {client.get(path, params={"name": "Nobody"}).status_code for path in ("/entity", "/api/entity")} == {404}


def test_a_browser_may_keep_the_static_files_but_not_the_pages(client):
    page = client.get("/")
    assert page.headers["cache-control"] == "no-store"
    script = re.search(r'src="(/static/\w+/app.js)"', page.text)[1]
    assert "immutable" in client.get(script).headers["cache-control"]
    assert "immutable" not in client.get("/static/older/app.js").headers["cache-control"]


def test_a_long_message_fits_a_proxys_buffer(client):
    watch = client.post("/api/watches", json={"text": "storm", "label": "🌀" * 300}).json()["id"]
    removed = client.post(f"/watches/{watch}/remove")
    assert len(b"".join(name + value for name, value in removed.headers.raw)) < 3500
    assert texts(client.get("/watches"), ".message")[0].endswith("🌀…")


def test_a_correction_is_announced_only_for_a_while(client, monkeypatch):
    client.post("/events/1/rename", data={"title": "Odalys"})
    assert "Undo" in texts(client.get("/events/1"), ".message")[0]
    monkeypatch.setattr(events, "JUST_CORRECTED", timedelta(0))
    assert texts(client.get("/events/1"), ".message") == []
    assert "Undo" in texts(client.get("/events/1?correct=1"), ".message")[0]


def test_a_long_timeline_leads_to_its_latest_story(client, monkeypatch):
    monkeypatch.setattr(events, "TIMELINE_STORIES", 2)
    latest = client.get("/api/events/1").json()["timeline"][-1]["headline"]
    skip = LexborHTMLParser(client.get("/events/1").text).css_first("#timeline a").attributes["href"]
    assert texts(client.get(skip), ".timeline a[dir]")[-1] == latest


def test_the_map_of_a_vast_country_reaches_its_coasts(client):
    story = client.post("/api/stories", json={"title": "United States raises its tariffs on cheese"}).json()
    left, _, width, _ = map(
        int, re.search(r'"map close" viewBox="(.*?)"', client.get(f"/events/{story['event']}").text)[1].split()
    )
    assert left < project(-124, 40)[0] < project(-70, 42)[0] < left + width


def test_a_reload_hides_nothing_and_the_next_visit_shows_what_came_since(client, monkeypatch):
    first = texts(client.get("/"), "[aria-labelledby=top] h3")
    assert texts(client.get("/"), "[aria-labelledby=top] h3") == first != []
    client.post("/api/stories", json=NEWS | {"time": "2026-03-18T16:00Z"})
    monkeypatch.setattr(front, "VISIT_SECONDS", -1)
    later = client.get("/")
    assert texts(later, "[aria-labelledby=top] h3") == [NEWS["title"]]
    assert texts(later, "[aria-labelledby=earlier] h3")
    assert "Nothing new since your last visit" in client.get("/").text


@pytest.mark.parametrize("how", ["Cache-Control", "Sec-Fetch-Site", "Referer"])
def test_a_page_that_was_long_open_keeps_its_unread_list(client, monkeypatch, how):
    headers = {"Cache-Control": "max-age=0", "Sec-Fetch-Site": "same-origin", "Referer": f"{client.base_url}/alerts"}
    client.post("/read", data={"cursor": 98})
    client.post("/api/stories", json=NEWS)
    client.get("/")
    monkeypatch.setattr(front, "VISIT_SECONDS", -1)
    assert texts(client.get("/", headers={how: headers[how]}), "[aria-labelledby=top] h3") == [NEWS["title"]]


def test_the_last_visits_list_can_be_brought_back(client, monkeypatch):
    first = texts(client.get("/"), "[aria-labelledby=top] h3")
    with monkeypatch.context() as later:
        later.setattr(front, "VISIT_SECONDS", -1)
        [button] = LexborHTMLParser(client.get("/").text).css("button[name=cursor]")
    client.post("/read", data={"cursor": button.attributes["value"]})
    assert (button.text(), texts(client.get("/"), "[aria-labelledby=top] h3")) == ("Bring back the last list", first)


def test_more_events_lists_what_arrived_since_the_last_visit_whatever_its_date(client):
    client.post("/read", data={"cursor": 98})
    client.post("/api/stories", json=NEWS | {"time": "2026-03-17T06:00Z"})
    more = LexborHTMLParser(client.get("/").text).css_first(".more a").attributes["href"]
    for view in ("", "&level=stories", "&level=storylines", "&text=choir OR storm"):
        page = client.get(more + view)
        assert texts(page, "#results h3") == [NEWS["title"]]
        assert texts(page, ".edition p")[0].startswith("1 story")
    assert (
        NEWS["title"] in client.get(LexborHTMLParser(page.text).css_first("[href*=markdown]").attributes["href"]).text
    )


def test_a_long_storyline_leads_with_its_main_events_and_the_latest(served, client, monkeypatch):
    for name in ("SHORT_STORYLINE", "MAIN_EVENTS", "STORYLINE_EVENTS"):
        monkeypatch.setattr(events, name, 1)
    monitor = served.site.monitor
    storyline, listed = monitor.storyline(max(monitor.storylines(), key=lambda one: one.events).id)
    page = client.get(f"/storylines/{storyline.id}")
    assert texts(page, ".timeline h3") == [storyline.title, listed[-1].title]
    assert (
        sum(map(int, texts(page, "[aria-labelledby=where] .tally span")))
        == sum(bool(event.place) for event in listed)
        > 1
    )
    assert texts(client.get(f"/storylines/{storyline.id}?order=oldest"), ".timeline h3") == [listed[0].title]


def test_an_event_is_found_by_its_number_as_the_pages_write_it(client):
    third = client.get("/api/stories/5").json()["event"]
    client.post("/api/corrections/merge", json={"events": [third], "into": 2})
    for typed in ("2", "Event 2", "event #2", f"{client.base_url}/events/2?correct=1", f"Event {third}"):
        assert texts(client.get("/events/1", params={"correct": 1, "find": typed}), ".choice a")[0] == "Event 2"


def test_the_log_of_corrections_has_numbers_and_headlines(served, client):
    monitor = served.site.monitor
    monitor.corrections.move(3, to=2)
    page = client.get("/corrections")
    assert texts(page, ".log .kicker, .log .headline") == ["Correction 1", monitor.event(2).title]
    assert texts(page, ".log .branches li") == [monitor.story(3).headline]


def test_a_merged_event_shows_one_first_report(client):
    client.post("/api/corrections/merge", json={"events": [1], "into": 2})
    kickers = [texts(client.get(f"/stories/{number}"), ".opening .kicker")[0] for number in (1, 2)]
    assert [kicker.startswith("First report") for kicker in kickers] == [True, False]
    early = client.get("/explore", params={"level": "stories", "until": client.get("/api/stories/3").json()["time"]})
    assert (len(texts(early, "#results h3")), len(texts(early, "#results .first"))) == (2, 1)


def test_a_misleading_first_headline_gives_way_to_a_typical_one_but_not_a_chosen_one(start):
    client, odd = start(empty=True).client, "A night that nobody will forget"
    others = "shuts", "closes", "halts", "blocks", "stops", "silences"
    titles = [odd, *(f"Volcano {verb} Catania airport" for verb in others)]
    receipts = client.post("/api/stories", json=[{"title": t, "source": str(n)} for n, t in enumerate(titles)]).json()
    client.post("/api/corrections/merge", json={"events": [one["event"] for one in receipts], "into": 1})
    assert "Catania" in texts(client.get("/"), ".lead h3")[0] == texts(client.get("/events/1"), "h1")[0]
    assert texts(client.get("/events/1"), ".first-story h3") == [odd]
    client.post("/events/1/rename", data={"title": "Etna"})
    assert texts(client.get("/"), ".lead h3") == ["Etna"]


def test_a_bad_filter_is_explained_beside_what_was_typed(client):
    response = client.get("/explore?text=storm&place=Zorvania&watch=")
    assert response.status_code == 404
    assert 'No place is called "Zorvania"' in unescape(response.text)
    assert 'value="storm"' in response.text


@pytest.mark.parametrize("time", ["1902-01-01T00:00Z", "0001-01-01T00:00Z", "9999-12-31T23:59Z"])
def test_a_far_date_breaks_no_page(client, time):
    story = client.post("/api/stories", json=NEWS | {"time": time, "text": "In 1066 and in 9999."}).json()
    for path in ("/", "/explore", f"/events/{story['event']}", f"/stories/{story['number']}", "/digest.atom"):
        assert client.get(path).status_code == 200


def test_an_empty_store_has_every_page(start):
    client = start(empty=True).client
    for path in ("/", "/explore", "/explore?level=storylines", "/watches?text=x", "/alerts", "/feeds", "/digest.atom"):
        assert client.get(path).status_code == 200


VALUES = st.text(max_size=12) | st.sampled_from(["1", "2", "-1", "9" * 30, "merge", "split", "stories", "0001-01-01"])
FIELDS = "text place name subject source since until watch level offset days find correct story other how title"
PATHS = "/ /explore /events/1 /watches /watches/1 /events/1/regroup /events/1/rename /follows /watches/1/teach /read"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(
    st.sampled_from(["GET", "POST"]),
    st.sampled_from(PATHS.split()),
    st.dictionaries(st.sampled_from(FIELDS.split()), VALUES, max_size=3),
)
def test_no_field_of_a_page_causes_a_server_error(client, method, path, fields):
    sent = {"params" if method == "GET" else "data": fields}
    assert client.request(method, path, headers={"Accept": "text/html"}, **sent).status_code < 500


@pytest.mark.parametrize("path", ["/explore", "/watches"])
def test_an_ambiguous_place_links_to_the_other(start, path):
    page = start().client.get(path, params={"place": "Georgia OR Armenia"}).raise_for_status()
    (hint,) = (node for node in LexborHTMLParser(page.text).css(".hint") if "the country Georgia" in node.text())
    assert hint.css_first("a").attributes["href"] == f"{path}?place=Georgia,+United+States+OR+Armenia"


def test_kinds_and_subjects_are_filters_on_the_pages_and_in_the_api(start):
    client = start(empty=True).client
    client.post("/api/stories", json=with_filler()).raise_for_status()
    assert "Zappobet" not in client.get("/").text
    assert texts(client.get("/stories/8"), "[aria-labelledby=about] a") == ["Report", "Labour", "Metals"]
    page = client.get("/explore?kind=filler")
    assert (len(texts(page, "#results article")), texts(page, "option[selected]")) == (1, ["Filler"])
    assert client.get("/api/stories?kind=filler").text.count('"kind":"filler"') == 5
    client.post("/watches", data={"subject": "sport", "kind": "any"})
    assert '"filters":{"subject":"sport","kind":"any"}' in client.get("/api/watches").text
    assert '"kind":"comment"' in client.post("/api/watches", json={"kind": "comment"}).text


def test_a_story_lists_each_of_its_countries_once(start):
    app = start(empty=True)
    app.site.monitor.ingest(["Explosions in Caracas as US launches strikes"])
    rows = texts(app.client.get("/stories/1"), "[aria-labelledby=evidence] li")
    assert rows == ["Venezuela country", "United States country", "Caracas, Venezuela place"]


def test_the_empty_front_page_says_why_its_feeds_wait(start, publisher):
    began, may_end = threading.Event(), threading.Event()

    class Compiling(Monitor):
        def warm_up(self):
            began.set()
            may_end.wait(60)

    server = start(empty=True, kind=Compiling)
    server.site.monitor.feeds.add(publisher.url("/rss.xml"))
    assert began.wait(60)
    said = texts(server.client.get("/"), ".standfirst")
    may_end.set()
    assert "still starting" in said[0]
    server.site.starting = False
    assert "still starting" not in server.client.get("/").text
