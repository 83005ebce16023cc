"""The bits that describe a token to the name tagger. A token's marks are those of its word and of its context."""

import numpy as np

FACTS = np.dtype([("key", "u8"), ("marks", "i8"), ("initial", "u8")], align=True)
"""`key` is that of the word's uninflected form, and `initial` the code point of its first letter."""

# From the lexicons, which keep one byte an entry.
ORDINARY = 1 << 0  # a dictionary word: "storm", "apple"
NAMED = 1 << 1  # more often a name than not: "Merkel", "Apple"
GIVEN = 1 << 2
SURNAME = 1 << 3
KNOWN_PERSON = 1 << 4
KNOWN_ORGANISATION = 1 << 5
KNOWN_OTHER = 1 << 6
PAIR = 1 << 7  # of two words that stand together in a name: "General Motors"

# From the lists of names.toml, which docs/languages.md explains.
TITLE = 1 << 8
RANK = 1 << 9
PARTICLE = 1 << 10
LINK = 1 << 11
AND = 1 << 12
ARTICLE = 1 << 13
LOCATIVE = 1 << 14
PREPOSITION = 1 << 15
ORGANISATION_WORD = 1 << 16
ORGANISATION_NOUN = 1 << 17
ORGANISATION_CUE = 1 << 18
PERSON_CUE = 1 << 19
PLACE_NOUN = 1 << 20
OTHER_FIRST = 1 << 21
OTHER_LAST = 1 << 22
LEGAL_FORM = 1 << 23
GENERATION = 1 << 24
NOT_NAME = 1 << 25
BODY = 1 << 26
LISTED = 1 << 27
LOOKALIKE = 1 << 28
PARTY = 1 << 60
FAMILY_FIRST = 1 << 61

# From the spelling.
CAPITALISED = 1 << 29
LOWER_CASE = 1 << 30
ALL_CAPITALS = 1 << 31
INITIAL = 1 << 32
DIGITS = 1 << 33
STOP = 1 << 34
ABBREVIATED = 1 << 35
INFLECTED = 1 << 36
UNFAMILIAR = 1 << 37  # missing from the lexicon, and too short to be a new compound
NOUN_CASE = 1 << 38  # in a language that capitalises every noun
LOWER_CASE_HEAD = 1 << 39  # ends an organisation's name without a capital: "Turun yliopisto"
DOT = 1 << 40
HYPHEN = 1 << 41
APOSTROPHE = 1 << 42
AMPERSAND = 1 << 43
COMMA = 1 << 44
QUOTE = 1 << 45
OPENER = 1 << 46  # what follows it may be capitalised like a sentence
CASE_MARK = 1 << 47  # joins a case ending: "EU:n"
SYLLABLE = 1 << 48  # of at most four letters
PLURAL = 1 << 49
STRICT_CASE = 1 << 50  # in a language that capitalises only true names

# From the context.
GLUED = 1 << 51
BREAK = 1 << 52  # no name runs on into this token
WEAK = 1 << 53  # its capital proves nothing
CAPS_LINE = 1 << 54  # in a sentence with no small letters
TIME = 1 << 55
PLACE = 1 << 56
OPENS_PLACE = 1 << 57
DEMONYM = 1 << 58
NAME = 1 << 59

WORD = CAPITALISED | LOWER_CASE
