"""Coverage of the store's stories."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap

from firststory.core.errors import NotFoundError, OptionError
from firststory.core.wording import shortened
from firststory.monitor.ingest.calendar import plausible_time
from firststory.monitor.queries.filters import Filters
from firststory.monitor.queries.namesakes import namesakes
from firststory.results.coverage import attention
from firststory.results.coverage.absences import NEAR_DAYS, absences, middle_of
from firststory.results.coverage.attention import Series
from firststory.results.coverage.reports import DAY, Level, Report, grouped, is_day_only
from firststory.results.coverage.tables import Attention, Coverage, Spread
from firststory.store import events, feeds, stories
from firststory.store.coverage import nearby, rows
from firststory.store.database import Database
from firststory.store.events import choices
from firststory.store.records import Storyline
from firststory.store.search import Selection
from firststory.summaries.publishers import Publishers

CANDIDATES = 200
"""So many events of about the same size are read, to find those of the same subject."""


def of_sources(db: Database, selection: Selection, by: str) -> Coverage:
    """Events are read whole, so that a filter never makes a late story the first, or a shared event exclusive."""
    if by not in ("source", "feed"):
        raise OptionError(f'cannot count coverage by "{shortened(by)}". Choose source or feed.')
    selected = rows.selected_events(db, selection)
    read = rows.rows_of(db, sorted(set(selected.values())))
    whole = _reports(read, Publishers(_origins(read)))
    reports = [one if one.number in selected else one._replace(selected=False) for one in whole]
    return Coverage(_by_feed(db, reports) if by == "feed" else reports, partial(_first_reports, db), db.zone())


def spread(db: Database, level: Level, id: int) -> Spread:
    members = rows.rows_of(db, [id] if level == "event" else events.of_storyline(db, id, -1))
    own = grouped(_reports(members, Publishers(_origins(members))), level).get(id, [])
    size, middle = len({one.source for one in own}), middle_of(own)
    firsts = _first_reports(db, [id] if level == "event" else [])
    if size < 2 or middle is None:
        return Spread(own, firsts, [], db.zone())
    near = middle - NEAR_DAYS * DAY, middle + NEAR_DAYS * DAY
    alike = nearby.events_of_size(db, *near, size, CANDIDATES)
    if level == "storyline":
        alike = nearby.events_of_storylines_with(db, alike, *near)
    read = rows.rows_of(db, alike)
    publishing = nearby.sources_between(db, middle, middle + DAY)
    related = nearby.sources_of_storyline(db, own[0].storyline)
    name = Publishers([*_origins(members + read), *publishing, *related])
    own, others = grouped(_reports(members, name), level)[id], grouped(_reports(read, name), level)
    others.pop(id, None)
    absent = absences(own, others.values(), set(starmap(name, publishing)), set(starmap(name, related)))
    return Spread(own, firsts, absent, db.zone())


def attention_to(
    db: Database,
    select: Callable[[Filters], Selection],
    filters: Filters,
    storylines: Sequence[Storyline],
    sought: dict[str, list[str]],
    every: str | None,
) -> Attention:
    """`sought` has the values of the filters `name`, `place` and `source` that each get a series."""
    selection = select(filters)
    news = rows.dated_news(db, selection)
    times = {number: time for number, time, _ in news}
    step = attention.step_for(every, list(times.values()))
    if not (storylines or any(sought.values())):
        sizes = Counter(storyline for *_, storyline in news)
        storylines = events.storylines(db, [storyline for storyline, _ in sizes.most_common(attention.USUAL_SERIES)])
    series = [
        Series("storyline", str(one.id), one.title, [time for _, time, storyline in news if storyline == one.id])
        for one in dict.fromkeys(storylines)
    ]
    for kind, values in sought.items():
        for value in values:
            label, numbers = matching(db, select, kind, value, filters)
            series.append(Series(kind, value, label, [times[number] for number in numbers if number in times]))
    return Attention(attention.period_counts(series, list(times.values()), step, db.zone()), step)


def matching(
    db: Database, select: Callable[[Filters], Selection], kind: str, value: str, within: Filters
) -> tuple[str, list[int]]:
    """The label of a name, a place or a source, and the stories that a filter on it finds in a period."""
    own: Filters = {"since": within.get("since"), "until": within.get("until"), kind: value}  # type: ignore[misc]
    return _place_label(db, value) if kind == "place" else value, list(stories.selected(db, select(own)))


def _place_label(db: Database, typed: str) -> str:
    """It shows which of several namesakes was taken. A group or a list keeps its own words."""
    try:
        return namesakes(db, typed)[0].label
    except NotFoundError:
        return typed


def _first_reports(db: Database, ids: list[int]) -> set[int]:
    return {report for _, report in choices.of_events(db, ids).values()}


def _origins(read: Sequence[rows.Row]) -> list[tuple[str, str]]:
    return [(row.source, row.url) for row in read]


def _reports(read: Sequence[rows.Row], name: Publishers) -> list[Report]:
    return [
        Report(
            row.number,
            row.number,
            row.event,
            row.storyline,
            shortened(name(row.source, row.url)),
            *_time_of(row),
            stories.headline(row.title, row.text),
            row.kind,
            row.subject,
            tuple(row.countries.split()),
            row.repeats,
        )
        for row in read
    ]


def _time_of(row: rows.Row) -> tuple[float | None, bool]:
    """An undated story of a feed goes by its arrival. One from a file has only its neighbour's time, and so none."""
    time = row.milliseconds / 1e3
    if (claimed := plausible_time(row.claimed, time)) is None:
        return time if row.has_arrival else None, False
    return time, is_day_only(claimed, row.offset)


def _by_feed(db: Database, reports: Sequence[Report]) -> list[Report]:
    """A report for each subscribed feed that carried a story, with the feed as its source."""
    subscribed, by_number = feeds.subscribed(db), {one.number: one for one in reports}
    titles = Counter(feed.title for feed in subscribed)
    names = {feed.id: shortened(feed.title) for feed in subscribed}
    # An address may hold a password, so a feed without a title of its own goes by its id.
    for feed in subscribed:
        if not feed.title or titles[feed.title] > 1:
            names[feed.id] = f"{names[feed.id]} (feed {feed.id})".lstrip()
    carried = rows.carriers(db, list(by_number))
    return [by_number[number]._replace(source=names[feed]) for number, feed in carried if feed in names]
