"""Rebuild the weights of `cluster`'s default method: `python tools/fit_hindsight.py ../shared/data`."""

import sys
from pathlib import Path

import numpy as np

import firststory
from firststory.clustering.hindsight.method import FORMAT, WEIGHTS
from firststory.detection import snapshot
from firststory.training.hindsight import fit_network, graphs_of

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    data = Path(sys.argv[1])
    files = [*sorted(data.glob("daily/*-train.*")), *sorted(data.glob("events/*-train.*"))]
    first, second = graphs_of([list(firststory.read(file)) for file in files])
    network = fit_network([*first, *second])
    snapshot.write(WEIGHTS, "model", FORMAT, {}, {"networks": np.array([network])})
