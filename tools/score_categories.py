"""Score kinds and subjects on the test streams, and industries on the held-out month of their sample.

python tools/score_categories.py ../shared/data
"""

import sys
from pathlib import Path

import numpy as np
from categories import labels

from firststory.analysis.categories.classifier import Classifier
from firststory.analysis.categories.taxonomy import FILLER, INDUSTRIES


def score_stream(path):
    rows = labels.read(path)
    found = Classifier().categories(list(map(labels.story_of, rows)))
    kinds, subjects = (np.array([row["gold"][part] for row in rows]) for part in ("kind", "subject"))
    found_kinds, found_subjects = np.array([one[:2] for one in found]).T
    filler, called = kinds == FILLER, found_kinds == FILLER
    figures = (
        (subjects == found_subjects)[~filler].mean(),
        (kinds == found_kinds).mean(),
        2 * (filler & called).sum() / (filler.sum() + called.sum()),
        called[kinds == "report"].mean(),
    )
    print(f"{path.name:22}", *(f"{figure:.3f}" for figure in figures), filler.sum())
    return figures


def score_industries(rows):
    found = Classifier().categories(list(map(labels.story_of, rows)))
    right = np.array([[name in row["gold"]["industries"] for name in INDUSTRIES] for row in rows])
    called = np.array([[name in one.industries for name in INDUSTRIES] for one in found])
    weights, languages = np.array([[row["weight"]] for row in rows]), np.array([[row["lang"]] for row in rows])
    parts = {"all": True, "en": languages == "en", "pl": languages == "pl"}
    for name, part in (parts | {name: np.array(INDUSTRIES) == name for name in INDUSTRIES}).items():
        figures = [(right & called & part) * by for by in (1, weights)]
        rates = [
            hits.sum() / (of * part * by).sum()
            for hits, by in zip(figures, (1, weights), strict=True)
            for of in (called, right)
        ]
        print(f"{name:22}", *(f"{rate:.3f}" for rate in rates), (right & part).sum())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    data = Path(sys.argv[1])
    print("subject, kind, filler F1, reports called filler, filler stories")
    means = np.mean([score_stream(path) for path in sorted(data.glob("daily/*-test.*"))], axis=0)
    print(f"{'mean':22}", *(f"{mean:.3f}" for mean in means))
    print("\nprecision and recall in the sample, the same weighted to the whole month, labelled stories")
    by_id = {row["id"]: row for row in labels.read(data / "other" / "rss-2023.jsonl.xz")}
    score_industries([row for row in labels.industry_sample(by_id) if labels.is_held_out(row)])
