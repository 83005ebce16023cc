"""Stories go in here. A batch's stories, decisions, index entries and alerts are committed together or not at all."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from firststory.analysis.identification import language_of
from firststory.monitor import alerting, identity, planning, timing
from firststory.monitor.alerting import Rule
from firststory.monitor.configuration import detector_options
from firststory.monitor.following import Follower
from firststory.monitor.identity import Arrival, Keys
from firststory.monitor.lanes import Lane, snapshot_path
from firststory.monitor.planning import Fresh, Plan
from firststory.monitor.rows import row_of, voice_of
from firststory.monitor.student import Notes, Student
from firststory.monitor.timing import LIVE, Run
from firststory.store import intake, options, search
from firststory.store.database import Database
from firststory.store.intake import Known
from firststory.store.records import moment
from firststory.story import Decision, Story

SAVE_AT_REST, SAVE_AT_WORK = 3_000_000, 15_000_000
"""How many characters a restart may have to replay: about 5,000 and 25,000 feed items."""


class Prepared(NamedTuple):
    arrivals: Sequence[Arrival]
    keys: list[Keys]
    notes: Notes | None
    noted: dict[int, int]
    """Where in `notes` each arrival is. Those that the store already had are not there."""
    student: Student | None
    known: dict[int, list[Known]] | None = None
    """Kept only if it cannot go out of date: for a file's batch of which the store has every story."""


class Admitted(NamedTuple):
    plan: Plan
    first_stories: int
    alerts: list[int]


