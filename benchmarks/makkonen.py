"""What the shortlist of Makkonen's detectors costs in exactness.

python benchmarks/makkonen.py ../shared/data/other/articles.jsonl.xz
"""

import sys

import firststory
from firststory.core.batches import batched

EVERY_EVENT = 2500


def compare_with_every_event(method, analyzed):
    """Both detectors remember the full comparison's decisions, so that one difference does not breed others."""
    whole, short = firststory.Detector(method, shortlist=EVERY_EVENT), firststory.Detector(method)
    decided = scored = 0
    for batch in analyzed:
        expected = whole.decide(batch)
        for one, other in zip(expected, short.decide(batch, expected), strict=True):
            decided += (one.new, one.why) != (other.new, other.why)
            scored += one.novelty != other.novelty
    print(f"{method}: the shortlist changes {scored} novelties and {decided} decisions")


def main(path):
    analyzed = list(map(firststory.Detector("makkonen").analyze, batched(firststory.read(path))))
    for method in ("makkonen", "skew"):
        compare_with_every_event(method, analyzed)


if __name__ == "__main__":
    main(sys.argv[1])
