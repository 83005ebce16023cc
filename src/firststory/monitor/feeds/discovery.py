"""Finds the feeds of a web page. Each is fetched before it is offered, under the rules for any link."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urldefrag, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from firststory.core.wording import one_line, shortened
from firststory.files import Feed
from firststory.monitor.feeds import addresses, items
from firststory.monitor.feeds.fetcher import Failed, Fetched, Fetcher
from firststory.monitor.feeds.offers import Offer

DEADLINE = 8.0
"""The seconds that one request may take while a person waits."""
MOST_LINKS = 24
USUAL_PATHS = ("/feed", "/rss", "/rss.xml", "/feed.xml", "/atom.xml", "/index.xml")
_PAGE_BYTES = 2 << 20
_DECLARED = ", ".join(
    f'link[rel~=alternate i][type^="application/{kind}" i]' for kind in ("rss+xml", "atom+xml", "rdf+xml", "feed+json")
)
_PAGE_START = re.compile(rb"\W*(<\?xml[^>]*>\s*)?<(!doctype html|html)", re.IGNORECASE)
_FEED_START = re.compile(rb"<(rss|feed|rdf:RDF)[\s>]")
_COMMENTS = re.compile(r"/comments/(feed|default)|feed=comments")


def find(url: str) -> list[Offer] | Failed:
    """The feed at an address, or else the feeds of the web page that is there."""
    with Fetcher(DEADLINE) as fetcher:
        return fetcher.submit(_find(fetcher, url)).result()


def is_page(fetched: Fetched) -> bool:
    """For what could not be read as a feed. Many servers call a feed HTML, so its start counts for more."""
    start = (fetched.body or b"")[:2000]
    is_called_html = "html" in fetched.headers.get("content-type", "") and start.lstrip().startswith(b"<")
    return bool(_PAGE_START.match(start)) or (is_called_html and not _FEED_START.search(start))


async def feeds_of(fetcher: Fetcher, page: Fetched, typed: str, *, only_declared: bool = False) -> list[Offer]:
    """Those that it declares, else those that it links to, else those at the site's usual paths."""
    tried = {page.url}
    for links in (await fetcher.compute(_candidates, page))[: 1 if only_declared else None]:
        untried = [url for url in links if url not in tried][:MOST_LINKS]
        tried.update(untried)
        documents = await asyncio.gather(*(_feed_at(fetcher, url, typed) for url in untried))
        offers: dict[object, Offer] = {}
        for url, feed in zip(untried, documents, strict=True):
            if feed:  # the same stories as RSS and as Atom are one feed
                stories = frozenset(story.url or story.title for story in feed.stories)
                offers.setdefault(stories or url, _offer(addresses.with_login_of(typed, url), feed, links[url]))
        if offers:
            return list(offers.values())
    return []


async def _find(fetcher: Fetcher, url: str) -> list[Offer] | Failed:
    if isinstance(answer := await fetcher.fetch(url, typed=url), Failed):
        return answer
    if not isinstance(feed := await fetcher.compute(_parsed, answer), Failed):
        return [_offer(url, feed)]
    return await feeds_of(fetcher, answer, url) if is_page(answer) else feed


async def _feed_at(fetcher: Fetcher, url: str, typed: str) -> Feed | None:
    answer = await fetcher.fetch(url, typed=typed)
    feed = answer if isinstance(answer, Failed) else await fetcher.compute(_parsed, answer)
    return None if isinstance(feed, Failed) else feed


def _parsed(fetched: Fetched) -> Feed | Failed:
    return items.parse(fetched.body or b"", fetched.url, fetched.headers.get("content-type", ""))


def _offer(url: str, feed: Feed, label: str = "") -> Offer:
    headline = feed.stories[0].headline if feed.stories else ""
    return Offer(url, shortened(feed.title or label, 300), len(feed.stories), shortened(headline))


def _candidates(page: Fetched) -> list[dict[str, str]]:
    """Groups of addresses with their labels, the likeliest group first."""
    tree = LexborHTMLParser((page.body or b"")[:_PAGE_BYTES].decode(errors="replace"))
    base = page.url.partition("?")[0]  # its query may hold a key, which must reach no other address
    if element := tree.css_first("base[href]"):
        with suppress(ValueError):
            base = urljoin(base, element.attributes["href"])
    linked = {url: label for url, label in _links(tree.css("a"), base).items() if _may_be_a_feed(url)}
    return [_links(tree.css(_DECLARED), base), linked, {urljoin(page.url, path): "" for path in USUAL_PATHS}]


def _links(elements: Iterable[LexborNode], base: str) -> dict[str, str]:
    links: dict[str, str] = {}
    for element in elements:
        with suppress(ValueError):
            href = (element.attributes.get("href") or "").strip()
            url = addresses.without_login(urldefrag(urljoin(base, re.sub("(?i)^feed:", "", href))).url)
            if href and addresses.is_web(url) and not _COMMENTS.search(url):
                links.setdefault(url, one_line(element.attributes.get("title") or element.text()))
    return links


def _may_be_a_feed(url: str) -> bool:
    return addresses.is_named_like_a_feed(url) or urlsplit(url).netloc.startswith(("feeds.", "rss."))
