"""Find a story's candidate events, ask the network, and join the best or open a new one."""

import math
from typing import Any

import numpy as np

from firststory.detection import index, loop
from firststory.detection.arrays import COPY, EVENT, NONE, STORYLINE, Batch, Memory, Scratch
from firststory.detection.linker import arrays as r
from firststory.detection.linker import vectors
from firststory.detection.linker.clues import compare, fill_sieve, prefetch_member
from firststory.detection.linker.network import log_odds
from firststory.detection.linker.rules import lower_odds
from firststory.kernels.compiler import Array, int64, prefetch, step, unsigned

SEARCH_DEPTH = 64
"""Postings read for each term. A rare name reaches back through the whole window, a common word only hours."""
BY_VECTOR = 2
"""How many of the candidates the vectors choose, where there are any."""
SIZE_EXPONENT = (0.5, 1.0)
"""By level, the power of its size by which a likely candidate is favoured."""
NOVELTY_WEIGHT = 0.5
"""What the log-odds of being old count for in the decision, beside those of the best link."""
COUNTED_IN_FULL = 4
MATCHES = (0.45, 0.3, 0.18)
FADING = 0.995
_SHARES_OF_BEST = (0.35, 0.12, 0.0)


@loop.register(loop.choose, r.Context)
def _choose(context: r.Context, memory: Memory, scratch: Scratch, batch: Batch, at: int) -> None:
    state, verdict = memory.state[0], batch.verdicts[at]
    story = memory.stories[state["position"] - state["base"]]
    events, storylines = context.candidates[at, EVENT], context.candidates[at, STORYLINE]
    if not verdict["paused"]:
        _find_candidates(context, memory, scratch, at)
        fill_sieve(context.sieve, memory.features[story["first"] : story["stop"]])
    for level in range(2):
        candidates, clues = context.candidates[at, level], context.clues[at, level]
        found = int64(0)
        while found < r.CANDIDATES and candidates[found]["score"] > 0:
            found += 1
        if not verdict["paused"]:
            _gather_clues(context, memory, scratch, at, level, found)
            if level == STORYLINE:
                _count_votes(memory, events, context.clues[at, EVENT], storylines[:found], clues)
            for k in range(found):
                odds = log_odds(context.networks[level], context.inputs[at, level, k], context.layers)
                candidates[k]["odds"] = math.exp(min(odds - context.shift * (level == EVENT), 40.0))
        verdict["paused"] = context.pauses and level == EVENT and not verdict["paused"]
        if verdict["paused"]:
            break
        total = 0.0
        for k in range(found):
            if candidates[k]["lift"]:
                candidates[k]["odds"] *= math.exp(candidates[k]["lift"])
            lower_odds(candidates[k], clues[k], memory.groups[candidates[k]["group"]]["size"], level, context.shift)
            total += candidates[k]["odds"]
        best = _best(memory, candidates[:found], SIZE_EXPONENT[level])
        if level == STORYLINE:
            verdict["storyline"] = storylines[best]["group"] if total > 1 else NONE
            break
        if found:
            _decide_novelty(context, at, best, total, verdict)
        if verdict["repeat"] == COPY and found and clues[0]["is_copy"] and _is_verbatim(memory):
            best, verdict["novelty"], verdict["new"] = 0, 0.0, False
        if context.pauses and verdict["given"] != NONE:  # a replay takes no second look, so it follows what was decided
            verdict["new"] = True
            for k in range(found):
                if events[k]["group"] == verdict["given"]:
                    best, verdict["new"] = k, False
        _note_stream(
            context.stream[0], clues[:found], 0 if verdict["new"] else memory.groups[events[best]["group"]]["size"]
        )
        if not verdict["new"]:
            verdict["event"], verdict["nearest"] = events[best]["group"], events[best]["row"] + state["base"]
            story["facts"][r.FIT_FACT] = clues[best]["mean"][r.WORDS]
            story["facts"][r.VECTOR_FIT_FACT] = max(clues[best]["vector"][1], 0)
        if verdict["new"] or not clues[best]["is_copy"]:
            _count_terms(context, memory, scratch, batch, at, int64(NONE) if verdict["new"] else best)
        else:
            state["counted"] -= 1
        if not verdict["new"]:
            break
        for event in events[:found]:
            _offer(storylines, memory.groups[event["group"]]["storyline"], event["row"], event["score"])


