"""Kernels that find the gazetteer's names among tokens, whatever they turn out to mean."""

import numpy as np

from firststory.analysis.places.lexicon import (
    ABBREVIATED,
    APOSTROPHE,
    CODE,
    COMMA,
    DOT,
    FIXED,
    HYPHEN,
    INFLECTED,
    Lexicon,
)
from firststory.analysis.places.name_keys import BASE, DROPPED_BITS, hash_of
from firststory.analysis.places.tables import ACRONYM, BUCKET_SHIFT, DEMONYM, NOWHERE, OPENS, OWN
from firststory.analysis.tokens import (
    CAPITAL,
    CASELESS,
    EDGE,
    GLUED,
    LOWER,
    NUMBER,
    OPENS_LINE,
    OPENS_SENTENCE,
    PLACE_SPAN,
    PUNCTUATION,
    UPPER,
    prefetch_listed,
)
from firststory.kernels.compiler import Array, int64, kernel, prefetch, step, unsigned

FORMS = 10
FACT = np.dtype(
    [
        ("roles", "u4"),
        ("shape", "u1"),
        ("stop", "?"),
        ("openers", "u2"),  # one bit for each of its forms that starts a longer name
        ("commonness", "f4"),  # from 0 for an unlisted word to 4 for one in every story
        ("entry", "i4"),  # what the word names by itself: `count` entries of the NAME table, from this one
        ("count", "i2"),
        ("flags", "i2"),
        ("power", "u8"),  # BASE to the power of its length
        ("forms", "u8", FORMS),  # hashes: of the word, and of each name that it may be an inflection of
        ("form_flags", "i2", FORMS),
        ("form_lengths", "u1", FORMS),
    ],
    align=True,
)
MATCH = np.dtype(
    [
        *((field, PLACE_SPAN[field]) for field in PLACE_SPAN.names or ()),
        ("entry", "i4"),
        ("count", "i4"),
        ("flags", "i4"),
    ],
    align=True,
)
"""A PLACE_SPAN, with the entries of the NAME table that it may mean."""

_BASE, _SPACE, _DROPPED = np.uint64(BASE), np.uint64(hash_of(" ")), np.uint64(DROPPED_BITS)
_LONGEST_ENDING, _LONGEST_UNSPACED = 14, 5
_LONGEST_NAME = 32
"""In tokens. Any word of a script without capitals may continue a name, so something else has to end the search."""
_INFLECTION_COST = 0.7
_LOOK_AHEAD = 4


@kernel
def hash_words(letters: Array, bounds: Array, rules: Array, facts: Array) -> None:
    """Hash each word, and what it would be without each ending that it has."""
    for word in range(len(facts)):
        fact, start, end = facts[word], bounds[word], bounds[word + 1]
        whole, power = np.uint64(0), np.uint64(1)
        for at in range(start, end):
            power *= _BASE
            whole += power * np.uint64(letters[at])
        fact["forms"][0], fact["power"] = whole, power
        if fact["stop"] or not len(rules):
            continue
        stem, power, form = np.uint64(0), np.uint64(1), 1
        for cut in range(start + 1, end):  # the longest ending first
            power *= _BASE
            stem += power * np.uint64(letters[cut - 1])
            if end - cut > _LONGEST_ENDING:
                continue
            ending = np.uint64(0)
            for at in range(end - 1, cut - 1, -1):
                ending = (ending + np.uint64(letters[at])) * _BASE
            rule = _lower_bound(rules, ending)
            while rule < len(rules) and rules[rule]["key"] == ending and form < FORMS:
                fact["forms"][form] = stem + power * rules[rule]["base"]
                fact["form_flags"][form] = rules[rule]["flags"]
                fact["form_lengths"][form] = cut - start + rules[rule]["length"]
                rule, form = rule + 1, form + 1


