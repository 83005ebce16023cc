import random
from datetime import UTC, datetime, timedelta

import pytest
from streams import invented_word, with_filler

from firststory.monitor.queries import briefing

MONDAY = datetime(2026, 3, 2, 6, tzinfo=UTC)


class Desk:
    """Files stories of invented words, and puts them in the events and storylines that a test needs."""

    def __init__(self, monitor):
        self.monitor, self.chance, self.count = monitor, random.Random(0), 0

    def words(self, count):
        return " ".join(invented_word(self.chance) for _ in range(count))

    def event(self, sources, *, day=0, storyline=None, into=None, title=None, tags=()):
        stories = []
        for source in sources:
            self.count += 1
            time = MONDAY + timedelta(days=day, minutes=self.count)
            headline, text = title or self.words(9).capitalize(), f"The {self.words(24)}."
            stories.append({"title": headline, "text": text, "source": f"{source}.example", "time": time, "tags": tags})
        ids = list(dict.fromkeys(receipt.event for receipt in self.monitor.post(stories)))
        event = into or ids[0]
        if others := [one for one in ids if one != event]:
            self.monitor.corrections.merge(others, into=event)
        # No correction sets a storyline, and the detector's would change with its model.
        self.monitor._db.run("UPDATE events SET storyline = ? WHERE id = ?", storyline or event, event)
        self.monitor._db.run("DELETE FROM links")  # so that mending leaves it there
        self.monitor._db.run("UPDATE stories SET kind = 'report' WHERE event = ?", event)
        self.monitor._db.run("UPDATE events SET filler = 0 WHERE id = ?", event)
        return event

    def set_subject(self, event, subject):
        self.monitor._db.run("UPDATE stories SET subject = ? WHERE event = ?", subject, event)


@pytest.fixture
def desk(monitor):
    return Desk(monitor)


def on(day):
    return dict.fromkeys(("since", "until"), (MONDAY + timedelta(days=day)).date())


def ids(items):
    return [item.event.id for item in items]


def leads(digest):
    return ids(entry.lead for entry in digest.top)


def test_a_storyline_has_one_entry_with_its_developments_size_and_first_report(desk, monitor):
    fire = desk.event("abcd")
    war = desk.event("efg")
    talks = desk.event("hi", storyline=war)
    desk.event("e", storyline=war)
    first, _ = (digest := monitor.digest(**on(0))).top
    assert leads(digest) == [war, fire]
    assert (first.events, first.stories, first.sources, ids(first.developments)[0]) == (3, 6, 5, talks)
    event = monitor.event(war)
    assert (first.headline, first.first.number) == (event.title, event.first_story)
    assert f"6 stories from 5 sources · first reported by {event.source} on 2 Mar 06:0" in digest.to_markdown()


def test_many_sources_outweigh_one_busy_source(desk, monitor):
    busy, broad = desk.event("a" * 9), desk.event("bcde")
    assert leads(monitor.digest(**on(0))) == [broad, busy]


def test_a_growing_event_can_lead_and_is_told_by_its_news(desk, monitor):
    old, fading = desk.event("a"), desk.event("abcdefgh")
    desk.event("bcde", day=1, into=old)
    desk.event("a", day=1, into=fading)
    new = desk.event("abc", day=1)
    digest = monitor.digest(**on(1))
    assert (leads(digest), ids(digest.new), ids(digest.grown)) == ([old, new, fading], [new], [old, fading])
    assert digest.top[2].headline == monitor.search(source="a.example", **on(1))[1].title
    assert f"follows: {monitor.event(fading).title} · first reported by" in digest.to_text()
    monitor.corrections.rename(fading, "The strike")
    assert monitor.digest(**on(1)).top[2].headline == "The strike"


def test_the_front_page_ranks_as_the_digest_does(filled):
    page = filled.views.front_page(days=7)
    digest = filled.digest(since=page.digest.since)
    assert [card.event for card in page.cards] == [entry.lead.event for entry in digest.top]
    assert (len(digest.top), page.digest.sections) == (10, digest.sections)


def test_watches_and_their_events_are_ranked_by_matching_stories(desk, monitor):
    rare, common = monitor.watches.add(tag="rare"), monitor.watches.add(tag="common")
    large = desk.event("abcdef")
    desk.event("g", into=large, tags=["common", "rare"])
    small = desk.event("abc", tags=["common"])
    digest = monitor.digest(**on(0), limit=1)
    assert [(one.watch, one.stories, ids(one.items)) for one in digest.followed] == [
        (common.id, 4, [small]),
        (rare.id, 1, [large]),
    ]
    assert ("(see 1 above)" in digest.to_markdown(), digest.sections) == (True, ())


def test_the_rest_is_in_sections_by_subject(desk, monitor):
    events = [desk.event(sources) for sources in ("aab", "cd", "e", "f", "g")]
    for event, subject in zip(events, ("sport", "unknown", "health", "sport", "sport"), strict=True):
        desk.set_subject(event, subject)
    sections = monitor.digest(**on(0), limit=1).sections
    assert [(one.label, ids(one.items)) for one in sections] == [
        ("Sport", [events[4], events[3]]),
        ("Health", [events[2]]),
        ("Other news", [events[1]]),
    ]


def test_a_busy_day_leaves_out_lone_reports_teasers_and_repeats(desk, monitor):
    top = desk.event("abcde", title="Ferry sinks off Lombok with 80 aboard")
    kept = desk.event("ab")
    desk.event("c")
    desk.event("de", title="Is this the end of the sandwich?")
    repeat = desk.event("fg")
    monitor.corrections.rename(repeat, "Lombok ferry sinks")
    assert [event.id for event in monitor.digest(**on(0), limit=1).told()] == [top, kept]


