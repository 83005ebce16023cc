"""A cluster's summary, with where, who and when added from the evidence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import Any

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.annotations import Analysis, analyze_batches
from firststory.analysis.characters import fold, unaccent
from firststory.clustering.archive import Archive
from firststory.core.batches import batched
from firststory.core.wording import shortened
from firststory.kernels.compiler import Array
from firststory.summaries.places import AGREEMENT, agreed_place, lead_of
from firststory.summaries.summary import READ_STORIES, Summary, spread, summarize

CLUSTERS_AT_ONCE = 256
MOST_PEOPLE = 3


@dataclass(frozen=True, slots=True)
class Description(Summary):
    place: str = ""
    people: tuple[str, ...] = ()
    histogram: tuple[tuple[date, int], ...] = ()
    """How many stories were published on each day that had any."""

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
            "first": self.first and self.first.isoformat(),
            "last": self.last and self.last.isoformat(),
            "histogram": {day.isoformat(): count for day, count in self.histogram},
        }


def describe(clusters: Sequence[Array], archive: Archive, analyzer: Analyzer) -> Iterator[Description]:
    """Each from a few of its stories. Those of many clusters are fetched and analysed together, and only once."""
    for start in range(0, len(clusters), CLUSTERS_AT_ONCE):
        some = [members.tolist() for members in clusters[start : start + CLUSTERS_AT_ONCE]]
        samples = [spread(members, READ_STORIES) for members in some]
        wanted = sorted(set().union(*samples))
        stories = dict(zip(wanted, archive.take(wanted), strict=True))
        leads = map(lead_of, stories.values())
        analyses = dict(zip(wanted, chain.from_iterable(analyze_batches(batched(leads), analyzer)), strict=True))
        for members, read in zip(some, samples, strict=True):
            summary, analysed = summarize([stories[at] for at in read]), [analyses[at] for at in read]
            days = Counter(time.date() for at in members if (time := archive.outlines[at].time))
            place = agreed_place(analysed)
            where_who_when = place.label if place else "", _people(analysed), tuple(sorted(days.items()))
            yield Description(summary.headline, summary.keywords, summary.sentences, *where_who_when)


def _people(analyses: list[Analysis]) -> tuple[str, ...]:
    written = [[shortened(name.name) for name in analysis.names if name.kind == "person"] for analysis in analyses]
    usual = {unaccent(fold(name)): name for name, _ in reversed(Counter(chain.from_iterable(written)).most_common())}
    named = [dict.fromkeys(usual[unaccent(fold(name))] for name in names) for names in written]
    votes = Counter(name for names in named for name in names)
    # A lone surname counts for the commonest full name, unless that is too rare to be the one meant.
    full_names = [(name.split()[-1], name, count) for name, count in reversed(votes.most_common()) if " " in name]
    fullest = {last: name for last, name, count in full_names if count >= AGREEMENT * votes[last]}
    votes = Counter(full for names in named for full in dict.fromkeys(fullest.get(name, name) for name in names))
    return tuple(name for name, count in votes.most_common(MOST_PEOPLE) if count >= AGREEMENT * len(analyses))
