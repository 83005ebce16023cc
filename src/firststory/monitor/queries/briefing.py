"""Choosing what a digest tells: the top storylines, and then what else matters most, until the reading time is up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from firststory.analysis.categories.taxonomy import FILLER, UNKNOWN
from firststory.core.wording import counted, shortened
from firststory.monitor.alerts import watch_rules
from firststory.monitor.feeds.gaps import FAILING, Gap, gaps_in
from firststory.monitor.queries import changes
from firststory.monitor.queries.digest import Digest, Entry, Followed, Item, Report, Section
from firststory.monitor.queries.items import headline_stems, items_of, repeats, share
from firststory.monitor.queries.ranking import Ranked, by_news, news_weight, ranked_events, ranked_storylines
from firststory.store import periods, stories
from firststory.store.database import Database
from firststory.store.periods import Activity, Period
from firststory.store.records import moment
from firststory.store.search import Selection

TOP, WORDS = 10, 1150
"""With so many top storylines, a digest has about so many words: five minutes' reading. More of them add room."""
MOST_RANKED = 5000
"""A period with more events is ranked by so many of the most widely reported."""
MOST_LISTED = 10_000
"""In a complete report."""
NEXT_IN_LIST = 0.7
"""Each further line under a heading counts for this much of the one before, so that no heading takes all the room."""
BUSY = 3
"""If the last top storyline has so many sources, there is news enough to leave out comment and lone reports."""
MINOR = 0.12
"""It then also leaves out a development with no more than this share of its lead's sources."""
RESTATED = 0.6
"""A sentence with this share of its stems from the headline is not worth its room."""
MOST_SECTIONS, MOST_IN_SECTION, HEADING_WORDS = 7, 7, 3
"""The first two hold on a busy day, when a short briefing is better than one padded with sport."""


class _Line(NamedTuple):
    """An event that may get a line, and the list that it would join."""

    worth: float
    event: Activity
    under: list[Item]
    most: float = inf
    """How long that list may get on a busy day."""


def daily(db: Database, after: int | None, subscribed: float, now: float) -> Digest:
    """Of what came after a cursor. Else of the store's last day, and all since the reader subscribed."""
    period = changes.last_days(db, 1, now) if after is None else periods.period_after(db, after, now)
    if after is None:
        period = period._replace(since=min(period.since, subscribed))
    return digest(db, "News briefing", period, Selection(filler=False), now)


def digest(
    db: Database, title: str, period: Period, selection: Selection, now: float, limit: int = TOP, complete: bool = False
) -> Digest:
    with db.reading():
        found, new, grown = periods.activity(db, period, selection, MOST_LISTED if complete else MOST_RANKED)
        count, gaps = periods.story_count(db, period, selection), gaps_in(db, period.since, min(period.until, now), now)
        since, until = changes.span(db, period, now)
        editor = _Editor(db, period, found, limit, complete)
        frame = Digest(
            title=shortened(title),
            since=moment(since, db.zone()),
            until=moment(until, db.zone()),
            cursor=stories.cursor(db),
            lead=_lead(count, new, grown, gaps, selection.is_filtered),
            stories=count,
            new_events=new,
            grown_events=grown,
            gaps=gaps,
            complete=complete,
        )
        return editor.filled(frame, [] if selection.is_filtered or complete else _watched(db, period))


def _watched(db: Database, period: Period) -> list[tuple[Followed, list[Activity]]]:
    """Each watch that matched, as yet without items, and its events. The most matching stories come first."""
    watched = []
    for watch, rule in watch_rules.rules(db).items():
        if found := periods.matching(db, period, Selection(watch=watch), rule.sources):
            count = sum(len(one.stories) for one in found)
            watched.append((Followed(watch, rule.role, shortened(rule.label), count, len(found)), ranked_events(found)))
    return sorted(watched, key=lambda pair: pair[0].stories, reverse=True)


