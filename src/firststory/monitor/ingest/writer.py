"""Writes stories to the store. A batch's stories, decisions, index entries and alerts are one transaction."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from firststory.analysis.language_id import code_of, language_of
from firststory.core.story import Decision, Story
from firststory.monitor.alerts import watch_rules
from firststory.monitor.alerts.matcher import Matcher
from firststory.monitor.alerts.watch_rules import Rule
from firststory.monitor.configuration import detector_options
from firststory.monitor.follows.alerts import alert_developments
from firststory.monitor.follows.follower import Follower
from firststory.monitor.ingest import calendar, identity, planner
from firststory.monitor.ingest.analyzer import AnalyzedBatch, BatchAnalyzer
from firststory.monitor.ingest.calendar import LIVE, Run
from firststory.monitor.ingest.detectors import StoreDetector, snapshot_path
from firststory.monitor.ingest.identity import Arrival, Keys
from firststory.monitor.ingest.mentions import places_of
from firststory.monitor.ingest.planner import NewStory, Plan
from firststory.monitor.ingest.results import Ingested
from firststory.monitor.ingest.rows import row_of
from firststory.monitor.ingest.sources import SourceKeys
from firststory.monitor.mending.mender import Changes, Mender
from firststory.store import ingest, mending, options, search, stories, watches
from firststory.store.database import Database
from firststory.store.ingest import Known, Row
from firststory.store.records import Alert, moment

SAVE_WHEN_IDLE, SAVE_WHEN_BUSY = 3_000_000, 15_000_000
"""How many characters a restart may have to replay: about 5,000 and 25,000 feed items."""
FEW_POSTED = 20


class PreparedBatch(NamedTuple):
    arrivals: Sequence[Arrival]
    keys: list[Keys]
    analysis: AnalyzedBatch | None
    analysis_rows: dict[int, int]
    """The row in `analysis` of each arrival that the store did not already have."""
    analyzer: BatchAnalyzer | None
    known: dict[int, list[Known]] | None = None
    """The stored stories by key. Kept only if the store has all of a file's batch, since then it cannot go stale."""


class Written(NamedTuple):
    plan: Plan
    counts: Ingested


