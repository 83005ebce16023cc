"""A follow's further alerts on an event that it has already told of."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from firststory.core.wording import shortened
from firststory.monitor.alerts.watch_rules import Rule
from firststory.monitor.follows.developments import Development, Said, claims
from firststory.store import follows, stories, watches
from firststory.store.database import Database

LONGEST_SENTENCE = 300


def alert_developments(db: Database, rules: Mapping[int, Rule], numbers: Collection[int], now: float) -> list[int]:
    """Raise an alert for each of these new stories that adds something. Call it once their events are settled."""
    followed = [watch for watch, rule in rules.items() if rule.follows and not rule.paused]
    if not (followed and (matches := follows.in_alerted_events(db, followed, numbers))):
        return []
    hopeful = defaultdict(set)
    for story in follows.briefs(db, {number for number, _, _ in matches}):
        if any(claim.is_lead or claim.toll for claim in claims(story)):
            hopeful[story.event].add(story.number)
    found = {number: one for event, own in hopeful.items() for number, one in _developments(db, event, own).items()}
    alerts = []
    for number, event, watch in matches:
        if new := found.get(number):
            match = watches.Unsettled(watch, event, 0, number, "", True, shortened(new.sentence, LONGEST_SENTENCE))
            alerts.append(watches.add_alert(db, match, f"new in this event: {new.name}", rules[watch].notify, now))
    return [alert for alert in alerts if alert is not None]


def _developments(db: Database, event: int, numbers: Collection[int]) -> dict[int, Development]:
    said, last = Said(), max(numbers)
    added = {one.number: said.add(one) for one in follows.briefs(db, stories.of_event(db, event)) if one.number <= last}
    return {number: new for number in numbers if (new := added[number])}
