"""Detectors that follow the store. Their state is derived: a snapshot beside the file, and the stories since."""

import secrets
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from firststory.core.batches import batched, pipelined
from firststory.core.errors import InputError, StoreError
from firststory.core.story import Decision
from firststory.detection.detector import Analyzed, Detector
from firststory.detection.repeats import IDENTITY
from firststory.files.output import partial_file
from firststory.monitor.ingest.analyzer import BatchAnalyzer
from firststory.monitor.mending.links import LinkCache
from firststory.monitor.mending.mender import Changes, Mender
from firststory.store import events, journal, options
from firststory.store.database import Database
from firststory.store.journal import Position, Replay

REBUILT_STORIES = 250_000
"""Without a snapshot, a detector is rebuilt from this many of the latest stories, which is more than its window."""
_TOKEN_LENGTH = 32
_STORY_WORK = 200
"""What replaying a story costs beside its text, in characters."""
_FAR_BEHIND = 50_000


def snapshot_path(db: Database, stream: int) -> Path:
    return db.beside(f"detector{stream or ''}")


class StoreDetector:
    """One detector. To it, a story's id is its number in the store."""

    def __init__(self, db: Database, stream: int, analyzer: BatchAnalyzer) -> None:
        self._db, self._stream, self.analyzer = db, stream, analyzer
        self.unsaved = 0
        """The work of replaying what the snapshot lacks, in characters."""
        self.ahead = False
        """It has decided stories that are not committed."""
        self._detector, self._position = self._load() or self._start()
        self._links = LinkCache(db, stream)

    def is_stale(self) -> bool:
        """Whether to load it again: a commit failed, options changed, or another process has left it far behind."""
        if self.ahead or self.analyzer.stored != options.get(self._db):
            return True
        return journal.end(self._db).story - self._position.story > _FAR_BEHIND

    def catch_up(self) -> None:
        """Replay the stories and corrections that were stored since it last looked."""
        if vectors := self.analyzer.vectors:
            for missed in self._missed():  # each batch is committed, so that a kill wastes little
                vectors.add_missing(self._db, self._stream, missed.by_number())
        with self._db.reading():
            end = journal.end(self._db)
            if end.edit != self._position.edit:
                self._apply_edits()
                self._position = self._position._replace(edit=end.edit)
            if self._position.story < end.story:
                self.ahead = True
                deque(pipelined(map(self._analyzed, self._missed()), self._replay), maxlen=0)
                self.committed(end.story)

    def decide(self, analyzed: Analyzed, numbers: Sequence[int]) -> list[Decision]:
        """Only within a write transaction, after `catch_up`."""
        self._detector.number_events_from(events.next_id(self._db))
        self.ahead = True
        return self._decide(analyzed, numbers, None)

    def mender(self, changes: Changes) -> Mender:
        return Mender(self._db, self._stream, self._detector, self._links, changes)

    def committed(self, last_number: int) -> None:
        self._position, self.ahead = self._position._replace(story=last_number), False

    def save(self) -> None:
        """It holds no lock on the store while the file is written."""
        token, path = secrets.token_hex(_TOKEN_LENGTH // 2), snapshot_path(self._db, self._stream)
        with self._db.writing():
            journal.announce_snapshot(self._db, token, self._stream, self._position, self.analyzer.fingerprint)
        try:
            with partial_file(path, 0o600) as file:
                file.write(token.encode())
                self._detector.save(file)
        except OSError as error:
            raise StoreError(
                f"cannot write {path}: {error.strerror}. All that was committed is safe. Free some space and run again."
            ) from error
        self.unsaved = 0

    def _missed(self) -> Iterator[Replay]:
        last = self._position.story
        while (found := journal.stories_after(self._db, self._stream, last, 2048)).stories:
            decisions, last = iter(found.decisions), int(found.decisions[-1].id)
            for batch in batched(found.stories):
                yield Replay(batch, list(islice(decisions, len(batch))))

    def _analyzed(self, missed: Replay) -> tuple[Analyzed, list[Decision]]:
        vectors = self.analyzer.vectors.get(self._db, missed.by_number()) if self.analyzer.vectors else None
        return self.analyzer.analyze(missed.stories, vectors), missed.decisions

    def _replay(self, missed: tuple[Analyzed, list[Decision]]) -> None:
        analyzed, given = missed
        self._decide(analyzed, [int(decision.id) for decision in given], given)

    def _decide(self, analyzed: Analyzed, numbers: Sequence[int], given: list[Decision] | None) -> list[Decision]:
        self.unsaved += sum(len(story.title) + len(story.text) + _STORY_WORK for story in analyzed.stories)
        numbered = [replace(story, id=number) for story, number in zip(analyzed.stories, numbers, strict=True)]
        analyzed.marks[:, IDENTITY] = 0  # the store has already ruled out revisions by id
        return self._detector.decide(analyzed._replace(stories=numbered), given)

    def _apply_edits(self) -> None:
        remembered = self._detector.remembered()
        for (event, storyline), numbers in journal.edits_after(self._db, self._position.edit).items():
            if ids := [number for number in numbers if number in remembered]:
                if event is None:
                    self._detector.forget(ids)
                else:
                    self._detector.reassign(ids, event, storyline)

    def _load(self) -> tuple[Detector, Position] | None:
        """None if the snapshot is missing, damaged or of another store or model. The detector is then rebuilt."""
        with suppress(OSError, InputError), snapshot_path(self._db, self._stream).open("rb") as file:
            token = file.read(_TOKEN_LENGTH).decode("ascii", "replace")
            if position := journal.snapshot_position(self._db, token, self._stream, self.analyzer.fingerprint):
                given = {name: value for name, value in self.analyzer.options.items() if name != "method"}
                return Detector.load(file, **given), position
        return None

    def _start(self) -> tuple[Detector, Position]:
        edit, story = journal.end(self._db).edit, journal.before_last(self._db, self._stream, REBUILT_STORIES)
        return Detector(**self.analyzer.options), Position(story, edit)
