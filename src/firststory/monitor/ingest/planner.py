"""Decides whether each story of a batch is new to the store, revised or repeated. It only reads the store."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from firststory.monitor.ingest import identity
from firststory.monitor.ingest.calendar import Calendar, Run, StreamTime
from firststory.monitor.ingest.identity import Arrival, Keys
from firststory.store import ingest, stories
from firststory.store.database import Database
from firststory.store.ingest import Known

STORED, REVISED, REPEATED, FORGOTTEN = "stored", "revised", "repeated", "forgotten"


class NewStory(NamedTuple):
    at: int
    """Its index in the batch."""
    number: int
    when: StreamTime


class FeedLink(NamedTuple):
    """A story, and a feed that had not carried it before."""

    story: int
    feed: int
    first: bool
    """The story is new to the store too."""
    backlog: bool


@dataclass
class Plan:
    calendar: Calendar
    run: Run
    outcomes: list[tuple[str, int]] = field(default_factory=list)
    """Each story's outcome, and its number in the store."""
    new_stories: list[NewStory] = field(default_factory=list)
    revised: list[NewStory] = field(default_factory=list)
    keys: list[tuple[int, int]] = field(default_factory=list)
    feed_links: list[FeedLink] = field(default_factory=list)


def make_plan(
    db: Database,
    arrivals: Sequence[Arrival],
    keys: Sequence[Keys],
    run: Run,
    now: float,
    known: dict[int, list[Known]] | None = None,
) -> Plan:
    """`known` has the stored stories by key, if they have been looked up already."""
    with db.reading():
        known, last = known or ingest.known(db, identity.all_keys(keys)), stories.cursor(db)
        plan = Plan(Calendar(**db.setting("calendar", {})), run)
    current: dict[int, Known] = {}  # one record for a story that several keys lead to
    for at, (arrival, own) in enumerate(zip(arrivals, keys, strict=True)):
        story, (earlier, new_keys) = arrival.story, _recognised(arrival, own, known)
        if earlier is None:
            when, plan.run = plan.calendar.place(arrival, plan.run, now)
            last, outcome = last + 1, STORED
            plan.new_stories.append(NewStory(at, last, when))
            earlier = Known(last, own.version, *when, arrival.claimed, story.url, story.title, story.text, [])
        elif earlier.version is None:
            plan.outcomes.append((FORGOTTEN, earlier.number))
            continue
        else:
            # An undated story follows the one before it, also when a resumed run skips that one.
            plan.run = plan.run._replace(previous=StreamTime(earlier.time, earlier.lane))
            earlier, outcome = current.get(earlier.number, earlier), REPEATED
            if new_keys and _is_an_edit(arrival, earlier):
                earlier = earlier._replace(title=story.title, text=story.text, url=story.url or earlier.url)
                outcome = REVISED
                plan.revised.append(NewStory(at, earlier.number, StreamTime(earlier.time, earlier.lane)))
        if arrival.feed is not None and arrival.feed not in earlier.feeds:
            earlier.feeds.append(arrival.feed)
            plan.feed_links.append(FeedLink(earlier.number, arrival.feed, outcome == STORED, arrival.backlog))
        current[earlier.number] = earlier
        for key in new_keys:
            known.setdefault(key, []).append(earlier)
            plan.keys.append((key, earlier.number))
        plan.outcomes.append((outcome, earlier.number))
    return plan


def _recognised(arrival: Arrival, keys: Keys, known: dict[int, list[Known]]) -> tuple[Known | None, set[int]]:
    """The stored story that this is, if any, and the keys to store for it. There are none if nothing has changed."""
    if not known.keys().isdisjoint(keys):
        if earlier := identity.unchanged(arrival, keys, known):
            return earlier, set()
        if earlier := identity.changed(arrival, keys, known):
            return earlier, {keys.version, *identity.keys_to_store(arrival, keys)}
    return None, identity.keys_to_store(arrival, keys)


def _is_an_edit(arrival: Arrival, earlier: Known) -> bool:
    # Another feed's summary of the same article is no edit by its publisher.
    if arrival.feed is not None and earlier.feeds and arrival.feed not in earlier.feeds:
        return False
    return arrival.story.title != earlier.title or arrival.story.text not in ("", earlier.text)
