"""Stories in brief, as follows read them."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.json import decode

from firststory.store.database import EACH, Database, as_json

LEAD_CHARACTERS = 500


class Brief(NamedTuple):
    """As much of a story as a follow reads."""

    number: int
    event: int
    storyline: int
    time: float
    title: str
    lead: str
    lang: str
    kind: str
    subject: str
    countries: str
    places: list[str]
    facets: str
    copy_of: int | None
    voice: int = 0
    """The same for the stories of an event that are not independent."""
    names: tuple[tuple[str, int], ...] = ()
    """Each with its `EntityKind`."""


def briefs(db: Database, numbers: Iterable[int]) -> list[Brief]:
    """In order of arrival, without those that are not there."""
    sql = f"""SELECT json_group_array(json_array(
        number, event, storyline, time, substr(title, 1, ?1), substr(text, 1, ?1), lang, kind, subject, countries,
        json(json_extract(mentions, '$[0]')), facets, copy_of, voice, json(json_extract(mentions, '$[1]'))
    )) FROM stories CROSS JOIN events e ON e.id = event WHERE number IN {EACH}"""
    return sorted(decode(db.value(sql, LEAD_CHARACTERS, as_json(list(numbers))), type=list[Brief]))


def earlier_wordings(db: Database, stories: Iterable[Brief]) -> list[Brief]:
    """These stories as they read before each revision, oldest first."""
    by_number = {story.number: story for story in stories}
    sql = f"SELECT story, substr(title, 1, ?1), substr(text, 1, ?1) FROM revisions WHERE story IN {EACH} ORDER BY id"
    rows = db.rows(sql, LEAD_CHARACTERS, as_json(list(by_number)))
    return [by_number[number]._replace(title=title, lead=lead) for number, title, lead in rows]
