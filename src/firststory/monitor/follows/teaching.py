"""Starting a follow, teaching it, and taking a lesson back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import msgspec

from firststory.core.errors import InputError, NotFoundError, OptionError
from firststory.core.wording import counted, shortened
from firststory.monitor.alerts import watch_rules
from firststory.monitor.alerts.watch_rules import Rule
from firststory.store import follows, stories, watches
from firststory.store.database import Database, as_json
from firststory.store.records import Plain, moment_or_none


@dataclass(frozen=True, slots=True)
class Lesson(Plain):
    """A story that a follow was told is on its topic, or is not."""

    story: int
    headline: str
    on_topic: bool
    time: datetime | None
    """None if the follow was started with it."""
    added: tuple[int, ...]
    """The numbers of the stories that the follow gained by it."""
    removed: tuple[int, ...]

    @property
    def change(self) -> str:
        parts = (("added", self.added), ("removed", self.removed))
        return (
            " and ".join(f"{verb} {counted(len(some), 'story')}" for verb, some in parts if some) or "changed no match"
        )


class Start:
    """A new follow's matches. They are found before the store is locked."""

    def __init__(self, db: Database, rule: Rule) -> None:
        from firststory.monitor.follows.follow import Follow  # not at the top, since it loads NumPy
        from firststory.monitor.follows.look_back import look_back

        with db.reading():
            self._db, self._follow, self._cursor = db, Follow(db, rule), stories.cursor(db)
            if not self._follow.topic.examples.keys[0]:
                raise InputError(
                    f"{shortened(rule.label)!r} has no words to follow. Give an example that says what happened."
                )
            look_back(db, self._follow)

    def store(self, watch: int) -> None:
        """With any stories that came meanwhile, and without alerts. Call it in a transaction."""
        from firststory.monitor.follows.look_back import look_back

        if stories.cursor(self._db) > self._cursor:
            look_back(self._db, self._follow, self._cursor)
        self._follow.save(watch)
        watch_rules.settle_quietly(self._db, watch, self._follow.rule, list(self._follow.matches))


def listed(db: Database, watch: int) -> list[Lesson]:
    """The latest first, and then the stories that it was started with."""
    rule, taught = _rule_of(db, watch), follows.lessons(db, watch)
    found = []
    for story in stories.get(db, [*rule.examples, *rule.rejected]):
        own = taught.get(story.number)
        added, removed = (_stored(db, some) for some in ((own.added, own.removed) if own else ((), ())))
        time = moment_or_none(own.time if own else None, db.zone())
        found.append(Lesson(story.number, story.headline, story.number in rule.examples, time, added, removed))
    order = {number: at for at, number in enumerate(taught)}
    return sorted(found, key=lambda lesson: -order.get(lesson.story, -1))


def teach(db: Database, watch: int, examples: Sequence[int], rejected: Sequence[int], now: float) -> None:
    """An example only adds matches, and a rejection only removes those like it. Call it in a transaction."""
    from firststory.monitor.follows.follow import Follow, stored_terms
    from firststory.monitor.follows.look_back import look_back

    _rule_of(db, watch)
    if both := set(examples) & set(rejected):
        raise OptionError(f"story {min(both)} is given as on the topic and as not. Give it once.")
    for number, is_example in [*((n, True) for n in examples), *((n, False) for n in rejected)]:
        rule = _rule_of(db, watch)
        if number in (rule.examples if is_example else rule.rejected):
            continue
        if number in follows.lessons(db, watch):  # it was taught the other way
            take_back(db, watch, number)
        rule = _without(_rule_of(db, watch), number)
        field = "examples" if is_example else "rejected"
        rule = _store_rule(db, watch, msgspec.structs.replace(rule, **{field: (*getattr(rule, field), number)}))
        before = set((follow := Follow(db, rule, watch)).matches)
        if is_example:
            look_back(db, follow)
        else:
            for story in stored_terms(db, before - set(rule.examples)):
                if follow.rejections.cover(story):
                    follow.drop(story)
        follow.save(watch)
        added, removed = _settle(db, watch, rule, before)
        follows.add_lesson(db, watch, number, follows.Lesson(now, stories.cursor(db), list(added), list(removed)))


def take_back(db: Database, watch: int, number: int) -> Lesson:
    """Reverse what a lesson changed, and judge again what has come since. Call it in a transaction.

    Returns the lesson, with what taking it back has `added` and `removed`.
    """
    from firststory.monitor.follows.follow import Follow, stored_terms
    from firststory.monitor.follows.look_back import look_back

    lesson = next((one for one in listed(db, watch) if one.story == number), None)
    if lesson is None:
        raise NotFoundError(f"follow {watch} was not taught story {number}.")
    cursor = own.cursor if (own := follows.lessons(db, watch).get(number)) else 0
    rule, before = _store_rule(db, watch, _without(_rule_of(db, watch), number)), set(watches.matched(db, watch))
    follows.remove_lesson(db, watch, number)
    follow = Follow(db, rule, watch)
    if lesson.on_topic:
        later = {one for other in follows.lessons(db, watch).values() for one in other.added}
        gained = {*lesson.added, *(one for one in before if one > cursor)} - later - set(rule.examples)
        for story in stored_terms(db, gained & before):
            follow.drop(story)
    follow.restore(stored_terms(db, lesson.removed))
    if cursor < stories.cursor(db):
        look_back(db, follow, cursor)
    follow.save(watch)
    added, removed = _settle(db, watch, rule, before)
    return Lesson(number, lesson.headline, lesson.on_topic, lesson.time, added, removed)


def _rule_of(db: Database, watch: int) -> Rule:
    if not (rule := watch_rules.rule_of(db, watch)).follows:
        raise OptionError(f"watch {watch} has filters, not examples, and cannot be taught. Add a narrower one.")
    return rule


def _without(rule: Rule, number: int) -> Rule:
    examples, rejected = (tuple(one for one in some if one != number) for some in (rule.examples, rule.rejected))
    return msgspec.structs.replace(rule, examples=examples, rejected=rejected)


def _store_rule(db: Database, watch: int, rule: Rule) -> Rule:
    if not rule.follows:
        raise OptionError(f"follow {watch} would have no example left. Remove it, or give it another first.")
    if rule.examples != watch_rules.rule_of(db, watch).examples:
        follows.clear_likeness(db, watch)
    watches.set_rule(db, watch, as_json(rule))
    return rule


def _settle(db: Database, watch: int, rule: Rule, before: set[int]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The matches that were added, which raise no alerts, and those that were removed."""
    after = set(watches.matched(db, watch))
    watch_rules.settle_quietly(db, watch, rule, added := sorted(after - before))
    return tuple(added), tuple(sorted(before - after))


def _stored(db: Database, numbers: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(stories.events_of(db, list(numbers))))
