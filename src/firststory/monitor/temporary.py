"""A store of a file's stories, so that the monitor's filters match them as they match its own."""

import shutil
import tempfile
import weakref
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from firststory.analysis.analyzer import OwnPlaces
from firststory.core.errors import NotFoundError
from firststory.core.story import Story
from firststory.monitor.queries.coverage import matching
from firststory.monitor.queries.filters import select
from firststory.monitor.queries.hints import hints
from firststory.monitor.service import Monitor
from firststory.store.migrations import open_store


class TemporaryStore:
    def __init__(self, stories: Sequence[Story], places: "OwnPlaces | None") -> None:
        self._path = Path(tempfile.mkdtemp(prefix="firststory-"), "stories.db")
        weakref.finalize(self, shutil.rmtree, self._path.parent, ignore_errors=True)
        with Monitor(self._path) as monitor:
            if places is not None:
                monitor.configure(places=places)
            # Each row is a story of its own, also where two have one id or link.
            monitor.ingest(
                replace(story, id=at, url=story.url and f"{story.url}#{at}", vector=None)
                for at, story in enumerate(stories)
            )
            self._positions = {story.number: int(story.id or 0) for story in monitor.all_stories()}

    def matching(self, kind: str, value: str) -> tuple[str, list[int]]:
        """As `coverage.matching`, but with positions among the stories that were given."""
        with closing(open_store(self._path)) as db, db.reading():
            label, numbers = matching(db, partial(select, db, now=0.0), kind, value, {})
            if kind == "source" and not numbers:
                raise NotFoundError(" ".join(hints(db, {kind: value})) or f'no story is from "{value}".')
        return label, [self._positions[number] for number in numbers]
