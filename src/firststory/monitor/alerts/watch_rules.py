"""From matching stories to alerts: one for each event and watch, when it first has enough sources."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, cast

import msgspec

from firststory.core.errors import Command, NotFoundError, Remedy
from firststory.monitor.alerts.breaking import BURST_HOURS, FEWEST_SOURCES, Breaking
from firststory.monitor.configuration import gazetteer_of
from firststory.monitor.queries import country_groups, subjects, terms
from firststory.monitor.queries.filters import EVERYTHING, WORDINGS, Filters, select, wants_filler
from firststory.store import stories, watches
from firststory.store.database import Database
from firststory.store.fulltext import queries
from firststory.store.records import StoredStory, seconds_of
from firststory.store.search import Selection, facet
from firststory.store.watches import Raised

if TYPE_CHECKING:
    from firststory.analysis.places import Gazetteer

_ROUNDUPS = queries.any_facet([facet("kind", "roundup")])


class Rule(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A watch as it is stored. A follow is a watch with examples."""

    label: str
    sources: int = 1
    breaking: bool = False
    paused: bool = False
    notify: tuple[str, ...] = ()
    address_tags: tuple[tuple[int, str], ...] = ()
    """The number and name of each address. Without them, they are numbered in order."""
    bundle: str = "none"
    at: str = "07:00"
    quiet: str = ""
    bundled_to: int = 0
    """The alerts up to this id go out together, since one change released them all."""
    place: str = ""
    place_label: str = ""
    name: str = ""
    subject: str = ""
    kind: str = ""
    text: str = ""
    source: str = ""
    tag: str = ""
    events: tuple[int, ...] = ()
    examples: tuple[int, ...] = ()
    texts: tuple[str, ...] = ()
    rejected: tuple[int, ...] = ()

    @property
    def follows(self) -> bool:
        return bool(self.examples or self.texts)

    @property
    def role(self) -> str:
        return "follow" if self.follows else "watch"

    def selection(self, db: Database, since: float, until: float) -> Selection:
        filters = cast(Filters, {name: getattr(self, name) for name in WORDINGS})
        found = select(db, filters, 0.0)
        match = found.match or EVERYTHING
        if self.place and not (self.name or self.text or self.kind):
            match = f"({match}) NOT {_ROUNDUPS}"  # one touches many places, and repeats what reports have told
        return replace(found, match=match, since=since, until=until, filler=wants_filler(filters))


@lru_cache(1 << 14)  # every batch of stories reads all rules
def decoded(stored: str) -> Rule:
    return msgspec.json.decode(stored, type=Rule)


def rules(db: Database) -> dict[int, Rule]:
    return {watch: decoded(rule) for watch, _, rule in watches.rules(db)}


def rule_of(db: Database, watch: int) -> Rule:
    if (row := watches.rule(db, watch)) is None:
        raise NotFoundError(f"there is no watch {watch}.", Remedy("See which there are", Command.LIST_WATCHES))
    return decoded(row[1])


def match_queries(db: Database, rules: Mapping[int, Rule], since: float, until: float, after: int = 0) -> list[int]:
    matched = []
    for watch, rule in rules.items():
        if not rule.follows:
            matched += (found := stories.selected(db, rule.selection(db, since, until), after))
            watches.add_matches(db, [(number, watch) for number in found])
    return matched


def watch_tags(db: Database, rules: Mapping[int, Rule], may_alert: Mapping[int, bool], now: float) -> list[int]:
    """Match stored stories that have appeared in another feed, and so gained its tags. `may_alert` is by story."""
    tagged = {watch: rule for watch, rule in rules.items() if rule.tag}
    if not (tagged and may_alert):
        return []
    found = stories.get(db, list(may_alert))
    for story in found:
        time = seconds_of(story.time)
        match_queries(db, tagged, time - 1, time + 1, after=story.number - 1)
    alertable = {story.event for story in found if may_alert[story.number] and not story.backfill}
    return settle(db, tagged, {story.event for story in found}, alertable, now)


