"""Analyses stored stories again. Decisions and alerts stand."""

from firststory.analysis.analyzer import Analyzer
from firststory.core.story import Story
from firststory.monitor import names
from firststory.monitor.configuration import gazetteer_of
from firststory.monitor.ingest.mentions import MentionExtractor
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
        mentions = self._extractor.mentions(stories, self._analyzer.evidence(stories))
        found = {number: one.findings for number, one in zip(wordings, mentions, strict=True)}
        pruned = sorted(journal.pruned(db, numbers))
        kept_names = dict(zip(pruned, names.mentions(db, pruned), strict=True))
        for number, before in ingest.findings(db, pruned).items():
            found[number] = _of_pruned(before, found[number], kept_names[number])
        ingest.add_places(db, {place.id: place for one in mentions for place in one.places}.values())
        ingest.set_findings(db, found)

    def _use_stored_places(self) -> None:
        self._analyzer = Analyzer(places=gazetteer_of(self._db))
        self._extractor = MentionExtractor(self._analyzer.gazetteer)


def _of_pruned(before: Findings, in_title: Findings, kept_names: list[Mention]) -> Findings:
    """A pruned story keeps the places, names and dates that were found in its text. The rest comes from its title."""
    facets = [facet for facet in before.facets.split() if search.is_of_kind(facet, "place")]
    facets += [facet for facet in in_title.facets.split() if not search.is_of_kind(facet, "place")]
    facets += [names.facets_of(*name) for name in kept_names]
    return in_title._replace(place=before.place, mentions=before.mentions, facets=" ".join(facets))
