"""The places, names and dates that the store keeps of a story, taken from its evidence."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from firststory.analysis import evidence as e
from firststory.analysis.analyzer import Group
from firststory.analysis.categories.classifier import categories_of
from firststory.analysis.categories.taxonomy import Categories
from firststory.analysis.countries.model import CountryFinder
from firststory.analysis.places import Gazetteer
from firststory.core.story import Story
from firststory.monitor.ingest.locations import Locator
from firststory.monitor.ingest.names import StoryNames, names_of
from firststory.store.database import as_json
from firststory.store.ingest import Findings
from firststory.store.records import Location
from firststory.store.search import facet

LEAD_SENTENCES = 3
"""A place counts if it is the main one, is named twice, or comes this early in the text. Others are in passing."""
MOST_OF_A_KIND = 20


class Mentions(NamedTuple):
    findings: Findings
    places: dict[str, Location]
    """Those that its findings refer to, by id."""


def places_of(mentions: Iterable[Mentions]) -> Iterable[Location]:
    places: dict[str, Location] = {}
    for one in mentions:
        places |= one.places
    return places.values()


@cache
def category_facets(categories: Categories) -> str:
    industries = (facet("industry", industry) for industry in categories.industries)
    return " ".join([facet("kind", categories.kind), facet("subject", categories.subject), *industries])


class MentionExtractor:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self.locator, self._finder = Locator(gazetteer), CountryFinder(gazetteer)

    def mentions(self, stories: Sequence[Story], groups: list[Group], evidence: e.Evidence) -> list[Mentions]:
        entries = evidence.entries
        at = np.flatnonzero((entries["kind"] >= e.PLACE) & (entries["kind"] <= e.TIME))
        owners, entries = evidence.outside_asides(at)
        kind, flags, sentence = entries["kind"], entries["flags"], entries["first_sentence"]
        in_titles = np.diff(np.append(0, evidence.sentences["in_title"].cumsum())[evidence.sentence_bounds])
        early = (sentence - in_titles[owners] < LEAD_SENTENCES) | (entries["count"] > 1)
        salient = (flags & (e.MAIN_PLACE | e.IN_TITLE) != 0) | (early & (flags & e.DEMONYM == 0))
        kept = (kind == e.TIME) | salient
        found: list[tuple[list[int], StoryNames, list[object]]] = [([], one, []) for one in names_of(stories, evidence)]
        columns = (entries[field][kept].tolist() for field in ("kind", "flags", "start", "end", "low", "high"))
        for owner, what, marks, start, end, low, high in zip(owners[kept].tolist(), *columns, strict=True):
            rows, _, dates = found[owner]
            if what == e.PLACE:
                rows.insert(0 if marks & e.MAIN_PLACE else len(rows), low)
            else:
                story = stories[owner]
                dates.append(((story.title if marks & e.IN_TITLE else story.text)[start:end], low, high))
        about = zip(found, self._finder.countries(stories, evidence), categories_of(groups), strict=True)
        return [self._mentions_of(*lists, countries, categories) for lists, countries, categories in about]

    def _mentions_of(
        self, rows: list[int], names: StoryNames, dates: list[object], countries: tuple[str, ...], found: Categories
    ) -> Mentions:
        where = self.locator.locate(tuple(rows[:MOST_OF_A_KIND]), countries)
        listed = as_json([where.listed, names.listed[:MOST_OF_A_KIND], dates[:MOST_OF_A_KIND]])
        facets, industries = " ".join([where.facets, *names.facets, category_facets(found)]), " ".join(found.industries)
        findings = Findings(where.path, listed, facets, " ".join(countries), found.kind, found.subject, industries)
        return Mentions(findings, where.places)
