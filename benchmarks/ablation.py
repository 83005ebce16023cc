"""What each kind of evidence earns, by two-fold cross-validation over the training streams of real feeds.

python benchmarks/ablation.py ../shared [LEFT_OUT...]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import firststory
from firststory.analysis import evidence as e
from firststory.detection.arrays import EVENT
from firststory.training import linker


def without_kind(kind, flags=0):
    def ablate(analyzed):
        kept = analyzed.evidence.entries["kind"] != kind
        entries = analyzed.evidence.entries[kept]
        entries["flags"] &= ~np.uint8(flags)
        bounds = np.append(0, kept.cumsum())[analyzed.evidence.bounds]
        return analyzed._replace(evidence=analyzed.evidence._replace(entries=entries, bounds=bounds))

    return ablate


def with_boilerplate(analyzed):
    sentences = analyzed.evidence.sentences.copy()
    sentences["terms"], sentences["aside"] = 0, False
    return analyzed._replace(evidence=analyzed.evidence._replace(sentences=sentences))


ABLATIONS = {
    "nothing": lambda analyzed: analyzed,
    "names": without_kind(e.NAME, e.IN_NAME),
    "places": without_kind(e.PLACE),
    "times in the text": without_kind(e.TIME),
    "numbers": without_kind(e.NUMBER),
    "word fragments": without_kind(e.FRAGMENT),
    "boilerplate removal": with_boilerplate,
    "publication times": lambda analyzed: analyzed._replace(
        stories=[replace(one, time=None) for one in analyzed.stories]
    ),
}


def figures(model, batches):
    detector = firststory.Detector(model=model)
    stories = [story for batch in batches for story in batch.stories]
    decisions = [decision for batch in batches for decision in detector.decide(batch)]
    gold = [{"id": n, "title": "-", "event": s.event} for n, s in enumerate(stories)]
    result = firststory.evaluate(gold, [replace(decision, id=n) for n, decision in enumerate(decisions)])
    return result.b3_f1, result.first_story_f1


def main(shared, names):
    paths = sorted(shared.glob("data/daily/*-train.jsonl.xz"))
    families = [linker.family_of(list(firststory.read(path)), [], None, 0) for path in paths]
    folds = families[::2], families[1::2]
    print("| left out | B-cubed F1 | first-story F1 | B-cubed F1, all variants |\n|---|---|---|---|")
    for name in names or ABLATIONS:
        ablate = ABLATIONS[name]
        ablated = [[[list(map(ablate, one)) for one in family] for family in fold] for fold in folds]
        whole, varied = [], []
        for used, tested in (ablated, ablated[::-1]):
            model = linker.learn(linker.untrained(reads_vectors=False), EVENT, used, 0, linker.ROUNDS)
            for family in tested:
                scores = [figures(model, one) for one in family if sum(len(batch.stories) for batch in one) > 100]
                whole.append(scores[0])
                varied.append(np.mean(scores, axis=0)[0])
        print(f"| {name} |", *(f"{figure:.3f} |" for figure in (*np.mean(whole, axis=0), np.mean(varied))), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
