"""Speed of the analysis on one core, and its accuracy: `python benchmarks/analysis.py ../shared`."""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from math import nan
from pathlib import Path

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.annotations import Analysis, analyze, analyze_batches
from firststory.analysis.language_id import language_of
from firststory.core.batches import batched
from firststory.core.story import Story
from firststory.files import read, read_rows

ONE_LANGUAGE = {
    "events/headlines-train": "en",
    "other/rss-en": "en",
    "events/finnish-train": "fi",
    "other/portuguese": "pt",
    "times/german-train": "de",
    "times/spanish-train": "es",
}


def analyses(stories: list[Story]) -> Iterator[Analysis]:
    return chain.from_iterable(analyze_batches(batched(stories), Analyzer()))


def mentions(stories: list[Story]) -> int:
    return sum(len(found.names) + len(found.places) + len(found.times) for found in analyses(stories))


def everything(stories: list[Story]) -> int:
    return sum(
        len(found.terms) + len(found.names) + len(found.places) + len(found.times) for found in analyses(stories)
    )


RUNS: dict[str, Callable[[list[Story]], object]] = {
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

    for kind in ("names", "places", "times"):
        for path in sorted((shared / "data" / kind).glob("*.jsonl.xz")):
            gold = list(read_rows(path))
            figures = score(kind, gold, analyze(gold).to_dicts())
            print(f"{kind:7} {path.name:28}", *(f"{name} {value:.3f}" for name, value in figures.items()))


def countries(shared: Path) -> None:
    for path in sorted((shared / "data" / "daily").glob("*-test.jsonl.xz")):
        news = [row for row in read_rows(path) if row["gold"]["kind"] != "filler"]
        gold, found = [set(row["gold"]["countries"]) for row in news], analyze(news)
        runs = {
            "countries": [set(one.countries) for one in found],
            "all that are named": [{place.country for place in one.places} - {""} for one in found],
        }
        for label, given in runs.items():
            f1 = 2 * sum(map(len, map(set.intersection, gold, given))) / sum(map(len, gold + given))
            print(f"{path.name:28} {label:20} F1 {f1:.3f}")


def identification(shared: Path) -> None:
    for name, code in ONE_LANGUAGE.items():
        stories = [replace(story, lang="") for story in read(shared / f"data/{name}.jsonl.xz")]
        titles = [replace(story, text="") for story in stories if story.title]
        shares = [sum(language_of(story) == code for story in some) / (len(some) or nan) for some in (stories, titles)]
        print(f"{name:28} {code}: stories {shares[0]:.2%}, titles alone {shares[1]:.2%}")


if __name__ == "__main__":
    shared = Path(sys.argv[1])
    for name in ("articles", "rss-en"):
        speed(shared / f"data/other/{name}.jsonl.xz")
    accuracy(shared)
    countries(shared)
    identification(shared)
