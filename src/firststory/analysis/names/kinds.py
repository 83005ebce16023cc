"""The kernel that gives each name its keys, and says what it names."""

import numpy as np

from firststory.analysis.names import marks as m
from firststory.analysis.names.capitals import Text, after, before
from firststory.analysis.names.lexicon import Lexicon, extended, marks_of
from firststory.analysis.tokens import ORGANISATION, OTHER_NAME, PERSON, prefetch_listed
from firststory.kernels.compiler import Array, kernel, step
from firststory.kernels.keys import SEED, mix

CANDIDATE = np.dtype(
    [
        ("first", "i4"),
        ("stop", "i4"),
        ("key", "u8"),
        ("head", "u8"),
        ("opening", "u8"),  # the key of its first word
        ("initials", "u8"),  # the key that its acronym would have
        ("full", "i4"),
        ("words", "i4"),
        ("kind", "u1"),
        ("sure", "?"),  # the kind rests on more than a guess
    ],
    align=True,
)
JUST_A_PLACE, NO_NAME = 3, 4
"""Kinds of candidate that are dropped, unless the story shows them to be short for a name."""


@kernel
def classify(text: Text, lexicon: Lexicon, found: Array) -> None:
    """A candidate that is already `sure` keeps its kind."""
    marks = text.marks
    for index in range(len(found)):
        prefetch_listed(text.facts, text.records, found["first"], index)
        name = found[index]
        key = initials = distinctive = ending = SEED
        words = places = some = head = tail = counted = 0
        every = -1
        for at in range(name["first"], name["stop"]):
            own, facts = marks[at], text.facts[text.records[at]["word"]]
            some |= own & (m.LEGAL_FORM | m.GENERATION | m.PAIR)
            if words and (own & (m.LEGAL_FORM | m.GENERATION) or marks[at - 1] & m.CASE_MARK):
                continue
            if own & m.PARTICLE and marks[at + 1] & m.HYPHEN and at + 2 < name["stop"]:
                continue  # "al-Assad" is also written "Assad"
            joined = words and own & m.GLUED and at <= counted + 2
            appended = joined and own & (m.SYLLABLE | m.DIGITS) and not own & m.STOP  # "Ki-moon", "F-16"
            if own & (m.CAPITALISED | m.LOWER_CASE_HEAD) or appended:
                if not words:
                    name["opening"], head = facts["key"], own
                if distinctive == SEED and not own & (m.PLACE | m.INITIAL | m.NOT_NAME | m.ORGANISATION_WORD):
                    distinctive = facts["key"] if own & m.NAMED or not own & m.ORDINARY else SEED
                ending = extended(ending, facts["key"]) if joined else facts["key"]
                key, initials = extended(key, facts["key"]), mix(initials, facts["initial"])
                words, places = words + 1, places + (own & m.OPENS_PLACE != 0)
                some, every, tail, counted = some | own, every & own, own, at
            elif name["sure"] and not (own & m.STOP and words):  # another tagger's name may have no capitals
                key, ending, words = extended(key, facts["key"]), facts["key"], words + 1
        if every & m.INITIAL and words > 1 and head:
            key, ending, words, head = initials, initials, 1, m.ALL_CAPITALS | (head & m.PLACE)
            tail = head
        if not name["sure"]:
            known = head if words == 1 and not every & m.INITIAL else marks_of(lexicon, key)
            left, right = before(marks, name["first"]), after(marks, name["stop"] - 1)
            if every & m.PLACE and not (places > 1 and head & m.GIVEN and not some & m.LEGAL_FORM):
                kind, sure = _kind_of_place(words, some, left, right)
            elif head & m.PARTY and marks[name["first"] + 1] & m.HYPHEN and left & (m.COMMA | m.OPENER) and words > 1:
                kind, sure = NO_NAME if right & m.COMMA or tail & m.ABBREVIATED else OTHER_NAME, False  # "R-Maine"
            elif words == 2 and marks[name["first"] + 1] & m.HYPHEN and _is_article(marks[name["first"] + 2]):
                kind, sure = OTHER_NAME, True  # "Mar-a-Lago"
            elif words == 1 and _is_unlisted_place(marks, name["first"], right):
                kind, sure = OTHER_NAME, True
            elif words == 1 and not some & m.LEGAL_FORM:
                kind, sure = _kind_of_word(head | known, left, right)
            else:
                kind, sure = _kind_of_phrase(words, head, tail, some, every, known, left, right)
            name["kind"], name["sure"] = kind, sure
        name["key"], name["initials"], name["words"], name["full"] = key, initials, words, index
        if name["kind"] == PERSON:
            name["head"] = ending
            if words > 2 and ending != key:  # middle names come and go
                name["key"] = extended(name["opening"], ending)
        else:
            name["head"] = distinctive if distinctive == name["opening"] and name["kind"] == ORGANISATION else key


