"""The places, names and dates that the store keeps of a story, taken from its evidence."""

from collections.abc import Sequence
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
    place: str | None
    """The path to its own place: ids with spaces between them."""
    listed: str
    """As JSON: the ids of places; names, each with its `EntityKind`; dates, with their first and last days."""
    facets: str
    places: list[Location]
    """Those that are listed, and those on the path."""
    countries: str
    categories: Categories = Categories()

    @property
    def findings(self) -> Findings:
        facets = f"{self.facets} {_category_facets(self.categories)}"
        kind, subject, industries = self.categories
        return Findings(self.place, self.listed, facets, self.countries, kind, subject, " ".join(industries))


@cache
def _category_facets(categories: Categories) -> str:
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
        columns = (entries[kept][field].tolist() for field in ("kind", "flags", "start", "end", "low", "high"))
        for owner, what, marks, start, end, low, high in zip(owners[kept].tolist(), *columns, strict=True):
            rows, _, dates = found[owner]
            words = (stories[owner].title if marks & e.IN_TITLE else stories[owner].text)[start:end]
            if what == e.PLACE:
                rows.insert(0 if marks & e.MAIN_PLACE else len(rows), low)
            else:
                dates.append((words, low, high))
        about = zip(found, self._finder.countries(stories, evidence), categories_of(groups), strict=True)
        return [self._mentions_of(*lists, countries)._replace(categories=own) for lists, countries, own in about]

    def _mentions_of(
        self, rows: list[int], names: StoryNames, dates: list[object], countries: tuple[str, ...]
    ) -> Mentions:
        where = self.locator.locate(rows[:MOST_OF_A_KIND], countries)
        listed = as_json([[place.id for place in where.listed], names.listed[:MOST_OF_A_KIND], dates[:MOST_OF_A_KIND]])
        facets = " ".join([where.facets, *names.facets])
        return Mentions(where.path_ids, listed, facets, where.listed + where.path, " ".join(countries))
