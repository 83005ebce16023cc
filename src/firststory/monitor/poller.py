"""One round of polling. New items go to the inbox together with the feed's cursor, before anything is decided."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from typing import Any, TypeVar

import msgspec

from firststory.errors import FirstStoryError, MissingExtraError, import_extra
from firststory.monitor import identity
from firststory.monitor.feeds import OUTAGE, POLLING_STOPPED, TURNED_OVER, Polled, feed_record, late_after
from firststory.monitor.fetching import Failed, Fetched, Fetcher
from firststory.monitor.identity import Arrival
from firststory.monitor.timing import DAY, believable
from firststory.reading import Feed, parse_feed
from firststory.reading.limits import STORY_CHARACTERS
from firststory.store import feeds, intake
from firststory.store.database import Database, as_json
from firststory.store.feeds import FeedRow
from firststory.story import Story
from firststory.urls import canonical_url

LONGEST_TTL, LONGEST_BACK_OFF = 2 * 3600.0, 6 * 3600.0
STALE_DAYS = 7
"""An item that is so much older than the feed's newest has come back from its archive, and is no news."""
MOST_ARTICLES = 30
_FULL_FEED = 10

K = TypeVar("K")


def back_off(every: float, failures: int) -> float:
    return float(max(min(every * 2 ** min(failures - 1, 20), LONGEST_BACK_OFF), every))


class Round:
    def __init__(self, db: Database, clock: Callable[[], float], stopped: Callable[[], bool], every: float) -> None:
        self._db, self._clock, self._stopped, self._every = db, clock, stopped, every

    def poll(self, chosen: Sequence[FeedRow], deadline: float) -> list[Polled]:
        results = []
        with Fetcher(deadline) as fetcher:
            asked = {fetcher.fetch(feed.url, typed=feed.url, headers=_conditions(feed)): feed for feed in chosen}
            for feed, answer in self._answers(asked):
                outcome = answer if isinstance(answer, Failed) else self._take(feed, answer, fetcher)
                outcome = self._fail(feed, outcome) if isinstance(outcome, Failed) else outcome
                results += [Polled(feed_record(row, self._clock()), *outcome) for row in self._row(feed)]
        return sorted(results, key=lambda result: result.feed.id)

    def _row(self, feed: FeedRow) -> list[FeedRow]:
        """Nothing if it was removed in the meantime."""
        return feeds.subscribed(self._db, feed.id)

    def _answers(self, asked: dict[Future[Fetched | Failed], K]) -> Iterator[tuple[K, Fetched | Failed]]:
        while asked and not self._stopped():
            for future in wait(asked, 0.2, FIRST_COMPLETED).done:
                if not self._stopped():
                    yield asked.pop(future), future.result()

    def _fail(self, feed: FeedRow, failed: Failed) -> tuple[str, int, str]:
        now, failures = self._clock(), feed.failures + 1
        due = now + max(back_off(self._every, failures), failed.retry_after)
        with self._db.writing():
            state = {"failures": failures, "error": failed.error, "not_before": now + failed.retry_after}
            feeds.update(self._db, feed.id, tried=now, due=due, **state)
        return "failed", 0, failed.error

    def _take(self, feed: FeedRow, fetched: Fetched, fetcher: Fetcher) -> tuple[str, int, str] | Failed:
        now, note = self._clock(), ""
        state: dict[str, Any] = {"tried": now, "succeeded": now, "failures": 0, "error": ""}
        unseen: list[Arrival] = []
        turned_over = False
        if fetched.body is None and feed.succeeded is None:
            return Failed("HTTP 304 Not Modified, to a first request")
        if fetched.body is not None:
            if isinstance(document := _parse(fetched.body, fetched), Failed):
                return document
            unseen, turned_over = self._unseen(_arrivals(feed, document.stories, now))
            state |= _cursor(feed, document, fetched, unseen, now)
            if feed.full_text and unseen:
                unseen, note = self._with_articles(feed, unseen, fetcher)
        due = now + max(self._every, state.get("ttl", feed.ttl))
        with self._db.writing():
            if self._row(feed):
                feeds.add_to_inbox(self._db, [(believable(a.claimed, now) or now, as_json(a)) for a in unseen])
                feeds.update(self._db, feed.id, due=due, **state)
                if feed.succeeded is not None and (cause := _gap(feed, now, self._every, turned_over)):
                    feeds.add_gap(self._db, feed.id, feed.succeeded, now, cause)
        return "unchanged" if fetched.body is None else "fetched", len(unseen), note

    def _unseen(self, arrivals: list[Arrival]) -> tuple[list[Arrival], bool]:
        """Also whether none of a full feed was there at the last poll, so that items may have come and gone."""
        keys = list(map(identity.keys_of, arrivals))
        known, unseen = intake.known(self._db, identity.all_keys(keys)), []
        for arrival, own in zip(arrivals, keys, strict=True):
            earlier = identity.unchanged(own, known)
            if earlier is None or (earlier.version is not None and arrival.feed not in earlier.feeds):
                unseen.append(msgspec.structs.replace(arrival, version=own.version))
        return unseen, not known and len(arrivals) >= _FULL_FEED

    def _with_articles(self, feed: FeedRow, unseen: list[Arrival], fetcher: Fetcher) -> tuple[list[Arrival], str]:
        """An article that cannot be had leaves the feed's own text in place."""
        try:
            trafilatura = import_extra("trafilatura", "fulltext")
        except MissingExtraError as error:
            return unseen, str(error)
        linked = [at for at, arrival in enumerate(unseen) if arrival.story.url and not arrival.shared_url]
        asked = {fetcher.fetch(unseen[at].story.url, typed=feed.url): at for at in linked[-MOST_ARTICLES:]}
        errors = []
        for at, answer in self._answers(asked):
            if isinstance(answer, Failed):
                errors.append(answer.error)
            elif len(text := trafilatura.extract(answer.body, include_comments=False) or "") > len(
                unseen[at].story.text
            ):
                story = replace(unseen[at].story, text=text[:STORY_CHARACTERS])
                unseen[at] = msgspec.structs.replace(unseen[at], story=story)
        return unseen, f"no full text for {len(errors)} of its items: {errors[0]}" if errors else ""


