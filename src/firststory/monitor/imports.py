"""Imports: previewing a file, replacing an earlier reading of it, and undoing one."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import file_digest, sha256
from itertools import islice, zip_longest
from pathlib import Path

import msgspec

from firststory.core.errors import InputError, NotFoundError, Option, OptionError, Remedy
from firststory.core.records import Records
from firststory.core.story import Story, StoryId
from firststory.core.wording import counted, one_line, shortened
from firststory.files import Stories, StoryInput, read
from firststory.files.sources import Settings
from firststory.monitor import erasure
from firststory.monitor.alerts import watch_rules
from firststory.monitor.ingest.identity import key_of
from firststory.monitor.ingest.recorder import Recorder
from firststory.store import mending, options, stories
from firststory.store.database import Database, as_json, chunks
from firststory.store.imports import groupings, log, undo
from firststory.store.records import Import, Plain

PREVIEWED = 10


@dataclass(frozen=True, slots=True)
class PreviewedStory(Plain):
    """A story as it is read, with its long fields cut."""

    id: StoryId | None
    time: datetime | None
    title: str
    text: str
    source: str
    url: str


@dataclass(frozen=True, slots=True)
class Preview(Plain):
    """How a file would be read. All of it was read, and nothing was stored."""

    summary: str
    stories: int
    undated: int
    first: datetime | None
    last: datetime | None
    columns: dict[str, str]
    """Each column, with the field that it is read as, or "" if it is ignored."""
    rows: tuple[PreviewedStory, ...]
    """The first few stories, in the order in which they would be stored."""


@dataclass(frozen=True, slots=True)
class Undone(Plain):
    """What undoing an import did."""

    id: int
    removed: int
    restored: int
    """Revisions that were taken back."""
    kept: int
    """Stories that it stored and that stay, because a feed or another import has them too."""

    def __str__(self) -> str:
        restored = f", and took back {counted(self.restored, 'revision')}" * bool(self.restored)
        kept = f" Kept {self.kept:,} that a feed or another import also has." * bool(self.kept)
        return f"Undid import {self.id}: removed {counted(self.removed, 'story')}{restored}.{kept}"


def preview(given: StoryInput) -> Preview:
    unread = iter(source := read(given))
    rows = tuple(map(_previewed, islice(unread, PREVIEWED)))
    deque(unread, maxlen=0)
    report = source.report
    return Preview(str(report), report.stories, report.undated, report.first, report.last, report.columns, rows)


class Imports:
    """`monitor.imports`: each `ingest` or upload that stored or revised stories."""

    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self._db, self._clock = db, clock

    def all(self, limit: int = 100) -> Records[Import]:
        """Newest first."""
        return Records(log.latest(self._db, limit))

    def preview(self, stories: StoryInput) -> Preview:
        """Read what `ingest` takes, to its end, and store nothing."""
        return preview(stories)

    def earlier(self, stories: Stories) -> tuple[Import | None, bool]:
        """The standing import of these very files, or else of files with their name. True for the former."""
        if same := log.with_digest(self._db, _digest(stories.files[0])):
            return log.get(self._db, max(same)), True
        return log.last_standing(self._db, _name(stories.files[0])), False

    def undo(self, id: int | None = None) -> Undone:
        """Remove the stories that an import stored, and take back its revisions. By default, the latest import.

        A story stays if a feed or another import has it too. The others can be imported again.
        """
        db = self._db
        with erasure.erasing(db):
            id = self._standing(id).id
            with db.writing():
                mending.take_back(db, own := undo.own_stories(db, id))
            removed = erasure.remove(db, set(own), self._clear)
            restored = self._undo_revisions(id)
            with db.writing():  # last, so that an interrupted undo can be run again
                undo.mark_undone(db, id)
                groupings.restore(db)
            return Undone(id, removed, restored, undo.count_stored(db, id))

    def begin(self, source: Stories | None, replaces: int | None) -> Recorder:
        """Undo the import that this one replaces, if any, once its files are known to be readable."""
        db, (paths, settings) = self._db, source.files if source else ([], Settings())
        digest, resumed, beside, alerted = _digest(paths), 0, 0, frozenset[int]()
        same = {id: msgspec.json.decode(how, type=Settings) for id, how in log.with_digest(db, digest).items()}
        if replaces is not None:
            self._standing(replaces)
            if not (source and source.repeatable):
                raise OptionError("only what can be read twice may replace an import. Save it as a file first.")
        elif not (resumed := next((id for id in same if _read_alike(paths, same[id], settings)), 0)):
            if replaces := next((id for id in same if _reads_again(paths, same[id], settings)), None):
                self._refuse_to_lose_work(replaces)
            else:
                beside = max(same, default=0)
        if source and replaces is not None:
            if not sum(1 for _ in source):
                raise InputError(f"there are no stories to replace import {replaces} with. Check the file.")
            alerted = self._remember_alerts(replaces)
            self.undo(replaces)
        with db.reading():
            before = stories.cursor(db), as_json(db.setting("calendar", {}))
        start = log.Start(self._clock(), _name(paths), digest, as_json(settings), *before)
        return Recorder(db, start, resumed, replaces or 0, beside, alerted)

    def _refuse_to_lose_work(self, id: int) -> None:
        own, rules = set(undo.own_stories(self._db, id)), watch_rules.rules(self._db)
        follows = [watch for watch, rule in rules.items() if own.intersection(rule.examples + rule.rejected)]
        if undo.has_corrections(self._db, id):
            cause, lost = "you have corrected its events", "corrections"
        elif follows:
            cause, lost = f"follow {follows[0]} has examples among its stories", "examples"
        else:
            return
        raise OptionError(
            f"import {id} read this file in another way, and {cause}.",
            Remedy(f"To replace it and lose those {lost}", Option("replace", id)),
        )

    def _remember_alerts(self, id: int) -> frozenset[int]:
        """Its alerts go with its stories, so their keys are kept for this and any later replacement."""
        with self._db.writing():
            keys = frozenset([*self._db.setting("alerted", []), *map(key_of, undo.alerted_wordings(self._db, id))])
            self._db.set("alerted", sorted(keys))
        return keys

    def _standing(self, id: int | None) -> Import:
        found = log.last_standing(self._db) if id is None else log.get(self._db, id)
        if not found:
            raise NotFoundError(f"there is no import {'to undo' if id is None else id}.")
        if found.undone:
            raise OptionError(f"import {found.id} has already been undone.")
        return found

    def _clear(self, numbers: list[int]) -> None:
        undo.drop_keys(self._db, numbers)
        options.require_rebuild(self._db)  # a detector that only forgot them would keep their words and dates

    def _undo_revisions(self, id: int) -> int:
        if not (revisions := undo.revisions(self._db, id)):
            return 0
        from firststory.monitor.ingest.reanalysis import Reanalysis

        reanalysis = Reanalysis(self._db)
        for some in chunks(revisions):
            with self._db.writing():
                if changed := {story for one in some for story in undo.undo_revision(self._db, one)}:
                    reanalysis.update(sorted(changed))
        return len(revisions)


def _previewed(story: Story) -> PreviewedStory:
    return PreviewedStory(story.id, story.time, *map(shortened, (story.title, story.text, story.source, story.url)))


def _name(paths: list[Path]) -> str:
    names = ", ".join("stdin" if str(path) == "-" else path.absolute().name for path in paths)
    return shortened(one_line(names), 200) or "stories from Python"


def _digest(paths: list[Path]) -> str:
    """Empty unless all are plain files."""
    if not (paths and all(path.is_file() for path in paths)):
        return ""
    digests = []
    for path in paths:
        try:
            with path.open("rb") as file:
                digests.append(file_digest(file, "sha256").digest())
        except OSError:  # reading its stories will say why
            return ""
    return sha256(b"".join(sorted(digests))).hexdigest()


def _read_alike(paths: list[Path], before: Settings, now: Settings) -> bool:
    if before == now:
        return True
    try:
        return all(one == other for one, other in zip_longest(Stories(paths, before), Stories(paths, now)))
    except InputError:
        return False


def _reads_again(paths: list[Path], before: Settings, now: Settings) -> bool:
    """Whether each story of the earlier reading keeps its title or its text. Other columns or sheets are other news."""
    if before.mapped == now.mapped:
        return True
    wordings = {hash(words) for story in Stories(paths, now) for words in (story.title, story.text) if words}
    with suppress(InputError):  # where the earlier import broke off
        for story in Stories(paths, replace(before, encoding=now.encoding, format=now.format)):
            if wordings.isdisjoint(map(hash, (story.title, story.text))):
                return False
    return True
