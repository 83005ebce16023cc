"""Kernels that sum tokens and tagged spans up into each story's distinct entries."""

import math
from typing import Any, NamedTuple

import numpy as np

from firststory.analysis import tokens as t
from firststory.analysis.evidence import (
    FRAGMENT,
    IN_NAME,
    IN_TITLE,
    NUMBER,
    SKETCH_SIZE,
    TERM,
    TIME,
    Evidence,
)
from firststory.analysis.tokens import GLUED, OPENS_SENTENCE, Tokens
from firststory.kernels import Array, int64, kernel, prefetch, step, unsigned
from firststory.keys import SEED, mix

MENTION = np.dtype(
    [("key", "u8"), ("first", "i4"), ("stop", "i4"), ("low", "i4"), ("high", "i4"), ("kind", "u1"), ("flags", "u1")],
    align=True,
)
"""A tagged span of any kind, as the entry that it counts towards."""

WORD_PARTS = np.dtype([("term", "u8"), ("front", "u8"), ("back", "u8"), ("role", "u1")], align=True)
"""A word as evidence. A number in letters has the term of its digits; a short word has no front or back."""
AMOUNT, SEPARATOR, ASIDE_CUE, COLON = 1, 2, 3, 4

LEAD_TOKENS = 60
"""Fragments are taken from the title and from this many tokens of the text."""
_CUE_TOKENS, _LOOK_AHEAD = 4, 8
_BIT_OF_TERM = np.uint64(58)


class Tally(NamedTuple):
    """`seen` is a hash table of entry indexes plus one. Those below the story's first entry count as empty."""

    entries: Array
    seen: Array
    extent: Array  # where the story's entries start, and where they end so far


@step
def rank_score(rank: int) -> float:
    """Makkonen's equation 1 for one occurrence, in the sentence of this rank."""
    return math.pow(2.0, -math.log(rank))


@step
def table_size(tokens: int) -> int:
    """A power of two that exceeds the entries of a story with this many tokens."""
    size = 1024
    while size <= 4 * tokens + 8 * LEAD_TOKENS:
        size *= 2
    return size


@kernel
def count(tokens: Tokens, words: Array, parts: Array, mentions: Array, rich: bool, seen: Array, out: Evidence) -> None:
    records, out.bounds[0] = tokens.records, 0
    sentences = mention = tagged_until = named_until = int64(0)
    for story in range(len(out.digests)):
        out.bounds[story + 1], out.sentence_bounds[story] = out.bounds[story], sentences
        room = table_size(tokens.bounds[2 * story + 2] - tokens.bounds[2 * story])  # the least, to stay in the cache
        tally, score, sentence = Tally(out.entries, seen[:room], out.bounds[story : story + 2]), 1.0, int64(-1)
        for field in range(2 * story, 2 * story + 2):
            flags, number_until = IN_TITLE * (1 - field % 2), 0
            for at in range(tokens.bounds[field], tokens.bounds[field + 1] - 1):
                token, coming = records[unsigned(at)], records[unsigned(min(at + _LOOK_AHEAD, len(records) - 1))]
                prefetch(words, coming["word"])
                prefetch(parts, coming["word"])
                word, part = words[unsigned(token["word"])], parts[unsigned(token["word"])]
                if token["flags"] & OPENS_SENTENCE:
                    score, sentence, sentences = rank_score(token["rank"]), sentence + 1, sentences + 1
                    opened = out.sentences[sentences - 1]
                    opened["key"], opened["terms"], opened["in_title"] = SEED, 0, flags != 0
                    opened["aside"] = not flags and _is_aside(records, parts, at)
                while mention < len(mentions) and mentions[mention]["first"] == at:
                    tagged = mentions[mention]
                    last, kind = int64(tagged["stop"] - 1), int64(tagged["kind"])
                    entry = _note(tally, tagged["key"], kind, token, records[last], sentence, score)
                    entry["low"], entry["high"] = tagged["low"], tagged["high"]
                    entry["flags"] |= tagged["flags"] | flags
                    tagged_until = max(tagged_until, last + 1)
                    named_until = max(named_until, last + 1) if kind != TIME else named_until
                    mention += 1
                if (word["stop"] and part["role"] != AMOUNT) or at < number_until:
                    continue
                current = out.sentences[sentences - 1]
                current["key"], current["terms"] = mix(current["key"], part["term"]), current["terms"] + 1
                key, last, kind = part["term"], at, int64(NUMBER if part["role"] == AMOUNT else TERM)
                while kind == NUMBER and _number_goes_on(records, words, parts, last):
                    last, number_until = last + 2, last + 3
                    key = mix(key, words[records[last]["word"]]["term"])
                entry = _note(tally, key, kind, token, records[last], sentence, score)
                entry["background"] = word["background"] if last == at else 0.0
                entry["plain_score"] += score * (at >= tagged_until)
                entry["flags"] |= flags | IN_NAME * (at < named_until)
                if not rich or at - tokens.bounds[field] >= LEAD_TOKENS:
                    continue
                for key in (part["front"], part["back"]):
                    if key:
                        entry = _note(tally, key, int64(FRAGMENT), token, token, sentence, score)
                        entry["background"] = max(entry["background"], word["background"])
                        entry["flags"] |= flags
    out.sentence_bounds[-1] = sentences


