"""Where a time expression may start, judged by two words. That spares the grammar all but a few tokens."""

import numpy as np

from firststory.analysis.times import meanings as m
from firststory.analysis.times.grammar import ANYTHING
from firststory.kernels import Array, kernel, unsigned

PAIRING = np.dtype([("wants", "i8"), ("offers", "i8")])
"""Of an entry: the roles that must come next if something is to start with it, and those that it may have itself."""
_ANY_WORD, _LATER_IN_PHRASE = 1 << len(m.ROLES), 2 << len(m.ROLES)


def pairings(entries: Array, openings: dict[int, int]) -> Array:
    pairs = np.zeros(len(entries), PAIRING)
    wants, offers = pairs["wants"], pairs["offers"]
    for role, seconds in openings.items():
        # The end of a sentence is a stop too, whatever word comes next.
        wants[entries["roles"] & role != 0] |= ANYTHING if seconds & m.BITS["stop"] else seconds
    offers[:] = entries["roles"] | _ANY_WORD
    for entry in np.flatnonzero(entries["child"])[::-1].tolist():  # longer phrases first
        wants[entry] |= _LATER_IN_PHRASE
        child = entries["child"][entry]
        while child:
            offers[entry] |= offers[child]
            offers[entries["word"][child]] |= _LATER_IN_PHRASE
            child = entries["sibling"][child]
    return pairs


@kernel
def find_starts(records: Array, entry_of: Array, pairs: Array, starts: Array) -> int:
    """List the tokens at which an expression or a listed phrase may start, and return their number."""
    count, wanted = 0, 0
    for at in range(len(records)):
        pair = pairs[entry_of[unsigned(records[at]["word"])]]
        starts[unsigned(count)] = at - 1
        count, wanted = count + (wanted & pair["offers"] != 0), pair["wants"]
    return count
