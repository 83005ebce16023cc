"""RSS, Atom and JSON Feed documents, and news sitemaps. Nothing here opens a file or an address."""

import codecs
import re
from base64 import b64decode
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from hashlib import blake2b
from typing import Any
from urllib.parse import urljoin

from firststory.core.errors import InputError
from firststory.core.story import Story
from firststory.files.cells import read_name
from firststory.files.dates.parser import first_time
from firststory.files.formats.feed_elements import Children, Element, FeedElements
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
_TIMES = "pubdate published issued dc:issued updated modified dc:modified dc:date date lastbuilddate created dc:created"
_KEYWORDS = "media:keywords itunes:keywords keywords tags"
_LIKE_HTML = re.compile(
    r"</(?:a|b|i|u|p|em|strong|span|div|font|su[bp]|cite|code|content|li|h\d)>|<br ?/?>|&#?\w+;", re.IGNORECASE
)
_NOT_TEXT = re.compile(r"(?:image|audio|video|application)/(?!xhtml)")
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
    own, inherited = elements.children_of(elements.channel), elements.root.attributes() | elements.channel.attributes()
    lang, base = _value(own, "language dc:language") or inherited.get("xml:lang"), inherited.get("xml:base", "")
    head = _head(_title(own), _page_link(own, base), lang, url) | {"ttl": _ttl(own)}
    return head, elements.items, partial(_xml_row, elements, base, head, url)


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


def _xml_row(elements: FeedElements, base: str, head: dict[str, Any], url: str, markup: str) -> dict[str, Any]:
    item = elements.parse(markup)
    own, attributes = elements.children_of(item), item.attributes()
    own["category"] += [tag for group in own["categories"] for tag in group.children]
    base = _joined(base, attributes.get("xml:base", ""))
    link = _link(_value(own, "feedburner:origlink") or _page_link(own, base), url or head["link"])
    texts = sorted(map(_text, _named(own, _TEXTS)), key=len, reverse=True)
    langs = (one.attributes().get("xml:lang") for one in (*own["title"], item))
    tags = [one.attributes().get("term") or one.value() for one in _named(own, "category dc:subject media:category")]
    return {
        "id": _id(own, base)[0] or attributes.get("rdf:about") or unwrapped(link),
        "title": _title(own) or " ".join(_caption(elements, item, "media:title").split()),
        "text": min(texts, key=_is_placeholder, default="") or _caption(elements, item, "media:description"),
        "time": first_time(*map(Element.value, _named(own, _TIMES))),
        "source": _publisher(elements, own) or _source(head, link),
        "url": link,
        "lang": _value(own, "language dc:language") or next(filter(None, langs), head["lang"]),
        "tags": tags + [tag for one in _named(own, _KEYWORDS) if not one.children for tag in one.value().split(",")],
    }


def _named(own: Children, names: str) -> list[Element]:
    return [element for name in names.split() if name in own for element in own[name]]


def _value(own: Children, names: str) -> str:
    return next(filter(None, map(Element.value, _named(own, names))), "")


def _id(own: Children, base: str) -> tuple[str, bool]:
    """The last, and whether it may be a link. Stores hold these ids, so the choice must never change."""
    for one in sorted(_named(own, "guid id"), key=lambda one: -one.start):
        if id := one.value():
            is_link = one.attributes().get("ispermalink", "true") == "true"
            return _joined(base, id) if is_link else id, is_link
    return "", False


def _title(own: Children) -> str:
    return " ".join(next(filter(None, map(_text, _named(own, "title dc:title"))), "").split())


def _text(element: Element) -> str:
    attributes = element.attributes()
    kind = attributes.get("type", "").lower()
    if _NOT_TEXT.match(kind):  # Atom's content may be a picture
        return ""
    text = element.content(is_xhtml="xhtml" in kind and bool(element.children))
    if attributes.get("mode") == "base64":
        with suppress(ValueError):
            text = b64decode(text).decode(errors="replace")
    if kind.startswith("text") and not element.children:
        return _from_html(text) if "html" in kind else text
    is_html = "html" in kind or not element.tag.endswith(("title", "summary", "content")) or _LIKE_HTML.search(text)
    return _from_html(text) if is_html else text


def _page_link(own: Children, base: str) -> str:
    for one in reversed(own["link"]):
        given = one.attributes()
        is_page = given.get("rel", "alternate").lower() == "alternate" and "html" in given.get("type", "html").lower()
        if is_page and (link := given.get("href") or one.value().replace("&amp;", "&")):
            return _joined(_joined(base, given.get("xml:base", "")), link)
    id, is_link = _id(own, base)
    return id if is_link and "://" in id else ""


def _publisher(elements: FeedElements, own: Children) -> str:
    """Bing News names it in a tag of its own."""
    for one in own["source"]:
        name = _title(elements.children_of(one)) if one.children else one.value()
        if name := name or host_of(one.attributes().get("url", "")):
            return name
    return _value(own, "news:source")


def _caption(elements: FeedElements, item: Element, name: str) -> str:
    """The caption of a video or a recording describes the item, as on YouTube. A picture's does not."""
    inner = elements.children_of(item, deep=True)
    kinds = (media.get("medium") or media.get("type", "") for media in map(Element.attributes, inner["media:content"]))
    is_recording = any(kind.startswith(("video", "audio", "application")) for kind in kinds)
    return next((_from_html(one.content()) for one in inner[name] if is_recording and one.start < one.end), "")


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
    link = _joined(base, link) if (link := read_name(link)) else ""
    return link if host_of(link) else ""


def _joined(base: str, link: str) -> str:
    """It also tidies an absolute link, in the way that the links in stores have been."""
    with suppress(ValueError):
        return urljoin(base, link) if base else link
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
    for label in filter(None, (_DECLARED.search(document[:1000].decode("latin-1")), _SERVED.search(content_type))):
        with suppress(LookupError, UnicodeError):  # it names no encoding of text
            b"\xff".decode(name := codecs.lookup(label[1]).name, "replace")
            return _MEANT.get(name, name)
    return "utf-8"
