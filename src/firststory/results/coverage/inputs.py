"""Coverage of stories from files and frames, which have to be analysed first."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, timedelta
from functools import cache, cached_property
from itertools import chain

from firststory.analysis.analyzer import Analyzer, OwnPlaces
from firststory.analysis.annotations import Analysis, analyze_batches
from firststory.analysis.categories.taxonomy import FILLER
from firststory.analysis.mentions import EntityKind
from firststory.analysis.names.forms import form_of, short_keys
from firststory.analysis.places import Gazetteer
from firststory.analysis.places.typed_names import meanings
from firststory.core.batches import batched
from firststory.core.country_groups import group_id
from firststory.core.country_groups import groups as country_groups
from firststory.core.errors import InputError, NotFoundError, Option, Remedy
from firststory.core.story import Decision, Story
from firststory.detection.detector import Detector
from firststory.files.time_order import time_order, timestamps
from firststory.results.coverage import attention
from firststory.results.coverage.absences import absences, middle_of
from firststory.results.coverage.attention import Series
from firststory.results.coverage.reports import (
    DAY,
    Level,
    Report,
    SourceNames,
    grouped,
    is_day_only,
    with_several_sources,
)
from firststory.results.coverage.tables import Attention, Coverage, Spread
from firststory.summaries.choice import choose
from firststory.summaries.names import Mention, entities_of
from firststory.summaries.sample import Sample, to_read


class AnalysedInput:
    def __init__(
        self,
        stories: Sequence[Story],
        groups: Sequence[tuple[int, int]],
        decisions: Sequence[Decision] | None,
        places: "OwnPlaces | None",
    ) -> None:
        """`groups` has each story's event and storyline. Any `decisions` tell which stories repeat another."""
        self._stories, self._analyzer, self._source_name = stories, Analyzer(places=places), SourceNames()
        self._decisions, self._oldest_first = decisions, time_order(timestamps(stories)).tolist()
        self._reports = [
            Report(
                at,
                story.id,
                *groups[at],
                self._source_name(story.source, story.url),
                *_time_of(story),
                story.headline,
                found.kind,
                found.subject,
                found.countries,
            )
            for at, (story, found) in enumerate(zip(stories, self._analyses(), strict=True))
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

    def attention(
        self, storylines: list[int], names: list[str], places: list[str], sources: list[str], every: str | None
    ) -> Attention:
        news = {one.number: one.time for one in self._reports if one.kind != FILLER and one.time is not None}
        if self._reports and all(one.time is None for one in self._reports):
            raise InputError("no story has a date.", Remedy("Name its column", Option("columns", {"time": "COLUMN"})))
        step = attention.step_for(every, list(news.values()))
        if not (storylines or names or places or sources):
            sizes = Counter(self._reports[number].storyline for number in news)
            storylines = [storyline for storyline, _ in sizes.most_common(attention.USUAL_SERIES)]
        chosen = chain(self._of_storylines(storylines), self._naming(names, places), self._from_sources(sources))
        series = [
            Series(kind, key, label, [news[number] for number in numbers if number in news])
            for kind, key, label, numbers in chosen
        ]
        return Attention(attention.period_counts(series, list(news.values()), step, UTC), step)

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

    def _from_sources(self, sources: list[str]) -> Iterator[tuple[str, str, str, list[int]]]:
        for typed in sources:
            source = self._source_name(typed)
            if not (numbers := [one.number for one in self._reports if one.source == source]):
                raise NotFoundError(f'no story has the source "{typed}". Write it in full, as coverage lists it.')
            yield "source", typed, source, numbers

    def _naming(self, names: list[str], places: list[str]) -> Iterator[tuple[str, str, str, list[int]]]:
        gazetteer = self._analyzer.gazetteer
        sought = {typed: meanings(gazetteer, typed)[0] for typed in places if not group_id(typed)}
        row_of, mentions, located = cache(gazetteer.row_of), [], []
        for one in self._analyses() if names or places else ():
            mentions.append([Mention(name.name, EntityKind[name.kind.upper()], one.lang) for name in one.names])
            located.append((one.countries, {row_of(place.id) for place in one.places if places and not place.demonym}))
        for name in names:
            yield "name", name, name, _stories_naming(name, mentions) or _stories_writing(name, self._stories)
        for typed in places:
            if id := group_id(typed):
                group = country_groups()[id]
                yield "place", typed, group.names[0], _stories_about(set(group.countries.split()), located)
            else:
                yield "place", typed, sought[typed].label, _stories_in(row_of(sought[typed].id), located, gazetteer)

    def _analyses(self) -> Iterator[Analysis]:
        return chain.from_iterable(analyze_batches(batched(self._stories), self._analyzer))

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


def _stories_naming(name: str, mentions: Sequence[Sequence[Mention]]) -> list[int]:
    """In any spelling. A surname stands for whoever it most often means."""
    sought, langs = form_of(name), {one.text: one.lang for story in mentions for one in story}
    keys = {text: {*form_of(text, lang).own, *short_keys(text, lang, True)} for text, lang in langs.items()}
    akin = {*sought.own, *short_keys(name, "", True), *short_keys(name, "", False)}
    entities = entities_of([[one for one in story if keys[one.text] & akin] for story in mentions])
    exact = [
        one for one in entities if any({*form_of(text, langs[text]).own} & {*sought.own} for text in one.spellings)
    ]
    fuller = [one for one in entities if any(keys[text] & {*sought.own} for text in one.spellings)]
    spellings = {text for entity in exact or fuller[:1] for text in entity.spellings}
    return [at for at, story in enumerate(mentions) if any(one.text in spellings for one in story)]


def _stories_writing(name: str, stories: Sequence[Story]) -> list[int]:
    """For a name that the tagger does not give, such as "Pope Leo", which has a title."""
    written = re.compile(r"(?<!\w){}(?!\w)".format(r"\s+".join(map(re.escape, name.split()))), re.IGNORECASE)
    return [at for at, story in enumerate(stories) if written.search(story.title) or written.search(story.text)]


def _stories_about(countries: set[str], located: Iterable[tuple[Sequence[str], set[int]]]) -> list[int]:
    return [at for at, (about, _) in enumerate(located) if countries.intersection(about)]


def _stories_in(place: int, located: Iterable[tuple[Sequence[str], set[int]]], gazetteer: Gazetteer) -> list[int]:
    """A country or a continent takes the stories about it, and any other place those that name a part of it."""
    holds = cache(lambda row: row == place or gazetteer.contains(place, row))
    if countries := {code for code, row in gazetteer.countries.items() if holds(row)}:
        return _stories_about(countries, located)
    return [at for at, (_, named) in enumerate(located) if any(map(holds, named))]