@kernel
def name_words(lexicon: Lexicon, facts: Array) -> None:
    """Look up what each word names by itself."""
    for word in range(len(facts)):
        fact = facts[word]
        fact["entry"], fact["count"], fact["flags"] = _best_form(lexicon, np.uint64(0), np.uint64(1), fact)
        fact["openers"] = fact["flags"] & OPENS != 0
        for form in range(1, FORMS):
            is_inflection = fact["form_lengths"][form] and not fact["form_flags"][form] & DEMONYM
            if is_inflection and _look_up(lexicon, fact["forms"][form] >> _DROPPED)[2] & OPENS:
                fact["openers"] |= 1 << form


@kernel
def find_starts(tokens: Array, may_start: Array, starts: Array) -> int:
    """List the tokens whose word may start a name, and return their number."""
    count = 0
    for at in range(len(tokens)):
        starts[unsigned(count)] = at
        count += may_start[unsigned(tokens[at]["word"])]
    return count


@kernel
def match(
    lexicon: Lexicon, facts: Array, tokens: Array, any_case: bool, starts: Array, limits: Array, matches: Array
) -> int:
    """The longest name from each of `starts` up to its limit, with no overlaps. Returns their number."""
    found = stop = 0
    for index in range(len(starts)):
        # Most of a look-up is three waits for memory, so prefetch for the later look-ups now.
        prefetch_listed(facts, tokens, starts, index)
        prefetch(lexicon.buckets, _bucket_of_pair(facts, tokens, starts, index + 2 * _LOOK_AHEAD))
        prefetch(lexicon.names, lexicon.buckets[_bucket_of_pair(facts, tokens, starts, index + _LOOK_AHEAD)])
        at = starts[index]
        if at >= stop:
            fact, longest = facts[tokens[at]["word"]], matches[found]
            longest["first"], longest["stop"] = at, at + 1
            longest["entry"], longest["count"], longest["flags"] = fact["entry"], fact["count"], fact["flags"]
            form = int64(0)
            while fact["openers"] >> form and fact["shape"] > PUNCTUATION:
                if fact["openers"] >> form & 1:
                    _extend(lexicon, facts, tokens, int64(limits[index]), any_case, form, longest)
                form += 1
            stop = longest["stop"]
            if longest["count"] and _is_spelled_right(facts, tokens, longest):
                found += 1
    return found


@step
def _bucket_of_pair(facts: Array, tokens: Array, starts: Array, index: int) -> int:
    """Where the name made of a start and the next word would be listed."""
    at = starts[min(index, len(starts) - 1)]
    first, second = facts[tokens[at]["word"]], facts[tokens[at + 1]["word"]]
    total = first["forms"][0] + first["power"] * (_SPACE + _BASE * second["forms"][0])
    return int(np.int64(total >> _DROPPED) >> BUCKET_SHIFT)


@step
def _extend(
    lexicon: Lexicon, facts: Array, tokens: Array, limit: int, any_case: bool, form: int, longest: Array
) -> None:
    """Read on from one form of the first word, which may be inflected too: "w Nowym Jorku"."""
    previous = facts[tokens[longest["first"]]["word"]]
    total, power = previous["forms"][form], _BASE if form else previous["power"]
    for _ in range(1, previous["form_lengths"][form]):
        power *= _BASE
    for at in range(longest["first"] + 1, min(limit, longest["first"] + _LONGEST_NAME)):
        fact, glued = facts[tokens[at]["word"]], tokens[at]["flags"] & GLUED
        if fact["shape"] == EDGE or tokens[at]["flags"] & OPENS_LINE:
            return
        if fact["shape"] == PUNCTUATION:
            if not (glued and fact["roles"] & (HYPHEN | DOT | APOSTROPHE)) or previous["shape"] == PUNCTUATION:
                return
        else:
            unspaced = glued and previous["shape"] == CASELESS
            if tokens[at]["flags"] & OPENS_SENTENCE and previous["roles"] & DOT and fact["stop"]:
                return
            if not unspaced:
                total, power = total + power * _SPACE, power * _BASE
            entry, count, flags = _best_form(lexicon, total, power, fact)
            ends_well = any_case or fact["shape"] != LOWER or not fact["stop"]
            if (count or flags & FIXED) and ends_well and at >= longest["stop"] and not (form and flags & DEMONYM):
                longest["stop"], longest["entry"], longest["count"], longest["flags"] = at + 1, entry, count, flags
            if not flags & OPENS or (unspaced and at - longest["first"] >= _LONGEST_UNSPACED):
                return
            total, power = total + power * fact["forms"][0], power * fact["power"]
        previous = fact


