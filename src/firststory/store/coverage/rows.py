"""The rows from which coverage is counted."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.json import decode

from firststory.core.wording import LONGEST_LINE
from firststory.store import search
from firststory.store.database import EACH, Database, as_json, chunks
from firststory.store.search import Selection

_ROWS = f"""
SELECT json_group_array(json_array(
    s.number, s.event, e.storyline, s.source, substr(s.url, 1, 100), CAST(round(s.time * 1e3) AS INT), s.claimed,
    s.zone, s.arrived NOT NULL, substr(s.title, 1, {2 * LONGEST_LINE}),
    iif(trim(s.title) = '', substr(s.text, 1, 400), ''),
    s.kind, s.subject, s.countries, coalesce(s.copy_of, s.revision_of)
)) FROM events e CROSS JOIN stories s ON s.event = e.id WHERE e.id IN {EACH}
"""
_NOT_FILLER = "AND s.number NOT IN (SELECT number FROM stories INDEXED BY filler_by_event WHERE kind = 'filler')"


class Row(Struct, array_like=True, gc=False):
    number: int
    event: int
    storyline: int
    source: str
    url: str
    """Its start, which has the host."""
    milliseconds: int
    claimed: float | None
    offset: float
    has_arrival: int
    title: str
    text: str
    """Only where there is no title."""
    kind: str
    subject: str
    countries: str
    repeats: int | None


def rows_of(db: Database, events: Sequence[int]) -> list[Row]:
    """All the stories of these events, in order of arrival."""
    rows = (row for some in chunks(events, 5000) for row in decode(db.value(_ROWS, as_json(some)), type=list[Row]))
    return sorted(rows, key=lambda row: row.number)


def selected_events(db: Database, selection: Selection) -> dict[int, int]:
    """The event of each selected story, by its number."""
    source, parameters, _ = search.source_of(selection)
    return dict(decode(db.value(f"SELECT json_group_array(json_array(s.number, s.event)) {source}", *parameters)))


def dated_news(db: Database, selection: Selection) -> list[tuple[int, float, int]]:
    """The number, time and storyline of each selected story that is not filler."""
    source, parameters, _ = search.source_of(selection)
    row = "json_array(s.number, s.time, (SELECT storyline FROM events WHERE id = s.event))"
    sql = f"SELECT json_group_array({row}) {source} {_NOT_FILLER}"
    return decode(db.value(sql, *parameters), type=list[tuple[int, float, int]])


def carriers(db: Database, numbers: Sequence[int]) -> list[tuple[int, int]]:
    """Each of these stories with each feed that carried it."""
    sql = f"SELECT json_group_array(json_array(story, feed)) FROM carried WHERE story IN {EACH}"
    return decode(db.value(sql, as_json(numbers)), type=list[tuple[int, int]])
