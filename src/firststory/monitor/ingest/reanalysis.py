"""Finds the places, names and dates of stored stories again. Decisions and alerts stand."""

from firststory.analysis.analyzer import Analyzer
from firststory.core.story import Story
from firststory.monitor.configuration import gazetteer_of
from firststory.monitor.ingest.mentions import MentionExtractor
from firststory.store import ingest, journal
from firststory.store.database import Database


class Reanalysis:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._use_stored_places()
        # Loading the kernels takes seconds, which must not pass while the store is locked.
        self._analyzer.evidence([Story(title="Ferry sinks off Lombok", lang="en")])

    def update(self, numbers: list[int]) -> None:
        """A pruned story keeps what was found in its text."""
        if self._analyzer.gazetteer is not gazetteer_of(self._db):
            self._use_stored_places()
        whole = journal.present_wordings(self._db, numbers)
        if stories := list(whole.values()):
            found = self._extractor.mentions(stories, self._analyzer.evidence(stories))
            ingest.add_places(self._db, {place.id: place for one in found for place in one.places}.values())
            ingest.set_mentions(self._db, {number: one[:3] for number, one in zip(whole, found, strict=True)})

    def _use_stored_places(self) -> None:
        self._analyzer = Analyzer(places=gazetteer_of(self._db))
        self._extractor = MentionExtractor(self._analyzer.gazetteer)
