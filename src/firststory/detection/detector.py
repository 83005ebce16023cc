"""The stateful detector, and `detect`, which runs one over a whole stream."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, Self

import numpy as np

from firststory.analysis.analyzer import Analyzer, Group, gather, tag
from firststory.analysis.evidence import Evidence
from firststory.batching import batched
from firststory.detection import editing, loop, snapshot
from firststory.detection.clock import Clock
from firststory.detection.layout import COPY, NONE, REASONS, REVISION, STORY, VERDICT, Batch
from firststory.detection.memory import Keeper
from firststory.detection.method import check_number, make_method
from firststory.detection.reasons import explain
from firststory.detection.repeats import marks_of
from firststory.errors import NotFoundError
from firststory.fingerprint import analysis_fingerprint
from firststory.kernels import Array
from firststory.keys import keys_of
from firststory.pipelining import pipelined
from firststory.reading import as_stories, as_story, read
from firststory.records import Records
from firststory.results import Events
from firststory.story import Decision, Story, StoryId

FORMAT = 1

_UNDECIDED = np.array([(1.0, NONE, NONE, NONE, NONE, [NONE] * REASONS, 0, True)], VERDICT)
_UNPLACED = np.zeros(1, STORY)
_UNPLACED["group"] = _UNPLACED["previous"] = _UNPLACED["original"] = NONE


class Studied(NamedTuple):
    """All that can be known of some stories without the detector's memory."""

    stories: list[Story]
    evidence: Evidence
    marks: Array
    extra: Any


class _Split(NamedTuple):
    """A batch on its way to being `Studied`."""

    stories: list[Story]
    groups: list[Group]
    extra: Any

    def tagged(self) -> "_Split":
        return self._replace(groups=tag(self.groups))

    def gathered(self) -> Studied:
        evidence = gather(self.groups)
        return Studied(self.stories, evidence, marks_of(self.stories, evidence.digests), self.extra)


