"""Follows: the tracker, with its topics kept in the store."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from firststory.errors import InputError, NotFoundError, OptionError
from firststory.monitor import alerting
from firststory.monitor.alerting import Rule
from firststory.store import events, stories, watches
from firststory.store.database import Database
from firststory.store.search import Selection
from firststory.story import Decision, Story

if TYPE_CHECKING:
    from firststory.analysis.evidence import Evidence
    from firststory.detection.tracking import Tracker

COUNTED_STORIES = 2000
"""A new tracker learns from this many of the latest stories which words are common."""
THRESHOLD = 0.5
"""The tracker's own leans to recall, and would raise alerts about unrelated stories every day."""
IN_THE_EVENT = "part of the followed event"


def as_stories(db: Database, numbers: Sequence[int]) -> list[Story]:
    return [stored.as_story() for stored in stories.get(db, numbers)]


def new_tracker(db: Database) -> "Tracker":
    from firststory.detection.tracking import Tracker

    tracker = Tracker(threshold=THRESHOLD)
    tracker.add_many(as_stories(db, stories.newest(db, Selection(), COUNTED_STORIES)[::-1]))
    return tracker


def teach(db: Database, tracker: "Tracker", rule: Rule, name: int) -> None:
    tracker.follow([*as_stories(db, rule.examples), *rule.texts], as_stories(db, rule.rejected), name=name)


def followed_events(db: Database, rule: Rule) -> list[int]:
    current = []
    for event in rule.events:
        with suppress(NotFoundError):  # forgotten since
            current.append(events.resolve(db, event))
    return current


class Follower:
    """Scores arriving stories against every follow. For one thread at a time."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._tracker: Tracker | None = None
        self._stored: dict[int, bytes] = {}

    def warm_up(self) -> None:
        if self._tracker is None and any(rule.follows for rule in alerting.rules(self._db).values()):
            self._tracker = new_tracker(self._db)

    def read(
        self,
        rules: Mapping[int, Rule],
        arrived: list[Story],
        decisions: Sequence[Decision],
        evidence: Callable[[], "Evidence"],
    ) -> None:
        """Within the transaction that stores the stories."""
        if not (follows := {watch: rule for watch, rule in rules.items() if rule.follows}):
            return
        tracker = self._tracker = self._tracker or new_tracker(self._db)
        self._load_topics(tracker, follows)
        matches = tracker.add_many(arrived, evidence())
        for watch, rule in follows.items():
            followed = followed_events(self._db, rule)
            reasons = {int(decision.id): IN_THE_EVENT for decision in decisions if decision.event in followed}
            if watch in tracker.topics:
                own = zip(decisions, (match for match in matches if match.example == watch), strict=True)
                reasons = {int(decision.id): match.why for decision, match in own if match.on_topic} | reasons
                if reasons or len(arrived) > 1:  # one story off the topic changes too little to be worth a write
                    self._stored[watch] = tracker.topics[watch].to_bytes()
                    watches.set_topic(self._db, watch, self._stored[watch])
            watches.add_matches(self._db, watch, reasons)

    def _load_topics(self, tracker: "Tracker", follows: Mapping[int, Rule]) -> None:
        from firststory.detection.tracking import Topic

        stored = watches.topics(self._db)
        current = {watch for watch in follows if watch in stored and stored[watch] == self._stored.get(watch)}
        tracker.topics = {watch: topic for watch, topic in tracker.topics.items() if watch in current}
        self._stored = stored
        for watch in follows.keys() - tracker.topics.keys():
            try:
                tracker.topics[watch] = Topic.from_bytes(stored.get(watch, b""))
            except InputError:  # an upgrade or `forget` dropped it
                with suppress(InputError, OptionError):  # and perhaps all its examples
                    teach(self._db, tracker, follows[watch], watch)