class _Editor:
    """Fills one digest, and remembers what it has told."""

    def __init__(self, db: Database, period: Period, found: list[Activity], limit: int, complete: bool) -> None:
        self._db, self._until, self._limit, self._complete = db, period.known_until, limit, complete
        self._found = ranked_events(found)
        self._filler = ranked_events(one for one in found if complete and one.filler)
        self._ranked = ranked_storylines([one for one in found if not (complete and one.filler)])
        self._room = inf if complete else WORDS * max(limit / TOP, 1)
        self._is_busy = len(self._ranked) > limit and _sources(self._ranked[limit - 1].events) >= BUSY and not complete
        self._told: dict[int, Item] = {}
        self._said: list[frozenset[str]] = []

    def filled(self, frame: Digest, watched: list[tuple[Followed, list[Activity]]]) -> Digest:
        top, leads = self._top()
        entries = tuple(map(self._entry, top, leads))
        # Every watch gets its leading match, even if the top has it.
        matches = [[self._tell(self._leading(found))] for _, found in watched]
        followed = tuple(replace(one, items=tuple(items)) for (one, _), items in zip(watched, matches, strict=True))
        self._room -= replace(frame, top=entries, followed=followed).words

        developments: list[list[Item]] = [[] for _ in top]
        subjects: dict[str, list[Item]] = {}
        lines = list(self._subject_lines(subjects, {one.storyline for one in top}))
        for one, under in zip(top, developments, strict=True):
            lines += _falling(
                [
                    _Line(news_weight(event), event, under)
                    for event in self._confirmed(one.events[1:], MINOR * _sources(one.events[:1]))
                ]
            )
        for (_, found), under in zip(watched, matches, strict=True):
            # However small its events are, the reader asked for them.
            lines += _falling([_Line(top[-1].weight if top else 1, event, under) for event in found])
        self._add(sorted(lines, key=lambda line: line.worth, reverse=True))

        return replace(
            frame,
            top=tuple(replace(one, developments=tuple(some)) for one, some in zip(entries, developments, strict=True)),
            followed=tuple(replace(one, items=tuple(some)) for one, some in zip(followed, matches, strict=True)),
            sections=tuple(Section(subject, tuple(items)) for subject, items in subjects.items() if items),
            new=self._largest([one for one in self._found if one.new]),
            grown=self._largest([one for one in self._found if not one.new]),
        )

    def _top(self) -> tuple[list[Ranked], list[Item]]:
        """The top storylines and their leads. One that only repeats itself takes a place that no other wants."""
        fresh: list[tuple[Ranked, Item]] = []
        stale: list[tuple[Ranked, Item]] = []
        for one in self._ranked:
            if len(fresh) >= self._limit:
                break
            [first] = self._items(one.events[:1])
            if self._complete or not first.repeated:
                fresh.append((one, first))
                continue
            others = self._confirmed(one.events[1:], MINOR * _sources(one.events[:1]))
            for event, item in zip(others, self._items(others), strict=True):
                if item.factual and not (item.repeated or repeats(item.headline, [headline_stems(first.headline)])):
                    rest = [other for other in one.events if other is not event]
                    fresh.append((one._replace(events=[event, *rest]), item))
                    break
            else:
                stale.append((one, first))
        top = (fresh + stale)[: self._limit]
        return [one for one, _ in top], [lead for _, lead in top]

    def _largest(self, found: list[Activity]) -> tuple[Item, ...]:
        found = found if self._complete else found[: self._limit]
        # A watch tells an event by only some of its stories.
        untold = [one for one in found if not (told := self._told.get(one.event)) or told.added != len(one.stories)]
        items = self._told | {item.event.id: item for item in self._items(untold)}
        return tuple(items[one.event] for one in found)

    def _subject_lines(self, subjects: dict[str, list[Item]], top: set[int]) -> Iterator[_Line]:
        """For the storylines below the top. It adds their subjects, the one with the weightiest first."""
        below = (one for one in self._ranked if one.storyline not in top)
        rest = [self._confirmed(one.events)[: None if self._complete else 1] for one in below]
        listed = by_news(event for some in rest for event in some)[: max(int(min(self._room, MOST_LISTED)), 0)]
        lines = defaultdict(list)
        for event, subject in zip(listed, periods.subjects(self._db, listed), strict=True):
            if subject in subjects or len(subjects) < MOST_SECTIONS or not self._is_busy:
                lines[subject].append(
                    _Line(news_weight(event), event, subjects.setdefault(subject, []), MOST_IN_SECTION)
                )
        subjects[UNKNOWN] = subjects.pop(UNKNOWN, [])
        lines[FILLER] = [_Line(0, event, subjects.setdefault(FILLER, [])) for event in self._filler]
        for some in lines.values():
            yield from _falling(some)

    def _confirmed(self, found: list[Activity], few: float = 1) -> list[Activity]:
        """On a busy day, those with more than a few sources."""
        return [event for event in found if not self._is_busy or _sources([event]) > max(few, 1)]

    def _add(self, lines: Sequence[_Line]) -> None:
        for line, item in zip(lines, self._items([line.event for line in lines]), strict=True):
            if item.event.id in self._told or (self._is_busy and not item.factual) or self._repeats(item):
                continue
            if self._is_busy and len(line.under) >= line.most:
                continue
            self._room -= len(f"- {item.headline} {item.size}".split()) + HEADING_WORDS * (not line.under)
            if self._room < 0:
                return
            line.under.append(self._tell(item))

    def _items(self, found: Sequence[Activity]) -> Iterator[Item]:
        return items_of(self._db, found, self._until)

    def _leading(self, found: list[Activity]) -> Item:
        """Of those with as many matching stories as the first, one that states news if there is any."""
        equals = self._items([one for one in found[:TOP] if len(one.stories) >= len(found[0].stories)])
        return max(equals, key=lambda item: item.factual)

    def _entry(self, ranked: Ranked, lead: Item) -> Entry:
        sentences, titled = lead.summary.sentences, headline_stems(lead.headline)
        fresh = [one for one in sentences if share(headline_stems(one.text), titled) < RESTATED]
        quotes = sentences[:2] if self._complete else tuple(fresh or sentences)[:1]
        self._tell(lead, *(quote.text for quote in quotes))
        voices = [voice for one in ranked.events for voice in one.voices]
        [first] = stories.get(self._db, [lead.event.first_story])
        report = Report(first.number, first.headline, lead.event.source, lead.event.url, first.time)
        sizes = len(ranked.events), len(voices), len(set(voices))
        return Entry(ranked.storyline, lead.headline, lead.url, *sizes, report, quotes, lead)

    def _tell(self, item: Item, *quotes: str) -> Item:
        self._told.setdefault(item.event.id, item)
        self._said.append(headline_stems(item.headline, *quotes))
        return item

    def _repeats(self, item: Item) -> bool:
        """Of the event's own past or of this digest, since the detector may make two events of one happening."""
        return not self._complete and (item.repeated or repeats(item.headline, self._said))


def _sources(found: Sequence[Activity]) -> int:
    return len({voice for event in found for voice in event.voices})


def _falling(lines: Sequence[_Line]) -> list[_Line]:
    return [line._replace(worth=line.worth * NEXT_IN_LIST**at) for at, line in enumerate(lines)]


def _lead(count: int, new: int, grown: int, gaps: Sequence[Gap], filtered: bool) -> str:
    if count:
        older = f", and {grown:,} that grew" if grown else ""
        return f"{counted(count, 'story')}: {counted(new, 'new event')}{older}."
    nothing = "No stories match" if filtered else "No stories were collected" if gaps else "No new stories"
    if any(gap.cause == FAILING for gap in gaps):
        return f"{nothing}, and feeds are failing."
    return f"{nothing}, and collection had gaps." if gaps else f"{nothing}."
