"""The kernel that joins the words of a name, and leaves titles out."""

from firststory.analysis.names import marks as m
from firststory.analysis.names.capitals import after, before
from firststory.kernels.compiler import Array, kernel, step

LONGEST_NAME = 16
"""In tokens."""
_HEADS = m.ORGANISATION_WORD | m.OTHER_LAST | m.LEGAL_FORM


@kernel
def find_extents(marks: Array, found: Array) -> int:
    """Fill in the first and stop token of each name, and return their number."""
    for at in range(len(marks)):
        if marks[at] & m.NAME and marks[at] & (m.TITLE | m.RANK) and _is_title(marks, at):
            marks[at] &= ~m.NAME
    count = at = 0
    while at < len(marks):
        own = marks[at]
        if not own & (m.NAME | m.BODY) or not own & (m.NAME | m.LOWER_CASE_HEAD):
            at += 1
            continue
        first, last, seen = at, at, own
        if marks[at - 1] & m.HYPHEN and own & m.GLUED and marks[at - 2] & m.PARTICLE and marks[at - 2] & m.LOWER_CASE:
            first = at - 2  # "al-Qaeda"
        while last - first < LONGEST_NAME and own & m.NAME:
            following = _next_word(marks, last, seen)
            if not following:
                break
            last = following
            seen |= marks[last]
        at = last + 1
        if marks[at] & m.DOT and marks[at] & m.GLUED and marks[last] & (m.INITIAL | m.ABBREVIATED):
            at += last > first and marks[last] & (m.GLUED | m.ABBREVIATED) != 0  # "U.N." and "Apple Inc."
        elif marks[at] & m.CASE_MARK and marks[at] & marks[at + 1] & m.GLUED and marks[at + 1] & m.LOWER_CASE:
            at += 2
        found[count]["first"], found[count]["stop"] = first, at
        count += 1
    return count


@step
def _is_title(marks: Array, at: int) -> bool:
    """True for "Prime Minister May" and "King Charles", but not for "Stephen King" or "General Motors"."""
    own, left, right = marks[at], before(marks, at), after(marks, at)
    if right & m.CAPITALISED and right & (m.TITLE | m.RANK):
        return True
    if not own & m.TITLE or own & m.PLACE:
        return False
    if right & m.APOSTROPHE and marks[at + 2] & m.LOWER_CASE and after(marks, at + 2) & m.ORGANISATION_WORD:
        return not marks[at + 3] & m.NAME  # "Sheriff's Office"
    if own & m.SURNAME and left & m.CAPITALISED and left & (m.GIVEN | m.INITIAL) and not left & m.PLACE:
        return False
    if right & m.NAME:
        return not right & _HEADS and bool(right & (m.GIVEN | m.SURNAME | m.INITIAL) or not right & m.ORDINARY)
    return not left & m.LINK and (not own & m.SURNAME or left & (m.ARTICLE | m.RANK | m.TITLE | m.PLACE) != 0)


@step
def _next_word(marks: Array, last: int, seen: int) -> int:
    """The token that continues a name which has reached `last`, or 0. `seen` has the marks of its words so far."""
    own, at = marks[last], last + 1
    if marks[at] & m.BREAK or own & m.LOWER_CASE_HEAD:
        return 0
    between, beyond = marks[at], marks[at + 1]
    if between & m.NAME:
        return 0 if _starts_new_name(marks, last, at, seen) else at
    if between & m.LOWER_CASE_HEAD:
        return at if own & m.INFLECTED else 0
    if beyond & m.BREAK:
        return 0
    if between & m.GLUED and beyond & m.GLUED:
        if between & m.HYPHEN and beyond & m.DIGITS and not own & m.PLACE and not beyond & m.TIME:
            return at + 1
        if between & m.HYPHEN and beyond & m.LOWER_CASE:  # "Ban Ki-moon", but not "Obama-era"
            if beyond & (m.ARTICLE | m.PARTICLE) and _opens_hyphenated_name(marks, at + 2):
                return at + 3  # "Mar-a-Lago"
            family = marks[last - 1]
            syllables = family & m.FAMILY_FIRST or (family & m.SURNAME and family & own & beyond & m.SYLLABLE)
            return at + 1 if (family & m.NAME and syllables) or beyond & m.LOWER_CASE_HEAD else 0
        if between & m.APOSTROPHE and beyond & m.STOP:  # "St Mary's Hospital", but not "Apple's Tim Cook"
            owned = marks[at + 2]
            owns = own & m.ORDINARY and not own & (m.NAMED | m.ORGANISATION_WORD) and not owned & m.BREAK
            return at + 2 if owns and owned & m.NAME and owned & m.ORDINARY and not owned & m.GIVEN else 0
        if between & (m.HYPHEN | m.APOSTROPHE | m.AMPERSAND | m.DOT) and beyond & m.CAPITALISED:
            apart = between & m.HYPHEN and own & (m.KNOWN_PERSON | m.PLACE) and not marks[last - 1] & m.NAME
            return (
                at + 1 if beyond & (m.NAME | m.INITIAL) and not (apart and beyond & (m.KNOWN_PERSON | m.PLACE)) else 0
            )
    if beyond & m.NAME:
        if between & m.DOT and between & m.GLUED and own & (m.INITIAL | m.ABBREVIATED):
            ends = (
                own & m.ABBREVIATED and own & m.PLACE and not beyond & (m.PLACE | _HEADS)
            )  # "... in Calif. Olson said"
            return 0 if ends or _starts_new_name(marks, last, at + 1, seen) else at + 1
        if between & m.AMPERSAND or (
            between & m.COMMA and beyond & (m.LEGAL_FORM | m.GENERATION) and beyond & m.ABBREVIATED
        ):
            return at + 1
        if between & m.AND:  # "Food and Drug Administration"
            plain = own & beyond & m.ORDINARY and not (own | beyond) & (m.PLACE | m.NAMED)
            plain = plain and not (
                own & _HEADS and (marks[last - 1] & m.NAME or (beyond & _HEADS and not after(marks, at + 1) & _HEADS))
            )
            return at + 1 if plain and (seen | after(marks, at + 1)) & _HEADS else 0
    return _past_small_words(marks, last, seen)