def _conditions(feed: FeedRow) -> dict[str, str]:
    headers = {"If-None-Match": feed.etag, "If-Modified-Since": feed.modified}
    return {name: value for name, value in headers.items() if value and value.isascii() and value.isprintable()}


def _parse(body: bytes, fetched: Fetched) -> Feed | Failed:
    base = fetched.url.partition("?")[0]  # its query may hold a key, which must reach no link and no message
    try:
        return parse_feed(body, url=base, content_type=fetched.headers.get("content-type", ""))
    except FirstStoryError as error:
        return Failed(str(error).replace(base, "it", 1).rstrip("."))
    except Exception as error:  # whatever a stranger's document does to the parser, the other feeds must go on
        return Failed(f"it could not be parsed ({type(error).__name__})")


def _arrivals(feed: FeedRow, stories: Sequence[Story], now: float) -> list[Arrival]:
    """Oldest first, as far as the document's order tells."""
    ids = _shared((story.id, story) for story in stories)
    urls = _shared((canonical_url(story.url), story) for story in stories)
    arrivals = []
    for story in reversed(stories):
        arrival = Arrival(story, now, feed.id, False, story.id in ids, canonical_url(story.url) in urls)
        stale = (believable(arrival.claimed, now) or now) < (feed.newest or -1e11) - STALE_DAYS * DAY
        if story.title or story.text:
            arrivals.append(msgspec.structs.replace(arrival, backlog=feed.succeeded is None or stale))
    return arrivals


def _shared(marked: Iterable[tuple[K, Story]]) -> set[K]:
    """The ids or links that several different items of one document have."""
    headlines = defaultdict(set)
    for mark, story in marked:
        headlines[mark].add(story.headline)
    return {mark for mark, found in headlines.items() if mark and len(found) > 1}


def _cursor(feed: FeedRow, document: Feed, fetched: Fetched, unseen: list[Arrival], now: float) -> dict[str, Any]:
    times = [believable(arrival.claimed, now) for arrival in unseen]
    return {
        "etag": fetched.headers.get("etag", ""),
        "modified": fetched.headers.get("last-modified", ""),
        "ttl": min(document.ttl.total_seconds(), LONGEST_TTL) if document.ttl else 0.0,
        "title": feed.title or document.title[:300],
        "link": document.link,
        "newest": max(filter(None, [feed.newest, *times]), default=None),
    }


def _gap(feed: FeedRow, now: float, every: float, turned_over: bool) -> str:
    if feed.failures and (feed.failures > 1 or turned_over):
        return OUTAGE
    if now > late_after(feed, every):
        return POLLING_STOPPED
    return TURNED_OVER if turned_over else ""
