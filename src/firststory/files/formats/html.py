"""HTML becomes plain text, with one line for each paragraph."""

import re
from html import unescape
from itertools import accumulate
from typing import TYPE_CHECKING

from firststory.core.errors import InputError
from firststory.files.limits import HTML_DEPTH

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_BLOCK = re.compile(
    r"<(?=/?(?:p|div|br|hr|h[1-6]|li|[ou]l|d[ldt]|t[rdh]|table|blockquote|pre|section|article|figure|figcaption"
    r"|header|footer|main|aside)[\s/>])",
    re.IGNORECASE,
)
# Tags that are not closed, or need not be, add no depth.
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:p|br|hr|li|img|t[rdh]|d[dt]|meta|link|input|option|source|path)\b)[a-z]", re.IGNORECASE
)
_UNSEEN = ["script", "style", "template", "noscript", "svg", "iframe", "object", "select", "button"]
_NAVIGATION = "body > header, body :is(nav, aside, footer, dialog, [hidden], [role=navigation], [role=banner])"
_CAPTIONS = "body :is(figcaption, .wp-caption-text)"  # a file photo may show another place and time
_MAY_BE_REMOVED = re.compile(f"<(?:{'|'.join(_UNSEEN)}|figcaption)|wp-caption-text", re.IGNORECASE)
_DESCRIBED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')  # in JSON-LD
_DATE_MARKS = 'meta[property="article:published_time"], [itemprop=datePublished], meta[name=date], meta[name=pubdate]'
_SHORT_PAGE = 250
"""In characters. Below this, trafilatura runs a page's paragraphs together."""


def html_to_text(html: str) -> str:
    if "<" not in html:
        return "\n".join(filter(None, (" ".join(part.split()) for part in re.split(r"\n\s*\n", unescape(html)))))
    return lines_of(parse_html(html).body)


def page_fields(html: str) -> dict[str, str]:
    """The title, text, time, url, source and lang of a web page, whether saved or fetched."""
    tree = parse_html(html)

    def attribute(selector: str, *names: str) -> str:
        node = tree.css_first(selector)
        return next(filter(None, map(node.attributes.get, names)), "") if node else ""

    described = _DESCRIBED_DATE.search(html)
    time = attribute(_DATE_MARKS, "content", "datetime") or (described and described[1])
    fields = {
        "time": time or attribute("article time[datetime]", "datetime"),
        "url": attribute('link[rel=canonical], meta[property="og:url"]', "href", "content"),
        "source": attribute('meta[property="og:site_name"]', "content"),
        "lang": attribute("html", "lang"),
    }
    _remove(tree, _NAVIGATION)
    heading = next(filter(None, map(tree.css_first, ("article h1", "main h1", "h1", "title"))), None)
    title = " ".join((attribute('meta[property="og:title"]', "content") or (heading.text() if heading else "")).split())
    text = _main_text(tree)
    return fields | {"title": title, "text": "" if text == title else text.removeprefix(title + "\n")}


def _main_text(tree: "LexborHTMLParser") -> str:
    """The article that trafilatura finds. A page that is short, too deep or without an article is kept whole."""
    whole = lines_of(tree.body)
    if len(whole) < _SHORT_PAGE:
        return whole
    from lxml.html import HTMLParser, fromstring
    from trafilatura import extract

    parser = HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    page = fromstring((tree.html or "").encode(), parser=parser)
    if parser.error_log.filter_from_fatals():  # lxml stops reading at a depth of 2,048 tags
        return whole
    return html_to_text(extract(page, fast=True, include_comments=False, output_format="html") or "") or whole


def parse_html(html: str) -> "LexborHTMLParser":
    """Without scripts and captions, and with a line break before each block."""
    from selectolax.lexbor import LexborHTMLParser

    # The parser's time grows with the square of the depth.
    if html.count("<") > HTML_DEPTH:
        depths = accumulate(
            _NESTING_TAG.findall(html), lambda depth, end: max(0, depth + (-1 if end else 1)), initial=0
        )
        if max(depths) > HTML_DEPTH:
            raise InputError(f"its HTML is nested more than {HTML_DEPTH:,} tags deep. Save it as plain text.")
    tree = LexborHTMLParser(_BLOCK.sub("\n<", " ".join(html.split())))
    if _MAY_BE_REMOVED.search(html):  # looking for them in the tree takes longer than building it
        tree.strip_tags(_UNSEEN)
        _remove(tree, _CAPTIONS)
    return tree


def _remove(tree: "LexborHTMLParser", selector: str) -> None:
    for node in reversed(tree.css(selector)):
        node.decompose()


def lines_of(node: "LexborNode | None") -> str:
    lines = node.text().split("\n") if node else []
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))
