"""Follows: the tracker, with its topics kept in the store."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from firststory.analysis.categories.taxonomy import FILLER
from firststory.core.errors import InputError, NotFoundError, OptionError
from firststory.core.story import Decision, Story
from firststory.monitor.alerts import watch_rules
from firststory.monitor.alerts.watch_rules import Rule
from firststory.monitor.configuration import gazetteer_of
from firststory.monitor.ingest.calendar import DAY
from firststory.store import events, journal, stories, watches
from firststory.store.database import Database
from firststory.store.records import seconds_of
from firststory.store.search import Selection

if TYPE_CHECKING:
    from firststory.analysis.evidence import Evidence
    from firststory.tracking import Match, Tracker

COUNTED_STORIES = 2000
"""A new tracker learns from this many of the latest stories which words are common."""
LOOKED_BACK_STORIES = 20_000
LIKELY, SURE = 0.5, 0.8
"""On a general feed, most stories that score between the two share only a country with the topic."""
IN_THE_EVENT = "part of the followed event"


def _stories(db: Database, numbers: Sequence[int]) -> list[Story]:
    # With their own times, so that "yesterday" means the same day whatever zone the store shows.
    found = journal.present_wordings(db, numbers)
    return [replace(found[number], id=number) for number in numbers if number in found]


def new_tracker(db: Database) -> "Tracker":
    from firststory.tracking import Tracker

    tracker = Tracker(threshold=LIKELY, places=gazetteer_of(db))
    tracker.add_many(_stories(db, stories.newest(db, Selection(), COUNTED_STORIES)[::-1]))
    return tracker


def add_topic(db: Database, tracker: "Tracker", rule: Rule, name: int) -> None:
    tracker.follow([*_stories(db, rule.examples), *rule.texts], _stories(db, rule.rejected), name=name)


def followed_events(db: Database, rule: Rule) -> list[int]:
    current = []
    for event in rule.events:
        with suppress(NotFoundError):  # forgotten since
            current.append(events.resolve(db, event))
    return current


def confirmed(likely: Mapping[int, "Match"], event_of: Mapping[int, int], on_topic: set[int]) -> dict[int, str]:
    """Why each story is on the topic. One that is only likely must be in an event that is `on_topic` by then."""
    reasons = {}
    for number, event in sorted(event_of.items()):
        if likely[number].score > SURE or event in on_topic:
            reasons[number] = likely[number].why
            on_topic.add(event)
    return reasons


def without_filler(db: Database, rule: Rule, reasons: dict[int, str]) -> dict[int, str]:
    """A follow takes filler only if an example, stored or pasted, is filler."""
    filler = stories.filler_among(db, [*reasons, *rule.examples]) if reasons else set()
    if not filler or not filler.isdisjoint(rule.examples) or _has_filler(rule.texts):
        return reasons
    return {number: why for number, why in reasons.items() if number not in filler}


@lru_cache(256)
def _has_filler(texts: tuple[str, ...]) -> bool:
    from firststory.analysis.categories.classifier import Classifier

    return any(one.kind == FILLER for one in Classifier().categories([Story(text=text) for text in texts]))


class LookBack:
    """A follow's search of the latest stories, and of the days around its first example."""

    def __init__(self, db: Database, rule: Rule) -> None:
        self._db, self._rule, self._tracker = db, rule, new_tracker(db)
        add_topic(db, self._tracker, rule, 0)
        self._cursor, self._read = stories.cursor(db), set(stories.newest(db, Selection(), LOOKED_BACK_STORIES))
        for first in stories.get(db, rule.examples[:1]):
            around = Selection(since=seconds_of(first.time) - DAY, until=seconds_of(first.time) + 4 * DAY)
            self._read.update(stories.newest(db, around, LOOKED_BACK_STORIES // 2))
        self._likely = self._score(stories.by_time(db, self._read))

    def store(self, watch: int) -> list[int]:
        """Store and return the stories on the topic, including any that came meanwhile. Call it in a transaction."""
        db, rule = self._db, self._rule
        likely = self._likely | self._score(stories.after(db, self._cursor, -1))
        event_of = stories.events_of(db, list(likely))
        reasons = confirmed(likely, event_of, {event for n, event in event_of.items() if likely[n].score > SURE})
        reasons |= dict.fromkeys(rule.examples, "an example")
        for event in followed_events(db, rule):
            reasons |= dict.fromkeys(stories.of_event(db, event), IN_THE_EVENT)
        kept = stories.events_of(db, list(without_filler(db, rule, reasons))).keys() - rule.rejected
        watches.set_topic(db, watch, self._tracker.topics[0].to_bytes())
        watches.remove_matches(db, watch, list({*self._read, *rule.rejected} - kept))
        watches.add_matches(db, watch, {number: reasons[number] for number in kept})
        return list(kept)

    def _score(self, numbers: Sequence[int]) -> dict[int, "Match"]:
        matches = self._tracker.look_back(_stories(self._db, numbers), name=0)
        return {int(match.id): match for match in matches if match.on_topic}


class Follower:
    """Scores arriving stories against every follow. For one thread at a time."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._tracker: Tracker | None = None
        self._stored: dict[int, bytes] = {}

    def warm_up(self) -> None:
        if self._tracker is None and any(rule.follows for rule in watch_rules.rules(self._db).values()):
            self._tracker = new_tracker(self._db)

    def read(
        self,
        rules: Mapping[int, Rule],
        arrived: list[Story],
        decisions: Sequence[Decision],
        evidence: Callable[[], "Evidence"],
    ) -> None:
        """Score new stories and store their matches. Call it in the transaction that stores the stories."""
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
                likely = {int(decision.id): match for decision, match in own if match.on_topic}
                event_of = stories.events_of(self._db, list(likely))
                matched = watches.with_a_match(self._db, watch, list(event_of.values()))
                reasons = confirmed(likely, event_of, set(matched)) | reasons
                if likely or len(arrived) > 1:  # one story off the topic changes too little to be worth a write
                    self._stored[watch] = tracker.topics[watch].to_bytes()
                    watches.set_topic(self._db, watch, self._stored[watch])
            watches.add_matches(self._db, watch, without_filler(self._db, rule, reasons))

    def _load_topics(self, tracker: "Tracker", follows: Mapping[int, Rule]) -> None:
        from firststory.tracking import Topic

        stored = watches.topics(self._db)
        current = {watch for watch in follows if watch in stored and stored[watch] == self._stored.get(watch)}
        tracker.topics = {watch: topic for watch, topic in tracker.topics.items() if watch in current}
        self._stored = stored
        for watch in follows.keys() - tracker.topics.keys():
            try:
                tracker.topics[watch] = Topic.from_bytes(stored.get(watch, b""))
            except InputError:  # an upgrade or `forget` dropped it
                with suppress(InputError, OptionError):  # and perhaps all its examples
                    add_topic(self._db, tracker, follows[watch], watch)
