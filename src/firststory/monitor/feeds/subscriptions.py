"""Adding, changing and removing feeds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from firststory.core.errors import Command, NotFoundError, OptionError, Remedy
from firststory.core.records import Records
from firststory.core.wording import joined, shortened
from firststory.monitor.feeds import addresses, offers, opml, starter
from firststory.monitor.feeds.health import feed_record
from firststory.monitor.feeds.offers import ChoiceError, Offer
from firststory.monitor.queries.references import each
from firststory.store import feeds
from firststory.store.database import Database
from firststory.store.feeds import FeedRow
from firststory.store.records import Feed, Plain

EVERY, DEADLINE = 900.0, 20.0
"""The seconds between two polls of a feed, and those that one request may take in all."""


@dataclass(frozen=True, slots=True)
class Subscribed(Plain):
    """What became of one entry of an OPML file or of the starter list."""

    url: str
    outcome: str
    """added, known or refused."""
    feed: Feed | None = None
    error: str = ""
    title: str = ""
    """As the list has it."""

    @property
    def refusal(self) -> str:
        """Which entry was refused, and why."""
        name = joined(self.title, "" if self.url in self.error else self.url, by=", ")
        return f"Refused {shortened(name, 200) or 'a feed'}: {self.error}"


class Feeds:
    """`monitor.feeds`. A feed is named by its id or its address."""

    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self._db, self._clock = db, clock

    def all(self, search: str = "") -> Records[Feed]:
        """With `search`, those that have each of its words in their title, address, tags or health."""
        zone, words = self._db.zone(), search.lower().split()
        listed = (feed_record(row, self._clock(), zone) for row in feeds.subscribed(self._db))
        return Records(feed for feed in listed if all(word in searched_text(feed) for word in words))

    def get(self, feed: int | str) -> Feed:
        return feed_record(self._row(feed), self._clock(), self._db.zone())

    def find(self, url: str) -> Records[Offer]:
        """Fetch an address, and list the feeds that its web page offers. A feed's address gives that feed."""
        from firststory.monitor.feeds import discovery

        if not isinstance(found := discovery.find(url := addresses.feed_url(url)), list):
            raise OptionError(f"{addresses.shown(url)[:200]} could not be read: {found.error}.")
        return Records(offers.shown(found))

    def add(
        self, url: str, *, title: str = "", tags: Iterable[str] | str = (), full_text: bool = False, look: bool = False
    ) -> Feed:
        """Subscribe to a feed, from the next poll on. Adding it again updates its title, tags and `full_text`.

        Args:
            url: The address of an RSS, Atom or JSON feed, or of a web page that offers one.
            title: A name for it, in place of its own.
            tags: Labels to filter its stories by.
            full_text: Also fetch the article behind each new item.
            look: Look for a page's feed now, rather than at the first poll. A page with none is refused, and one with
                several raises `ChoiceError`. An address that does not answer is added, and `error` says why.
        """
        url, error = addresses.feed_url(url), ""
        if look and not feeds.with_url(self._db, url):
            url, error = _feed_at(url)
        with self._db.writing():
            added = self._subscribe(opml.Entry(url, title, each(tags)), full_text)[0]
        return replace(added, error=error or added.error)

    def change(
        self,
        feed: int | str,
        *,
        url: str | None = None,
        user: str | None = None,
        password: str | None = None,
        title: str | None = None,
        tags: Iterable[str] | str | None = None,
        full_text: bool | None = None,
        paused: bool | None = None,
    ) -> Feed:
        """Change what is given. The feed keeps its id and its stories.

        Args:
            feed: Its id or its address.
            url: Its new address. On the same server, *** stands for the password or key that it has now.
            user: The user name that its server asks for.
            password: The password that goes with it. An empty user and password remove the login.
            title: A name for it. An empty one brings back its own at the next poll.
            tags: All its tags, which also apply to its earlier stories.
            full_text: Also fetch the article behind each new item.
            paused: A paused feed is not polled, and is not reported as failing.
        """
        with self._db.writing():
            row = self._row(feed)
            address = row.url if url is None else addresses.feed_url(addresses.with_secrets_of(row.url, url.strip()))
            changes = self._on_new_address(row, addresses.feed_url(addresses.with_login(address, user, password)))
            if title is not None:
                changes["title"] = " ".join(title.split())
                if not changes["title"]:  # so that the server sends the document again
                    changes |= {"etag": "", "modified": ""}
            if tags is not None:
                changes["tags"] = _tidy(each(tags))
            if full_text is not None:
                changes["full_text"] = full_text
            if paused is not None and paused != row.paused:
                changes |= {"paused": paused, "due": max(self._clock(), changes.get("not_before", row.not_before))}
            if changes:
                feeds.update(self._db, row.id, **changes)
            return self.get(row.id)

    def remove(self, feed: int | str) -> Feed:
        """Its stories stay. Its items that are still undecided, or were set aside, go."""
        with self._db.writing():
            removed = self.get(feed)
            feeds.remove(self._db, removed.id)
        return removed

    def import_opml(self, document: bytes | str | PathLike[str]) -> Records[Subscribed]:
        """Add the feeds of an OPML document or file, with their folders as tags."""
        if isinstance(document, bytes):
            entries = opml.read(document, "the file")
        else:
            with Path(document).open("rb") as file:
                entries = opml.read(file.read(opml.MOST_BYTES + 1), str(document))
        return self._subscribe_all(entries)

    def starter_list(self) -> Records[starter.Starter]:
        """Well-known public feeds, by language and subject. Listing them fetches nothing."""
        return Records(starter.read())

    def add_starters(self, groups: Iterable[str] | str) -> Records[Subscribed]:
        """Add groups of the starter list, such as "en/world", or "de" for all in German. Subjects become tags."""
        return self._subscribe_all(
            [opml.Entry(one.url, one.title, [one.subject]) for one in starter.chosen(each(groups))]
        )

    def export_opml(self, *, secrets: bool = False) -> str:
        """Passwords and keys in addresses are hidden unless `secrets` is set."""
        return opml.write(
            opml.Entry(row.url if secrets else addresses.shown(row.url), row.title, row.tags, row.link)
            for row in feeds.subscribed(self._db)
        )

    def _row(self, feed: int | str) -> FeedRow:
        for row in feeds.subscribed(self._db):
            if str(feed).strip() in (str(row.id), row.url, row.url.removeprefix("https://"), addresses.shown(row.url)):
                return row
        raise NotFoundError(
            f"there is no feed {addresses.shown(str(feed))}.", Remedy("See which there are", Command.LIST_FEEDS)
        )

    def _on_new_address(self, row: FeedRow, url: str) -> dict[str, Any]:
        """The columns to set, so that it is tried at once and without what was learned at the old address."""
        if url == row.url:
            return {}
        if (other := feeds.with_url(self._db, url)) and other.id != row.id:
            raise OptionError(f"feed {other.id} already has the address {addresses.shown(url)}. Keep one of the two.")
        wait = row.not_before if addresses.same_server(row.url, url) else 0.0
        columns = {"url": url, "moved": "", "etag": "", "modified": "", "failures": 0, "error": "", "tried": None}
        if addresses.without_login(url) != addresses.without_login(row.url):
            columns |= {"succeeded": None, "newest": None, "listing": ""}  # what it has now is a backlog
        return columns | {"not_before": wait, "due": max(wait, self._clock())}

    def _subscribe_all(self, entries: Sequence[opml.Entry]) -> Records[Subscribed]:
        report: Records[Subscribed] = Records()
        with self._db.writing():
            exported = {addresses.shown(row.url): row.url for row in feeds.subscribed(self._db)}
            for entry in entries:
                try:
                    if entry.error:
                        raise OptionError(entry.error)
                    url = exported.get(entry.url) or addresses.feed_url(entry.url)
                    feed, added = self._subscribe(entry._replace(url=url), False)
                    report.append(Subscribed(feed.url, "added" if added else "known", feed, title=entry.title))
                except OptionError as error:
                    report.append(Subscribed(addresses.shown(entry.url), "refused", None, error.message, entry.title))
        return report

    def _subscribe(self, entry: opml.Entry, full_text: bool) -> tuple[Feed, bool]:
        known = feeds.with_url(self._db, entry.url)
        row = known or feeds.add(self._db, entry.url, self._clock())
        title = " ".join(entry.title.split()) or row.title
        row = row._replace(title=title, tags=_tidy([*row.tags, *entry.tags]), full_text=full_text or row.full_text)
        feeds.update(self._db, row.id, title=row.title, tags=row.tags, full_text=row.full_text)
        return feed_record(row, self._clock(), self._db.zone()), known is None


def _feed_at(url: str) -> tuple[str, str]:
    """The address to subscribe to, and why it could not be read, if so."""
    if addresses.is_named_like_a_feed(url) and not addresses.is_named_like_a_page(url):
        return url, ""  # should it be a page after all, the first poll finds that out
    from firststory.monitor.feeds import discovery

    if not isinstance(found := discovery.find(url), list):
        return url, found.error
    if not found:
        raise OptionError(f"{addresses.shown(url)[:200]} is {offers.NO_FEED}.")
    if len(found) > 1:
        raise ChoiceError(url, found)
    return found[0].url, ""


def _tidy(tags: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(tag.split()) for tag in tags if tag.strip()))


def searched_text(feed: Feed) -> str:
    return " ".join([feed.title, feed.url, *feed.tags, feed.health]).lower()
