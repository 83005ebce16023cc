"""The default retrospective method."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.own_tagger import Tagger
from firststory.clustering.archive import Archive
from firststory.clustering.forest import Forest, Growth
from firststory.clustering.hindsight.bridges import bridged, bridges_of
from firststory.clustering.hindsight.pairs import Pairs, agreed, merged
from firststory.clustering.hindsight.passes import Reading, in_order, read_both_ways
from firststory.clustering.hindsight.shards import LEAD_IN, shards_of, stitched
from firststory.clustering.method import EVENT, STORYLINE, SUB_EVENT, Grouping, Retrospective, nested
from firststory.clustering.sparse import commonest, renumbered
from firststory.core.story import Story
from firststory.detection import snapshot
from firststory.detection.detector import Analyzed, Detector
from firststory.detection.encoders import EncoderChoice
from firststory.detection.method import check_number
from firststory.kernels.compiler import Array

WEIGHTS, FORMAT = Path(__file__).with_name("weights.npz"), 1
LENIENCY = 0.1
"""Added to the log-odds of a merge: in cross-validation, one a little under even odds still raises B-cubed F1."""
BRIDGE_CAUTION = 1.0
"""Taken from the log-odds of a bridge's links: its stories were chosen for being alike, and their rivals left out."""
STORYLINE_COSINE = 0.4
SUB_EVENTS = Growth(balanced=True, dearest=0.5)
"""Two parts of an event stay apart if joining them would lose more than one story's worth of their vectors' length."""


@dataclass(kw_only=True)
class Hindsight(Retrospective):
    """But for `shard_size`, the options are the on-line linker's."""

    encoder: EncoderChoice | None = None
    model: Any = None
    granularity: float = 0.0
    places: Any = None
    tagger: Tagger | None = None
    shard_size: int = 100_000
    """The most stories that the linker reads together."""

    def __post_init__(self) -> None:
        check_number("shard_size", self.shard_size, LEAD_IN, whole=True)
        shared = {"model": self.model, "granularity": self.granularity, "tagger": self.tagger}
        self._analyzer = Detector(encoder=self.encoder, places=self.places, **shared)
        self._options = shared | {
            "encoder": None if self.encoder is None else "vectors",  # the passes get stories already encoded
            "places": self._analyzer.analyzer.gazetteer,
        }

    def tagged_analyzer(self) -> Analyzer:
        return self._analyzer.analyzer

    def analyze(self, stories: list[Story]) -> Analyzed:
        outlines = [Story(time=story.time, source=story.source) for story in stories]
        # Copied, since fresh evidence holds on to spare room.
        return in_order(self._analyzer.analyze(stories)._replace(stories=outlines), 1)

    def read(self, shard: Iterable[Analyzed]) -> Reading:
        return read_both_ways(shard, self._options)

    def read_bridge(self, bridge: Iterable[Analyzed]) -> Reading:
        return read_both_ways(bridge, self._options | {"granularity": min(self.granularity + BRIDGE_CAUTION, 10)})

    def read_archive(self, archive: Archive) -> Reading:
        shards = shards_of(len(archive), self.shard_size)
        numbers = (np.arange(shard.start, shard.stop) for shard in shards)
        reading = stitched(archive.map_shards(self, Hindsight.read, numbers), shards)
        bridges = bridges_of(reading, shards)
        return bridged(reading, bridges, archive.map_shards(self, Hindsight.read_bridge, bridges.values()))

    def group(self, archive: Archive) -> Grouping:
        return self.link(self.read_archive(archive))

    def link(self, reading: Reading) -> Grouping:
        network = snapshot.read(WEIGHTS, "model", FORMAT)[1]["networks"][0]
        shift = LENIENCY - self.granularity
        events = merged(reading, agreed(reading), lambda _, pairs: pairs.log_odds(network) + shift)
        storylines = _storylines(reading, events)
        forest = Forest(reading.facets["words"], SUB_EVENTS)
        forest.unite(events)
        return nested(reading.facets["words"], {SUB_EVENT: forest.labels, EVENT: events, STORYLINE: storylines})


def _storylines(reading: Reading, events: Array) -> Array:
    """Each event goes to the storyline in which the linker put most of its stories. Close storylines then join."""
    return merged(reading, renumbered(commonest(reading.storylines, events)), _closeness)


def _closeness(_: Array, pairs: Pairs) -> Array:
    """Positive for storylines that are alike in their words, if the small one has no closer neighbour."""
    cosines, margins = pairs.clues["words cosine"][1], pairs.clues["words cosine margin"][1]
    return np.asarray(np.minimum(cosines - STORYLINE_COSINE, margins))
