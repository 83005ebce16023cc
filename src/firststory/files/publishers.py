"""The real link and publisher of a story that came through a search or alert service. Nothing is fetched."""

import re
from base64 import urlsafe_b64decode
from contextlib import suppress
from urllib.parse import unquote

_GOOGLE = r"(?:\w+\.)?google(?:\.com?)?(?:\.[a-z]{2})?"
_QUERY = r"\?(?:[^#]*?&(?:amp;)?)?"
# After "https://", each has the wrapped link as its only group.
_ESCAPED = (
    rf"{_GOOGLE}/(?:news/)?url{_QUERY}(?:url|q)=(http[^&#]+)",
    rf"(?:\w+\.)?bing\.com/news/apiclick\.aspx{_QUERY}url=([^&#]+)",
    r"r\.search\.yahoo\.com/.*?/RU=([^/]+)",
    rf"duckduckgo\.com/l/{_QUERY}uddg=([^&#]+)",
    rf"(?:\w+\.)?meltwater\.com/[^?]*{_QUERY}url=([^&#]+)",
    rf"lm?\.facebook\.com/l\.php{_QUERY}u=([^&#]+)",
    rf"\w+\.safelinks\.protection\.outlook\.com/{_QUERY}url=([^&#]+)",
)
_IN_BASE64 = (
    r"news\.google\.com/(?:__i/)?(?:rss/)?(?:rd/)?(?:articles|read)/([\w-]+)",
    rf"(?:\w+\.)?bing\.com/ck/a{_QUERY}u=a1([\w-]+)",
)
_REDIRECT = re.compile(rf"https?://(?:{'|'.join(_ESCAPED + _IN_BASE64)})", re.ASCII)
_HOST = re.compile(r"https?://(?:[^/?#]*@)?(?:www\.)?(\[[\da-f:]+\]|[^/?#:\s]+)", re.IGNORECASE)
_SERVICE_NAME = re.compile(r"(?:^|\.| - )(?:google|bing)(?:\b|news)", re.IGNORECASE)
_MOST_WRAPPINGS = 4


def host_of(link: str) -> str:
    """Without "www.". Nothing for what is no web address."""
    return found[1].lower() if (found := _HOST.match(link)) else ""


def unwrapped(link: str) -> str:
    """The link that a redirect leads to, where the redirect itself holds it."""
    for _ in range(_MOST_WRAPPINGS):
        if not (found := _REDIRECT.match(link)) or not (group := found.lastindex):
            break
        inner = unquote(found[group]) if group <= len(_ESCAPED) else _from_base64(found[group])
        if not host_of(inner):
            break
        link = inner
    return link


def link_and_publisher(link: str, source: str, title: str) -> tuple[str, str]:
    """The publisher is the one that is named, unless that is only the service. Else it is the link's host."""
    if source.startswith("http") and host_of(source):  # a column of sources often holds links
        link, source = link or source, host_of(unwrapped(source))
    if not (("?" in link or "google" in link or "yahoo" in link) and _REDIRECT.match(link)):  # `in` is quicker
        return link, source or host_of(link)
    link = unwrapped(link)
    if source and not _SERVICE_NAME.search(source):
        return link, source
    if host_of(link) == "news.google.com":  # its newer links hide the address, but its titles end in the publisher
        return link, title.rpartition(" - ")[2].strip() if " - " in title else source or host_of(link)
    return link, host_of(link)


def _from_base64(code: str) -> str:
    with suppress(ValueError):
        data = urlsafe_b64decode(code + "==")
        # Google's is a protocol buffer, in which the link follows its length, in one byte or two.
        if field := re.match(rb"\x08.\x22([\x80-\xff]?[\x00-\x7f])", data, re.DOTALL):
            length = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(field[1]))
            data = data[field.end() :][:length]
        return data.decode()
    return ""
