"""A name as a person types it, turned into a search for the stories that name its bearer in any way."""

import re
from collections.abc import Sequence
from functools import lru_cache

from firststory.analysis.mentions import EntityKind
from firststory.analysis.names.forms import acronym_of, form_of, is_regnal, listed, short_keys, without_titles
from firststory.analysis.names.spellings import base_forms
from firststory.monitor import names
from firststory.monitor.names import FULLER, NAMED, having
from firststory.store import search, stories
from firststory.store.database import Database
from firststory.store.fulltext import queries
from firststory.store.fulltext.index_text import words_of
from firststory.store.search import NameSearch, Selection, ShortForm
from firststory.summaries.names import FULL_NAME_SHARE, Entity, Mention, entities_of, leads

READ_FOR_FILTER = 60
SHORTEST_USUAL_ACRONYM, LONGEST_ACRONYM = 3, 6
_REGNAL_NAME = re.compile(r"\w+ [IVX]+")
_remembered = lru_cache(1 << 12)
"""A watch's search is made again for each story that may name it. The parts that depend on the name alone are kept."""


def name_search(db: Database, typed: Sequence[str]) -> NameSearch:
    """For stories with any of these names."""
    languages = search.languages(db)
    written = queries.any_of(_as_written(name) for name in typed)
    sought = dict.fromkeys([*typed, *(usual for name in typed if (usual := _usual_name(db, name, tuple(languages))))])
    tagged, short_forms, related = [], [], [written, *(_untitled(name, tuple(languages)) for name in typed)]
    for name in filter(lambda name: form_of(name).own, sought):
        keys = _keys(db, name)
        tagged.append(queries.any_of([naming(form_of(name).own), having(NAMED, keys)]))
        short_forms += _short_forms(db, name, keys, tagged[-1])
        related += [tagged[-1], *(form.alone for _, _, form in _possible_forms(name, keys, tagged[-1]))]
    any_related = queries.any_of(filter(None, related))
    return NameSearch(queries.any_of(tagged), written, _capitalised(typed), tuple(short_forms), any_related)


def _capitalised(typed: Sequence[str]) -> tuple[str, ...]:
    """A word without capitals, such as a number or a Chinese name, cannot be written as a name."""
    words = [words_of(name)[-1].upper() if _is_acronym(name) else words_of(name)[-1] for name in typed]
    if not all(word.lower() != word.upper() and word.isalpha() for word in words):
        return ()
    whole = (" ".join([*words_of(name)[:-1], word]) for word, name in zip(words, typed, strict=True))
    return tuple(one + "*" * name.endswith("*") for one, name in zip(whole, typed, strict=True))


def naming(keys: Sequence[str]) -> str:
    """The query for stories that have one of these names, or a fuller form of one."""
    return queries.any_of([having(NAMED, keys), having(FULLER, keys)])


def bearers(db: Database, name: str, most: int, among: str = "") -> list[Entity]:
    """Those that go by this name in the latest `most` stories that have it, the commonest first.

    `among` is a query that those stories must match too.
    """
    if not (keys := form_of(name).own):
        return []
    read = latest_mentions(db, queries.all_of([naming(keys), among]), most)
    # Only a story's language tells which plain forms a name may be a case of.
    written = (form_of(one.text, one.lang).own for story in read for one in story)
    if plain := {key for own in written if own[:1] == keys[:1] for key in own}.difference(keys):
        read += latest_mentions(db, f"({queries.all_of([naming(sorted(plain)), among])}) NOT ({naming(keys)})", most)
    langs = {one.text: one.lang for story in read for one in story}

    def is_called_so(entity: Entity, shortened: bool) -> bool:
        return any(
            not set(keys).isdisjoint(
                short_keys(text, langs[text], entity.kind == EntityKind.PERSON)
                if shortened
                else form_of(text, langs[text]).own
            )
            for text in entity.spellings
        )

    found = entities_of(read)
    return list(dict.fromkeys(one for shortened in (False, True) for one in found if is_called_so(one, shortened)))


