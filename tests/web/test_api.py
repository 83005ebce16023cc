import csv
import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import islice

import feedparser
import pytest
from servers import item, rss

from firststory.sample import PATH as SAMPLE

QUAKE = {
    "id": "quake-1",
    "title": "Earthquake cracks the harbour wall in Wellington",
    "text": "A strong earthquake shook Wellington, New Zealand, and cracked the harbour wall at Kaiwharawhara.",
    "source": "one.example",
}


def items(client, path, **parameters):
    return client.get(path, params=parameters).raise_for_status().json()["items"]


def messages(response):
    """The server-sent events that have data, as dicts of their fields."""
    fields = {}
    for line in response.iter_lines():
        if line:
            fields.update([line.split(": ", 1)])
        elif "data" in fields:
            yield fields | {"data": json.loads(fields["data"])}
            fields = {}


def test_a_posted_story_gets_its_decision_and_a_retry_gets_the_same(client):
    first = client.post("/api/stories", json=QUAKE).json()
    assert (first["id"], first["new"], first["outcome"]) == ("quake-1", True, "stored")
    again, copy = client.post("/api/stories", json=[QUAKE, QUAKE | {"id": "quake-2", "source": "two.example"}]).json()
    assert again == first | {"outcome": "repeated"}
    assert (copy["event"], copy["new"]) == (first["event"], False)
    assert client.get(f"/api/stories/{first['number']}").json()["title"] == QUAKE["title"]
    assert client.get("/api/stories/lookup", params={"id": "quake-1"}).json()["number"] == first["number"]


def test_the_reference_describes_a_story_and_a_receipt(client):
    page = client.get("/docs").text
    assert "By default, the host of its link." in page
    assert "The number of the story that it reprints." in page
    assert "Leixões" in page


def test_json_lines_can_be_posted(start):
    receipts = start(empty=True).client.post("/api/stories", content=SAMPLE.read_bytes()).json()
    assert [receipt["id"] for receipt in receipts] == [f"s{number:03}" for number in range(1, 99)]


