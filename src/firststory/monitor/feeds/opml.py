"""Lists of feeds as OPML. A feed's folders are its tags."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from firststory.core.errors import Command, InputError, Remedy

MOST_BYTES = 8 << 20
_BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Entry(NamedTuple):
    url: str
    title: str
    tags: Sequence[str]
    link: str = ""


def read(document: bytes, name: str) -> list[Entry]:
    if len(document) > MOST_BYTES:
        raise InputError(f"{name} is larger than {MOST_BYTES >> 20} MB, the limit for a list of feeds. Split it.")
    if b"\0" not in document:  # which would be UTF-16
        document = _BARE_AMPERSAND.sub(b"&amp;", document.strip())  # many readers export addresses unescaped
    try:
        root = ElementTree.fromstring(document)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{name} is not OPML that can be read ({error}). Export it again.") from None
    if root.tag.rpartition("}")[2].lower() != "opml":
        raise InputError(f"{name} is not an OPML list of feeds.", Remedy("To add one feed", Command.ADD_FEED))
    entries = []
    pending: list[tuple[Element, tuple[str, ...]]] = [(root, ())]
    while pending:
        element, folders = pending.pop()
        attributes = {key.lower(): value.strip() for key, value in element.attrib.items()}
        if attributes.get("iscomment") == "true":
            continue
        title = html.unescape(attributes.get("text") or attributes.get("title", ""))  # OPML 2.0 allows HTML in it
        url = attributes.get("xmlurl", attributes.get("url") if attributes.get("type") == "rss" else None)
        if url is not None and (url or not len(element)):
            categories = re.split("[,/]", attributes.get("category", ""))
            entries.append(Entry(url, "" if "://" in title else title, [*folders, *categories]))
        elif title:
            folders = (*folders[-20:], title)
        pending += [(child, folders) for child in reversed(element)]
    return entries


def write(entries: Iterable[Entry]) -> str:
    root = Element("opml", version="2.0")
    SubElement(SubElement(root, "head"), "title").text = "firststory feeds"
    folders: dict[tuple[str, ...], Element] = {(): SubElement(root, "body")}
    for url, title, tags, link in entries:
        for depth, tag in enumerate(tags):
            if (path := tuple(tags[: depth + 1])) not in folders:
                folders[path] = SubElement(folders[path[:-1]], "outline", text=tag)
        outline = SubElement(folders[tuple(tags)], "outline", type="rss", text=title or url, xmlUrl=url)
        if link:
            outline.set("htmlUrl", link)
    return as_xml(root)


def as_xml(root: Element) -> str:
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_XML.sub("", ElementTree.tostring(root, "unicode")) + "\n"
