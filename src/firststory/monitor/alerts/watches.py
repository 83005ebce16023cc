"""Watches and follows, as their user manages them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, tzinfo
from math import inf
from typing import Any, Unpack

import msgspec

from firststory.core.errors import OptionError
from firststory.core.records import Records
from firststory.monitor.alerts import follows, sender, watch_rules
from firststory.monitor.alerts.watch_rules import Rule
from firststory.monitor.ingest.calendar import DAY, LIVE_DAYS
from firststory.monitor.queries.filters import (
    OR,
    WORDINGS,
    WatchFilters,
    alternatives,
    check_size,
    described,
)
from firststory.monitor.queries.namesakes import namesakes
from firststory.monitor.queries.references import StoryRef, each, story_number
from firststory.store import events, stories, watches
from firststory.store.database import Database, as_json
from firststory.store.records import Event, Plain, moment, seconds_of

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
    """The number of the story that matched."""
    headline: str
    reason: str


class Watches:
    """`monitor.watches`. A watch is named by its id. The `watch` filter of `events` and `search` lists its matches."""

    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self._db, self._clock = db, clock

    def all(self) -> Records[Watch]:
        zone = self._db.zone()
        return Records(_record(*row, zone) for row in watches.rules(self._db))

    def get(self, watch: int) -> Watch:
        with self._db.reading():
            watch_rules.rule_of(self._db, watch)
            return next(one for one in self.all() if one.id == watch)

    def add(
        self, *, sources: int = 1, notify: Iterable[str] | str = (), label: str = "", **filters: Unpack[WatchFilters]
    ) -> Watch:
        """Alert on each new event that passes all the filters. Give at least one.

        Args:
            sources: How many independent sources an event needs before it alerts.
            notify: Where to send alerts: webhooks or Apprise addresses.
            label: Its name. By default, the filters in words.
            place: A place such as "Lisbon, Ohio". Places within it match too.
            name: A person or an organisation.
            subject: A subject or an industry, such as "sport" or "shipping".
            kind: report, comment, roundup, filler or any. Without it, all but filler.
            text: Words, "a phrase", this OR that, -without, prefix*.
            source: A publisher.
            tag: A tag of the story or of its feed.
        """
        db, rule = self._db, _watch_rule(self._db, filters, sources, notify, label)
        with db.writing():
            watch = watches.add(db, as_json(rule), self._clock())
            # Events that began before the watch never alert.
            matched = watch_rules.match_queries(db, {watch: rule}, *self._last(LIVE_DAYS))
            watch_rules.settle_quietly(db, watch, rule, matched)
        return self.get(watch)

    def preview(
        self, *, days: float = 7, sources: int = 1, limit: int = 200, **filters: Unpack[WatchFilters]
    ) -> Records[Hit]:
        """The latest alerts that `add` would have raised with the same filters. Nothing is stored.

        Args:
            days: How far to look back from the store's latest story.
            sources: As for `add`.
            limit: The most alerts to return.
        """
        db, rule = self._db, _watch_rule(self._db, filters, sources, (), "")
        if not 0 < days <= 36_500:
            raise OptionError(f"days is {days}. Give a number above 0 and up to 36,500.")
        with db.reading():
            since, until = self._last(days)
            numbers = stories.selected(db, rule.selection(db, since - LIVE_DAYS * DAY, until))
            event_of = stories.events_of(db, numbers)
            firsts = {event_of[number]: number for number in reversed(numbers)}
            hits = []
            for story in stories.get(db, list(firsts.values())):
                reached = events.time_of_source(db, story.event, sources) if sources > 1 else -inf
                if reached is not None and (raised := max(seconds_of(story.time), reached)) >= since:
                    hits.append((raised, story))
            latest = [story for _, story in sorted(hits, key=lambda hit: hit[0], reverse=True)[:limit]]
            found = events.get(db, [story.event for story in latest])  # only these, since describing takes time
        return Records(
            Hit(event, story.number, story.headline, watch_rules.reason(db, rule, story, sources))
            for event, story in zip(found, latest, strict=True)
        )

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
        """Track a topic. Stories that are already stored are matched at once, without alerts.

        Args:
            event: An event, whose stories become examples.
            examples: Stored stories that are on the topic.
            texts: Pasted examples.
            rejected: Stored stories that look as if they were on the topic, but are not.
            sources: How many independent sources an event needs before it alerts.
            notify: Where to send alerts: webhooks or Apprise addresses.
            label: Its name. By default, the first example's headline.
        """
        db = self._db
        followed = () if event is None else (events.resolve(db, event),)
        own = [story for one in followed for story in stories.get(db, stories.of_event(db, one, 200))]
        numbers = [story.number for story in own if story is own[0] or not story.copy_of][:MOST_EXAMPLES]
        numbers += [story_number(db, example) for example in each(examples)]
        negatives = tuple(story_number(db, story) for story in each(rejected))
        pasted = tuple(text for text in each(texts) if text.strip())
        if not (numbers or pasted):
            raise OptionError("there is nothing to follow. Give an event, an example story or a text.")
        titles = [found.title for found in events.get(db, followed)]
        titles += [story.headline for story in stories.get(db, numbers[:1])]
        rule = Rule(
            label=label.strip() or (titles[0] if titles else stories.headline("", pasted[0])),
            sources=_checked(sources),
            notify=sender.checked(each(notify)),
            events=followed,
            examples=tuple(number for number in numbers if number not in negatives),
            rejected=negatives,
            texts=pasted,
        )
        return self._look_back(None, rule)

    def teach(
        self, watch: int, *, examples: Iterable[StoryRef] | StoryRef = (), rejected: Iterable[StoryRef] | StoryRef = ()
    ) -> Watch:
        """Correct a follow, and match the stored stories again.

        Args:
            watch: The follow's id.
            examples: More stories that are on the topic.
            rejected: More stories that are not.
        """
        if not (rule := watch_rules.rule_of(self._db, watch)).follows:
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

    def change(
        self,
        watch: int,
        *,
        notify: Iterable[str] | str | None = None,
        label: str | None = None,
        sources: int | None = None,
    ) -> Watch:
        """Replace the settings that are given, and keep the others.

        Args:
            watch: The id of a watch or a follow.
            notify: Its new addresses, which also get the alerts that are still waiting.
            label: Its new name.
            sources: How many independent sources an event needs before it alerts.
        """
        db, targets = self._db, None if notify is None else sender.checked(each(notify))
        with db.writing():
            before = watch_rules.rule_of(db, watch)
            rule = msgspec.structs.replace(
                before,
                notify=before.notify if targets is None else targets,
                label=(label or "").strip() or before.label,
                sources=before.sources if sources is None else _checked(sources),
            )
            watches.readdress(db, watch, rule.notify)
            watches.set_rule(db, watch, as_json(rule))
            if rule.sources < before.sources:
                watch_rules.settle_quietly(db, watch, rule, watches.matched(db, watch))
        return self.get(watch)

    def test(self, watch: int) -> list[str]:
        """Send a trial message to each of the watch's addresses, and return the errors, if any."""
        if not (rule := watch_rules.rule_of(self._db, watch)).notify:
            raise OptionError(f"watch {watch} has no address to send to. Give it one first.")
        trial = "firststory: a test", f"The alerts of watch {watch} will arrive here."
        return [failure.error for target in rule.notify if (failure := sender.Sender(target).send(*trial))]

    def remove(self, watch: int) -> Watch:
        """Remove a watch and its alerts, including those not yet delivered."""
        with self._db.writing():
            removed = self.get(watch)
            watches.remove(self._db, watch)
        return removed

    def _last(self, days: float) -> tuple[float, float]:
        latest = stories.latest_time(self._db) or self._clock()
        return min(latest, self._clock()) - days * DAY, latest + 1

    def _look_back(self, watch: int | None, rule: Rule) -> Watch:
        """Store a new or changed follow with what it finds. Most of the search is done before the store is locked."""
        db = self._db
        search = follows.LookBack(db, rule)
        with db.writing():
            watch = watches.add(db, as_json(rule), self._clock()) if watch is None else self.get(watch).id
            watches.set_rule(db, watch, as_json(rule))
            watch_rules.settle_quietly(db, watch, rule, search.store(watch))
        return self.get(watch)