@step
def _decide_novelty(context: r.Context, at: int, best: int, total: float, verdict: Any) -> None:
    """A follow-up may fit no candidate well, so the odds that a story is old are not those of a link.

    The decision weighs them with the best link alone. Several weak links make a story old, but none of them right.
    """
    inputs, candidate = context.inputs[at, r.NOVELTY, 0], context.candidates[at, EVENT, best]
    for clue in range(r.WIDTH):
        inputs[clue] = context.inputs[at, EVENT, best, clue]
    lift = candidate["lift"] - context.shift  # the network was fitted to odds without these
    context.clues[at, r.NOVELTY, 0]["link_odds"] = min(max(math.log(total + 1e-30) - lift, -20.0), 20.0)
    of_old = log_odds(context.networks[r.NOVELTY], inputs, context.layers) + lift
    if candidate["lowered"]:  # or this network would overrule the rules
        of_old = min(of_old, 0.0)
    novelty = 1 / (1 + math.exp(min(of_old, 40.0)))
    verdict["new"] = NOVELTY_WEIGHT * of_old + math.log(candidate["odds"] + 1e-30) <= 0
    verdict["novelty"] = max(novelty, 0.5) if verdict["new"] else min(novelty, 0.499)


@step
def _best(memory: Memory, candidates: Array, exponent: float) -> int:
    """Among likely candidates, favour the larger, so that an event that was split in two goes on as one."""
    best, highest = int64(0), 0.0
    for k in range(len(candidates)):
        odds = candidates[k]["odds"]
        priority = odds * (memory.groups[candidates[k]["group"]]["size"] ** exponent if odds > 1 else 1.0)
        if priority > highest:
            best, highest = k, priority
    return best


@step
def _find_candidates(context: r.Context, memory: Memory, scratch: Scratch, at: int) -> None:
    state, events = memory.state[0], context.candidates[at, EVENT]
    row = state["position"] - state["base"]
    story, by_words = memory.stories[row], events[: r.CANDIDATES - BY_VECTOR * (len(context.vectors) > 0)]
    if story["original"] != NONE:
        original = story["original"] - state["base"]
        event = memory.stories[original]["group"][EVENT]
        if memory.groups[event]["newest"] - state["base"] >= index.oldest_row(memory):
            member = original if memory.stories[original]["member"] else memory.groups[event]["newest"] - state["base"]
            _offer(by_words, event, member, 100.0)
    found = index.search(memory, memory.features[story["first"] : story["stop"]], int64(SEARCH_DEPTH), scratch)
    _offer_matches(memory, scratch, found, row, by_words)
    if len(context.vectors):
        oldest, spare = vectors.measure(context, memory, context.arriving[at]), context.candidates[at, 2]
        for other in range(oldest, row):
            score = 1 + vectors.cosine_with(context.vectors, context.cosines, state, other)
            if score > spare[-1]["score"] and score != 1 and memory.stories[other]["member"]:
                _offer(spare, memory.stories[other]["group"][EVENT], other, score)
        for near in spare:
            if near["score"] > 0:
                _offer(events, near["group"], near["row"], near["score"] * 1e-6)


@step
def _offer_matches(memory: Memory, scratch: Scratch, found: int, row: int, candidates: Array) -> None:
    """The strongest go first, so that the records of most others need not be fetched."""
    rows, scores, best = scratch.touched, scratch.touched_scores, np.float32(0)
    for at in range(found):
        scores[at], scratch.scores[unsigned(rows[at])] = scratch.scores[unsigned(rows[at])], 0
        best = max(best, scores[at])
    for share in _SHARES_OF_BEST:
        bar, strong = np.float32(max(best * share, candidates[-1]["score"])), int64(0)
        for at in range(found):
            if scores[at] > bar:
                prefetch(memory.stories, rows[at])
                scratch.strong[strong], strong = at, strong + 1
        for at in range(strong):
            match = scratch.strong[at]
            other, score, scores[match] = rows[match], scores[match], 0
            if score > candidates[-1]["score"]:
                _offer(candidates, memory.stories[other]["group"][EVENT], other, score * _freshness(memory, row, other))
        if candidates[-1]["score"] >= bar:
            break


@step
def _freshness(memory: Memory, row: int, other: int) -> float:
    """Favours recent matches, but only so far that a strong old one is still a candidate."""
    days = max(memory.stories[row]["time"] - memory.stories[other]["time"], 0.0)
    return 0.6 + 0.4 / (1 + days / 3 + (row - other) / 20_000)


@step
def _offer(candidates: Array, group: int, row: int, score: float) -> None:
    """Keep the best-scoring member of each of the best-scoring groups, in order."""
    at = 0
    while at < len(candidates) - 1 and candidates[at]["score"] > 0 and candidates[at]["group"] != group:
        at += 1
    if score > candidates[at]["score"]:
        while at > 0 and score > candidates[at - 1]["score"]:
            candidates[at] = candidates[at - 1]
            at -= 1
        candidates[at]["score"], candidates[at]["group"], candidates[at]["row"] = score, group, row


