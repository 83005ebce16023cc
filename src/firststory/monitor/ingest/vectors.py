"""Keeps an encoder's vectors in the store, so that no story is encoded twice."""

from collections.abc import Sequence

import numpy as np

from firststory.core.story import Story
from firststory.detection.encoders import digest_of, make_encoder
from firststory.kernels.compiler import Array
from firststory.store import journal
from firststory.store.database import Database

_STORED_TYPE = "<f4"
"""The encoder's own precision, so that a replay decides as the first run did."""


class StoredVectors:
    def __init__(self, encoder: str) -> None:
        self._name, self._encoder = encoder, make_encoder(encoder)

    def add(self, db: Database, stories: dict[int, Story], encoded: Array) -> None:
        """`encoded` has a row for each of the stories, which are given by number."""
        journal.add_vectors(db, self._rows(stories, encoded))

    def add_missing(self, db: Database, stream: int, stories: dict[int, Story]) -> None:
        """Encode those of a stream's consecutive stories that have no vector. The store is not locked meanwhile."""
        _, missing = self._look_up(db, stories)
        if not missing:
            return
        rows = self._rows(missing, self._encoder.encode(list(missing.values())))
        with db.writing():
            # Another program may have forgotten or pruned some of them by now.
            present = self._digests(journal.stories_after(db, stream, min(stories) - 1, len(stories)).by_number())
            journal.add_vectors(db, [row for row in rows if present.get(row.story) == row.digest])

    def get(self, db: Database, stories: dict[int, Story]) -> Array:
        """A row for each story. It only reads the store, and encodes any story that has no vector there."""
        found, missing = self._look_up(db, stories)
        if missing:
            found |= zip(missing, self._encoder.encode(list(missing.values())), strict=True)
        return np.array([found[number] for number in stories], np.float32)

    def _look_up(self, db: Database, stories: dict[int, Story]) -> tuple[dict[int, Array], dict[int, Story]]:
        stored = journal.vectors(db, self._digests(stories))
        found = {number: np.frombuffer(vector, _STORED_TYPE) for number, vector in stored.items()}
        return found, {number: story for number, story in stories.items() if number not in found}

    def _digests(self, stories: dict[int, Story]) -> dict[int, bytes]:
        return {number: digest_of(self._name, story) for number, story in stories.items()}

    def _rows(self, stories: dict[int, Story], encoded: Array) -> Sequence[journal.Vector]:
        pairs = zip(self._digests(stories).items(), encoded.astype(_STORED_TYPE), strict=True)
        return [journal.Vector(number, digest, vector.tobytes()) for (number, digest), vector in pairs]
