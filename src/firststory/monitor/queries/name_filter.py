"""A name as a person types it, turned into a search for the stories that name its bearer in any way."""

from collections.abc import Sequence

from firststory.analysis.mentions import EntityKind
from firststory.analysis.names.forms import form_of, listed, short_keys, without_titles
from firststory.analysis.names.spellings import base_forms
from firststory.monitor import names
from firststory.monitor.names import FULLER, NAMED, having
from firststory.store import queries, search, stories
from firststory.store.database import Database
from firststory.store.index_text import words_of
from firststory.store.search import NameSearch, Selection, ShortForm
from firststory.summaries.names import FULL_NAME_SHARE, Entity, Mention, entities_of, leads

READ_FOR_FILTER = 60
LONGEST_ACRONYM = 6


def name_search(db: Database, typed: Sequence[str]) -> NameSearch:
    """For stories with any of these names."""
    languages = search.languages(db)
    written = queries.any_of(_as_written(name) for name in typed)
    sought = dict.fromkeys([*typed, *(usual for name in typed if (usual := _usual_name(db, name, languages)))])
    tagged, short_forms = [], []
    for name in filter(lambda name: form_of(name).own, sought):
        keys = _keys(db, name)
        tagged.append(queries.any_of([naming(form_of(name).own), having(NAMED, keys)]))
        short_forms += _short_forms(db, name, keys, tagged[-1])
    last_words = tuple(words_of(name)[-1].upper() if _is_acronym(name) else words_of(name)[-1] for name in typed)
    # A word without capitals, such as a number or a Chinese name, cannot be written as a name.
    capitalised = last_words if all(word.lower() != word.upper() and word.isalpha() for word in last_words) else ()
    return NameSearch(queries.any_of(tagged), written, capitalised, tuple(short_forms))


def naming(keys: Sequence[str]) -> str:
    """The query for stories that have one of these names, or a fuller form of one."""
    return queries.any_of([having(NAMED, keys), having(FULLER, keys)])


def bearers(db: Database, name: str, most: int) -> list[Entity]:
    """Those that go by this name in the latest `most` stories that have it, the commonest first."""
    if not (keys := form_of(name).own):
        return []
    read = latest_mentions(db, naming(keys), most)
    # Only a story's language tells which plain forms a name may be a case of.
    written = (form_of(one.text, one.lang).own for story in read for one in story)
    if plain := {key for own in written if own[:1] == keys[:1] for key in own}.difference(keys):
        read = latest_mentions(db, naming([*keys, *sorted(plain)]), most)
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


def latest_mentions(db: Database, match: str, most: int) -> list[list[Mention]]:
    return names.mentions(db, stories.newest(db, Selection(match), most))


def _as_written(name: str) -> str:
    """The tagger misses some names, so the words count too. They do not where they open a son's name."""
    words, son = queries.phrase(name, ()), form_of(f"{name} Jr")
    return f"({words}) NOT ({naming(son.own)})" if son.words and son.own != form_of(name).own else words


def _usual_name(db: Database, name: str, languages: Sequence[str]) -> str:
    """How the stories write a name that was typed with a title, as an acronym or in a case. Else nothing."""
    if (untitled := without_titles(name, languages)) != " ".join(name.split()):
        # General Motors is no general.
        return next(
            (one.name for one in bearers(db, untitled, READ_FOR_FILTER)[:1] if one.kind == EntityKind.PERSON), ""
        )
    if _is_acronym(name) or any(base_forms(word, lang) for word in form_of(name).words for lang in languages):
        return next((one.name for one in bearers(db, name, READ_FOR_FILTER)), "")
    return ""


def _is_acronym(name: str) -> bool:
    return name.isupper() and " " not in name and len(name.replace(".", "")) <= LONGEST_ACRONYM


def _keys(db: Database, name: str) -> tuple[str, ...]:
    """With those that lack a person's middle names, unless a namesake has others."""
    form = form_of(name)
    if not form.core or not listed("organisation_words").isdisjoint(form.words):
        return form.own
    full = naming(form.own)
    others = search.count(db, f"({having(FULLER, form.core[:1])}) NOT ({full} OR {naming(form.core[1:] or form.own)})")
    return form.own + form.core if leads(search.count(db, full), others) else form.own


def _short_forms(db: Database, name: str, keys: Sequence[str], tagged: str) -> list[ShortForm]:
    """Those that stories have used for it, and that some other story has alone."""
    found = []
    for key in dict.fromkeys(short_keys(name, "", True) + short_keys(name, "", False)):
        alone, fuller = having(NAMED, [key]), having(FULLER, [key])
        own, rivals = queries.all_of([fuller, tagged]), f"({fuller}) NOT ({tagged})"
        if key not in keys and (lone := search.count(db, alone)) and (count := search.count(db, own)):
            is_usual = leads(count, search.count(db, rivals)) and count >= FULL_NAME_SHARE * lone
            found.append(ShortForm(alone, own, rivals, is_usual))
    return found
