"""Watches and follows, as their user manages them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import msgspec

from firststory.batching import batched
from firststory.errors import NotFoundError, OptionError
from firststory.monitor import alerting, following, outbox
from firststory.monitor.alerting import Rule
from firststory.monitor.filters import find_place
from firststory.monitor.references import StoryRef, each, story_number
from firststory.monitor.timing import DAY, LIVE_DAYS
from firststory.records import Records
from firststory.store import events, stories, watches
from firststory.store.database import Database, as_json
from firststory.store.records import Event, Plain, moment, seconds_of
from firststory.store.search import Selection

LOOKED_BACK_STORIES = 20_000
MOST_EXAMPLES = 20


@dataclass(frozen=True, slots=True)
class Watch(Plain):
    id: int
    kind: str
    """watch or follow."""
    label: str
    sources: int
    notify: tuple[str, ...]
    """With their secrets hidden."""
    created: datetime
    filters: dict[str, str]
    events: tuple[int, ...]
    examples: tuple[int, ...]
    texts: tuple[str, ...]
    rejected: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Hit(Plain):
    """An alert that a watch would have raised."""

    event: Event
    story: int
    reason: str


class Watches:
    """`monitor.watches`. What one has matched is listed by the `watch` filter of `events` and `search`."""

    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self._db, self._clock = db, clock

    def all(self) -> Records[Watch]:
        return Records(_record(*row) for row in watches.rules(self._db))

    def get(self, watch: int) -> Watch:
        if found := [one for one in self.all() if one.id == watch]:
            return found[0]
        raise NotFoundError(f"there is no watch {watch}. `firststory watches list` shows them.")

    def add(
        self, *, sources: int = 1, notify: Iterable[str] | str = (), label: str = "", **filters: str | None
    ) -> Watch:
        """Alert on each new event that passes all the filters: place, name, subject, text, source and tag."""
        db, rule = self._db, _watch_rule(filters, sources, notify, label)
        with db.writing():
            watch = watches.add(db, as_json(rule), self._clock())
            # What is already under way is not new, however it goes on.
            matched = alerting.match_queries(db, {watch: rule}, *self._last(LIVE_DAYS))
            self._settle_quietly(watch, rule, matched)
        return self.get(watch)

    def preview(self, *, days: float = 7, sources: int = 1, limit: int = 200, **filters: str | None) -> Records[Hit]:
        """The latest alerts that `add` would have raised in the last `days` of the store. Nothing changes."""
        db, rule = self._db, _watch_rule(filters, sources, (), "")
        if not 0 < days <= 36_500:
            raise OptionError(f"days is {days}. Give a number above 0 and up to 36,500.")
        with db.reading():
            since, until = self._last(days)
            numbers = stories.selected(db, rule.selection(db, since - LIVE_DAYS * DAY, until))
            event_of = stories.events_of(db, numbers)
            firsts = {event_of[number]: number for number in reversed(numbers)}
            found = [event for event in events.get(db, list(firsts)) if event.sources >= sources]
            raised = {event.id: events.time_of_source(db, event.id, sources) for event in found if sources > 1}
            matched = {story.number: story for story in stories.get(db, [firsts[event.id] for event in found])}
        timed = [(max(seconds_of(matched[firsts[e.id]].time), raised.get(e.id, -1e11)), e) for e in found]
        latest = sorted((pair for pair in timed if pair[0] >= since), key=lambda pair: -pair[0])[:limit]
        return Records(Hit(e, firsts[e.id], alerting.reason(rule, matched[firsts[e.id]], sources)) for _, e in latest)

    def follow(
        self,
        *,
        event: int | None = None,
        examples: Iterable[StoryRef] | StoryRef = (),
        texts: Iterable[str] | str = (),
        rejected: Iterable[StoryRef] | StoryRef = (),
        sources: int = 1,
        notify: Iterable[str] | str = (),
        label: str = "",
    ) -> Watch:
        """Track the topic of an event, of stored stories or of pasted texts. It looks back at once, without alerts."""
        db = self._db
        followed = () if event is None else (events.resolve(db, event),)
        own = [story for one in followed for story in stories.get(db, stories.of_event(db, one, 200))]
        numbers = [story.number for story in own if story is own[0] or not story.copy_of][:MOST_EXAMPLES]
        numbers += [story_number(db, example) for example in each(examples)]
        negatives = tuple(story_number(db, story) for story in each(rejected))
        pasted = tuple(text for text in each(texts) if text.strip())
        if not (numbers or pasted):
            raise OptionError("there is nothing to follow. Give an event, an example story or a text.")
        titles = [found.title for found in events.get(db, followed)] + [
            s.headline for s in stories.get(db, numbers[:1])
        ]
        rule = Rule(
            label=label.strip() or (titles[0] if titles else stories.headline("", pasted[0])),
            sources=_checked(sources),
            notify=outbox.checked(each(notify)),
            events=followed,
            examples=tuple(number for number in numbers if number not in negatives),
            rejected=negatives,
            texts=pasted,
        )
        return self._look_back(None, rule)

    def teach(
        self, watch: int, *, examples: Iterable[StoryRef] | StoryRef = (), rejected: Iterable[StoryRef] | StoryRef = ()
    ) -> Watch:
        """Tell a follow "more like this" and "not this". It looks back again."""
        if not (rule := self._rule(watch)).follows:
            raise OptionError(f"watch {watch} has filters, not examples, and cannot be taught. Add a narrower one.")
        more, fewer = ([story_number(self._db, story) for story in each(some)] for some in (examples, rejected))
        rule = msgspec.structs.replace(
            rule,
            examples=tuple(number for number in dict.fromkeys([*rule.examples, *more]) if number not in fewer),
            rejected=tuple(number for number in dict.fromkeys([*rule.rejected, *fewer]) if number not in more),
        )
        if not rule.follows:
            raise OptionError(f"follow {watch} would have no example left. Remove it, or give it another first.")
        return self._look_back(watch, rule)

    def set_notify(self, watch: int, notify: Iterable[str] | str) -> Watch:
        """Replace the addresses. Alerts that were waiting for an old one go to the new ones."""
        targets = outbox.checked(each(notify))
        with self._db.writing():
            rule = msgspec.structs.replace(self._rule(watch), notify=targets)
            watches.readdress(self._db, watch, targets)
            watches.set_rule(self._db, watch, as_json(rule))
        return self.get(watch)

    def remove(self, watch: int) -> Watch:
        """With its alerts, also those not yet delivered."""
        with self._db.writing():
            removed = self.get(watch)
            watches.remove(self._db, watch)
        return removed

    def _rule(self, watch: int) -> Rule:
        return alerting.rules(self._db)[self.get(watch).id]

    def _last(self, days: float) -> tuple[float, float]:
        latest = stories.latest_time(self._db) or self._clock()
        return latest - days * DAY, latest + 1

    def _settle_quietly(self, watch: int, rule: Rule, numbers: Sequence[int]) -> None:
        alerting.settle(self._db, {watch: rule}, set(stories.events_of(self._db, numbers).values()), (), 0.0)

    def _look_back(self, watch: int | None, rule: Rule) -> Watch:
        db, tracker = self._db, following.new_tracker(self._db)
        following.teach(db, tracker, rule, 0)

        def on_topic(numbers: Sequence[int]) -> dict[int, str]:
            batches = batched(following.as_stories(db, numbers))
            return {int(m.id): m.why for batch in batches for m in tracker.look_back(batch, name=0) if m.on_topic}

        cursor, numbers = stories.cursor(db), set(stories.newest(db, Selection(), LOOKED_BACK_STORIES))
        for first in stories.get(db, rule.examples[:1]):
            around = Selection(since=seconds_of(first.time) - DAY, until=seconds_of(first.time) + 4 * DAY)
            numbers.update(stories.newest(db, around, LOOKED_BACK_STORIES // 2))
        reasons = on_topic([story.number for story in sorted(stories.get(db, list(numbers)), key=lambda s: s.time)])
        with db.writing():
            reasons |= on_topic(stories.after(db, cursor, -1)) | dict.fromkeys(rule.examples, "an example")
            for event in following.followed_events(db, rule):
                reasons |= dict.fromkeys(stories.of_event(db, event), following.IN_THE_EVENT)
            reasons = {n: reasons[n] for n in stories.events_of(db, list(reasons)) if n not in rule.rejected}
            watch = watches.add(db, as_json(rule), self._clock()) if watch is None else self.get(watch).id
            watches.set_rule(db, watch, as_json(rule))
            watches.set_topic(db, watch, tracker.topics[0].to_bytes())
            watches.remove_matches(db, watch, list({*numbers, *rule.rejected} - reasons.keys()))
            watches.add_matches(db, watch, reasons)
            self._settle_quietly(watch, rule, list(reasons))
        return self.get(watch)


_FILTERS = {"place": "in", "name": "naming", "subject": "about", "text": "matching", "source": "from", "tag": "tagged"}


def _watch_rule(filters: dict[str, str | None], sources: int, notify: Iterable[str] | str, label: str) -> Rule:
    if unknown := filters.keys() - _FILTERS.keys():
        raise OptionError(f'a watch has no filter "{unknown.pop()}". It has: {", ".join(_FILTERS)}.')
    given = {name: value.strip() for name in _FILTERS if (value := filters.get(name)) and value.strip()}
    if not given:
        raise OptionError(f"the watch has nothing to look for. Give one or more of: {', '.join(_FILTERS)}.")
    shown = dict(given)
    if "place" in given:
        given["place"], given["place_label"] = find_place(given["place"])
        shown["place"] = given["place_label"]
    label = label.strip() or "News " + ", ".join(f"{_FILTERS[name]} {value}" for name, value in shown.items())
    settings = {"label": label, "sources": _checked(sources), "notify": outbox.checked(each(notify))}
    return msgspec.convert(given | settings, Rule)


def _checked(sources: int) -> int:
    if not (isinstance(sources, int) and 1 <= sources <= 1000):
        raise OptionError(f"sources is {sources!r}. Give a whole number from 1 to 1,000.")
    return sources


def _record(watch: int, created: float, stored: str) -> Watch:
    rule = msgspec.json.decode(stored, type=Rule)
    filters = {name: value for name in _FILTERS if (value := getattr(rule, name.replace("place", "place_label")))}
    return Watch(
        id=watch,
        kind="follow" if rule.follows else "watch",
        label=rule.label,
        sources=rule.sources,
        notify=tuple(map(outbox.hidden, rule.notify)),
        created=moment(created),
        filters=filters,
        events=rule.events,
        examples=rule.examples,
        texts=rule.texts,
        rejected=rule.rejected,
    )
