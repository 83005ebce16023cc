"""The elements of an RSS or Atom document, which is often not well-formed XML.

XML parsers that recover drop words after a bare & and whole fields after a tag that is never closed. Here such a tag
holds only the text up to the next one, and an end tag that closes nothing is ignored.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from html import escape, unescape
from html.entities import html5

from firststory.core.errors import InputError

_NAMESPACES = {
    "": r"www\.w3\.org/(?:2005/atom|1999/xhtml)|purl\.org/(?:atom|rss/1\.0/?$)",
    "content:": r"purl\.org/rss/1\.0/modules/content",
    "dc:": r"purl\.org/dc/",
    "media:": r"search\.yahoo\.com/mrss",
    "sy:": r"purl\.org/rss/1\.0/modules/syndication",
}
_UNDECLARED = {"atom": "", "xhtml": "", "dcterms": "dc:"}
# One that is never closed must not hide what lies before the end of the next.
_VERBATIM = r"!\[CDATA\[(?:[^\]<]++|\](?!\]>)|<(?!!\[CDATA\[))*+\]\]>|!--(?:[^-<]++|-(?!->)|<(?!!--))*+-->"
_ATTRIBUTES = r"""((?:\s(?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+|\s[^<>]*+|/)?)"""
_TAG = re.compile(rf"<(?:{_VERBATIM}|(/?)([A-Za-z_][\w.:-]*+){_ATTRIBUTES}>)")
_OUTLINE = re.compile(rf"<(?:{_VERBATIM}|(/?)(?:\w++:)?((?i:item|entry|rss|feed|RDF|channel)){_ATTRIBUTES}>)")
_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_REFERENCE = re.compile(r"&#?\w{1,32};")
_ESCAPED = re.compile(
    rf"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<(?:{_VERBATIM})|{_REFERENCE.pattern}|(</?)\w++:(?=\w[^<>]*+>)",
    re.DOTALL | re.IGNORECASE,
)
_OWN_ENTITY = re.compile(r'<!ENTITY\s+(\w+)\s+"([^"&<]{0,100})"')
_MOST_EXPANSIONS = 100_000
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROLS = re.compile("[\x80-\x9f]")


@dataclass(slots=True)
class Element:
    tag: str
    """In lower case."""
    written_attributes: str
    markup: str
    start: int
    end: int
    """Its content is between these positions in `markup`."""
    children: list["Element"]

    def attributes(self) -> dict[str, str]:
        """By name in lower case."""
        found = _ATTRIBUTE.findall(self.written_attributes) if self.written_attributes else ()
        return {name.lower(): _decoded("".join(value)) for name, *value in found}

    def content(self, *, is_xhtml: bool = False) -> str:
        """With its tags. XHTML keeps its references too, and loses its prefixes."""
        return _decoded(self.markup[self.start : self.end], is_xhtml)

    def value(self) -> str:
        return _TAG.sub("", text).strip() if "</" in (text := self.content()) else text

    def descendants(self) -> Iterator["Element"]:
        waiting = self.children[::-1]
        while waiting:
            yield (element := waiting.pop())
            waiting += element.children[::-1]


Children = defaultdict[str, list[Element]]
"""By name in lower case, with the usual prefix of its namespace, as in "dc:date"."""


class FeedElements:
    """Only a document's short and plain entities are expanded, and nothing that it names is opened."""

    def __init__(self, document: str, name: str) -> None:
        if own := dict(_OWN_ENTITY.findall(document)):
            document = _REFERENCE.sub(lambda found: own.get(found[0][1:-1], found[0]), document, _MOST_EXPANSIONS)
        spans, root, is_whole = _outline(document)
        if root is None and (not spans or "<html" in document[: spans[0][0]].lower()):
            kinds = {"<opml": "a list of feeds (OPML)", "<html": "a web page"}
            kind = next((kind for mark, kind in kinds.items() if mark in document[:2000].lower()), "something else")
            raise InputError(f"{name} is not an RSS, Atom or JSON feed, but {kind}. Give the feed itself.")
        if not is_whole:
            raise InputError(f"{name} is cut short after {len(spans)} entries. Download it again.")
        self.items = [document[start:end] for start, end in spans]
        """The markup of each, so that only those that are wanted need be parsed."""
        edges = [root or 0, *(edge for span in spans for edge in span), len(document)]
        self._prefixes = dict(_UNDECLARED)
        self.root = self.parse("".join(document[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)))
        self.channel = next(iter(self.children_of(self.root)["channel"]), self.root)

    def parse(self, markup: str) -> Element:
        """The element that the markup starts with. It holds all the rest."""
        markup = _NOT_IN_XML.sub(" ", markup)
        first, *rest = _elements(markup) or [Element("", "", "", 0, 0, [])]
        first.children += rest
        for element in (first, *first.descendants()) if "xmlns:" in markup else ():
            for name, address in element.attributes().items() if "xmlns:" in element.written_attributes else ():
                if name.startswith("xmlns:") and (usual := _usual_prefix(address)) is not None:
                    self._prefixes[name.removeprefix("xmlns:")] = usual
        return first

    def children_of(self, element: Element, *, deep: bool = False) -> Children:
        children: Children = defaultdict(list)
        for child in element.descendants() if deep else element.children:
            prefix, colon, name = child.tag.rpartition(":")
            if not prefix and "xmlns" in child.written_attributes:
                colon = _usual_prefix(child.attributes().get("xmlns", "")) or ""
            children[self._prefixes.get(prefix, prefix + colon) + name].append(child)
        return children


def _outline(document: str) -> tuple[list[tuple[int, int]], int | None, bool]:
    """Where each item starts and ends, where the root starts, and whether the document has its end."""
    spans: list[list[int]] = []
    unclosed: list[int] = []
    root, is_whole = None, False
    for tag in _OUTLINE.finditer(document):
        is_end, name, is_empty = tag[1], tag[2], (tag[3] or "").endswith("/")
        if not name:
            continue
        if name.lower() not in ("item", "entry"):
            root = tag.start() if root is None and not is_end else root
            if is_end or is_empty:
                is_whole = True
                _end_last(spans, tag.start())
        elif not (is_end or is_empty):
            _end_last(spans, tag.start())
            unclosed.append(len(spans))
            spans.append([tag.start(), 0])
            is_whole = False
        elif is_end and unclosed:
            del spans[unclosed.pop() + 1 :]  # these are parts of it, such as its tags or related articles
            spans[-1][1], is_whole = tag.end(), root is None
    return [(start, end) for start, end in spans], root, is_whole


def _end_last(spans: list[list[int]], at: int) -> None:
    if spans and not spans[-1][1]:
        spans[-1][1] = at


def _elements(markup: str) -> list[Element]:
    """Each element is taken as unclosed, until its end tag makes all that came after it its children."""
    elements: list[Element] = []
    unclosed = defaultdict[str, list[tuple[int, Element]]](list)
    last = None
    for tag in _TAG.finditer(markup):
        is_end, name, attributes = tag.groups()
        if not name:
            continue
        if last:
            last.end, last = tag.start(), None
        if not is_end:
            elements.append(element := Element(name.lower(), attributes, markup, tag.end(), tag.end(), []))
            if not attributes.endswith("/"):
                unclosed[element.tag].append((len(elements), last := element))
            continue
        starts = unclosed[name.lower()]
        while starts:
            after, element = starts.pop()
            if after <= len(elements) and elements[after - 1] is element:  # else it is within a closed one
                element.end, element.children = tag.start(), elements[after:]
                del elements[after:]
                break
    return elements


@lru_cache(maxsize=1024)
def _usual_prefix(address: str) -> str | None:
    return next((usual for usual, pattern in _NAMESPACES.items() if re.search(pattern, address.lower())), None)


def _decoded(markup: str, is_xhtml: bool = False) -> str:
    def replacement(found: re.Match[str]) -> str:
        if found[1] is not None:
            return escape(found[1], quote=False) if is_xhtml else found[1]
        if (text := found[0])[0] == "<":
            return "" if text[1] == "!" else found[2] if is_xhtml else text
        return text if is_xhtml else unescape(text) if text[1] == "#" else html5.get(text[1:], text)

    text = (_ESCAPED.sub(replacement, markup) if "&" in markup or "<" in markup else markup).strip()
    if text.isascii():
        return text
    with suppress(UnicodeError):  # many a feed that declares Latin-1 is in UTF-8 or Windows-1252
        text = text.encode("latin-1").decode()
    return _CONTROLS.sub(lambda found: unescape(f"&#{ord(found[0])};"), text)
