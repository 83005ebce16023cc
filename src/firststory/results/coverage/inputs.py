"""Coverage of stories from files and frames, which have to be analysed first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, timedelta
from functools import cached_property
from itertools import chain

from firststory.analysis.analyzer import Analyzer, OwnPlaces
from firststory.analysis.annotations import analyze_batches
from firststory.analysis.categories.taxonomy import FILLER
from firststory.core.batches import batched
from firststory.core.errors import InputError, NotFoundError, Option, Remedy
from firststory.core.story import Decision, Story
from firststory.detection.detector import Detector
from firststory.files.time_order import time_order, timestamps
from firststory.results.coverage import attention
from firststory.results.coverage.absences import absences, middle_of
from firststory.results.coverage.attention import Indexer, Matcher, Series
from firststory.results.coverage.reports import (
    DAY,
    Level,
    Report,
    grouped,
    is_day_only,
    with_several_sources,
)
from firststory.results.coverage.tables import Attention, Coverage, Spread
from firststory.summaries.choice import choose
from firststory.summaries.publishers import Publishers
from firststory.summaries.sample import Sample, to_read


class AnalysedInput:
    def __init__(
        self,
        stories: Sequence[Story],
        groups: Sequence[tuple[int, int]],
        decisions: Sequence[Decision] | None,
        places: "OwnPlaces | None",
        indexer: Indexer,
    ) -> None:
        """`groups` has each story's event and storyline. Any `decisions` tell which stories repeat another."""
        self._stories, self._places, self._indexer = stories, places, indexer
        publisher = Publishers((story.source, story.url) for story in stories)
        analyses = chain.from_iterable(analyze_batches(batched(stories), Analyzer(places=places)))
        self._decisions, self._oldest_first = decisions, time_order(timestamps(stories)).tolist()
        self._reports = [
            Report(
                at,
                story.id,
                *groups[at],
                publisher(story.source, story.url),
                *_time_of(story),
                story.headline,
                found.kind,
                found.subject,
                found.countries,
            )
            for at, (story, found) in enumerate(zip(stories, analyses, strict=True))
        ]
        self._events: dict[int, list[Report]] = {}
        for at in self._oldest_first:
            self._events.setdefault(groups[at][0], []).append(self._reports[at])

    def coverage(self) -> Coverage:
        self._check_sources()
        return Coverage(self._with_repeats, self._first_reports)

    def spread(self, level: Level, id: int) -> Spread:
        self._check_sources()
        storyline = self._members(level, id)[0].storyline
        others = grouped(self._with_repeats, level)
        own = others.pop(id, [])
        since = middle_of(own)
        publishing = {one.source for one in self._reports if since is None or since <= one.earliest <= since + DAY}
        related = {one.source for one in self._reports if one.storyline == storyline and one.counts}
        firsts = self._first_reports([id] if level == "event" else [])
        return Spread(own, firsts, absences(own, others.values(), publishing, related))

    def attention(self, storylines: list[int], sought: dict[str, list[str]], every: str | None) -> Attention:
        news = {one.number: one.time for one in self._reports if one.kind != FILLER and one.time is not None}
        if self._reports and all(one.time is None for one in self._reports):
            raise InputError("no story has a date.", Remedy("Name its column", Option("columns", {"time": "COLUMN"})))
        step = attention.step_for(every, list(news.values()))
        if not (storylines or any(sought.values())):
            sizes = Counter(self._reports[number].storyline for number in news)
            storylines = [storyline for storyline, _ in sizes.most_common(attention.USUAL_SERIES)]
        matched = ((kind, value, *self._matcher(kind, value)) for kind, values in sought.items() for value in values)
        series = [
            Series(kind, key, label, [news[number] for number in numbers if number in news])
            for kind, key, label, numbers in chain(self._of_storylines(storylines), matched)
        ]
        return Attention(attention.period_counts(series, list(news.values()), step, UTC), step)

    @cached_property
    def _matcher(self) -> Matcher:
        return self._indexer(self._stories, self._places)

    @cached_property
    def _with_repeats(self) -> list[Report]:
        shared = set(with_several_sources(grouped(self._reports, "event")))
        read = [self._reports[at] for at in self._oldest_first if self._reports[at].event in shared]
        numbers = {(one.event, one.id): one.number for one in read}
        repeats = {
            one.number: numbers.get((one.event, decision.revision_of if decision.copy_of is None else decision.copy_of))
            for one, decision in zip(read, self._decided(read), strict=True)
        }
        return [one._replace(repeats=repeats.get(one.number)) for one in self._reports]

    def _decided(self, reports: list[Report]) -> Iterator[Decision]:
        """`cluster` does not tell which stories are copies, so a detector reads them under the events that it gave."""
        if self._decisions is not None:
            yield from (self._decisions[one.number] for one in reports)
            return
        detector, start = Detector(), 0
        for batch in batched(self._stories[one.number] for one in reports):
            some, start = reports[start : start + len(batch)], start + len(batch)
            given = [Decision(one.number, one.event, one.storyline, False, 0.0) for one in some]
            yield from detector.decide(detector.analyze(batch), given)

    def _first_reports(self, events: list[int]) -> set[int]:
        return {self._chosen(event)[1] for event in events}

    def _chosen(self, event: int) -> tuple[int, int]:
        """The numbers of its title's story and of its first report."""
        read = to_read(members := self._events[event])
        choice = choose(
            Sample.of([self._stories[one.number] for one in read], [one.kind for one in read], len(members))
        )
        return read[choice.title].number, read[choice.first].number

    def _of_storylines(self, storylines: list[int]) -> Iterator[tuple[str, str, str, list[int]]]:
        for storyline in storylines:
            members = self._members("storyline", storyline)
            [(main, _)] = Counter(one.event for one in members).most_common(1)
            title = self._stories[self._chosen(main)[0]].headline
            yield "storyline", str(storyline), title, [one.number for one in members]

    def _members(self, level: Level, id: int) -> list[Report]:
        if not (members := [one for one in self._reports if getattr(one, level) == id]):
            raise NotFoundError(f"there is no {level} {id!r}. Take an id from the results' {level} column.")
        return members

    def _check_sources(self) -> None:
        if self._reports and not any(one.source for one in self._reports):
            remedy = Remedy("Name its column", Option("columns", {"source": "COLUMN"}))
            raise InputError("no story has a source or a link, so there are no sources to compare.", remedy)


def _time_of(story: Story) -> tuple[float | None, bool]:
    """The first day of 1970 and years such as 1 and 9999 stand for a missing date."""
    if story.time is None or not 1900 < story.time.year < 9999:
        return None, False
    seconds = story.time.replace(tzinfo=story.time.tzinfo or UTC).timestamp()
    offset = (story.time.utcoffset() or timedelta()).total_seconds()
    return (None, False) if abs(seconds) <= DAY else (seconds, is_day_only(seconds, offset))
