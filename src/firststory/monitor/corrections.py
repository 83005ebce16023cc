"""A person's corrections to events. Each is logged, can be undone, and reaches every detector through the store."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from firststory.core.errors import NotFoundError, OptionError
from firststory.core.records import Records
from firststory.core.wording import counted, plural
from firststory.monitor.alerts import watch_rules
from firststory.monitor.queries.references import StoryRef, each, story_number
from firststory.store import corrections, events, stories
from firststory.store.corrections import Entry
from firststory.store.database import Database
from firststory.store.records import Correction, moment

LONGEST_NAME = 300
MOST_HEADLINES = 5


class Corrections:
    """`monitor.corrections`. A story that is split off or moved takes its copies along."""

    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self._db, self._clock = db, clock

    def all(self, *, event: int | None = None, limit: int | None = None) -> Records[Correction]:
        """Newest first: all of them, or those that renamed an `event` or gave it stories."""
        with self._db.reading():
            return Records(map(self._record, corrections.history(self._db, event, -1 if limit is None else limit)))

    def merge(self, merged: Iterable[int] | int, *, into: int) -> Correction:
        """Move all stories of the `merged` events to the event `into`. The old ids then redirect to it.

        If `into` has no given title, it takes that of the largest of them that has one.
        """
        with self._db.writing():
            target = events.resolve(self._db, into)
            others = sorted({events.resolve(self._db, event) for event in each(merged)} - {target})
            if not others:
                raise OptionError(f"there is nothing to merge with event {target}. Give two different events.")
            numbers = [number for event in others for number in stories.of_event(self._db, event)]
            return self._move("merge", numbers, target, f"Merged {_listed('event', others)} into event {target}")

    def split(self, parted: Iterable[StoryRef] | StoryRef) -> Correction:
        """Make a new event of some of one event's stories."""
        chosen = self._numbers(parted)
        with self._db.writing():
            numbers = corrections.with_repeats(self._db, chosen)
            origins = sorted(set(stories.events_of(self._db, numbers).values()))
            if len(origins) != 1:
                raise OptionError(f"those stories are in {_listed('event', origins)}. Split one event at a time.")
            if len(numbers) == len(stories.of_event(self._db, origins[0])):
                if len(chosen) == len(numbers):
                    raise OptionError(f"those are all the stories of event {origins[0]}. Leave at least one in it.")
                numbers = chosen
            event = corrections.open_event(self._db, origins[0])
            description = f"Split {_listed('story', numbers)} off event {origins[0]}, as event {event}"
            return self._move("split", numbers, event, description)

    def move(self, moved: Iterable[StoryRef] | StoryRef, *, to: int) -> Correction:
        """Move the stories `moved` to the event `to`."""
        chosen = self._numbers(moved)
        with self._db.writing():
            target = events.resolve(self._db, to)
            now_in = stories.events_of(self._db, corrections.with_repeats(self._db, chosen))
            if not (numbers := sorted(number for number, event in now_in.items() if event != target)):
                raise OptionError(f"event {target} already has {_listed('story', chosen)}. Give another event.")
            return self._move("move", numbers, target, f"Moved {_listed('story', numbers)} to event {target}")

    def rename(self, event: int, title: str) -> Correction:
        """The title stands whatever stories come. An empty one lets a headline be chosen again."""
        if len(name := " ".join(title.split())) > LONGEST_NAME:
            raise OptionError(f"the title has {len(name):,} characters. Give at most {LONGEST_NAME}.")
        with self._db.writing():
            event = events.resolve(self._db, event)
            before = {"events": [event], "name": corrections.rename(self._db, event, name or None)}
            description = f"Renamed event {event}" if name else f"Removed the given title of event {event}"
            return self._record(corrections.log(self._db, self._clock(), "rename", event, description, before))

    def undo(self, correction: int | None = None) -> Correction:
        """Undo this correction, or else the latest. Stories that arrived after a merge stay where they are."""
        db = self._db
        with db.writing():
            undone = self._undoable(correction)
            before = undone.before
            if "name" in before:
                corrections.rename(db, undone.event, before["name"])
            if "stories" in before:
                back = defaultdict(list)
                for number, event in before["stories"]:
                    back[event].append(number)
                if undone.kind == "split":
                    back[before["stories"][0][1]] = stories.of_event(db, undone.event)
                for event, numbers in back.items():
                    corrections.move(db, numbers, event)
                self._match_again(before["events"], *back)
            corrections.mark_undone(db, undone.id)
            return self._record(undone._replace(undone=1))

    def _undoable(self, wanted: int | None) -> Entry:
        later: list[Entry] = []
        for entry in corrections.history(self._db):
            if entry.undone:
                continue
            if wanted in (None, entry.id):
                for other in later:
                    alike = other.before.keys() & entry.before.keys() & {"name", "stories"}
                    if alike and set(other.before["events"]) & set(entry.before["events"]):
                        raise OptionError(f"correction {other.id} changed the same events later. Undo that one first.")
                return entry
            later.append(entry)
        raise NotFoundError(f"there is no correction {f'{wanted} ' if wanted else ''}left to undo.")

    def _numbers(self, given: Iterable[StoryRef] | StoryRef) -> list[int]:
        if not (numbers := sorted({story_number(self._db, story) for story in each(given)})):
            raise OptionError("no story was chosen. Give at least one.")
        return numbers

    def _move(self, kind: str, numbers: list[int], event: int, description: str) -> Correction:
        db, origins = self._db, stories.events_of(self._db, numbers)
        before: dict[str, Any] = {"events": [event, *set(origins.values())], "stories": list(origins.items())}
        names = corrections.names(db, before["events"])
        if kind == "merge":
            before["vouched"] = [part.first_story for part in events.get(db, before["events"])]
        elif kind == "move":
            before["vouched"] = stories.by_time(db, numbers)[:1]
        corrections.move(db, numbers, event)
        if emptied := [other for other in names if other != event and events.resolve(db, other) == event]:
            if event not in names:
                before["name"] = corrections.rename(db, event, names[emptied[0]])
                description += f". It takes the title given to event {emptied.pop(0)}"
            if emptied:
                description += f". The title given to {_listed('event', emptied)} is no longer used"
        self._match_again(before["events"], event)
        return self._record(corrections.log(db, self._clock(), kind, event, description, before))

    def _match_again(self, changed: list[int], *grown: int) -> None:
        """No alert for an event that gains sources or matches by a correction: whoever made it has seen it."""
        from firststory.monitor.follows.follower import Follower  # not at the top, since it loads NumPy

        Follower(self._db).review(rules := watch_rules.rules(self._db), changed)
        watch_rules.settle(self._db, rules, grown, (), self._clock())

    def _record(self, entry: Entry) -> Correction:
        title = ""
        with suppress(NotFoundError):
            title = events.get(self._db, [events.resolve(self._db, entry.event)])[0].title
        time, headlines = moment(entry.time, self._db.zone()), self._headlines(entry)
        return Correction(
            entry.id, time, entry.kind, entry.event, entry.description, bool(entry.undone), title, headlines
        )

    def _headlines(self, entry: Entry) -> tuple[str, ...]:
        origins = dict(entry.before.get("stories", ()))
        numbers, names = sorted(stories.events_of(self._db, list(origins))), {}
        if entry.kind == "merge":
            preferred = [*reversed(numbers), *(n for n in entry.before.get("vouched", ()) if n in numbers)]
            numbers = sorted({origins[number]: number for number in preferred}.values())
            names = corrections.names(self._db, entry.before["events"])
        moved = stories.get(self._db, numbers[:MOST_HEADLINES])
        return tuple(names.get(origins[story.number], story.headline) for story in moved)


def _listed(noun: str, numbers: list[int]) -> str:
    if len(numbers) > 5:
        return counted(len(numbers), noun)
    return f"{noun if len(numbers) == 1 else plural(noun)} {', '.join(map(str, numbers))}"
