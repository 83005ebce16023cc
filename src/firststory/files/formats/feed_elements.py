"""The elements of an RSS or Atom document. Each item is parsed apart, so that a broken one spoils no other."""

import re
from collections import defaultdict
from functools import lru_cache
from html import escape, unescape
from html.entities import html5
from typing import Any

from firststory.core.errors import InputError

Children = defaultdict[str, list[Any]]
"""By name in lower case, with the usual prefix of its namespace, as in "dc:date"."""

_PREFIXES = {
    "": r"www\.w3\.org/(?:2005/atom|1999/xhtml)|purl\.org/(?:atom|rss/1\.0/?$)",
    "content:": r"purl\.org/rss/1\.0/modules/content",
    "dc:": r"purl\.org/dc/",
    "media:": r"search\.yahoo\.com/mrss",
    "sy:": r"purl\.org/rss/1\.0/modules/syndication",
}
_VERBATIM = r"<!\[CDATA\[(?:[^\]]++|\](?!\]>))*+|<!--(?:[^-]++|-(?!->))*+"
_ROOT = re.compile(r"<(?:\w+:)?(?:rss|feed|RDF|channel)[\s>]", re.IGNORECASE)
_ROOT_END = r"/(?:\w++:)?(?i:rss|feed|RDF|channel)\s*>"
_ITEM = re.compile(
    rf"{_VERBATIM}|<((?:\w++:)?(?i:item|entry))[\s>]"
    rf"(?:[^<]++|{_VERBATIM}|<(?!/?\1[\s>]|{_ROOT_END}))*+(?:</\1\s*>)?"
)
_INHERITED = re.compile(r"""\s(xmlns:[\w.-]{1,40}|xml:base|xml:lang)\s*=\s*("[^"<]{0,500}"|'[^'<]{0,500}')""")
_MOST_INHERITED = 50
_LOOSE = re.compile(
    rf"(?:{_VERBATIM})(?:\]\]>|-->)?|&(?!amp;|lt;|gt;|quot;)(?:#?\w{{1,32}};)?|<(?![A-Za-z/?][^<>]*+>)", re.ASCII
)
_WORDING = re.compile(
    r"(<((?:\w++:)?(?:title|description|summary|encoded|body)|(?:atom:)?content)(?:\s[^<>]*+)?(?<!/)>)"
    r"([^<]*+(?:<(?!/\2\s*>)[^<]*+)++)"
)
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class FeedElements:
    """A document's own entities are never expanded, and nothing that it names is opened."""

    def __init__(self, document: str, name: str) -> None:
        from lxml import etree

        found = [item for item in _ITEM.finditer(document) if item[1]]
        self.items = [item[0] for item in found]
        """The markup of each."""
        rest = document[: found[0].start()] + document[found[-1].end() :] if found else document
        if not (root := _ROOT.search(rest)) and not found:
            kinds = {"<opml": "a list of feeds (OPML)", "<html": "a web page"}
            kind = next((kind for mark, kind in kinds.items() if mark in document[:2000].lower()), "something else")
            raise InputError(f"{name} is not an RSS, Atom or JSON feed, but {kind}. Give the feed itself.")
        end = re.sub(_VERBATIM, "", document[found[-1].end() if found else 0 :])
        if not re.search(f"<{_ROOT_END}" if root else "</", end):
            raise InputError(f"{name} is cut short after {len(found)} entries. Download it again.")
        inherited = list(dict(reversed(_INHERITED.findall(rest))).items())[-_MOST_INHERITED:]
        self._parent = _repaired(f"<feed {' '.join(map('='.join, inherited))}>")
        self.lang = dict(inherited).get("xml:lang", "")[1:-1]
        self._parser = etree.XMLParser(recover=True, huge_tree=True, resolve_entities=False)
        self._from_string = etree.fromstring
        top = self.parse(rest[root.start() :] if root else "")
        self.channel = next(iter(children_of(top)["channel"]), top)

    def parse(self, markup: str) -> Any:
        parent = self._from_string(f"{self._parent}{_repaired(markup)}</feed>".encode(errors="replace"), self._parser)
        return next(parent.iterchildren("*"), parent)


def children_of(element: Any, *, deep: bool = False) -> Children:
    children: Children = defaultdict(list)
    for child in element.iterdescendants("*") if deep else element.iterchildren("*"):
        children[_name(child.tag, child.prefix)].append(child)
    return children


@lru_cache(maxsize=1024)
def _name(tag: str, prefix: str | None) -> str:
    namespace, _, name = tag.lower().rpartition("}")
    usual = (usual for usual, address in _PREFIXES.items() if re.search(address, namespace))
    return next(usual, f"{prefix.lower()}:" if prefix else "") + name


def _repaired(markup: str) -> str:
    """Publishers write a bare & or <, HTML's entities and unescaped HTML. lxml would drop them, and words with them."""
    return _NOT_IN_XML.sub(" ", _WORDING.sub(_with_tags_escaped, _LOOSE.sub(_escaped, markup)))


def _escaped(found: re.Match[str]) -> str:
    text = found[0]
    if text.startswith("<!"):
        return "" if text[2] == "-" else escape(text.removeprefix("<![CDATA[").removesuffix("]]>"), quote=False)
    return escape(unescape(text) if text.startswith("&#") else html5.get(text[1:], text))


def _with_tags_escaped(found: re.Match[str]) -> str:
    inner = found[3].replace("&", "&amp;") if "xhtml" in found[1] else found[3]
    return found[1] + re.sub(r"<(/?)(?:\w+:)?", r"&lt;\1", inner)
