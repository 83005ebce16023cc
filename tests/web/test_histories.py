"""Any mix of posts, corrections and deletions leaves a sound store, whose pages can all be drawn."""

import os
import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from html import unescape
from tempfile import mkdtemp
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from firststory.core.errors import OptionError
from firststory.monitor import Monitor

EXAMPLES = int(os.environ.get("FIRSTSTORY_FUZZ_EXAMPLES", 6))
REPORTS = [
    (
        "Storm shuts Leixões port",
        "Storm Odalys shut the port of Leixões in Portugal on Monday. Harbour master Duarte Valadim said that "
        "eleven ships were waiting at anchor, and that the cranes would stay idle until the wind dropped.",
    ),
    (
        "Ships wait as Odalys keeps Leixões closed",
        "Leixões in Portugal stayed closed as Storm Odalys blew on. Duarte Valadim, its harbour master, counts "
        "fourteen ships offshore.",
    ),
    (
        "Mombasa dockers walk out over pay",
        "Dock workers in Mombasa, Kenya, began a strike over unpaid overtime. Union leader Achieng Otieno said "
        "that four thousand members would stay away until the port authority paid what it owes them.",
    ),
    ("", "A choir from Tartu has won the grand prize in Tallinn, the jury announced after three days of singing."),
    ("Bridge reopens in Porto", ""),
]
LISTS = [
    "/",
    "/explore",
    "/explore?level=storylines",
    "/explore?level=sentences&text=port",
    "/watches?place=Portugal",
    "/watches/1",
    "/alerts",
    "/corrections",
    "/api/digest?format=html",
    "/api/export/events",
]
FEEDS = ["/digest.atom", "/watches/1.atom"]
LINK = re.compile(r'href="(/(?:events|stories|storylines|watches)/\d+(?:\?correct=1)?)"')

reports, sources = st.sampled_from(REPORTS), st.sampled_from(["quay.example", "wire.example", "post.example", ""])
hours_ago = st.sampled_from([0, 1, 30, 24 * 40])
picks = st.integers(0, 11)
with_stories = precondition(lambda history: history.numbers)


def draw_everything(client):
    """The lists, and every event, story and watch that a page links to."""
    for path in FEEDS:
        ElementTree.fromstring(client.get(path).raise_for_status().content)
    paths = list(LISTS)
    for path in paths:
        page = client.get(path, follow_redirects=True)
        assert page.status_code == 200, path
        paths += sorted(set(map(unescape, LINK.findall(page.text))) - set(paths))


class History(RuleBasedStateMachine):
    def __init__(self, server, folder):
        super().__init__()
        self.client, self.now = server.client, datetime.now(UTC)
        self.monitor = server.site.monitor = Monitor(f"{mkdtemp(dir=folder)}/news.db")
        self.monitor.watches.add(place="Portugal")
        self.posted, self.numbers = {}, []

    def teardown(self):
        self.monitor.close()

    def story(self, pick):
        return self.numbers[pick % len(self.numbers)]

    def event(self, pick):
        return self.monitor.story(self.story(pick)).event

    def submit(self, path, **fields):
        """As a page's form does. It may be refused with a reason, and else leads to a page that exists."""
        answer = self.client.post(path, data=fields)
        assert answer.status_code in (303, 400), answer.text
        if answer.status_code == 303:
            self.client.get(answer.headers["location"], follow_redirects=True).raise_for_status()

    @initialize(report=reports)
    def begin_with_a_copy(self, report):
        self.post(report, "quay.example", 1)
        self.post(report, "wire.example", 0)

    @rule(report=reports, source=sources, hours=hours_ago)
    def post(self, report, source, hours):
        time = self.now - timedelta(hours=hours)
        self.send({"id": f"s{len(self.posted)}", "title": report[0], "text": report[1], "source": source, "time": time})

    def send(self, story):
        (receipt,) = self.monitor.post(story)
        if receipt.outcome == "stored":
            self.posted[receipt.number] = dict(story)
            self.numbers.append(receipt.number)

    @with_stories
    @rule(pick=picks, source=sources, hours=hours_ago)
    def copy(self, pick, source, hours):
        original = self.posted[self.story(pick)]
        self.post((original["title"], original["text"]), source, hours)

    @with_stories
    @rule(pick=picks)
    def revise(self, pick):
        """A pruned story may have too few words left to be known again, and then both are kept."""
        story = self.posted[self.story(pick)]
        story["text"] += " Officials in Lisbon gave no comment."
        self.send(story)

    @with_stories
    @rule(how=st.sampled_from(["split", "move", "merge"]), pick=picks, other=picks)
    def regroup(self, how, pick, other):
        self.submit(f"/events/{self.event(pick)}/regroup", how=how, story=self.story(pick), other=self.event(other))

    @with_stories
    @rule(pick=picks, title=st.sampled_from(["", "A name of my own"]))
    def rename(self, pick, title):
        self.submit(f"/events/{self.event(pick)}/rename", title=title)

    @precondition(lambda history: history.standing())
    @rule(pick=picks)
    def undo(self, pick):
        standing = self.standing()
        self.submit(f"/corrections/{standing[pick % len(standing)]}/undo")

    def standing(self):
        return [correction.id for correction in self.monitor.corrections.all() if not correction.undone]

    @with_stories
    @rule(pick=picks)
    def follow(self, pick):
        if len(self.monitor.watches.all()) < 2:
            with suppress(OptionError):
                self.monitor.watches.follow(event=self.event(pick))

    @with_stories
    @rule(pick=picks)
    def forget(self, pick):
        number = self.story(pick)
        assert self.monitor.forget(number) == 1
        self.numbers.remove(number)

    @rule(hours=hours_ago)
    def prune(self, hours):
        self.monitor.prune(self.now - timedelta(hours=hours, minutes=-1))

    @invariant()
    def the_store_is_sound_and_every_page_is_drawn(self):
        assert self.monitor.check() == []
        stored, events = list(self.monitor.all_stories()), list(self.monitor.all_events())
        assert [story.number for story in stored] == self.numbers
        assert {event.id: event.stories for event in events} == Counter(story.event for story in stored)
        assert all(card.event.title and card.outlets for card in self.monitor.views.cards(events))
        draw_everything(self.client)


def test_any_history_leaves_a_sound_store_and_working_pages(start, tmp_path):
    server = start(empty=True)
    options = settings(max_examples=EXAMPLES, stateful_step_count=12, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: History(server, tmp_path), settings=options)


@pytest.fixture
def history(start, tmp_path):
    """A story and its copy. The tests below keep the shortest histories that once went wrong."""
    history = History(start(empty=True), tmp_path)
    history.begin_with_a_copy(REPORTS[0])
    assert history.monitor.story(2).copy_of == 1
    yield history
    history.teardown()


@pytest.mark.parametrize(
    "steps",
    [
        [("regroup", "split", 0, 0)],
        [("regroup", "split", 1, 0)],
        [("forget", 0)],
        [("regroup", "split", 1, 0), ("forget", 1), ("undo", 0)],
        [("rename", 0, "A name of my own"), ("forget", 0), ("forget", 0), ("undo", 0)],
    ],
    ids=str,
)
def test_short_histories(history, steps):
    for name, *arguments in steps:
        getattr(history, name)(*arguments)
        history.the_store_is_sound_and_every_page_is_drawn()
