"""Kernels that cut text into tokens and sentences."""

import numpy as np

from firststory.analysis.characters import JOINER, LETTER, MARK, NEWLINE, SPACE, UNSEEN, UNSPACED
from firststory.analysis.tokens import (
    ABBREVIATION,
    CAPITAL,
    CLOSES,
    DIVIDES,
    FULL_STOP,
    GLUED,
    LOWER,
    NUMBER,
    OPENS_LINE,
    OPENS_SENTENCE,
    PUNCTUATION,
    TERMINAL,
    UPPER,
    WIDE_TERMINAL,
    Tokens,
)
from firststory.kernels import Array, int64, kernel, step, unsigned
from firststory.keys import SEED, mix

WORD_START = 1 << 31
"""Set on a code point at which a dictionary found a new word, in a script without spaces."""
UNCLASSIFIED, UNSEGMENTED = -1, -2
_BLANK = ord(" ")


@kernel
def scan(characters: Array, fields: Array, kinds: Array, segmented: bool, tokens: Tokens, keys: Array) -> int:
    """Fill in each token's span and the key of its spelling. Returns their number, or what must be done first."""
    count = _emit(tokens.records, keys, int64(0), SEED, int64(0), int64(0), int64(0))
    for field in range(len(fields) - 1):
        tokens.bounds[field] = count
        origin, end = fields[field], fields[field + 1]
        at, flags = origin, int64(OPENS_LINE)
        while at < end:
            start, point = at, characters[unsigned(at)] & ~WORD_START
            kind, key = kinds[point], mix(SEED, np.uint64(point))
            at += 1
            if kind == SPACE:
                flags &= ~GLUED
            elif kind == NEWLINE:
                flags = OPENS_LINE
            elif kind == UNSEEN:
                return UNCLASSIFIED
            elif kind == UNSPACED and not segmented:
                return UNSEGMENTED
            elif kind != JOINER:
                while kind != MARK and at < end and characters[unsigned(at)] < WORD_START:
                    following = kinds[characters[unsigned(at)]]
                    if following < LETTER or (following != kind and following != JOINER):
                        break
                    key = mix(key, np.uint64(characters[unsigned(at)]))
                    at += 1
                count = _emit(tokens.records, keys, count, key, start - origin, at - origin, flags)
                spaced = at < end and characters[unsigned(min(at, end - 1))] == _BLANK  # spares a turn of the loop
                at, flags = at + spaced, GLUED * (not spaced)
        count = _emit(tokens.records, keys, count, SEED, end - origin, end - origin, int64(0))
    tokens.bounds[len(fields) - 1] = count
    return count


@step
def _emit(records: Array, keys: Array, count: int, key: np.uint64, start: int, end: int, flags: int) -> int:
    token = records[count]
    token["start"], token["end"], token["flags"], token["rank"] = start, end, flags, 0
    keys[count] = key
    return count + 1


@kernel
def rank_sentences(tokens: Tokens, words: Array) -> None:
    """Number the sentences of each field from 1."""
    records = tokens.records
    for field in range(len(tokens.bounds) - 1):
        rank, ended, in_title = 0, True, field % 2 == 0
        for at in range(tokens.bounds[field], tokens.bounds[field + 1] - 1):
            token, word = records[at], words[records[at]["word"]]
            glued, previous = token["flags"] & GLUED, words[records[at - 1]["word"]]
            if rank == 0:
                opens = True
            elif token["flags"] & OPENS_LINE:
                opens = word["shape"] != LOWER or ended  # text wrapped by hand goes on in lower case
            elif previous["flags"] & WIDE_TERMINAL:
                opens = not word["flags"] & (CLOSES | TERMINAL)
            else:
                opens = ended and not glued and word["shape"] != LOWER
                if in_title and not glued and previous["flags"] & DIVIDES and not records[at - 1]["flags"] & GLUED:
                    opens = True  # "Storm shuts port - BBC News"
            if opens:
                rank += 1
                token["flags"] |= OPENS_SENTENCE
            token["rank"] = rank
            if word["flags"] & FULL_STOP:
                ended = not (glued and _abbreviates(records, words, at))
            elif word["flags"] & TERMINAL:
                ended = True
            else:
                ended = ended and not opens and glued != 0 and word["flags"] & CLOSES != 0


@step
def _abbreviates(records: Array, words: Array, stop: int) -> bool:
    """Whether this full stop belongs to the word before it: "Mr.", "J.", "U.S.", or the ordinal in "am 3. Mai"."""
    before, after = words[records[stop - 1]["word"]], words[records[stop + 1]["word"]]
    if after["stop"] and after["shape"] == CAPITAL:
        return False  # "... in the U.S. The president ..."
    if before["shape"] == PUNCTUATION:
        return False
    is_initial = before["length"] == 1 and before["shape"] in (UPPER, LOWER)
    if is_initial and before["shape"] == LOWER:
        return bool(words[records[stop - 2]["word"]]["flags"] & FULL_STOP)  # "a.m.", but not "it's."
    return bool(is_initial or before["flags"] & ABBREVIATION or (before["shape"] == NUMBER and before["length"] <= 2))