@step
def _note(tally: Tally, key: np.uint64, kind: int, opening: Array, closing: Array, sentence: int, score: float) -> Any:
    """Count one occurrence, and return its entry."""
    if kind > NUMBER:
        key = mix(key, np.uint64(kind))  # the name Apple is not the term apple
    first, mask = tally.extent[0], len(tally.seen) - 1
    at = int64(key >> np.uint64(16)) & mask
    while tally.seen[at] > first and tally.entries[tally.seen[at] - 1]["key"] != key:
        at = (at + 1) & mask
    if tally.seen[at] <= first:
        entry = tally.entries[tally.extent[1]]
        tally.extent[1] += 1
        tally.seen[at] = tally.extent[1]
        entry["key"], entry["kind"], entry["first_sentence"] = key, kind, sentence
        entry["start"], entry["end"] = opening["start"], closing["end"]
        entry["count"] = entry["flags"] = entry["low"] = entry["high"] = 0
        entry["rank_score"] = entry["plain_score"] = entry["background"] = 0.0
    entry = tally.entries[tally.seen[at] - 1]
    entry["count"] += 1
    entry["rank_score"] += score
    entry["last_sentence"] = sentence
    return entry


@step
def _number_goes_on(records: Array, words: Array, parts: Array, at: int) -> bool:
    """Whether another group of digits follows, as in 1,200 or 7.4."""
    if parts[records[at + 1]["word"]]["role"] != SEPARATOR or not records[at + 1]["flags"] & GLUED:
        return False
    return bool(records[at + 2]["flags"] & GLUED and words[records[at + 2]["word"]]["shape"] == t.NUMBER)


@step
def _is_aside(records: Array, parts: Array, first: int) -> bool:
    """Whether the sentence opens with nothing but cue words and a colon."""
    at = first
    while at < first + _CUE_TOKENS and parts[records[at]["word"]]["role"] == ASIDE_CUE:
        at += 1
    return bool(at > first and parts[records[at]["word"]]["role"] == COLON)


@kernel
def digest(tokens: Tokens, words: Array, out: Evidence) -> None:
    """Fingerprint each story's wording, to know its copies and revisions by."""
    for story in range(len(out.digests)):
        whole = out.digests[story]
        for field in range(2 * story, 2 * story + 2):
            key, length, before, before_that = SEED, 0, SEED, SEED
            for at in range(tokens.bounds[field], tokens.bounds[field + 1] - 1):
                word = words[unsigned(tokens.records[unsigned(at)]["word"])]
                if word["shape"] == t.PUNCTUATION:
                    continue
                key, length = mix(key, word["key"]), length + 1
                run = mix(before_that, word["key"])
                before, before_that = mix(SEED, word["key"]), mix(before, word["key"])
                if field % 2:
                    part = int64(run >> np.uint64(8)) % SKETCH_SIZE
                    whole["sketch"][part] = max(whole["sketch"][part], np.uint32(run >> np.uint64(32)))
                elif not word["stop"]:
                    whole["title_bits"] |= np.uint64(1) << (word["term"] >> _BIT_OF_TERM)
            if field % 2:
                whole["text_key"], whole["text_words"] = key, length
            else:
                whole["title_key"], whole["title_words"] = key, length
        in_title = echoed = 0
        for entry in out.entries[out.bounds[story] : out.bounds[story + 1]]:
            if entry["kind"] == TERM and entry["flags"] & IN_TITLE:
                in_title += 1
                echoed += not out.sentences[out.sentence_bounds[story] + entry["last_sentence"]]["in_title"]
        whole["title_echo"] = echoed / in_title if in_title else 1.0
