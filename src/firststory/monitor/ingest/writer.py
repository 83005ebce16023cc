"""Stories go in here. A batch's stories, decisions, index entries and alerts are committed together or not at all."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple

import numpy as np

from firststory.analysis.language_id import language_of
from firststory.core.links import canonical_url
from firststory.core.story import Decision, Story
from firststory.monitor.alerts import watch_rules
from firststory.monitor.alerts.follows import Follower
from firststory.monitor.alerts.watch_rules import Rule
from firststory.monitor.configuration import detector_options
from firststory.monitor.ingest import calendar, identity, planner
from firststory.monitor.ingest.analyzer import AnalyzedBatch, BatchAnalyzer
from firststory.monitor.ingest.calendar import LIVE, Run
from firststory.monitor.ingest.detectors import StoreDetector, snapshot_path
from firststory.monitor.ingest.identity import Arrival, Keys
from firststory.monitor.ingest.mentions import Mentions
from firststory.monitor.ingest.planner import Fresh, Plan
from firststory.store import ingest, options, search
from firststory.store.database import Database, as_json
from firststory.store.ingest import Known
from firststory.store.records import moment


def voice_of(story: Story, number: int) -> int:
    """The same number for all of one publisher's stories. A story of unknown origin stands for itself."""
    source = story.source or (story.url and canonical_url(story.url).partition("/")[0])
    return int(search.facet("source", source)[1:-1], 16) if source else -number


def row_of(
    arrival: Arrival, lang: str, fresh: Fresh, decision: Decision, voice: int, version: int, found: Mentions
) -> ingest.Row:
    story, facets = arrival.story, [found.facets]
    if story.source:
        facets.append(search.facet("source", story.source))
    if arrival.feed is not None:
        facets.append(search.facet("feed", arrival.feed))
    facets += [search.facet("tag", tag) for tag in story.tags]
    zone = (story.time.utcoffset() if story.time else None) or timedelta()
    return ingest.Row(
        number=fresh.number,
        event=decision.event,
        lane=fresh.placing.lane,
        time=fresh.placing.time,
        claimed=arrival.claimed,
        arrived=arrival.arrived,
        zone=zone.total_seconds(),
        voice=voice,
        place=found.place,
        decided_event=decision.event,
        new=decision.new,
        novelty=decision.novelty,
        copy_of=None if decision.copy_of is None else int(decision.copy_of),
        revision_of=None if decision.revision_of is None else int(decision.revision_of),
        version=version,
        id=as_json(story.id),
        source=story.source,
        url=story.url,
        lang=lang,
        tags=as_json(story.tags),
        why=decision.why,
        mentions=found.listed,
        facets=" ".join(facets),
        title=story.title,
        text=story.text,
    )


SAVE_AT_REST, SAVE_AT_WORK = 3_000_000, 15_000_000
"""How many characters a restart may have to replay: about 5,000 and 25,000 feed items."""


class Prepared(NamedTuple):
    arrivals: Sequence[Arrival]
    keys: list[Keys]
    notes: AnalyzedBatch | None
    noted: dict[int, int]
    """Where in `notes` each arrival is. Those that the store already had are not there."""
    analyzer: BatchAnalyzer | None
    known: dict[int, list[Known]] | None = None
    """Kept only if it cannot go out of date: for a file's batch of which the store has every story."""


class Admitted(NamedTuple):
    plan: Plan
    first_stories: int
    alerts: list[int]


