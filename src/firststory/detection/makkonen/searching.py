"""Find the events that share a feature with the current story, and sum what they share, class by class."""

import numpy as np

from firststory.detection import index
from firststory.detection.layout import EVENT, Memory
from firststory.detection.makkonen.formulas import CLASSES
from firststory.detection.makkonen.rules import Space
from firststory.detection.makkonen.weighing import extent
from firststory.kernels import Array, int64, step, unsigned


@step
def search(memory: Memory, space: Space, row: int, multiply: bool) -> None:
    """List the candidates. Their sums are dot products if `multiply`, and else the numerators of equation 2."""
    postings, tallies, oldest = memory.postings, space.tallies, index.oldest_row(memory)
    stamp = memory.state[0]["position"] + 1
    for run in range(CLASSES):
        start, stop = extent(memory.stories[row], run)
        for at in range(start, stop):
            term, weight = memory.terms[memory.features[at]["term"]], memory.features[at]["weight"]
            factor, own = (weight, np.float32(0)) if multiply else (np.float32(1), weight)
            index.drop_expired(postings, term, oldest)
            for posting in postings[term["begin"] : term["end"]]:
                tally = tallies[unsigned(posting["row"])]
                if tally["stamp"] != stamp:
                    _meet(memory, space, int64(posting["row"]))
                event = tallies[unsigned(tally["last"])]
                # The story's own weight enters once, even where both the first and the last story have the term.
                added = own * np.float32(event["counted"] != at) + factor * tally["part"] * posting["weight"]
                event["sums"][unsigned(run)] += added
                event["counted"] = at


@step
def _meet(memory: Memory, space: Space, row: int) -> None:
    """Open a story's tally and, if it is the first or the last of its event in the window, a candidate."""
    state, stories = memory.state[0], memory.stories
    base, stamp = state["base"], state["position"] + 1
    oldest, group = base + index.oldest_row(memory), memory.groups[stories[row]["group"][EVENT]]
    last = group["newest"] - base
    if row != last and stories[row]["previous"][EVENT] >= oldest:
        _open(space.tallies, row, stamp, row, 0.0)
        return
    first = group["first"] - base if group["first"] >= oldest else row
    while stories[first]["previous"][EVENT] >= oldest:
        first = stories[first]["previous"][EVENT] - base
    for member in (first, last):
        _open(space.tallies, member, stamp, last, 1.0 if first == last else 0.5)
    candidate = space.candidates[space.counts[0]["candidates"]]
    candidate["first"], candidate["last"] = first, last
    space.counts[0]["candidates"] += 1


@step
def _open(tallies: Array, row: int, stamp: int, last: int, part: float) -> None:
    tally = tallies[row]
    tally["stamp"], tally["last"], tally["part"], tally["counted"] = stamp, last, part, -1
    for run in range(CLASSES):
        tally["sums"][run] = 0
