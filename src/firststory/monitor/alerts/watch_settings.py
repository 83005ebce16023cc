"""What a user gives for a watch, checked and put into its rule."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypedDict

from msgspec.structs import replace

from firststory.core.errors import OptionError
from firststory.monitor.alerts import timing
from firststory.monitor.alerts.watch_rules import Rule
from firststory.monitor.queries.filters import WORDINGS, WatchFilters, check_size, described
from firststory.monitor.queries.namesakes import worded
from firststory.store import stories
from firststory.store.database import Database


class Timing(TypedDict, total=False):
    """None is the same as leaving one out."""

    breaking: bool | None
    bundle: str | None
    at: str | None
    quiet: str | None


class Settings(Timing, WatchFilters, total=False):
    pass


def filters_of(rule: Rule) -> dict[str, str]:
    """With the names of its places."""
    filters = {name: getattr(rule, name) for name in WORDINGS} | {"place": rule.place_label}
    return {name: value for name, value in filters.items() if value}


def changed(db: Database, rule: Rule, given: Mapping[str, Any]) -> Rule:
    """A setting that is None stays as it is, and an empty filter is removed."""
    given = {name: value for name, value in given.items() if value is not None}
    readers: dict[str, Any] = {"sources": checked_sources, "breaking": bool, "paused": bool}
    readers |= {"bundle": timing.bundle_of, "at": timing.time_of_day, "quiet": timing.quiet_hours}
    if unknown := given.keys() - {*WORDINGS, *readers, "label"}:
        raise OptionError(f'a watch has no filter "{unknown.pop()}". It has: {", ".join(WORDINGS)}.')
    after = replace(rule, **{name: read(given[name]) for name, read in readers.items() if name in given})
    if after.at != rule.at and after.bundle != "daily":
        raise OptionError(f"a time of day ({after.at}) is for a daily bundle. Choose that too.")
    filters = {name: given[name].strip() for name in WORDINGS if name in given}
    if rule.follows and any(filters.values()):
        raise OptionError("a follow has examples, not filters. Teach it, or add a watch.")
    if not rule.follows:
        after = _with_filters(db, after, filters)
    label = given.get("label", "").strip() or rule.label
    is_automatic = not rule.follows and label in ("", _label(rule))
    return replace(after, label=_label(after) if is_automatic else label)


def checked_sources(sources: int) -> int:
    if not (isinstance(sources, int) and 1 <= sources <= 1000):
        raise OptionError(f"sources is {sources!r}. Give a whole number from 1 to 1,000.")
    return sources


def is_same(db: Database, saved: Rule, new: Rule, is_named: bool) -> bool:
    """Whether saving `new` repeats `saved`. One with another name or other addresses may be for another reader."""
    is_readdressed = not set(new.notify) <= set(saved.notify)
    if (is_readdressed and saved.notify) or (saved.label != new.label and (is_named or is_readdressed)):
        return False
    if _essence(saved) != _essence(new) or not set(new.rejected) <= set(saved.rejected):
        return False
    # A followed event's stories are examples too, and it may have gained some since.
    further = stories.events_of(db, list(set(new.examples).difference(saved.examples)))
    return set(further.values()) <= set(new.events)


@lru_cache(1 << 14)  # each new watch is compared with all others
def _essence(rule: Rule) -> object:
    topic = (rule.events or rule.examples[:1]), {" ".join(text.split()) for text in rule.texts}
    # Case matters in WHO and in OR.
    filters = [
        [word if word.isupper() else word.casefold() for word in getattr(rule, name).split()] for name in WORDINGS
    ]
    return topic, filters, rule.sources, rule.breaking, rule.bundle, rule.at, rule.quiet


def _with_filters(db: Database, rule: Rule, filters: dict[str, str]) -> Rule:
    check_size(filters)
    if filters.get("place") in (rule.place, rule.place_label):
        del filters["place"]
    elif "place" in filters:
        filters["place"], filters["place_label"], _ = worded(db, filters["place"])
    if not (filters_of(rule := replace(rule, **filters)) or rule.breaking):
        raise OptionError(f"the watch has nothing to look for. Give one or more of: {', '.join(WORDINGS)}.")
    return rule


def _label(rule: Rule) -> str:
    return f"{'Breaking news' if rule.breaking else 'News'} {described(filters_of(rule))}".strip()
