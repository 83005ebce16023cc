"""Where news services and feed readers put a story's fields, and how nested values become columns."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from firststory.files.cells import literal
from firststory.files.columns import ENVELOPES, TEXT_FIELDS, Mapped, fields_of
from firststory.files.formats.json_values import Skimmed, unskimmed


class Service(NamedTuple):
    marks: str
    """The keys by which its rows are known. A bar joins keys of which one will do."""
    columns: dict[str, str]
    """For a field, its columns, best first. A dot leads into an object or a list, and no column means none is read."""
    html: str = ""
    """The columns that may hold HTML."""


SERVICES = {
    "Inoreader, FreshRSS, Feedly and others in Google Reader's format": Service(
        "canonical|alternate|originId origin|summary|content",
        {
            "text": "fullContent content.content summary.content",
            "url": "canonicalUrl canonical.0.href alternate.0.href originId",
            "time": "published crawled crawlTimeMsec",
            "source": "origin.title",
            "categories": "",  # the reader's own folders and states
        },
        "title fullContent content.content summary.content",
    ),
    "Nextcloud News": Service("guid body pubDate feedLink|feedId", {}, "body"),
    "Miniflux, Feedbin's API": Service("feed_id content", {}, "content"),
    "Feedbin": Service("id title author content url published created_at", {}, "content"),
    "NewsBlur": Service("story_hash story_content", {"id": "story_hash"}, "story_title story_content"),
    "Tiny Tiny RSS": Service("feed_title feed_url content", {"source": "feed_title"}, "content"),
    "wallabag": Service("is_archived domain_name", {"source": "domain_name"}, "content"),
    "Event Registry": Service("uri dateTime|dateTimePub", {"id": "uri", "time": "dateTimePub dateTime"}),
    "Media Cloud": Service("media_name", {"id": "id stories_id", "source": "media_name"}),
    "Meltwater": Service("Opening_Text|Hit_Sentence", {"text": "Opening_Text Hit_Sentence"}),
    "The Guardian": Service(
        "webTitle webUrl",
        {"text": "fields.bodyText fields.body blocks.body.0.bodyTextSummary fields.standfirst fields.trailText"},
        "fields.body fields.standfirst fields.trailText",
    ),
    "The New York Times": Service("headline web_url", {"title": "headline.main"}),
    "Bing News": Service("name provider datePublished", {"title": "name", "source": "provider.0.name"}),
    "Webz.io": Service("thread uuid", {"source": "thread.site"}),
    "Aylien": Service("links body", {"url": "links.permalink"}),
}


@lru_cache(maxsize=1024)
def service_of(keys: tuple[Any, ...]) -> Service:
    names = {spelled(key).partition(".")[0] for key in keys}
    fitting = (one for one in SERVICES.values() if all(names & {*mark.split("|")} for mark in one.marks.split()))
    return next(fitting, Service("", {}))


def spelled(key: Any) -> str:
    """A column's name as a `Service` spells it."""
    return str(key).replace(" ", "_")


@lru_cache(maxsize=1024)
def nested_columns(keys: tuple[Any, ...], mapped: Mapped) -> tuple[str, ...]:
    """The paths to look for in a row that has these keys, and those of its keys that may wrap the story."""
    declared = " ".join(service_of(keys).columns.values()).split()
    paths = [str(column) for column in (*declared, *dict(mapped).values()) if "." in str(column)]
    return (*(path for path in paths if path.partition(".")[0] in keys), *(key for key in keys if key in ENVELOPES))


def flattened(row: Mapping[Any, Any], columns: tuple[str, ...]) -> Mapping[Any, Any]:
    """The row, with its `nested_columns` as columns of their own, such as "fields.body"."""
    lifted, opened = {}, set()
    for column in columns:
        top, *path = column.split(".")
        value = row[top]
        if type(value) is Skimmed and memoryview(value)[0] in b"{[":
            value = unskimmed(value)
        if path:
            value = literal(value)
            with suppress(LookupError, TypeError, ValueError):
                for key in path:
                    value = value[int(key) if isinstance(value, list) else key]
                lifted[column] = value
        elif isinstance(value, dict) and fields_of(value) & TEXT_FIELDS:
            lifted |= {f"{top}.{key}": inner for key, inner in value.items()}
            opened.add(top)
    return {key: value for key, value in row.items() if key not in opened} | lifted if lifted else row
