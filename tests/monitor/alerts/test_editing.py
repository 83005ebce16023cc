"""A watch is edited, paused and readdressed without losing its history."""

import pytest

from firststory.core.errors import NotFoundError, OptionError
from firststory.monitor.alerts import sender

BLAST = "Refinery blast rocks Setúbal in Portugal"
MUSEUM = "Museum in Vienna buys rare tapestry"
ARENA = "Ice hockey arena roof gives way in Oulu, Finland"
FERRY = "Ferry runs aground off Bergen, Norway"


def post(monitor, *titles, source="a.example"):
    monitor.post([{"title": title, "source": source, "lang": "en"} for title in titles])


def raised(monitor):
    return [alert.title for alert in monitor.alerts()][::-1]


def test_new_filters_keep_the_log_and_the_addresses_and_bring_up_no_old_events(monitor, server):
    watch = monitor.watches.add(place="Portugal", text="blast OR museum", notify=server.notify)
    post(monitor, BLAST, ARENA)
    changed = monitor.watches.change(watch.id, place="Nordics, not Sweden", text="")
    assert changed.label == "News in Nordic countries, not in Sweden"
    assert (changed.filters, changed.notify) == ({"place": "Nordic countries NOT Sweden"}, watch.notify)
    post(monitor, MUSEUM, ARENA, FERRY, source="b.example")
    assert raised(monitor) == [BLAST, FERRY]
    assert monitor.alerts()[0].reason == "in Bergen, Norway; first report"
    assert {story.title for story in monitor.search(watch=watch.id)} == {ARENA, FERRY}
    monitor.watches.change(watch.id, label="Mine")
    assert monitor.watches.change(watch.id, place="Portugal").label == "Mine"
    post(monitor, BLAST, source="c.example")
    assert raised(monitor) == [BLAST, FERRY]


@pytest.mark.parametrize(
    "change",
    [
        {"place": ""},
        {"text": "-x"},
        {"kind": "poem"},
        {"bundle": "weekly"},
        {"quiet": "22"},
        {"at": "9:00"},
        {"x": "y"},
    ],
)
def test_a_refused_change_changes_nothing(monitor, change):
    watch = monitor.watches.add(place="Portugal")
    with pytest.raises(OptionError):
        monitor.watches.change(watch.id, label="New", **change)
    assert monitor.watches.get(watch.id) == watch


def test_a_paused_watch_is_silent_and_resumes_with_what_is_new(monitor, server):
    watch = monitor.watches.add(place="Europe", notify=server.notify).id
    post(monitor, BLAST)
    assert monitor.watches.pause(watch).paused
    post(monitor, MUSEUM)
    assert (monitor.deliver(), len(monitor.search(watch=watch))) == (0, 2)
    monitor.watches.resume(watch)
    post(monitor, MUSEUM, ARENA, source="b.example")
    monitor.deliver()
    assert [message["title"] for message in server.messages] == raised(monitor) == [BLAST, ARENA]


def test_asking_for_fewer_sources_raises_what_was_waiting_as_one_message(monitor, server):
    post(monitor, FERRY)
    watch = monitor.watches.add(place="Europe", sources=3, notify=server.notify).id
    post(monitor, BLAST, ARENA)
    monitor.ingest([{"title": MUSEUM}], alerts=False)
    monitor.watches.change(watch, sources=2)
    assert raised(monitor) == []
    monitor.watches.change(watch, sources=1)
    assert raised(monitor) == [BLAST, ARENA]
    monitor.deliver()
    assert [message["title"] for message in server.messages] == ["News in Europe: 2 alerts"]
    post(monitor, BLAST, FERRY, source="b.example")
    assert len(raised(monitor)) == 2


def test_what_was_waiting_survives_an_edit_during_a_pause(monitor, server):
    watch = monitor.watches.add(place="Europe", sources=3, notify=server.notify).id
    post(monitor, BLAST, ARENA)
    monitor.watches.pause(watch)
    post(monitor, MUSEUM)
    monitor.watches.change(watch, sources=1)
    assert monitor.deliver() == 0
    monitor.watches.resume(watch)
    assert (monitor.deliver(), raised(monitor)) == (1, [BLAST, ARENA])


def test_a_merged_event_does_not_alert_again_after_an_edit(monitor):
    watch = monitor.watches.add(source="a.example").id
    post(monitor, ARENA, source="b.example")
    post(monitor, BLAST)
    monitor.corrections.merge([2], into=1)
    monitor.watches.change(watch, source="c.example")
    post(monitor, ARENA, source="c.example")
    assert (monitor.story(3).event, raised(monitor)) == (1, [BLAST])


