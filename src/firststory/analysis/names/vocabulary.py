"""What each new word means to the name tagger."""

from itertools import repeat

import numpy as np

from firststory.analysis import tokens as t
from firststory.analysis.characters import fold, unaccent
from firststory.analysis.language import FOLDER, Language
from firststory.analysis.names import lexicon
from firststory.analysis.names import marks as m
from firststory.analysis.names.lexicon import Lexicon
from firststory.analysis.words import Words
from firststory.kernels import Array
from firststory.keys import code_points, keys_of

LISTS = {
    "titles": m.TITLE,
    "ranks": m.RANK,
    "particles": m.PARTICLE,
    "links": m.LINK,
    "and": m.AND,
    "articles": m.ARTICLE,
    "locatives": m.LOCATIVE,
    "organisation_words": m.ORGANISATION_WORD,
    "organisation_cues": m.ORGANISATION_CUE,
    "person_cues": m.PERSON_CUE,
    "other_first": m.OTHER_FIRST,
    "other_last": m.OTHER_LAST,
    "legal_forms": m.LEGAL_FORM,
    "generations": m.GENERATION,
    "not_names": m.NOT_NAME,
    "bodies": m.BODY | m.ORGANISATION_WORD,
    "organisations": m.KNOWN_ORGANISATION,
    "others": m.KNOWN_OTHER,
    "lookalikes": m.LOOKALIKE,
}
# Names travel, so these English lists hold in every language.
_UNIVERSAL = ("particles", "legal_forms", "generations", "organisation_words", "organisations", "others")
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
_ANY_FRONT = "abab"
_EVERYDAY_SHARE = 0.01
"""Without a lexicon, a word in this share of ordinary stories is taken for an ordinary word."""


class Vocabulary:
    def __init__(self, words: Words, shared: Lexicon | None = None, own: Lexicon | None = None) -> None:
        """The lexicons are the shipped ones, unless they are being rebuilt."""
        self._words, language = words, words.language
        rules, english = language.data("names"), Language("en").data("names")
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
        self._stems: dict[str, int] = {}
        self._tails: dict[int, tuple[str, ...]] = {}
        for name, marks in LISTS.items():
            self._list(rules.get(name, "") + " " + (english[name] if name in _UNIVERSAL else ""), marks)

    def _list(self, entries: str, marks: int) -> None:
        """An entry is a word, `word~` for all its forms, or `-word` for all forms of compounds that end in it."""
        listed = fold(entries).split()
        for word in listed:
            self._listed[word.strip("-~")] = self._listed.get(word.strip("-~"), 0) | marks
        stems = self._stemmed([word[:-1] for word in listed if word.endswith("~")])
        self._stems |= {stem: self._stems.get(stem, 0) | marks for stem in stems}
        if tails := [word[1:] for word in listed if word.startswith("-")]:
            # A stemmer cuts more from a word that ends a compound than from the word alone.
            compounds = self._stemmed([_ANY_FRONT + tail for tail in tails])
            self._tails[marks] = tuple({*self._stemmed(tails), *(stem.removeprefix(_ANY_FRONT) for stem in compounds)})

    def _stemmed(self, folded: list[str]) -> list[str]:
        return self._words.language.stem(folded, list(map(unaccent, folded))) if folded else []

    def describe(self, new: slice, out: Array) -> None:
        rows, folded = self._words.rows[new], self._words.folded[new]
        marks = _SHAPES[rows["shape"]] | rows["stop"] * m.STOP | (rows["flags"] & t.ABBREVIATION > 0) * m.ABBREVIATED
        marks |= ((rows["length"] <= 4) & (marks & m.WORD > 0)) * m.SYLLABLE
        marks |= self._from_lists(folded, self._words.stems[new])
        out["key"] = rows["key"]
        if self._heads_are_lower_case:
            heads = (marks & m.LOWER_CASE > 0) & (marks & m.ORGANISATION_WORD > 0)
            marks |= heads * m.LOWER_CASE_HEAD | m.SPARING
        out["marks"] = marks
        capitalised = np.flatnonzero(marks & (m.CAPITALISED | m.BODY))
        if len(capitalised):
            out[capitalised] = self._study(out[capitalised], rows[capitalised], [folded[at] for at in capitalised])

    def _from_lists(self, folded: list[str], stems: list[str]) -> Array:
        marks = np.fromiter(map(self._listed.get, folded, repeat(0)), np.int64, len(folded))
        if self._stems:
            marks |= np.fromiter(map(self._stems.get, stems, repeat(0)), np.int64, len(stems))
        for listed, tails in self._tails.items():
            marks |= np.fromiter(map(str.endswith, stems, repeat(tails)), bool, len(stems)) * listed
        return marks

    def _study(self, facts: Array, rows: Array, folded: list[str]) -> Array:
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
            marks |= np.array([self._listed.get(base, 0) for base in bases]) & (m.KNOWN_ORGANISATION | m.NOT_NAME)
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
        """Of each word and what is left without a case ending, the first that is a known name, else the likeliest."""
        choices = [self._base_forms(word) for word in folded]
        forms = [form for forms in choices for form in forms]
        form_keys = keys_of(unaccent("\n".join(forms)).split("\n"))
        known = self.shared.look_up(form_keys) | (self._own.look_up(form_keys) if self._own else 0)
        is_name, chosen, first = (known & _ANY_NAME > 0).tolist(), [], 0
        for options in choices:
            likeliest = first + min(1, len(options) - 1)
            named = (at for at in range(first, first + len(options)) if is_name[at] or forms[at] in self._listed)
            chosen.append(next(named, likeliest))
            first += len(options)
        return form_keys[chosen], [forms[at] for at in chosen]

    def _base_forms(self, word: str) -> list[str]:
        forms = [word]
        for cut in range(max(len(word) - 7, 2), len(word)):
            forms += [word[:cut] + ending for ending in self._case_endings.get(word[cut:], ())]
        return forms
