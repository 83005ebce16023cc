"""Filters as a person gives them, turned into the store's selections."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import TypeAlias, TypedDict

from firststory.errors import InputError, NotFoundError, OptionError
from firststory.monitor.subjects import subject_query
from firststory.store import feeds, search
from firststory.store.database import Database
from firststory.store.records import moment, seconds_of
from firststory.store.search import Selection

When: TypeAlias = datetime | date | timedelta | str
"""A time, a day, or how long ago. As text: "2026-03-09", "2026-03-09T06:00Z", "12h", "3d", "2w" or "yesterday"."""

_UNITS = {"s": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600, "d": 86400, "day": 86400}
_UNITS |= {"w": 604_800, "week": 604_800, "month": 30 * 86400, "y": 365 * 86400, "year": 365 * 86400}
_AGO = re.compile(rf"(\d{{1,6}}(?:\.\d+)?) ?({'|'.join(_UNITS)})s?(?: ago)?")


class Filters(TypedDict, total=False):
    """A story must pass all that are given. None or an empty text is the same as leaving one out."""

    text: str | None
    """Words, "a phrase", this OR that, -without, prefix*."""
    since: When | None
    until: When | None
    """A day is included to its end."""
    place: str | None
    """A name such as "Lisbon, Ohio", or an id. A place contains its parts."""
    name: str | None
    subject: str | None
    source: str | None
    tag: str | None
    """Of the story, or of a feed that carried it."""
    watch: int | None


def select(db: Database, filters: Filters, now: float) -> Selection:
    if unknown := set(filters) - set(Filters.__annotations__):
        raise OptionError(f'there is no filter "{unknown.pop()}". There are: {", ".join(Filters.__annotations__)}.')
    given = {name: value.strip() for name, value in filters.items() if isinstance(value, str) and value.strip()}
    name, parts = given.get("name", ""), []
    if "text" in given:
        parts.append(search.typed_query(given["text"]))
    if "subject" in given:
        parts.append(subject_query(given["subject"]))
    if name:
        parts.append(search.phrase(name))
    if "place" in given:
        parts.append(search.any_facet([search.facet("place", place_id(given["place"]))]))
    if "source" in given:
        parts.append(search.any_facet([search.facet("source", given["source"])]))
    if "tag" in given:
        tagged = [search.facet("feed", feed) for feed in feeds.with_tag(db, given["tag"])]
        parts.append(search.any_facet([search.facet("tag", given["tag"]), *tagged]))
    since, until = filters.get("since"), filters.get("until")
    start = seconds(since, now) if since else Selection().since
    end = seconds(until, now, end=True) if until else Selection().until
    if start > end:
        raise OptionError(f"the period would end ({until}) before it starts ({since}). Swap the two.")
    return Selection(search.all_of(parts), start, end, name if name.isalpha() else "", filters.get("watch"))


def place_id(place: str) -> str:
    return place if re.fullmatch(r"[a-z]+:\d+", place) else find_place(place)[0]


def find_place(place: str) -> tuple[str, str]:
    """The id and the label of the best-known place with this name or id."""
    from firststory.analysis.places import Gazetteer

    gazetteer, name = Gazetteer.load(), place.strip()
    if re.fullmatch(r"[a-z]+:\d+", name):
        rows = [gazetteer.row_of(name)]
    else:
        rows = gazetteer.search(name) or gazetteer.search(re.sub("(?i)^the ", "", name))
    if not rows:
        raise NotFoundError(f'no place is called "{name}". Check the spelling, or search for it as a name.')
    return gazetteer[rows[0]].id, gazetteer[rows[0]].label


def seconds(when: When, now: float, *, end: bool = False) -> float:
    if isinstance(when, str):
        when = _parse(when.strip(), now)
    if isinstance(when, timedelta):
        return now - when.total_seconds()
    if isinstance(when, datetime):
        return seconds_of(when)
    if not isinstance(when, date):
        raise OptionError(f'{when!r} is not a time. Give a date, or a text such as "2026-03-09" or "3d".')
    return seconds_of(datetime.combine(when, time(), UTC)) + 86400 * end


def duration(text: str) -> timedelta | None:
    found = _AGO.fullmatch(text.strip().lower())
    return timedelta(seconds=float(found[1]) * _UNITS[found[2]]) if found else None


def _parse(text: str, now: float) -> datetime | date | timedelta:
    from firststory.reading.cells import CellError
    from firststory.reading.dates import parse_time

    if (ago := duration(text)) is not None:
        return ago
    if text.lower() in ("today", "yesterday"):
        return moment(now).date() - timedelta(days=text.lower() == "yesterday")
    try:
        parsed = None if text.isdecimal() and len(text) != 8 else parse_time(text)
    except (CellError, InputError):
        parsed = None
    if parsed is None:
        raise OptionError(f'cannot read "{text}" as a time. Write it like 2026-03-09, 2026-03-09T06:00Z, 12h or 3d.')
    return parsed if ":" in text or parsed.time() != time() else parsed.date()
