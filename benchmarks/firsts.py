"""How well `coverage` finds who was first, against labelled events: `python benchmarks/firsts.py STREAM...`."""

import sys
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

import firststory
from firststory.summaries.publishers import Publishers

MANY = 10
MEASURES = "share of its shared events", f"the same, given {MANY} or more", "share of all firsts"


def correlations(path: str) -> list[float]:
    """Pearson's, over the sources of one stream."""
    stream, events = list(firststory.read(path)), defaultdict(list)
    publisher = Publishers((story.source, story.url) for story in stream)
    for story in stream:
        if story.event is not None:
            events[story.event].append(replace(story, source=publisher(story.source, story.url)))
    shared, firsts = Counter[str](), Counter[str]()
    for stories in events.values():
        if len(sources := {story.source for story in stories}) > 1:
            shared.update(sources)
            earliest = {story.source for story in stories if story.time == stories[0].time}
            firsts.update(earliest if len(earliest) == 1 else ())
    found = [one for one in firststory.cluster(stream).coverage() if one.source in shared]
    rates = [(one.firsts / max(one.shared, 1), firsts[one.source] / shared[one.source]) for one in found]
    of_many = [rate for rate, one in zip(rates, found, strict=True) if shared[one.source] >= MANY]
    counts = [(one.firsts, firsts[one.source]) for one in found]
    return [np.corrcoef(pairs, rowvar=False)[0, 1] for pairs in (rates, of_many, counts)]


if __name__ == "__main__":
    rows = {path: correlations(path) for path in sys.argv[1:]}
    for name, row in (rows | {"mean": np.mean(list(rows.values()), axis=0)}).items():
        print(name, *(f"{measure}: {value:.3f}" for measure, value in zip(MEASURES, row, strict=True)), sep="  ")
