"""Score the candidates and take the best, if it passes the threshold: the paper's Figure 4."""

from firststory.detection import loop
from firststory.detection.arrays import EVENT, NONE, Batch, Memory, Scratch
from firststory.detection.makkonen import comparison, formulas
from firststory.detection.makkonen.arrays import (
    CATEGORIES,
    COSINE,
    SKEW,
    TOTALS,
    MakkonenContext,
    Scoring,
    SearchArrays,
)
from firststory.detection.makkonen.candidates import search
from firststory.detection.makkonen.features import extent
from firststory.detection.makkonen.formulas import CLASSES, PLACES, TERMS, TIMES
from firststory.detection.weights import keep_strongest
from firststory.kernels.compiler import Array, int64, step

_LEAST_ESTIMATE = 1e-9


@loop.register(loop.choose, MakkonenContext)
def _choose(context: MakkonenContext, memory: Memory, scratch: Scratch, batch: Batch, at: int) -> None:
    state, scoring, space, verdict = memory.state[0], context.scoring, context.space, batch.verdicts[at]
    row = state["position"] - state["base"]
    search(memory, space, row, scoring.kind >= COSINE)
    _narrow_by_category(memory, scratch.slots, space, row)
    if scoring.kind >= COSINE:
        comparison.by_cosine(memory, space, row, scoring.kind == COSINE)
    else:
        comparison.by_rank(memory, space, row)
        _shortlist(scoring, space, memory.stories[row]["facts"])
        for run in (PLACES, TIMES):
            comparison.by_cover(memory, space, context.covers, row, run)
    best, first, last = 0.0, int64(NONE), int64(NONE)
    for event in space.candidates[: space.counts[0]["candidates"]]:
        similarities = event["similarities"]
        _fill_classes(similarities, memory.stories[row]["facts"], scoring.fill_classes)
        if scoring.kind == SKEW:
            score = formulas.divergence_ratio(similarities, scoring.models[0], scoring.models[1], scoring.models[2])
        else:
            score = formulas.weighted_sum(similarities, scoring.class_weights, scoring.reward, scoring.penalty)
        if score > best or (score == best and event["last"] > last):
            best, first, last = score, int64(event["first"]), int64(event["last"])
    verdict["novelty"] = 1 / (1 + best) if scoring.kind == SKEW else max(1 - best / scoring.highest, 0.0)
    verdict["new"] = best <= context.threshold
    if not verdict["new"]:
        first_is_nearer = _shared_weight(memory, scratch.slots, first) > _shared_weight(memory, scratch.slots, last)
        verdict["nearest"] = state["base"] + (first if first_is_nearer else last)
        verdict["event"] = memory.stories[last]["group"][EVENT]


@step
def _narrow_by_category(memory: Memory, slots: Array, space: SearchArrays, row: int) -> None:
    """Drop the events whose first story has categories, but none of this story's. Without any, all events stay."""
    start, stop = extent(memory.stories[row], int64(CATEGORIES))
    if start == stop:
        return
    for at in range(space.counts[0]["candidates"]):
        start, stop = extent(memory.stories[space.candidates[at]["first"]], int64(CATEGORIES))
        space.estimates[at] = start == stop
        for category in memory.features[start:stop]:
            space.estimates[at] += slots[category["term"]] > 0
    _drop_zeros(space)


@step
def _shortlist(scoring: Scoring, space: SearchArrays, facts: Array) -> None:
    """Cover matrices are slow, so keep only the events that do best while places and times must match exactly."""
    found = space.counts[0]["candidates"]
    for at in range(found):
        similarities = space.candidates[at]["similarities"]
        _fill_classes(similarities, facts, scoring.fill_classes)
        space.estimates[at] = _LEAST_ESTIMATE + formulas.weighted_sum(similarities, scoring.class_weights, 1.0, 1.0)
    keep_strongest(space.estimates[:found], scoring.shortlist)
    _drop_zeros(space)


@step
def _drop_zeros(space: SearchArrays) -> None:
    kept = 0
    for at in range(space.counts[0]["candidates"]):
        if space.estimates[at] > 0:
            space.candidates[kept] = space.candidates[at]
            kept += 1
    space.counts[0]["candidates"] = kept


@step
def _fill_classes(similarities: Array, facts: Array, wanted: bool) -> None:
    """A class of which the story has nothing takes the similarity of the terms."""
    for run in range(CLASSES):
        if wanted and facts[TOTALS + run] == 0:
            similarities[run] = similarities[TERMS]


@step
def _shared_weight(memory: Memory, slots: Array, row: int) -> float:
    shared = 0.0
    for feature in memory.features[memory.stories[row]["first"] : memory.stories[row]["stop"]]:
        shared += feature["weight"] * (slots[feature["term"]] > 0)
    return shared
