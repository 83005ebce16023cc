"""Coverage of stories from files and frames, which have to be analysed first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, timedelta
from functools import cache
from itertools import chain

from firststory.analysis.analyzer import Analyzer, OwnPlaces
from firststory.analysis.annotations import Analysis, analyze_batches
from firststory.analysis.categories.classifier import Classifier
from firststory.analysis.categories.taxonomy import FILLER
from firststory.analysis.mentions import EntityKind
from firststory.analysis.names.forms import form_of, short_keys
from firststory.analysis.places import Gazetteer
from firststory.analysis.places.typed_names import meanings
from firststory.core.batches import batched
from firststory.core.errors import InputError, NotFoundError, Option, Remedy
from firststory.core.story import Story, StoryId
from firststory.results.coverage import attention
from firststory.results.coverage.absences import absences, middle_of
from firststory.results.coverage.attention import Series
from firststory.results.coverage.reports import DAY, Level, Report, SourceNames, grouped, is_day_only
from firststory.results.coverage.tables import Attention, Coverage, Spread
from firststory.results.descriptions import title_of
from firststory.summaries.names import Mention, entities_of


class AnalysedInput:
    def __init__(
        self,
        stories: Sequence[Story],
        groups: Sequence[tuple[int, int]],
        originals: Sequence[StoryId | None],
        places: "OwnPlaces | None",
    ) -> None:
        """For each story, `groups` has its event and storyline, and `originals` the id of any story that it repeats."""
        self._stories, self._analyzer, self._source_name = stories, Analyzer(places=places), SourceNames()
        numbers = {(event, story.id): at for at, (story, (event, _)) in enumerate(zip(stories, groups, strict=True))}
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
                numbers.get((groups[at][0], originals[at])),
            )
            for at, (story, found) in enumerate(zip(stories, self._analyses(), strict=True))
        ]

    def coverage(self) -> Coverage:
        self._check_sources()
        return Coverage(self._reports)

    def spread(self, level: Level, id: int) -> Spread:
        self._check_sources()
        storyline = self._members(level, id)[0].storyline
        others = grouped(self._reports, level)
        own = others.pop(id, [])
        since = middle_of(own)
        publishing = {one.source for one in self._reports if since is None or since <= one.earliest <= since + DAY}
        related = {one.source for one in self._reports if one.storyline == storyline and one.counts}
        return Spread(own, absences(own, others.values(), publishing, related))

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

    def _of_storylines(self, storylines: list[int]) -> Iterator[tuple[str, str, str, list[int]]]:
        classifier = Classifier()
        for storyline in storylines:
            members = self._members("storyline", storyline)
            [(main, _)] = Counter(one.event for one in members).most_common(1)
            leading = sorted((one for one in members if one.event == main), key=lambda one: one.latest)
            title = title_of([self._stories[one.number] for one in leading], classifier)
            yield "storyline", str(storyline), title, [one.number for one in members]

    def _from_sources(self, sources: list[str]) -> Iterator[tuple[str, str, str, list[int]]]:
        for typed in sources:
            source = self._source_name(typed)
            if not (numbers := [one.number for one in self._reports if one.source == source]):
                raise NotFoundError(f'no story has the source "{typed}". Write it in full, as coverage lists it.')
            yield "source", typed, source, numbers

    def _naming(self, names: list[str], places: list[str]) -> Iterator[tuple[str, str, str, list[int]]]:
        gazetteer = self._analyzer.gazetteer
        sought = {typed: meanings(gazetteer, typed)[0] for typed in places}
        row_of, mentions, located = cache(gazetteer.row_of), [], []
        for one in self._analyses() if names or places else ():
            mentions.append([Mention(name.name, EntityKind[name.kind.upper()], one.lang) for name in one.names])
            located.append((one.countries, {row_of(place.id) for place in one.places if places and not place.demonym}))
        for name in names:
            yield "name", name, name, _stories_naming(name, mentions)
        for typed, place in sought.items():
            yield "place", typed, place.label, _stories_in(row_of(place.id), located, gazetteer)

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


def _stories_in(place: int, located: Iterable[tuple[Sequence[str], set[int]]], gazetteer: Gazetteer) -> list[int]:
    """A country or a continent takes the stories about it, and any other place those that name a part of it."""
    holds = cache(lambda row: row == place or gazetteer.contains(place, row))
    if countries := {code for code, row in gazetteer.countries.items() if holds(row)}:
        return [at for at, (about, _) in enumerate(located) if countries.intersection(about)]
    return [at for at, (_, named) in enumerate(located) if any(map(holds, named))]
