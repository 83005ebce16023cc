"""The clues: how a story compares with a sample of a candidate's members.

An event has no stored centroid. It is its members, so moving or forgetting one leaves nothing to repair.
"""

import math
from typing import Any

from firststory.analysis import evidence as e
from firststory.detection import index
from firststory.detection.arrays import FEATURE, NONE, Memory, Scratch
from firststory.detection.linker import arrays as r
from firststory.detection.linker import place_and_time
from firststory.detection.linker.features import add_to_channels, channels_of
from firststory.detection.linker.headlines import compare_headlines
from firststory.detection.linker.vectors import cosine_with
from firststory.kernels.compiler import Array, int64, prefetch, step, unsigned

MOST_MEMBERS, MOST_FEATURES_READ = 12, 600
_FEATURES_A_CACHE_LINE = 64 // FEATURE.itemsize


@step
def prefetch_member(memory: Memory, row: int) -> None:
    """Members lie all over the window, so most of a comparison would go to waiting for memory."""
    prefetch(memory.digests, row)
    prefetch(memory.stories, row + 1)  # a record ends in the cache line where the next starts
    for at in range(memory.stories[row]["first"], memory.stories[row]["stop"], _FEATURES_A_CACHE_LINE):
        prefetch(memory.features, at)


@step
def fill_sieve(sieve: Array, features: Array) -> None:
    for at in range(r.SIEVE):
        sieve[at] = False
    for feature in features:
        sieve[unsigned(feature["term"]) % unsigned(r.SIEVE)] = True


@step
def compare(
    context: r.Context, memory: Memory, scratch: Scratch, level: int, candidate: Any, clue: Any, support: Array
) -> None:
    """The sample is the member that the search found, and then the newest ones."""
    state, group = memory.state[0], memory.groups[candidate["group"]]
    base, oldest = state["base"], index.oldest_row(memory)
    row, found, newest = state["position"] - base, int64(candidate["row"]), group["newest"] - base
    story, ours = memory.stories[row], memory.digests[row]
    own = memory.features[story["first"] : story["stop"]]
    support[: len(own)] = 0
    sampled = read = placed = days = vectors = fits = vector_fits = int64(0)
    other, following, earliest = found, newest, row
    while other >= oldest and sampled < MOST_MEMBERS and read < MOST_FEATURES_READ:
        member = memory.stories[other]
        theirs = memory.features[member["first"] : member["stop"]]
        coming = memory.stories[found]["previous"][level] - base if following == found else following
        if coming >= oldest:
            following = memory.stories[coming]["previous"][level] - base
            prefetch(memory.stories, following)
            prefetch_member(memory, coming)
        cosine, shared_places = _compare_features(context, story, own, member, theirs, scratch.slots, support, clue)
        if other == newest:
            clue["recent"] = cosine
        placed += place_and_time.compare_places(context.paths, context.coordinates, story, member, shared_places, clue)
        days += place_and_time.compare_days(story, member, clue)
        facts = member["facts"]
        clue["person_conflict"] = max(clue["person_conflict"], facts[r.PERSON_FACT])
        clue["same_source"][1] += story["source"] != 0 and story["source"] == member["source"]
        clue["other_language"] += ours["language"] != memory.digests[other]["language"]
        clue["cohesion"], fits = clue["cohesion"] + facts[r.FIT_FACT], fits + (facts[r.FIT_FACT] > 0)
        cosine = cosine_with(context.vectors, context.cosines, state, other)
        if cosine > -1:
            clue["vector"][0], clue["vector"][1] = max(clue["vector"][0], cosine + 1), clue["vector"][1] + cosine + 1
            clue["vector_cohesion"] += facts[r.VECTOR_FIT_FACT]
            vectors, vector_fits = vectors + 1, vector_fits + (facts[r.VECTOR_FIT_FACT] > 0)
        sampled, read, earliest = sampled + 1, read + len(theirs), min(earliest, other)
        other = coming

    for channel in range(r.CHANNELS):
        clue["mean"][channel] /= sampled
        clue["reflected"][channel] /= sampled
        clue["comparable"][channel] = _damped(clue["comparable"][channel] / sampled)
    place_and_time.average(clue, placed, days)
    clue["other_language"] /= sampled
    first = group["first"] - base
    nearest, founder = memory.stories[found], memory.stories[first if first >= oldest else earliest]
    clue["same_source"][0] = story["source"] != 0 and story["source"] == nearest["source"]
    clue["same_source"][1] /= sampled
    _compare_founder(own, memory.features[founder["first"] : founder["stop"]], scratch.slots, clue)
    clue["vector"][1], clue["vector"][2] = clue["vector"][1] / max(vectors, 1), vectors
    clue["cohesion"], clue["vector_cohesion"] = (
        clue["cohesion"] / max(fits, 1),
        clue["vector_cohesion"] / max(vector_fits, 1),
    )
    clue["centroid"] = clue["mean"][r.WORDS] / math.sqrt(1 / sampled + (1 - 1 / sampled) * clue["cohesion"])
    clue["activity"] = math.log1p(100 * (sampled - 1) / (row - earliest + 20))
    clue["size"][0], clue["size"][1] = math.log(max(group["size"], 1)), 1 - 1 / max(group["size"], 1)
    for side, digest in enumerate((ours, memory.digests[found])):
        clue["lengths"][side] = math.log1p(digest["text_words"] + digest["title_words"])
    if story["original"] != NONE:
        clue["is_copy"] = memory.stories[story["original"] - base]["group"][level] == candidate["group"]
    _measure_support(story, own, context.rarities, support, sampled, clue)
    theirs = memory.features[nearest["first"] : nearest["stop"]]
    compare_headlines(story, own, support, nearest, theirs, scratch.slots, clue)
    place_and_time.measure_time(story, nearest, memory.stories[newest], group, clue)
    clue["stories_between"] = math.log1p((row - newest) / 10) * clue["undated"]


