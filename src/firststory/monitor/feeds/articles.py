"""Fetches the articles behind a feed's items, as far as their hosts allow it."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from msgspec import structs
from protego import Protego

from firststory.core.story import Story
from firststory.monitor.feeds.fetcher import AGENT, Failed, Fetcher
from firststory.monitor.ingest.calendar import is_waiting
from firststory.monitor.ingest.identity import Arrival
from firststory.store import feeds
from firststory.store.database import Database

MOST_ARTICLES = 30
DEADLINES = 3
"""No further article of a feed is asked for after this many times the deadline of one request."""
PAUSE = 900.0
"""For a host that answers 429 and names no time."""
ROBOTS_KEPT = 3600.0
_ROBOTS_BYTES = 500 << 10  # as RFC 9309 asks


class Articles:
    def __init__(self, db: Database, clock: Callable[[], float], fetcher: Fetcher) -> None:
        self._db, self._clock, self._fetcher = db, clock, fetcher
        self._robots: dict[str, tuple[float, Protego]] = {}

    async def with_full_text(self, arrivals: Sequence[Arrival], typed: str) -> tuple[list[Arrival], str]:
        """The items with their articles, and a note of any failures. An item that fails keeps the feed's text."""
        completed, errors = list(arrivals), []
        end = time.monotonic() + DEADLINES * self._fetcher.deadline
        unreadable: dict[str, str] = {}
        linked = [at for at, arrival in enumerate(arrivals) if arrival.story.url and not arrival.shared_url]
        for at in reversed(linked[-MOST_ARTICLES:]):  # one by one, so that a host's first 429 stops the rest
            story = arrivals[at].story
            if time.monotonic() > end:
                errors.append("the articles took too long")
            elif isinstance(page := await self._page(story.url, typed, unreadable), Failed):
                errors.append(page.error)
            elif isinstance(text := await self._fetcher.compute(_article_text, page, story), Failed):
                errors.append(text.error)
            else:
                completed[at] = structs.replace(arrivals[at], story=replace(story, text=text))
        return completed, f"no full text for {len(errors)} of its items: {errors[0]}" if errors else ""

    async def _page(self, url: str, typed: str, unreadable: dict[str, str]) -> bytes | Failed:
        """`unreadable` has the error of each robots.txt that could not be fetched in this poll."""

        async def refusal(target: str) -> str:
            robots_url = urljoin(target, "/robots.txt")
            if robots_url in unreadable:
                return unreadable[robots_url]
            if paused := await self._pause(target):
                return paused
            if isinstance(robots := await self._rules(robots_url, typed), Failed):
                return unreadable.setdefault(robots_url, robots.error)
            return "" if robots.can_fetch(target, AGENT) else "robots.txt forbids it"

        answer = await self._fetcher.fetch(url, typed=typed, low_priority=True, refusal=refusal)
        if isinstance(answer, Failed):
            await self._note_pause(answer)
            return answer
        return answer.body or b""

    async def _rules(self, url: str, typed: str) -> Protego | Failed:
        now = time.monotonic()
        self._robots = {known: kept for known, kept in self._robots.items() if now < kept[0] + ROBOTS_KEPT}
        if url in self._robots:
            return self._robots[url][1]
        answer = await self._fetcher.fetch(url, typed=typed, low_priority=True)
        # By RFC 9309, a missing file allows everything, and one that cannot be reached allows nothing.
        if isinstance(answer, Failed) and (answer.status == 429 or not 400 <= answer.status < 500):
            await self._note_pause(answer)
            return Failed(f"robots.txt could not be read: {answer.error}")
        body = b"" if isinstance(answer, Failed) else answer.body or b""
        robots = await self._fetcher.compute(Protego.parse, body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
        self._robots[url] = now, robots
        return robots

    async def _pause(self, url: str) -> str:
        pause = await self._fetcher.compute(feeds.pause_of, self._db, urlsplit(url).netloc.lower())
        return "their host asked to be left alone for now" if pause and is_waiting(*pause, self._clock()) else ""

    async def _note_pause(self, failed: Failed) -> None:
        if seconds := failed.retry_after or PAUSE * (failed.status == 429):
            now = self._clock()
            await asyncio.to_thread(feeds.pause, self._db, urlsplit(failed.url).netloc.lower(), now, now + seconds)


def _article_text(page: bytes, story: Story) -> str | Failed:
    # Imported here, on a worker thread, because loading numba and trafilatura would stall every open request.
    from firststory.monitor.feeds.article_text import article_text

    return article_text(page, story)
