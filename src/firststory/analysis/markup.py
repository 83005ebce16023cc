"""A text without the HTML and web addresses that an export left in it. Every character keeps its position."""

import html
import re

from firststory.analysis.characters import without_invisibles

_BLOCKS = (
    "p|div|br|hr|li|ul|ol|dd|dl|dt|h[1-6]|tr|td|th|table|tbody|thead|blockquote|pre|figure|figcaption|section|article"
)
_OTHERS = (
    "a|b|i|u|s|q|em|strong|span|font|small|sub|sup|abbr|cite|code|time|center|img|picture|source|iframe|video|audio"
)
_ATTRIBUTES = r"(?:\s(?=[^<>=]*+=)[^<>]*+)?\s*+/?>"
_TAG = re.compile(
    rf"<(?:/?(?:(?P<block>{_BLOCKS})|{_OTHERS}|html|body){_ATTRIBUTES}"
    rf"|(?:script|style){_ATTRIBUTES}[^<]*+|/(?:script|style)>|!--[^<>]*+>)",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,30});")
_ADDRESS = re.compile(r"https?://[!#-;=?-~]*[\w/=#]", re.ASCII)
_SOFT_HYPHEN = "\xad"


def prose_of(text: str) -> str:
    # Looking for one character first is many times faster than the search for a pattern.
    if "<" in text:
        text = _TAG.sub(lambda tag: ("\n" if tag["block"] else " ") * len(tag[0]), text)
    if "/" in text and "://" in text:
        text = _ADDRESS.sub(lambda address: " " * len(address[0]), text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]).ljust(len(entity[0]), _SOFT_HYPHEN), text)
    return text


def as_read(excerpt: str) -> str:
    """A few words of a story, to show: on one line, and without markup."""
    if excerpt.isalnum():
        return excerpt
    return " ".join(without_invisibles(prose_of(excerpt)).split())
