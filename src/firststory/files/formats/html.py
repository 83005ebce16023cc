"""HTML becomes plain text, with one line for each paragraph."""

import re
from html import unescape
from itertools import accumulate
from typing import TYPE_CHECKING

from firststory.core.errors import InputError
from firststory.files.limits import HTML_DEPTH

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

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
_FURNITURE = "body > header, body :is(nav, aside, footer, dialog, [hidden], [role=navigation], [role=banner])"
_CAPTIONS = "body :is(figcaption, .wp-caption-text)"  # a file photo may show another place and time
_DESCRIBED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')  # in JSON-LD
_DATE_MARKS = 'meta[property="article:published_time"], [itemprop=datePublished], meta[name=date], meta[name=pubdate]'


def html_to_text(html: str) -> str:
    if "<" not in html:
        return "\n".join(filter(None, (" ".join(part.split()) for part in re.split(r"\n\s*\n", unescape(html)))))
    tree = _parse(html)
    tree.strip_tags(_UNSEEN)
    _remove(tree, _CAPTIONS)
    return _paragraphs(tree.body.text() if tree.body else "")


def page_fields(html: str) -> dict[str, str]:
    """The title, text, time, url, source and lang of a whole web page, without its menus."""
    tree = _parse(html)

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
    tree.strip_tags(_UNSEEN)
    _remove(tree, _FURNITURE)
    _remove(tree, _CAPTIONS)
    articles = tree.css("article")
    body = max(articles, key=lambda node: len(node.text())) if articles else tree.css_first("main") or tree.body
    heading = (body.css_first("h1") if body else None) or tree.css_first("title")
    title = " ".join((attribute('meta[property="og:title"]', "content") or (heading.text() if heading else "")).split())
    text = _paragraphs(body.text() if body else "")
    return fields | {"title": title, "text": "" if text == title else text.removeprefix(title + "\n")}


def _parse(html: str) -> "LexborHTMLParser":
    from selectolax.lexbor import LexborHTMLParser

    # The parser's time grows with the square of the depth.
    if html.count("<") > HTML_DEPTH:
        depths = accumulate(
            _NESTING_TAG.findall(html), lambda depth, end: max(0, depth + (-1 if end else 1)), initial=0
        )
        if max(depths) > HTML_DEPTH:
            raise InputError(f"its HTML is nested more than {HTML_DEPTH:,} tags deep. Save it as plain text.")
    return LexborHTMLParser(_BLOCK.sub("\n<", " ".join(html.split())))


def _remove(tree: "LexborHTMLParser", selector: str) -> None:
    for node in reversed(tree.css(selector)):
        node.decompose()


def _paragraphs(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))
