# ruff: noqa: E501
import json
from datetime import UTC, datetime

import pandas as pd
import pytest

from firststory.core.errors import InputError
from firststory.files import as_story, read, time_order

TITLE, TEXT, LINK = "Mill fire & smoke", "Two hurt.\nRoof fell.", "https://post.example/1"
HTML, ISO = "<p>Two hurt.</p><p>Roof fell.</p>", "2026-03-16T08:00:00Z"
TIME = datetime(2026, 3, 16, 8, tzinfo=UTC)
USUAL = {"title": TITLE, "url": LINK, "published_at": ISO}
READER = {"title": "Mill fire &amp; smoke", "origin": {"title": "Post"}, "alternate": [{"href": LINK}]}
# The row, the keys that wrap a list of such rows, and the source.
ANSWERS = {
    "Inoreader": (READER | {"published": 1773648000, "summary": {"content": HTML}, "categories": ["user/-"]}, "items", "Post"),
    "Feedly": (READER | {"published": 1773648000000, "content": {"content": HTML}, "summary": {"content": "Two"}}, "items", "Post"),
    "Feedly, with no date or link of the publisher's": ({"title": TITLE, "originId": LINK, "crawled": 1773648000000, "origin": {"title": "Post"}, "summary": {"content": HTML}}, "items", "Post"),
    "Meltwater's newer export": ({"Date": "2026-03-16", "Time": "08:00", "URL": LINK, "Source Type": "online news", "Source Name": "Post", "Source Domain": "post.example", "Content Type": "News Article", "Title": TITLE, "Opening Text": TEXT, "Hit Sentence": "...fire..."}, "", "Post"),
    "Miniflux": (USUAL | {"feed_id": 1, "content": HTML, "feed": {"id": 1, "title": "Post"}}, "entries", "Post"),
    "Feedbin": ({"id": 1, "title": TITLE, "author": None, "content": HTML, "url": LINK, "published": ISO, "created_at": "2026-04-01"}, "", "post.example"),
    "NewsBlur": ({"story_hash": "1:a", "story_title": TITLE, "story_content": HTML, "story_permalink": LINK, "story_date": ISO}, "stories", "post.example"),
    "Tiny Tiny RSS": ({"title": TITLE, "content": HTML, "link": LINK, "updated": ISO, "feed_title": "Post", "feed_url": "https://post.example/rss"}, "articles", "Post"),
    "wallabag": (USUAL | {"is_archived": 0, "content": HTML, "domain_name": "post.example"}, "", "post.example"),
    "Event Registry": ({"uri": "8", "date": "2026-03-16", "time": "11:24:54", "dateTime": "2026-03-16T11:24:54Z", "dateTimePub": ISO, "url": LINK, "title": TITLE, "body": TEXT, "source": {"uri": "post.example", "title": "Post"}}, "articles results", "Post"),
    "Media Cloud": ({"indexed_date": "2026-03-17", "media_name": "Post", "media_url": "post.example", "publish_date": ISO, "title": TITLE, "url": LINK, "text": TEXT}, "stories", "Post"),
    "Meltwater": ({"Date": "16-Mar-2026 08:00AM", "Headline": TITLE, "URL": LINK, "Opening Text": TEXT, "Hit Sentence": "...fire...", "Time": " 8:00 AM", "Source": "Post"}, "", "Post"),
    "NewsAPI": (USUAL | {"source": {"id": None, "name": "Post"}, "description": TEXT, "content": "If you click… [+2817 chars]"}, "articles", "Post"),
    "GNews": (USUAL | {"source": {"name": "Post", "url": "https://post.example"}, "description": TEXT, "content": "Two... [1862 chars]"}, "articles", "Post"),
    "NewsData.io": ({"title": TITLE, "link": LINK, "pubDate": "2026-03-16 08:00:00", "description": TEXT, "content": "ONLY AVAILABLE IN PAID PLANS", "source_name": "Post", "source_url": "https://post.example"}, "results", "Post"),
    "GDELT": ({"url": LINK, "title": TITLE, "seendate": "20260316T080000Z", "domain": "post.example", "text": TEXT}, "articles", "post.example"),
    "Guardian": ({"webTitle": TITLE, "webUrl": LINK, "webPublicationDate": ISO, "fields": {"trailText": "Two", "body": HTML}}, "response results", "post.example"),
    "Guardian, all fields": ({"webTitle": TITLE, "webUrl": LINK, "webPublicationDate": ISO, "fields": {"bodyText": TEXT, "body": HTML}}, "response results", "post.example"),
    "a reader's item with no origin": ({"title": TITLE, "published": ISO, "canonical": [{"href": LINK}], "summary": {"content": HTML}}, "items", "post.example"),
    "Nextcloud News": ({"guid": "a", "url": LINK, "title": TITLE, "pubDate": 1773648000, "body": HTML, "feedId": 1}, "items", "post.example"),
    "SerpApi": ({"title": TITLE, "link": LINK, "snippet": TEXT, "date": "03/16/2026, 08:00 AM, +0000 UTC"}, "news_results", "post.example"),
    "RSS as JSON": ({"title": TITLE, "link": LINK, "description": TEXT, "pubDate": ISO}, "rss channel item", "post.example"),
    "unknown wrappers": (USUAL | {"text": TEXT}, "result list", "post.example"),
    "New York Times": ({"headline": {"main": TITLE, "print_headline": "Blaze"}, "abstract": TEXT, "web_url": LINK, "pub_date": ISO, "source": "Post"}, "response docs", "Post"),
    "Bing News": ({"name": TITLE, "url": LINK, "description": TEXT, "datePublished": ISO, "provider": [{"name": "Post"}]}, "value", "Post"),
    "Webz.io": (USUAL | {"uuid": "a", "text": TEXT, "thread": {"site": "post.example"}}, "posts", "post.example"),
    "Aylien": ({"title": TITLE, "body": TEXT, "published_at": ISO, "links": {"permalink": LINK}, "source": {"name": "Post"}}, "stories", "Post"),
    "Reddit": ({"kind": "t3", "data": {"title": TITLE, "selftext": TEXT, "url": LINK, "created_utc": 1773648000.0}}, "data children", "post.example"),
    "JSON:API": ({"id": "1", "attributes": USUAL | {"body": TEXT}}, "data", "post.example"),
    "nested text": (USUAL | {"description": "Two", "content": {"body": TEXT, "words": 4}}, "clippings", "post.example"),
    "a paywall": (USUAL | {"content": "Subscribe to continue reading.", "summary": TEXT}, "news", "post.example"),
}  # fmt: skip


