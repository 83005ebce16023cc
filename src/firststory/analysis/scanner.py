"""The kernel that cuts text into tokens."""

import numpy as np

from firststory.analysis.characters import JOINER, LETTER, MARK, NEWLINE, SPACE, UNSEEN, UNSPACED
from firststory.analysis.tokens import GLUED, OPENS_LINE, Tokens
from firststory.kernels.compiler import Array, int64, kernel, step, unsigned
from firststory.kernels.keys import ODD, SEED

WORD_START = 1 << 31
"""Set on a code point at which a dictionary found a new word, in a script without spaces."""
UNCLASSIFIED, UNSEGMENTED, NO_ROOM = -1, -2, -3

_LINE_START, _AFTER_SPACE, _AFTER_MARK, _IN_WORD, _IN_UNSPACED = _STATES = range(0, 5 * UNSEEN, UNSEEN)
_MOVE = np.dtype([("factor", "u8"), ("state", "u2"), ("flags", "u2"), ("opens", "u2"), ("inside", "u2")])
"""A transition: the hash's multiplier, the next state, and whether the character opens or continues a token."""


def _move(state: int, kind: int) -> tuple[int, ...]:
    after = {SPACE: min(state, _AFTER_SPACE), NEWLINE: _LINE_START, JOINER: state}.get(kind)
    after = {MARK: _AFTER_MARK, LETTER: _IN_WORD, UNSPACED: _IN_UNSPACED}[kind] if after is None else after
    opens = kind == MARK or (after >= _IN_WORD and after != state)
    flags = {_LINE_START: OPENS_LINE, _AFTER_SPACE: 0}.get(state, GLUED)
    return 0 if opens else int(ODD), after, flags, opens, opens or after >= _IN_WORD


_MOVES = np.array([_move(state, kind) for state in _STATES for kind in range(UNSEEN)], _MOVE)
"""Indexed by the state plus the kind of character."""


@kernel
def scan(characters: Array, fields: Array, kinds: Array, segmented: bool, tokens: Tokens, hashes: Array) -> int:
    """Fill in each token's span and a hash of its spelling. Returns their number, or a negative error code.

    Where a word ends cannot be predicted, so the loop does not branch on it. Each character is recorded both as the
    start of the next token and as the end of the current one. Later characters overwrite the wrong values.
    """
    records = tokens.records
    count = _add_boundary(records, hashes, int64(0), int64(0))
    for field in range(len(fields) - 1):
        text, tokens.bounds[field] = characters[fields[field] : fields[field + 1]], count
        if count + len(text) >= len(records):
            return NO_ROOM
        state, spelling = int64(_LINE_START), SEED
        for at in range(len(text)):
            point = text[at] & ~WORD_START
            kind = kinds[point]
            if kind >= UNSPACED:
                if kind == UNSEEN or not segmented:
                    return UNCLASSIFIED if kind == UNSEEN else UNSEGMENTED
                state = min(state, _AFTER_MARK) if text[at] & WORD_START else state
            move, coming = _MOVES[unsigned(state + kind)], records[unsigned(count)]
            state, count = int64(move["state"]), count + move["opens"]
            spelling, current = spelling * move["factor"] + np.uint64(point), unsigned(count - move["inside"])
            coming["start"], coming["flags"] = at, move["flags"]
            records[current]["end"], hashes[current] = at + 1, spelling * ODD
        count = _add_boundary(records, hashes, count, len(text))
    tokens.bounds[len(fields) - 1] = count
    return count


@step
def _add_boundary(records: Array, hashes: Array, count: int, at: int) -> int:
    token, hashes[count] = records[count], SEED
    token["start"], token["end"], token["flags"], token["rank"] = at, at, 0, 0
    return count + 1
