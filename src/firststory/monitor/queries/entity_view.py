"""One person or organisation in full: its spellings, its events, and who appears with it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from firststory.analysis.mentions import EntityKind
from firststory.analysis.names.forms import form_of, short_keys, without_titles
from firststory.core.errors import Command, NotFoundError, Remedy
from firststory.core.wording import shortened
from firststory.monitor import names
from firststory.monitor.queries.name_filter import bearers, latest_mentions, naming, titled_bearers
from firststory.store import events, search, stories
from firststory.store.database import Database
from firststory.store.records import Event, Page, Plain
from firststory.store.search import Selection
from firststory.summaries.names import Entity, entities_of
from firststory.summaries.sample import even_sample

MOST_LISTED = 15
READ_FOR_ENTITIES = 1000
READ_FOR_BEARERS = 300


@dataclass(frozen=True, slots=True)
class NameCount(Plain):
    name: str
    count: int
    """In how many of the stories that were read."""


@dataclass(frozen=True, slots=True)
class EntityView(Plain):
    name: str
    """As stories usually write it. It can be given as a `name` filter."""
    person: bool
    spellings: tuple[str, ...]
    """The commonest first."""
    stories: int
    first: datetime
    last: datetime
    events: tuple[Event, ...]
    next_offset: int | None
    """The offset of the next page of events."""
    people: tuple[NameCount, ...]
    """Those who appear with it, counted in up to 1,000 of its stories."""
    organisations: tuple[NameCount, ...]
    namesakes: tuple[NameCount, ...]
    """Others whom its surname or the given name may mean."""


def counts_of(entities: Iterable[Entity], kind: EntityKind) -> tuple[NameCount, ...]:
    return tuple(NameCount(one.name, one.stories) for one in entities if one.kind == kind)[:MOST_LISTED]


def view(
    db: Database, typed: str, select: Callable[[str], Selection], order: str, limit: int, offset: int
) -> EntityView:
    select(typed)  # which refuses what is no name, or too long
    with db.reading():
        found = _bearers(db, typed)
        selection = select(found[0].name if found else typed)
        if not (found and (numbers := stories.by_time(db, stories.selected(db, selection)))):
            raise NotFoundError(
                f'no story names a person or an organisation "{shortened(typed)}".',
                Remedy("Look for the words", Command.SEARCH),
            )
        entity, *others = found
        first, last = stories.get(db, [numbers[0], numbers[-1]])
        ids, _ = events.find(db, selection, order, limit + 1, offset, filler_last=True)
        page = Page(events.get(db, ids), limit, offset)
        named = entities_of(names.mentions(db, even_sample(numbers, READ_FOR_ENTITIES)))
        own = [one for one in named if not set(one.spellings).isdisjoint(entity.spellings)]
        companions = [one for one in named if one not in own]
        return EntityView(
            entity.name,
            entity.kind == EntityKind.PERSON,
            tuple(dict.fromkeys(text for one in (*own[:1], entity) for text in one.spellings))[:MOST_LISTED],
            len(numbers),
            first.time,
            last.time,
            tuple(page),
            page.next_offset,
            counts_of(companions, EntityKind.PERSON),
            counts_of(companions, EntityKind.ORGANISATION),
            _namesakes(db, entity, others),
        )


def _bearers(db: Database, typed: str) -> list[Entity]:
    """The name as it was typed comes first, then without titles, and then without middle names."""
    if found := bearers(db, typed, READ_FOR_BEARERS):
        return found
    words = without_titles(typed, search.languages(db)).split()
    if words != typed.split() and (found := titled_bearers(db, typed, " ".join(words), READ_FOR_BEARERS)):
        return found
    return bearers(db, f"{words[0]} {words[-1]}", READ_FOR_BEARERS) if len(words) > 2 else []


def _namesakes(db: Database, entity: Entity, others: Sequence[Entity]) -> tuple[NameCount, ...]:
    form = form_of(entity.name)
    if form.surname and entity.kind == EntityKind.PERSON:
        match = f"({names.having(names.FULLER, form.surname)}) NOT ({naming(form.own + form.core)})"
        found = entities_of(latest_mentions(db, match, READ_FOR_BEARERS))
        others = [one for one in found if not set(form_of(one.name).surname).isdisjoint(form.surname)] or others
    others = [one for one in others if set(one.spellings).isdisjoint(entity.spellings)]
    if len(form.words) > 1:  # a longer name that holds this one is no other person's
        others = [one for one in others if set(short_keys(one.name, "", True)).isdisjoint(form.own)]
    return counts_of(others, EntityKind.PERSON)
