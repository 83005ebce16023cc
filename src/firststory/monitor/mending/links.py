"""What the linker found for each story on arrival, so that mending need not compare stories again."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from firststory.analysis.evidence import FRAGMENT, NAME, PLACE, TERM
from firststory.clustering.sparse import CELL, Vectors
from firststory.core.story import Decision
from firststory.detection.arrays import EVENT, NONE, STORYLINE
from firststory.detection.detector import Detector
from firststory.detection.linker.arrays import CANDIDATES
from firststory.detection.linker.method import Linker
from firststory.kernels.compiler import Array
from firststory.kernels.keys import offsets
from firststory.store import mending
from firststory.store.database import Database

LINKS = np.dtype(
    [
        ("time", "<f8"),  # effective, in days
        ("leader", "<i8"),  # the story whose event it joined; for a first story, whose storyline. Or 0
        ("others", "<i8", (2, CANDIDATES)),  # by level: the nearest member of each candidate, or 0
        ("odds", "<f4", (2, CANDIDATES)),
        ("repeat", "?"),  # its leader is its original
    ]
)
"""Stories are given by their numbers. A store holds these bytes, so a change needs a migration that empties them."""
FACETS = {"words": TERM, "fragments": FRAGMENT, "names": NAME, "places": PLACE}


class LinkCache:
    """The links of a stream's latest stories. They never change, so each is read from the store once."""

    def __init__(self, db: Database, stream: int) -> None:
        self._db, self._stream = db, stream
        self._numbers, self._links = np.zeros(0, np.int64), np.zeros(0, LINKS)

    def of(self, numbers: Array) -> Array:
        """The numbers are in order, and any that it has not been asked for before come last."""
        kept = self._links.compress(np.isin(self._numbers, numbers))
        added = mending.candidates(self._db, self._stream, numbers[len(kept) :].tolist())
        self._numbers, self._links = numbers, np.frombuffer(kept.tobytes() + added, LINKS)
        return self._links


def links_of(detector: Detector, decisions: Sequence[Decision]) -> Array:
    """Of the batch that it has just decided. The ids of its stories must be their numbers."""
    workspace, found = detector.workspace, cast(Linker, detector.algorithm).last.candidates[:, :2]
    stories = workspace.memory.stories[workspace.rows - len(decisions) : workspace.rows]
    links, each = np.zeros(len(decisions), LINKS), np.arange(len(decisions))
    offered = (found["score"] > 0) & (found["odds"] > 0)
    links["time"], links["odds"] = stories["time"], found["odds"] * offered
    links["others"][offered] = list(map(workspace.ids.__getitem__, found["row"][offered].tolist()))

    level = np.where([one.new for one in decisions], STORYLINE, EVENT)
    joined = (found["score"] > 0)[each, level] & (found["group"][each, level] == stories["group"][each, level, None])
    rows = np.where(joined.any(axis=1), found["row"][each, level, joined.argmax(axis=1)], NONE)
    links["repeat"] = stories["original"] != NONE
    rows = np.where(links["repeat"], stories["original"] - workspace.state["base"], rows)
    links["leader"] = [0 if row == NONE else workspace.ids[row] for row in rows.tolist()]
    return links


def facets_of(detector: Detector, numbers: Array) -> dict[str, Vectors]:
    """The vectors that it keeps of these recent stories, in order. Those that it does not remember are empty."""
    workspace = detector.workspace
    start = max(workspace.oldest_row, workspace.rows - int(_newest(detector) - numbers[0]) - 1)
    rows = dict(zip(workspace.ids[start:], range(start, workspace.rows), strict=True))
    at = np.array([rows.get(number, NONE) for number in numbers.tolist()])
    firsts = workspace.memory.stories["first"][at]
    lengths = (workspace.memory.stories["stop"][at] - firsts) * (at != NONE)
    bounds = offsets(lengths)
    features = workspace.memory.features.take(np.arange(bounds[-1]) + np.repeat(firsts - bounds[:-1], lengths))
    # Numbered afresh, so that no work grows with the detector's vocabulary.
    numbering = np.empty(len(workspace.memory.terms), np.int32)
    facets = {}
    kinds = features["kind"].copy()
    for name, kind in FACETS.items():
        chosen = np.flatnonzero(kinds == kind)
        cells, terms = np.empty(len(chosen), CELL), features["term"][chosen].astype(np.intp)
        numbering[terms] = np.arange(len(chosen))
        cells["term"], cells["weight"] = numbering[terms], features["weight"][chosen]
        facets[name] = Vectors(cells, chosen.searchsorted(bounds), len(chosen))
    return facets


def _newest(detector: Detector) -> int:
    return next((int(number) for number in reversed(detector.workspace.ids) if number is not None), 0)
