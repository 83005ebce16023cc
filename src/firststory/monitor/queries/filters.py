"""Filters as a person gives them, turned into the store's selections."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from typing import TypeAlias, TypedDict

from firststory.analysis.categories.taxonomy import KINDS, UNKNOWN
from firststory.core.country_groups import groups
from firststory.core.errors import InputError, OptionError
from firststory.core.wording import shortened
from firststory.files.dates.parser import parse_time
from firststory.monitor.queries import country_groups, terms
from firststory.monitor.queries.namesakes import is_id, namesakes, place_names
from firststory.monitor.queries.subjects import subject_query
from firststory.monitor.queries.terms import OR, Terms
from firststory.store import feeds, search
from firststory.store.database import Database
from firststory.store.fulltext import queries
from firststory.store.records import moment, seconds_of
from firststory.store.search import NameSearch, Selection

When: TypeAlias = datetime | date | timedelta | str
"""A time, a day, or how long ago. As text: "2026-03-09", "2026-03-09T06:00Z", "12h", "3d", "2w" or "yesterday"."""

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
LISTS = ("place", "name", "source", "tag")
"""The filters that take a list of terms to have, or not to have."""
EVERYTHING = queries.any_facet([search.EVERY])
MOST_WORDS, LONGEST_FILTER = 200, 10_000
MOST_LOOKUPS = 2000
"""A subject stands for many words, and each costs a pass over its part of the index."""

_UNITS = {"s": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600, "d": 86400, "day": 86400}
_UNITS |= {"w": 604_800, "week": 604_800, "month": 30 * 86400, "y": 365 * 86400, "year": 365 * 86400}
_AGO = re.compile(rf"(\d{{1,6}}(?:\.\d+)?) ?({'|'.join(_UNITS)})s?(?: ago)?")


class WatchFilters(TypedDict, total=False):
    """A story must pass all that are given. None or an empty text is the same as leaving one out.

    A place, name, kind, source or tag may be several, as in "Finland, Sweden" or "Nvidia or Intel". All but a kind
    can leave some out, as in "Europe, not Ukraine".
    """

    text: str | None
    """Words, "a phrase", this OR that, -without, prefix*."""
    place: str | None
    """A name such as "Lisbon, Ohio", an id, a country's code or a group such as "EU"."""
    name: str | None
    """A person or an organisation, in any spelling."""
    subject: str | None
    """One of IPTC's topics, an industry, or words."""
    kind: str | None
    """report, comment, roundup, filler, unknown or any. Without it, filler raises no alert and leads no list."""
    source: str | None
    """A publisher's name, domain or web address."""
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
    names = terms_of(db, "name", given["name"]) if "name" in given else Terms()
    kinds = _kinds(given.get("kind", ""))
    named, unnamed = (_name_search(db, some) if some else None for some in names)
    wanted = [_word_query(given, search.languages(db)) if given.keys() & {"text", "subject"} else ""]
    wanted += [named.match if named else "", _any_facet("kind", kinds) if kinds else ""]
    wanted += [_any_facet("feed", [feed])] if (feed := filters.get("feed")) is not None else []
    unwanted = []
    for name in ("place", "source", "tag"):
        if name in given:
            some, none = terms_of(db, name, given[name])
            wanted += [facet_query(db, name, some)] if some else []
            unwanted += [facet_query(db, name, none)] if none else []
    match = queries.all_of(wanted) or (EVERYTHING if unwanted or unnamed else "")
    match = f"({match}) NOT ({queries.any_of(unwanted)})" if unwanted else match
    since, until = filters.get("since"), filters.get("until")
    start = seconds(since, now, db.zone()) if since else Selection().since
    end = seconds(until, now, db.zone(), end=True) if until else Selection().until
    if start > end:
        raise OptionError(f"the period would end ({until}) before it starts ({since}). Swap the two.")
    return Selection(match, start, end, named, filters.get("watch"), after=filters.get("after"), without=unnamed)


def terms_of(db: Database, name: str, value: str) -> Terms:
    """What a filter lists. `name` is "place", "name", "source" or "tag"."""
    found = (
        place_names(db, value)
        if name == "place"
        else (terms.listed if name == "name" else terms.listed_or_whole)(value)
    )
    if not found.all:
        raise OptionError(f'the {name} filter "{shortened(value, 60)}" names nothing. Put it in double quotes.')
    return found


def facet_query(db: Database, name: str, values: Sequence[str]) -> str:
    """For the stories that have any of these places, sources or tags."""
    if name == "place":
        return country_groups.place_query(place_id(db, place) for place in values)
    if name == "source":
        return queries.any_facet(facet for source in values for facet in search.sought_source(source))
    tagged = [feed for tag in values for feed in feeds.with_tag(db, tag)]
    return queries.any_of([_any_facet("tag", values), *([_any_facet("feed", tagged)] if tagged else [])])


def _any_facet(kind: str, values: Sequence[str | int]) -> str:
    return queries.any_facet(search.facet(kind, value) for value in values)


def _name_search(db: Database, names: Sequence[str]) -> NameSearch:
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
    for name, split in (
        ("text", queries.typed_terms),
        ("name", lambda value: value.split(OR)),
        ("subject", str.split),
    ):
        if queries.word_count(" ".join(split(given.get(name, "")[:LONGEST_FILTER]))) > MOST_WORDS:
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


def described(filters: Mapping[str, object]) -> str:
    """Such as "in Europe, not in Ukraine, about steel"."""
    parts = []
    for name, value in _texts({name: filters.get(name) for name in WORDINGS}).items():
        wanted, unwanted = terms.clauses(value) if name in LISTS else ((value,), ())
        parts += [
            f"{lead}{WORDINGS[name]} {OR.join(some)}" for lead, some in (("", wanted), ("not ", unwanted)) if some
        ]
    return ", ".join(parts)


def place_id(db: Database, place: str) -> str:
    """An id is not looked up, so that a watch outlives the place's removal from the gazetteer."""
    is_known = is_id(place) and (place in groups() or not place.startswith("group:"))
    return place if is_known else namesakes(db, place)[0].id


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
