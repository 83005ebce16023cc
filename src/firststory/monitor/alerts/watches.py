"""Watches and follows, as their user manages them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from math import inf
from typing import Unpack, cast

from firststory.core.errors import NotFoundError, OptionError
from firststory.core.records import Records
from firststory.monitor.alerts import addresses, edits, sender, timing, watch_rules
from firststory.monitor.alerts.addresses import Address
from firststory.monitor.alerts.breaking import Breaking
from firststory.monitor.alerts.watch_rules import Rule
from firststory.monitor.alerts.watch_settings import Settings, changed, checked_sources, filters_of, is_same
from firststory.monitor.follows import teaching
from firststory.monitor.follows.teaching import Lesson
from firststory.monitor.ingest.calendar import DAY, LIVE_DAYS
from firststory.monitor.queries.filters import WatchFilters
from firststory.monitor.queries.namesakes import worded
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
    paused: bool
    breaking: bool
    bundle: str
    """none, hourly or daily."""
    at: str
    """When a daily bundle is sent."""
    quiet: str
    """Such as "22:00-07:00", or nothing."""
    addresses: tuple[Address, ...]
    repeated: bool = False
    """It was already saved, and so was not added again."""

    @property
    def timing(self) -> str:
        return timing.described(self.bundle, self.at, self.quiet)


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
        with self._db.reading():
            return Records(_record(self._db, *row) for row in watches.rules(self._db))

    def get(self, watch: int) -> Watch:
        with self._db.reading():
            watch_rules.rule_of(self._db, watch)
            return _record(self._db, watch, *cast(tuple[float, str], watches.rule(self._db, watch)))

    def typed_filters(self, watch: int) -> dict[str, str]:
        """Its filters as they can be given again: a place whose name is taken for another is given by its id."""
        rule = watch_rules.rule_of(self._db, watch)
        with suppress(NotFoundError):  # a later gazetteer may lack a place that was stored
            return filters_of(rule) | {"place": worded(self._db, rule.place).texts}
        return filters_of(rule)

    def add(
        self, *, sources: int = 1, notify: Iterable[str] | str = (), label: str = "", **settings: Unpack[Settings]
    ) -> Watch:
        """Alert on each new event that passes all the filters. Give at least one, or ask for breaking events.

        If the same watch is already saved, that one is returned.

        Args:
            sources: How many independent sources an event needs before it alerts.
            notify: Where to send alerts: webhooks or Apprise addresses.
            label: Its name. By default, the filters in words.
            breaking: Only events that gather sources unusually fast.
            bundle: "hourly" or "daily" sends the alerts of that time as one message. "none" sends each at once.
            at: When a daily bundle is sent, in the store's time zone. At first it is "07:00".
            quiet: Hours in which nothing is sent, such as "22:00-07:00". Their alerts follow as one message.
            place: Such as "Lisbon, Ohio", "the Nordics" or "EU, not France". Places within it match too.
            name: People or organisations, such as "Nvidia, Intel" or "Tesla, not Musk".
            subject: A subject or an industry, such as "sport" or "shipping".
            kind: report, comment, roundup, filler or any. Without it, all but filler.
            text: Words, "a phrase", this OR that, -without, prefix*.
            source: Publishers, such as "BBC" or "not dailymail.co.uk".
            tag: A tag of the story or of its feed.
        """
        db, rule = self._db, changed(self._db, Rule(label=""), {"sources": sources, "label": label, **settings})
        rule = addresses.with_targets(rule, sender.checked(each(notify)))
        with db.writing():
            if saved := self._saved(rule, bool(label.strip())):
                return saved
            watch = watches.add(db, as_json(rule), self._clock())
            # Events that began before the watch never alert.
            matched = watch_rules.match_queries(db, {watch: rule}, *self._last(LIVE_DAYS))
            watch_rules.settle_quietly(db, watch, rule, matched)
        return self.get(watch)

    def preview(
        self,
        *,
        days: float = 7,
        sources: int = 1,
        breaking: bool = False,
        limit: int = 200,
        **filters: Unpack[WatchFilters],
    ) -> Records[Hit]:
        """The latest alerts that `add` would have raised with the same filters. Nothing is stored.

        Args:
            days: How far to look back from the store's latest story.
            sources: As for `add`.
            breaking: As for `add`.
            limit: The most alerts to return.
        """
        db, rule = self._db, changed(self._db, Rule(label=""), {"sources": sources, "breaking": breaking, **filters})
        if not 0 < days <= 36_500:
            raise OptionError(f"days is {days}. Give a number above 0 and up to 36,500.")
        with db.reading():
            since, until = self._last(days)
            numbers = stories.selected(db, rule.selection(db, since - LIVE_DAYS * DAY, until))
            # A watch that waits for nothing alerts before any merge, and so on each part of a merged event.
            firsts = stories.first_arrivals(db, numbers, as_decided=sources == 1 and not breaking)
            hits, fast = [], Breaking(db)
            for story in stories.get(db, firsts):
                times = events.source_times(db, story.event) if sources > 1 else [-inf]
                broke = fast.broke(story.event) if breaking else None
                if len(times) < sources or (breaking and not broke):
                    continue
                if (raised := max(seconds_of(story.time), times[sources - 1], broke[0] if broke else -inf)) >= since:
                    hits.append((raised, story, broke))
            latest = sorted(hits, key=lambda hit: hit[0], reverse=True)[:limit]
            found = events.get(db, [story.event for _, story, _ in latest])  # only these, since describing takes time
        return Records(
            Hit(event, story.number, story.headline, watch_rules.reason(db, rule, story, sources, broke=broke))
            for event, (_, story, broke) in zip(found, latest, strict=True)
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
            sources=checked_sources(sources),
            notify=sender.checked(each(notify)),
            events=followed,
            examples=tuple(number for number in numbers if number not in negatives),
            rejected=negatives,
            texts=pasted,
        )
        if saved := self._saved(rule, bool(label.strip())):
            return saved
        start = teaching.Start(db, rule)
        with db.writing():
            start.store(watch := watches.add(db, as_json(rule), self._clock()))
        return self.get(watch)

    def teach(
        self, watch: int, *, examples: Iterable[StoryRef] | StoryRef = (), rejected: Iterable[StoryRef] | StoryRef = ()
    ) -> Watch:
        """Correct a follow. `lessons` says what each story changed, and `undo` takes it back.

        Args:
            watch: The follow's id.
            examples: More stories that are on the topic.
            rejected: More stories that are not.
        """
        more, fewer = ([story_number(self._db, story) for story in each(some)] for some in (examples, rejected))
        with self._db.writing():
            teaching.teach(self._db, watch, more, fewer, self._clock())
        return self.get(watch)

    def lessons(self, watch: int) -> Records[Lesson]:
        """The stories that a follow was taught, the latest first, and then those that it was started with."""
        with self._db.reading():
            return Records(teaching.listed(self._db, watch))

    def undo(self, watch: int, story: StoryRef) -> Lesson:
        """Take back what a follow was taught about a story. The result has what this `added` and `removed`."""
        with self._db.writing():
            return teaching.take_back(self._db, watch, story_number(self._db, story))

    def change(
        self,
        watch: int,
        *,
        notify: Iterable[str] | str | None = None,
        label: str | None = None,
        sources: int | None = None,
        paused: bool | None = None,
        **settings: Unpack[Settings],
    ) -> Watch:
        """Replace the settings that are given, and keep the others. Its alerts stay in the log.

        Args:
            watch: The id of a watch or a follow.
            notify: Its new addresses, which also get the alerts that are still waiting.
            label: Its new name.
            sources: A lower number raises the alerts of the events that were waiting, as one message.
            paused: While it is, it raises and sends nothing, but goes on matching stories.
            settings: As for `add`. An empty filter is removed. Events that pass only the new filters raise no alert.
        """
        db, targets = self._db, None if notify is None else sender.checked(each(notify))
        with db.writing():
            before = watch_rules.rule_of(db, watch)
            rule = changed(db, before, {"label": label, "sources": sources, "paused": paused, **settings})
            if targets is not None:
                rule = addresses.with_targets(rule, targets)
            edits.store(db, watch, before, rule, self._last(LIVE_DAYS), self._clock())
        return self.get(watch)

    def pause(self, watch: int) -> Watch:
        """Raise and send nothing until `resume`. The events of the pause are listed, but never alert."""
        return self.change(watch, paused=True)

    def resume(self, watch: int) -> Watch:
        return self.change(watch, paused=False)

    def add_address(
        self, watch: int, notify: Iterable[str] | str, *, name: str = "", replacing: int | None = None
    ) -> Watch:
        """Send its alerts to one more address, or several.

        Args:
            watch: The id of a watch or a follow.
            notify: Webhooks or Apprise addresses.
            name: What to call it, such as "Night desk".
            replacing: The id of an address to remove. The new one gets the alerts that were waiting for it.
        """
        added = addresses.to_add(each(notify))
        with self._db.writing():
            before = watch_rules.rule_of(self._db, watch)
            removed = None if replacing is None else addresses.target_of(watch, before, replacing)
            kept = [target for target in before.notify if target != removed]
            return self._readdress(watch, before, addresses.with_targets(before, [*kept, *added], name, added))

    def remove_address(self, watch: int, address: int) -> Watch:
        """Stop sending to the address with this id. The alerts that it had not accepted say so for good."""
        with self._db.writing():
            before = watch_rules.rule_of(self._db, watch)
            removed = addresses.target_of(watch, before, address)
            kept = [target for target in before.notify if target != removed]
            return self._readdress(watch, before, addresses.with_targets(before, kept))

    def test(self, watch: int, address: int | None = None) -> list[str]:
        """Send a trial message to one of the watch's addresses, or to each, and return the errors, if any."""
        if not (rule := watch_rules.rule_of(self._db, watch)).notify:
            raise OptionError(f"watch {watch} has no address to send to. Give it one first.")
        errors, tags = [], addresses.tags_of(rule)
        for target in rule.notify if address is None else [addresses.target_of(watch, rule, address)]:
            which = f"address {tags[target][0]}"
            trial = "firststory: a test", f"The alerts of watch {watch} will arrive here, at its {which}."
            if failure := sender.Sender(target).send(*trial):
                errors.append(f"{which}: {failure.error}" if len(tags) > 1 else failure.error)
        return errors

    def remove(self, watch: int) -> Watch:
        """Remove a watch and its alerts, including those not yet delivered."""
        with self._db.writing():
            removed = self.get(watch)
            watches.remove(self._db, watch)
        return removed

    def _saved(self, rule: Rule, is_named: bool) -> Watch | None:
        """The watch that this rule repeats. If that has no address yet, it takes the rule's."""
        with self._db.writing():
            for watch, saved in watch_rules.rules(self._db).items():
                if is_same(self._db, saved, rule, is_named):
                    addressed = addresses.with_targets(saved, saved.notify or rule.notify)
                    return replace(self._readdress(watch, saved, addressed), repeated=True)
        return None

    def _readdress(self, watch: int, before: Rule, after: Rule) -> Watch:
        addresses.move_queues(self._db, watch, before, after)
        watches.set_rule(self._db, watch, as_json(after))
        return self.get(watch)

    def _last(self, days: float) -> tuple[float, float]:
        latest = stories.latest_time(self._db) or self._clock()
        return min(latest, self._clock()) - days * DAY, latest + 1


def _record(db: Database, watch: int, created: float, stored: str) -> Watch:
    rule = watch_rules.decoded(stored)
    return Watch(
        id=watch,
        kind=rule.role,
        label=rule.label,
        sources=rule.sources,
        notify=tuple(map(sender.hidden, rule.notify)),
        created=moment(created, db.zone()),
        filters=filters_of(rule),
        events=rule.events,
        examples=rule.examples,
        texts=rule.texts,
        rejected=rule.rejected,
        paused=rule.paused,
        breaking=rule.breaking,
        bundle=rule.bundle,
        at=rule.at,
        quiet=rule.quiet,
        addresses=addresses.listed(db, watch, rule),
    )