@pytest.mark.parametrize("service", ANSWERS)
def test_a_service_gives_whole_stories(saved, service):
    row, keys, source = ANSWERS[service]
    answer = [row, row]
    for key in reversed(keys.split()):
        answer = {key: answer}
    for path in saved("a.json", json.dumps(answer)), saved("a.jsonl", f"{json.dumps(row)}\n" * 2):
        found = [(one.title, one.text, one.time, one.url, one.source, one.categories) for one in read(path)]
        assert found == [(TITLE, TEXT, TIME, LINK, source, ())] * 2


@pytest.mark.parametrize(
    ("service", "keys"),
    [("Guardian", "response content"), ("Event Registry", "8 info"), ("Miniflux", "entry"), ("JSON:API", "data")],
)
def test_an_answer_about_one_article_is_read_like_a_list_of_it(saved, service, keys):
    answer = row = {"id": "a"} | ANSWERS[service][0]
    for key in reversed(keys.split()):
        answer = {key: answer}
    stories = list(read(saved("list.json", json.dumps([row]))))
    assert list(read(saved("a.json", json.dumps(answer)))) == stories
    assert list(read(saved("a.jsonl", f"{json.dumps(answer)}\n" * 2))) == stories * 2


@pytest.mark.parametrize(
    ("written", "zone"),
    [
        ("2026-03-16 13:30:00", "ASIA/KOLKATA"),
        ("16 March 2026 04:00", "America/New_York"),
        ("2026-03-16 09:00:00", "+01:00"),
        ("2026-03-16 08:00:00", "UTC"),
        ("2026-03-16 08:00:00", None),
        ("2026-03-16T08:00:00Z", "Asia/Tokyo"),
    ],
)
def test_a_time_is_in_the_zone_that_its_row_names(saved, written, zone):
    row = ANSWERS["NewsData.io"][0] | {"pubDate": written, "pubDateTZ": zone}
    assert [story.time for story in read(saved("a.json", json.dumps({"results": [row]})))] == [TIME]


