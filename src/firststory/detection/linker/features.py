"""Which of a story's entries the linker keeps, and what each weighs."""

import math
from typing import Any

from firststory.analysis import evidence as e
from firststory.detection import loop, weights
from firststory.detection.arrays import FRESH, IN_LEAD, INDEXED, NONE, Batch, Memory, Scratch
from firststory.detection.linker import arrays as r
from firststory.detection.linker.boilerplate import is_boilerplate, prefetch_sentences
from firststory.kernels.compiler import Array, int64, prefetch, step, unsigned

# By kind of entry: term, number, name, place, time, fragment.
KEPT = (64, 8, 20, 8, 6, 24)
MOST_FEATURES = sum(KEPT)
SEARCH_SHARE = (1.0, 0.0, 0.5, 0.35, 0.0, 0.5)
"""What each kind counts for in the search for candidates."""
LEAST_INDEXED = 0.1
LEAD_CHARACTERS = 350
TITLE_BONUS = 0.5
BACKGROUND_TRUST = 0.2
"""The stream's own frequencies take over from the background's this much sooner than in Yang's method."""


@loop.register(loop.weigh, r.Context)
def _weigh(context: r.Context, memory: Memory, scratch: Scratch, batch: Batch, at: int) -> None:
    state, evidence = memory.state[0], batch.evidence
    story = memory.stories[state["position"] - state["base"]]
    first, stop = evidence.bounds[at], evidence.bounds[at + 1]
    entries, terms = evidence.entries[first:stop], batch.terms[first:stop]
    sentences = evidence.sentences[evidence.sentence_bounds[at] : evidence.sentence_bounds[at + 1]]
    ignored = context.ignored
    prefetch_sentences(context.sentences, sentences, story["source"])
    for term in terms:
        prefetch(memory.terms, term)
    is_fresh, in_series = batch.verdicts[at]["repeat"] == FRESH, False
    for i in range(len(sentences)):
        sentence = sentences[i]
        ignored[i] = sentence["aside"]
        if sentence["terms"]:
            ignored[i] |= is_boilerplate(context.sentences, memory, sentence, is_fresh, in_series)
        else:  # a date beside a programme's name, or a text that only repeats the title
            ignored[i] |= i > 0 and ignored[i - 1]
        if sentence["in_title"]:
            is_episode = sentence["is_heading"] and evidence.digests[at]["is_episode"]
            in_series = ignored[i] and (is_episode if i == 0 else in_series)

    background = weights.background_size(evidence.digests[at]) * BACKGROUND_TRUST
    strengths, facts = scratch.strengths[: len(entries)], story["facts"]
    for i in range(len(entries)):
        weights.count_term(memory, terms[i], int64(0), int64(weights.COUNT_LIFETIME))
    facts[r.MAIN_PLACE_FACT], facts[r.DAY_FACT] = NONE, r.NO_DAY
    heaviest_day = 0.0
    for kind in range(len(KEPT)):
        count = 0
        for i in range(len(entries)):  # without a branch, since the kinds come in no order
            context.chosen[unsigned(count)] = i
            count += entries[i]["kind"] == kind
        for k in range(count):
            entry, term = entries[context.chosen[k]], terms[context.chosen[k]]
            idf = 1.0 if kind == e.TIME else weights.idf(memory, term, entry["background"], background)
            is_ignored = ignored[entry["first_sentence"]] & ignored[entry["last_sentence"]]
            strengths[k] = 0 if is_ignored else _prominence(entry) * idf
        weights.keep_strongest(strengths[:count], int64(KEPT[kind]))
        for k in range(count):
            if strengths[k] > 0:
                i = int64(context.chosen[k])
                entry = entries[i]
                rarity = context.rarities[story["stop"] - story["first"]]
                rarity[0], rarity[1] = strengths[k] / _prominence(entry), max(memory.terms[terms[i]]["count"], 1)
                feature = weights.keep(memory, scratch, entries, terms, i, float(strengths[k]), strengths[k] < 0)
                feature["flags"] |= IN_LEAD * (entry["flags"] & e.IN_TITLE != 0 or entry["start"] < LEAD_CHARACTERS)
                add_to_channels(facts, kind, int64(feature["flags"]), strengths[k] * strengths[k])
                if entry["flags"] & e.MAIN_PLACE:
                    facts[r.MAIN_PLACE_FACT], facts[r.HEADLINED_FACT] = entry["low"], entry["flags"] & e.IN_TITLE != 0
                if entry["flags"] & e.OF_PERSON:
                    facts[r.PERSON_FACT] = max(facts[r.PERSON_FACT], strengths[k])
                if kind == e.TIME and story["day"] and entry["high"] - entry["low"] < 3 and strengths[k] > heaviest_day:
                    facts[r.DAY_FACT], heaviest_day = entry["low"] - story["day"], strengths[k]
    for channel in range(r.CHANNELS):
        facts[channel] = math.sqrt(facts[channel])
    # Stored weights are scaled so that the index's dot product is a weighted sum of each kind's cosine.
    for feature in memory.features[story["first"] : story["stop"]]:
        feature["weight"] /= facts[feature["kind"]]
        if SEARCH_SHARE[feature["kind"]] * feature["weight"] >= LEAST_INDEXED:
            feature["flags"] |= INDEXED


@step
def _prominence(entry: Any) -> float:
    score = entry["rank_score"] + TITLE_BONUS * (entry["flags"] & e.IN_TITLE != 0)
    return math.log2(1 + score) * (0.5 if entry["flags"] & e.DEMONYM else 1.0)


@step
def channels_of(kind: int, flags: int) -> tuple[int, int, int, int]:
    """Its kind's, and for a term those that its flags name. NONE fills the gaps."""
    if kind != e.TERM:
        return kind, int64(NONE), int64(NONE), int64(NONE)
    lead, title = r.LEAD if flags & IN_LEAD else NONE, r.TITLE if flags & e.IN_TITLE else NONE
    return kind, lead, title, r.PROPER if flags & e.IN_NAME else r.COMMON


@step
def add_to_channels(sums: Array, kind: int, flags: int, amount: float) -> None:
    for channel in channels_of(kind, flags):
        if channel != NONE:
            sums[channel] += amount