@step
def _compare_features(
    context: r.Context, story: Any, own: Array, member: Any, theirs: Array, slots: Array, support: Array, clue: Any
) -> tuple[float, int]:
    """Returns the cosine of their terms, and the flags of the places that they share."""
    dots, shares, shared_places = context.sums[0], context.sums[1], int64(0)
    for channel in range(r.CHANNELS):
        dots[channel] = shares[channel] = 0
    shared = 0
    for at in range(len(theirs)):  # without a branch, so that the look-ups overlap
        context.shared[unsigned(shared)] = at
        shared += context.sieve[unsigned(theirs[at]["term"]) % unsigned(r.SIEVE)]
    for k in range(shared):
        feature = theirs[context.shared[k]]
        slot = slots[feature["term"]] - 1
        if slot < 0:
            continue
        ours, kind, flags = own[slot], int64(feature["kind"]), int64(feature["flags"])
        support[slot] += 1
        weight = feature["weight"] * member["facts"][kind]
        both = (ours["flags"] & flags) | ((ours["flags"] | flags) & e.IN_NAME)
        add_to_channels(dots, kind, both, ours["weight"] * story["facts"][kind] * weight)
        add_to_channels(shares, kind, flags, weight * weight)
        if kind == e.PLACE:
            shared_places |= ours["flags"] | flags
    for channel in range(r.CHANNELS):
        length, their_length = story["facts"][channel], member["facts"][channel]
        clue["comparable"][channel] += min(length, their_length)
        if shares[channel] > 0:
            clue["reflected"][channel] += shares[channel] / (their_length * their_length)
        if dots[channel] > 0 and length * their_length > 0:
            dots[channel] = min(dots[channel] / (length * their_length), 1.0)
            clue["best"][channel] = max(clue["best"][channel], dots[channel])
            clue["mean"][channel] += dots[channel]
    return float(dots[r.WORDS]), shared_places


@step
def _compare_founder(own: Array, theirs: Array, slots: Array, clue: Any) -> None:
    """A group that is compared only with its latest members can drift, step by step, to any subject."""
    sums = clue["founder"]
    for feature in theirs:
        if feature["kind"] > e.PLACE:
            break
        slot = slots[feature["term"]]
        if slot:
            product = own[slot - 1]["weight"] * feature["weight"]
            sums[0] += product * (feature["kind"] == e.TERM)
            sums[1] += product * (feature["kind"] == e.TERM and feature["flags"] & e.IN_NAME != 0)
            sums[2] += product * (feature["kind"] == e.PLACE)


@step
def _measure_support(story: Any, own: Array, rarities: Array, support: Array, sampled: int, clue: Any) -> None:
    """What of the story is, and is not, found anywhere in the sample."""
    facts, shared_person = story["facts"], 0.0
    for slot in range(len(own)):
        feature, (idf, events) = own[slot], (rarities[slot, 0], rarities[slot, 1])
        weight = feature["weight"] * facts[feature["kind"]]
        for channel in channels_of(int64(feature["kind"]), int64(feature["flags"])):
            if channel == NONE:
                continue
            if support[slot]:
                clue["covered"][channel] += weight * weight
                clue["exclusive"][channel] += weight * weight / events
                clue["mass"][channel] += idf * support[slot]
            else:
                clue["unmatched"][channel] = max(clue["unmatched"][channel], weight)
        if support[slot] and feature["flags"] & e.OF_PERSON:
            shared_person = max(shared_person, weight)
    for channel in range(r.CHANNELS):
        if facts[channel] > 0:
            clue["covered"][channel] /= facts[channel] * facts[channel]
            clue["exclusive"][channel] /= facts[channel] * facts[channel]
            clue["unmatched"][channel] /= facts[channel]
            clue["mass"][channel] = _damped(clue["mass"][channel] / sampled)
    clue["person_shared"] = _damped(shared_person)
    clue["person_conflict"] = 0 if shared_person else _damped(min(clue["person_conflict"], facts[r.PERSON_FACT]))


@step
def _damped(amount: float) -> float:
    """Much like a logarithm, at a tenth of the cost."""
    return 3 * amount / (amount + 16)
