"""The costs in docs/watches.md and docs/follows.md: python benchmarks/watches.py ../shared/data/other/rss-en.jsonl.xz

The file's first stories are stored, and suggest the watches and follows. The next ones are ingested, with alerts.
"""

import argparse
import gc
import json
import lzma
import random
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from firststory.monitor import Monitor

STORED, INGESTED, POSTED = 3500, 4096, 200
WATCHES = {"name": 250, "place": 100, "text": 120, "source": 20, "subject": 10}
FOLLOWS = 50


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def suggested(monitor: Monitor) -> list[dict[str, str]]:
    """Each filter's values are drawn evenly from those that at least three stored stories have."""
    stories, chance = monitor.search(limit=STORED), random.Random(0)
    values: dict[str, Iterable[str]] = {
        "name": (name.text for story in stories for name in story.names),
        "place": (place.id for story in stories for place in story.places),
        "text": (word for story in stories for word in story.title.split() if word.isalpha() and word.islower()),
        "source": (story.source for story in stories),
        "subject": (story.subject for story in stories),
    }
    found = []
    for name, count in WATCHES.items():
        common = sorted(value for value, times in Counter(values[name]).items() if times >= 3 and len(value) > 4)
        found += [{name: value} for value in chance.sample(common, count)]
    return found


def prepare(folder: Path, stories: list[dict]) -> float:
    """Make the three stores. Returns what it takes to start a follow."""
    with Monitor(folder / "plain.db") as monitor:
        monitor.ingest(stories)
        filters, events = suggested(monitor), monitor.events(limit=FOLLOWS)
        for name in ("watches", "follows"):
            monitor.backup(folder / f"{name}.db")
    with Monitor(folder / "watches.db") as monitor:
        for one in filters:
            monitor.watches.add(**one)
    with Monitor(folder / "follows.db") as monitor:
        return median(cpu_seconds(partial(monitor.watches.follow, event=event.id)) for event in events)


def costs(store: Path, stories: list[dict]) -> tuple[float, float, int]:
    """Of the ingest and of the median post, in a copy of the store, and the number of alerts."""
    with tempfile.TemporaryDirectory() as folder, Monitor(shutil.copy(store, folder)) as monitor:
        monitor.post(stories[0] | {"id": "first"}, alerts=False)  # which loads the detector
        ingest = cpu_seconds(partial(monitor.ingest, stories[1:INGESTED], alerts=True))
        post = median(cpu_seconds(partial(monitor.post, one, alerts=True)) for one in stories[INGESTED:])
        return ingest, post, monitor.alerts(limit=1)[0].id if monitor.watches.all() else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    gc.set_threshold(100_000)  # as the command does
    with lzma.open(arguments.file) as lines:
        stories = list(map(json.loads, islice(lines, STORED + INGESTED + POSTED)))
    with tempfile.TemporaryDirectory() as folder:
        start = prepare(Path(folder), stories[:STORED])
        laps = [
            [costs(Path(folder, f"{name}.db"), stories[STORED:]) for name in ("plain", "watches", "follows")]
            for _ in range(arguments.repeats)
        ]
    plain, *others = ([median(figures) for figures in zip(*own, strict=True)] for own in zip(*laps, strict=True))
    print(f"| store | ingest of {INGESTED:,} stories | one post | alerts |\n|---|---|---|---|")
    labels = "no watch", f"{sum(WATCHES.values())} watches", f"{FOLLOWS} follows"
    for label, (ingest, post, alerts) in zip(labels, [plain, *others], strict=True):
        print(f"| {label} | {ingest:.2f} s, {ingest / plain[0]:.1f} times | {1e3 * post:.1f} ms | {alerts:,.0f} |")
    print(f"\nStarting a follow takes {start:.2f} s.")


if __name__ == "__main__":
    main()
