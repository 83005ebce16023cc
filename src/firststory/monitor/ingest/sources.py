"""Which of an event's stories are from one publisher, which one feed gives by name and another by host."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from firststory.core.links import canonical_url
from firststory.files.publishers import host_of
from firststory.store import ingest, search
from firststory.store.database import Database
from firststory.store.fulltext.publishers import keys_of, sought

# As in "The Guardian (London)" and "BBC News - World".
_EDITION = re.compile(r"(?<=\w) ?\(.*| [-–|»>] .*")


class SourceKeys:
    """Gives the same number to all of one publisher's stories in an event.

    Names are matched only within an event, since "The Independent" may be independent.ie in one and
    independent.co.uk in the next.
    """

    def __init__(self, db: Database, events: Iterable[int]) -> None:
        self._known: defaultdict[int, dict[str, int]] = defaultdict(dict)
        for event, source, url, key in ingest.first_of_each_source(db, list(set(events))):
            self._add(event, source, url, key)

    def key(self, event: int, source: str, url: str, number: int) -> int:
        """A story of unknown origin gets a number of its own."""
        if not source:
            host = canonical_url(url).partition("/")[0]
            return _hashed(host) if host else -number
        known = self._known[event]
        if (key := known.get(f"source {source}")) is None:
            _, wanted = _aliases(source, host_of(url))
            key = next((known[alias] for alias in wanted if alias in known), _hashed(source))
            self._add(event, source, url, key)
        return key

    def _add(self, event: int, source: str, url: str, key: int) -> None:
        known = self._known[event]
        for alias in _aliases(source, host_of(url))[0]:
            known.setdefault(alias, key)


@lru_cache(1 << 12)
def _aliases(source: str, host: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What a source is known by, and what it looks for. Two are one if a filter on either would find the other.

    A link ties a name only to its host, and not to other names there, since a portal carries many publishers.
    """
    name = _EDITION.sub("", source)
    keys, filters = keys_of(name), [key for key in sought(name) if key not in ("at ", "named ")]
    is_host = bool(keys) and not keys[0].startswith("named ")
    keys += [host] if host and not is_host else []
    own = f"source {source}", *(f"key {key}" for key in keys), *(f"filter {key}" for key in filters)
    return own, (*(f"key {key}" for key in filters), *(f"filter {key}" for key in keys))


@lru_cache(1 << 12)
def _hashed(source: str) -> int:
    return int(search.facet("source", source)[1:-1], 16)
