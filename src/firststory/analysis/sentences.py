"""The kernel that finds where sentences open."""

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
    prefetch_word,
)
from firststory.kernels.compiler import Array, kernel, step, unsigned


@kernel
def rank_sentences(tokens: Tokens, words: Array, clues: Array) -> None:
    """Number the sentences of each field from 1. `clues` is working space, with a place for each token."""
    records = tokens.records
    for field in range(len(tokens.bounds) - 1):
        first, stop = tokens.bounds[field], tokens.bounds[field + 1] - 1
        ended, in_title = True, field % 2 == 0
        for at in clues[: _find_clues(records, words, first, stop, clues)]:
            token, word = records[at], words[records[at]["word"]]
            glued, previous = token["flags"] & GLUED, words[records[at - 1]["word"]]
            if at == first:
                opens = True
            elif token["flags"] & OPENS_LINE:
                opens = word["shape"] != LOWER or ended  # text wrapped by hand goes on in lower case
            elif previous["flags"] & WIDE_TERMINAL:
                opens = not word["flags"] & (CLOSES | TERMINAL)
            else:
                opens = ended and not glued and word["shape"] != LOWER
                if in_title and not glued and previous["flags"] & DIVIDES and not records[at - 1]["flags"] & GLUED:
                    opens = True  # "Storm shuts port - BBC News"
            token["flags"] |= OPENS_SENTENCE * opens
            if word["flags"] & FULL_STOP:
                ended = not (glued and _abbreviates(records, words, at))
            elif word["flags"] & TERMINAL:
                ended = True
            else:
                ended = ended and not opens and glued != 0 and word["flags"] & CLOSES != 0
        rank = 0
        for token in records[first:stop]:
            rank += token["flags"] & OPENS_SENTENCE != 0
            token["rank"] = rank


@step
def _find_clues(records: Array, words: Array, first: int, stop: int, clues: Array) -> int:
    """List the few tokens at which a sentence can open or end, and return their number."""
    count = previous = 0
    for at in range(first, stop):
        prefetch_word(words, records, at)
        token = records[unsigned(at)]
        own, clues[unsigned(count)] = words[unsigned(token["word"])]["flags"], at
        count, previous = count + (own | previous | token["flags"] & OPENS_LINE != 0), own
    return count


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
