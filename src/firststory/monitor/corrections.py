"""A person's corrections to events. Each is logged, can be undone, and reaches every detector through the store."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from firststory.core.errors import NotFoundError, OptionError
from firststory.core.records import Records
from firststory.core.wording import counted, plural
from firststory.monitor.alerts import watch_rules
from firststory.monitor.queries.references import StoryRef, each, story_number
from firststory.store import corrections, events, stories
from firststory.store.database import Database
from firststory.store.records import Correction

LONGEST_NAME = 300


class Corrections:
    """`monitor.corrections`. A story that is split off or moved takes its copies along."""

    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self._db, self._clock = db, clock

    def all(self) -> Records[Correction]:
        """Newest first."""
        return Records(correction for correction, _ in corrections.history(self._db))

    def merge(self, merged: Iterable[int] | int, *, into: int) -> Correction:
        """Move all stories of the `merged` events to the event `into`. The old ids then redirect to it."""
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
        """An empty title gives the event its first story's headline again."""
        if len(name := " ".join(title.split())) > LONGEST_NAME:
            raise OptionError(f"the title has {len(name):,} characters. Give at most {LONGEST_NAME}.")
        with self._db.writing():
            event = events.resolve(self._db, event)
            before = {"events": [event], "name": corrections.rename(self._db, event, name or None)}
            return corrections.log(self._db, self._clock(), "rename", event, f"Renamed event {event}", before)

    def undo(self, correction: int | None = None) -> Correction:
        """Undo this correction, or else the latest. Stories that arrived after a merge stay where they are."""
        db = self._db
        with db.writing():
            undone, before = self._undoable(correction)
            if undone.kind == "rename":
                corrections.rename(db, undone.event, before["name"])
            else:
                back = defaultdict(list)
                for number, event in before["stories"]:
                    back[event].append(number)
                if undone.kind == "split":
                    back[before["stories"][0][1]] = stories.of_event(db, undone.event)
                for event, numbers in back.items():
                    corrections.move(db, numbers, event)
            corrections.mark_undone(db, undone.id)
        return replace(undone, undone=True)

    def _undoable(self, wanted: int | None) -> tuple[Correction, Any]:
        later: list[tuple[Correction, Any]] = []
        for correction, before in corrections.history(self._db):
            if correction.undone:
                continue
            if wanted in (None, correction.id):
                for other, changed in later:
                    alike = (other.kind == "rename") == (correction.kind == "rename")
                    if alike and set(changed["events"]) & set(before["events"]):
                        raise OptionError(f"correction {other.id} changed the same events later. Undo that one first.")
                return correction, before
            later.append((correction, before))
        raise NotFoundError(f"there is no correction {f'{wanted} ' if wanted else ''}left to undo.")

    def _numbers(self, given: Iterable[StoryRef] | StoryRef) -> list[int]:
        if not (numbers := sorted({story_number(self._db, story) for story in each(given)})):
            raise OptionError("no story was chosen. Give at least one.")
        return numbers

    def _move(self, kind: str, numbers: list[int], event: int, description: str) -> Correction:
        origins = stories.events_of(self._db, numbers)
        before = {"events": [event, *set(origins.values())], "stories": list(origins.items())}
        corrections.move(self._db, numbers, event)
        # No alert for an event that gains sources by a merge: whoever merged it has seen it.
        watch_rules.settle(self._db, watch_rules.rules(self._db), [event], (), self._clock())
        return corrections.log(self._db, self._clock(), kind, event, description, before)


def _listed(noun: str, numbers: list[int]) -> str:
    if len(numbers) > 5:
        return counted(len(numbers), noun)
    return f"{noun if len(numbers) == 1 else plural(noun)} {', '.join(map(str, numbers))}"
