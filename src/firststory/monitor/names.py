"""The names of stories: their facets in the index, and reading them back."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from firststory.analysis.language_id import code_of
from firststory.analysis.mentions import EntityKind
from firststory.analysis.names.forms import acronym_of, form_of, short_keys
from firststory.analysis.names.spellings import case_endings
from firststory.analysis.templates import names_publisher
from firststory.core.wording import shortened
from firststory.store import stories
from firststory.store.database import Database
from firststory.store.fulltext import queries
from firststory.store.search import facet
from firststory.summaries.names import Mention

NAMED, FULLER = "name", "fuller name"
"""Kinds of facet: a story has a name with this key, or a fuller name that the key may stand for."""


@lru_cache(1 << 16)
def facets_of(text: str, kind: int, lang: str, short_form: str = "") -> str:
    """`short_form` is one that the story itself uses for the name."""
    form = form_of(text, lang)
    shorter = [*form.core, *form.surname] if kind == EntityKind.PERSON else []
    if case_endings(lang):  # the tagger often misses that an inflected name is a person's
        shorter += form.surname
    if short_form and (used := form_of(short_form, lang).own):
        shorter += set(used).intersection(short_keys(text, lang, kind == EntityKind.PERSON))
    return " ".join([*(facet(NAMED, key) for key in form.own), *(facet(FULLER, key) for key in sorted(set(shorter)))])


@lru_cache(1 << 16)
def likely_acronym(text: str) -> str:
    """Empty unless it has enough letters to be no accident in a text."""
    return acronym if " " in text and len(acronym := acronym_of(text)) > 1 else ""


def having(kind: str, keys: Iterable[str]) -> str:
    """The query for stories that have one of these keys as a facet of this kind."""
    return queries.any_facet([facet(kind, key) for key in keys])


def mentions(db: Database, numbers: Sequence[int], *, with_publishers: bool = False) -> list[list[Mention]]:
    """The names of each story, in order of arrival. A publisher's own name is left out unless asked for."""
    return [
        [
            Mention(shortened(text), kind, code_of(lang))
            for text, kind in names
            if with_publishers or not names_publisher(text, source)
        ]
        for lang, source, names in stories.names_of(db, numbers)
    ]
