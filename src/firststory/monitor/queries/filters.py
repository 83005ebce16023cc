"""Filters as a person gives them, turned into the store's selections."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from typing import TypeAlias, TypedDict

from firststory.analysis.categories.taxonomy import KINDS, UNKNOWN
from firststory.core.errors import InputError, OptionError
from firststory.core.wording import shortened
from firststory.files.dates.parser import parse_time
from firststory.monitor.queries.namesakes import namesakes
from firststory.monitor.queries.subjects import subject_query
from firststory.store import feeds, search
from firststory.store.database import Database
from firststory.store.fulltext import queries
from firststory.store.records import moment, seconds_of
from firststory.store.search import NameSearch, Selection

When: TypeAlias = datetime | date | timedelta | str
"""A time, a day, or how long ago. As text: "2026-03-09", "2026-03-09T06:00Z", "12h", "3d", "2w" or "yesterday"."""

OR = " OR "
WORDINGS = {
    "place": "in",
    "name": "naming",
    "subject": "about",
    "text": "matching",
    "source": "from",
    "tag": "tagged",
    "kind": "of the kind",
}
"""The filters on what a story says and where it is from, and the word that introduces each."""
MOST_WORDS, LONGEST_FILTER = 200, 10_000
MOST_LOOKUPS = 2000
"""A subject stands for many words, and each costs a pass over its part of the index."""

_UNITS = {"s": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600, "d": 86400, "day": 86400}
_UNITS |= {"w": 604_800, "week": 604_800, "month": 30 * 86400, "y": 365 * 86400, "year": 365 * 86400}
_AGO = re.compile(rf"(\d{{1,6}}(?:\.\d+)?) ?({'|'.join(_UNITS)})s?(?: ago)?")


class WatchFilters(TypedDict, total=False):
    """A story must pass all that are given. None or an empty text is the same as leaving one out.

    A place, name, kind, source or tag may be several, as in "Finland OR Sweden".
    """

    text: str | None
    """Words, "a phrase", this OR that, -without, prefix*."""
    place: str | None
    """A name such as "Lisbon, Ohio", an id or a country's code. A country takes the stories that are about it."""
    name: str | None
    """A person or an organisation, in any spelling."""
    subject: str | None
    """One of IPTC's topics, an industry, or words."""
    kind: str | None
    """report, comment, roundup, filler, unknown or any. Without it, filler raises no alert and leads no list."""
    source: str | None
    tag: str | None
    """Of the story, or of a feed that carried it."""


class Filters(WatchFilters, total=False):
    since: When | None
    until: When | None
    """A day is included to its end."""
    watch: int | None
    feed: int | None
    """The id of a feed that carried it."""
    after: int | None
    """A cursor: only what arrived after it, whatever its date. Backfills are left out."""


def select(db: Database, filters: Filters, now: float) -> Selection:
    if unknown := set(filters) - set(Filters.__annotations__):
        raise OptionError(f'there is no filter "{unknown.pop()}". There are: {", ".join(Filters.__annotations__)}.')
    given = _texts(filters)
    places, names, sources, tags = (alternatives(given.get(name)) for name in ("place", "name", "source", "tag"))
    tagged = [search.facet("feed", one) for tag in tags for one in feeds.with_tag(db, tag)]
    facets = (
        [search.facet("place", place_id(db, place)) for place in places],
        [search.facet("source", source) for source in sources],
        [search.facet("tag", tag) for tag in tags] + tagged,
        [search.facet("feed", feed)] if (feed := filters.get("feed")) is not None else [],
        [search.facet("kind", kind) for kind in _kinds(given.get("kind", ""))],
    )
    named = _name_search(db, names) if names else None
    parts = [_word_query(given, search.languages(db)), named.match if named else ""]
    parts += [queries.any_facet(some) for some in facets if some]
    since, until = filters.get("since"), filters.get("until")
    start = seconds(since, now, db.zone()) if since else Selection().since
    end = seconds(until, now, db.zone(), end=True) if until else Selection().until
    if start > end:
        raise OptionError(f"the period would end ({until}) before it starts ({since}). Swap the two.")
    return Selection(queries.all_of(parts), start, end, named, filters.get("watch"), after=filters.get("after"))


def _name_search(db: Database, names: list[str]) -> NameSearch:
    from firststory.monitor.queries.name_filter import name_search  # it loads numpy

    return name_search(db, names)


