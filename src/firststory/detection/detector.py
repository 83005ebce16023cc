"""The stateful detector."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, Self

import numpy as np

from firststory.analysis.analyzer import Analyzer, Group, OwnPlaces, extract, tag
from firststory.analysis.evidence import Evidence
from firststory.analysis.own_tagger import Tagger
from firststory.core.batches import batched, pipelined
from firststory.core.clock import Clock
from firststory.core.errors import NotFoundError
from firststory.core.fingerprint import analysis_fingerprint
from firststory.core.records import Records
from firststory.core.story import Decision, Story, StoryId
from firststory.detection import edits, loop, snapshot
from firststory.detection.arrays import COPY, NONE, REASONS, REVISION, STORY, VERDICT, Batch
from firststory.detection.encoders import EncoderChoice
from firststory.detection.linker.model import Model
from firststory.detection.memory import Workspace
from firststory.detection.method import check_number, make_method
from firststory.detection.reasons import explain
from firststory.detection.repeats import find_copied_headlines, marks_of
from firststory.files import StoryInput, StrPath, as_stories, as_story
from firststory.kernels.compiler import Array
from firststory.kernels.keys import keys_of

FORMAT = 1

_UNDECIDED = np.array([(1.0, NONE, NONE, NONE, NONE, [NONE] * REASONS, 0, True, False)], VERDICT)
_UNPLACED = np.zeros(1, STORY)
_UNPLACED["group"] = _UNPLACED["previous"] = _UNPLACED["original"] = NONE


class Analyzed(NamedTuple):
    """A batch of stories with their evidence. None of it depends on the detector's memory."""

    stories: list[Story]
    evidence: Evidence
    marks: Array
    extra: Any
    """What the method adds, such as sentence vectors."""


class _Split(NamedTuple):
    """A batch on its way to being `Analyzed`."""

    stories: list[Story]
    groups: list[Group]
    extra: Any

    def tagged(self) -> "_Split":
        return self._replace(groups=tag(self.groups))

    def gathered(self) -> Analyzed:
        return _analyzed(self.stories, extract(self.groups), self.extra)


def _analyzed(stories: list[Story], evidence: Evidence, extra: Any) -> Analyzed:
    return Analyzed(stories, evidence, marks_of(stories, evidence.digests), extra)


class _Decided(NamedTuple):
    """A batch with its verdicts, and all that its decisions need from the detector's memory."""

    analyzed: Analyzed
    verdicts: Array
    ids: list[Any]
    events: list[int]
    storylines: list[int]
    originals: list[Any]
    """The id of the story that each one repeats."""

    def explained(self) -> tuple[list[Story], list[Decision]]:
        stories, verdicts = self.analyzed.stories, self.verdicts
        whys = explain(stories, self.analyzed.evidence, verdicts["reasons"])
        repeats = list(zip(verdicts["repeat"].tolist(), self.originals, strict=True))
        copied, revised = ([one if repeat == kind else None for repeat, one in repeats] for kind in (COPY, REVISION))
        new, novelty = verdicts["new"].tolist(), verdicts["novelty"].round(6).tolist()
        return stories, list(map(Decision, self.ids, self.events, self.storylines, new, novelty, whys, copied, revised))