class Intake:
    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self._db, self._clock = db, clock
        self._deciding, self._choosing_student = threading.RLock(), threading.Lock()
        self._student: Student | None = None
        self._lanes: dict[int, Lane] = {}
        self._follower = Follower(db)

    def prepare(self, arrivals: Sequence[Arrival]) -> Prepared:
        """The part that can run while another thread is in `admit`."""
        keys = list(map(identity.keys_of, arrivals))
        known = intake.known(self._db, identity.all_keys(keys))
        unknown = [at for at, own in enumerate(keys) if not (known and identity.unchanged(arrivals[at], own, known))]
        if not unknown:
            return Prepared(arrivals, keys, None, {}, None, None if any(one.arrived for one in arrivals) else known)
        student = self._current_student()
        notes = student.notes([_as_detected(arrivals[at]) for at in unknown])
        return Prepared(arrivals, keys, notes, {at: row for row, at in enumerate(unknown)}, student)

    def admit(self, batch: Prepared, run: Run, also: Callable[[], object] | None = None) -> Admitted:
        """`also` is called within the transaction."""
        db, now = self._db, self._clock()
        with self._deciding:
            generation = db.generation()
            plan = planning.make_plan(db, batch.arrivals, batch.keys, run, now, batch.known)
            if not (plan.keys or plan.carried or also):
                return Admitted(plan, 0, [])
            for lane in {fresh.placing.lane for fresh in plan.fresh}:
                self._lane(lane)  # which may take seconds, and so is done before locking the store
            if plan.fresh:
                self._follower.warm_up()
            with db.writing():
                if db.generation() != generation:
                    plan = planning.make_plan(db, batch.arrivals, batch.keys, run, now)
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

    def _current_student(self) -> Student:
        with self._choosing_student:
            if self._student is None or self._student.stored != options.get(self._db):
                self._student, self._follower = Student(*detector_options(self._db)), Follower(self._db)
            return self._student

    def _lane(self, number: int) -> Lane:
        student = self._current_student()
        lanes = self._lanes
        if number in lanes and (lanes[number].student is not student or lanes[number].is_stale()):
            del lanes[number]  # first, so that two are never in memory
        if number not in lanes:
            lanes[number] = Lane(self._db, number, student)
        lanes[number].catch_up()
        return lanes[number]

    def _write(self, batch: Prepared, plan: Plan, now: float) -> tuple[Admitted, list[Lane]]:
        db, notes = self._db, batch.notes
        if notes is not None and (student := self._current_student()) is not batch.student:  # configured meanwhile
            notes = student.notes(notes.studied.stories)
        lanes = {lane: self._lane(lane) for lane in {fresh.placing.lane for fresh in plan.fresh}}
        decisions: list[Decision] = []
        alerts: list[int] = []
        if notes is not None:
            intake.add_places(db, {place.id: place for found in notes.mentions for place in found.places}.values())
            for lane, stretch in groupby(plan.fresh, lambda fresh: fresh.placing.lane):
                decisions += self._decide(batch, notes, list(stretch), lanes[lane])
            for at, (outcome, number) in enumerate(plan.outcomes):
                if outcome == planning.REVISED:
                    story, found = batch.arrivals[at].story, notes.mentions[batch.noted[at]]
                    intake.revise(db, number, now, story, found.place, found.listed, found.facets)
        intake.add_keys(db, plan.keys)
        intake.note_feeds(db, [(one.story, one.feed) for one in plan.carried])
        if notes is not None and plan.fresh:
            db.set("calendar", asdict(plan.calendar))
        picked_up = [one for one in plan.carried if not one.first]
        for one in picked_up:
            intake.add_facet(db, one.story, search.facet("feed", one.feed))
        if rules := alerting.rules(db):
            if notes is not None and plan.fresh:
                alerts += self._watch(rules, batch, notes, plan, decisions, now)
            alerts += alerting.watch_tags(db, rules, {one.story: not one.backlog for one in picked_up}, now)
        return Admitted(plan, sum(decision.new for decision in decisions), alerts), list(lanes.values())

    def _decide(self, batch: Prepared, notes: Notes, stretch: list[Fresh], lane: Lane) -> list[Decision]:
        studied, student = notes.studied, self._current_student()
        if len(stretch) < len(studied.stories):
            studied = student.study([studied.stories[batch.noted[fresh.at]] for fresh in stretch])
        decisions = lane.decide(studied, [fresh.number for fresh in stretch])
        originals = [int(original) for one in decisions if (original := one.copy_of or one.revision_of)]
        voices, rows = intake.voices(self._db, originals), []
        for fresh, story, decision in zip(stretch, studied.stories, decisions, strict=True):
            arrival, found = batch.arrivals[fresh.at], notes.mentions[batch.noted[fresh.at]]
            original = int(decision.copy_of or decision.revision_of or 0)
            voice = voices[fresh.number] = voices.get(original) or voice_of(arrival.story, fresh.number)
            rows.append(row_of(arrival, story.lang, fresh, decision, voice, batch.keys[fresh.at].version, found))
        intake.add(self._db, rows, {decision.event: decision.storyline for decision in decisions})
        return decisions

    def _watch(
        self, rules: dict[int, Rule], batch: Prepared, notes: Notes, plan: Plan, decisions: list[Decision], now: float
    ) -> list[int]:
        times, first = [fresh.placing.time for fresh in plan.fresh], plan.fresh[0].number
        alerting.match_queries(self._db, rules, min(times), max(times) + 1, after=first - 1)
        rows = [batch.noted[fresh.at] for fresh in plan.fresh]
        stories = [notes.studied.stories[row] for row in rows]
        self._follower.read(rules, stories, decisions, lambda: notes.evidence.take(np.array(rows)))
        audible = {
            decision.event
            for fresh, decision in zip(plan.fresh, decisions, strict=True)
            if decision.revision_of is None and timing.may_alert(batch.arrivals[fresh.at], fresh.placing, plan.run, now)
        }
        return alerting.settle(self._db, rules, {decision.event for decision in decisions}, audible, now)


def _as_detected(arrival: Arrival) -> Story:
    """With its language, which is stored for readers, and no later time than that of its arrival, if that is known."""
    story = arrival.story if arrival.story.lang else replace(arrival.story, lang=language_of(arrival.story))
    if arrival.arrived is None:
        return story
    time = timing.time_on_arrival(arrival, arrival.arrived)
    return story if time == arrival.claimed else replace(story, time=moment(time))
