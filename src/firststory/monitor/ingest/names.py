"""The names that the store keeps of a story, taken from its evidence."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from firststory.analysis import evidence as e
from firststory.analysis.language import language
from firststory.analysis.language_id import language_of
from firststory.analysis.markup import as_read
from firststory.analysis.mentions import EntityKind
from firststory.analysis.words import LONGEST_WORD
from firststory.core.story import Story
from firststory.kernels.compiler import Array
from firststory.monitor.names import facets_of, likely_acronym

MOST_SEARCHED = 100
SHORTEST_UNTAGGED = 4
_WORD = re.compile(r"\w+")
_KINDS = {e.OF_PERSON: EntityKind.PERSON, e.OF_ORGANISATION: EntityKind.ORGANISATION}


class StoryNames(NamedTuple):
    listed: list[tuple[str, EntityKind]]
    """Each in the fullest form that the story has."""
    facets: list[str]


def names_of(stories: Sequence[Story], evidence: e.Evidence) -> list[StoryNames]:
    found, codes = [StoryNames([], []) for _ in stories], list(map(language_of, stories))
    at = np.flatnonzero((evidence.entries["kind"] == e.NAME) & (evidence.entries["flags"] & e.SHORT_FORM == 0))
    owners, entries = evidence.outside_asides(at)
    columns = (entries[field].tolist() for field in ("flags", "start", "end", "low", "high"))
    for owner, flags, start, end, low, high in zip(owners.tolist(), *columns, strict=True):
        story, (listed, facets) = stories[owner], found[owner]
        if len(listed) < MOST_SEARCHED:
            first = (story.title if flags & e.IN_TITLE else story.text)[start:end]
            full = story.text[low:high] if high > 0 else story.title[low:-high]
            kind = _KINDS.get(flags & (e.OF_PERSON | e.OF_ORGANISATION), EntityKind.OTHER)
            listed.append((text := as_read(full), kind))
            facets.append(facets_of(text, kind, codes[owner], _short_form(story, first, full, kind)))
    for index, code in enumerate(codes):
        if _misses_names(code):
            words = islice(_untagged(stories[index], evidence.of(index)), MOST_SEARCHED)
            found[index].facets.extend(facets_of(word, EntityKind.OTHER, code) for word in words)
    return found


def _short_form(story: Story, first: str, full: str, kind: EntityKind) -> str:
    """One that the story has for a name: the way that it first writes it, or its acronym."""
    if first != full:
        return first
    if kind != EntityKind.ORGANISATION or not (acronym := likely_acronym(full)) or acronym not in story.text:
        return ""
    return acronym if acronym in _WORD.findall(story.text) else ""


@cache
def _misses_names(code: str) -> bool:
    """Whether the tagger passes over an unknown word whose capital proves nothing, as one that opens a headline."""
    return bool(language(code).data("names").get("longest_unfamiliar", 0) < LONGEST_WORD)


def _untagged(story: Story, entries: Array) -> Iterator[str]:
    """The capitalised words outside names. Any of them may be a name, and so is searched for as one."""
    terms = entries[(entries["kind"] == e.TERM) & (entries["flags"] & e.IN_NAME == 0)]
    for flags, start, end in terms[["flags", "start", "end"]].tolist():
        field = story.title if flags & e.IN_TITLE else story.text
        if field[start].isupper() and end - start >= SHORTEST_UNTAGGED:
            yield field[start:end]
