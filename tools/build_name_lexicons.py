"""Rebuild the name tagger's word tables: `python tools/build_name_lexicons.py ../shared`.

Needs Faker (given names and surnames), simplemma (dictionary words) and wordfreq (which of those are worth keeping).
Letter case, and what a name usually names, are counted in unlabelled and training text. The tables hold hashes only.
"""

import importlib
import json
import lzma
import pkgutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import faker.providers.person
import numpy as np
import wordfreq
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from firststory.analysis import tokens as t
from firststory.analysis.characters import fold, unaccent
from firststory.analysis.language import FOLDER, Language
from firststory.analysis.names import lexicon
from firststory.analysis.names import marks as m
from firststory.analysis.names.lexicon import Lexicon
from firststory.analysis.names.tagger import NameTagger
from firststory.analysis.names.vocabulary import Vocabulary
from firststory.analysis.places import Gazetteer
from firststory.analysis.places.tagger import PlaceTagger
from firststory.analysis.times.tagger import TimeTagger
from firststory.analysis.words import Words
from firststory.kernels.compiler import Array
from firststory.kernels.keys import keys_of

CORPORA = {
    "en": [
        "other/articles",
        "other/rss-en",
        "other/lookalikes",
        "events/shootings-train",
        "events/topstories-train",
        "storylines/chronicle-train",
    ],
    "fi": ["events/finnish-train"],
}
DICTIONARY_SIZES = {"en": 120_000, "fi": 200_000, "de": 150_000, "es": 80_000, "fr": 80_000, "pt": 80_000}
ANY_DAY = 737_000
Marks = defaultdict[int, int]


def keys(words: Iterable[str]) -> list[int]:
    return list(keys_of([unaccent(fold(word)) for word in words]).tolist())


def listed_names() -> Marks:
    """The given names and surnames of all Faker's locales."""
    marks: Marks = defaultdict(int)
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = importlib.import_module(f"faker.providers.person.{locale.name}").Provider
        for attribute in dir(provider):
            names = getattr(provider, attribute)
            if isinstance(names, tuple | list | dict) and attribute.startswith(("first_", "last_")):
                for key in keys(
                    name for name in map(str, names) if name.isalpha() and name.istitle() and len(name) > 2
                ):
                    marks[key] |= m.GIVEN if attribute.startswith("first") else m.SURNAME
    return marks


def dictionary_words(code: str, names: Marks) -> Marks:
    lemmas = DefaultDictionaryFactory().get_dictionary(code)
    frequent = wordfreq.top_n_list(code, DICTIONARY_SIZES[code])
    ordinary = {word for word in frequent if lemmas.get(word, "").islower()}
    if Language(code).data("names").get("nouns_are_capitalised"):
        # A noun has forms beyond the -s that a name takes too, or else is at least no known name.
        nouns = {lemma for form, lemma in lemmas.items() if form.lower().rstrip("s'") != lemma.lower().rstrip("s")}
        capitalised = [word.title() for word in frequent if word.title() in lemmas]
        nouns |= {word for word, key in zip(capitalised, keys(capitalised), strict=True) if not names.get(key)}
        nouns -= set(importlib.import_module(f"faker.providers.person.{code}_{code.upper()}").Provider.first_names)
        ordinary |= {word for word in frequent if lemmas.get(word.title()) in nouns}
    return defaultdict(int, dict.fromkeys(keys(ordinary), m.ORDINARY))


def batches(shared: Path, words: Words) -> Iterator[t.Tokens]:
    for name in CORPORA[words.language.code]:
        with lzma.open(shared / "data" / f"{name}.jsonl.xz") as lines:
            fields = [row.get(field) or "" for row in map(json.loads, lines) for field in ("title", "text")]
        for first in range(0, len(fields), 2000):
            yield words.split_fields(fields[first : first + 2000])


