"""The default retrospective method."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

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
from firststory.detection.encoders import READ_CHARACTERS, EncoderChoice
from firststory.detection.linker.method import Linker
from firststory.detection.method import check_number
from firststory.kernels.compiler import Array

WEIGHTS, FORMAT = Path(__file__).with_name("weights.npz"), 1
MERGE_BIAS = 0.3
"""Added to the log-odds of a merge: in cross-validation, one a little under even odds still raises B-cubed F1."""
BRIDGE_PENALTY = 1.0
"""Taken from the log-odds of a bridge's links: its stories were chosen for being alike, without other candidates."""
LARGE_STORYLINE, SIZE_PENALTY = 50, 0.4
"""Beyond this size, the odds that a storyline takes in another fall by this power. Else it becomes a theme."""
SUB_EVENTS = Growth(balanced=True, dearest=0.5)
"""Two parts of an event stay apart if joining them would lose more than one story's worth of their vectors' length."""


@dataclass(kw_only=True)
class Hindsight(Retrospective):
    """All the options but `shard_size` are the on-line linker's."""

    encoder: EncoderChoice | None = None
    model: Any = None
    granularity: float = 0.0
    second_look: bool | None = None
    places: Any = None
    tagger: Tagger | None = None
    shard_size: int = 100_000
    """The most stories that the linker reads together."""

    def __post_init__(self) -> None:
        check_number("shard_size", self.shard_size, LEAD_IN, whole=True)
        shared = {"model": self.model, "granularity": self.granularity, "tagger": self.tagger}
        self._analyzer = Detector(encoder=self.encoder, places=self.places, second_look=self.second_look, **shared)
        self.second_look = cast(Linker, self._analyzer.algorithm).second_look
        self._options = shared | {
            "encoder": None if self.encoder is None else "vectors",  # the passes get stories already encoded
            "second_look": self.second_look,
            "places": self._analyzer.analyzer.gazetteer,
        }

    def tagged_analyzer(self) -> Analyzer:
        return self._analyzer.analyzer

    def analyze(self, stories: list[Story]) -> Analyzed:
        outlines = list(map(self._outline, stories))
        # Copied, since fresh evidence holds on to spare room.
        return in_order(self._analyzer.analyze(stories)._replace(stories=outlines), 1)

    def _outline(self, story: Story) -> Story:
        """What the passes still need of a story."""
        outline = Story(time=story.time, source=story.source)
        if not self.second_look:
            return outline
        return replace(outline, title=story.title, text=story.text[:READ_CHARACTERS], url=story.url, lang=story.lang)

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
        of_events, of_storylines = snapshot.read(WEIGHTS, "model", FORMAT)[1]["networks"]
        events = events_of(graph, of_events, self.granularity)
        storylines = merged(
            graph, voted_storylines(graph, events), lambda _, pairs: _storyline_odds(pairs, of_storylines)
        )
        forest = Forest(graph.facets["words"], SUB_EVENTS)
        forest.unite(events)
        return nested(graph.facets["words"], {SUB_EVENT: forest.labels, EVENT: events, STORYLINE: storylines})


def events_of(graph: LinkGraph, network: Array, granularity: float = 0.0) -> Array:
    return merged(graph, agreed(graph), lambda _, pairs: pairs.log_odds(network) + MERGE_BIAS - granularity)


def voted_storylines(graph: LinkGraph, events: Array) -> Array:
    """Each event goes to the storyline in which the linker put most of its stories."""
    return renumbered(commonest(graph.storylines, events))


def _storyline_odds(pairs: Pairs, network: Array) -> Array:
    excess = np.maximum(pairs.clues["large size"][1] - np.log(LARGE_STORYLINE), 0)
    return np.asarray(pairs.log_odds(network) - SIZE_PENALTY * excess)
