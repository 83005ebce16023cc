"""`analyze`: the kind, subject, terms, names, places and times of each story."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from firststory.analysis.analyzer import Analyzer, OwnPlaces
from firststory.analysis.mentions import NameMention, PlaceMention, Term, TimeMention
from firststory.analysis.own_tagger import Tagger
from firststory.analysis.unpacker import Unpacker
from firststory.core.batches import batched
from firststory.core.records import Records
from firststory.core.story import Story, StoryId
from firststory.files import StoryInput, as_stories

CLASSES = ("terms", "names", "places", "times")


class Analysis:
    """The terms, names, places and times of one story. Each list is built from arrays when it is first read."""

    __slots__ = ("_id", "_index", "_unpacker")

    def __init__(self, id: StoryId, unpacker: Unpacker, index: int) -> None:
        self._id, self._unpacker, self._index = id, unpacker, index

    @property
    def id(self) -> StoryId:
        return self._id

    @property
    def story(self) -> Story:
        return self._unpacker.stories[self._index]

    @property
    def lang(self) -> str:
        return self._unpacker.lang

    @property
    def kind(self) -> str:
        """report, comment, roundup, filler or unknown."""
        return self._unpacker.categories[self._index].kind

    @property
    def subject(self) -> str:
        """One of IPTC's 17 top-level topics, such as "crime" or "sport", or "unknown"."""
        return self._unpacker.categories[self._index].subject

    @property
    def industries(self) -> tuple[str, ...]:
        """Any of aviation, banking, cars, energy, metals and pharma."""
        return self._unpacker.categories[self._index].industries

    @property
    def terms(self) -> tuple[Term, ...]:
        """The stems of its content words, by falling rank score."""
        return self._unpacker.terms[self._index]

    @property
    def names(self) -> tuple[NameMention, ...]:
        return self._unpacker.names[self._index]

    @property
    def places(self) -> tuple[PlaceMention, ...]:
        return self._unpacker.places[self._index]

    @property
    def countries(self) -> tuple[str, ...]:
        """The ISO 3166 codes of up to three countries that it is about, named or not. The main one is first."""
        return self._unpacker.countries[self._index]

    @property
    def times(self) -> tuple[TimeMention, ...]:
        return self._unpacker.times[self._index]

    @property
    def main_place(self) -> PlaceMention | None:
        """The first mention of the place that the story is mainly about."""
        return next((place for place in self.places if place.main), None)

    def to_row(self) -> dict[str, Any]:
        """As `to_dict`, but the lists hold the typed records, which msgspec writes as JSON several times faster."""
        main = self.main_place
        lists = {name: getattr(self, name) for name in CLASSES}
        return {
            "id": self.id,
            "lang": self.lang,
            "kind": self.kind,
            "subject": self.subject,
            "industries": list(self.industries),
            "countries": list(self.countries),
            **lists,
            "main_place": main.to_dict() if main else None,
        }

    def to_dict(self) -> dict[str, Any]:
        row = self.to_row()
        return row | {name: [finding.to_dict() for finding in row[name]] for name in CLASSES}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Analysis) and self.to_row() == other.to_row()

    def __hash__(self) -> int:
        return hash((self.id, self.lang))

    def __repr__(self) -> str:
        names = list(dict.fromkeys(name.name for name in self.names))
        places = list(dict.fromkeys(place.label for place in self.places))
        times = [time.text for time in self.times]
        return f"Analysis(id={self.id!r}, lang={self.lang!r}, {names=}, {places=}, {times=}, {len(self.terms)} terms)"


def analyze(
    stories: StoryInput, *, lang: str | None = None, places: "OwnPlaces | None" = None, tagger: Tagger | None = None
) -> Records[Analysis]:
    """The work of `firststory.analyze`, which documents the parameters."""
    if places is None and tagger is None:
        analyzer = _cached_analyzer(lang, threading.get_ident())
    else:
        analyzer = Analyzer(lang=lang, places=places, tagger=tagger)
    return Records(analysis for batch in analyze_batches(batched(as_stories(stories)), analyzer) for analysis in batch)


@lru_cache(maxsize=4)
def _cached_analyzer(lang: str | None, thread: int) -> Analyzer:
    """Setting up takes a hundred times as long as one story, and `analyze` is often called in a loop."""
    return Analyzer(lang=lang)


def analyze_batches(batches: Iterable[Sequence[Story]], analyzer: Analyzer) -> Iterator[list[Analysis]]:
    """The streaming form of `analyze`. A story without an id gets its position in the stream, counted from 1."""
    done = 0
    for stories in batches:
        analyses = {}
        for group in analyzer.groups(stories):
            unpacker = Unpacker(group, analyzer.gazetteer)
            for position, index in enumerate(group.indexes):
                id = stories[index].id
                analyses[index] = Analysis(done + index + 1 if id is None else id, unpacker, position)
        done += len(stories)
        yield [analyses[index] for index in range(len(stories))]
