"""What each new word means to the name tagger."""

import re
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np

from firststory.analysis import tokens as t
from firststory.analysis.characters import fold, unaccent
from firststory.analysis.language import FOLDER, Language
from firststory.analysis.names import lexicon
from firststory.analysis.names import marks as m
from firststory.analysis.names.lexicon import Lexicon
from firststory.analysis.words import Words
from firststory.kernels.compiler import Array
from firststory.kernels.keys import code_points, keys_of

LISTS = {
    "titles": m.TITLE,
    "ranks": m.RANK,
    "particles": m.PARTICLE,
    "links": m.LINK,
    "and": m.AND,
    "articles": m.ARTICLE,
    "locatives": m.LOCATIVE,
    "prepositions": m.PREPOSITION,
    "organisation_words": m.ORGANISATION_WORD,
    "organisation_nouns": m.ORGANISATION_NOUN,
    "organisation_cues": m.ORGANISATION_CUE,
    "person_cues": m.PERSON_CUE,
    "place_nouns": m.PLACE_NOUN,
    "other_first": m.OTHER_FIRST,
    "other_last": m.OTHER_LAST,
    "legal_forms": m.LEGAL_FORM,
    "generations": m.GENERATION,
    "not_names": m.NOT_NAME,
    "bodies": m.BODY | m.ORGANISATION_WORD,
    "organisations": m.KNOWN_ORGANISATION | m.LISTED,
    "others": m.KNOWN_OTHER,
    "lookalikes": m.LOOKALIKE,
    "parties": m.PARTY,
    "family_names_first": m.FAMILY_FIRST,
    "surnames": m.SURNAME,
}
# Foreign news uses English names too, so these English lists apply in every language.
_UNIVERSAL = (
    *("particles", "legal_forms", "generations", "family_names_first"),
    *("organisation_words", "organisations", "others"),
)
_ENDINGS = {"surname_endings": m.SURNAME, "plural_endings": m.PLURAL}
_PUNCTUATION = (
    dict.fromkeys(":(–|•[", m.OPENER)
    | {".": m.DOT, "-": m.HYPHEN | m.OPENER, "'": m.APOSTROPHE | m.QUOTE | m.OPENER, '"': m.QUOTE | m.OPENER}
    | {"&": m.AMPERSAND, ",": m.COMMA}
    | dict.fromkeys("¿¡*>", m.OPENER)
)
_SHAPES = np.zeros(8, np.int64)
_SHAPES[[t.NUMBER, t.LOWER, t.CAPITAL, t.MIXED]] = m.DIGITS, m.LOWER_CASE, m.CAPITALISED, m.CAPITALISED
_SHAPES[t.UPPER] = m.CAPITALISED | m.ALL_CAPITALS
_ANY_NAME = m.NAMED | m.GIVEN | m.SURNAME | m.KNOWN_ORGANISATION
_KINDS = m.KNOWN_PERSON | m.KNOWN_ORGANISATION | m.KNOWN_OTHER
_EVERYDAY_SHARE = 0.01
"""Without a lexicon, a word in this share of ordinary stories is taken for an ordinary word."""


@cache
def _english() -> dict[str, Any]:
    return Language("en").data("names")