class Counts:
    """How each word and phrase was used, as the tagger reads the corpus with the tables so far."""

    def __init__(self, words: Words, corpus: list[t.Tokens], shared: Marks, own: Marks) -> None:
        self.uses: defaultdict[str, Counter[int]] = defaultdict(Counter)
        tagger = NameTagger(words, Vocabulary(words, Lexicon.of(shared), Lexicon.of(own)))
        times, places = TimeTagger(words), PlaceTagger(words, Gazetteer.load())
        for tokens in corpus:
            published = np.full(len(tokens.bounds) // 2, ANY_DAY, np.int32)
            likely = places.resolve(tokens, places.find(tokens))
            text, found = tagger.candidates(tokens, times.tag(tokens, published), likely)
            self._count_case(text.marks, words.rows["key"][tokens.records["word"]])
            self._count_names(text.marks, text.facts["key"][tokens.records["word"]], found)

    def _add(self, use: str, keys: Array) -> None:
        distinct, counts = np.unique(keys, return_counts=True)
        self.uses[use].update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))

    def _count_case(self, marks: Array, keys: Array) -> None:
        capitalised = marks & m.CAPITALISED > 0
        informative = capitalised & (marks & m.WEAK == 0)
        self._add("lower", keys[(marks & (m.LOWER_CASE | m.GLUED)) == m.LOWER_CASE])
        self._add("capital", keys[informative])
        self._add("alone", keys[informative & ~np.roll(capitalised, 1) & ~np.roll(capitalised, -1)])
        paired = np.flatnonzero(informative[:-1] & informative[1:] & (marks[:-1] & marks[1:] & m.NAME > 0))
        with np.errstate(over="ignore"):
            pairs = lexicon.mix(lexicon.mix(lexicon.SEED, keys), np.roll(keys, -1))
        self._add("pair", pairs[paired[(marks[paired] | marks[paired + 1]) & m.ORDINARY > 0]])
        with np.errstate(over="ignore"):
            triples = lexicon.mix(lexicon.mix(lexicon.SEED, pairs), np.roll(keys, -2))
        linked = (np.roll(marks, -1) & m.LINK > 0) & (np.roll(marks, -2) & (m.STOP | m.PLACE | m.GIVEN) == 0)
        linked &= marks & (m.ORDINARY | m.TITLE | m.STOP | m.TIME | m.PLACE) == m.ORDINARY
        self._add("pair", triples[linked & informative & np.roll(informative, -2) & ~np.roll(capitalised, 1)])
        self._add("lower pair", triples[linked & ~np.roll(capitalised, -2)])
        self._add("lower pair", pairs[:-1][(marks[1:] & m.LOWER_CASE > 0) & (marks[:-1] & m.WORD > 0)])

    def _count_names(self, marks: Array, keys: Array, found: Array) -> None:
        full = found[found["full"]]
        left = marks[found["first"] - 1]
        self._add("name", found["key"])
        self._add("after article", found["key"][left & m.ARTICLE > 0])
        for kind, use in enumerate(("person", "organisation", "other")):
            self._add(use, found["key"][(full["kind"] == kind) & full["sure"]])
        # A full name whose last word comes again on its own is a person's, if no article stands before either.
        short = (found["words"] == 1) & (full["words"] > 1) & (full["head"] == found["key"]) & (left & m.ARTICLE == 0)
        people = found[np.unique(found["full"][short & (full["kind"] == t.PERSON)])]
        self._add("given", people["opening"])
        self._add("surname", people["head"])
        self._add("opening", found["opening"][found["words"] > 1])


def learn_case(counts: Counts, shared: Marks, own: Marks) -> None:
    uses = counts.uses
    for key in uses["lower"].keys() | uses["capital"].keys():
        lower, capital, alone = uses["lower"][key], uses["capital"][key], uses["alone"][key]
        if lower >= 3 and lower * 12 >= capital:
            own[key] |= m.ORDINARY
        elif capital >= 8 and lower * 30 < capital and alone * 10 >= capital:
            own[key] &= ~m.ORDINARY
        if own.get(key, 0) & m.ORDINARY:
            own[key] |= m.NAMED if alone >= 3 and alone > lower else 0
        elif capital >= 3 and capital > 3 * lower:
            shared[key] |= m.NAMED


def learn_names(counts: Counts, shared: Marks, own: Marks) -> None:
    uses = counts.uses
    for key, count in uses["pair"].items():
        if count >= 4 and count > 2 * uses["lower pair"][key]:
            shared[key] |= m.PAIR
    for key, count in uses["given"].items():
        if count >= 2 and count * 8 >= uses["opening"][key] and count * 40 >= uses["lower"][key]:
            shared[key] |= m.GIVEN
    for key, count in uses["surname"].items():
        if count >= 2 and count * 60 >= uses["capital"][key]:
            shared[key] |= m.SURNAME
    for key, count in uses["name"].items():
        person, organisation, other = (uses[kind][key] for kind in ("person", "organisation", "other"))
        if count < 4 or (own.get(key, 0) & (m.ORDINARY | m.NAMED)) == m.ORDINARY:
            continue
        if person * 2 > count and uses["capital"][key] and uses["surname"][key] > uses["given"][key]:
            shared[key] |= m.KNOWN_PERSON if count >= 30 else 0
        elif other * 8 > count and other > 2 * organisation and person * 3 < count:
            shared[key] |= m.KNOWN_OTHER
        elif organisation * 25 > count and organisation >= 2 and organisation < count and person < 3 * organisation:
            shared[key] |= m.KNOWN_ORGANISATION


def main(data: Path) -> None:
    shared = listed_names()
    for code in DICTIONARY_SIZES:
        own = dictionary_words(code, shared)
        if code in CORPORA:
            words = Words(Language(code))
            corpus = list(batches(data, words))
            names = shared if code == "en" else defaultdict(int)  # inflected forms would hide the plain ones
            learn_case(Counts(words, corpus, shared, own), names, own)
            if code == "en":
                learn_names(Counts(words, corpus, shared, own), shared, own)
        Lexicon.of({key: marks for key, marks in own.items() if marks}).save(FOLDER / code / "lexicon.npz")
        print(code, len(own), "words")
    Lexicon.of({key: marks for key, marks in shared.items() if marks}).save(lexicon.SHARED)
    print(len(shared), "names")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