def _watch_rule(
    db: Database, filters: Mapping[str, Any], sources: int, notify: Iterable[str] | str, label: str
) -> Rule:
    if unknown := filters.keys() - WORDINGS.keys():
        raise OptionError(f'a watch has no filter "{unknown.pop()}". It has: {", ".join(WORDINGS)}.')
    given = {name: value.strip() for name in WORDINGS if (value := filters.get(name)) and value.strip()}
    if not given:
        raise OptionError(f"the watch has nothing to look for. Give one or more of: {', '.join(WORDINGS)}.")
    check_size(given)
    shown = dict(given)
    if "place" in given:
        places = [namesakes(db, name)[0] for name in alternatives(given["place"])]
        given["place"], given["place_label"] = OR.join(one.id for one in places), OR.join(one.label for one in places)
        shown["place"] = given["place_label"]
    label = label.strip() or f"News {described(shown)}"
    settings = {"label": label, "sources": _checked(sources), "notify": sender.checked(each(notify))}
    return msgspec.convert(given | settings, Rule)


def _checked(sources: int) -> int:
    if not (isinstance(sources, int) and 1 <= sources <= 1000):
        raise OptionError(f"sources is {sources!r}. Give a whole number from 1 to 1,000.")
    return sources


def _record(watch: int, created: float, stored: str, zone: tzinfo) -> Watch:
    rule = msgspec.json.decode(stored, type=Rule)
    filters = {name: getattr(rule, name) for name in WORDINGS} | {"place": rule.place_label}
    return Watch(
        id=watch,
        kind=rule.role,
        label=rule.label,
        sources=rule.sources,
        notify=tuple(map(sender.hidden, rule.notify)),
        created=moment(created, zone),
        filters={name: value for name, value in filters.items() if value},
        events=rule.events,
        examples=rule.examples,
        texts=rule.texts,
        rejected=rule.rejected,
    )
