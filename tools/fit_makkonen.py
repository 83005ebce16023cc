"""Fit the shipped yes and no models, and choose the threshold of each of Makkonen's four detectors.

    python tools/fit_makkonen.py ../shared/data/events/*-train.jsonl.xz

A threshold maximises the mean of detection and tracking F1, as in the paper's section 5.2, averaged over the streams.
"""

import argparse
from pathlib import Path

import numpy as np

import firststory
from firststory.core.batches import batched
from firststory.detection.makkonen import fit_skew_models
from firststory.detection.makkonen.models import FITTED
from firststory.evaluation import evaluate

GRIDS = {
    "makkonen": np.arange(1, 9),
    "skew": 2.0 ** np.arange(-1, 7),
    "cosine": np.arange(1, 8) / 10,
    "cosine-classes": np.arange(1, 9) / 2,
}
REFINEMENTS = 2


class Stream:
    """Labelled stories, analysed once: all four methods read the same evidence."""

    def __init__(self, path):
        self.stories = list(firststory.read(path))
        self._analyzed = list(map(firststory.Detector("makkonen").analyze, batched(self.stories)))

    def score(self, method, **options):
        detector = firststory.Detector(method, **options)
        run = [decision for batch in self._analyzed for decision in detector.decide(batch)]
        return evaluate(self.stories, run, measures="makkonen_mean_f1").makkonen_mean_f1


def choose_threshold(streams, method, **options):
    """Try a grid, and then the points half way to the best one's neighbours."""
    scores, untried = {}, GRIDS[method].tolist()
    for _ in range(1 + REFINEMENTS):
        for threshold in untried:
            each = [stream.score(method, threshold=threshold, **options) for stream in streams]
            scores[threshold] = np.nan_to_num(each).mean()
        tried, best = sorted(scores), max(scores, key=scores.get)
        at = tried.index(best)
        untried = [round((best + near) / 2, 4) for near in tried[max(at - 1, 0) : at + 2] if near != best]
    print(f"{method}: {best}, with a mean F1 of {scores[best]:.3f}", flush=True)
    return float(best)


def fit(streams):
    models = fit_skew_models(*(stream.stories for stream in streams))
    lines = ["# Written by tools/fit_makkonen.py.", models.to_toml(), "[thresholds]"]
    for method in GRIDS:
        options = {"skew_models": models} if method == "skew" else {}
        lines.append(f"{method} = {choose_threshold(streams, method, **options)}")
    FITTED.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    fit([Stream(path) for path in parser.parse_args().files])
