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
from firststory.clustering.hindsight.bridges import bridges_of, with_bridges
from firststory.clustering.hindsight.pairs import Pairs, agreed, merged
from firststory.clustering.hindsight.passes import LinkGraph, in_order, link_both_ways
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
MERGE_BIAS = 0.1
"""Added to the log-odds of a merge: in cross-validation, one a little under even odds still raises B-cubed F1."""
BRIDGE_PENALTY = 1.0
"""Taken from the log-odds of a bridge's links: its stories were chosen for being alike, without other candidates."""
STORYLINE_COSINE = 0.4
SUB_EVENTS = Growth(balanced=True, dearest=0.5)
"""Two parts of an event stay apart if joining them would lose more than one story's worth of their vectors' length."""


@dataclass(kw_only=True)
class Hindsight(Retrospective):
    """All the options but `shard_size` are the on-line linker's."""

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

    def link_shard(self, shard: Iterable[Analyzed]) -> LinkGraph:
        return link_both_ways(shard, self._options)

    def link_bridge(self, bridge: Iterable[Analyzed]) -> LinkGraph:
        return link_both_ways(bridge, self._options | {"granularity": min(self.granularity + BRIDGE_PENALTY, 10)})

    def link_archive(self, archive: Archive) -> LinkGraph:
        shards = shards_of(len(archive), self.shard_size)
        numbers = (np.arange(shard.start, shard.stop) for shard in shards)
        graph = stitched(archive.map_shards(self, Hindsight.link_shard, numbers), shards)
        bridges = bridges_of(graph, shards)
        return with_bridges(graph, bridges, archive.map_shards(self, Hindsight.link_bridge, bridges.values()))

    def group(self, archive: Archive) -> Grouping:
        return self.grouping_of(self.link_archive(archive))

    def grouping_of(self, graph: LinkGraph) -> Grouping:
        network = snapshot.read(WEIGHTS, "model", FORMAT)[1]["networks"][0]
        shift = MERGE_BIAS - self.granularity
        events = merged(graph, agreed(graph), lambda _, pairs: pairs.log_odds(network) + shift)
        storylines = _storylines(graph, events)
        forest = Forest(graph.facets["words"], SUB_EVENTS)
        forest.unite(events)
        return nested(graph.facets["words"], {SUB_EVENT: forest.labels, EVENT: events, STORYLINE: storylines})


def _storylines(graph: LinkGraph, events: Array) -> Array:
    """Each event goes to the storyline in which the linker put most of its stories. Close storylines then join."""
    return merged(graph, renumbered(commonest(graph.storylines, events)), _closeness)


def _closeness(_: Array, pairs: Pairs) -> Array:
    """Positive for storylines that are alike in their words, if the small one has no closer neighbour."""
    cosines, margins = pairs.clues["words cosine"][1], pairs.clues["words cosine margin"][1]
    return np.asarray(np.minimum(cosines - STORYLINE_COSINE, margins))
