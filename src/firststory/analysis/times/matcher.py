"""The kernel that finds time expressions and writes each as a frame."""

from typing import NamedTuple

import numpy as np

from firststory.analysis.times import roles as m
from firststory.analysis.times.grammar import ANYTHING, BEHIND, PAST_STOPS, TOUCHING
from firststory.analysis.tokens import GLUED, OPENS_LINE, OPENS_SENTENCE, Tokens, prefetch_listed
from firststory.kernels.compiler import Array, int64, kernel, step, unsigned

ROLE_PAIR = np.dtype([("wants", "i8"), ("offers", "i8")])
"""For each entry: the roles that must follow if it is to start an expression, and the roles that it can have."""
_ANY_WORD, _LATER_IN_PHRASE = 1 << len(m.ROLES), 2 << len(m.ROLES)


def role_pairs(entries: Array, openings: dict[int, int]) -> Array:
    pairs = np.zeros(len(entries), ROLE_PAIR)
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


STEP = np.dtype([("at", "i4"), ("stop", "i4"), ("entry", "i4"), ("slots", "i4")])
"""One level of the search: the token at which it starts, where the expression stops so far, and what it matched."""

_TO, _AND, _COMMA, _LINK, _CLAUSE, _STOP = map(m.BITS.__getitem__, ("to", "and", "comma", "link", "clause", "stop"))
_ARTICLE, _YEAR, _SHORT_MONTH, _LONE_MONTH = map(m.BITS.__getitem__, ("article", "year", "short_month", "lone_month"))
_MOST_LINKS = 3
_FARTHEST_VERB = 30


class Grammar(NamedTuple):
    nodes: Array
    openers: int
    entries: Array
    values: Array
    usual_tense: int


@kernel
def find(tokens: Tokens, entry_of: Array, grammar: Grammar, starts: Array, path: Array, frames: Array) -> int:
    """Write a frame for each expression that opens at one of `starts`, then a blank. Returns their number."""
    records, entries = tokens.records, grammar.entries
    count = field = at = before = int64(0)
    for index, start in enumerate(starts):
        prefetch_listed(entry_of, records, starts, index)
        if start < at:
            continue
        if start > at:
            at, before = int64(start), entries[entry_of[records[start - 1]["word"]]]["roles"]
        while at >= tokens.bounds[field + 1]:
            field += 1
        join = int64(-1)
        while at < tokens.bounds[field + 1] - 1 and (at == start or join >= m.APART):
            entry, stop = _phrase(records, entry_of, entries, at)
            roles, frame = entries[entry]["roles"], frames[count]
            if roles & grammar.openers and _longest(records, entry_of, grammar, at, before, path, frame):
                stop, roles = int64(frame[m.STOP]), 0
                frame[m.FIRST], frame[m.SENTENCE], frame[m.FIELD] = at, records[at]["rank"], field
                frame[m.JOIN], join = max(join, m.APART), -1
                if frame[m.KIND] != m.NO_DATE:
                    tense = _tense(records, entry_of, grammar, at, stop)
                    frame[m.TENSE] = max(tense, 0) if frame[m.NEARBY] else tense  # "this Tuesday" is not long past
                    count, join = count + 1, m.APART
            elif join == m.APART and roles & (_TO | _AND | _COMMA):
                join = m.RANGE if roles & _TO else m.LISTED if roles & _AND else m.AFTER_COMMA
            elif not roles & _LINK:
                join = -1
            at, before = stop, roles
    frames[count, m.FIELD], frames[count, m.JOIN], frames[count, m.KIND] = -1, m.APART, m.NO_DATE
    return count


@step
def _phrase(records: Array, entry_of: Array, entries: Array, at: int) -> tuple[int, int]:
    """The entry of the longest listed phrase that starts at this token, and where it stops."""
    found, stop = int64(entry_of[records[at]["word"]]), at + 1
    longer, at = int64(entries[found]["child"]), stop
    while longer and at < len(records):
        if entries[longer]["word"] == entry_of[records[at]["word"]]:
            at += 1
            if entries[longer]["whole"]:
                found, stop = longer, at
            longer = int64(entries[longer]["child"])
        else:
            longer = int64(entries[longer]["sibling"])
    return found, stop