@step
def _is_article(own: int) -> bool:
    return own & (m.ARTICLE | m.LOWER_CASE | m.PARTICLE) == m.ARTICLE | m.LOWER_CASE


@step
def _kind_of_place(words: int, some: int, left: int, right: int) -> tuple[int, bool]:
    if some & m.LEGAL_FORM and not some & m.ABBREVIATED:
        return ORGANISATION, True
    if words == 2 and left & m.TITLE and some & m.GIVEN and some & m.SURNAME and not some & m.INFLECTED:
        return PERSON, True  # towns are named after people
    if words == 1 and not some & m.DEMONYM and not left & m.LOCATIVE:
        if left & m.TITLE and some & (m.SURNAME | m.GIVEN) and (left & m.CAPITALISED or not some & m.INFLECTED):
            return PERSON, True
        if some & m.ALL_CAPITALS:
            return (ORGANISATION, True) if some & m.LISTED else (JUST_A_PLACE, False)  # the EU is both
        if some & (m.KNOWN_PERSON | m.LISTED) and not right & m.OPENER:
            return PERSON if some & m.KNOWN_PERSON else ORGANISATION, False
    return JUST_A_PLACE, False


@step
def _is_unlisted_place(marks: Array, at: int, right: int) -> bool:
    """As in "the port of Leixões" and "Kabkan district"."""
    if marks[at] & (m.ORDINARY | m.NOT_NAME | m.KNOWN_PERSON | m.KNOWN_ORGANISATION | m.ALL_CAPITALS):
        return False
    return bool(right & m.PLACE_NOUN or (marks[at - 1] & m.LINK and marks[at - 2] & m.PLACE_NOUN))


@step
def _kind_of_word(own: int, left: int, right: int) -> tuple[int, bool]:
    if own & (m.INITIAL | m.NOT_NAME | m.LEGAL_FORM | m.GENERATION):
        return NO_NAME, False
    if own & m.BODY or own & (m.ORGANISATION_WORD | m.ORDINARY) == m.ORGANISATION_WORD:
        return ORGANISATION, True
    if left & m.TITLE and left & m.ABBREVIATED and own & m.SURNAME:
        return PERSON, True
    if (
        left & m.TITLE
        and not own & (m.ALL_CAPITALS | m.KNOWN_ORGANISATION)
        and own & (m.SURNAME | m.GIVEN | m.ORDINARY) != m.ORDINARY
    ):
        return PERSON, True
    if own & m.ORDINARY and not own & (m.NAMED | m.KNOWN_ORGANISATION):
        if own & (m.WEAK | m.TITLE | m.RANK | m.ALL_CAPITALS | m.ABBREVIATED) or (left | right) & m.CAPITALISED:
            return NO_NAME, False
        if left & m.ARTICLE or right & m.HYPHEN:
            return ORGANISATION if own & m.ORGANISATION_WORD else NO_NAME, False
        cued = left & m.ORGANISATION_NOUN or right & (m.PERSON_CUE | m.ORGANISATION_CUE)
        if not own & (m.STRICT_CASE | m.ORGANISATION_WORD) and not cued:
            return OTHER_NAME, False
    if (right & m.ORGANISATION_CUE or left & m.ORGANISATION_NOUN) and not own & (m.KNOWN_PERSON | m.SURNAME):
        return ORGANISATION, True
    if own & m.KNOWN_ORGANISATION:
        return ORGANISATION, False
    if own & m.KNOWN_OTHER or (own & m.OTHER_LAST and left & m.ARTICLE):
        return OTHER_NAME, False
    if own & m.ALL_CAPITALS and not own & (m.CAPS_LINE | m.KNOWN_PERSON):
        return ORGANISATION, False
    if own & m.KNOWN_PERSON or right & m.PERSON_CUE or (left & m.PERSON_CUE and not own & m.NAMED):
        return PERSON, False
    if left & m.LOCATIVE or left & right & m.QUOTE or right & m.DIGITS:
        return OTHER_NAME, not own & (m.GIVEN | m.SURNAME)
    if own & (m.GIVEN | m.SURNAME) and not left & m.ARTICLE:
        return PERSON, False
    unplaced = (own & m.WEAK or left & m.PREPOSITION) and not own & m.NAMED  # it may as well be a village
    modifies = left & m.ARTICLE and right & (m.LOWER_CASE | m.STOP) == m.LOWER_CASE
    return OTHER_NAME if unplaced or modifies else ORGANISATION, False


