"""The kernel that hashes each story's wording, so that its copies and revisions can be recognised."""

import numpy as np

from firststory.analysis import tokens as t
from firststory.analysis.evidence import (
    BIT_OF_TERM,
    IN_TITLE,
    NUMBER,
    PLACE,
    SKETCH_SIZE,
    TERM,
    UNECHOED_TERMS,
    Evidence,
)
from firststory.analysis.tokens import Tokens
from firststory.kernels.compiler import Array, kernel, unsigned
from firststory.kernels.keys import SEED, mix

_SHORT_KEY = np.uint64(48)


@kernel
def digest(tokens: Tokens, words: Array, out: Evidence) -> None:
    """Fill in `out.digests`. The entries must have been counted first."""
    for story in range(len(out.digests)):
        whole = out.digests[story]
        for field in range(2 * story, 2 * story + 2):
            key, length, before, before_that = SEED, 0, SEED, SEED
            for at in range(tokens.bounds[field], tokens.bounds[field + 1] - 1):
                t.prefetch_word(words, tokens.records, at)
                word = words[unsigned(tokens.records[unsigned(at)]["word"])]
                if word["shape"] == t.PUNCTUATION:
                    continue
                key, length = mix(key, word["key"]), length + 1
                run = mix(before_that, word["key"])
                before, before_that = mix(SEED, word["key"]), mix(before, word["key"])
                if field % 2:
                    part = (run >> np.uint64(8)) % unsigned(SKETCH_SIZE)
                    whole["sketch"][part] = max(whole["sketch"][part], np.uint32(run >> np.uint64(32)))
                elif not word["stop"]:
                    whole["title_bits"] |= np.uint64(1) << (word["term"] >> BIT_OF_TERM)
            if field % 2:
                whole["text_key"], whole["text_words"] = key, length
            else:
                whole["title_key"], whole["title_words"] = key, length
        in_title = echoed = unechoed = 0
        for entry in out.entries[out.bounds[story] : out.bounds[story + 1]]:
            if not entry["flags"] & IN_TITLE:  # the title's come first
                break
            in_text = not out.sentences[out.sentence_bounds[story] + entry["last_sentence"]]["in_title"]
            if entry["kind"] == TERM:
                in_title, echoed = in_title + 1, echoed + in_text
            short_key = entry["key"] >> _SHORT_KEY
            if entry["kind"] <= NUMBER and not in_text:
                whole["unechoed"][min(unechoed, UNECHOED_TERMS - 1)] ^= short_key  # the last stands for all the rest
                unechoed += 1
            elif entry["kind"] == PLACE and not in_text:
                whole["unechoed_places"] ^= short_key
        whole["title_echo"] = echoed / in_title if in_title else 1.0