def wants_filler(filters: Mapping[str, object]) -> bool:
    """Whether filler counts like any other story. A watch has already chosen its own."""
    return "kind" in _texts(filters) or filters.get("watch") is not None


def _kinds(value: str) -> list[str]:
    known, kinds = [*KINDS, UNKNOWN], [kind for kind in re.split(r"[\s,]+", value.casefold()) if kind not in ("", "or")]
    if value and not (kinds and {*known, "any"}.issuperset(kinds)):
        raise OptionError(f'there is no kind "{shortened(value)}". Choose from: {", ".join(known)}, any.')
    return known if "any" in kinds else kinds


def check_size(filters: Mapping[str, object]) -> None:
    """Refuse filters that are too large. Stored watches are not checked, since a refusal would stop every ingest."""
    given = _texts(filters)
    for name, terms in (("text", queries.typed_terms), ("name", alternatives), ("subject", str.split)):
        if queries.word_count(" ".join(terms(given.get(name, "")[:LONGEST_FILTER]))) > MOST_WORDS:
            raise OptionError(
                f"the {name} filter has too many words. Give at most {MOST_WORDS}. "
                "In Chinese and Japanese, each character is a word."
            )
    for name, value in given.items():
        if len(value) > LONGEST_FILTER:
            raise OptionError(f"the {name} filter has {len(value):,} characters. Give at most {LONGEST_FILTER:,}.")
    if (count := queries.lookups(_word_query(given, ()))) > MOST_LOOKUPS:
        raise OptionError(f"the filters stand for {count:,} words. Give fewer: at most {MOST_LOOKUPS:,}.")


def _texts(filters: Mapping[str, object]) -> dict[str, str]:
    return {name: value.strip() for name, value in filters.items() if isinstance(value, str) and value.strip()}


def _word_query(given: Mapping[str, str], languages: Sequence[str]) -> str:
    parts = []
    if "text" in given:
        parts.append(queries.typed(given["text"], languages))
    if "subject" in given:
        parts.append(subject_query(given["subject"], languages))
    return queries.all_of(parts)


def alternatives(value: str | None) -> list[str]:
    if len(found := [one.strip() for one in (value or "").split(OR) if one.strip()]) > MOST_WORDS:
        raise OptionError(f"a filter has {len(found):,} alternatives. Give at most {MOST_WORDS}.")
    return found


def described(filters: Mapping[str, object]) -> str:
    """Such as "in Finland, about steel"."""
    return ", ".join(f"{lead} {filters[name]}" for name, lead in WORDINGS.items() if filters.get(name))


def place_id(db: Database, place: str) -> str:
    """An id is not looked up, so that a watch outlives the place's removal from the gazetteer."""
    return place if re.fullmatch(r"[a-z]+:\d+|own:\S+", place) else namesakes(db, place)[0].id


def seconds(when: When, now: float, zone: tzinfo, *, end: bool = False) -> float:
    if isinstance(when, str):
        when = _parse(when.strip(), now, zone)
    if isinstance(when, timedelta):
        return now - when.total_seconds()
    if isinstance(when, datetime):
        return seconds_of(when, zone)
    if not isinstance(when, date):
        raise OptionError(f'{when!r} is not a time. Give a date, or a text such as "2026-03-09" or "3d".')
    if end:  # not every day has 24 hours
        return seconds_of(datetime.combine(when, time(23, 59, 59, fold=1)), zone) + 1
    return seconds_of(datetime.combine(when, time()), zone)


def duration(text: str) -> timedelta | None:
    found = _AGO.fullmatch(text.strip().lower())
    return timedelta(seconds=float(found[1]) * _UNITS[found[2]]) if found else None


def _parse(text: str, now: float, zone: tzinfo) -> datetime | date | timedelta:
    if (ago := duration(text)) is not None:
        return ago
    if text.lower() in ("today", "yesterday"):
        return moment(now, zone).date() - timedelta(days=text.lower() == "yesterday")
    try:
        parsed = None if text.isdecimal() and len(text) != 8 else parse_time(text, zone=zone)
    except InputError:
        parsed = None
    if parsed is None:
        raise OptionError(f'cannot read "{text}" as a time. Write it like 2026-03-09, 2026-03-09T06:00Z, 12h or 3d.')
    return parsed if ":" in text or parsed.time() != time() else parsed.date()