class Vocabulary:
    def __init__(self, words: Words, shared: Lexicon | None = None, own: Lexicon | None = None) -> None:
        """The lexicons are the shipped ones, unless they are being rebuilt."""
        self._words, language = words, words.language
        rules = language.data("names")
        self.shared = shared or lexicon.load(lexicon.SHARED)
        self._own = own or (lexicon.load(FOLDER / language.code / "lexicon.npz") if rules.get("lexicon") else None)
        self._longest_unfamiliar = rules.get("longest_unfamiliar", 0)
        self._nouns_are_capitalised = rules.get("nouns_are_capitalised", False)
        self._heads_are_lower_case = rules.get("heads_are_lower_case", False)
        self._case_endings: dict[str, list[str]] = rules.get("case_endings", {})
        self._endings = {marks: tuple(rules[name].split()) for name, marks in _ENDINGS.items() if name in rules}
        self._listed = dict(_PUNCTUATION)
        if mark := rules.get("case_mark"):
            self._listed[mark] = self._listed.get(mark, 0) | m.CASE_MARK
        self._tails: dict[str, int] = {}
        for name, marks in LISTS.items():
            self._list(rules.get(name, "") + " " + (_english()[name] if name in _UNIVERSAL else ""), marks)
        # Words are matched backwards, so that the search starts only at their ends.
        endings = "|".join(re.escape(ending[::-1]) for ending in rules.get("tail_endings", "").split())
        tails = "|".join(map(re.escape, sorted(self._tails, key=len, reverse=True)))
        self._tail = re.compile(f"\n(?:(?:|{endings})({tails}))?")

    def _list(self, entries: str, marks: int) -> None:
        """An entry is a word, or `-tail` for every word and compound that ends so."""
        for entry in fold(entries).split():
            listed, key = (self._tails, entry[:0:-1]) if entry.startswith("-") else (self._listed, entry)
            listed[key] = listed.get(key, 0) | marks

    def describe(self, new: slice, out: Array) -> None:
        rows, folded = self._words.rows[new], self._words.folded[new]
        marks = _SHAPES[rows["shape"]] | rows["stop"] * m.STOP | (rows["flags"] & t.ABBREVIATION > 0) * m.ABBREVIATED
        marks |= ((rows["length"] <= 4) & (marks & m.WORD > 0)) * m.SYLLABLE
        marks |= self._from_lists(folded)
        out["key"] = rows["key"]
        if self._heads_are_lower_case:
            heads = (marks & m.LOWER_CASE > 0) & (marks & m.ORGANISATION_WORD > 0)
            marks |= heads * m.LOWER_CASE_HEAD | m.STRICT_CASE
        out["marks"] = marks
        capitalised = np.flatnonzero(marks & (m.CAPITALISED | m.BODY))
        if len(capitalised):
            out[capitalised] = self._add_lexicon_marks(
                out[capitalised], rows[capitalised], [folded[at] for at in capitalised]
            )

    def _from_lists(self, folded: list[str]) -> Array:
        marks = np.fromiter(map(self._listed.get, folded, repeat(0)), np.int64, len(folded))
        if self._tails:
            tails = self._tail.findall("\n".join([*folded, ""])[::-1])[::-1]
            marks |= np.fromiter(map(self._tails.get, tails, repeat(0)), np.int64, len(folded))
        return marks

    def _add_lexicon_marks(self, facts: Array, rows: Array, folded: list[str]) -> Array:
        """Add what the lexicons know of words that may be names."""
        marks = facts["marks"]
        upper = rows["shape"] == t.UPPER
        everyday = (rows["background"] > _EVERYDAY_SHARE) & ~upper
        own = self._own.look_up(rows["key"]) if self._own else everyday * m.ORDINARY
        own |= (marks & (m.STOP | m.TITLE) > 0) * m.ORDINARY
        bases = folded
        if self._case_endings:
            facts["key"], bases = self._uninflected(folded)
            marks |= (facts["key"] != rows["key"]) * m.INFLECTED
            marks |= np.array([self._listed.get(base, 0) for base in bases]) & (_KINDS | m.LISTED | m.NOT_NAME)
            own |= self._own.look_up(facts["key"]) & ~m.ORDINARY if self._own else 0
        shared = self.shared.look_up(facts["key"]) | (marks & m.KNOWN_ORGANISATION > 0) * m.NAMED
        shared[marks & (m.KNOWN_ORGANISATION | m.KNOWN_OTHER) > 0] &= ~_KINDS  # the lists overrule what was counted
        if not self._own:
            own |= (shared & (m.KNOWN_PERSON | m.KNOWN_ORGANISATION) > 0) * (marks & m.STOP == 0) * m.NAMED
        marks |= own | np.where(own & m.ORDINARY, shared & ~m.NAMED, shared)
        for ending_marks, endings in self._endings.items():
            marks |= np.fromiter(map(str.endswith, bases, repeat(endings)), bool, len(bases)) * ending_marks
        # Products are spelled like "iPod" and "A350".
        product = (rows["shape"] == t.MIXED) | ~np.fromiter(map(str.isalpha, folded), bool, len(folded))
        marks |= product * m.KNOWN_OTHER
        marks[upper & (rows["length"] == 1)] ^= m.ALL_CAPITALS | m.INITIAL
        marks[~upper] &= ~m.LOOKALIKE
        lookalikes = marks & m.LOOKALIKE > 0
        marks[lookalikes] = m.CAPITALISED | m.ALL_CAPITALS | m.LOOKALIKE | m.KNOWN_ORGANISATION
        marks |= ((marks & m.ORDINARY == 0) & (rows["length"] <= self._longest_unfamiliar)) * m.UNFAMILIAR
        marks |= (self._nouns_are_capitalised & (rows["shape"] == t.CAPITAL)) * m.NOUN_CASE
        facts["initial"] = code_points("".join([unaccent(word[:1])[:1] or " " for word in folded]))
        return facts

    def _uninflected(self, folded: list[str]) -> tuple[Array, list[str]]:
        """The key and spelling of each word's base form: one that is a known name, or else the likeliest."""
        choices = [self._base_forms(word) for word in folded]
        forms = [form for forms in choices for form in forms]
        form_keys = keys_of(unaccent("\n".join(forms)).split("\n"))
        known = self.shared.look_up(form_keys) | (self._own.look_up(form_keys) if self._own else 0)
        listed = np.fromiter(map(self._listed.get, forms, repeat(0)), np.int64, len(forms))
        merits = (2 * (listed & m.LISTED > 0) + (known & _ANY_NAME > 0)).tolist()
        chosen, first = [], 0
        for options in choices:
            best = max(range(first, first + len(options)), key=merits.__getitem__)
            chosen.append(best if merits[best] else first + (len(options) > 1))
            first += len(options)
        return form_keys[chosen], [forms[at] for at in chosen]

    def _base_forms(self, word: str) -> list[str]:
        forms = [word]
        for cut in range(max(len(word) - 7, 2), len(word)):
            forms += [word[:cut] + ending for ending in self._case_endings.get(word[cut:], ())]
        return forms
