"""The default retrospective method."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numpy as np

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.own_tagger import Tagger
from firststory.clustering.archive import Archive
from firststory.clustering.hindsight.bridges import add_bridges, bridges_of
from firststory.clustering.hindsight.checkpoints import Checkpoints
from firststory.clustering.hindsight.pairs import Pairs, agreed
from firststory.clustering.hindsight.passes import LinkGraph, in_order, link_both_ways
from firststory.clustering.hindsight.shards import LEAD_IN, ArchiveGraph, shards_of
from firststory.clustering.hindsight.sweep import merged_by_shard, sub_events
from firststory.clustering.method import EVENT, STORYLINE, SUB_EVENT, Grouping, Levels, Retrospective, nested
from firststory.clustering.sparse import commonest, renumbered
from firststory.core.story import Story
from firststory.detection import snapshot
from firststory.detection.detector import Analyzed, Detector
from firststory.detection.encoders import READ_CHARACTERS, EncoderChoice
from firststory.detection.linker.method import Linker
from firststory.detection.method import NOT_SAVED, check_number
from firststory.kernels.compiler import Array

WEIGHTS, FORMAT = Path(__file__).with_name("weights.npz"), 1
MERGE_BIAS = 0.3
"""Added to the log-odds of a merge: in cross-validation, one a little under even odds still raises B-cubed F1."""
BRIDGE_PENALTY = 1.0
"""Taken from the log-odds of a bridge's links: its stories were chosen for being alike, without other candidates."""
LARGE_STORYLINE, SIZE_PENALTY = 50, 0.4
"""Beyond this size, the odds that a storyline takes in another fall by this power. Else it becomes a theme."""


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

    def group(self, archive: Archive) -> Grouping:
        checkpoints = Checkpoints(archive, self._settings() if len(archive) > self.shard_size else None)
        return self.grouping_of(self.link_archive(archive, checkpoints))._replace(clean_up=checkpoints.remove)

    def _settings(self) -> str | None:
        """None if an option is the user's own code, which may have changed since an earlier run."""
        options = self._analyzer.algorithm.saved()[0]
        return None if NOT_SAVED in options.values() else ascii((self._analyzer.fingerprint, options, self.shard_size))

    def link_archive(self, archive: Archive, checkpoints: Checkpoints) -> ArchiveGraph:
        shards = shards_of(len(archive), self.shard_size)
        link = partial(archive.map_shards, self, Hindsight.link_shard)
        graph = ArchiveGraph(checkpoints.graphs("shard", shards, link), shards)
        bridges, link = bridges_of(graph), partial(archive.map_shards, self, Hindsight.link_bridge)
        add_bridges(graph, bridges, checkpoints.graphs("bridge", list(bridges.values()), link))
        return graph

    def grouping_of(self, graph: ArchiveGraph) -> Grouping:
        of_events, of_storylines = snapshot.read(WEIGHTS, "model", FORMAT)[1]["networks"]
        events = events_of(graph, of_events, self.granularity)
        voted = voted_storylines(graph, events)
        storylines = merged_by_shard(graph, voted, lambda _, pairs: _storyline_odds(pairs, of_storylines))
        levels: Levels = {
            SUB_EVENT: cache(lambda: sub_events(graph, events)),
            EVENT: lambda: events,
            STORYLINE: lambda: storylines,
        }
        return nested(lambda: graph.facet("words", np.arange(graph.size))[0], levels)


def events_of(graph: ArchiveGraph, network: Array, granularity: float = 0.0) -> Array:
    return merged_by_shard(graph, agreed(graph), lambda _, pairs: pairs.log_odds(network) + MERGE_BIAS - granularity)


def voted_storylines(graph: ArchiveGraph, events: Array) -> Array:
    """Each event goes to the storyline in which the linker put most of its stories."""
    return renumbered(commonest(graph.storylines, events))


def _storyline_odds(pairs: Pairs, network: Array) -> Array:
    excess = np.maximum(pairs.clues["large size"][1] - np.log(LARGE_STORYLINE), 0)
    return np.asarray(pairs.log_odds(network) - SIZE_PENALTY * excess)
