"""A follow's further alerts on an event that it has already told of."""

from collections.abc import Collection, Mapping

from firststory.core.wording import shortened
from firststory.monitor.alerts.watch_rules import Rule, add_alerts
from firststory.monitor.follows.developments import Development, Said, claims
from firststory.store import follows, stories
from firststory.store.database import Database
from firststory.store.watches import Raised

LONGEST_SENTENCE = 300


def alert_developments(
    db: Database, rules: Mapping[int, Rule], new: Collection[int], revised: Collection[int], now: float
) -> list[int]:
    """Raise an alert for each new or revised story that adds something. Call it once their events are settled.

    Of the tolls that arrive together, only the highest is told.
    """
    followed = [watch for watch, rule in rules.items() if rule.follows and not rule.paused]
    if not (followed and (matches := follows.in_alerted_events(db, followed, new, revised))):
        return []
    briefs = follows.briefs(db, {number for number, _, _ in matches})
    hopeful = {story.event for story in briefs if any(claim.is_lead or claim.toll for claim in claims(story))}
    found = {event: _developments(db, event, revised) for event in hopeful}
    highest: dict[tuple[int, int, str], tuple[int, Development]] = {}
    for number, event, watch in sorted(matches, key=lambda match: match[0] in revised):
        if one := found.get(event, {}).get(number):
            highest[watch, event, one.name] = number, one
    raised = [
        Raised(watch, event, number, f"new in this event: {name}", shortened(one.sentence, LONGEST_SENTENCE))
        for (watch, event, name), (number, one) in highest.items()
    ]
    return add_alerts(db, rules, raised, now)


def _developments(db: Database, event: int, revised: Collection[int]) -> dict[int, Development | None]:
    """What each story adds to those before it. One that has just been revised comes last."""
    briefs = follows.briefs(db, stories.of_event(db, event))
    said = Said(follows.earlier_wordings(db, briefs))
    return {story.number: said.add(story) for story in sorted(briefs, key=lambda story: story.number in revised)}
