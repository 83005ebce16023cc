"""Kernels that decide which capital letters mean a name."""

from typing import NamedTuple

import numpy as np

from firststory.analysis import tokens as t
from firststory.analysis.names import marks as m
from firststory.analysis.names.lexicon import Lexicon, extended, marks_of
from firststory.analysis.names.seen_names import recall, remember
from firststory.kernels.compiler import Array, int64, kernel, step, unsigned

_JOINING_HYPHEN = m.HYPHEN | m.GLUED


class Text(NamedTuple):
    records: Array
    bounds: Array
    facts: Array
    """Of each word."""
    marks: Array
    """Of each token."""
    capitals: Array
    """The tokens that are capitalised."""


@step
def key_at(text: Text, at: int) -> np.uint64:
    return np.uint64(text.facts[text.records[at]["word"]]["key"])


@step
def before(marks: Array, at: int) -> int:
    """The marks of the word before this token in its sentence, looking past the dot of "Mr." or "J."."""
    if marks[at] & m.BREAK:
        return 0
    return int(marks[at - 2] if marks[at - 1] & m.DOT and marks[at - 1] & m.GLUED else marks[at - 1])


@step
def after(marks: Array, at: int) -> int:
    """The marks of the word after this token in its sentence."""
    at += 2 if marks[at + 1] & m.DOT and marks[at + 1] & m.GLUED else 1
    return 0 if marks[at] & m.BREAK else int(marks[at])


@kernel
def read_context(text: Text, times: Array, places: Array) -> int:
    """Give each token its word's marks, and those of its position. Lists the `capitals`, and returns their number."""
    records, marks, capitals = text.records, text.marks, text.capitals
    count = first = listed = lower = small = previous = int64(0)
    in_title = False
    for at in range(len(marks)):
        t.prefetch_word(text.facts, records, at)
        token = records[at]
        own = text.facts[unsigned(token["word"])]["marks"] | (token["flags"] & t.GLUED) * m.GLUED
        if token["flags"] & t.OPENS_SENTENCE or token["word"] == t.BOUNDARY:
            if _has_title_case(marks, capitals[listed:count], lower, in_title):
                for earlier in range(first, at):
                    marks[earlier] |= m.WEAK if small else m.WEAK | m.CAPS_LINE
            first, listed, lower, small = at, count, 0, 0
            in_title ^= token["word"] == t.BOUNDARY
            own |= m.BREAK | m.WEAK
        # No branch on a capital, which cannot be predicted.
        is_capitalised = own & m.CAPITALISED != 0
        opens = (previous & m.OPENER != 0) & (previous & _JOINING_HYPHEN != _JOINING_HYPHEN)
        own |= m.WEAK * (is_capitalised & (opens | (own & m.NOUN_CASE != 0) | (count + small == listed)))
        lower += (own & (m.LOWER_CASE | m.GLUED) == m.LOWER_CASE) & (own & (m.STOP | m.PERSON_CUE) != m.STOP)
        small += (own & m.WORD != 0) & (own & (m.ALL_CAPITALS | m.INITIAL) == 0)
        marks[at] = previous = own
        capitals[unsigned(count)] = at
        count += is_capitalised
    for index in range(len(times)):
        for at in range(times[index]["first"], times[index]["stop"]):
            marks[at] |= m.TIME
    for index in range(len(places)):
        marks[places[index]["first"]] |= m.OPENS_PLACE
        for at in range(places[index]["first"], places[index]["stop"]):
            marks[at] |= m.PLACE | m.DEMONYM if places[index]["demonym"] else m.PLACE
    return count


@step
def _has_title_case(marks: Array, capitals: Array, lower: int, in_title: bool) -> bool:
    """Whether a sentence with these capitals and this many content words in lower case is in Title Case or ALL CAPS."""
    allowed, ordinary = (3 if in_title else 10) * lower, 0
    for at in capitals[: len(capitals) * (len(capitals) > allowed)]:
        ordinary += marks[at] & m.ORDINARY
    return len(capitals) >= 2 and (lower == 0 or ordinary > allowed)