def test_a_full_day_reads_in_five_minutes(desk, monitor):
    for _ in range(5):
        tag = desk.words(1)
        monitor.watches.add(tag=tag)
        desk.event("a", tags=[tag])
    war = desk.event("abc")
    for at in range(60):
        desk.event("ab", storyline=war if at % 2 else None)
    digest = monitor.digest(**on(0))
    assert 1000 < len(digest.to_markdown().split()) <= briefing.WORDS
    assert (len(digest.top), len(digest.followed)) == (10, 5)
    assert 0 < len(digest.top[0].developments) < 30
    assert digest.sections


@pytest.mark.parametrize("filters", [{}, {"place": "Portugal"}, {"complete": True}])
def test_later_stories_change_no_report(monitor, clock, sample, filters):
    clock.now += 30 * 86400
    monitor.watches.add(place="Portugal", sources=4)
    monitor.ingest([story for story in sample if story.time < datetime(2026, 3, 10, tzinfo=UTC)])
    before = monitor.digest(since="2026-03-09", until="2026-03-09", **filters)
    monitor.ingest(sample)
    after = monitor.digest(since="2026-03-09", until="2026-03-09", **filters)
    assert any(monitor.event(item.event.id).sources > item.event.sources for item in after.new)
    assert (after.period, after.top, after.to_html()) == ("9 Mar 2026 UTC", before.top, before.to_html())


def test_a_watch_waits_for_sources_that_came_within_the_period(desk, monitor):
    monitor.watches.add(tag="ports", sources=3)
    event = desk.event("ab", tags=["ports"])
    desk.event("c", day=1, into=event, tags=["ports"])
    assert [len(monitor.digest(**on(day)).followed) for day in (0, 1)] == [0, 1]


def test_the_header_of_an_ingested_day_has_its_dates(monitor):
    def day(number):
        return [{"title": f"Notice {number} {hour}", "time": f"2026-03-0{number}T{hour}:30Z"} for hour in (10, 18)]

    monitor.ingest(day(2))
    assert monitor.digest().period == "1 Mar 2026 18:30 to 2 Mar 2026 18:30 UTC"
    monitor.mark_read()
    monitor.ingest(day(3))
    assert monitor.digest().period == "3 Mar 2026 10:30 to 18:30 UTC"
    assert monitor.digest(since="2026-03-03").period == "3 Mar 2026 00:00 to 18:30 UTC"


def test_a_period_lists_only_events_with_a_story_in_it(desk, monitor):
    around, through = desk.event("a"), desk.event("b")
    desk.event("c", day=1, into=through)
    for event in (around, through):
        desk.event("d", day=2, into=event)
    assert [event.id for event in monitor.events(**on(1))] == [through]
    assert [one.id for one in monitor.storylines(**on(1))] == leads(monitor.digest(**on(1))) == [through]


@pytest.mark.parametrize("filters", [{}, {"place": "Europe"}, {"text": "Zappobet OR port"}, {"since": "2026-03-11"}])
def test_a_complete_report_holds_every_listed_event(filled, filters):
    filled.ingest([*with_filler(), {"title": "Old tomb found in Rome", "time": "2001-01-01"}])
    report, listed = filled.digest(complete=True, limit=2, **filters), filled.events(limit=1000, **filters)
    shown = [one.event for part in report.parts() for entry in part.paragraphs for one in (entry, *entry.lines)]
    assert sorted(shown) == sorted(event.id for event in listed)
    assert all(event.title in report.to_text() for event in listed if "since" not in filters)
    assert (report.sections[-1].subject == "filler") == listed[-1].filler


def test_a_complete_report_says_what_it_had_no_room_for(filled, monkeypatch):
    monkeypatch.setattr(briefing, "MOST_LISTED", 5)
    assert f"It leaves out {filled.status().events - 5} events" in filled.digest(complete=True).to_markdown()


def test_the_limit_sets_how_many_new_and_grown_events_there_are(desk):
    old = [desk.event("a") for _ in range(3)]
    for event, sources in zip(old, ("bc", "bcde", "bcd"), strict=True):
        desk.event(sources, day=1, into=event)
    # The briefing itself would leave out the last, which is minor beside its storyline's lead.
    lead = desk.event("abcdefghi", day=1)
    minor = desk.event("a", day=1, storyline=lead)
    one, two = (desk.monitor.digest(limit=limit, **on(1)) for limit in (1, 2))
    assert (ids(one.new), ids(one.grown)) == ([lead], [old[1]])
    assert (ids(two.new), ids(two.grown)) == ([lead, minor], old[1:])


def test_yesterdays_news_does_not_lead_again(desk, monitor):
    told = "Harbour pilots begin strike over pensions"
    strike = desk.event("abc", title=told)
    desk.event("defgh", day=1, into=strike, title=f"{told} in Lisbon")
    fire = desk.event("ab", day=1, title="Fire guts a furniture warehouse in Oslo")
    assert leads(monitor.digest(**on(1))) == [fire, strike]
    assert [event.id for event in monitor.digest(**on(1), limit=1).told()] == [fire]
    talks = desk.event("ij", day=1, storyline=strike, title="Minister resigns after a cabinet meeting in Ottawa")
    assert leads(monitor.digest(**on(1))) == [talks, fire]


def test_an_older_event_is_told_by_a_headline_that_says_something_new(desk, monitor):
    told, news = "Harbour pilots begin strike over pensions", "Court orders dockers back to work"
    strike = desk.event("abc", title=told)
    desk.event("defgh", day=1, into=strike, title=f"{told} in Lisbon")
    desk.event("ij", day=1, into=strike, title=news)
    assert [(entry.headline, entry.lead.added) for entry in monitor.digest(**on(1)).top] == [(news, 7)]
