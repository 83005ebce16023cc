"""What is to become of each story of a batch. Planning only reads the store."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from firststory.monitor import identity
from firststory.monitor.identity import Arrival, Keys
from firststory.monitor.timing import Calendar, Placing, Run
from firststory.store import intake, stories
from firststory.store.database import Database
from firststory.store.intake import Known

STORED, REVISED, REPEATED, FORGOTTEN = "stored", "revised", "repeated", "forgotten"


class Fresh(NamedTuple):
    at: int
    """Its index in the batch."""
    number: int
    placing: Placing


class Carried(NamedTuple):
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
    """Each story's, with the number under which it is stored."""
    fresh: list[Fresh] = field(default_factory=list)
    keys: list[tuple[int, int]] = field(default_factory=list)
    carried: list[Carried] = field(default_factory=list)


def make_plan(db: Database, arrivals: Sequence[Arrival], keys: Sequence[Keys], run: Run, now: float) -> Plan:
    with db.reading():
        known, last = intake.known(db, identity.all_keys(keys)), stories.cursor(db)
        plan = Plan(Calendar(**db.setting("calendar", {})), run)
    current: dict[int, Known] = {}  # one record for a story that several keys lead to
    for at, (arrival, own) in enumerate(zip(arrivals, keys, strict=True)):
        story, earlier, outcome, new_keys = arrival.story, None, REPEATED, set()
        if not known.keys().isdisjoint(own):
            earlier = identity.unchanged(own, known)
            if earlier is None and (earlier := identity.changed(arrival, own, known)):
                outcome, new_keys = REVISED, {own.version, *own.kept()}
        if earlier is None:
            placing, plan.run = plan.calendar.place(arrival, plan.run, now)
            last, outcome, new_keys = last + 1, STORED, own.kept()
            plan.fresh.append(Fresh(at, last, placing))
            earlier = Known(last, own.version, *placing, arrival.claimed, story.url, story.title, story.text, [])
        elif earlier.version is None:
            plan.outcomes.append((FORGOTTEN, earlier.number))
            continue
        else:  # so that a resumed run goes on as the broken one would have
            plan.run = plan.run._replace(previous=Placing(earlier.time, earlier.lane))
            earlier = current.get(earlier.number, earlier)
        if outcome == REVISED:
            # Another feed's summary of the same article is no edit by its publisher.
            from_elsewhere = arrival.feed is not None and earlier.feeds and arrival.feed not in earlier.feeds
            if from_elsewhere or (story.title == earlier.title and story.text in ("", earlier.text)):
                outcome = REPEATED
            else:
                earlier = earlier._replace(title=story.title, text=story.text)
        if arrival.feed is not None and arrival.feed not in earlier.feeds:
            earlier.feeds.append(arrival.feed)
            plan.carried.append(Carried(earlier.number, arrival.feed, outcome == STORED, arrival.backlog))
        current[earlier.number] = earlier
        for key in new_keys:
            known.setdefault(key, []).append(earlier)
            plan.keys.append((key, earlier.number))
        plan.outcomes.append((outcome, earlier.number))
    return plan
