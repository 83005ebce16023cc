"""Speed of the analysis on one core, and accuracy of its names: `python benchmarks/analysis.py ../shared`."""

import sys
import time
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.annotations import Analysis, analyze, analyze_batches
from firststory.batching import batched
from firststory.reading import read, read_rows
from firststory.story import Story


def evidence(stories: list[Story]) -> None:
    analyzer = Analyzer()
    for batch in batched(stories):
        analyzer.evidence(batch)


def analyses(stories: list[Story]) -> Iterator[Analysis]:
    return chain.from_iterable(analyze_batches(batched(stories), Analyzer()))


def mentions(stories: list[Story]) -> int:
    return sum(len(found.names) + len(found.places) + len(found.times) for found in analyses(stories))


def everything(stories: list[Story]) -> int:
    return sum(
        len(found.terms) + len(found.names) + len(found.places) + len(found.times) for found in analyses(stories)
    )


RUNS: dict[str, Callable[[list[Story]], object]] = {
    "evidence for the detector": evidence,
    "analyze()": lambda stories: list(analyses(stories)),
    "analyze(), reading every mention": mentions,
    "analyze(), reading every term too": everything,
}


def speed(path: Path) -> None:
    """Each run starts with an empty word table, but with its kernels and the gazetteer loaded."""
    stories = list(read(path))
    for label, run in RUNS.items():
        run(stories[:10])
        start = time.process_time()
        run(stories)
        print(f"{path.name:24} {label:36} {len(stories) / (time.process_time() - start):8,.0f} stories/s")


def accuracy(shared: Path) -> None:
    sys.path.insert(0, str(shared / "tools"))
    from score_spans import score

    for path in sorted((shared / "data/names").glob("*.jsonl.xz")):
        gold = list(read_rows(path))
        figures = score("names", gold, analyze(gold).to_dicts())
        print(f"{path.name:24}", *(f"{name} {value:.3f}" for name, value in figures.items()))


if __name__ == "__main__":
    shared = Path(sys.argv[1])
    for name in ("articles", "rss-en"):
        speed(shared / f"data/other/{name}.jsonl.xz")
    accuracy(shared)