@kernel
def find_name_words(text: Text, lexicon: Lexicon, table: Array) -> None:
    """Mark the words of names: first by their own context, then because the story uses them as names elsewhere."""
    marks, capitals, stop = text.marks, text.capitals, 0
    for story in range(len(text.bounds) // 2):
        first = stop
        while stop < len(capitals) and capitals[stop] < text.bounds[2 * story + 2]:
            stop += 1
        for index in range(first, stop):
            t.prefetch_listed(text.facts, text.records, capitals, index)
            at, own = capitals[index], marks[capitals[index]]
            if own & m.TIME:
                continue
            left, right = before(marks, at), after(marks, at)
            if _is_name(own, left, right):
                marks[at] |= m.NAME
                alone = not (left | right) & m.CAPITALISED and not own & (m.WEAK | m.TITLE)
                if not own & m.STOP and (not own & m.ORDINARY or alone or left & (m.GIVEN | m.INITIAL)):
                    remember(table, story, key_at(text, at), int64(0))
                if marks[at - 1] & m.NAME and not own & m.WEAK and (own | left) & m.ORDINARY:
                    remember(table, story, extended(key_at(text, at - 1), key_at(text, at)), int64(0))
        for at in capitals[first:stop]:
            own = marks[at]
            if own & m.TIME:
                continue
            if not own & (m.NAME | m.STOP) and recall(table, story, key_at(text, at)) >= 0:
                marks[at] |= m.NAME
            right = marks[at + 1]
            if right & m.LINK and own & m.ORDINARY and marks[at + 2] & m.CAPITALISED:
                phrase = extended(extended(key_at(text, at), key_at(text, at + 1)), key_at(text, at + 2))
                if marks_of(lexicon, phrase) & m.PAIR:  # "Game of Thrones"
                    marks[at] |= m.NAME
                    marks[at + 1] |= m.PAIR
                    marks[at + 2] |= m.NAME
            elif right & m.CAPITALISED and not right & (m.BREAK | m.TIME) and not marks[at] & right & m.NAME:
                pair = extended(key_at(text, at), key_at(text, at + 1))
                if recall(table, story, pair) >= 0 or marks_of(lexicon, pair) & m.PAIR:
                    marks[at] |= m.NAME
                    marks[at + 1] |= m.NAME


@step
def _is_name(own: int, left: int, right: int) -> bool:
    if own & m.LOOKALIKE:
        return not own & m.CAPS_LINE
    if own & m.INITIAL and right & m.CAPITALISED and (right & m.GLUED or not own & m.STOP or left & m.NAME):
        return not (own & m.GLUED and left & m.APOSTROPHE)
    if own & m.INITIAL and right & m.APOSTROPHE and right & m.GLUED and left & m.NAME and left & m.GIVEN:
        return not own & m.GLUED  # "Carlo D'Angelo"
    if own & m.PLACE or (right & m.AMPERSAND and right & m.GLUED):
        return True
    if own & m.STOP:  # "Theresa May" and "Will Smith", but not "Will Merkel go?"
        if own & m.INITIAL:
            return own & m.GLUED != 0 and left & m.NAME != 0
        if own & m.WEAK:
            return False
        return bool((own & m.SURNAME and left & (m.GIVEN | m.TITLE)) or (own & m.GIVEN and right & m.CAPITALISED))
    if own & m.ALL_CAPITALS and not own & m.CAPS_LINE:
        return not own & m.ORDINARY or own & m.NAMED != 0  # capitals also stress a word
    if not own & m.WEAK or own & m.NAMED:
        return True
    if own & m.UNFAMILIAR and not (own & m.NOUN_CASE and left & m.ARTICLE):
        return True
    if own & m.GIVEN and right & m.CAPITALISED and not right & m.STOP:
        stands_alone = right & (m.ORDINARY | m.KNOWN_PERSON | m.KNOWN_ORGANISATION | m.PLACE | m.NOT_NAME | m.GIVEN)
        trusted = right & (m.SURNAME | m.INITIAL) and not right & m.WEAK
        if not own & m.ORDINARY or trusted or (not stands_alone and not left & m.ARTICLE):
            return True
    if left & m.NAME and left & (m.GIVEN | m.INITIAL) and not left & (m.KNOWN_PERSON | m.INFLECTED):
        return bool(own & m.SURNAME or not own & m.ORDINARY or (own & m.NOUN_CASE and not left & m.ORDINARY))
    if left & m.TITLE and (not own & m.ORDINARY or (own & m.SURNAME and left & m.ABBREVIATED)):
        return True
    if own & (m.ORGANISATION_WORD | m.LEGAL_FORM) and left & m.NAME and not left & m.KNOWN_PERSON:
        return not own & m.NOUN_CASE or own & m.LEGAL_FORM != 0 or left & m.PLACE != 0
    if own & m.ORGANISATION_WORD and not own & m.TITLE:
        return bool(own & m.BODY or (right & m.LINK and own & m.BREAK) or (own & m.NOUN_CASE and right & m.PLACE))
    return bool(right & (m.LEGAL_FORM | m.CAPITALISED) == m.LEGAL_FORM | m.CAPITALISED and not right & m.ORDINARY)
