"""From matching stories to alerts: one for each event and watch, when it first has enough sources."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

import msgspec

from firststory.core.errors import Command, NotFoundError, Remedy
from firststory.monitor.configuration import gazetteer_of
from firststory.monitor.queries import subjects
from firststory.monitor.queries.filters import WORDINGS, Filters, alternatives, select, wants_filler
from firststory.store import stories, watches
from firststory.store.database import Database
from firststory.store.records import StoredStory, seconds_of
from firststory.store.search import Selection


class Rule(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A watch as it is stored. A follow is a watch with examples."""

    label: str
    sources: int = 1
    notify: tuple[str, ...] = ()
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
        return replace(select(db, filters, 0.0), since=since, until=until, filler=wants_filler(filters))


def rules(db: Database) -> dict[int, Rule]:
    return {watch: msgspec.json.decode(rule, type=Rule) for watch, _, rule in watches.rules(db)}


def rule_of(db: Database, watch: int) -> Rule:
    if (rule := rules(db).get(watch)) is None:
        raise NotFoundError(f"there is no watch {watch}.", Remedy("See which there are", Command.LIST_WATCHES))
    return rule


def match_queries(db: Database, rules: Mapping[int, Rule], since: float, until: float, after: int = 0) -> list[int]:
    matched = []
    for watch, rule in rules.items():
        if not rule.follows:
            matched += (found := stories.selected(db, rule.selection(db, since, until), after))
            watches.add_matches(db, watch, dict.fromkeys(found, ""))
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
    alerts, settled = [], defaultdict(list)
    for found in watches.unsettled(db, events):
        rule = rules.get(found.watch)
        if rule is None or not (found.settled_before or found.sources >= rule.sources):
            continue
        settled[found.watch].append(found.event)
        if found.event in alertable and not found.settled_before:
            why = reason(db, rule, stories.get(db, [found.story])[0], found.sources, found.reason)
            alerts.append(watches.add_alert(db, found, why, rule.notify, now))
    for watch, done in settled.items():
        watches.settle(db, watch, done)
    return [alert for alert in alerts if alert is not None]


def settle_quietly(db: Database, watch: int, rule: Rule, numbers: Sequence[int]) -> None:
    """Mark these stories' events without alerts, since they began before the watch did."""
    settle(db, {watch: rule}, set(stories.events_of(db, numbers).values()), (), 0.0)


def reason(db: Database, rule: Rule, story: StoredStory, sources: int, shared: str = "") -> str:
    parts = [f"on the topic ({shared})" if shared else "on the topic"] if rule.follows else []
    if rule.place:
        parts.append(f"in {_part_of(db, rule.place, story) or rule.place_label}")
    if rule.name:
        parts.append(f"names {rule.name}")
    if rule.subject:
        parts.append(subjects.reason(rule.subject, story))
    if rule.kind and story.kind != "report":
        parts.append(story.kind)
    labelled = (("matches", rule.text), ("from", rule.source), ("tagged", rule.tag))
    parts += [f"{label} {value}" for label, value in labelled if value]
    if sources > 1:
        parts.append(f"{sources} independent sources")
    else:
        parts.append("first report" if story.new else "one source")
    return "; ".join(parts)


def _part_of(db: Database, watched: str, story: StoredStory) -> str:
    """The story's place that lies within a watched one. A town is preferred to the watched country itself."""
    gazetteer, ids = gazetteer_of(db), alternatives(watched)
    with suppress(NotFoundError):  # a later gazetteer may lack a place that was stored
        outers = set(map(gazetteer.row_of, ids))
        rows = [gazetteer.row_of(place.id) for place in story.places]
        rows += [gazetteer.countries[code] for code in story.countries]
        rows.sort(key=lambda row: (gazetteer.country_of(row) not in story.countries, row in outers))
        for row in rows:
            if outers.intersection([row, *gazetteer.ancestors(row)]):
                return gazetteer[row].label
    return ""
