"""The monitor's speed: python benchmarks/monitor.py ../shared/data/other/rss-en.jsonl.xz [--stories N] [--keep DIR]

The large store is the file over and over, each time later and with its words exchanged for others about as frequent,
so that the stories are new to the detector and as hard to index. Times are by the wall clock, with CPU time beside.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import count, islice
from pathlib import Path
from statistics import median

import firststory
from firststory import Story
from firststory.monitor import Monitor

KEPT_WORDS, BAND = 300, 100


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def repeated(stories: list[Story], size: int) -> Iterator[Story]:
    """`size` stories, all dated before the file's own."""
    split = [[re.split(r"(\w+)", text) for text in (story.title, story.text)] for story in stories]
    counts = Counter(word for texts in split for parts in texts for word in parts[1::2])
    ranked = [word for word, _ in counts.most_common()[KEPT_WORDS:]]
    classes = [word for word in ranked if word.islower()], [word for word in ranked if word.istitle()]
    bands = [words[start : start + BAND] for words in classes for start in range(0, len(words), BAND)]
    span, rounds = stories[-1].time - stories[0].time, size // len(stories)

    def endless() -> Iterator[Story]:
        for turn in count():
            chance = random.Random(turn)
            swap = {old: new for band in bands for old, new in zip(band, chance.sample(band, len(band)), strict=True)}
            for story, texts in zip(stories, split, strict=True):
                title, text = ("".join(map(swap.get, parts, parts)) for parts in texts)
                moment = story.time + (turn - rounds - 1) * span
                yield replace(story, id=f"{turn}-{story.id}", title=title, text=text, time=moment)

    return islice(endless(), size)


def ingest_rate(file: Path, folder: Path) -> None:
    runs = []
    for run in range(3):  # the first also loads the kernels
        with Monitor(folder / f"rate{run}.db") as monitor:
            monitor.warm_up()
            runs.append(timed(lambda monitor=monitor: monitor.ingest(file)))
            size = monitor.cursor()
    wall, cpu = min(runs)
    print(f"ingest of {size:,} stories: {size / wall:,.0f} a second ({size / cpu:,.0f} a CPU second)", flush=True)


def restart(db: Path, story: Story) -> None:
    """The whole command, from starting Python to the commit of one more story."""
    line = json.dumps({"id": f"again-{story.id}", "title": story.title, "time": str(story.time), "lang": story.lang})
    command = [sys.executable, "-m", "firststory", "ingest", "-", "--db", db]
    before = os.times()
    wall, _ = timed(lambda: subprocess.run(command, input=line.encode(), capture_output=True, check=True))
    print(f"restart: {wall:.1f} s ({sum(os.times()[2:4]) - sum(before[2:4]):.1f} s CPU)", flush=True)


def latencies(monitor: Monitor, unseen: list[Story]) -> None:
    def show(name: str, runs: list[tuple[float, float]]) -> None:
        wall, cpu = ([1e3 * run[at] for run in runs] for at in range(2))
        print(f"{name}: median {median(wall):.1f} ms ({median(cpu):.1f} ms CPU), worst {max(wall):.1f} ms", flush=True)

    monitor.ingest(unseen[:1])
    show("one more story", [timed(lambda story=story: monitor.ingest([story])) for story in unseen[1:]])
    last, largest = unseen[0].time, monitor.events(limit=1)[0]
    day, week = last - timedelta(days=1), last - timedelta(days=7)
    queries = {
        "search, a rare word": lambda: monitor.search(text="avalanche"),
        "search, common words": lambda: monitor.search(text="the new year"),
        "search, a phrase": lambda: monitor.search(text='"in the world"'),
        "search, a word in a place": lambda: monitor.search(text="police", place="Europe"),
        "events of all time": lambda: monitor.events(),
        "events in a place": lambda: monitor.events(place="United States"),
        "digest of a day": lambda: monitor.digest(day),
        "digest of a week": lambda: monitor.digest(week),
        "digest of 5,000 unread stories": lambda: monitor.digest(after=max(monitor.cursor() - 5000, 0)),
        "digest of everything": lambda: monitor.digest("1990-01-01"),
        f"the largest event ({largest.stories:,} stories)": lambda: monitor.show(largest.id),
    }
    for name, query in queries.items():
        query()
        show(name, [timed(query) for _ in range(5)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--stories", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a folder in which the large store is kept and used again")
    arguments = parser.parse_args()
    stories = list(firststory.read(arguments.file))
    with tempfile.TemporaryDirectory() as temporary:
        ingest_rate(arguments.file, Path(temporary))
        db = (arguments.keep or Path(temporary)) / "large.db"
        with Monitor(db) as monitor:
            if (missing := arguments.stories - monitor.cursor()) > 0:
                wall, cpu = timed(lambda: monitor.ingest(repeated(stories, arguments.stories)))
                print(f"filling the large store: {missing / wall:,.0f} a second ({missing / cpu:,.0f} a CPU second)")
            status = monitor.status()
        sizes = (f"{path.stat().st_size / 1e6:,.0f} MB" for path in sorted(db.parent.glob("large.db*"))[:2])
        print(f"{status.stories:,} stories in {status.events:,} events; store and snapshot: {', '.join(sizes)}")
        unseen = [replace(story, time=status.last) for story in random.Random(status.cursor).sample(stories, 201)]
        restart(db, unseen[0])
        with Monitor(db) as monitor:
            latencies(monitor, unseen)


if __name__ == "__main__":
    main()
