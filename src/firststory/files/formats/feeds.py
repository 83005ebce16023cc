"""RSS, Atom and JSON Feed documents, and news sitemaps. Nothing here opens a file or an address."""

import codecs
import re
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from hashlib import blake2b
from html import unescape
from typing import Any
from urllib.parse import urljoin

from firststory.core.errors import InputError
from firststory.core.story import Story
from firststory.files.cells import read_name
from firststory.files.dates.parser import first_time
from firststory.files.formats.feed_elements import Children, FeedElements, children_of
from firststory.files.formats.html import html_to_text
from firststory.files.formats.json_values import Values
from firststory.files.formats.sitemaps import is_sitemap, sitemap_rows
from firststory.files.limits import DOCUMENT_BYTES, MEGABYTE, STORY_CHARACTERS
from firststory.files.placeholders import last_resort
from firststory.files.publishers import host_of, unwrapped
from firststory.files.rows import RowReader
from firststory.files.streams import marked_encoding

UPDATE_MINUTES = {"hourly": 60, "daily": 1440, "weekly": 10_080, "monthly": 43_200, "yearly": 525_600}

_TEXTS = "content:encoded content body fullitem description summary dc:description itunes:summary abstract"
_TIMES = "pubdate published issued dc:issued updated modified dc:modified dc:date created dc:created"
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_LIKE_HTML = re.compile(r"</(?:a|b|i|u|p|em|strong|span|div|font|su[bp]|cite|code|li|h\d)>|&#?\w+;", re.IGNORECASE)
_CONTROLS = re.compile("[\x80-\x9f]")
_DECLARED = re.compile(r"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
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
    """A hash of each item as the document has it, whether it was read or not."""


def parse_feed(document: bytes, *, url: str = "", content_type: str = "", known: Container[int] = ()) -> Feed:
    """Read a feed, but for the items whose keys are `known`.

    `url` resolves relative links, and `content_type` is the header that it was served with.
    """
    name = url or "the feed"
    head, items, row_of = feed_items(document, name, url, content_type)
    keys = tuple(int.from_bytes(blake2b(str(item).encode(errors="replace"), digest_size=8).digest()) for item in items)
    reader, unknown = RowReader(name), (at for at, key in enumerate(keys) if key not in known)
    stories = tuple(reader.story(f"item {at + 1}", _cut(row_of(items[at]))) for at in unknown)
    return Feed(stories=stories, keys=keys, **head)


def feed_items(
    document: bytes, name: str, url: str = "", content_type: str = "", encoding: str | None = None
) -> tuple[dict[str, Any], list[Any], Callable[[Any], dict[str, Any]]]:
    """What the feed says of itself, its items, and the function that makes a row of one."""
    if len(document) > DOCUMENT_BYTES:
        raise InputError(f"{name} is larger than {DOCUMENT_BYTES // MEGABYTE} MB, the limit for a feed. Split it.")
    text = _decoded(document, content_type, encoding).lstrip()
    if text.startswith("{"):
        _, feed = next(iter(Values([text.encode(errors="replace")], name)))
        if not is_json_feed(feed):
            raise InputError(
                f'{name} is JSON but not a JSON Feed, which has a "version" and "items". Check the address.'
            )
        head = _head(feed.get("title"), feed.get("home_page_url"), feed.get("language"), url)
        return head, list(filter(None, feed["items"])), partial(_json_row, head, url)
    if is_sitemap(text):
        rows = sitemap_rows(text, name)
        return _head(rows[0]["source"] if rows else "", "", "", url), rows, dict
    elements = FeedElements(text, name)
    own = children_of(elements.channel)
    lang = _value(own, "language dc:language") or elements.lang
    head = _head(_title(own), _page_link(own), lang, url) | {"ttl": _ttl(own)}
    return head, elements.items, lambda item: _xml_row(elements.parse(item), head, url)


def is_json_feed(value: dict[str, Any]) -> bool:
    return "jsonfeed.org" in str(value.get("version")) and isinstance(value.get("items"), list)


def json_feed_rows(feed: dict[str, Any]) -> Iterator[dict[str, Any]]:
    head = _head(feed.get("title"), feed.get("home_page_url"), feed.get("language"), "")
    return (_json_row(head, "", item) for item in feed["items"] if item)


def _json_row(head: dict[str, Any], url: str, item: Any) -> dict[str, Any]:
    item = item if isinstance(item, dict) else {"content_text": item}
    html, plain, summary = (_string(item.get(key)) for key in ("content_html", "content_text", "summary"))
    link = _link(item.get("url"), url or head["link"])
    return {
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


def _xml_row(item: Any, head: dict[str, Any], url: str) -> dict[str, Any]:
    own = children_of(item)
    own["category"] += [tag for group in own["categories"] for tag in group.iterchildren("*")]
    link = _link(_value(own, "feedburner:origlink") or _page_link(own), url or head["link"])
    texts = sorted((_text(one) for one in _named(own, _TEXTS)), key=len, reverse=True)
    langs = (one.get(_LANG) for one in (*own["title"], item))
    return {
        "id": _value(own, "guid id") or item.get(_ABOUT) or unwrapped(link),
        "title": _title(own) or " ".join(_caption(item, "media:title").split()),
        "text": min(texts, key=_is_placeholder, default="") or _caption(item, "media:description"),
        "time": first_time(*map(_content, _named(own, _TIMES))),
        "source": _publisher(own) or _source(head, link),
        "url": link,
        "lang": _value(own, "language dc:language") or next(filter(None, langs), head["lang"]),
        "tags": [tag.get("term") or _content(tag) for tag in _named(own, "category dc:subject media:category")]
        + _value(own, "media:keywords itunes:keywords").split(","),
    }


def _named(own: Children, names: str) -> list[Any]:
    return [element for name in names.split() if name in own for element in own[name]]


def _value(own: Children, names: str) -> str:
    return next(filter(None, map(_content, _named(own, names))), "")


def _content(element: Any) -> str:
    """Many a feed that declares Latin-1 is in UTF-8 or Windows-1252."""
    text = str(element.text or "").strip()
    if text.isascii():
        return text
    with suppress(UnicodeError):
        text = text.encode("latin-1").decode()
    return _CONTROLS.sub(lambda found: unescape(f"&#{ord(found[0])};"), text)


def _title(own: Children) -> str:
    return " ".join(next(filter(None, map(_text, _named(own, "title dc:title"))), "").split())


def _text(element: Any) -> str:
    text, kind = _content(element), element.get("type")
    is_html = not element.tag.endswith(("title", "summary", "content")) or _LIKE_HTML.search(text)
    if "html" in kind if kind else is_html:
        return _from_html(text)
    return text if (kind or "text").startswith("text") else ""  # Atom's content may be a picture


def _page_link(own: Children) -> str:
    for one in reversed(own["link"]):
        is_page = one.get("rel", "alternate") == "alternate" and "html" in one.get("type", "html")
        if is_page and (link := one.get("href") or _content(one)):
            return _link(link, one.base) if one.base else link.replace("&amp;", "&")
    ids = (_content(one) for one in _named(own, "guid id") if one.get("isPermaLink", "true") == "true")
    return next((id for id in ids if "://" in id), "")


def _publisher(own: Children) -> str:
    """Bing News names it in a tag of its own."""
    names = (_content(one) or _title(children_of(one)) or host_of(one.get("url", "")) for one in own["source"])
    return next(filter(None, names), "") or _value(own, "news:source")


def _caption(item: Any, name: str) -> str:
    """The caption of a video or a recording describes the item, as on YouTube. A picture's does not."""
    inner = children_of(item, deep=True)
    kinds = (media.get("medium") or media.get("type", "") for media in inner["media:content"])
    is_recording = any(kind.startswith(("video", "audio", "application")) for kind in kinds)
    return _from_html(_value(inner, name)) if is_recording else ""


def _is_placeholder(text: str) -> bool:
    return last_resort(text) is not None


def _from_html(html: str) -> str:
    with suppress(InputError):  # nested past the limit
        return html_to_text(html)
    return html_to_text(re.sub(r"<[^<>]*>", " ", html).replace("<", "&lt;"))


def _string(value: Any) -> str:
    """A JSON Feed's numeric id counts as a string."""
    return str(value) if isinstance(value, str | int | float) else ""


def _head(title: Any, link: Any, lang: Any, url: str) -> dict[str, Any]:
    return {
        "title": " ".join((read_name(title) or "").split()),
        "link": _link(link, url),
        "lang": read_name(lang) or "",
    }


def _link(link: Any, base: str) -> str:
    """An absolute web address, or nothing: a `javascript:` link must not reach a page."""
    link = read_name(link) or ""
    with suppress(ValueError):
        link = urljoin(base, link) if link and not host_of(link) else link
    return link if host_of(link) else ""


def _source(head: dict[str, Any], link: str) -> str:
    """The publisher's host, so that two feeds of one site are one source, as are its cnn.it and edition.cnn.com."""
    site, host = host_of(head["link"]), host_of(unwrapped(link))
    is_alias = not host or (_brand(host) == _brand(site) and not site.endswith(f".{host}"))
    return (site if is_alias else host) or str(head["title"])


def _brand(host: str) -> str:
    """The "bbc" of "news.bbc.co.uk". A numeric address is its own."""
    named = re.search(r"([^.]+?)(?:\.(?:co|com|org|net|gov|ac|or|ne))?\.[a-z]+$", host)
    return named[1] if named else host


def _ttl(own: Children) -> timedelta | None:
    with suppress(ValueError, ArithmeticError):  # only a hint, and often malformed
        period = UPDATE_MINUTES.get(_value(own, "sy:updateperiod").lower(), 0)
        minutes = float(_value(own, "ttl") or 0) or period / float(_value(own, "sy:updatefrequency") or 1)
        return timedelta(minutes=minutes) if minutes > 0 else None
    return None


def _decoded(document: bytes, content_type: str = "", encoding: str | None = None) -> str:
    """The user cannot correct a publisher's feed, so a bad byte becomes U+FFFD instead of an error."""
    encoding = encoding or marked_encoding(document) or _labelled_encoding(document, content_type)
    return document.decode(encoding, "replace").removeprefix("\ufeff")


def _labelled_encoding(document: bytes, content_type: str) -> str:
    # The document first, since many servers put one charset on all that they send.
    for label in filter(None, (_DECLARED.match(document[:1000].decode("latin-1")), _SERVED.search(content_type))):
        with suppress(LookupError, UnicodeError):  # it names no encoding of text
            b"\xff".decode(name := codecs.lookup(label[1]).name, "replace")
            return _MEANT.get(name, name)
    return "utf-8"
