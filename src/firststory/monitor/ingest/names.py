"""The names that the store keeps of a story, taken from its evidence."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from firststory.analysis import evidence as e
from firststory.analysis.language import language
from firststory.analysis.language_id import language_of
from firststory.analysis.markup import as_read
from firststory.analysis.mentions import EntityKind
from firststory.analysis.words import LONGEST_WORD
from firststory.core.story import Story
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
    in_title, of_either, other = e.IN_TITLE, e.OF_PERSON | e.OF_ORGANISATION, EntityKind.OTHER
    for owner, flags, start, end, low, high in zip(owners.tolist(), *columns, strict=True):
        story, (listed, facets) = stories[owner], found[owner]
        if len(listed) < MOST_SEARCHED:
            first = (story.title if flags & in_title else story.text)[start:end]
            full = story.text[low:high] if high > 0 else story.title[low:-high]
            kind = _KINDS.get(flags & of_either, other)
            listed.append((text := as_read(full), kind))
            facets.append(facets_of(text, kind, codes[owner], _short_form(story, first, full, kind)))
    if any(among := list(map(_misses_names, codes))):
        for owner, words in groupby(_untagged(stories, evidence, among), itemgetter(0)):
            code, searched = codes[owner], islice(words, MOST_SEARCHED)
            found[owner].facets.extend([facets_of(word, EntityKind.OTHER, code) for _, word in searched])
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


def _untagged(stories: Sequence[Story], evidence: e.Evidence, among: list[bool]) -> Iterator[tuple[int, str]]:
    """The capitalised words outside names, each after its story's index. Any of them may be a name."""
    entries, owners = evidence.entries, np.arange(len(stories)).repeat(np.diff(evidence.bounds))
    at = np.flatnonzero(np.array(among)[owners] & (entries["kind"] == e.TERM) & (entries["flags"] & e.IN_NAME == 0))
    columns = (entries[field][at].tolist() for field in ("flags", "start", "end"))
    for owner, flags, start, end in zip(owners[at].tolist(), *columns, strict=True):
        field = stories[owner].title if flags & e.IN_TITLE else stories[owner].text
        if field[start].isupper() and end - start >= SHORTEST_UNTAGGED:
            yield owner, field[start:end]