class Detector:
    """Decides each story on arrival, from earlier stories only. Use it from one thread at a time.

    The decisions are the same whether stories come one by one or in batches, and across a `save` and `load`.
    """

    def __init__(
        self,
        method: str = "default",
        *,
        encoder: EncoderChoice | None = None,
        model: Model | StrPath | None = None,
        granularity: float | None = None,
        window: int | None = None,
        places: "OwnPlaces | None" = None,
        tagger: Tagger | None = None,
        **paper_options: object,
    ) -> None:
        """The parameters are those of `firststory.detect`."""
        options = {"encoder": encoder, "model": model, "granularity": granularity, **paper_options}
        options |= {"window": window, "places": places, "tagger": tagger}
        self._set_up(method, options)
        self.algorithm.start(self.workspace, self._analyzer)

    def _set_up(self, method: str, options: dict[str, Any]) -> None:
        self.method = method
        self.algorithm = make_method(method, {name: value for name, value in options.items() if value is not None})
        self._analyzer = self.algorithm.analyzer()
        self.workspace = Workspace(self.algorithm.window)
        self._clock = Clock()

    @property
    def position(self) -> int:
        """How many stories it has been given."""
        return int(self.workspace.state["position"])

    @property
    def fingerprint(self) -> str:
        """Differs between detectors that may analyse or decide a story differently, as after an upgrade."""
        return f"{analysis_fingerprint()} {self.method} {self.algorithm.fingerprint()}"

    @property
    def analyzer(self) -> Analyzer:
        """What made the evidence that `analyze` gives."""
        return self._analyzer

    def add(self, story: Story | Mapping[str, Any] | str) -> Decision:
        """Decide one story."""
        return self.decide(self.analyze([as_story(story)]))[0]

    def add_many(self, stories: StoryInput) -> Records[Decision]:
        """Decide dicts, `Story` objects, a data frame or a file, in the order given."""
        decisions: Records[Decision] = Records()
        for _, decided in self.add_batches(batched(as_stories(stories))):
            decisions += decided
        return decisions

    def add_batches(self, batches: Iterable[list[Story]]) -> Iterator[tuple[list[Story], list[Decision]]]:
        """Work on several batches at once, each at another stage, so each answer comes a few batches late."""
        return pipelined(map(self._split, batches), _Split.tagged, _Split.gathered, self._decided, _Decided.explained)

    def replay(self, stories: StoryInput, decisions: Iterable[Decision]) -> None:
        """Remember stories under the events and storylines that were decided for them before."""
        pending = iter(decisions)
        for batch in batched(as_stories(stories)):
            self.decide(self.analyze(batch), [decision for _, decision in zip(batch, pending, strict=False)])

    def analyze(self, stories: list[Story], vectors: Array | None = None, evidence: Evidence | None = None) -> Analyzed:
        """Analyse a batch for `decide`. The result depends on nothing but the stories.

        `vectors` are those that the encoder gave for these stories before. It is then not run again. Nor is
        the `analyzer`, if its `evidence` is given.
        """
        extra = self.algorithm.analyze(stories) if vectors is None else vectors
        return _analyzed(stories, self._analyzer.evidence(stories) if evidence is None else evidence, extra)

    def _split(self, stories: list[Story]) -> _Split:
        return _Split(stories, self._analyzer.split(stories), self.algorithm.analyze(stories))

    def decide(self, analyzed: Analyzed, given: Sequence[Decision] | None = None) -> list[Decision]:
        """Decide an analysed batch. `given` are earlier decisions, which then stand in place of the method's."""
        return self._decided(analyzed, given).explained()[1]

    def run(self, analyzed: Analyzed, given: Sequence[Decision] | None = None, times: Array | None = None) -> Array:
        """As `decide`, but the result is an array of VERDICT. `times` are in days, and overrule the clock."""
        workspace, (stories, evidence, marks, extra) = self.workspace, analyzed
        workspace.compact_if_due()
        verdicts = _UNDECIDED.repeat(len(stories))
        if given is not None:
            events, storylines = [one.event for one in given], [one.storyline or None for one in given]
            verdicts["given"] = edits.group_rows(workspace, events, storylines)
        borne, mark_rows = marks != 0, np.full(marks.shape, NONE, np.int32)
        mark_rows[borne] = workspace.term_rows(marks[borne])
        batch = Batch(evidence, workspace.term_rows(evidence.entries["key"]), mark_rows, verdicts)
        workspace.make_room(len(stories), len(evidence.entries), (evidence.bounds[1:] - evidence.bounds[:-1]).max())
        context = self.algorithm.context(workspace, batch, extra)
        self._enter(stories, evidence, times)
        try:
            while (at := self._run_loop(context, batch)) < len(stories):
                self.algorithm.review(workspace, batch, at, stories[at])
        except BaseException:
            while self._run_loop(context, batch) < len(stories):  # so that an interrupt leaves no story half decided
                pass
            raise
        return verdicts

    def _run_loop(self, context: tuple[Any, ...], batch: Batch) -> int:
        """Go on with the batch, and return where it paused or ended."""
        workspace, count = self.workspace, len(batch.verdicts)
        while True:
            start = count - (len(workspace.ids) - workspace.rows)  # the whole batch has its ids already
            at = loop.run(context, workspace.memory, workspace.scratch, batch, start)
            if at == count or batch.verdicts[at]["paused"]:
                return at
            workspace.rebuild_index()

    def _enter(self, stories: list[Story], evidence: Evidence, times: Array | None) -> None:
        workspace = self.workspace
        rows = slice(workspace.rows, workspace.rows + len(stories))
        workspace.memory.digests[rows], records = evidence.digests, workspace.memory.stories[rows]
        records[:] = _UNPLACED
        records["time"] = [self._clock.tick(story.time) for story in stories] if times is None else times
        records["day"] = [story.time.toordinal() if story.time else 0 for story in stories]
        sources = [story.source for story in stories]
        records["source"] = keys_of(sources) * np.array(list(map(bool, sources)))
        workspace.ids += [n if story.id is None else story.id for n, story in enumerate(stories, self.position + 1)]

    def _decided(self, analyzed: Analyzed, given: Sequence[Decision] | None = None) -> _Decided:
        verdicts, workspace = self.run(analyzed, given), self.workspace
        first, groups, base = (
            workspace.rows - len(verdicts),
            workspace.memory.groups["id"],
            int(workspace.state["base"]),
        )
        originals = workspace.memory.stories["original"][first : workspace.rows].copy()
        find_copied_headlines(workspace.memory, verdicts, originals)
        return _Decided(
            analyzed,
            verdicts,
            workspace.ids[first:],
            groups[verdicts["event"]].tolist(),
            groups[verdicts["storyline"]].tolist(),
            [None if position == NONE else workspace.ids[position - base] for position in originals.tolist()],
        )

    def __contains__(self, story_id: object) -> bool:
        """Whether a story with this id is still remembered."""
        return story_id is not None and story_id in self.workspace.ids[self.workspace.oldest_row :]

    def remembered(self) -> set[StoryId | None]:
        """The ids of the stories in the window."""
        return set(self.workspace.ids[self.workspace.oldest_row :]) - {None}

    def number_events_from(self, event: int) -> None:
        """Give no new event a lower id than this, because something else has given those out."""
        self.workspace.state["next_event"] = max(self.workspace.state["next_event"], event)

    def reassign(self, ids: StoryId | Iterable[StoryId], event: int | None = None, storyline: int | None = None) -> int:
        """Move one story or several to an event, or to a new one. Returns the event. Later decisions follow it.

        `storyline` is read only when the event is new to the detector.
        """
        rows = self._rows(ids)
        event = int(self.workspace.state["next_event"]) if event is None else event
        check_number("event", event, 1, 2**62, whole=True)
        edits.move(self.workspace, rows, edits.group_rows(self.workspace, [event], [storyline])[0])
        return event

    def forget(self, ids: StoryId | Iterable[StoryId]) -> None:
        """Drop one story or several, so that nothing is matched with them again."""
        rows = self._rows(ids)
        self.algorithm.forget(rows + self.workspace.state["base"], self.position)
        edits.forget(self.workspace, rows)

    def _rows(self, ids: StoryId | Iterable[StoryId]) -> Array:
        wanted = set(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else {ids}
        known, oldest = self.workspace.ids, self.workspace.oldest_row
        rows = [row for row in range(oldest, len(known)) if known[row] in wanted]
        if missing := wanted - {known[row] for row in rows}:
            raise NotFoundError(f"no story with the id {missing.pop()!r} is in the detector's window.")
        return np.array(rows, np.int64)

    def save(self, file: snapshot.File) -> None:
        """Write the whole state to a path or a binary stream. A file is replaced only once the new one is whole."""
        options, own = self.algorithm.saved()
        arrays = self.workspace.arrays() | {f"method.{name}": array for name, array in own.items()}
        header = {"method": self.method, "options": options, "clock": asdict(self._clock), "ids": self.workspace.ids}
        snapshot.write(file, "detector", FORMAT, header, arrays)

    @classmethod
    def load(cls, file: snapshot.File, **options: Any) -> Self:
        """Go on where `save` left off. Pass again any option that was code, such as your own `encoder`."""
        header, arrays = snapshot.read(file, "detector", FORMAT)
        detector = cls.__new__(cls)
        detector._set_up(header["method"], header["options"] | options)
        detector._clock = Clock(**header["clock"])
        detector.workspace.restore(arrays, header["ids"])
        detector.algorithm.restore({name[7:]: array for name, array in arrays.items() if name.startswith("method.")})
        return detector
