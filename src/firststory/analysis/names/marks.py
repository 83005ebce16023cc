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

# From the lists of names.toml, which docs/analysis.md explains.
TITLE = 1 << 8
RANK = 1 << 9
PARTICLE = 1 << 10
LINK = 1 << 11
AND = 1 << 12
ARTICLE = 1 << 13
LOCATIVE = 1 << 14
ORGANISATION_WORD = 1 << 15
ORGANISATION_CUE = 1 << 16
PERSON_CUE = 1 << 17
OTHER_FIRST = 1 << 18
OTHER_LAST = 1 << 19
LEGAL_FORM = 1 << 20
GENERATION = 1 << 21
NOT_NAME = 1 << 22
BODY = 1 << 23
LOOKALIKE = 1 << 24

# From the spelling.
CAPITALISED = 1 << 25
LOWER_CASE = 1 << 26
ALL_CAPITALS = 1 << 27
INITIAL = 1 << 28
DIGITS = 1 << 29
STOP = 1 << 30
ABBREVIATED = 1 << 31
INFLECTED = 1 << 32
UNFAMILIAR = 1 << 33  # missing from the lexicon, and too short to be a new compound
NOUN_CASE = 1 << 34  # in a language that capitalises every noun
LOWER_CASE_HEAD = 1 << 35  # ends an organisation's name without a capital: "Turun yliopisto"
DOT = 1 << 36
HYPHEN = 1 << 37
APOSTROPHE = 1 << 38
AMPERSAND = 1 << 39
COMMA = 1 << 40
QUOTE = 1 << 41
OPENER = 1 << 42  # what follows it may be capitalised like a sentence
CASE_MARK = 1 << 43  # joins a case ending: "EU:n"
SYLLABLE = 1 << 53
PLURAL = 1 << 54
SPARING = 1 << 55  # in a language that capitalises only true names

# From the context.
GLUED = 1 << 44
BREAK = 1 << 45  # no name runs on into this token
WEAK = 1 << 46  # its capital proves nothing
SHOUTED = 1 << 47  # in a sentence with no small letters
TIME = 1 << 48
PLACE = 1 << 49
OPENS_PLACE = 1 << 50
DEMONYM = 1 << 51
NAME = 1 << 52

WORD = CAPITALISED | LOWER_CASE
