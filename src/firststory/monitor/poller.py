"""One round of polling. New items go to the inbox together with the feed's cursor, before anything is decided."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from msgspec import structs

from firststory.errors import MissingExtraError, import_extra
from firststory.monitor import addresses, identity, items
from firststory.monitor.feeds import Polled, feed_record
from firststory.monitor.fetching import Failed, Fetched, Fetcher
from firststory.monitor.gaps import cause_of_gap
from firststory.monitor.identity import Arrival
from firststory.monitor.timing import DAY, time_on_arrival
from firststory.reading import Feed
from firststory.reading.limits import STORY_CHARACTERS
from firststory.store import feeds, intake
from firststory.store.database import Database, as_json
from firststory.store.feeds import FeedRow, Missed

LONGEST_TTL, LONGEST_BACK_OFF, AFTER_GONE = 2 * 3600.0, 6 * 3600.0, 7 * DAY
MOST_ARTICLES = 30
_FULL_FEED = 10

K = TypeVar("K")


class _Outcome(NamedTuple):
    outcome: str
    items: int
    error: str


def back_off(every: float, failures: int) -> float:
    return float(max(min(every * 2 ** min(failures - 1, 20), LONGEST_BACK_OFF), every))


class Round:
    def __init__(self, db: Database, clock: Callable[[], float], stopped: Callable[[], bool], every: float) -> None:
        self._db, self._clock, self._stopped, self._every = db, clock, stopped, every

    def poll(self, chosen: Sequence[FeedRow], deadline: float) -> list[Polled]:
        results = []
        with Fetcher(deadline) as fetcher:
            asked = {fetcher.fetch(_address(feed), typed=feed.url, headers=_conditions(feed)): feed for feed in chosen}
            for feed, answer in self._answers(asked):
                taken = answer if isinstance(answer, Failed) else self._take(feed, answer, fetcher)
                outcome = self._fail(feed, taken) if isinstance(taken, Failed) else taken
                if row := feeds.get(self._db, feed.id):  # unless it was removed meanwhile
                    results.append(Polled(feed_record(row, self._clock()), *outcome))
        return sorted(results, key=lambda result: result.feed.id)

    def _answers(self, asked: dict[Future[Fetched | Failed], K]) -> Iterator[tuple[K, Fetched | Failed]]:
        while asked and not self._stopped():
            for future in wait(asked, 0.2, FIRST_COMPLETED).done:
                if not self._stopped():
                    yield asked.pop(future), future.result()

    def _fail(self, feed: FeedRow, failed: Failed) -> _Outcome:
        now, failures = self._clock(), feed.failures + 1
        due = now + max(back_off(self._every, failures), failed.retry_after, AFTER_GONE if failed.gone else 0)
        with self._db.writing():
            state = {"failures": failures, "error": failed.error, "not_before": now + failed.retry_after}
            feeds.update(self._db, feed.id, tried=now, due=due, **state)
        return _Outcome("failed", 0, failed.error)

    def _take(self, feed: FeedRow, fetched: Fetched, fetcher: Fetcher) -> _Outcome | Failed:
        now, note, turned_over = self._clock(), "", False
        unseen: list[Arrival] = []
        if fetched.body is None:
            if not _conditions(feed):
                return Failed("HTTP 304 Not Modified, to a request that asked for it all")
            state: dict[str, Any] = {"etag": fetched.headers.get("etag", feed.etag), "ttl": feed.ttl}
        else:
            document = items.parse(fetched.body, fetched.url, fetched.headers.get("content-type", ""))
            if isinstance(document, Failed):
                return document
            unseen, turned_over = self._unseen(items.arrivals_of(feed, document.stories, now))
            state = _cursor(feed, document, fetched, now)
            if feed.full_text and unseen:
                unseen, note = self._with_articles(feed, unseen, fetcher)
        due = now + max(self._every, min(max(state["ttl"], fetched.fresh_for), LONGEST_TTL))
        moved = "" if fetched.moved == addresses.without_login(feed.url) else fetched.moved
        with self._db.writing():
            if feeds.get(self._db, feed.id):
                feeds.add_to_inbox(self._db, [(time_on_arrival(arrival, now), as_json(arrival)) for arrival in unseen])
                feeds.update(
                    self._db, feed.id, tried=now, succeeded=now, failures=0, error="", due=due, moved=moved, **state
                )
                if feed.succeeded is not None and (cause := cause_of_gap(feed, now, self._every, turned_over)):
                    feeds.add_gap(self._db, Missed(feed.id, feed.succeeded, now, cause))
        return _Outcome("unchanged" if fetched.body is None else "fetched", len(unseen), note)

    def _unseen(self, arrivals: list[Arrival]) -> tuple[list[Arrival], bool]:
        """Also whether none of a full feed was there at the last poll, so that items may have come and gone."""
        keys = list(map(identity.keys_of, arrivals))
        known, unseen = intake.known(self._db, identity.all_keys(keys)), []
        for arrival, own in zip(arrivals, keys, strict=True):
            earlier = identity.unchanged(arrival, own, known)
            if earlier is None or (earlier.version is not None and arrival.feed not in earlier.feeds):
                unseen.append(structs.replace(arrival, version=own.version))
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
                continue
            story, text = unseen[at].story, trafilatura.extract(answer.body, include_comments=False) or ""
            if len(text) > len(story.text):
                unseen[at] = structs.replace(unseen[at], story=replace(story, text=text[:STORY_CHARACTERS]))
        return unseen, f"no full text for {len(errors)} of its items: {errors[0]}" if errors else ""


def _address(feed: FeedRow) -> str:
    """While a feed that has moved is failing, its old address gets every other try, in case it has moved back."""
    return feed.moved if feed.moved and feed.failures % 2 == 0 else feed.url


def _conditions(feed: FeedRow) -> dict[str, str]:
    headers = {"If-None-Match": feed.etag, "If-Modified-Since": feed.modified}
    return {name: value for name, value in headers.items() if value and value.isascii() and value.isprintable()}


def _cursor(feed: FeedRow, document: Feed, fetched: Fetched, now: float) -> dict[str, Any]:
    return {
        "etag": fetched.headers.get("etag", ""),
        "modified": fetched.headers.get("last-modified", ""),
        "ttl": document.ttl.total_seconds() if document.ttl else 0.0,
        "title": feed.title or document.title[:300],
        "link": document.link,
        "newest": max(filter(None, [feed.newest, items.newest_date(document.stories, now)]), default=None),
    }
