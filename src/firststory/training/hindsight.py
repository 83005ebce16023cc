"""Fit the networks that merge events and storylines."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firststory.clustering.hindsight.method import events_of, voted_storylines
from firststory.clustering.hindsight.pairs import Pairs, agreed, merged, pairs_of
from firststory.clustering.hindsight.passes import LinkGraph, link_both_ways
from firststory.clustering.hindsight.shards import ArchiveGraph
from firststory.clustering.sparse import Collector, Groups, add_up, products
from firststory.core.batches import batched
from firststory.detection.arrays import EVENT, STORYLINE
from firststory.detection.detector import Detector
from firststory.detection.linker.model import Model
from firststory.kernels.compiler import Array
from firststory.kernels.keys import keys_of
from firststory.training import linker
from firststory.training.augmentation.variants import Stream, variants
from firststory.training.examples import Examples, join, label_of
from firststory.training.optimizer import REFINING_RATES, fit

STEPS = 3000
FEW_EVENTS = 100


class LabelledGraph(NamedTuple):
    graph: LinkGraph
    labels: list[object]
    groups: Array
    """Those from which merging starts."""


def halves(stream: Stream) -> tuple[Stream, Stream]:
    """The earlier events and the later ones, or alternate events where there are few."""
    events = list(dict.fromkeys(story.event for story in stream))
    first = set(events[::2] if len(events) < FEW_EVENTS else events[: len(events) // 2])
    return [one for one in stream if one.event in first], [one for one in stream if one.event not in first]


def graphs_of(streams: Sequence[Stream]) -> list[list[list[LabelledGraph]]]:
    """By half and stream, its variants as read by a linker fitted to the other halves.

    A linker is too sure on the stories that it was fitted to, and would teach the network to trust it too much.
    """
    folds, graphs, reader = list(zip(*map(halves, streams), strict=True)), [], Detector()
    for own, others in (folds, folds[::-1]):
        families = [linker.family_of(stream, [], None, 0) for stream in others]
        options = {
            "model": linker.learn(
                Model.shipped(False), EVENT, families, 0, linker.ROUNDS, refining_rate=REFINING_RATES[0]
            )
        }
        graphs.append(
            [[_events(one, reader, options) for one in variants(stream, [], random.Random(0))] for stream in own]
        )
    return graphs


def _events(stream: Stream, reader: Detector, options: dict[str, Model]) -> LabelledGraph:
    graph = link_both_ways(map(reader.analyze, batched(stream)), options)
    return LabelledGraph(graph, [story.event for story in stream], agreed(graph))


def storylines_of(stream: Stream, event_network: Array) -> LabelledGraph:
    graph = _events(stream, Detector(), {}).graph
    whole = ArchiveGraph([graph], [range(len(stream))])
    voted = voted_storylines(whole, events_of(whole, event_network))
    return LabelledGraph(graph, [label_of(story, STORYLINE) for story in stream], voted)


def fit_network(families: Sequence[Sequence[LabelledGraph]]) -> Array:
    """First from the pairs that right merges lead to, then also from those that its own do.

    Families count equally, and in each the real stream counts as much as all its variants.
    """
    rng, network, examples = np.random.default_rng(0), None, []
    graph, _, groups = families[0][0]
    directions = np.array([direction for direction, _ in pairs_of(graph, groups).clues.values()])
    for _ in range(2):
        for family in families:
            for part in filter(None, (family[:1], family[1:])):
                used = join([_examples(labelled_graph, network) for labelled_graph in part])
                examples.append(used._replace(weights=used.weights / sum(len(one.labels) for one in part)))
        network = fit(join(examples), STEPS, rng, directions)
    return np.asarray(network)


def _examples(labelled_graph: LabelledGraph, network: Array | None) -> Examples:
    rounds = []

    def score_pairs(groups: Array, pairs: Pairs) -> Array:
        shares, known = _shares_of_same_label(labelled_graph.labels, groups, pairs)
        inputs, targets = pairs.inputs(), np.column_stack([shares, 1 - shares]).astype(np.float32)
        weights = np.sqrt(np.bincount(groups))[pairs.small]
        rounds.append(
            Examples(inputs[known, None].astype(np.float16), known[known, None], targets[known], weights[known])
        )
        return shares - 0.5 if network is None else pairs.log_odds(network)

    merged(labelled_graph.graph, labelled_graph.groups, score_pairs)
    examples = join(rounds)
    return examples._replace(weights=examples.weights / len(rounds))


def _shares_of_same_label(labels: list[object], groups: Array, pairs: Pairs) -> tuple[Array, Array]:
    """How often a story of one side and one of the other share their label, and whether the labels say."""
    labelled = np.array([label is not None for label in labels])
    collector = Collector()
    collector.add(keys_of(list(map(repr, labels))), labelled, np.ones(len(labels), np.int64))
    same_label = products(add_up(collector.vectors(), Groups.of(groups)), pairs.large, pairs.small)
    judged = np.bincount(groups, labelled)
    couples = judged[pairs.small] * judged[pairs.large]
    return same_label / np.maximum(couples, 1), couples > 0
