import pytest

import firststory

LONG = 200_000
TEXT = "Storm Odalys shut the port of Leixões in Portugal on Monday, and {} ships are waiting at anchor."
STORY = {"title": "Storm shuts Leixões port", "source": "quay.example", "url": "https://quay.example/"}
FIELDS = {
    "words": {"title": " ".join(["Storm shuts Leixões port"] * (LONG // 25))},
    "one word": {"title": f"Mr Duarte V{'a' * LONG} shuts Leixões port to shipping{'s' * LONG}"},
    "the rest": {"source": "q" * LONG, "url": f"https://quay.example/{'q' * LONG}", "tags": ["q" * LONG]},
}
SHOWN = """/ /explore /explore?level=storylines /explore?level=stories /explore?level=sentences /events/1 /stories/1
/events/1?correct=1 /storylines/1 /watches?subject=shipping /watches/1 /watches/2 /alerts /digest.atom /watches/2.atom
/api/digest /api/digest?format=html /api/digest?format=markdown /api/digest?watch=2 /api/events /api/storylines
/api/alerts /api/watches /api/export/events /sources /api/coverage /api/events/1/spread"""


@pytest.mark.parametrize("case", FIELDS)
def test_a_very_long_field_is_kept_whole_but_shown_and_sent_in_short(start, publisher, case):
    server = start(empty=True)
    monitor, story = server.site.monitor, STORY | FIELDS[case]
    monitor.watches.add(subject="shipping", notify=publisher.notify)
    stories = [story | {"id": count, "text": TEXT.format(count)} for count in ("eleven", "twenty")]
    monitor.ingest(stories, alerts=True)
    monitor.watches.follow(event=1)
    sizes = {path: len(server.client.get(path).raise_for_status().text) for path in SHOWN.split()}
    sizes["message"] = len(str(publisher.messages[0]))
    sizes["report"] = len(firststory.cluster(stories).to_html())
    assert [name for name, size in sizes.items() if size > LONG / 2] == []
    stored = server.client.get("/api/stories/1").json()
    assert {field: stored[field] for field in story} == story


def test_a_failing_feeds_long_title_is_shown_in_short(served, publisher):
    opml = f'<opml><body><outline text="{"Quay " * LONG}" xmlUrl="{publisher.url("/gone")}"/></body></opml>'
    served.client.post("/api/files", files={"file": ("feeds.opml", opml)}).raise_for_status()
    served.site.monitor.poll()
    for path in ("/", "/feeds", "/digest.atom", "/api/digest"):
        page = served.client.get(path).text
        assert "Quay Quay" in page
        assert len(page) < LONG, path
