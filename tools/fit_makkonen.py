"""Fit the shipped yes and no models, and choose the threshold of each of Makkonen's four detectors.

    uv run tools/fit_makkonen.py ../shared/data/events/*-train.jsonl.xz
    uv run tools/fit_makkonen.py --report ../shared/data/events/*-test.jsonl.xz

A threshold maximises the mean of detection and tracking F1, as in the paper's section 5.2, averaged over the streams.
`--report` changes nothing: it prints the paper's Table 6 for the streams given.
"""

import argparse
from pathlib import Path

import numpy as np

import firststory
from firststory.batching import batched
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
COLUMNS = [f"makkonen_{task}_{rate}" for task in ("detection", "tracking") for rate in ("precision", "recall", "f1")]
COLUMNS += ["makkonen_mean_f1", "b3_f1", "first_story_f1"]


class Stream:
    """Labelled stories, analysed once: all four methods read the same evidence."""

    def __init__(self, path):
        self.name, self.stories = path.name.partition(".")[0], list(firststory.read(path))
        self._studied = list(map(firststory.Detector("makkonen").study, batched(self.stories)))

    def score(self, measures, method, **options):
        detector = firststory.Detector(method, **options)
        run = [decision.to_dict() for batch in self._studied for decision in detector.decide(batch)]
        result = evaluate(self.stories, run, measures=measures)
        return [result[measure] for measure in measures]


def choose_threshold(streams, method, **options):
    """Try a grid, and then the points half way to the best one's neighbours."""
    scores, untried = {}, GRIDS[method].tolist()
    for _ in range(1 + REFINEMENTS):
        for threshold in untried:
            each = [stream.score(["makkonen_mean_f1"], method, threshold=threshold, **options) for stream in streams]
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


def report(streams):
    print(
        "method", *(column.removeprefix("makkonen_") for column in COLUMNS), *(one.name for one in streams), sep=" | "
    )
    for method, options in [*((method, {}) for method in GRIDS), ("makkonen", {"fill_classes": False})]:
        figures = np.array([stream.score(COLUMNS, method, **options) for stream in streams])
        row = [*figures.mean(axis=0), *figures[:, COLUMNS.index("makkonen_mean_f1")]]
        print(f"{method} {options or ''}", *(f"{figure:.3f}" for figure in row), sep=" | ", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--report", action="store_true")
    arguments = parser.parse_args()
    (report if arguments.report else fit)([Stream(path) for path in arguments.files])
