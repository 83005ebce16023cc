"""How often the largest events get a right title and first report: `python benchmarks/descriptions.py STREAM...`."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from firststory.files import read
from firststory.monitor import Monitor

LARGEST = 50
MEASURES = "title on the event", "first report on the event", "first report the very first", "earliest on the event"


def verdicts(path: str) -> Iterator[list[bool]]:
    """An event is about the labelled event that most of its stories are."""
    stream = list(read(path))
    labels = {story.id: story.event for story in stream}
    with TemporaryDirectory() as folder, Monitor(Path(folder, "news.db")) as monitor:
        monitor.ingest(stream)
        members: dict[int, dict[int, object]] = defaultdict(dict)
        for story in monitor.all_stories():
            members[story.event][story.number] = labels[story.id]
        for event in monitor.events(order="sources", limit=LARGEST):
            [(main, _)] = Counter(members[event.id].values()).most_common(1)
            right = [number for number, label in members[event.id].items() if label == main and label is not None]
            first, earliest = event.first_story, min(members[event.id])
            yield [event.title_story in right, first in right, first in right[:1], earliest in right]


if __name__ == "__main__":
    shares = np.mean([row for path in sys.argv[1:] for row in verdicts(path)], axis=0)
    print("\n".join(f"{name}: {share:.3f}" for name, share in zip(MEASURES, shares, strict=True)))
