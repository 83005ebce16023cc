"""Accuracy and speed of time expressions and language identification: `python benchmarks/times.py ../shared`."""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from firststory.analysis.annotations import analyze
from firststory.analysis.identification import language_of
from firststory.analysis.language import Language
from firststory.analysis.times import TimeTagger
from firststory.analysis.words import Words
from firststory.reading import read, read_rows

ONE_LANGUAGE = {
    "events/headlines-train": "en",
    "other/rss-en": "en",
    "events/finnish-train": "fi",
    "other/portuguese": "pt",
    "times/german-train": "de",
    "times/spanish-train": "es",
}


def accuracy(shared: Path) -> None:
    sys.path.insert(0, str(shared / "tools"))
    from score_spans import score

    for path in sorted((shared / "data/times").glob("*.jsonl.xz")):
        gold = list(read_rows(path))
        print(
            f"{path.name:28}", {key: round(x, 3) for key, x in score("times", gold, analyze(gold).to_dicts()).items()}
        )


def speed(path: Path) -> None:
    stories = list(read(path))[:2000]
    words = Words(Language("en"))
    tagger, tokens = TimeTagger(words), words.split(stories)
    published = np.array([story.time.toordinal() for story in stories], np.int32)
    tagger.tag(tokens, published)  # loads the kernels and studies the words
    start = time.process_time()
    tagger.tag(tokens, published)
    print(f"tagging: {1e9 * (time.process_time() - start) / len(tokens.records):.0f} µs for 1,000 tokens")


def identification(shared: Path) -> None:
    for name, code in ONE_LANGUAGE.items():
        stories = [replace(story, lang="") for story in read(shared / f"data/{name}.jsonl.xz")]
        titles = [replace(story, text="") for story in stories if story.title]
        title_share = np.mean([language_of(story) == code for story in titles]) if titles else np.nan
        start = time.process_time()
        share = np.mean([language_of(story) == code for story in stories])
        cost = 1e6 * (time.process_time() - start) / len(stories)
        print(f"{name:28} {code}: stories {share:.2%}, titles alone {title_share:.2%}, {cost:.0f} µs a story")


if __name__ == "__main__":
    shared = Path(sys.argv[1])
    accuracy(shared)
    speed(shared / "data/other/articles.jsonl.xz")
    identification(shared)
