"""A subject such as "the metal industry" as the words that stories about it use."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from firststory.core.errors import OptionError
from firststory.store import queries
from firststory.store.index_text import words_of


@cache
def _thesaurus() -> dict[str, Any]:
    data = tomllib.loads(Path(__file__).with_name("subjects.toml").read_text(encoding="utf-8"))
    subjects = {
        _singular(name): words.split(", ") for names, words in data["subjects"].items() for name in names.split(", ")
    }
    return {"filler": set(data["filler"].split()), "weak": set(data["weak"].split()), "subjects": subjects}


def _singular(name: str) -> str:
    return name.removesuffix("s")


def expand(subject: str) -> list[list[list[str]]]:
    """Split at commas and "or" into alternatives. Each needs all its concepts, and a concept any of its words."""
    subjects, alternatives = _thesaurus()["subjects"], []
    if len(subject) > 1000:
        raise OptionError("a subject may have at most 1,000 characters. To track a longer text, follow it.")
    for part in re.split(r",|\bor\b", subject.casefold()):
        words, concepts = re.findall(r'"[^"]*\w[^"]*"|[^\W_]+(?:[-\'’][^\W_]+)*\*?', part), []
        while words:
            size = next((size for size in (3, 2) if _singular(" ".join(words[:size])) in subjects), 1)
            term, words = " ".join(words[:size]), words[size:]
            if term not in _thesaurus()["filler"]:
                concepts.append(subjects.get(_singular(term)) or [term.strip('"')])
        if concepts:
            alternatives.append(concepts)
    if not alternatives:
        raise OptionError(f'the subject "{subject}" has no word to look for. Name what it is about, as in "shipping".')
    return alternatives


def explained(subject: str) -> str:
    return "; or ".join(" with ".join(map(", ".join, concepts)) for concepts in expand(subject))


def subject_query(subject: str, languages: Sequence[str]) -> str:
    return queries.any_of(
        queries.all_of(_concept_query(one, languages) for one in concepts) for concepts in expand(subject)
    )


def _concept_query(words: list[str], languages: Sequence[str]) -> str:
    """A weak word, which often turns up in passing, counts only in a title or beside a second weak word."""
    weak = [word for word in words if word in _thesaurus()["weak"] and len(words) > 1]
    phrase = partial(queries.phrase, languages=languages)
    pairs = (
        queries.all_of([phrase(word), queries.any_of(map(phrase, weak[:at]))]) for at, word in enumerate(weak) if at
    )
    alone = (phrase(word, columns="title" if word in weak else "title text") for word in words)
    return queries.any_of([*alone, *pairs])


def words_in(subject: str, text: str) -> list[str]:
    """The subject's words as a text has them, to tell a reader why it matched."""
    words = {" ".join(words_of(word)) for concepts in expand(subject) for words in concepts for word in words}
    stems = sorted(
        (re.escape(re.sub("(?<=....)(s|e|y|ing)$", "", word)).replace(r"\ ", r"\W+") for word in words),
        key=len,
        reverse=True,
    )
    found = re.findall(rf"\b(?:{'|'.join(stems)})\w{{0,40}}", " ".join(words_of(text)), re.IGNORECASE)
    return list(dict.fromkeys(map(str.lower, found)))[:5]
