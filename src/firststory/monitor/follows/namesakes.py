"""Surnames and titles that stand for one person in a story, and for another in a topic.

Cormac McCarthy has nothing in common with Kevin McCarthy, nor has Pope Francis with Pope Benedict.
"""

import re
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from firststory.analysis.language_id import code_of
from firststory.analysis.mentions import EntityKind
from firststory.analysis.names.forms import form_of, listed
from firststory.monitor.follows.profiles import Profile
from firststory.monitor.follows.terms import Terms, terms_in
from firststory.monitor.names import FULLER, NAMED
from firststory.store.search import facet

_BEFORE_CAPITAL = re.compile(r"\b(\w+)\.? (?=([A-ZÀ-Þ]\w+))")


class Bearer(NamedTuple):
    own: frozenset[str]
    """The words and entities that tell this person from the others."""
    shared: frozenset[str]
    """Those of the surname or the title."""


def misleading(story: Terms, core: Profile) -> set[str]:
    """The story's terms that mean someone else in those of the core's stories that are most like the examples."""
    found = set[str]()
    for word, bearer in _bearers_in(story).items():
        meant = _meant(word, story.story.lang, core)
        if meant and all(one.own.isdisjoint(story.both) for one in meant):
            found |= bearer.shared
    return found


def _meant(word: str, lang: str, core: Profile) -> list[Bearer]:
    having = [(rank, one) for rank, _, one in core.members.values() if word in one.words and one.story.lang == lang]
    for _, equals in groupby(sorted(having, key=itemgetter(0), reverse=True), itemgetter(0)):
        if meant := [bearer for _, one in equals if (bearer := _bearers_in(one).get(word))]:
            return meant
    return []


def _bearers_in(terms: Terms) -> dict[str, Bearer]:
    story = terms.story
    return _bearers(story.title, story.lead, story.names if story.number else None, story.lang)


@lru_cache(1 << 12)
def _bearers(headline: str, lead: str, names: tuple[tuple[str, int], ...] | None, lang: str) -> dict[str, Bearer]:
    """The first for each word. A pasted text has no tagged `names`, so any capital after a title counts."""
    found: dict[str, Bearer] = {}
    code, people = code_of(lang), [name for name, kind in names or () if kind == EntityKind.PERSON]
    by_word = {word: name for name in people for word in name.split()}
    for title, word in _BEFORE_CAPITAL.findall(f"{headline}\n{lead}"):
        if title.lower() in listed("titles", code) and (names is None or word in by_word):
            for term in terms_in(title, code):
                found.setdefault(term, Bearer(frozenset(terms_in(by_word.get(word, word), code)), frozenset([term])))
    for name in people:
        if (form := form_of(name, code)).surname and len(words := terms_in(name, code)) > 1:
            own = frozenset([*words[:-1], *(facet(NAMED, key) for key in form.own)])
            shared = frozenset([words[-1], *(facet(FULLER, key) for key in form.surname)])
            found.setdefault(words[-1], Bearer(own, shared))
    return found