def test_saving_the_same_watch_or_follow_again_makes_no_second(filled, server, other_server):
    add, follow = filled.watches.add, filled.watches.follow
    assert (add(place="Portugal", name="Veldra").repeated, add(place="PT", name="veldra ").repeated) == (False, True)
    assert add(place="PT", name="Veldra", notify=server.notify).addresses[0].id == 1
    for given in ({"event": 2}, {"examples": "s017"}, {"texts": "Dockers strike in Mombasa"}):
        assert follow(**given).id == follow(**given).id
    assert len(filled.watches.all()) == 4
    for other in ({"sources": 2}, {"label": "For Ana"}, {"notify": other_server.notify}, {"bundle": "daily"}):
        assert not add(place="PT", name="Veldra", **other).repeated
    assert not follow(event=2, examples="s017").repeated


def test_addresses_are_added_tested_and_removed_one_by_one(monitor, server):
    watches = monitor.watches
    watch = watches.add(place="Portugal", notify=f"{server.url('/one')},{server.url('/two')}").id
    mail = "mailto://me:hunter2@127.0.0.1?from=me@desk.example&to=ana@desk.example,bo@desk.example"
    watches.add_address(watch, mail, name="Desk")
    assert (watches.test(watch, 2), server.posted) == ([], ["/two"])
    assert "address 2" in server.messages[0]["message"]
    assert [(one.id, str(one)) for one in watches.remove_address(watch, 1).addresses] == [
        (2, f"http://{server.host}/…"),
        (3, "Desk: mail to ana@desk.example, bo@desk.example"),
    ]
    with pytest.raises(NotFoundError, match="no address 1"):
        watches.remove_address(watch, 1)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("me@example.org", "mailtos://USER:PASSWORD@SMTP_SERVER?from=SENDER&to=me@example.org"),
        ("mailto:me@example.org", "to=me@example.org"),
        ("me@example.org, you@example.org", "to=me@example.org"),
        ("https://example.org/hook, me@example.org", "to=me@example.org"),
        ("me:hunter2@example.org/hook", "must start with the kind of service"),
        ("mailto://me:hunter2", "cannot send to mailto://…"),
        (" \n ", "is blank"),
    ],
)
def test_a_mistyped_address_gets_advice_and_removes_nothing(monitor, server, typed, advice):
    watch = monitor.watches.add(place="Portugal", notify=server.notify)
    with pytest.raises(OptionError) as refusal:
        monitor.watches.change(watch.id, notify=typed)
    assert advice in str(refusal.value)
    assert "hunter2" not in str(refusal.value)
    assert monitor.watches.get(watch.id) == watch


@pytest.mark.parametrize("user", ["me", "me@desk.example"])
@pytest.mark.parametrize("password", ["p@hunter2", "p@hunter2#1", "p%40hunter2"])
def test_a_password_is_not_taken_for_a_host(monitor, server, user, password):
    mail = f"mailtos://{user}:{password}@desk.example"
    watch = monitor.watches.add(place="Portugal", notify=[f"http://{user}:{password}@{server.host}/hook", mail])
    assert [one.shown for one in watch.addresses] == [f"http://{server.host}/…", "mail to me@desk.example"]
    assert sender.described(mail) == "mail to me@desk.example"  # as an earlier release stored it
    assert "hunter2" not in str(watch)


def test_an_alert_that_an_address_never_got_says_so_for_good(monitor, server, other_server):
    other_server.accepting = False
    watch = monitor.watches.add(place="Portugal", notify=[server.notify, other_server.notify]).id
    post(monitor, BLAST)
    monitor.deliver()
    assert [(one.waiting, one.error[-3:]) for one in monitor.watches.get(watch).addresses] == [(0, ""), (1, "500")]
    monitor.watches.remove_address(watch, 2)
    monitor.watches.add_address(watch, server.url("/new"))
    monitor.retry()
    assert monitor.deliver() == 0
    assert monitor.alerts()[0].delivery == "Never delivered to 1 removed address. Delivered to 1 other"


def test_a_replacement_gets_the_alerts_that_were_waiting(monitor, server, other_server):
    watch = monitor.watches.add(place="Portugal", notify=other_server.notify).id
    post(monitor, BLAST)
    monitor.watches.add_address(watch, server.notify, replacing=1)
    assert (monitor.deliver(), len(server.messages), monitor.alerts()[0].delivery) == (1, 1, "Delivered")
