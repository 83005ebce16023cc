"""Keeps every follow's matches up to date, as stories arrive and as their events are changed."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import inf

from firststory.monitor.alerts.watch_rules import Rule
from firststory.monitor.follows.follow import Follow, stored_terms
from firststory.monitor.follows.terms import Terms
from firststory.monitor.follows.topic import Tally
from firststory.monitor.follows.window import WINDOW, Weighted, Window
from firststory.store import follows, stories
from firststory.store.database import Database

RECENT_SECONDS = 30 * 86400
"""A storyline is judged by the events that it has had in this time."""
REVIEWED = 40
"""How many of an event's latest stories are judged again."""


def count_groups(db: Database, among: Sequence[Terms], by_watch: Mapping[int, Follow]) -> Tally:
    """Tell each follow how many matches these stories' events and storylines have, and return their sizes."""
    storylines = {one.story.storyline for one in among}
    since, sizes = min((one.story.time for one in among), default=0) - RECENT_SECONDS, Tally()
    for group in follows.sizes(db, storylines, since):
        sizes.add(*group)
    for follow in by_watch.values():
        follow.topic.matched = Tally()
    for watch, group in follows.matched(db, storylines, since) if by_watch else ():
        if watch in by_watch:
            by_watch[watch].topic.matched.add(*group)
    return sizes


class Follower:
    """For one thread at a time, within a transaction. All that it holds is checked against the store before use."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._follows: dict[int, Follow] = {}
        self._window, self._position = Window(), 0

    def read(self, rules: Mapping[int, Rule], after: int) -> None:
        """Judge the stories after this number, in order of arrival."""
        if not (current := self._current(rules)):
            return
        db, window = self._db, self._window_at(after)
        arrived = stored_terms(db, stories.after(db, after, -1))
        judged = count_groups(db, arrived, current)
        for one in arrived:
            judged.add(one.story.event, one.story.storyline, -1)
        mates = defaultdict[int, list[Terms]](list)
        known, read = {one.story.event for one in arrived if judged.events[one.story.event]}, set[int]()
        for one in arrived:
            window.add(one)
            self._position, event = one.story.number, one.story.event
            weighted = Weighted(one, window)
            taking = [follow for follow in current.values() if follow.judge(weighted, judged, self._position)]
            judged.add(event, one.story.storyline)
            if taking and event in known - read:
                read.add(event)
                earlier = [number for number in follows.of_events(db, [event], -1) if number <= after]
                mates[event][:0] = stored_terms(db, sorted(earlier)[-REVIEWED:])
            for follow in taking:
                # The first story of an event often says too little, until the next ones show what it was about.
                for mate in reversed(mates[event][-REVIEWED:]):
                    if mate.story.number in follow.matches:
                        break
                    follow.review(Weighted(mate, window), judged, self._position)
            mates[event].append(one)
        for watch, follow in current.items():
            follow.save(watch)

    def review(self, rules: Mapping[int, Rule], events: Collection[int], until: float = inf) -> None:
        """Judge again the stories, up to this number, of events that were merged, split or given another storyline."""
        if not (events and (current := self._current(rules))):
            return
        db, position = self._db, stories.cursor(self._db)
        changed = stored_terms(db, [one for one in follows.of_events(db, events, REVIEWED) if one <= until])
        window = self._window_at(position)
        judged = count_groups(db, changed, current)
        for weighted in (Weighted(one, window) for one in changed):
            for follow in current.values():
                follow.review(weighted, judged, position)
        for watch, follow in current.items():
            follow.save(watch)

    def _current(self, rules: Mapping[int, Rule]) -> dict[int, Follow]:
        wanted = {watch: rule for watch, rule in rules.items() if rule.follows}
        held, self._follows = self._follows, {}
        if not wanted:
            return {}
        memberships = follows.memberships(self._db, {number for rule in wanted.values() for number in rule.examples})
        for watch, checksum in follows.checksums(self._db, wanted).items():
            if (follow := held.get(watch)) and (follow.rule, follow.checksum) == (wanted[watch], checksum):
                follow.regroup(memberships)
            else:
                follow = Follow(self._db, wanted[watch], watch)
            self._follows[watch] = follow
        return self._follows

    def _window_at(self, position: int) -> Window:
        if not position - WINDOW < self._position <= position:
            self._window, self._position = Window(), max(position - WINDOW, 0)
        for story in stored_terms(self._db, range(self._position + 1, position + 1)):
            self._window.add(story)
        self._position = position
        return self._window
