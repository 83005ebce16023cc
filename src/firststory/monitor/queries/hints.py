"""Says which names, sources and tags in a filter match nothing, so that a slip is not taken for a lack of news."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import cast

from msgspec.json import decode

from firststory.core.wording import one_line, shortened
from firststory.monitor.queries import terms
from firststory.monitor.queries.filters import Filters, select
from firststory.store import feeds, stories
from firststory.store.database import Database
from firststory.store.search import Selection
from firststory.summaries import publishers

READ_FOR_LABELS, READ_FOR_NAMES = 20_000, 3000
MOST_HINTS, MOST_OFFERED = 5, 3
_LACKS = {"name": "names", "source": "is from", "tag": "is tagged"}


def hints(db: Database, filters: Mapping[str, object]) -> list[str]:
    found: list[str] = []
    for name, lacks in _LACKS.items():
        if not (isinstance(value := filters.get(name), str) and stories.cursor(db)):
            continue
        for clause in terms.clauses(value).all:
            if name != "name" and "," in clause and _matches(db, name, clause.strip('"')):
                continue
            for term in terms.listed(clause).all:
                if len(found) < MOST_HINTS and not _matches(db, name, term):
                    offer = _offer(db, name, term)
                    found.append(one_line(f'No stored story {lacks} "{shortened(term, 80)}". {offer}'))
    return found


def _matches(db: Database, name: str, term: str) -> bool:
    """A tag counts if a feed has it, since that feed may not have been polled yet."""
    if name == "tag" and feeds.with_tag(db, term):
        return True
    return bool(stories.newest(db, select(db, cast(Filters, {name: f'"{term}"'}), 0.0), 1))


def _offer(db: Database, name: str, term: str) -> str:
    if len(parts := re.split(r" (?:and|AND|&|/) |/", term)) > 1 and all(_matches(db, name, part) for part in parts):
        return f'For either of them, write "{", ".join(parts)}".'
    known = _known(db, name)
    spelled = {one: _simplified(name, one) for one in known}
    # Initials are only offered, since dw.com is not the Daily Wire.
    abbreviated = [one for one in known if name == "source" and spelled[one] == publishers.initials(term)]
    if near := abbreviated[:MOST_OFFERED] or _near(_simplified(name, term), spelled):
        return f"Did you mean {' or '.join(shortened(one, 80) for one in near)}?"
    if name != "name" and known:
        return f"The commonest are {', '.join(shortened(one, 80) for one in known[:MOST_OFFERED])}."
    return "Check the spelling."


def _known(db: Database, name: str) -> list[str]:
    found: Iterable[str]
    if name == "name":
        read = stories.names_of(db, stories.newest(db, Selection(), READ_FOR_NAMES))
        found = (text for _, _, names in read for text, _ in names)
    elif name == "source":
        found = (source for source, _ in stories.latest_sources_and_tags(db, READ_FOR_LABELS))
    else:
        found = (tag for _, tags in stories.latest_sources_and_tags(db, READ_FOR_LABELS) for tag in decode(tags))
    return list(dict.fromkeys(filter(None, found)))


def _simplified(name: str, text: str) -> str:
    return (publishers.sought(text)[-1].removeprefix("named ") if name == "source" else text.casefold())[:80]


def _near(typed: str, known: Mapping[str, str]) -> list[str]:
    close = get_close_matches(typed, set(known.values()), MOST_OFFERED, cutoff=0.72)
    return [one for spelling in close for one, simplified in known.items() if simplified == spelling][:MOST_OFFERED]