class Writer:
    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self._db, self._clock = db, clock
        self._deciding, self._analyzer_lock = threading.RLock(), threading.Lock()
        self._analyzer: BatchAnalyzer | None = None
        self._lanes: dict[int, StoreDetector] = {}
        self._follower = Follower(db)

    def prepare(self, arrivals: Sequence[Arrival]) -> Prepared:
        """The part that can run while another thread is in `admit`."""
        keys = list(map(identity.keys_of, arrivals))
        known = ingest.known(self._db, identity.all_keys(keys))
        unknown = [at for at, own in enumerate(keys) if not (known and identity.unchanged(arrivals[at], own, known))]
        if not unknown:
            return Prepared(arrivals, keys, None, {}, None, None if any(one.arrived for one in arrivals) else known)
        analyzer = self._current_analyzer()
        notes = analyzer.notes([_as_detected(arrivals[at]) for at in unknown])
        return Prepared(arrivals, keys, notes, {at: row for row, at in enumerate(unknown)}, analyzer)

    def admit(self, batch: Prepared, run: Run, also: Callable[[], object] | None = None) -> Admitted:
        """`also` is called within the transaction."""
        db, now = self._db, self._clock()
        with self._deciding:
            generation = db.generation()
            plan = planner.make_plan(db, batch.arrivals, batch.keys, run, now, batch.known)
            if not (plan.keys or plan.carried or also):
                return Admitted(plan, 0, [])
            for lane in {fresh.placing.lane for fresh in plan.fresh}:
                self._lane(lane)  # which may take seconds, and so is done before locking the store
            if plan.fresh:
                self._follower.warm_up()
            with db.writing():
                if db.generation() != generation:
                    plan = planner.make_plan(db, batch.arrivals, batch.keys, run, now)
                admitted, used = self._write(batch, plan, now)
                if also:
                    also()
            for lane_used in used:
                lane_used.committed(plan.fresh[-1].number)
            self.save(SAVE_AT_WORK)
            return admitted

    def load(self) -> None:
        with self._deciding:
            self._lane(LIVE)

    def save(self, unsaved: int = SAVE_AT_REST) -> None:
        """Write a snapshot of each detector that a restart would have to replay this much for."""
        with self._deciding:
            for lane in self._lanes.values():
                if lane.unsaved >= unsaved and not lane.is_stale():
                    lane.catch_up()
                    lane.save()

    def rest(self) -> None:
        """Between runs. An archive's detector is let go, since it may never be needed again."""
        with self._deciding:
            self.save()
            self._lanes = {lane: held for lane, held in self._lanes.items() if lane == LIVE}

    def rewrite_snapshots(self) -> None:
        """So that what was forgotten is in none of them."""
        with self._deciding:
            for lane in range(1, self._db.setting("calendar", {}).get("archive", 0) + 1):
                snapshot_path(self._db, lane).unlink(missing_ok=True)
            if snapshot_path(self._db, LIVE).exists():
                self._lane(LIVE).save()

    def _current_analyzer(self) -> BatchAnalyzer:
        with self._analyzer_lock:
            if self._analyzer is None or self._analyzer.stored != options.get(self._db):
                self._analyzer, self._follower = BatchAnalyzer(*detector_options(self._db)), Follower(self._db)
            return self._analyzer

    def _lane(self, number: int) -> StoreDetector:
        analyzer = self._current_analyzer()
        lanes = self._lanes
        if number in lanes and (lanes[number].analyzer is not analyzer or lanes[number].is_stale()):
            del lanes[number]  # first, so that two are never in memory
        if number not in lanes:
            lanes[number] = StoreDetector(self._db, number, analyzer)
        lanes[number].catch_up()
        return lanes[number]

    def _write(self, batch: Prepared, plan: Plan, now: float) -> tuple[Admitted, list[StoreDetector]]:
        db, notes = self._db, batch.notes
        if notes is not None and (analyzer := self._current_analyzer()) is not batch.analyzer:  # configured meanwhile
            notes = analyzer.notes(notes.analyzed.stories)
        lanes = {lane: self._lane(lane) for lane in {fresh.placing.lane for fresh in plan.fresh}}
        decisions: list[Decision] = []
        alerts: list[int] = []
        if notes is not None:
            ingest.add_places(db, {place.id: place for found in notes.mentions for place in found.places}.values())
            for lane, stretch in groupby(plan.fresh, lambda fresh: fresh.placing.lane):
                decisions += self._decide(batch, notes, list(stretch), lanes[lane])
            for at, (outcome, number) in enumerate(plan.outcomes):
                if outcome == planner.REVISED:
                    story, found = batch.arrivals[at].story, notes.mentions[batch.noted[at]]
                    ingest.revise(db, number, now, story, found.place, found.listed, found.facets)
        ingest.add_keys(db, plan.keys)
        ingest.note_feeds(db, [(one.story, one.feed) for one in plan.carried])
        if notes is not None and plan.fresh:
            db.set("calendar", asdict(plan.calendar))
        picked_up = [one for one in plan.carried if not one.first]
        for one in picked_up:
            ingest.add_facet(db, one.story, search.facet("feed", one.feed))
        if rules := watch_rules.rules(db):
            if notes is not None and plan.fresh:
                alerts += self._watch(rules, batch, notes, plan, decisions, now)
            alerts += watch_rules.watch_tags(db, rules, {one.story: not one.backlog for one in picked_up}, now)
        return Admitted(plan, sum(decision.new for decision in decisions), alerts), list(lanes.values())

    def _decide(
        self, batch: Prepared, notes: AnalyzedBatch, stretch: list[Fresh], lane: StoreDetector
    ) -> list[Decision]:
        analyzed, analyzer = notes.analyzed, self._current_analyzer()
        if len(stretch) < len(analyzed.stories):
            analyzed = analyzer.analyze([analyzed.stories[batch.noted[fresh.at]] for fresh in stretch])
        decisions = lane.decide(analyzed, [fresh.number for fresh in stretch])
        originals = [int(original) for one in decisions if (original := one.copy_of or one.revision_of)]
        voices, rows = ingest.voices(self._db, originals), []
        for fresh, story, decision in zip(stretch, analyzed.stories, decisions, strict=True):
            arrival, found = batch.arrivals[fresh.at], notes.mentions[batch.noted[fresh.at]]
            original = int(decision.copy_of or decision.revision_of or 0)
            voice = voices[fresh.number] = voices.get(original) or voice_of(arrival.story, fresh.number)
            rows.append(row_of(arrival, story.lang, fresh, decision, voice, batch.keys[fresh.at].version, found))
        ingest.add(self._db, rows, {decision.event: decision.storyline for decision in decisions})
        return decisions

    def _watch(
        self,
        rules: dict[int, Rule],
        batch: Prepared,
        notes: AnalyzedBatch,
        plan: Plan,
        decisions: list[Decision],
        now: float,
    ) -> list[int]:
        times, first = [fresh.placing.time for fresh in plan.fresh], plan.fresh[0].number
        watch_rules.match_queries(self._db, rules, min(times), max(times) + 1, after=first - 1)
        rows = [batch.noted[fresh.at] for fresh in plan.fresh]
        stories = [notes.analyzed.stories[row] for row in rows]
        self._follower.read(rules, stories, decisions, lambda: notes.evidence.take(np.array(rows)))
        audible = {
            decision.event
            for fresh, decision in zip(plan.fresh, decisions, strict=True)
            if decision.revision_of is None
            and calendar.may_alert(batch.arrivals[fresh.at], fresh.placing, plan.run, now)
        }
        return watch_rules.settle(self._db, rules, {decision.event for decision in decisions}, audible, now)


def _as_detected(arrival: Arrival) -> Story:
    """With its language, which is stored for readers, and no later time than that of its arrival, if that is known."""
    story = arrival.story if arrival.story.lang else replace(arrival.story, lang=language_of(arrival.story))
    if arrival.arrived is None:
        return story
    time = calendar.time_on_arrival(arrival, arrival.arrived)
    return story if time == arrival.claimed else replace(story, time=moment(time))
