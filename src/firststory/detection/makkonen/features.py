"""A story's entries become its event vector: a run of features for each semantic class."""

from typing import Any

from firststory.analysis.evidence import NAME, PLACE, SHORT_FORM, TERM, TIME
from firststory.detection import loop, weights
from firststory.detection.arrays import Batch, Memory, Scratch
from firststory.detection.makkonen.arrays import CATEGORIES, COSINE, ENDS, MOST_EXPRESSIONS, TOTALS, MakkonenContext
from firststory.detection.makkonen.formulas import CLASSES, NAMES, TERMS, TIMES
from firststory.kernels.compiler import int64, step

_KINDS = (PLACE, NAME, TERM, TIME)


@loop.register(loop.weigh, MakkonenContext)
def _weigh(context: MakkonenContext, memory: Memory, scratch: Scratch, batch: Batch, at: int) -> None:
    first, stop = batch.evidence.bounds[at], batch.evidence.bounds[at + 1]
    entries, terms = batch.evidence.entries[first:stop], batch.terms[first:stop]
    story = memory.stories[memory.state[0]["position"] - memory.state[0]["base"]]
    for_cosine = context.scoring.kind >= COSINE
    for run in range(CLASSES):
        # The shipped frequencies are of words alone.
        background = weights.background_size(batch.evidence.digests[at]) if run == TERMS else weights.UNLISTED_STORIES
        total, room = 0.0, len(entries) if run in (NAMES, TERMS) else MOST_EXPRESSIONS
        for i in range(len(entries)):
            entry = entries[i]
            if entry["kind"] != _KINDS[run]:
                continue
            weight = float(entry["plain_score"] if run == TERMS else entry["rank_score"])
            if weight == 0 or room == 0 or entry["flags"] & SHORT_FORM:
                continue
            weights.count_term(memory, terms[i], int64(1), int64(weights.COUNT_LIFETIME))
            if run != TIMES or for_cosine:
                weight *= weights.idf(memory, terms[i], entry["background"], background)
            weights.keep(memory, scratch, entries, terms, i, weight, weight > 0)
            total, room = total + (weight * weight if for_cosine else weight), room - 1
        story["facts"][ENDS + run], story["facts"][TOTALS + run] = story["stop"] - story["first"], total
    categories = context.categories
    for i in range(categories.bounds[at], categories.bounds[at + 1]):
        weights.keep(memory, scratch, categories.entries, categories.terms, i, 0.0, bool(int64(0)))
    story["facts"][ENDS + CATEGORIES] = story["stop"] - story["first"]


@step
def extent(story: Any, run: int) -> tuple[int, int]:
    """Where one of a story's runs of features starts and stops."""
    start = int64(story["facts"][ENDS + run - 1]) if run else int64(0)
    return story["first"] + start, story["first"] + int64(story["facts"][ENDS + run])
