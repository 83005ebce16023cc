"""RSS, Atom and JSON Feed documents, and news sitemaps. Nothing here opens a file or an address."""

import codecs
import io
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.parse import urljoin, urlsplit

from firststory.core.errors import InputError
from firststory.core.story import Story
from firststory.files.cells import read_name
from firststory.files.dates.parser import first_time
from firststory.files.formats.feed_keys import key_of, without_known
from firststory.files.formats.html import html_to_text
from firststory.files.formats.json_values import Values
from firststory.files.formats.sitemaps import is_sitemap, sitemap_rows
from firststory.files.limits import DOCUMENT_BYTES, MEGABYTE, STORY_CHARACTERS
from firststory.files.placeholders import last_resort
from firststory.files.publishers import host_of, unwrapped
from firststory.files.rows import RowReader
from firststory.files.streams import marked_encoding

UPDATE_MINUTES = {"hourly": 60, "daily": 1440, "weekly": 10_080, "monthly": 43_200, "yearly": 525_600}

_ROOT_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF|channel)\s*>", re.IGNORECASE)
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MEDIA_PREFIX = re.compile(r"""xmlns:([\w-]{1,40})\s*=\s*["']https?://search\.yahoo\.com/mrss""")
_IMAGE = re.compile(r"<image>(?:(?!</?image|</item).)*+</image>", re.DOTALL)
_DECLARED = re.compile(r"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_SERVED = re.compile(r"""charset\s*=\s*["']?([\w.-]+)""", re.IGNORECASE)
_MEANT = {"ascii": "utf-8", "utf-16": "utf-8", "gb2312": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
"""What publishers mean by a label. Real UTF-16 has a byte-order mark."""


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
    keys: tuple[int, ...] = ()
    """A hash of each item, whether it was read or not."""


def parse_feed(document: bytes, *, url: str = "", content_type: str = "", known: Container[int] = ()) -> Feed:
    """Read a feed, but for the items whose keys are `known`.

    `url` resolves relative links, and `content_type` is the header that it was served with.
    """
    name = url or "the feed"
    text = _text_of(document, name, content_type)
    unknown, keys = without_known(text, known)
    head, rows = _rows_of(unknown, name, url)
    if len(rows) != sum(key not in known for key in keys):  # as in JSON, where only the parser can tell items apart
        rows = rows if len(unknown) == len(text) else _rows_of(text, name, url)[1]
        keys = list(map(key_of, rows))
        rows = [row for row, key in zip(rows, keys, strict=True) if key not in known]
    reader, numbers = RowReader(name), (number for number, key in enumerate(keys, 1) if key not in known)
    stories = tuple(reader.story(f"item {number}", _cut(row)) for number, row in zip(numbers, rows, strict=True))
    return Feed(stories=stories, keys=tuple(keys), **head)


def feed_rows(document: bytes, name: str, encoding: str | None = None) -> list[dict[str, Any]]:
    return _rows_of(_text_of(document, name, encoding=encoding), name, "")[1]


def _rows_of(text: str, name: str, url: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """What the feed says of itself, and its entries."""
    if text.startswith("{"):
        _, feed = next(iter(Values([text.encode(errors="replace")], name)))
        if not is_json_feed(feed):
            raise InputError(
                f'{name} is JSON but not a JSON Feed, which has a "version" and "items". Check the address.'
            )
        return _json_head(feed, url), list(json_feed_rows(feed, url))
    if is_sitemap(text):
        rows = sitemap_rows(text, name)
        return _head(rows[0]["source"] if rows else "", "", "", url), rows
    parsed = _parse_xml(text, name)
    head = _head(_text(parsed.feed.get("title_detail")), parsed.feed.get("link"), parsed.feed.get("language"), url)
    return head | {"ttl": _ttl(parsed.feed)}, [_xml_row(entry, head, url) for entry in parsed.entries]


def is_json_feed(value: dict[str, Any]) -> bool:
    return "jsonfeed.org" in str(value.get("version")) and isinstance(value.get("items"), list)


def json_feed_rows(feed: dict[str, Any], url: str = "") -> Iterator[dict[str, Any]]:
    head = _json_head(feed, url)
    for item in filter(None, feed["items"]):
        item = item if isinstance(item, dict) else {"content_text": item}
        html, plain, summary = (_string(item.get(key)) for key in ("content_html", "content_text", "summary"))
        link = _link(item.get("url"), url or head["link"])
        yield {
            "id": _string(item.get("id")) or unwrapped(link),
            "title": " ".join(_string(item.get("title")).split()),
            "text": min(_from_html(html), plain, summary, key=_is_placeholder),
            "time": first_time(item.get("date_published"), item.get("date_modified")),
            "source": _source(head, link),
            "url": link,
            "lang": item.get("language") or head["lang"],
            "tags": item.get("tags"),
        }


def _cut(row: dict[str, Any]) -> dict[str, Any]:
    """Cut an item that is past the limit, so that it does not make the whole feed fail."""
    title = row["title"][: STORY_CHARACTERS // 2]
    return row | {"title": title, "text": row["text"][: STORY_CHARACTERS - len(title)]}


def _parse_xml(document: str, name: str) -> Any:
    import feedparser

    entities = re.findall(r"<!ENTITY([^>]*)", document)
    if entities and max(map(len, entities)) * document.count("&") > DOCUMENT_BYTES:
        raise InputError(f"{name} has XML entities that may expand past {DOCUMENT_BYTES // MEGABYTE} MB. Remove them.")
    # For one forbidden character feedparser would read every item with another parser.
    document = _rename_captions(_NOT_IN_XML.sub(" ", document))
    headers = {"content-type": "application/xml; charset=utf-8"}
    try:
        # Given anything but a stream, feedparser would try it as a file name or an address.
        stream = io.BytesIO(document.encode(errors="replace"))
        parsed = feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    except (ValueError, LookupError, OverflowError, AssertionError, RecursionError) as error:
        raise InputError(f"{name} is too broken to read as a feed ({error}). Ask its publisher to mend it.") from None
    if not parsed.get("version") and not parsed.entries:
        kinds = {"<opml": "a list of feeds (OPML)", "<html": "a web page"}
        kind = next((kind for mark, kind in kinds.items() if mark in document[:2000].lower()), "something else")
        raise InputError(f"{name} is not an RSS, Atom or JSON feed, but {kind}. Give the feed itself.")
    if parsed.bozo and not _ROOT_END.search(document):
        raise InputError(f"{name} is cut short after {len(parsed.entries)} entries. Download it again.")
    return parsed


def _rename_captions(document: str) -> str:
    """Rename the tags of picture captions, which feedparser would take for the item's own title and text."""
    prefixes = "|".join({"media", *_MEDIA_PREFIX.findall(document)[:10]})
    document = re.sub(rf"<(/?)(?:{prefixes}):(title|description)(?:\s[^<>]*?)?(/?)>", r"<\1caption_\2\3>", document)
    return _IMAGE.sub("", document)


def _caption(entry: dict[str, Any], field: str) -> str:
    """The caption of a video or a recording describes the item, as on YouTube. A picture's does not."""
    kinds = [media.get("medium") or media.get("type", "") for media in entry.get("media_content", ())]
    is_recording = any(kind.startswith(("video", "audio", "application")) for kind in kinds)
    return _from_html(entry.get(f"caption_{field}", "")) if is_recording else ""


def _xml_row(entry: Any, head: dict[str, Any], url: str) -> dict[str, Any]:
    entry = dict(entry)  # feedparser's own lookups fall back from one key to another, with warnings
    summary = entry.get("summary_detail") or {"value": entry.get("summary", ""), "type": "text/html"}
    link = entry.get("feedburner_origlink") or entry.get("link")
    if link == entry.get("id") and entry.get("guidislink") and "://" not in str(link):  # an id that is no address
        link = None
    link = _link(link, url or head["link"])
    texts = sorted(map(_text, [*entry.get("content", ()), summary]), key=len, reverse=True)
    named = entry.get("source") or {}
    # Bing News names the publisher in a tag of its own.
    publisher = named.get("title") or entry.get("news_source") or host_of(named.get("href", ""))
    return {
        "id": entry.get("id") or unwrapped(link),
        "title": " ".join((_text(entry.get("title_detail")) or _caption(entry, "title")).split()),
        "text": min(texts, key=_is_placeholder) or _caption(entry, "description"),
        "time": first_time(entry.get("published"), entry.get("updated"), entry.get("created")),
        "source": publisher or _source(head, link),
        "url": link,
        "lang": entry.get("language") or (entry.get("title_detail") or {}).get("language") or head["lang"],
        "tags": [tag.get("term") for tag in entry.get("tags", ())],
    }


def _is_placeholder(text: str) -> bool:
    return last_resort(text) is not None


def _text(detail: Any) -> str:
    if not detail:
        return ""
    value, kind = str(detail.get("value", "")), detail.get("type", "")
    if "html" in kind:
        return _from_html(value)
    return value.strip() if kind.startswith("text") else ""  # Atom's content may be a picture


def _from_html(html: str) -> str:
    with suppress(InputError):  # nested past the limit
        return html_to_text(html)
    return html_to_text(re.sub(r"<[^<>]*>", " ", html).replace("<", "&lt;"))


def _string(value: Any) -> str:
    """A JSON Feed's numeric id counts as a string."""
    return str(value) if isinstance(value, str | int | float) else ""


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
    """The publisher's host, so that two feeds of one site are one source, as are its cnn.it and edition.cnn.com."""
    site, host = host_of(head["link"]), host_of(unwrapped(link))
    is_alias = not host or (_brand(host) == _brand(site) and not site.endswith(f".{host}"))
    return (site if is_alias else host) or str(head["title"])


def _brand(host: str) -> str:
    """The "bbc" of "news.bbc.co.uk". A numeric address is its own."""
    named = re.search(r"([^.]+?)(?:\.(?:co|com|org|net|gov|ac|or|ne))?\.[a-z]+$", host)
    return named[1] if named else host


def _ttl(feed: Any) -> timedelta | None:
    with suppress(ValueError, TypeError, AttributeError, ArithmeticError):  # only a hint, and often malformed
        minutes = float(feed.get("ttl") or 0)
        period = UPDATE_MINUTES.get(feed.get("sy_updateperiod", "").strip().lower(), 0)
        minutes = minutes or period / float(feed.get("sy_updatefrequency") or 1)
        return timedelta(minutes=minutes) if minutes > 0 else None
    return None


def _text_of(document: bytes, name: str, content_type: str = "", encoding: str | None = None) -> str:
    """The user cannot correct a publisher's feed, so a bad byte becomes U+FFFD instead of an error."""
    if len(document) > DOCUMENT_BYTES:
        raise InputError(f"{name} is larger than {DOCUMENT_BYTES // MEGABYTE} MB, the limit for a feed. Split it.")
    encoding = encoding or marked_encoding(document) or _labelled_encoding(document, content_type)
    return document.decode(encoding, "replace").removeprefix("\ufeff").lstrip()


def _labelled_encoding(document: bytes, content_type: str) -> str:
    # The document first, since many servers put one charset on all that they send.
    for label in filter(None, (_DECLARED.search(document[:1000].decode("latin-1")), _SERVED.search(content_type))):
        with suppress(LookupError, UnicodeError):  # it names no encoding of text
            b"\xff".decode(name := codecs.lookup(label[1]).name, "replace")
            return _MEANT.get(name, name)
    return "utf-8"
