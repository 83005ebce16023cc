"""Analyses stored stories again. Decisions and alerts stand."""

from contextlib import suppress
from functools import cache

from msgspec.json import decode

from firststory.analysis.analyzer import Analyzer, extract
from firststory.analysis.categories.taxonomy import Categories
from firststory.core.errors import NotFoundError
from firststory.core.story import Story
from firststory.monitor import names
from firststory.monitor.configuration import gazetteer_of
from firststory.monitor.ingest.identity import Arrival, keys_of
from firststory.monitor.ingest.mentions import MentionExtractor, category_facets, places_of
from firststory.store import ingest, journal, search
from firststory.store.database import Database
from firststory.store.ingest import Findings
from firststory.summaries.names import Mention


class Reanalysis:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._use_stored_places()
        # Loading the kernels takes seconds, which must not pass while the store is locked.
        self._analyzer.evidence([Story(title="Ferry sinks off Lombok", lang="en")])

    def update(self, numbers: list[int]) -> None:
        if self._analyzer.gazetteer is not gazetteer_of(self._db):
            self._use_stored_places()
        db, wordings = self._db, journal.present_wordings(self._db, numbers)
        stories = list(wordings.values())
        groups = self._analyzer.groups(stories)
        mentions = self._extractor.mentions(stories, groups, extract(groups))
        found = {number: one.findings for number, one in zip(wordings, mentions, strict=True)}
        # The migration takes bare headlines for pruned stories, but their keys show that nothing is lost.
        versions = journal.pruned(db, numbers)
        pruned = [number for number in versions if keys_of(Arrival(wordings[number])).version != versions[number]]
        kept_names = dict(zip(pruned, names.mentions(db, pruned), strict=True))
        for number, before in ingest.findings(db, pruned).items():
            found[number] = self._of_pruned(before, found[number], kept_names[number])
        ingest.add_places(db, places_of(mentions))
        ingest.set_findings(db, found)

    def _use_stored_places(self) -> None:
        self._analyzer = Analyzer(places=gazetteer_of(self._db))
        self._extractor = MentionExtractor(self._analyzer.gazetteer)
        self._row_of = cache(self._analyzer.gazetteer.row_of)

    def _of_pruned(self, before: Findings, in_title: Findings, kept_names: list[Mention]) -> Findings:
        """A pruned story keeps all that was found in its text. What it never had comes from its title.

        One that was pruned before countries were kept is about its title's countries and that of its main place.
        """
        categories = _categories(in_title if _categories(before) == Categories() else before)
        gazetteer, rows = self._analyzer.gazetteer, []
        for id in decode(before.mentions)[0]:
            with suppress(NotFoundError):  # the user has removed that place
                rows.append(self._row_of(id))
        guessed = [*in_title.countries.split(), *filter(None, map(gazetteer.country_of, rows[:1]))]
        countries = before.countries.split() or list(dict.fromkeys(guessed))
        where = self._extractor.locator.locate(tuple(rows), tuple(countries))
        ingest.add_places(self._db, where.places.values())
        replaced = category_facets(_categories(in_title)).split()
        others = [one for one in in_title.facets.split() if not (search.is_of_kind(one, "place") or one in replaced)]
        others += [category_facets(categories), *(names.facets_of(*name) for name in kept_names)]
        facets, (kind, subject, industries) = " ".join([*where.facets.split(), *others]), categories
        return Findings(where.path, before.mentions, facets, " ".join(countries), kind, subject, " ".join(industries))


def _categories(found: Findings) -> Categories:
    return Categories(found.kind, found.subject, tuple(found.industries.split()))