def titled_bearers(db: Database, name: str, untitled: str, most: int) -> list[Entity]:
    """The people whom a name with a title may mean: first of all, those whom stories give that title."""
    titled = bearers(db, untitled, most, queries.phrase(name, ()))
    if " " not in untitled and is_regnal(name.split()[-2]):
        # King Charles may be Charles III. He is neither Josh Charles nor every Charles.
        numbered = [one for one in titled + bearers(db, untitled, most) if _REGNAL_NAME.fullmatch(one.name)]
        return numbered[:1] or [one._replace(name=name) for one in titled[:1]]
    found = titled or bearers(db, untitled, most)
    return found if found and found[0].kind == EntityKind.PERSON else []  # General Motors is no general


def latest_mentions(db: Database, match: str, most: int) -> list[list[Mention]]:
    return names.mentions(db, stories.newest(db, Selection(match), most), with_publishers=True)


@_remembered
def _as_written(name: str) -> str:
    """The tagger misses some names, so the words count too. They do not where they open a son's name."""
    words, son = queries.phrase(name, ()), form_of(f"{name} Jr")
    return f"({words}) NOT ({naming(son.own)})" if son.words and son.own != form_of(name).own else words


def _usual_name(db: Database, name: str, languages: tuple[str, ...]) -> str:
    """How the stories write a name that was typed with a title, as an acronym or in a case. Else nothing."""
    untitled, may_vary = _reading(name, languages)
    if untitled != " ".join(name.split()):
        return next((one.name for one in titled_bearers(db, name, untitled, READ_FOR_FILTER)), "")
    return next((one.name for one in bearers(db, name, READ_FOR_FILTER)), "") if may_vary else ""


@_remembered
def _reading(name: str, languages: tuple[str, ...]) -> tuple[str, bool]:
    """The name without titles, and whether it may be an acronym or in a case."""
    is_inflected = any(base_forms(word, lang) for word in form_of(name).words for lang in languages)
    return without_titles(name, languages), is_inflected or _is_acronym(name)


@_remembered
def _untitled(name: str, languages: tuple[str, ...]) -> str:
    """The query for the stories that may tell whom a name with a title means."""
    return naming(keys) if (keys := form_of(_reading(name, languages)[0]).own) else ""


def _is_acronym(name: str) -> bool:
    return name.isupper() and " " not in name and len(name.replace(".", "")) <= LONGEST_ACRONYM


def _keys(db: Database, name: str) -> tuple[str, ...]:
    """With those that lack a person's middle names, unless a namesake has others."""
    form = form_of(name)
    if len(form.words) == 2:  # Open AI
        return form.own + form_of("".join(form.words)).own
    if not form.core or not listed("organisation_words").isdisjoint(form.words):
        return form.own
    full = naming(form.own)
    others = search.count(db, f"({having(FULLER, form.core[:1])}) NOT ({full} OR {naming(form.core[1:] or form.own)})")
    return form.own + form.core if leads(search.count(db, full), others) else form.own


def _short_forms(db: Database, name: str, keys: tuple[str, ...], tagged: str) -> list[ShortForm]:
    """Those that stories have used for it, or that are its acronym."""
    found, words, possible = [], form_of(name).words, _possible_forms(name, keys, tagged)
    counts = search.counts(db, [form.own for _, _, form in possible])
    for (key, is_acronym, (alone, own, rivals, _)), count in zip(possible, counts, strict=True):
        if is_acronym and (len(key) < SHORTEST_USUAL_ACRONYM or not count):
            found.append(ShortForm(alone, tagged, rivals, is_usual=False))
        elif count:
            fuller = having(FULLER, [key])
            # A word's other uses count against it: Good is seldom a name, and William is mostly someone else.
            others = f"({fuller} OR {queries.phrase(key, ())}) NOT ({tagged} OR {alone})" if key in words else rivals
            is_usual = leads(count, search.count(db, others)) and count >= FULL_NAME_SHARE * search.count(db, alone)
            found.append(ShortForm(alone, own, rivals, is_usual))
    return found


@_remembered
def _possible_forms(name: str, keys: tuple[str, ...], tagged: str) -> list[tuple[str, bool, ShortForm]]:
    """Each with its key, and whether it is the acronym."""
    found, acronym = [], form_of(acronym_of(name)).own if len(form_of(name).words) > 1 else ()
    for key in dict.fromkeys(short_keys(name, "", True) + short_keys(name, "", False)):
        if key not in keys:
            fuller = having(FULLER, [key])
            own, rivals = queries.all_of([fuller, tagged]), f"({fuller}) NOT ({tagged})"
            found.append((key, key in acronym, ShortForm(having(NAMED, [key]), own, rivals, is_usual=False)))
    return found