def settle(
    db: Database, rules: Mapping[int, Rule], events: Collection[int], alertable: Collection[int], now: float
) -> list[int]:
    """Mark the events that now satisfy a watch, so that each alerts once. Queue alerts only for `alertable` ones."""
    due, settled, short, breaking = [], [], [], Breaking(db)
    for found in watches.unsettled(db, events):
        if (rule := rules.get(found.watch)) is None:
            continue
        may_alert = found.event in alertable and not (found.settled_before or rule.paused)
        broke = breaking.broke(found.event) if rule.breaking and found.sources >= FEWEST_SOURCES else None
        if found.settled_before or (found.sources >= rule.sources and (broke or not rule.breaking)):
            settled.append(found)
            due += [(found, rule, broke)] * may_alert
        else:
            short += [found] * may_alert
    if short:
        watches.mark_waiting(db, short)
    if settled:
        watches.settle(db, settled)
    told = {story.number: story for story in stories.get(db, list({one.story for one, _, _ in due}))} if due else {}
    raised = [
        Raised(one.watch, one.event, one.story, reason(db, rule, told[one.story], one.sources, one.reason, broke))
        for one, rule, broke in due
    ]
    return add_alerts(db, rules, raised, now)


def add_alerts(db: Database, rules: Mapping[int, Rule], raised: Sequence[Raised], now: float) -> list[int]:
    return watches.add_alerts(db, raised, {one.watch: rules[one.watch].notify for one in raised}, now)


def settle_quietly(db: Database, watch: int, rule: Rule, numbers: Sequence[int]) -> None:
    """Mark these stories' events without alerts, since they began before the watch did."""
    settle(db, {watch: rule}, set(stories.events_of(db, numbers).values()), (), 0.0)


def reason(
    db: Database, rule: Rule, story: StoredStory, sources: int, shared: str = "", broke: tuple[float, int] | None = None
) -> str:
    parts = [f"on the topic ({shared})" if shared else "on the topic"] if rule.follows else []
    if places := terms.clauses(rule.place_label).wanted:
        parts.append(f"in {_part_of(db, rule.place, story) or terms.OR.join(places)}")
    if names := terms.listed(rule.name).wanted:
        parts.append(f"names {_among(names, f'{story.title} {story.text}')}")
    if rule.subject:
        parts.append(subjects.reason(rule.subject, story))
    if rule.kind and story.kind != "report":
        parts.append(story.kind)
    if rule.text:
        parts.append(f"matches {rule.text}")
    if story.source and terms.listed(rule.source).wanted:
        parts.append(f"from {story.source}")
    if tags := terms.listed(rule.tag).wanted:
        parts.append(f"tagged {_among(tags, ' '.join(story.tags))}")
    if broke:
        parts.append(f"breaking: {broke[1]} independent sources in {BURST_HOURS} hours")
    elif sources > 1:
        parts.append(f"{sources} independent sources")
    else:
        parts.append("first report" if story.new else "one source")
    return "; ".join(parts)


def _among(watched: Sequence[str], text: str) -> str:
    """Those that the text has. If it writes them all another way, the whole list."""
    found = [term for term in watched if term.casefold() in text.casefold()] if len(watched) > 1 else ()
    return ", ".join(found) or terms.OR.join(watched)


def _part_of(db: Database, watched: str, story: StoredStory) -> str:
    """The story's place that lies within a watched one. A town is preferred to the watched country itself."""
    return _label_within(gazetteer_of(db), watched, tuple(place.id for place in story.places), story.countries)


@lru_cache(1 << 12)
def _label_within(gazetteer: "Gazetteer", watched: str, places: tuple[str, ...], countries: tuple[str, ...]) -> str:
    with suppress(NotFoundError):  # a later gazetteer may lack a place that was stored
        outers = {_row_of(gazetteer, id) for id in country_groups.members(terms.clauses(watched).wanted)}
        rows = [_row_of(gazetteer, id) for id in places] + [gazetteer.countries[code] for code in countries]
        rows.sort(key=lambda row: (gazetteer.country_of(row) not in countries, row in outers))
        for row in rows:
            if outers.intersection([row, *gazetteer.ancestors(row)]):
                return gazetteer[row].label
    return ""


@lru_cache(1 << 12)  # the gazetteer searches all its rows
def _row_of(gazetteer: "Gazetteer", id: str) -> int:
    return gazetteer.row_of(id)