@step
def _opens_hyphenated_name(marks: Array, at: int) -> bool:
    return bool(marks[at] & m.HYPHEN and marks[at] & marks[at + 1] & m.GLUED and marks[at + 1] & m.CAPITALISED)


@step
def _past_small_words(marks: Array, last: int, seen: int) -> int:
    """As `_next_word`, for "Ursula von der Leyen", "Bashar al-Assad" and "Department of the Interior"."""
    own, small = marks[last], marks[last + 1]
    links = small & m.LINK and (small & m.PAIR or own & (m.ORGANISATION_WORD | m.OTHER_FIRST))
    if not links and (not small & m.PARTICLE or small & m.ARTICLE or (own & m.PLACE and not own & m.GIVEN)):
        return 0
    for at in range(last + 2, last + 5):
        following = marks[at]
        if following & m.NAME and not following & m.BREAK:
            if links or not small & m.STOP:
                return 0 if following & m.NOT_NAME and not after(marks, at) & m.NAME else at  # "Senate on Monday"
            # "de" and "von" are also prepositions.
            surname = following & m.SURNAME and not following & (m.PLACE | m.KNOWN_PERSON)
            return at if own & m.GIVEN or (seen & m.GIVEN and surname) else 0
        if following & m.BREAK or not following & (m.PARTICLE | m.ARTICLE | m.HYPHEN | m.APOSTROPHE):
            break
    return 0


@step
def _starts_new_name(marks: Array, last: int, at: int, seen: int) -> bool:
    """Whether two neighbouring words belong to different names, as in "Texas Democrat Beto O'Rourke"."""
    own, following = marks[last], marks[at]
    if following & m.PLACE and not following & m.OPENS_PLACE:
        return False
    if own & (m.LEGAL_FORM | m.GENERATION) and not following & _HEADS and marks[last - 1] & m.NAME:
        return True
    if seen & m.GIVEN and marks[last - 1] & m.NAME and not seen & m.ORGANISATION_WORD and not following & _HEADS:
        acronym = (
            following & (m.ALL_CAPITALS | m.CAPS_LINE | m.GENERATION) == m.ALL_CAPITALS and not own & m.ALL_CAPITALS
        )
        owner = following & m.INFLECTED and (following & m.PLACE or after(marks, at) & m.ORGANISATION_WORD)
        if acronym or owner:  # "Risto Rinne Turun yliopistosta"
            return True
    if own & m.PLACE and marks[last - 1] & m.LINK and marks[last - 2] & m.TITLE and not following & _HEADS:
        return True  # "President of Georgia Salome Zourabichvili"
    if own & m.TIME and own & m.NOT_NAME and following & (m.GIVEN | m.NAMED) and not following & _HEADS:
        return True  # "On Monday Jonah Hill", but "Saturday Night Live"
    rest = after(marks, at)
    if following & m.GIVEN and rest & m.NAME and not rest & _HEADS:
        if own & m.INITIAL:
            return bool(own & m.GLUED and own & m.PLACE)
        describes = m.ORDINARY | m.ALL_CAPITALS | m.PLACE | m.NOT_NAME | m.INFLECTED | m.KNOWN_ORGANISATION
        return bool(own & (m.DEMONYM | m.NOT_NAME) or (own & describes and not own & (m.GIVEN | m.OTHER_FIRST)))
    if own & m.KNOWN_PERSON and following & m.PLACE and not following & m.SURNAME and not rest & _HEADS:
        return True
    if own & (m.DEMONYM | m.NOT_NAME):
        return bool(following & (m.KNOWN_PERSON | m.KNOWN_ORGANISATION) and not following & m.ORDINARY)
    if following & m.NOT_NAME:
        return not rest & m.NAME or not rest & (_HEADS | m.ORDINARY) or rest & m.GIVEN != 0
    # In a language with cases, the last word of a name carries the ending: "Venäjän Putin", but "Turun Sanomat".
    return bool(own & m.INFLECTED and not seen & m.GIVEN and following & m.NAMED and not following & m.ORDINARY)