def test_no_story_is_lost_when_many_post_at_once(client):
    stories = [{"id": f"many-{n}", "title": f"Report number {n} from the field", "source": "x"} for n in range(40)]
    with ThreadPoolExecutor(8) as posters:
        receipts = list(posters.map(lambda story: client.post("/api/stories", json=story).json(), stories))
    assert sorted(receipt["number"] for receipt in receipts) == list(range(99, 139))
    assert items(client, "/api/check") == []


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("POST", "/api/stories", b"{not json", 400, "JSON"),
        ("POST", "/api/stories", b'"/etc/hostname"', 400, "JSON object"),
        ("POST", "/api/stories", b"[" * 100_000, 400, "JSON"),
        ("POST", "/api/stories", b'[{"title": "Fine"}, {"title": "Not", "time": "soon"}]', 400, "soon"),
        ("POST", "/api/stories", b"[" + b"{}," * 10_000 + b"{}]", 400, "10,000"),
        ("POST", "/api/stories", b'{"title": "Fire", "tiem": "2026-03-04"}', 400, 'Did you mean "time"'),
        ("POST", "/api/stories", b'[{"headline": "Fire"}, {"titl": "Rain"}]', 400, '2: a story has no field "titl"'),
        ("POST", "/api/stories", b'[{"title": "Fire"}, {"title": " "}]', 400, "2 has no words"),
        ("POST", "/api/watches", b'{"plaec": "Portugal"}', 422, "plaec"),
        ("POST", "/api/watches", b'{"name": "\\ud800"}', 422, "name"),
        ("POST", "/api/feeds", b'{"url": "file:///etc/hostname"}', 400, "http"),
        ("GET", "/api/events/999", None, 404, "no event 999"),
        ("GET", "/api/events?limit=0", None, 422, "limit"),
        ("GET", "/api/events?since=someday", None, 400, "someday"),
        ("GET", "/api/events?place=Zorvania", None, 404, "Zorvania"),
        ("GET", "/api/events?q=storm", None, 422, 'no parameter "q" here. It takes order'),
        ("GET", "/api/events?place=Peru&place=Kenya", None, 422, "one value"),
        ("POST", "/api/watches", b'{"place": "Peru",}', 422, "not valid JSON"),
        ("POST", "/api/stories", b'{"stories": []}', 400, "such as {"),
        ("POST", "/api/files", b"{}", 422, '"file" is missing'),
        ("GET", "/api/nothing", None, 404, "/docs"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_fault_is_named_and_stores_nothing(client, method, path, body, status, cause):
    response = client.request(method, path, content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert not re.search(r"`| --|Python|Monitor\.|firststory\.", response.json()["detail"])
    assert client.get("/api/status").json()["stories"] == 98


def test_json_sent_as_a_form_is_told_so(client):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert "Content-Type" in client.post("/api/watches", content=b'{"name": "Veldra"}', headers=form).json()["detail"]


def test_an_address_is_taken_as_people_type_it(client):
    expected = items(client, "/api/stories", until="2026-03-09T10:00Z")
    assert client.get("/api/stories/?until=2026-03-09T12:00+02:00&text=").json()["items"] == expected != []


@pytest.mark.parametrize("path", ["events", "stories", "storylines", "places", "watches/preview"])
def test_a_list_says_which_place_a_name_was_taken_for(client, path):
    def ambiguous(place):
        return client.get(f"/api/{path}", params={"place": place}).json()["ambiguous_places"]

    (choice,) = ambiguous("Georgia OR Kenya")
    assert (choice["typed"], choice["taken"]["kind"]) == ("Georgia", "country")
    assert [other["label"] for other in choice["others"]] == ["Georgia, United States"]
    assert ambiguous(choice["others"][0]["place"]) == []


def test_head_gives_the_headers_and_frees_the_connection(client):
    for path in ("/api/stream", "/", "/api/health", "/digest.atom"):
        assert client.head(path, timeout=20).status_code == 200


def test_paging_gives_every_story_once(client):
    numbers, offset = [], 0
    while offset is not None:
        page = client.get("/api/stories", params={"limit": 30, "offset": offset}).json()
        numbers, offset = numbers + [story["number"] for story in page["items"]], page["next_offset"]
    assert sorted(numbers) == list(range(1, 99))


@pytest.mark.parametrize("filters", [{}, {"text": "storm"}, {"name": "Odalys"}, {"watch": 1}, {"until": "2026-03-11"}])
def test_the_histogram_counts_the_stories_that_a_search_lists(client, filters):
    histogram = client.get("/api/histogram", params=filters).json()
    start, expected = datetime.fromisoformat(histogram["start"]), [0] * len(histogram["counts"])
    for story in items(client, "/api/stories", limit=1000, **filters):
        expected[int((datetime.fromisoformat(story["time"]) - start).total_seconds() // histogram["step"])] += 1
    assert any(expected)
    assert histogram["counts"] == expected


def test_the_stream_sends_stories_and_alerts_and_resumes(client):
    client.post("/api/watches", json={"place": "New Zealand"}).raise_for_status()
    with client.stream("GET", "/api/stream") as response:
        client.post("/api/stories", json=QUAKE)
        story, alert = islice(messages(response), 2)
    assert (story["event"], story["data"]["id"], alert["event"]) == ("story", "quake-1", "alert")
    client.post("/api/stories", json={"id": "missed", "title": "Choir wins a prize in Tallinn"})
    with client.stream("GET", "/api/stream", headers={"Last-Event-ID": alert["id"]}) as response:
        assert next(messages(response))["data"]["id"] == "missed"


def test_a_feed_is_polled_and_its_alert_sent(start, publisher):
    client, old = start(empty=True).client, item("Choir wins a prize in Tallinn")
    feed = client.post("/api/feeds", json={"url": publisher.serve("/rss", rss(old))}).json()
    client.post("/api/watches", json={"text": "earthquake", "notify": [publisher.notify]}).raise_for_status()
    client.post("/api/poll")
    publisher.serve("/rss", rss(item(QUAKE["title"], QUAKE["text"], minute=5), old))
    assert client.post("/api/poll").json()["ingested"]["stored"] == 1
    assert [message["title"] for message in publisher.messages] == [QUAKE["title"]]
    assert [alert["pending"] for alert in items(client, "/api/alerts")] == [0]
    assert client.delete(f"/api/feeds/{feed['id']}").json()["stories"] == 2
    assert items(client, "/api/feeds") == []


def test_a_merged_event_redirects_until_the_merge_is_undone(client):
    merge = client.post("/api/corrections/merge", json={"events": [2], "into": 1}).json()
    assert client.get("/api/events/2").json()["event"]["id"] == 1
    assert client.get("/events/2").headers["location"] == "/events/1"
    assert client.post(f"/api/corrections/{merge['id']}/undo").json()["undone"]
    assert client.get("/events/2").status_code == 200


def test_files_go_in_and_out(start):
    client = start(empty=True).client
    uploaded = client.post("/api/files", files={"file": ("../../news.jsonl", SAMPLE.read_bytes())}).json()
    assert uploaded["ingested"]["stored"] == 98
    assert len(list(csv.DictReader(client.get("/api/export/stories?format=csv").text.splitlines()))) == 98
    broken = client.post("/api/files", files={"file": ("bad.jsonl", b'{"title": "One"}\n{"title": ')})
    assert broken.status_code == 400
    assert broken.json()["detail"].startswith("bad.jsonl")


def test_a_forgotten_story_leaves_the_pages(client):
    words = "burst its banks"
    assert words in client.get("/explore?place=Brazil").text
    numbers = [story["number"] for story in items(client, "/api/stories", text=f'"{words}"')]
    assert client.post("/api/forget", json={"stories": numbers}).json() == {"stories": len(numbers)}
    assert words not in client.get("/explore?place=Brazil").text


def test_the_digest_and_a_watch_are_atom_feeds(client):
    digest, watch = (feedparser.parse(client.get(path).content) for path in ("/digest.atom", "/watches/1.atom"))
    assert (digest.version, digest.bozo, watch.version, watch.bozo) == ("atom10", False, "atom10", False)
    assert any("Blumenau" in entry.summary for entry in digest.entries)
    assert len(watch.entries) == len(items(client, "/api/events", watch=1)) > 0


def test_failing_feeds_are_on_the_front_page_and_in_the_digest(client, publisher):
    client.post("/api/feeds", json={"url": publisher.serve("/rss", (500, {}, b""))})
    client.post("/api/poll")
    assert "1 of 1 feed failing" in client.get("/").text
    assert "1 of 1 feed failing" in client.get("/digest.atom").text


def test_the_order_by_matches_counts_the_stories_that_pass(client):
    passing = Counter(story["event"] for story in items(client, "/api/stories", text="Portugal OR port", limit=1000))
    events = items(client, "/api/events", text="Portugal OR port", order="matches")
    ranked = [min(passing[event["id"]], event["sources"]) for event in events]
    assert (ranked, len(ranked)) == (sorted(ranked, reverse=True), len(passing))
    assert ranked[0] > ranked[-1]


@pytest.mark.parametrize(
    ("path", "table", "advice"),
    [
        ("/api/files", "title,date\nStorm,04/03/2026\n", "send day_first=true or send day_first=false."),
        (
            "/api/files",
            "title,date\nStorm,soon --map\n",
            "or leave it empty. Or change where the time is read from: send",
        ),
    ],
)
def test_an_upload_is_told_the_field_that_would_help(client, path, table, advice):
    assert advice in client.post(path, files={"file": ("news.csv", table)}).json()["detail"]


def test_a_remedy_names_the_call_that_would_help(client):
    assert client.get("/api/watches/99").json()["detail"].endswith("See which there are: GET /api/watches.")
