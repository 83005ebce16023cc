"""Polls a feed. New items go to the inbox together with the feed's cursor, before anything is decided."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from msgspec import structs

from firststory.core.errors import StoreError
from firststory.files import Feed
from firststory.monitor.feeds import addresses, discovery, gaps, items, listings, offers
from firststory.monitor.feeds.articles import Articles
from firststory.monitor.feeds.fetcher import Failed, Fetched, Fetcher
from firststory.monitor.feeds.health import Polled, feed_record
from firststory.monitor.ingest import identity
from firststory.monitor.ingest.calendar import DAY, back_off, time_on_arrival
from firststory.monitor.ingest.identity import Arrival
from firststory.store import feeds, inbox, ingest
from firststory.store.database import Database, as_json
from firststory.store.feeds import FeedRow, Missed

LONGEST_TTL, LONGEST_BACK_OFF, AFTER_GONE = 2 * 3600.0, 6 * 3600.0, 7 * DAY


class Update(NamedTuple):
    """What a feed answered, ready to be stored."""

    fetched: Fetched
    time: float
    cursor: dict[str, Any]
    unseen: list[Arrival]
    turned_over: bool = False
    title: str = ""
    note: str = ""
    found: str = ""
    """The feed's address, if the user gave that of its site."""


class Poller:
    def __init__(self, db: Database, clock: Callable[[], float], every: float, fetcher: Fetcher) -> None:
        self._db, self._clock, self._every, self._fetcher = db, clock, every, fetcher
        self._articles = Articles(db, clock, fetcher)

    def start(self, feed: FeedRow) -> Future[Update | Failed]:
        """Fetch and read a feed in the background. Give the result to `store`."""
        return self._fetcher.submit(self._poll(feed))

    def store(self, feed: FeedRow, answer: Update | Failed) -> Polled | None:
        """Nothing if the feed was removed meanwhile, or was given another address."""
        with self._db.writing():
            if not (current := feeds.get(self._db, feed.id)) or current.url != feed.url:
                return None
            feed = feed._replace(title=current.title)
            outcome = self._store_failure(feed, answer) if isinstance(answer, Failed) else self._store(feed, answer)
            row = feeds.get(self._db, feed.id)
        return Polled(feed_record(row or feed, self._clock(), self._db.zone()), *outcome)

    async def _poll(self, feed: FeedRow, *, is_found: bool = False) -> Update | Failed:
        fetcher, conditions = self._fetcher, _conditions(feed)
        answer = await fetcher.fetch(_address(feed), typed=feed.url, headers=conditions, low_priority=feed.failures > 0)
        if isinstance(answer, Failed):
            return answer
        if answer.body is None:
            if not conditions:
                return Failed("HTTP 304 Not Modified, to a request that asked for it all")
            return Update(answer, self._clock(), {"etag": answer.headers.get("etag", feed.etag), "ttl": feed.ttl}, [])
        try:
            update = await fetcher.compute(self._read, feed, answer, answer.body)
            if isinstance(update, Failed) and not is_found and discovery.is_page(answer):
                return await self._poll_page(feed, answer)
            if isinstance(update, Update) and feed.full_text and update.unseen:
                unseen, note = await self._articles.with_full_text(update.unseen, feed.url)
                return update._replace(unseen=unseen, note=note)
        except StoreError as error:
            return Failed(f"the store could not be used ({error.__cause__ or type(error).__name__})")
        except Exception as error:  # whatever one feed's items do, the other feeds must go on
            return Failed(f"its items could not be read ({type(error).__name__})")
        return update

    async def _poll_page(self, feed: FeedRow, page: Fetched) -> Update | Failed:
        """A site's address gives way to its only feed. A feed that once worked is never swapped for another."""
        found = await discovery.feeds_of(self._fetcher, page, feed.url, only_declared=feed.succeeded is not None)
        if not found and feed.succeeded is not None:
            return Failed("it is now a web page, and not a feed")
        if len(found) != 1:
            return Failed(f"it is {offers.several(found) if found else offers.NO_FEED}")
        if feed.succeeded is not None:
            return Failed(f"it is a web page, whose feed is {addresses.shown(found[0].url)}")
        update = await self._poll(feed._replace(url=found[0].url, moved=""), is_found=True)
        return update if isinstance(update, Failed) else update._replace(found=found[0].url)

    def _read(self, feed: FeedRow, fetched: Fetched, body: bytes) -> Update | Failed:
        before, now = listings.last_listing(self._db, feed.id), self._clock()
        read = items.read(body, fetched.url, fetched.headers.get("content-type", ""), before or ())
        if isinstance(read, Failed):
            return read
        document, stories, listing = read
        newest = items.newest_date(listing, now)
        unseen = self._unseen(feed, items.arrivals_of(feed, stories, newest, now)) if stories else []
        cursor = _cursor(feed, document, fetched, newest)
        # A feed that is empty for a moment says nothing about what it will show next.
        if before is None or (listing and listing != before):
            cursor["listing"] = as_json(listing)
        if before is None:
            turned_over = len(unseen) == len(listing) > 1
        else:
            turned_over = bool(unseen) and gaps.has_turned_over(before, listing)
        return Update(fetched._replace(body=b""), now, cursor, unseen, turned_over, document.title[:300])

    def _unseen(self, feed: FeedRow, arrivals: list[Arrival]) -> list[Arrival]:
        keys, unseen = list(map(identity.keys_of, arrivals)), []
        with self._db.reading():
            known, waiting = ingest.known(self._db, identity.all_keys(keys)), inbox.versions(self._db, feed.id)
        for arrival, own in zip(arrivals, keys, strict=True):
            earlier = identity.unchanged(arrival, own, known)
            is_unseen = earlier is None or (earlier.version is not None and arrival.feed not in earlier.feeds)
            if is_unseen and own.version not in waiting:
                unseen.append(structs.replace(arrival, version=own.version))
        return unseen

    def _store_failure(self, feed: FeedRow, failed: Failed) -> tuple[str, int, str]:
        now, failures = self._clock(), feed.failures + 1
        wait = back_off(self._every, LONGEST_BACK_OFF, failures)
        due = now + max(wait, self._every, failed.retry_after, AFTER_GONE * (failed.status == 410))
        state = {"failures": failures, "error": failed.error, "not_before": now + failed.retry_after}
        feeds.update(self._db, feed.id, tried=now, due=due, **state)
        return "failed", 0, failed.error

    def _store(self, feed: FeedRow, update: Update) -> tuple[str, int, str]:
        db, now, fetched = self._db, update.time, update.fetched
        if update.found:
            if (other := feeds.with_url(db, update.found)) and other.id != feed.id:
                return self._store_failure(feed, Failed(f"it is a web page, whose feed you have as feed {other.id}"))
            feed = feed._replace(url=update.found)
        due = now + max(self._every, min(max(update.cursor["ttl"], fetched.fresh_for), LONGEST_TTL))
        moved = "" if fetched.moved == addresses.without_login(feed.url) else fetched.moved
        inbox.add(db, feed.id, [(time_on_arrival(one, now), one.version, as_json(one)) for one in update.unseen])
        state = {"failures": 0, "error": "", "not_before": 0, "moved": moved, "url": feed.url}
        state["title"] = feed.title or update.title
        feeds.update(db, feed.id, tried=now, succeeded=now, due=due, **state, **update.cursor)
        feeds.remove_gaps_around(db, feed.id, gaps.POLLING_STOPPED, now)  # left by a clock that jumped ahead
        if feed.succeeded is not None and (cause := gaps.cause_of_gap(feed, now, self._every, update.turned_over)):
            feeds.add_gap(db, Missed(feed.id, feed.succeeded, now, cause))
        return "unchanged" if fetched.body is None else "fetched", len(update.unseen), update.note


def _address(feed: FeedRow) -> str:
    """While a feed that has moved is failing, its old address gets every other try, in case it has moved back."""
    return feed.moved if feed.moved and feed.failures % 2 == 0 else feed.url


def _conditions(feed: FeedRow) -> dict[str, str]:
    headers = {"If-None-Match": feed.etag, "If-Modified-Since": feed.modified}
    return {name: value for name, value in headers.items() if value and value.isascii() and value.isprintable()}


def _cursor(feed: FeedRow, document: Feed, fetched: Fetched, newest: float | None) -> dict[str, Any]:
    return {
        "etag": fetched.headers.get("etag", ""),
        "modified": fetched.headers.get("last-modified", ""),
        "ttl": document.ttl.total_seconds() if document.ttl else 0.0,
        "link": document.link,
        "newest": max(filter(None, [feed.newest, newest]), default=None),
    }
