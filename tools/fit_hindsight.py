"""Rebuild the weights of `cluster`'s default method: `make hindsight`."""

from argparse import ArgumentParser

import numpy as np

import firststory
from firststory.clustering.hindsight.method import FORMAT, WEIGHTS
from firststory.detection import snapshot
from firststory.training.hindsight import fit_network, graphs_of, storylines_of

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    for level in "events", "storylines":
        parser.add_argument(f"--{level}", nargs="+", required=True, type=lambda file: list(firststory.read(file)))
    streams = parser.parse_args()
    first, second = graphs_of(streams.events)
    of_events = fit_network([*first, *second])
    of_storylines = fit_network([[storylines_of(stream, of_events)] for stream in streams.storylines])
    snapshot.write(WEIGHTS, "model", FORMAT, {}, {"networks": np.array([of_events, of_storylines])})
