"""Which of an event's stories are from one publisher, as they arrive."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from firststory.files.publishers import host_of
from firststory.store import ingest, search
from firststory.store.database import Database
from firststory.summaries.publishers import Publishers, marks_of


class _Source(NamedTuple):
    name: str
    url: str
    marks: frozenset[str]
    key: int


class SourceKeys:
    """Gives the same number to all of one publisher's stories in an event."""

    def __init__(self, db: Database, events: Iterable[int]) -> None:
        self._known: defaultdict[int, dict[str, _Source]] = defaultdict(dict)
        for event, source, url, key in ingest.first_of_each_source(db, list(set(events))):
            self._known[event][source] = _Source(source, url, marks_of(source, host_of(url)), key)

    def key(self, event: int, source: str, url: str, number: int) -> int:
        """A story of unknown origin gets a number of its own."""
        if not (source := source or host_of(url)):
            return -number
        if source not in (known := self._known[event]):
            marks, key = marks_of(source, host_of(url)), _hashed(source)
            if akin := [one for one in known.values() if not marks.isdisjoint(one.marks)]:
                publisher = Publishers([*((one.name, one.url) for one in akin), (source, url)])
                key = next((one.key for one in akin if publisher(one.name) == publisher(source)), key)
            known[source] = _Source(source, url, marks, key)
        return known[source].key


@lru_cache(1 << 12)
def _hashed(source: str) -> int:
    return int(search.facet("source", source)[1:-1], 16)
