"""A follow's further alerts on an event that it has already told of."""

from collections.abc import Collection, Mapping

from firststory.core.wording import shortened
from firststory.monitor.alerts.watch_rules import Rule, add_alerts
from firststory.monitor.follows.developments import Development, Said, repeats_toll
from firststory.monitor.follows.follow import stored_terms
from firststory.monitor.follows.terms import Terms, terms_of
from firststory.store import follows, stories
from firststory.store.database import Database
from firststory.store.watches import Raised

REASON = "new in this event: "
LONGEST_SENTENCE = 300
COMPARED = 200
"""How many of a follow's latest matches may have told a toll already."""


def alert_developments(
    db: Database, rules: Mapping[int, Rule], new: Collection[int], revised: Collection[int], now: float
) -> list[int]:
    """Raise an alert for each new or revised story that adds something. Call it once their events are settled.

    Of the tolls that arrive together, only the highest is told.
    """
    followed = [watch for watch, rule in rules.items() if rule.follows and not rule.paused]
    if not (followed and (matches := follows.in_alerted_events(db, followed, new, revised))):
        return []
    found = {event: _developments(db, event, revised) for event in {event for _, event, _ in matches}}
    highest: dict[tuple[int, int, str | int], tuple[Terms, Development]] = {}
    for number, event, watch in sorted(matches, key=lambda match: match[0] in revised):
        if pair := found[event].get(number):
            highest[watch, event, pair[1].name if pair[1].toll else number] = pair
    raised = [
        Raised(watch, event, story.story.number, REASON + one.name, shortened(one.sentence, LONGEST_SENTENCE))
        for (watch, event, _), (story, one) in highest.items()
        if not (one.toll and repeats_toll(story, one, _recent(db, watch, story, story.story.number in revised)))
    ]
    return add_alerts(db, rules, raised, now)


def _developments(db: Database, event: int, revised: Collection[int]) -> dict[int, tuple[Terms, Development]]:
    """What each story adds to those before it. One that has just been revised comes last."""
    read = stored_terms(db, stories.of_event(db, event))
    said = Said(terms_of(follows.earlier_wordings(db, [one.story for one in read])))
    read.sort(key=lambda one: one.story.number in revised)
    return {one.story.number: (one, found) for one in read if (found := said.add(one))}


def _recent(db: Database, watch: int, story: Terms, is_revised: bool) -> list[Terms]:
    """The follow's matches of the two days before."""
    until = stories.cursor(db) if is_revised else story.story.number
    return stored_terms(db, follows.latest_matches(db, watch, story.story.time - 2 * 86400, until, COMPARED))
