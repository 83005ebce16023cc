"""The kernel that counts tokens and tagged spans into each story's distinct entries."""

import math
from typing import Any, NamedTuple

import numpy as np

from firststory.analysis import tokens as t
from firststory.analysis.evidence import (
    BIT_OF_TERM,
    FRAGMENT,
    IN_NAME,
    IN_TITLE,
    NUMBER,
    OF_PERSON,
    PLACE,
    TERM,
    TIME,
    Evidence,
)
from firststory.analysis.tokens import GLUED, OPENS_SENTENCE
from firststory.kernels.compiler import Array, int64, kernel, step, unsigned
from firststory.kernels.keys import SEED, mix

MENTION = np.dtype(
    [("key", "u8"), ("first", "i4"), ("stop", "i4"), ("low", "i4"), ("high", "i4"), ("kind", "u1"), ("flags", "u1")],
    align=True,
)
"""A name, place or time, with the key of the entry that counts it."""

WORD_PARTS = np.dtype(
    [("term", "u8"), ("front", "u8"), ("back", "u8"), ("background", "f4"), ("role", "u1"), ("counts", "?")], align=True
)
"""The keys that a word adds to evidence. "Three" has the term of "3". Only a long word has a front and a back."""
AMOUNT, SEPARATOR, ASIDE_CUE, COLON, EPISODE_CUE = range(1, 6)

LEAD_TOKENS = 60
"""Fragments are taken from the title and from this many tokens of the text."""
_CUE_TOKENS = 4


class Text(NamedTuple):
    records: Array
    bounds: Array
    words: Array
    parts: Array
    mentions: Array
    positions: Array
    """The tokens that `find_positions` listed."""


class EntryTable(NamedTuple):
    """One story's entries. `seen` is a hash table of their indexes plus one; an earlier story's count as empty."""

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
def find_positions(records: Array, parts: Array, opens_mention: Array, positions: Array) -> int:
    """List the content words, the colons and the tokens that open a sentence or a mention, and return their number."""
    found = 0
    for at in range(len(records)):
        t.prefetch_word(parts, records, at)
        token, positions[unsigned(found)] = records[at], at
        part = parts[unsigned(token["word"])]
        found += part["counts"] | (part["role"] == COLON) | opens_mention[at] | (token["flags"] & OPENS_SENTENCE != 0)
    return found


