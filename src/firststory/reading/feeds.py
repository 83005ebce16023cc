"""RSS, Atom and JSON Feed documents. Nothing here opens a file or an address."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urljoin, urlsplit

from firststory.errors import InputError
from firststory.reading.cells import CellError, read_name
from firststory.reading.dates import parse_time
from firststory.reading.json_values import Values
from firststory.reading.limits import DOCUMENT_BYTES, MEGABYTE
from firststory.reading.markup import html_to_text
from firststory.reading.rows import RowReader
from firststory.story import Story

UPDATE_MINUTES = {"hourly": 60, "daily": 1440, "weekly": 10_080, "monthly": 43_200, "yearly": 525_600}

_ROOT_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF|channel)\s*>", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Feed:
    title: str
    link: str
    """The publisher's site."""
    stories: tuple[Story, ...]
    """In the document's order, which is usually newest first."""
    lang: str = ""
    ttl: timedelta | None = None
    """How long the publisher asks readers to wait between polls."""


def parse_feed(document: bytes, *, url: str = "", content_type: str = "") -> Feed:
    """Read a feed. `url` resolves relative links, and `content_type` gives the encoding if the document does not."""
    name = url or "the feed"
    head, rows = feed_rows(document, name, url, content_type)
    reader = RowReader(name)
    stories = tuple(reader.story(f"item {number}", row) for number, row in enumerate(rows, 1))
    return Feed(stories=stories, **head)


def feed_rows(
    document: bytes, name: str, url: str = "", content_type: str = ""
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """What the feed says of itself, and its entries."""
    if len(document) > DOCUMENT_BYTES:
        raise InputError(f"{name} is larger than {DOCUMENT_BYTES // MEGABYTE} MB, the limit for a feed. Split it.")
    if document.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
        _, feed = next(iter(Values([document], name)))
        if not is_json_feed(feed):
            raise InputError(
                f'{name} is JSON but not a JSON Feed, which has a "version" and "items". Check the address.'
            )
        return _json_head(feed, url), list(json_feed_rows(feed, url))
    parsed = _parse_xml(document, name, content_type)
    try:
        head = _head(_text(parsed.feed.get("title_detail")), parsed.feed.get("link"), parsed.feed.get("language"), url)
        return head | {"ttl": _ttl(parsed.feed)}, [_xml_row(entry, head, url) for entry in parsed.entries]
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def is_json_feed(value: dict[str, Any]) -> bool:
    return "jsonfeed.org" in str(value.get("version")) and isinstance(value.get("items"), list)


def json_feed_rows(feed: dict[str, Any], url: str = "") -> Iterator[dict[str, Any]]:
    head = _json_head(feed, url)
    for item in filter(None, feed["items"]):
        item = item if isinstance(item, dict) else {"content_text": item}
        body = html_to_text(str(item.get("content_html") or "")) or item.get("content_text") or item.get("summary")
        link = _link(item.get("url") or item.get("external_url"), url or head["link"])
        yield {
            "id": link if item.get("id") in (None, "") else item["id"],
            "title": " ".join(str(item.get("title") or "").split()),
            "text": body,
            "time": first_time(item.get("date_published"), item.get("date_modified")),
            "source": _source(head, link),
            "url": link,
            "lang": item.get("language") or head["lang"],
            "tags": item.get("tags"),
        }


def first_time(*claims: Any) -> datetime | None:
    """Nobody can correct a publisher's date, so one that cannot be read is unknown, and no error."""
    for claim in claims:
        with suppress(CellError):
            if moment := parse_time(claim):
                return moment
    return None


def _parse_xml(document: bytes, name: str, content_type: str) -> Any:
    import feedparser

    entities = re.findall(rb"<!ENTITY([^>]*)", document)
    if entities and max(map(len, entities)) * document.count(b"&") > DOCUMENT_BYTES:
        raise InputError(f"{name} has XML entities that may expand past {DOCUMENT_BYTES // MEGABYTE} MB. Remove them.")
    # A server's default charset is wrong more often than the document's own word.
    charset = None if b"encoding=" in document[:200] else re.search(r"charset=[\"']?([\w-]+)", content_type.lower())
    headers = {"content-type": "application/xml" + (f"; charset={charset[1]}" if charset else "")}
    try:
        # Given anything but a stream, feedparser would try it as a file name or an address.
        stream = io.BytesIO(document.lstrip())
        parsed = feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    except (ValueError, LookupError, OverflowError, AssertionError, RecursionError) as error:
        raise InputError(f"{name} is too broken to read as a feed ({error}). Ask its publisher to mend it.") from None
    if not parsed.get("version") and not parsed.entries:
        kinds = {b"<opml": "a list of feeds (OPML)", b"<html": "a web page"}
        kind = next((kind for mark, kind in kinds.items() if mark in document[:2000].lower()), "something else")
        raise InputError(f"{name} is not an RSS, Atom or JSON feed, but {kind}. Give the feed itself.")
    if parsed.bozo and not _ROOT_END.search(document.replace(b"\0", b"")):
        raise InputError(f"{name} is cut short after {len(parsed.entries)} entries. Download it again.")
    return parsed


def _xml_row(entry: Any, head: dict[str, Any], url: str) -> dict[str, Any]:
    entry = dict(entry)  # feedparser's own lookups fall back from one key to another, with warnings
    summary = entry.get("summary_detail") or {"value": entry.get("summary", ""), "type": "text/html"}
    link = entry.get("link")
    if entry.get("guidislink") and "://" not in str(link):
        link = None
    link = _link(link, url or head["link"])
    return {
        "id": entry.get("id") or link,
        "title": " ".join(_text(entry.get("title_detail")).split()),
        "text": max(map(_text, [*entry.get("content", ()), summary]), key=len),
        "time": first_time(entry.get("published"), entry.get("updated"), entry.get("created")),
        "source": entry.get("source", {}).get("title") or _source(head, link),
        "url": link,
        "lang": head["lang"],
        "tags": [tag.get("term") for tag in entry.get("tags", ())],
    }


def _text(detail: Any) -> str:
    if not detail:
        return ""
    value, kind = str(detail.get("value", "")), detail.get("type", "")
    return html_to_text(value) if "html" in kind else value.strip()


def _json_head(feed: dict[str, Any], url: str) -> dict[str, Any]:
    return _head(feed.get("title"), feed.get("home_page_url"), feed.get("language"), url)


def _head(title: Any, link: Any, lang: Any, url: str) -> dict[str, Any]:
    return {
        "title": " ".join((read_name(title) or "").split()),
        "link": _link(link, url),
        "lang": read_name(lang) or "",
    }


def _link(link: Any, base: str) -> str:
    """An absolute web address, or nothing: a `javascript:` link must not reach a page."""
    with suppress(ValueError):
        if (link := read_name(link)) and urlsplit(link := urljoin(base, link)).scheme in ("http", "https"):
            return str(link)
    return ""


def _source(head: dict[str, Any], link: str) -> str:
    """The publisher's host, so that two feeds of one site are one source."""
    return (urlsplit(link or head["link"]).hostname or "").removeprefix("www.") or str(head["title"])


def _ttl(feed: Any) -> timedelta | None:
    with suppress(ValueError, TypeError, AttributeError, ArithmeticError):  # only a hint, and often malformed
        minutes = float(feed.get("ttl") or 0)
        period = UPDATE_MINUTES.get(feed.get("sy_updateperiod", "").strip().lower(), 0)
        minutes = minutes or period / float(feed.get("sy_updatefrequency") or 1)
        return timedelta(minutes=minutes) if minutes > 0 else None
    return None
