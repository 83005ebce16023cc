"""A cluster's summary, with where, who and when added from the evidence."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from itertools import chain
from typing import Any

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.annotations import Analysis, analyze_batches
from firststory.analysis.categories.classifier import Classifier
from firststory.analysis.categories.taxonomy import is_filler
from firststory.analysis.mentions import EntityKind
from firststory.analysis.places import Gazetteer, Place
from firststory.clustering.archive import Archive
from firststory.core.batches import batched
from firststory.core.story import Story, StoryId
from firststory.core.wording import shortened
from firststory.kernels.compiler import Array
from firststory.summaries.choice import choose
from firststory.summaries.names import Mention, entities_of
from firststory.summaries.places import AGREEMENT, agreed_place, path_to, scene_of
from firststory.summaries.sample import Sample, to_read
from firststory.summaries.summary import Summary, summarize

CLUSTERS_AT_ONCE = 256
MOST_PEOPLE = 3
READ_CHARACTERS = 2000


@dataclass(frozen=True, slots=True)
class Description(Summary):
    place: str = ""
    people: tuple[str, ...] = ()
    histogram: tuple[tuple[date, int], ...] = ()
    """How many stories were published on each day that had any."""
    filler: bool = False
    """Whether most of its stories are."""
    first_story: StoryId | None = None
    """The id of its first report: the earliest story that is about what the rest are."""

    @property
    def first(self) -> date | None:
        return self.histogram[0][0] if self.histogram else None

    @property
    def last(self) -> date | None:
        return self.histogram[-1][0] if self.histogram else None

    def counts(self, first: date, last: date, bins: int) -> list[int]:
        """The histogram in so many equal parts of a period. Days outside it count towards its ends."""
        counts, days = [0] * bins, (last - first).days + 1
        for day, count in self.histogram:
            counts[min(max((day - first).days * bins // days, 0), bins - 1)] += count
        return counts

    def to_dict(self) -> dict[str, Any]:
        return Summary.to_dict(self) | {
            "place": self.place,
            "people": list(self.people),
            "filler": self.filler,
            "first_story": self.first_story,
            "first": self.first and self.first.isoformat(),
            "last": self.last and self.last.isoformat(),
            "histogram": {day.isoformat(): count for day, count in self.histogram},
        }


def describe(clusters: Sequence[Array], archive: Archive, analyzer: Analyzer) -> Iterator[Description]:
    """Describe each cluster from a sample of its stories. The samples of many clusters are analysed together."""
    for start in range(0, len(clusters), CLUSTERS_AT_ONCE):
        some = clusters[start : start + CLUSTERS_AT_ONCE]
        samples = [[int(members[at]) for at in to_read(range(len(members)))] for members in some]
        wanted = sorted(set().union(*samples))
        stories = dict(zip(wanted, archive.take(wanted), strict=True))
        analyses = dict(zip(wanted, analyze_leads(stories.values(), analyzer), strict=True))
        for members, read in zip(some, samples, strict=True):
            sample = Sample.of([stories[at] for at in read], [analyses[at].kind for at in read], len(members))
            summary, analysed = summarize(sample), [analyses[read[at]] for at in sample.spread]
            first = sample.stories[choose(sample).first].id if read else None
            place = place_of(analysed, analyzer.gazetteer)
            where_who_when = place.label if place else "", _people(analysed), _histogram(archive.days[members])
            filler = is_filler([one.kind for one in analysed])
            yield Description(summary.headline, summary.keywords, summary.sentences, *where_who_when, filler, first)


def _histogram(days: Array) -> tuple[tuple[date, int], ...]:
    return tuple((date.fromordinal(day), count) for day, count in sorted(Counter(days.tolist()).items()) if day)


def title_of(stories: Sequence[Story], classifier: Classifier) -> str:
    """The headline that `describe` gives these stories, which are oldest first."""
    read = to_read(stories)
    kinds = [one.kind for one in classifier.categories(read)]
    return read[choose(Sample.of(read, kinds, len(stories))).title].headline


def analyze_leads(stories: Iterable[Story], analyzer: Analyzer) -> Iterator[Analysis]:
    """The start of a story is enough to tell where and who."""
    leads = (replace(story, text=story.text[:READ_CHARACTERS]) for story in stories)
    return chain.from_iterable(analyze_batches(batched(leads), analyzer))


def place_of(analyses: Sequence[Analysis], gazetteer: Gazetteer) -> Place | None:
    scenes = (_scene(analysis, gazetteer) for analysis in analyses)
    row = agreed_place(Counter(path_to(gazetteer, scene) for scene in scenes if scene is not None), len(analyses))
    return None if row is None else _place_at(gazetteer, row)


def _scene(analysis: Analysis, gazetteer: Gazetteer) -> int | None:
    named = sorted(analysis.places, key=lambda place: not place.main)
    return scene_of(gazetteer, [_row_of(gazetteer, place.id) for place in named], analysis.countries)


_row_of = lru_cache(1 << 14)(Gazetteer.row_of)  # finding an id takes a pass over the gazetteer
_place_at = lru_cache(1 << 14)(Gazetteer.__getitem__)


def _people(analyses: list[Analysis]) -> tuple[str, ...]:
    if not any(name.kind == "person" for one in analyses for name in one.names):
        return ()
    named = entities_of(
        [
            [Mention(shortened(name.name), EntityKind[name.kind.upper()], one.lang) for name in one.names]
            for one in analyses
        ]
    )
    people = [one for one in named if one.kind == EntityKind.PERSON][:MOST_PEOPLE]
    return tuple(one.name for one in people if one.stories >= AGREEMENT * len(analyses))
