"""A subject as a person types it, turned into the model's categories and into words that stories about it use."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from firststory.analysis.categories.taxonomy import INDUSTRIES, SUBJECTS, UNKNOWN
from firststory.core.errors import OptionError
from firststory.store.fulltext import queries
from firststory.store.fulltext.index_text import stems_of, words_of
from firststory.store.records import StoredStory
from firststory.store.search import facet

READ_FOR_REASON = 20_000
"""Characters of a text."""


class Concept(NamedTuple):
    words: list[str]
    """Any of them will do. With a `category`, they count only in a story of unknown kind."""
    category: str = ""
    """A subject or an industry that the model gives."""
    typed: str = ""
    """In a phrase, a category's name also stands for itself: a trade war is not filed under conflict."""

    @property
    def level(self) -> str:
        return "industry" if self.category in INDUSTRIES else "subject"


@cache
def _thesaurus() -> dict[str, Any]:
    data = tomllib.loads(Path(__file__).with_name("subjects.toml").read_text(encoding="utf-8"))
    subjects = {
        _singular(name): Concept(words.split(", "))
        for names, words in data["subjects"].items()
        for name in names.split(", ")
    }
    for category in (*SUBJECTS, *INDUSTRIES):
        for name in [category, *filter(None, data["categories"].get(category, "").split(", "))]:
            subjects[_singular(name)] = subjects.get(_singular(name), Concept([name]))._replace(category=category)
    return {"ignored": set(data["ignored"].split()), "weak": set(data["weak"].split()), "subjects": subjects}


def _singular(name: str) -> str:
    return name.removesuffix("s")


def expand(subject: str) -> list[list[Concept]]:
    """Split at commas and "or" into alternatives. Each needs all its concepts."""
    subjects, alternatives = _thesaurus()["subjects"], []
    if len(subject) > 1000:
        raise OptionError("a subject may have at most 1,000 characters. To track a longer text, follow it.")
    for part in re.split(r",|\bor\b", subject.casefold()):
        words, terms = re.findall(r'"[^"]*\w[^"]*"|[^\W_]+(?:[-\'’][^\W_]+)*\*?', part), []
        while words:
            size = next((size for size in (3, 2) if _singular(" ".join(words[:size])) in subjects), 1)
            term, words = " ".join(words[:size]), words[size:]
            if term not in _thesaurus()["ignored"]:
                terms.append(term)
        concepts = [subjects.get(_singular(term)) or Concept([term.strip('"')]) for term in terms]
        if len(concepts) > 1:
            pairs = zip(terms, concepts, strict=True)
            concepts = [one._replace(typed=term) if one.category else one for term, one in pairs]
        if concepts:
            alternatives.append(concepts)
    if not alternatives:
        raise OptionError(f'the subject "{subject}" has no word to look for. Name what it is about, as in "shipping".')
    return alternatives


def explained(subject: str) -> str:
    return "; or ".join(" with ".join(map(_worded, concepts)) for concepts in expand(subject))


def _worded(concept: Concept) -> str:
    if not concept.category:
        return ", ".join(concept.words)
    return f"the {concept.level} {concept.category}" + (f' (or the word "{concept.typed}")' if concept.typed else "")


def subject_query(subject: str, languages: Sequence[str]) -> str:
    return queries.any_of(
        queries.all_of(_concept_query(one, languages) for one in concepts) for concepts in expand(subject)
    )


def _concept_query(concept: Concept, languages: Sequence[str]) -> str:
    words = _word_query(concept.words, languages)
    if not concept.category:
        return words
    by_words = queries.all_of([queries.any_facet([facet("kind", UNKNOWN)]), words])
    by_name = [_word_query([concept.typed], languages)] if concept.typed else []
    return queries.any_of([queries.any_facet([facet(concept.level, concept.category)]), by_words, *by_name])


def _word_query(words: list[str], languages: Sequence[str]) -> str:
    """A weak word, which often turns up in passing, counts only in a title or beside a second weak word."""
    weak = [word for word in words if word in _thesaurus()["weak"] and len(words) > 1]
    phrase = partial(_as_a_word if len(words) > 1 else queries.phrase, languages=languages)
    pairs = (
        queries.all_of([phrase(word), queries.any_of(map(phrase, weak[:at]))]) for at, word in enumerate(weak) if at
    )
    alone = (phrase(word, columns="title" if word in weak else "title text") for word in words)
    return queries.any_of([*alone, *pairs])


def _as_a_word(word: str, languages: Sequence[str], columns: str = "title text") -> str:
    """Not in a story where it is a surname: David Harbour is no harbour. The thesaurus gives its own names capitals."""
    from firststory.analysis.names.forms import form_of  # these load numpy
    from firststory.monitor.names import FULLER, having

    query = queries.phrase(word, languages, columns)
    return f"({query}) NOT ({having(FULLER, form_of(word).own)})" if word.islower() and word.isalpha() else query


def reason(subject: str, story: StoredStory) -> str:
    """Why a story matched."""
    from firststory.analysis.language_id import DEFAULT, code_of  # it loads numpy

    concepts, own = [one for some in expand(subject) for one in some], (story.subject, *story.industries)
    categories = dict.fromkeys(one.category for one in concepts if one.category in own)
    sought = [word for one in concepts if not one.category or story.kind == UNKNOWN for word in one.words]
    sought += [one.typed for one in concepts if one.typed and one.category not in own]
    found = (
        _words_in(sought, f"{story.title}\n{story.text[:READ_FOR_REASON]}", code_of(story.lang) or DEFAULT)
        if sought
        else []
    )
    parts = [f"{lead} {', '.join(names)}" for lead, names in (("about", categories), ("mentions", found)) if names]
    return "; ".join(parts) or f"about {subject}"


def _words_in(sought: list[str], text: str, code: str) -> list[str]:
    """Those that the index would find, as the text spells them."""
    words, stems, found = words_of(text), stems_of(text, code), []
    for phrase in sought:
        own, spelled = stems_of(phrase, code), " ".join(words_of(phrase))
        for at, (word, stem) in enumerate(zip(words, stems, strict=False)):
            if stem == own[0] or word.startswith(spelled) or spelled.startswith(word):
                here = " ".join(words[at : at + len(own)])
                if stems[at : at + len(own)] == own or (queries.is_prefix(phrase) and here.startswith(spelled)):
                    found.append((at, here))
    return list(dict.fromkeys(here for _, here in sorted(found)))[:5]
