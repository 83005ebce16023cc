"""A labelled stream: the truth that runs are scored against."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from firststory.core.errors import InputError, Option, Remedy
from firststory.core.story import Story, StoryId
from firststory.evaluation.arrays import NONE, Array, numbered
from firststory.files import ReadReport, StoryInput, read, read_rows

# Scoring reads no text, so a file of ids and labels will do.
NO_TEXT = {"title": "", "text": ""}

_NUMBERS = (int, float, np.floating)
_WHOLE_FLOAT = re.compile(r"-?\d+\.0")


def id_key(value: Any) -> str:
    """One spelling for an id that has been through a CSV file or a column of floats."""
    text = str(value)
    return text[:-2] if text.endswith(".0") and _WHOLE_FLOAT.fullmatch(text) else text


def is_missing(value: Any) -> bool:
    """Whether a value is one of the ways in which files and frames say nothing."""
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, _NUMBERS):
        return bool(value != value)  # NaN
    return value is None or type(value).__name__ == "NAType"


def name_of(source: Any, otherwise: str) -> str:
    """What to call a stream or a run in a message."""
    return str(source) if isinstance(source, str | PathLike) and source != "-" else otherwise


@dataclass(frozen=True, eq=False)
class Gold:
    """The ids, times and labels of a stream, in its order. Read one once to score many runs."""

    name: str
    ids: Sequence[StoryId]
    times: Sequence[datetime | None]
    events: Array
    """The number of each story's event, or NONE where it is unlabelled."""
    labels: Sequence[StoryId]
    """The label of each event number."""
    rows: Sequence[int]
    """The place of each story as it was given, which differs for a frame that is not in time order."""
    storylines: bool = False
    """Whether the outermost labels stand in for the events."""
    file: Path | None = None
    report: ReadReport | None = None

    @classmethod
    def of(cls, stream: "Stream", storylines: bool = False, name: str = "the stream") -> "Gold":
        """Read the labels of a `stream`: its events, or else its `storylines`. Messages call it by its `name`."""
        if isinstance(stream, Gold):
            if storylines and not stream.storylines:
                raise InputError(f"{stream.name} was read for its events. Use Gold.of(stream, storylines=True).")
            return stream
        name = name_of(stream, name)
        ids: list[Any] = []
        stories, times, labels = read(stream, columns=NO_TEXT), [], []
        for place, story in enumerate(stories.as_stream(), 1):
            ids.append(place if story.id is None else story.id)
            times.append(story.time)
            labels.append(_label(story, storylines, name))
        if not ids:
            raise InputError(f"{name} holds no stories, so there is nothing to score.")
        events, distinct = numbered(labels)
        if not distinct:
            raise InputError(
                f'{name} has no labels. Give stories an "event" field.',
                Remedy("Or name its column", Option("columns", {"event": "COLUMN"})),
            )
        file = Path(stream) if isinstance(stream, str | PathLike) and Path(stream).is_file() else None
        rows = stories.as_given(range(len(ids)))
        return cls(name, ids, times, events, distinct, rows, storylines, file, stories.report)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def labelled(self) -> Array:
        """The places of the stories that have a label."""
        return np.flatnonzero(self.events != NONE)

    def counted(self, exhaustive: bool) -> Array:
        """Which stories a cluster is judged on: the labelled ones, or all."""
        return np.asarray((self.events != NONE) | exhaustive)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.events[self.labelled])

    @cached_property
    def members(self) -> list[Array]:
        """The places of each event's stories, in order."""
        by_event = self.labelled[np.argsort(self.events[self.labelled], kind="stable")]
        return np.split(by_event, self.sizes.cumsum()[:-1])

    @cached_property
    def _first_places(self) -> dict[str, int]:
        return dict(zip(map(id_key, reversed(self.ids)), reversed(range(len(self))), strict=True))

    def first_places(self, ids: Iterable[Any]) -> Array:
        """Where each id first stands in the stream, or NONE."""
        known = self._first_places
        return np.array([known.get(key, NONE) for key in map(id_key, ids)], np.int64)

    @cached_property
    def revisions(self) -> dict[int, list[int]]:
        """All the places of each id that several stories share, under the first of them."""
        places: dict[int, list[int]] = {}
        if len(self._first_places) < len(self):
            for place, first in enumerate(self.first_places(self.ids).tolist()):
                if first < place:
                    places.setdefault(first, [first]).append(place)
        return places

    def places(self, story_id: Any, where: str) -> list[int]:
        """Where an id stands in the stream: in several places if the story was revised."""
        if (first := self._first_places.get(id_key(story_id))) is None:
            raise self.unknown(story_id, where)
        return self.revisions.get(first, [first])

    def unknown(self, story_id: Any, where: str) -> InputError:
        return InputError(
            f"{where}: {self.name} has no story with the id {story_id!r} (its first is {self.ids[0]!r}). "
            "Score a run against the stream that it was made from."
        )

    def require_one_order(self, what: str) -> None:
        """Refuse an unsorted file, in which a story's place could be counted by row or by time."""
        if self.file is None:
            return
        times = [story.time for story in read(list(read_rows(self.file)), columns=NO_TEXT) if story.time]
        if times != sorted(times):
            raise InputError(
                f"{self.name} is not in time order, so it is unclear which order {what} follows. "
                "Pass the stories as a list, in the order that the system saw them."
            )


Stream: TypeAlias = StoryInput | Gold


def _label(story: Story, storylines: bool, name: str) -> StoryId | None:
    if is_missing(story.event):
        return None
    if not storylines:
        return story.event
    if not story.path:
        raise InputError(
            f'{name}: story {story.id!r} has no "path", whose first label is its storyline. Add one, or score events.'
        )
    return story.path[0]