class Writer:
    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self._db, self._clock = db, clock
        self._deciding, self._analyzer_lock = threading.RLock(), threading.Lock()
        self._analyzer: BatchAnalyzer | None = None
        self._detectors: dict[int, StoreDetector] = {}
        self._matcher, self._follower = Matcher(db), Follower(db)

    def prepare(self, arrivals: Sequence[Arrival]) -> PreparedBatch:
        """Look up and analyse a batch. This may run while another thread is in `write`."""
        keys = list(map(identity.keys_of, arrivals))
        known = ingest.known(self._db, identity.all_keys(keys))
        unknown = [at for at, own in enumerate(keys) if not (known and identity.unchanged(arrivals[at], own, known))]
        if not unknown:
            return PreparedBatch(
                arrivals, keys, None, {}, None, None if any(one.arrived for one in arrivals) else known
            )
        analyzer = self._current_analyzer()
        analysis = analyzer.analyze_fully([_as_detected(arrivals[at]) for at in unknown])
        return PreparedBatch(arrivals, keys, analysis, {at: row for row, at in enumerate(unknown)}, analyzer)

    def write(self, batch: PreparedBatch, run: Run, also: Callable[[Written], object] | None = None) -> Written:
        """Decide and store a batch in one transaction, in which `also` is called too."""
        db, now = self._db, self._clock()
        with self._deciding:
            generation = db.generation()
            plan = planner.make_plan(db, batch.arrivals, batch.keys, run, now, batch.known)
            if not (plan.keys or plan.feed_links or also):
                return Written(plan, _counts(plan, [], []))
            detectors = self._detectors_for(plan)  # which may take seconds, and so is done before locking the store
            with db.writing():
                if db.generation() != generation:
                    plan = planner.make_plan(db, batch.arrivals, batch.keys, run, now)
                    detectors = self._detectors_for(plan)
                written = self._store(batch, plan, detectors, now)
                if also:
                    also(written)
            for detector in detectors.values():
                detector.committed(plan.new_stories[-1].number)
            self.save(SAVE_WHEN_BUSY)
            return written

    def load(self) -> None:
        with self._deciding:
            self._detector_for(LIVE)

    def save(self, unsaved: int = SAVE_WHEN_IDLE) -> None:
        """Write a snapshot of each detector that has at least `unsaved` characters to replay after a restart."""
        with self._deciding:
            for detector in self._detectors.values():
                if detector.unsaved >= unsaved and not detector.is_stale():
                    detector.catch_up()
                    detector.save()

    def release(self) -> Ingested:
        """Between runs: mend the latest stories, save, and drop the archives' detectors to free their memory."""
        with self._deciding:
            alerts = [alert for stream in mending.unmended_lanes(self._db) for alert in self._mend(stream)]
            self.save()
            self._detectors = {stream: held for stream, held in self._detectors.items() if stream == LIVE}
        return Ingested(alerts=tuple(alerts))

    def _mend(self, stream: int) -> list[Alert]:
        db, changes = self._db, Changes()
        self._detector_for(stream)
        with db.writing():
            self._detector_for(stream).mender(changes).mend(interim=True)
            self._follower.review(rules := watch_rules.rules(db), changes.events)
            raised = watch_rules.settle(db, rules, changes.events, changes.alertable, self._clock())
            return watches.alerts_by_id(db, raised)

    def rewrite_snapshots(self) -> None:
        """Replace the snapshots, so that none holds a forgotten story."""
        with self._deciding:
            for stream in range(1, self._db.setting("calendar", {}).get("archive", 0) + 1):
                snapshot_path(self._db, stream).unlink(missing_ok=True)
            if snapshot_path(self._db, LIVE).exists():
                self._detector_for(LIVE).save()

    def _current_analyzer(self) -> BatchAnalyzer:
        with self._analyzer_lock:
            if self._analyzer is None or self._analyzer.stored != options.get(self._db):
                self._analyzer = BatchAnalyzer(*detector_options(self._db))
            return self._analyzer

    def _detector_for(self, number: int) -> StoreDetector:
        analyzer = self._current_analyzer()
        detectors = self._detectors
        if number in detectors and (detectors[number].analyzer is not analyzer or detectors[number].is_stale()):
            del detectors[number]  # first, so that two are never in memory
        if number not in detectors:
            detectors[number] = StoreDetector(self._db, number, analyzer)
        detectors[number].catch_up()
        return detectors[number]

    def _detectors_for(self, plan: Plan) -> dict[int, StoreDetector]:
        return {stream: self._detector_for(stream) for stream in {new.when.stream for new in plan.new_stories}}

    def _store(self, batch: PreparedBatch, plan: Plan, detectors: dict[int, StoreDetector], now: float) -> Written:
        db, analysis = self._db, batch.analysis
        if analysis is not None and (analyzer := self._current_analyzer()) is not batch.analyzer:
            analysis = analyzer.analyze_fully(analysis.analyzed.stories)  # it was configured meanwhile
        decisions: list[Decision] = []
        rows: list[Row] = []
        alerts: list[int] = []
        changes, alertable = Changes(), _alertable(batch, plan.new_stories, plan.run, now)
        if analysis is not None:
            ingest.add_places(db, places_of(analysis.mentions))
            for stream, new_stories in groupby(plan.new_stories, lambda new: new.when.stream):
                waiting, mender = list(new_stories), detectors[stream].mender(changes)
                while some := waiting[: mender.room()]:
                    decided, added = self._decide(batch, analysis, some, detectors[stream], mender, alertable)
                    decisions, rows = decisions + decided, rows + added
                    mender.mend(interim=False)
                    del waiting[: len(some)]
            ingest.index(db, rows)
            if _is_mended_at_once(batch.arrivals):  # before the alerts, so that fewer are duplicates
                for detector in detectors.values():
                    detector.mender(changes).mend(interim=True)
            for at, (outcome, number) in enumerate(plan.outcomes):
                if outcome == planner.REVISED:
                    story, found = batch.arrivals[at].story, analysis.mentions[batch.analysis_rows[at]]
                    ingest.revise(db, number, now, story, found.findings)
        ingest.add_keys(db, plan.keys)
        ingest.note_feeds(db, [(one.story, one.feed) for one in plan.feed_links])
        if analysis is not None and plan.new_stories:
            db.set("calendar", plan.calendar)
        in_further_feed = [one for one in plan.feed_links if not one.first]
        for one in in_further_feed:
            ingest.add_facet(db, one.story, search.facet("feed", one.feed))
        if rules := watch_rules.rules(db):
            if analysis is not None and plan.new_stories:
                alerts += self._watch(rules, plan, decisions, alertable, changes, now)
            revised = _alertable(batch, plan.revised, plan.run, now)
            revisions = Counter(one.number for one in plan.revised if one.number in revised)
            alerts += alert_developments(db, rules, alertable, revisions, now)
            alerts += watch_rules.watch_tags(db, rules, {one.story: not one.backlog for one in in_further_feed}, now)
        return Written(plan, _counts(plan, decisions, watches.alerts_by_id(db, alerts) if alerts else []))

    def _decide(
        self,
        batch: PreparedBatch,
        analysis: AnalyzedBatch,
        new_stories: list[NewStory],
        detector: StoreDetector,
        mender: Mender,
        alertable: set[int],
    ) -> tuple[list[Decision], list[Row]]:
        analyzed, analyzer = analysis.analyzed, detector.analyzer
        if len(new_stories) < len(analyzed.stories):
            analyzed = analyzer.taken(analyzed, [batch.analysis_rows[new.at] for new in new_stories])
        numbers = [new.number for new in new_stories]
        decisions = detector.decide(analyzed, numbers)
        placed = mender.place(decisions, alertable)
        if analyzer.vectors:
            analyzer.vectors.add(self._db, dict(zip(numbers, analyzed.stories, strict=True)), analyzed.extra)
        originals = [int(original) for one in decisions if (original := one.copy_of or one.revision_of)]
        source_keys, zone, rows = ingest.voices(self._db, originals), self._db.zone(), []
        sources = SourceKeys(
            self._db, (event for one, (event, _) in zip(decisions, placed, strict=True) if not one.new)
        )
        for new, story, decision, (event, _) in zip(new_stories, analyzed.stories, decisions, placed, strict=True):
            arrival, found = batch.arrivals[new.at], analysis.mentions[batch.analysis_rows[new.at]]
            original = int(decision.copy_of or decision.revision_of or 0)
            source, url = arrival.story.source, arrival.story.url
            source_key = source_keys.get(original) or sources.key(event, source, url, new.number)
            source_keys[new.number] = source_key
            version = batch.keys[new.at].version
            rows.append(row_of(arrival, story.lang, new, decision, event, source_key, version, found.findings, zone))
        opened = [(*groups, one.storyline) for one, groups in zip(decisions, placed, strict=True) if one.new]
        ingest.add(self._db, rows, opened)
        return decisions, rows

    def _watch(
        self,
        rules: dict[int, Rule],
        plan: Plan,
        decisions: list[Decision],
        alertable: set[int],
        changes: Changes,
        now: float,
    ) -> list[int]:
        after = plan.new_stories[0].number - 1
        self._matcher.read(rules, after)
        self._follower.read(rules, after)
        self._follower.review(rules, changes.events, until=after)
        event_of = stories.events_of(self._db, [new.number for new in plan.new_stories])
        due = {int(one.id) for one in decisions if one.revision_of is None and one.id in alertable}
        touched, news = changes.events.union(event_of.values()), changes.alertable.union(event_of[n] for n in due)
        return watch_rules.settle(self._db, rules, touched, news, now)