@step
def _kind_of_phrase(
    words: int, head: int, tail: int, some: int, every: int, known: int, left: int, right: int
) -> tuple[int, bool]:
    """`head` and `tail` are the marks of the first and last word; `some` and `every`, of any and of all words."""
    if some & m.LEGAL_FORM:
        return ORGANISATION, True
    if words == 2 and head & m.INITIAL and tail & m.GLUED and tail & (m.PLACE | m.ABBREVIATED | m.ALL_CAPITALS):
        return NO_NAME, False  # a party and a state: "R-Ohio"
    if tail & m.DIGITS:
        return OTHER_NAME, True
    opens_with_place = head & m.DEMONYM or (head & m.PLACE and head & (m.INITIAL | m.INFLECTED))
    personal = head & (m.GIVEN | m.INITIAL) and words <= 4 and not opens_with_place
    surely_personal = personal and words == 2 and tail & m.SURNAME and not head & m.PLACE and not left & m.ARTICLE
    if tail & m.ORGANISATION_WORD and tail & m.PLURAL:  # "Dallas Cowboys"
        return ORGANISATION, True
    if not surely_personal:
        if tail & m.OTHER_LAST or (head & m.OTHER_FIRST and not tail & m.ORGANISATION_WORD):
            return OTHER_NAME, True
        if some & m.ORGANISATION_WORD or (left & m.ORGANISATION_NOUN and not tail & m.SURNAME):
            return ORGANISATION, True
    if known & m.KNOWN_ORGANISATION:
        return ORGANISATION, False
    if (
        some & m.PLACE
        and not tail & m.LOWER_CASE
        and (opens_with_place or not _outweighs_place(head, tail, some, left))
    ):
        local = tail & m.PLACE or head & m.INFLECTED or every & (m.ORDINARY | m.PLACE)  # "Espoon Suvelassa"
        return OTHER_NAME if local else ORGANISATION, False
    if left & m.TITLE and (personal or not tail & m.ORDINARY) and not some & m.NOT_NAME:
        return PERSON, True
    if tail & m.LOWER_CASE:
        return PERSON, True  # "Ban Ki-moon"
    if known & m.KNOWN_OTHER or some & m.PAIR:
        return OTHER_NAME, False
    if personal and not (left & m.ARTICLE and tail & m.ORDINARY and not tail & m.SURNAME):
        return PERSON, not left & m.ARTICLE and not head & m.PLACE and bool(tail & m.SURNAME or not tail & m.ORDINARY)
    if right & m.TITLE and right & m.CAPITALISED and every & m.ORDINARY and not some & m.NAMED:
        return NO_NAME, False
    if right & m.ORGANISATION_CUE and not left & m.LOCATIVE:
        return ORGANISATION, True
    if left & right & m.QUOTE or (left & m.LOCATIVE and not right & m.APOSTROPHE):
        return OTHER_NAME, True
    plain = some & (m.ALL_CAPITALS | m.CAPS_LINE) != m.ALL_CAPITALS and not some & (m.DEMONYM | m.NOT_NAME)
    if head & m.PLACE and not head & m.DEMONYM and tail & m.PLURAL and not tail & m.PLACE:
        return ORGANISATION, True  # "Minnesota Vikings"
    if plain and words <= 4 and not left & m.ARTICLE and not head & m.KNOWN_ORGANISATION:
        if known & m.KNOWN_PERSON or not some & m.ORDINARY or (tail & m.SURNAME and not head & m.ORDINARY):
            return PERSON, False
        if words == 2 and head & m.NAMED and tail & m.SURNAME and not tail & m.ORDINARY:  # "Cilia Flores"
            return PERSON, False
        if (left | right) & m.PERSON_CUE and not every & m.ORDINARY:
            return PERSON, False
    unnamed = every & (m.ORDINARY | m.PLACE) or some & m.NOT_NAME or head & m.KNOWN_ORGANISATION
    return OTHER_NAME if unnamed else ORGANISATION, False


@step
def _outweighs_place(head: int, tail: int, some: int, left: int) -> bool:
    """Whether a phrase with a place in it may be a person: "Paris Hilton", but not "North Georgia" or "Iowa House"."""
    if some & (m.OTHER_LAST | m.ALL_CAPITALS) and not tail & m.SURNAME:
        return False
    if left & m.TITLE:
        return True
    opens_well = head & (m.GIVEN | m.INITIAL) and (head & (m.NAMED | m.INITIAL) or not head & m.ORDINARY)
    return bool((opens_well or not some & m.ORDINARY) and (tail & m.SURNAME or not tail & (m.ORDINARY | m.PLACE)))