@step
def _longest(
    records: Array, entry_of: Array, grammar: Grammar, first: int, before: int, path: Array, frame: Array
) -> bool:
    """Fill the frame from the best pattern that matches here, if any does."""
    index, best, path[0]["at"] = int64(0), int64(0), first
    seen, entry, stop, roles, is_cut_off = int64(-1), int64(0), int64(0), int64(0), False
    while index < len(grammar.nodes):
        node = grammar.nodes[index]
        at, index, skipped = int64(path[node["depth"]]["at"]), int64(node["sibling"]), 0
        while True:
            if at != seen:  # siblings mostly ask about the same token
                entry, stop = _phrase(records, entry_of, grammar.entries, at)
                seen, is_cut_off = at, at > first and _breaks(records, at)
                is_cut_off = is_cut_off and not _follows_short_month(records, entry_of, grammar, at)
            roles = grammar.entries[entry]["roles"]
            if is_cut_off and (node["mode"] != PAST_STOPS or records[at]["flags"] & OPENS_LINE):
                roles = _STOP
            if roles & node["role"] or not roles & node["skips"] or skipped == _MOST_LINKS:
                break
            at, skipped = stop, skipped + 1
        if not (before if node["mode"] == BEHIND else roles) & node["role"]:
            continue
        if node["mode"] == TOUCHING and not records[at]["flags"] & GLUED:
            continue
        level, below, index = path[node["depth"]], path[node["depth"] + 1], int64(node["below"])
        level["entry"], level["slots"] = entry, node["slots"]
        below["at"] = at if node["mode"] == BEHIND else stop
        below["stop"] = level["stop"] if node["mode"] >= BEHIND else stop
        merit = (int64(below["stop"]) << 16) - node["rank"]
        if node["kind"] and merit > best:
            best, frame[m.STOP], frame[m.KIND] = merit, below["stop"], node["kind"]
            _fill(frame, grammar.values, path, node["depth"] + 1)
    return best > 0


@step
def _breaks(records: Array, at: int) -> bool:
    """Whether a sentence starts here, other than by a single line break, which may be only wrapping."""
    token = records[at]
    wrapped = token["flags"] & OPENS_LINE and token["start"] - records[at - 1]["end"] == 1
    return bool(token["flags"] & OPENS_SENTENCE and not wrapped)


@step
def _follows_short_month(records: Array, entry_of: Array, grammar: Grammar, at: int) -> bool:
    """The full stop of "11 sept. 1955" ends no sentence."""
    own, month = grammar.entries[entry_of[records[at]["word"]]], grammar.entries[entry_of[records[at - 2]["word"]]]
    is_short = month["roles"] & (_SHORT_MONTH | _LONE_MONTH) == _SHORT_MONTH
    return bool(own["roles"] & (_YEAR | _LINK) and is_short and not records[at]["flags"] & OPENS_LINE)


@step
def _fill(frame: Array, values: Array, path: Array, length: int) -> None:
    for slot in range(m.WORD_SLOTS):
        frame[slot] = 0
        for depth in range(length):
            if path[depth]["slots"] >> slot & 1 and values[path[depth]["entry"], slot]:
                frame[slot] = values[path[depth]["entry"], slot]


@step
def _tense(records: Array, entry_of: Array, grammar: Grammar, first: int, stop: int) -> int:
    """The tense of the nearest verbs: before the expression, then after it; in its clause, then in its sentence.

    A sure sign outweighs a nearer, likely one in the same clause: "will be released on Monday".
    """
    for attempt in range(4):
        backward, in_clause = attempt % 2 == 0, attempt < 2
        at, likely = first - 1 if backward else stop, int64(0)
        for _ in range(_FARTHEST_VERB):
            if records[at]["rank"] != records[first]["rank"]:
                break
            entry = _phrase(records, entry_of, grammar.entries, at)[0]
            tense = int64(grammar.values[entry, m.VERB])
            if tense == m.PAST and grammar.entries[entry_of[records[at - 1]["word"]]]["roles"] & _ARTICLE:
                tense = 0  # "the closed meeting"
            if (in_clause or likely) and grammar.entries[entry]["roles"] & _CLAUSE:
                likely = likely if likely or not backward else tense  # "after Monday's vote"
                break
            if abs(tense) == m.SURELY_FUTURE or (tense < 0 and not backward):
                return tense
            at, likely = at - 1 if backward else at + 1, likely if likely else tense
        if likely:
            return likely
    return grammar.usual_tense
