"""Tracking over a whole stream, whose examples are named by their ids."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from firststory.core.errors import NotFoundError, Option, OptionError, Remedy
from firststory.core.story import Story
from firststory.files import as_story
from firststory.tracking.arrays import Profile
from firststory.tracking.topic import Topic
from firststory.tracking.tracker import Analyzed, Match, Tracker, check_example


class Run:
    """Waits for the named stories to arrive, and hands each to the tracker as an example or a negative one."""

    def __init__(self, tracker: Tracker, examples: Any, negatives: Any, text: Any, each: bool) -> None:
        self._tracker, self._each = tracker, each
        self._awaited, given = _sorted_out(examples)
        self._awaited_negatives, given_negatives = _sorted_out(negatives)
        given += [Story(text=one) for one in _several(text)]
        if not self._awaited and not given:
            raise OptionError(
                "there is nothing to track.",
                Remedy("Name a story, or paste one", Option("examples", ["ID"]), Option("text", "WORDS")),
            )
        if both := [name for name in self._awaited if name in self._awaited_negatives]:
            raise OptionError(f"the story {both[0]!r} is both an example and a negative one. Keep one of the two.")
        self._topic = Topic()
        self._negatives: list[Profile] = [
            tracker.analyze([story], counting=False).profiles.of(0) for story in given_negatives
        ]
        for number, story in enumerate(given, 1):
            name = (story.title or story.text) if story.id is None else story.id
            self._take_example(tracker.analyze([story], counting=False), 0, name, last=number == len(given))

    def batches(self, batches: Iterable[list[Story]], live: bool = False) -> Iterator[tuple[list[Story], list[Match]]]:
        """Stretches of the stream with their matches: story by story, and for each story topic by topic.

        With `live`, each batch is answered before the next is awaited.
        """
        for analyzed in map(self._tracker.analyze, batches) if live else self._tracker.analyze_ahead(batches):
            stories, done = list(analyzed.stories), 0
            for at, name in enumerate(map(str, analyzed.ids)):
                if name in self._awaited_negatives:
                    yield stories[done:at], self._tracker.matches(analyzed, done, at)
                    self._awaited_negatives.pop(name)
                    self._negatives.append(analyzed.profiles.of(at))
                    for topic in self._tracker.topics.values():
                        topic.add_negative(self._negatives[-1])
                    refused = [Match(analyzed.ids[at], 0.0, False, "", example) for example in self._tracker.topics]
                    yield [stories[at]], refused
                    done = at + 1
                elif name in self._awaited:
                    yield stories[done : at + 1], self._tracker.matches(analyzed, done, at + 1)
                    done = at + 1
                    self._awaited.pop(name)
                    self._take_example(analyzed, at, analyzed.ids[at])
            yield stories[done:], self._tracker.matches(analyzed, done, len(stories))
        if missing := [*self._awaited, *self._awaited_negatives]:
            raise NotFoundError(
                f"no story has the id {', '.join(map(repr, missing[:5]))}{' and others' * (len(missing) > 5)}. "
                "Take ids from the input's id column; where it has none, stories are numbered from 1.",
                Remedy("To track words of your own", Option("text", "WORDS")),
            )

    def _take_example(self, analyzed: Analyzed, at: int, name: Any, last: bool = True) -> None:
        check_example(analyzed, at)
        topic = Topic() if self._each else self._topic
        topic.add_example(analyzed.profiles.of(at))
        if self._each or (last and not self._awaited):
            for negative in self._negatives:
                topic.add_negative(negative)
            self._tracker.topics[name if self._each else None] = topic


def _several(values: Any) -> list[Any]:
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str | Mapping) else [values]


def _sorted_out(values: Any) -> tuple[dict[str, None], list[Story]]:
    """The ids, as text so that a typed 7 finds the number 7, and the stories that were given whole."""
    values = _several(values)
    ids = dict.fromkeys(str(value) for value in values if not isinstance(value, Story | Mapping))
    return ids, [as_story(value) for value in values if isinstance(value, Story | Mapping)]
