"""Rebuild the weights of the monitor's mending: `make mending`."""

from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

import firststory
from firststory.core.story import Story
from firststory.detection import snapshot
from firststory.detection.arrays import EVENT, STORYLINE
from firststory.monitor.mending import regrouping
from firststory.monitor.mending.links import facets_of, links_of
from firststory.monitor.mending.mender import KEPT, ROUND
from firststory.monitor.mending.regrouping import Window
from firststory.training.examples import label_of
from firststory.training.hindsight import LabelledGraph, fit_network

MOST = KEPT + ROUND
"""A round reads no more stories than this."""


def window_of(stream: Sequence[Story]) -> Window:
    """The whole stream, as the detector decided it."""
    detector, numbered = firststory.Detector(), [replace(one, id=n) for n, one in enumerate(stream, 1)]
    decisions = detector.decide(detector.analyze(numbered))
    groups, numbers = np.array([(one.event, one.storyline) for one in decisions]), np.arange(1, len(stream) + 1)
    links, fixed = links_of(detector, decisions), np.zeros(groups.shape, bool)
    return Window(numbers, links, groups, fixed, len(stream), partial(facets_of, detector))


def fitted(streams: Sequence[Sequence[Story]], windows: Sequence[Window], level: int) -> np.ndarray:
    families = []
    for stream, window in zip(streams, windows, strict=True):
        if parts := regrouping.parts_of(window, level):
            labels = [label_of(stream[row], level) for row in parts.rows]
            families.append([LabelledGraph(parts.graph, labels, parts.labels)])
    return fit_network(families)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    for level in "events", "storylines":
        parser.add_argument(
            f"--{level}", nargs="+", required=True, type=lambda file: list(firststory.read(file))[:MOST]
        )
    streams = parser.parse_args()
    of_events = fitted(streams.events, list(map(window_of, streams.events)), EVENT)
    windows = [
        regrouping.with_events(one, regrouping.events_of(one, of_events, len(one.numbers) + 1))
        for one in map(window_of, streams.storylines)
    ]
    networks = np.array([of_events, fitted(streams.storylines, windows, STORYLINE)])
    snapshot.write(regrouping.WEIGHTS, "model", regrouping.FORMAT, {}, {"networks": networks})
