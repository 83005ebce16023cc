"""The speed of Makkonen's four detectors, and what their shortlist costs in exactness.

uv run benchmarks/makkonen.py ../shared/data/other/articles.jsonl.xz
"""

import sys
import time

import firststory
from firststory.batching import batched

METHODS = ("makkonen", "skew", "cosine", "cosine-classes")
EVERY_EVENT = 2500


def compare_with_every_event(method, studied):
    """Both detectors remember the full comparison's decisions, so that one difference does not breed others."""
    whole, short = firststory.Detector(method, shortlist=EVERY_EVENT), firststory.Detector(method)
    decided = scored = 0
    for batch in studied:
        expected = whole.decide(batch)
        for one, other in zip(expected, short.decide(batch, expected), strict=True):
            decided += (one.new, one.why) != (other.new, other.why)
            scored += one.novelty != other.novelty
    print(f"{method}: the shortlist changes {scored} novelties and {decided} decisions")


def main(path):
    stories = list(firststory.read(path))
    firststory.detect(stories[:50], "makkonen")
    started = time.process_time()
    studied = list(map(firststory.Detector("makkonen").study, batched(stories)))
    analysis = time.process_time() - started
    print(f"{len(stories):,} stories; analysis: {len(stories) / analysis:,.0f} a CPU second")
    for method in METHODS:
        detector, started = firststory.Detector(method), time.process_time()
        for batch in studied:
            detector.decide(batch)
        spent = time.process_time() - started
        alone, in_all = len(stories) / spent, len(stories) / (spent + analysis)
        print(f"{method}: {alone:,.0f} a CPU second, {in_all:,.0f} with analysis")
    started = time.perf_counter()
    firststory.detect(stories, "makkonen")
    print(f"makkonen, on two threads: {len(stories) / (time.perf_counter() - started):,.0f} a second by the clock")
    for method in METHODS[:2]:
        compare_with_every_event(method, studied)


if __name__ == "__main__":
    main(sys.argv[1])