@step
def _is_spelled_right(facts: Array, tokens: Array, found: Array) -> bool:
    """Apply the rules of case and full stops that tell "US" from "Us", and "Miss." from "Miss"."""
    first, stop, flags = found["first"], found["stop"], found["flags"]
    head, last = facts[tokens[first]["word"]], facts[tokens[stop - 1]["word"]]
    dotted = facts[tokens[stop]["word"]]["roles"] & DOT and tokens[stop]["flags"] & GLUED
    if dotted and stop - first > 1 and last["power"] == _BASE:
        found["stop"] = stop + 1  # "U.S."
    if flags & OWN:
        return True
    if flags & ABBREVIATED:
        follows = facts[tokens[first - 1]["word"]]["roles"] & (COMMA | HYPHEN)
        if dotted and not flags & CODE and (stop - first > 1 or head["shape"] == CAPITAL):
            found["stop"] = stop + 1
            return bool(follows or stop - first > 1 or head["commonness"] < 1.5)
        found["flags"] = flags | CODE
        return bool(head["shape"] == UPPER or (follows and not flags & CODE))
    if flags & INFLECTED and head["shape"] == UPPER and tokens[stop - 1]["end"] - tokens[first]["start"] <= 4:
        return False  # an acronym
    if flags & ACRONYM:
        return bool(head["shape"] == UPPER)
    return bool(stop - first > 1 or not (head["stop"] or head["shape"] == NUMBER))


@step
def _best_form(lexicon: Lexicon, total: np.uint64, power: np.uint64, fact: Array) -> tuple[int, int, int]:
    """The best-known name that this word completes, as it stands or inflected: its entries and flags."""
    best, best_entry, best_count, best_flags = -100.0, 0, 0, 0
    opens = OPENS if fact["shape"] == CASELESS else 0  # names without spaces have no known openings
    for form in range(FORMS):
        if form and not fact["forms"][form]:
            break
        entry, count, flags = _look_up(lexicon, (total + power * fact["forms"][form]) >> _DROPPED)
        if form == 0:
            opens |= flags & OPENS
        worth = 20.0 if flags & FIXED else -100.0
        for at in range(entry, entry + min(count, 8)):
            worth = max(worth, lexicon.names[at]["fame"] / 10 - lexicon.costs[lexicon.names[at]["language"]])
        if form:
            worth -= _INFLECTION_COST
        if worth > best and not (form and flags & (ABBREVIATED | ACRONYM)):
            best, best_entry, best_count, best_flags = worth, entry, count, flags & ~OPENS | fact["form_flags"][form]
    return best_entry, best_count, best_flags | opens


@step
def _look_up(lexicon: Lexicon, key: np.uint64) -> tuple[int, int, int]:
    names, bucket = lexicon.names, np.int64(key) >> BUCKET_SHIFT
    entry, end = int64(lexicon.buckets[bucket]), lexicon.buckets[bucket + 1]
    while entry < end and names[entry]["key"] < key:
        entry += 1
    count, flags = 0, 0
    while entry + count < end and names[entry + count]["key"] == key:
        flags |= names[entry + count]["flags"] if count == 0 else 0
        count += 1
    if count and names[entry]["place"] == NOWHERE:
        count = 0
    at = _lower_bound(lexicon.phrases, key)
    if at < len(lexicon.phrases) and lexicon.phrases[at]["key"] == key:
        phrase = lexicon.phrases[at]
        if phrase["flags"] & FIXED:
            return int64(phrase["entry"]), int64(phrase["entry"] != NOWHERE), phrase["flags"] | flags & OPENS
        flags |= OPENS
    return entry, count, flags


@step
def _lower_bound(table: Array, key: np.uint64) -> int:
    low, size = 0, len(table)
    while size:  # arithmetic, since a branch here would be mispredicted half the time
        half = size >> 1
        low += (size - half) * (table[unsigned(low + half)]["key"] < key)
        size = half
    return low
