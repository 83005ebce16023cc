"""What happened while the reader was away, and what the monitor may have missed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path

from firststory.core.wording import counted, shortened, shown_link
from firststory.monitor.alerts import watch_rules
from firststory.monitor.feeds.gaps import FAILING, Gap, gaps_in
from firststory.monitor.ingest.calendar import DAY, is_ahead
from firststory.monitor.queries.event_view import RETITLED_FROM, misleads, read_for_summary, summary_of
from firststory.store import events, periods, stories
from firststory.store.database import Database
from firststory.store.periods import Matching, Period
from firststory.store.records import Event, Plain, moment
from firststory.store.search import Selection
from firststory.summaries.summary import Summary

MOST_A_WATCH = 5


@dataclass(frozen=True, slots=True)
class Item(Plain):
    """An event, told by those of its stories that are in the period and pass any filters."""

    event: Event
    headline: str
    """The event's title. Their most typical headline if its first story is not among them, or would mislead."""
    url: str
    added: int
    """How many they are."""
    summary: Summary


@dataclass(frozen=True, slots=True)
class Followed(Plain):
    watch: int
    kind: str
    """watch or follow."""
    label: str
    events: int
    """How many it matched. `items` has the leading ones."""
    items: tuple[Item, ...]


@dataclass(frozen=True, slots=True)
class Digest(Plain):
    title: str
    since: datetime
    until: datetime
    cursor: int
    """For `mark_read`."""
    lead: str
    """The period in one sentence."""
    stories: int
    new_events: int
    grown_events: int
    gaps: tuple[Gap, ...]
    followed: tuple[Followed, ...]
    """Follows and watches that matched something."""
    new: tuple[Item, ...]
    grown: tuple[Item, ...]

    def save(self, path: str | PathLike[str]) -> None:
        """As Markdown, HTML or JSON, by the file's ending."""
        from firststory.files.output import atomic_write
        from firststory.monitor.queries.digest_formats import writer_for

        text = writer_for(None, Path(path))(self)
        with atomic_write(path) as file:
            file.write(text.encode())

    def _repr_html_(self) -> str:
        from firststory.monitor.queries.digest_formats import html_body

        return html_body(self)


def unread(db: Database, now: float) -> Period:
    """Before anything has been read, that is the last day in the store."""
    if mark := db.setting("read"):
        if is_ahead(mark["time"], now):
            return last_days(db, 1, now)._replace(until=now, cursor=mark["cursor"])
        return Period(mark["time"], now, mark["cursor"])
    return last_days(db, 1, now)


def last_days(db: Database, days: float, now: float) -> Period:
    return Period(min(stories.latest_time(db) or now, now) - days * DAY, now + DAY)


def compile_digest(db: Database, title: str, period: Period, selection: Selection, limit: int, now: float) -> Digest:
    with db.reading():
        if selection.is_filtered:
            found = periods.matching(db, period, selection)
            new, grown = [one for one in found if one.new], [one for one in found if not one.new]
            count, new_count, grown_count = sum(len(one.stories) for one in found), len(new), len(grown)
            followed: tuple[Followed, ...] = ()
        else:
            new, new_count = _leading(db, period, True, limit)
            grown, grown_count = _leading(db, period, False, limit)
            count, followed = periods.story_count(db, period), _followed(db, period, min(limit, MOST_A_WATCH))
        until = min(period.until, now)
        gaps = gaps_in(db, period.since, until, now)
        return Digest(
            title=shortened(title),
            since=moment(period.since),
            until=moment(until),
            cursor=stories.cursor(db),
            lead=_lead(count, new_count, grown_count, gaps, selection.is_filtered),
            stories=count,
            new_events=new_count,
            grown_events=grown_count,
            gaps=gaps,
            followed=followed,
            new=_items(db, new[:limit]),
            grown=_items(db, grown[:limit]),
        )


def _leading(db: Database, period: Period, new: bool, limit: int) -> tuple[list[Matching], int]:
    ids, count = periods.ranked(db, period, new, limit)
    return [Matching(event, new, periods.stories_of(db, period, event)) for event in ids], count


def _followed(db: Database, period: Period, limit: int) -> tuple[Followed, ...]:
    """Follows come first, because their reader picked the very story."""
    return tuple(
        Followed(watch, rule.kind, shortened(rule.label), len(found), _items(db, found[:limit]))
        for watch, rule in sorted(watch_rules.rules(db).items(), key=lambda pair: not pair[1].follows)
        if (found := periods.matching(db, period, Selection(watch=watch), rule.sources))
    )


def _items(db: Database, found: Sequence[Matching]) -> tuple[Item, ...]:
    listed = events.get(db, [one.event for one in found])
    return tuple(_item(db, event, one.stories) for event, one in zip(listed, found, strict=True))


def _item(db: Database, event: Event, numbers: list[int]) -> Item:
    read = read_for_summary(db, stories.by_time(db, numbers))
    summary = summary_of(read, 2)
    typical = next((story for story in read if story.headline == summary.headline), read[0])
    is_large_and_unnamed = len(read) >= RETITLED_FROM and event.title == read[0].headline
    if event.first_story not in numbers or (is_large_and_unnamed and misleads(event.title, summary)):
        return Item(event, typical.headline, shown_link(typical.url), len(numbers), summary)
    return Item(event, event.title, event.url, len(numbers), summary)


def _lead(count: int, new: int, grown: int, gaps: tuple[Gap, ...], filtered: bool) -> str:
    if count:
        return f"{counted(count, 'story')}: {counted(new, 'new event')}, and {grown:,} that grew."
    nothing = "No stories match" if filtered else "No stories were collected" if gaps else "No new stories"
    if any(gap.cause == FAILING for gap in gaps):
        return f"{nothing}, and feeds are failing."
    return f"{nothing}, and collection had gaps." if gaps else f"{nothing}."