def test_an_unknown_zone_is_refused(saved):
    with pytest.raises(InputError, match=r'pubDateTZ.*"Mars" as a time zone'):
        list(read(saved("a.csv", "title,pubDate,pubDateTZ\nFire,2026-03-16 08:00,Mars\n")))


@pytest.mark.parametrize(
    "times",
    [{"created": 1773072900, "created_utc": 1773044100}, {"date": "2026-03-09T10:15", "date_gmt": "2026-03-09T08:15"}],
    ids=["Reddit", "WordPress"],
)
def test_a_time_in_utc_beats_a_local_one_without_its_zone(saved, times):
    (story,) = read(saved("a.json", json.dumps([{"title": TITLE} | times])))
    assert story.time.timestamp() == 1773044100


def test_an_error_inside_an_answer_is_no_story(saved):
    with pytest.raises(InputError, match="no title or text"):
        list(read(saved("a.json", '{"response": {"status": "error", "message": "It could not be found."}}')))


@pytest.mark.parametrize("service", ["Event Registry", "NewsAPI", "New York Times", "Bing News", "Guardian"])
@pytest.mark.parametrize("frame_of", [pd.DataFrame, pd.json_normalize])
def test_an_answer_that_pandas_saved_as_csv_keeps_its_nested_values(saved, service, frame_of):
    row, _, source = ANSWERS[service]
    (story,) = read(saved("a.csv", frame_of([row | {"keywords": [{"name": "subject", "value": "Fires"}]}]).to_csv()))
    assert (story.title, story.text, story.source, story.tags) == (TITLE, TEXT, source, ("Fires",))


@pytest.mark.parametrize(
    ("document", "titles"),
    [
        ({"id": "starred", "title": "Starred", "description": "Mine", "items": [{"title": "A"}, {"title": "B"}]}, "AB"),
        ({"title": "Saved", "world": [USUAL | {"title": "A"}], "sport": [USUAL | {"title": "B"}]}, "AB"),
        ([{"id": 1, "title": "An event", "articles": [{"title": "A"}, {"title": "B"}]}], "AB"),
        ({"id": "starred", "title": "Starred", "items": []}, ""),
        ({"title": "A", "text": TEXT, "stories": [USUAL]}, "A"),
        ([{"title": "A", "related": [USUAL]}], "A"),
        ([{"title": "A", "url": LINK, "text": None, "children": [{"text": "A comment"}]}], "A"),
        ([{"title": "A", "description": TEXT, "date": ISO, "stories": [USUAL]}], "A"),
        ({"id": 1, "title": "A", "date": ISO, "related": [USUAL], "documents": []}, "A"),
        ({"1": {"info": USUAL | {"title": "A"}}, "2": {"info": USUAL | {"title": "B"}}}, "AB"),
        ({"feed": USUAL, "entries": [{"title": "A"}, {"title": "B"}]}, "AB"),
        ({"headline": "A", "status": "error"}, "A"),
    ],
)
def test_a_list_with_a_title_is_not_one_story(saved, document, titles):
    assert [story.title for story in read(saved("a.json", json.dumps(document)))] == list(titles)


@pytest.mark.parametrize(
    "extra",
    [
        {"feed_id": 3},
        {"name": "Ann Lee", "provider": "Post"},
        {"data": {"id": 5, "source": "crawler", "date": ISO, "event": "x"}},
        {"attributes": {"time": "3 min"}},
    ],
)
def test_a_users_own_columns_are_not_taken_for_a_services(extra):
    story = {"title": TITLE, "content": "Two hurt.\nDamage  is < £1m."}
    assert as_story(story | extra) == as_story(story)


def test_a_placeholder_is_kept_only_if_it_says_something(saved):
    rows = [{"title": "[Removed]", "content": "[Removed]"}, {"title": "A", "content": "Two hurt… [+2817 chars]"}]
    assert [story.text for story in read(saved("a.json", json.dumps(rows)))] == ["Two hurt…"]
    assert as_story({"title": "A", "content": "ONLY AVAILABLE IN PAID PLANS"}).text == ""


def test_long_lines_are_sorted_by_a_nested_date(saved, monkeypatch):
    monkeypatch.setattr(time_order, "HELD_CHARACTERS", 100)
    lines = (json.dumps({"id": day, "data": {"text": "x" * 2000, "date": f"2026-03-0{day}"}}) for day in (1, 3, 2))
    assert [story.id for story in read(saved("a.jsonl", "\n".join(lines)))] == [1, 2, 3]
