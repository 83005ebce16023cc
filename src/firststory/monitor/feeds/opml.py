"""Lists of feeds as OPML. A feed's folders are its tags."""

import codecs
import html
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from xml.parsers import expat

from firststory.core.errors import Command, InputError, Remedy
from firststory.core.wording import one_line, shortened

MOST_BYTES = 8 << 20
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_ROOT = re.compile(r"<(?![?!])(?:\w+:)?(\w*)")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_OUTLINE = re.compile(r"<(/?)(?:\w+:)?(outline|body)(?![\w-])", re.IGNORECASE)
_BROKEN_URL = re.compile(r"""xmlUrl\s*=\s*["']?([^\s"'<>]*)""", re.IGNORECASE)
_BROKEN_TITLE = re.compile(r"""\b(?:text|title)\s*=\s*["']?(.{0,200})""")
_TITLE_END = re.compile(r"""["']?(?:\s+\w+\s*=|\s*/?>|$)""")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Entry(NamedTuple):
    url: str
    title: str
    tags: Sequence[str]
    link: str = ""
    error: str = ""
    """Why it cannot be read."""


class _Outline(NamedTuple):
    attributes: dict[str, str]
    error: str
    is_open: bool
    """Its tag does not close itself."""


def read(document: bytes, name: str) -> list[Entry]:
    """Each outline is parsed alone, so that a broken one costs only itself."""
    if len(document) > MOST_BYTES:
        raise InputError(f"{name} is larger than {MOST_BYTES >> 20} MB, the limit for a list of feeds. Split it.")
    text = _without_comments(_decoded(document, name))
    if not (root := _ROOT.search(text)) or root[1].lower() != "opml":
        raise InputError(f"{name} is not an OPML list of feeds.", Remedy("To add one feed", Command.ADD_FEED))
    outlines = list(_outlines(text))
    is_balanced = outlines.count(None) == sum(one.is_open for one in outlines if one)
    entries = []
    levels: list[tuple[tuple[str, ...], bool]] = [((), False)]  # the folders, and whether they are commented out
    for outline, following in zip(outlines, [*outlines[1:], None], strict=False):
        if outline is None:
            del levels[max(len(levels) - 1, 1) :]
            continue
        attributes, (folders, is_off) = outline.attributes, levels[-1]
        is_off |= attributes.get("iscomment") == "true"
        title = html.unescape(attributes.get("text") or attributes.get("title", ""))  # OPML 2.0 allows HTML in it
        url = attributes.get("xmlurl", attributes.get("url") if attributes.get("type") == "rss" else None)
        is_feed = bool(url) or ((url == "" or bool(outline.error)) and not (outline.is_open and following))
        if is_feed and not is_off:
            tags = [*folders, *re.split("[,/]", attributes.get("category", ""))]
            entries.append(Entry(url or "", "" if "://" in title else title, tags, error=outline.error))
        # Where an end tag is missing, a feed's is the likeliest.
        if outline.is_open and (is_balanced or not (is_feed and following)):
            levels.append(((*folders[-20:], title) if title and not is_feed else folders, is_off))
    return entries


def _decoded(document: bytes, name: str) -> str:
    declared = _DECLARED.match(document)
    is_wide = document.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return document.decode(
            "utf-16" if is_wide else declared[1].decode() if declared else "utf-8", "surrogateescape"
        )
    except (ValueError, LookupError) as error:
        raise InputError(f"{name} is not OPML that can be read ({error}). Export it again.") from None


def _without_comments(text: str) -> str:
    """Every line keeps its number."""
    start, end, rest = text.rpartition("-->")
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), start + end) + rest


def _outlines(text: str) -> Iterator[_Outline | None]:
    """None for an end tag."""
    tags, line, counted = list(_OUTLINE.finditer(text)), 1, 0
    for tag, end in zip(tags, [*(one.start() for one in tags[1:]), len(text)], strict=False):
        line, counted = line + text.count("\n", counted, tag.start()), tag.start()
        if tag[2].lower() == "outline":
            yield None if tag[1] else _outline(text[tag.start() : end].rstrip(), line)


def _outline(markup: str, line: int) -> _Outline:
    parser, started, ended = expat.ParserCreate(), [], []
    parser.StartElementHandler = lambda _, attributes: started.append(attributes)
    parser.EndElementHandler = lambda name: ended.append(name.lower())
    with suppress(expat.ExpatError, UnicodeError):  # only the start tag has to be sound
        parser.Parse(_BARE_AMPERSAND.sub("&amp;", markup), True)  # many readers export addresses unescaped
    if started:
        is_open = not any(name.endswith("outline") for name in ended)
        return _Outline({key.lower(): value.strip() for key, value in started[0].items()}, "", is_open)
    markup = one_line(markup[:10_000])
    url, title = _BROKEN_URL.search(markup), _BROKEN_TITLE.search(markup)
    text = shortened(_TITLE_END.split(title[1], maxsplit=1)[0], 100) if title else ""
    attributes = {"xmlurl": html.unescape(url[1]) if url else "", "text": text}
    return _Outline(attributes, f"its entry on line {line:,} is not valid XML.", not markup.endswith("/>"))


def write(entries: Iterable[Entry]) -> str:
    root = Element("opml", version="2.0")
    SubElement(SubElement(root, "head"), "title").text = "firststory feeds"
    folders: dict[tuple[str, ...], Element] = {(): SubElement(root, "body")}
    for url, title, tags, link, _ in entries:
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
