"""A follow's further alerts on an event that it has already told of."""

from collections import Counter, defaultdict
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
    db: Database, rules: Mapping[int, Rule], new: Collection[int], revisions: Counter[int], now: float
) -> list[int]:
    """Raise an alert for each new or revised story that adds something. Call it once their events are settled.

    `revisions` counts those that each story has just had. Of the tolls that arrive together, only the highest is told.
    """
    revised = revisions.keys() - new
    followed = [watch for watch, rule in rules.items() if rule.follows and not rule.paused]
    if not (followed and (matches := follows.in_alerted_events(db, followed, new, revised))):
        return []
    found = {event: _developments(db, event, revisions, revised) for event in {event for _, event, _ in matches}}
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


def _developments(
    db: Database, event: int, revisions: Counter[int], revised: Collection[int]
) -> dict[int, tuple[Terms, Development]]:
    """What each story adds to those before it and to its own earlier wordings. A fresh revision comes last."""
    read, said, found = stored_terms(db, stories.of_event(db, event)), Said(), {}
    wordings = defaultdict[int, list[Terms]](list)
    for one in terms_of(follows.earlier_wordings(db, [one.story for one in read])):
        wordings[one.story.number].append(one)
    for one in read:
        number = one.story.number
        unseen = revisions[number] - (number in revised)  # replaced in the batch that brought them
        for wording in wordings[number][: len(wordings[number]) - unseen]:
            said.add(wording)
        if number not in revised:
            found[number] = one, said.add(one)
    found |= {one.story.number: (one, said.add(one)) for one in read if one.story.number in revised}
    return {number: (one, development) for number, (one, development) in found.items() if development}


def _recent(db: Database, watch: int, story: Terms, is_revised: bool) -> list[Terms]:
    """The follow's matches of the two days before."""
    until = stories.cursor(db) if is_revised else story.story.number
    return stored_terms(db, follows.latest_matches(db, watch, story.story.time - 2 * 86400, until, COMPARED))