@step
def _gather_clues(context: r.Context, memory: Memory, scratch: Scratch, at: int, level: int, found: int) -> None:
    candidates, clues, stream = context.candidates[at, level], context.clues[at, level], context.stream[0]
    for candidate in candidates:
        prefetch(memory.groups, candidate["group"])
        prefetch_member(memory, int64(candidate["row"]))
    for k in range(found):
        same_event = _only_event(memory, context.candidates[at, EVENT], candidates[k])
        if level == STORYLINE and same_event != NONE and not len(context.vectors):  # rescaling has changed the event's
            clues[k] = context.clues[at, EVENT, same_event]
        else:
            compare(context, memory, scratch, level, candidates[k], clues[k], context.support[k])
    if len(context.vectors):
        vectors.rescale(context, clues, found, level == EVENT)
    for k in range(found):
        clue, centroid, member, vector = clues[k], 0.0, 0.0, 0.0
        for rival in range(found):
            if rival != k:
                centroid, member = max(centroid, clues[rival]["centroid"]), max(member, clues[rival]["best"][r.WORDS])
                vector = max(vector, clues[rival]["vector"][2])
        clue["margin"][0], clue["margin"][1] = clue["centroid"] - centroid, clue["best"][r.WORDS] - member
        clue["vector_margin"] = (clue["vector"][2] - vector) * clue["vector_context"][0]
        clue["crowd"] = clues[3]["best"][r.WORDS]
        clue["stream_seen"] = stream["seen"] * (1 - FADING)
        for tier in range(len(MATCHES)):
            clue["stream"][tier] = (stream["matches"][tier] + 0.6 * (tier + 1)) / (stream["seen"] + 5)
            clue["stream_events"][tier] = (stream["outcomes"][tier] + 2.0 - 0.9 * tier) / (stream["seen"] + 5)


@step
def _only_event(memory: Memory, events: Array, storyline: Any) -> int:
    """The rank of the candidate event that is the whole of this storyline, and so has the same clues. Or NONE."""
    whole = memory.groups[storyline["group"]]
    for rank in range(r.CANDIDATES):
        event = memory.groups[events[rank]["group"]]
        is_whole = event["size"] == whole["size"] and event["since"] == whole["since"]
        if is_whole and events[rank]["score"] > 0 and events[rank]["row"] == storyline["row"]:
            return rank
    return NONE


@step
def _count_votes(memory: Memory, events: Array, event_clues: Array, storylines: Array, clues: Array) -> None:
    for k in range(len(storylines)):
        for rank in range(r.CANDIDATES):
            event = events[rank]
            if event["score"] > 0 and memory.groups[event["group"]]["storyline"] == storylines[k]["group"]:
                clues[k]["votes"][0] += event_clues[rank]["best"][r.WORDS]
                clues[k]["votes"][1] += math.sqrt(event["odds"])


@step
def _note_stream(stream: Any, clues: Array, joined_size: int) -> None:
    """Track how often stories match and join. In a stream of a few large events, a weaker match is enough."""
    closest = 0.0
    for tier, happened in enumerate((joined_size == 0, joined_size >= 5, joined_size >= 12)):
        stream["outcomes"][tier] = stream["outcomes"][tier] * FADING + happened
    for clue in clues:
        closest = max(closest, clue["best"][r.WORDS] * (1 - clue["quiet"][1]))
    stream["seen"] = stream["seen"] * FADING + 1
    for tier in range(len(MATCHES)):
        stream["matches"][tier] = stream["matches"][tier] * FADING + (closest > MATCHES[tier])


@step
def _count_terms(context: r.Context, memory: Memory, scratch: Scratch, batch: Batch, at: int, joined: int) -> None:
    """Count for IDF only the terms that the joined event lacks, so that one large event cannot make a name common.

    Every few stories count in full, or the words that wrongly joined an event's stories would stay rare for ever.
    """
    in_full = joined == NONE or memory.state[0]["position"] % COUNTED_IN_FULL == 0
    for term in batch.terms[batch.evidence.bounds[at] : batch.evidence.bounds[at + 1]]:
        slot = scratch.slots[term]
        memory.terms[term]["count"] += in_full or slot == 0 or context.support[joined, slot - 1] == 0


@step
def _is_verbatim(memory: Memory) -> bool:
    state = memory.state[0]
    row = state["position"] - state["base"]
    return bool(
        memory.digests[row]["text_key"] == memory.digests[memory.stories[row]["original"] - state["base"]]["text_key"]
    )