@kernel
def count(text: Text, with_fragments: bool, seen: Array, out: Evidence) -> None:
    records, bounds, words, parts, mentions, positions = text
    out.bounds[0] = cursor = sentences = mention = tagged_until = named_until = timed_until = int64(0)
    for story in range(len(out.digests)):
        out.bounds[story + 1], out.sentence_bounds[story] = out.bounds[story], sentences
        room = table_size(bounds[2 * story + 2] - bounds[2 * story])  # small, to stay in the CPU cache
        table, score, sentence = EntryTable(out.entries, seen[:room], out.bounds[story : story + 2]), 1.0, int64(-1)
        for field in range(2 * story, 2 * story + 2):
            flags, number_until = IN_TITLE * (1 - field % 2), 0
            while cursor < len(positions) and positions[unsigned(cursor)] < bounds[field + 1]:
                at, cursor = int64(positions[unsigned(cursor)]), cursor + 1
                t.prefetch_word(parts, records, at)
                token = records[unsigned(at)]
                part = parts[unsigned(token["word"])]
                divides_title = flags and part["role"] == COLON and not records[at + 1]["flags"] & GLUED
                if token["flags"] & OPENS_SENTENCE or divides_title:
                    score, sentence, sentences = rank_score(token["rank"]), sentence + 1, sentences + 1
                    opened = out.sentences[unsigned(sentences - 1)]
                    opened["key"] = opened["whole_key"] = SEED
                    opened["rest_of_title"], opened["terms"], opened["in_title"] = 0, 0, flags != 0
                    opened["aside"], opened["is_heading"] = not flags and _is_aside(records, parts, at), flags != 0
                current = out.sentences[unsigned(sentences - 1)]
                while mention < len(mentions) and mentions[mention]["first"] == at:
                    tagged = mentions[mention]
                    last, kind = int64(tagged["stop"] - 1), int64(tagged["kind"])
                    entry = _add(table, tagged["key"], kind, token, records[last], sentence, score)
                    entry["low"], entry["high"] = tagged["low"], tagged["high"]
                    entry["flags"] |= tagged["flags"] | flags
                    tagged_until = max(tagged_until, last + 1)
                    named_until = max(named_until, last + 1) if kind != TIME else named_until
                    timed_until = max(timed_until, last + 1) if kind == TIME else timed_until
                    if sentences - 1 == out.sentence_bounds[story] and (kind == PLACE or tagged["flags"] & OF_PERSON):
                        ends_part = words[records[last + 1]["word"]]["shape"] == t.PUNCTUATION
                        current["is_heading"] &= not (at == bounds[field] or ends_part)
                    mention += 1
                if not part["counts"] or at < number_until:
                    continue
                key, last, kind = part["term"], at, int64(NUMBER if part["role"] == AMOUNT else TERM)
                while kind == NUMBER and _number_goes_on(records, words, parts, last):
                    last, number_until = last + 2, last + 3
                    key = mix(key, words[records[last]["word"]]["term"])
                entry = _add(table, key, kind, token, records[last], sentence, score)
                entry["background"] = part["background"] if last == at else 0.0
                entry["plain_score"] += score * (at >= tagged_until)
                varies = at < timed_until or (kind == NUMBER and (not flags or _is_counted(records, parts, at)))
                if varies:
                    out.digests[story]["is_episode"] |= flags != 0
                else:
                    current["whole_key"] = mix(current["whole_key"], key)
                if not varies and (flags or not entry["flags"] & IN_TITLE):
                    current["key"], current["terms"] = mix(current["key"], key), current["terms"] + 1
                    current["rest_of_title"] |= np.uint64(flags != 0) << (key >> BIT_OF_TERM)
                    if flags:
                        shape = words[token["word"]]["shape"]
                        current["is_heading"] &= shape != t.LOWER or parts[token["word"]]["role"] == EPISODE_CUE
                entry["flags"] |= flags | IN_NAME * (at < named_until)
                if not with_fragments or at - bounds[field] >= LEAD_TOKENS:
                    continue
                for key in (part["front"], part["back"]):
                    if key:
                        entry = _add(table, key, int64(FRAGMENT), token, token, sentence, score)
                        entry["background"] = max(entry["background"], part["background"])
                        entry["flags"] |= flags
        _note_rest_of_title(out.sentences[out.sentence_bounds[story] : sentences])
    out.sentence_bounds[-1] = sentences


@step
def _note_rest_of_title(sentences: Array) -> None:
    """Each sentence comes with the bits of its own terms, and gets those of the title's other sentences."""
    whole = np.uint64(0)
    for sentence in sentences:
        whole |= sentence["rest_of_title"]
    for sentence in sentences:
        sentence["rest_of_title"] ^= whole


@step
def _is_counted(records: Array, parts: Array, at: int) -> bool:
    """Whether a number follows "#", "/" or a word such as "episode" or "Ep."."""
    before = at - 1 - (parts[records[at - 1]["word"]]["role"] == SEPARATOR)
    return bool(parts[records[before]["word"]]["role"] == EPISODE_CUE)


@step
def _add(
    table: EntryTable, key: np.uint64, kind: int, opening: Array, closing: Array, sentence: int, score: float
) -> Any:
    """Count one occurrence, and return its entry."""
    if kind > NUMBER:
        key = mix(key, np.uint64(kind))  # the name Apple is not the term apple
    first, spare, mask = table.extent[0], table.extent[1], unsigned(len(table.seen) - 1)
    # A spare entry is always prepared, because a branch on whether the key is new would often be mispredicted.
    entry = table.entries[unsigned(spare)]
    entry["key"], entry["kind"], entry["first_sentence"] = key, kind, sentence
    entry["start"], entry["end"] = opening["start"], closing["end"]
    entry["count"] = entry["flags"] = entry["low"] = entry["high"] = 0
    entry["rank_score"] = entry["plain_score"] = entry["background"] = 0.0
    at = key >> np.uint64(16)
    while True:
        listed = table.seen[at & mask] - 1
        index = listed + (spare - listed) * (listed < first)
        entry = table.entries[unsigned(index)]
        if entry["key"] == key:
            break
        at += np.uint64(1)
    table.seen[at & mask], table.extent[1] = index + 1, spare + (index == spare)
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