class Detector:
    """Decides each story on arrival, from earlier stories only. Use it from one thread at a time.

    The decisions are the same whether stories come one by one or in batches, and across a `save` and `load`.
    """

    def __init__(self, method: str = "default", **options: Any) -> None:
        self._set_up(method, options)
        self._method.start(self._keeper, self._analyzer)

    def _set_up(self, method: str, options: dict[str, Any]) -> None:
        self.method = method
        self._method = make_method(method, {name: value for name, value in options.items() if value is not None})
        self._analyzer = self._method.analyzer()
        self._keeper = Keeper(self._method.window)
        self._clock = Clock()

    @property
    def position(self) -> int:
        """How many stories it has been given."""
        return int(self._keeper.state["position"])

    @property
    def fingerprint(self) -> str:
        """Differs between detectors that may analyse or decide a story differently, as after an upgrade."""
        return f"{analysis_fingerprint()} {self.method} {self._method.fingerprint()}"

    @property
    def analyzer(self) -> Analyzer:
        """What made the evidence that `study` gives."""
        return self._analyzer

    def add(self, story: Any) -> Decision:
        """Decide one story: a dict or a `Story`."""
        return self.decide(self.study([as_story(story)]))[0]

    def add_many(self, stories: Any) -> Records[Decision]:
        """Decide dicts, `Story` objects, a data frame or a file, in the order given."""
        decisions: Records[Decision] = Records()
        for _, decided in self.add_batches(batched(as_stories(stories))):
            decisions += decided
        return decisions

    def add_batches(self, batches: Iterable[list[Story]]) -> Iterator[tuple[list[Story], list[Decision]]]:
        """Read, tag, count and decide different batches at once, so each answer comes a few batches late."""
        return pipelined(
            map(self._split, batches),
            _Split.tagged,
            _Split.gathered,
            lambda studied: (studied.stories, self.decide(studied)),
        )

    def replay(self, stories: Any, decisions: Iterable[Decision]) -> None:
        """Remember stories under the events and storylines that were decided for them before."""
        pending = iter(decisions)
        for batch in batched(as_stories(stories)):
            self.decide(self.study(batch), [decision for _, decision in zip(batch, pending, strict=False)])

    def study(self, stories: list[Story]) -> Studied:
        """The first half of adding a batch. It depends on nothing but the stories."""
        return self._split(stories).tagged().gathered()

    def _split(self, stories: list[Story]) -> _Split:
        return _Split(stories, self._analyzer.split(stories), self._method.study(stories))

    def decide(self, studied: Studied, given: Sequence[Decision] | None = None) -> list[Decision]:
        """The second half."""
        keeper, (stories, evidence, marks, extra) = self._keeper, studied
        keeper.tidy_if_due()
        verdicts = _UNDECIDED.repeat(len(stories))
        if given is not None:
            events, storylines = [one.event for one in given], [one.storyline or None for one in given]
            verdicts["given"] = editing.group_rows(keeper, events, storylines)
        borne, mark_rows = marks != 0, np.full(marks.shape, NONE, np.int32)
        mark_rows[borne] = keeper.term_rows(marks[borne])
        batch = Batch(evidence, keeper.term_rows(evidence.entries["key"]), mark_rows, verdicts)
        keeper.make_room(len(stories), len(evidence.entries), (evidence.bounds[1:] - evidence.bounds[:-1]).max())
        rules = self._method.rules(keeper, batch, extra)
        first = self._enter(stories, evidence)
        done = 0
        while (done := loop.run(rules, keeper.memory, keeper.scratch, batch, done)) < len(stories):
            keeper.rebuild_index()
        return self._decisions(first, verdicts, studied)

    def _enter(self, stories: list[Story], evidence: Evidence) -> int:
        keeper = self._keeper
        rows = slice(keeper.rows, keeper.rows + len(stories))
        keeper.memory.digests[rows], records = evidence.digests, keeper.memory.stories[rows]
        records[:] = _UNPLACED
        records["time"] = [self._clock.tick(story.time) for story in stories]
        records["day"] = [story.time.toordinal() if story.time else 0 for story in stories]
        sources = [story.source for story in stories]
        records["source"] = keys_of(sources) * np.array(list(map(bool, sources)))
        keeper.ids += [n if story.id is None else story.id for n, story in enumerate(stories, self.position + 1)]
        return rows.start

    def _decisions(self, first: int, verdicts: Array, studied: Studied) -> list[Decision]:
        keeper, whys = self._keeper, explain(studied.stories, studied.evidence, verdicts["reasons"])
        ids: list[Any] = keeper.ids
        groups, originals = keeper.memory.groups["id"], keeper.memory.stories["original"][first : keeper.rows]
        columns = (
            groups[verdicts["event"]],
            groups[verdicts["storyline"]],
            verdicts["new"],
            verdicts["novelty"].round(6),
            verdicts["repeat"],
            originals - keeper.state["base"],
        )
        return [
            Decision(
                *(story_id, event, storyline, new, novelty, why),
                ids[original] if repeat == COPY else None,
                ids[original] if repeat == REVISION else None,
            )
            for story_id, why, event, storyline, new, novelty, repeat, original in zip(
                ids[first:], whys, *(column.tolist() for column in columns), strict=True
            )
        ]

    def __contains__(self, story_id: object) -> bool:
        """Whether a story with this id is still remembered."""
        return story_id is not None and story_id in self._keeper.ids[self._keeper.oldest_row :]

    def remembered(self) -> set[StoryId | None]:
        """The ids of the stories in the window."""
        return set(self._keeper.ids[self._keeper.oldest_row :]) - {None}

    def number_events_from(self, event: int) -> None:
        """Give no new event a lower id than this, because something else has given those out."""
        self._keeper.state["next_event"] = max(self._keeper.state["next_event"], event)

    def reassign(self, ids: StoryId | Iterable[StoryId], event: int | None = None, storyline: int | None = None) -> int:
        """Move one story or several to an event, or to a new one. Returns the event. Later decisions follow it.

        `storyline` is read only when the event is new to the detector.
        """
        rows = self._rows(ids)
        event = int(self._keeper.state["next_event"]) if event is None else event
        check_number("event", event, 1, 2**62, whole=True)
        editing.move(self._keeper, rows, editing.group_rows(self._keeper, [event], [storyline])[0])
        return event

    def forget(self, ids: StoryId | Iterable[StoryId]) -> None:
        """Drop one story or several, so that nothing is matched with them again."""
        rows = self._rows(ids)
        self._method.forget(rows + self._keeper.state["base"], self.position)
        editing.forget(self._keeper, rows)

    def _rows(self, ids: StoryId | Iterable[StoryId]) -> Array:
        wanted = set(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else {ids}
        known, oldest = self._keeper.ids, self._keeper.oldest_row
        rows = [row for row in range(oldest, len(known)) if known[row] in wanted]
        if missing := wanted - {known[row] for row in rows}:
            raise NotFoundError(f"no story with the id {missing.pop()!r} is in the detector's window.")
        return np.array(rows, np.int64)

    def save(self, file: snapshot.File) -> None:
        """Write the whole state to a path or a binary stream. A file is replaced only once the new one is whole."""
        options, own = self._method.saved()
        arrays = self._keeper.arrays() | {f"method.{name}": array for name, array in own.items()}
        header = {"method": self.method, "options": options, "clock": asdict(self._clock), "ids": self._keeper.ids}
        snapshot.write(file, "detector", FORMAT, header, arrays)

    @classmethod
    def load(cls, file: snapshot.File, **options: Any) -> Self:
        """Go on where `save` left off. Pass again any option that was code, such as your own `encoder`."""
        header, arrays = snapshot.read(file, "detector", FORMAT)
        detector = cls.__new__(cls)
        detector._set_up(header["method"], header["options"] | options)
        detector._clock = Clock(**header["clock"])
        detector._keeper.restore(arrays, header["ids"])
        detector._method.restore({name[7:]: array for name, array in arrays.items() if name.startswith("method.")})
        return detector


def detect(stories: Any, method: str = "default", **options: Any) -> Events[Decision]:
    """Give every story an event, a new or old flag and a novelty, from the stories before it alone.

    `stories` are dicts, `Story` objects, a pandas or Polars frame, or the path of a file.
    A frame is decided in order of time, and answered in the order of its rows.
    """
    given = read(stories)
    decisions = Detector(method, **options).add_many(given.as_stream())
    return Events(given.as_given(decisions), given, options.get("places"))
