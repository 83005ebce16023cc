"""The places, names and dates that the store keeps of a story, taken from its evidence."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from firststory.analysis import evidence as e
from firststory.analysis.places import Gazetteer
from firststory.core.story import Story
from firststory.monitor.ingest.names import StoryNames, names_of
from firststory.store.database import as_json
from firststory.store.ingest import Findings
from firststory.store.records import Location
from firststory.store.search import facet
from firststory.summaries.places import path_to

LEAD_SENTENCES = 3
"""A place counts if it is the main one, is named twice, or comes this early in the text. Others are in passing."""
MOST_OF_A_KIND = 20


class Mentions(NamedTuple):
    place: str | None
    """The path to the main one: ids with spaces between them."""
    listed: str
    """As JSON: the ids of places; names, each with its `EntityKind`; dates, with their first and last days."""
    facets: str
    places: list[Location]
    """Those that are listed, and those on the path."""

    @property
    def findings(self) -> Findings:
        return Findings(self.place, self.listed, self.facets)


class MentionExtractor:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self._places: dict[int, tuple[Location, list[str]]] = {}
        self._facet = cache(lambda row: facet("place", gazetteer[row].id))
        self._path = cache(lambda row: [Location.of(gazetteer[step]) for step in path_to(gazetteer, row)])

    def mentions(self, stories: Sequence[Story], evidence: e.Evidence) -> list[Mentions]:
        entries = evidence.entries
        at = np.flatnonzero((entries["kind"] >= e.PLACE) & (entries["kind"] <= e.TIME))
        owners, entries = evidence.bounds.searchsorted(at, "right") - 1, entries[at]
        kind, flags, sentence = entries["kind"], entries["flags"], entries["first_sentence"]
        in_titles = np.diff(np.append(0, evidence.sentences["in_title"].cumsum())[evidence.sentence_bounds])
        early = (sentence - in_titles[owners] < LEAD_SENTENCES) | (entries["count"] > 1)
        salient = (flags & (e.MAIN_PLACE | e.IN_TITLE) != 0) | (early & (flags & e.DEMONYM == 0))
        aside = evidence.sentences["aside"][evidence.sentence_bounds[owners] + sentence]
        kept = ((kind == e.TIME) | salient) & ~aside
        found: list[tuple[list[int], StoryNames, list[object]]] = [([], one, []) for one in names_of(stories, evidence)]
        columns = (entries[kept][field].tolist() for field in ("kind", "flags", "start", "end", "low", "high"))
        for owner, what, marks, start, end, low, high in zip(owners[kept].tolist(), *columns, strict=True):
            rows, _, dates = found[owner]
            words = (stories[owner].title if marks & e.IN_TITLE else stories[owner].text)[start:end]
            if what == e.PLACE:
                rows.insert(0 if marks & e.MAIN_PLACE else len(rows), low)
            else:
                dates.append((words, low, high))
        return [self._mentions_of(*lists) for lists in found]

    def _mentions_of(self, rows: list[int], names: StoryNames, dates: list[object]) -> Mentions:
        described = [self._places.get(row) or self._describe(row) for row in rows[:MOST_OF_A_KIND]]
        places = [place for place, _ in described]
        listed = as_json([[place.id for place in places], names.listed[:MOST_OF_A_KIND], dates[:MOST_OF_A_KIND]])
        facets = " ".join([*{token: None for _, tokens in described for token in tokens}, *names.facets])
        path = self._path(rows[0]) if rows else []
        return Mentions(" ".join(place.id for place in path) or None, listed, facets, places + path)

    def _describe(self, row: int) -> tuple[Location, list[str]]:
        """A story is filed under its places and under all that hold them."""
        gazetteer, place = self._gazetteer, self._gazetteer[row]
        bounds, other_paths = gazetteer.other_paths
        holders = {row, *gazetteer.ancestors(row), *gazetteer.paths[row].tolist()}
        holders.update(other_paths[bounds[row] : bounds[row + 1]].ravel().tolist())
        self._places[row] = Location.of(place), [self._facet(holder) for holder in sorted(holders) if holder >= 0]
        return self._places[row]
