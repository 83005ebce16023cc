"""What happened while the reader was away, and what the monitor may have missed."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from firststory.hierarchy.summaries import Summary
from firststory.monitor import alerting
from firststory.monitor.feeds import OUTAGE, POLLING_STOPPED, TURNED_OVER, feed_record, late_after
from firststory.monitor.timing import DAY
from firststory.monitor.views import summary_of
from firststory.store import events, feeds, news, stories
from firststory.store.database import Database
from firststory.store.news import Period
from firststory.store.records import Event, Plain, moment

FAILING = "failing"
_NAMED_FEEDS = 3
_CAUSES = {
    FAILING: "failing since {since}",
    OUTAGE: "failed from {since} to {until}",
    POLLING_STOPPED: "not polled from {since} to {until}",
    TURNED_OVER: "replaced all items between polls, from {since} to {until}",
}


@dataclass(frozen=True, slots=True)
class Item(Plain):
    event: Event
    added: int
    """Its stories in the period. The summary is of those."""
    summary: Summary


@dataclass(frozen=True, slots=True)
class Followed(Plain):
    watch: int
    label: str
    items: tuple[Item, ...]


@dataclass(frozen=True, slots=True)
class Gap(Plain):
    cause: str
    """failing, outage, not polled or turned over."""
    since: datetime
    until: datetime
    feeds: tuple[int, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Digest(Plain):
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


def unread(db: Database, now: float) -> Period:
    """Before anything has been read, that is the last day in the store."""
    if mark := db.setting("read"):
        return Period(mark["time"], now, mark["cursor"])
    return Period(min(stories.latest_time(db) or now, now) - DAY, now + DAY)


def compile_digest(db: Database, period: Period, limit: int, now: float) -> Digest:
    with db.reading():
        new, new_count = news.ranked(db, period, True, limit)
        grown, grown_count = news.ranked(db, period, False, limit)
        items: dict[int, Item] = {}

        def listed(ids: list[int]) -> tuple[Item, ...]:
            for event in events.get(db, [one for one in ids if one not in items]):
                numbers = news.stories_of(db, period, event.id)
                items[event.id] = Item(event, len(numbers), summary_of(db, numbers, 2))
            return tuple(items[one] for one in ids)

        followed = [
            Followed(watch, rule.label, listed(ids))
            for watch, rule in alerting.rules(db).items()
            if (ids := news.watched(db, period, watch, rule.sources, min(limit, 5)))
        ]
        count, until = news.story_count(db, period), min(period.until, now)
        gaps = gaps_in(db, period.since, until, now)
        return Digest(
            since=moment(period.since),
            until=moment(until),
            cursor=stories.cursor(db),
            lead=_lead(count, new_count, grown_count, gaps),
            stories=count,
            new_events=new_count,
            grown_events=grown_count,
            gaps=gaps,
            followed=tuple(followed),
            new=listed(new),
            grown=listed(grown),
        )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else noun.replace('story', 'storie') + 's'}"


def clock_time(time: datetime) -> str:
    return f"{time.day} {time:%b %Y %H:%M}"


def _lead(count: int, new: int, grown: int, gaps: tuple[Gap, ...]) -> str:
    if count:
        return f"{counted(count, 'story')}: {counted(new, 'new event')}, and {grown:,} that grew."
    if any(gap.cause == FAILING for gap in gaps):
        return "No stories were collected, and feeds are failing."
    return "No stories were collected, and collection had gaps." if gaps else "No new stories."


def gaps_in(db: Database, since: float, until: float, now: float) -> tuple[Gap, ...]:
    rows = {row.id: row for row in feeds.subscribed(db)}
    spans = [span for span in feeds.gaps(db, since, until) if span[0] in rows]
    for row in rows.values():
        if row.failures:
            spans.append((row.id, row.succeeded or row.added, now, FAILING))
        elif now > late_after(row) or row.tried is None:
            spans.append((row.id, row.tried or row.added, now, POLLING_STOPPED))
    # One gap for all the feeds that a cause hit at the same time. Feeds turn over often, so that is told once.
    merged: dict[str, list[tuple[float, float, set[int]]]] = defaultdict(list)
    for feed, start, end, cause in sorted((span for span in spans if span[1] <= until), key=lambda span: span[1]):
        same = merged[cause]
        if same and (start < same[-1][1] or cause in (FAILING, TURNED_OVER)):
            same[-1] = same[-1][0], max(same[-1][1], end), same[-1][2] | {feed}
        else:
            same.append((start, end, {feed}))
    gaps = []
    for cause, wording in _CAUSES.items():
        for start, end, hit in merged[cause]:
            records = [feed_record(rows[feed], now) for feed in sorted(hit)[:_NAMED_FEEDS]]
            names = [f"{one.title or one.url}{f' ({one.error})' if cause == FAILING else ''}" for one in records]
            more = f" and {len(hit) - len(names):,} more" if len(hit) > len(names) else ""
            what = wording.format(since=clock_time(moment(start)), until=clock_time(moment(end)))
            text = f"{len(hit):,} of {counted(len(rows), 'feed')} {what}: {', '.join(names)}{more}."
            gaps.append(Gap(cause, moment(start), moment(end), tuple(sorted(hit)), text))
    return tuple(gaps)