def _is_mended_at_once(arrivals: Sequence[Arrival]) -> bool:
    """A file or a backlog is mended when it ends. So are a few posted stories, since a round takes far longer."""
    news = (one for one in arrivals if one.arrived and not one.backlog)
    return any(one.feed is not None or len(arrivals) >= FEW_POSTED for one in news)


def _alertable(batch: PreparedBatch, among: Sequence[NewStory], run: Run, now: float) -> set[int]:
    """The numbers of the stories that may raise an alert."""
    return {one.number for one in among if calendar.may_alert(batch.arrivals[one.at], one.when, run, now)}


def _counts(plan: Plan, decisions: list[Decision], alerts: Sequence[Alert]) -> Ingested:
    outcomes = Counter(outcome for outcome, _ in plan.outcomes)
    return Ingested(
        stored=outcomes[planner.STORED],
        first_stories=sum(decision.new for decision in decisions),
        backfilled=sum(new.when.stream != LIVE for new in plan.new_stories),
        revised=outcomes[planner.REVISED],
        repeated=outcomes[planner.REPEATED] + outcomes[planner.FORGOTTEN],
        alerts=tuple(alerts),
    )


def _as_detected(arrival: Arrival) -> Story:
    """The story as the detector gets it: with its language, and dated no later than its arrival."""
    story = arrival.story
    if not (story.lang and code_of(story.lang)):  # "und" names none, and each stage would detect it again
        story = replace(story, lang=language_of(story))
    if arrival.arrived is None:
        return story
    time = calendar.time_on_arrival(arrival, arrival.arrived)
    return story if time == arrival.claimed else replace(story, time=moment(time))
