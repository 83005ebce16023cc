"""Which arrivals are one story. In doubt, both are kept."""

import json
from dataclasses import replace

import pytest
from servers import MORNING, item, rss

import firststory
from firststory import Story
from firststory.monitor.ingest.identity import Arrival, keys_of

TOWNS = ["Leeds", "York", "Carlisle", "Oxford"]
NOTICE = "A flood warning is in force. Flooding is expected, act now."
LONG = (
    f"{NOTICE} Move your family, pets and valuables to a safe place. Turn off gas, electricity and water if it is "
    "safe to do so, and put flood protection equipment in place."
)
TEXTS = {"brief": NOTICE, "long": LONG, "naming the town": f"{LONG} This is for {{}}.", "none": ""}
MARKS = {
    "own id and link": ("warning-{}", "https://floods.example/{}"),
    "one link": ("warning-{}", "https://floods.example/latest"),
    "one id": ("warning", "https://floods.example/{}"),
    "one id and link": ("warning", "https://floods.example/latest"),
}
FIRE = Story(
    id="mill-fire",
    title="Two hurt in mill fire",
    text="Fire tore through a mill in Leeds on Monday.",
    time=MORNING,
    source="news.example",
    url="https://news.example/two-hurt",
)


def warnings(text=NOTICE, marks="own id and link"):
    id, url = MARKS[marks]
    return [
        Story(
            id=id.format(town),
            title=f"Flood warning for {town}",
            text=text.format(town),
            url=url.format(town),
            source="floods.example",
            time=MORNING,
        )
        for town in TOWNS
    ]


def document(*stories):
    return rss(*(item(s.title, s.text, link=s.url, guid=s.id, date=s.time.isoformat()) for s in stories))


def poll(monitor, server, *stories, feed="/feed"):
    return monitor.poll([monitor.feeds.add(server.serve(feed, document(*stories))).id]).ingested


def wordings(stories):
    return sorted((story.title, story.text, story.url) for story in stories)


def assert_all_kept_apart(monitor, stories):
    stored = list(monitor.all_stories())
    assert wordings(stored) == wordings(stories)
    assert not any(story.revisions or story.revision_of or story.copy_of for story in stored)


@pytest.mark.parametrize("marks", MARKS)
@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("way", ["poll", "file", "batches", "post"])
def test_items_side_by_side_are_all_kept_and_none_doubles(monitor, server, way, text, marks):
    stories = warnings(TEXTS[text], marks)
    send = {
        "poll": lambda: poll(monitor, server, *stories),
        "file": lambda: monitor.ingest(stories),
        "batches": lambda: monitor.ingest_batches([story] for story in stories),
        "post": lambda: monitor.post(stories),
    }[way]
    send()
    send()
    monitor.ingest(stories[::-1])
    assert_all_kept_apart(monitor, stories)


@pytest.mark.parametrize("marks", ["own id and link", "one link"])
@pytest.mark.parametrize("text", [NOTICE, LONG], ids=["brief", "long"])
@pytest.mark.parametrize("way", ["polls", "growing feed", "feeds", "posts"])
def test_notices_that_come_one_by_one_are_all_kept_and_alert(monitor, server, way, text, marks):
    stories = warnings(text, marks)
    monitor.watches.add(place="York")
    for at, story in enumerate(stories * 2):
        if way == "posts":
            monitor.post(story)
        else:
            feed = f"/{at % 2}" if way == "feeds" else "/feed"
            poll(monitor, server, feed=feed)
            poll(monitor, server, *(stories[: at + 1] if way == "growing feed" else [story]), feed=feed)
    assert_all_kept_apart(monitor, stories)
    assert [alert.title for alert in monitor.alerts()] == ["Flood warning for York"]


@pytest.mark.parametrize("text", [NOTICE, LONG], ids=["brief", "long"])
@pytest.mark.parametrize("source", ["floods.example", "", "{}.example"])
def test_detect_marks_no_notice_as_a_repeat(text, source):
    stories = [replace(story, source=source.format(at)) for at, story in enumerate(warnings(text))]
    assert [(one.copy_of, one.revision_of) for one in firststory.detect(stories)] == [(None, None)] * 4


def test_rows_with_one_link_and_no_id_are_all_kept(monitor):
    moves = enumerate(["rises", "falls", "rises"], 1)
    rows = [
        Story(title=f"Oil price {move} in London", url="https://a.example/markets", time=MORNING.replace(day=day))
        for day, move in moves
    ]
    monitor.ingest(rows[:1])
    monitor.ingest(rows[1:2])
    monitor.ingest(rows)
    monitor.ingest(rows)
    stored = list(monitor.all_stories())
    assert [(story.title, story.time) for story in stored] == [(row.title, row.time) for row in rows]
    assert stored[1].revision_of is None


@pytest.mark.parametrize("day", [9, 12])
def test_two_files_whose_ids_clash_lose_nothing(monitor, day):
    first = Story(id=10001, source="Reuters", title="Storm shuts port", time=MORNING)
    second = replace(first, title="Copper mine floods in Chile", time=MORNING.replace(day=day))
    for story in (first, second) * 2:
        monitor.ingest([story])
    assert_all_kept_apart(monitor, [first, second])


@pytest.mark.parametrize(
    "change",
    [
        {"title": "Three hurt in mill fire"},
        {"text": "Fire destroyed a textile mill in Leeds on Monday."},
        {"title": "Three hurt in mill fire", "url": "https://news.example/three-hurt"},
        {"title": "Owner arrested", "text": "Police held a man.", "time": MORNING.replace(hour=11)},
    ],
)
@pytest.mark.parametrize("way", ["poll", "post", "files"])
def test_a_revision_replaces_wording_and_link_together(monitor, server, tmp_path, way, change):
    versions = FIRE, replace(FIRE, **change)
    paths = [tmp_path / f"{at}.jsonl" for at in range(2)]
    for path, story in zip(paths, versions, strict=True):
        path.write_text(json.dumps(story.to_dict(), default=str))
    for _ in range(2):
        if way == "files":
            monitor.ingest(paths)
        for story in () if way == "files" else versions:
            poll(monitor, server, story) if way == "poll" else monitor.post(story)
    [stored] = monitor.all_stories()
    assert (wordings([stored]), stored.revisions) == (wordings(versions[1:]), 1)


def test_the_keys_that_stores_hold_stay_as_they_are():
    assert tuple(keys_of(Arrival(FIRE, feed=1))) == (
        -5176611260505296785,
        8850296040012997254,
        3344433372340254831,
        -2299048612168756723,
        -1556043358415853614,
    )
