import pytest
from servers import item, rss

from firststory.monitor.follows.developments import Said
from firststory.store.follows import Brief


def brief(text, lang="en", kind="report"):
    title, _, lead = text.partition("\n")
    return Brief(1, 1, 1, 0.0, title, lead, lang, kind, "unknown", "", [], "", None)


@pytest.mark.parametrize(
    ("earlier", "later", "name"),
    [
        ("Ferry sinks, killing nine", "At least 22 dead in ferry disaster", "deaths"),
        ("Quake kills 900", "Quake death toll rises to 1,250", "deaths"),
        ("Blast hurts workers", "At least 20 wounded in blast", "injuries"),
        ("Manhunt for gunman", "Suspect arrested in shooting", "arrest"),
        ("Police could arrest the mayor", "Mayor arrested at home", "arrest"),
        ("Agency considers evacuation of its station", "Agency will bring its crew home early", "evacuation"),
        ("Broadcaster suspends its director", "Director resigns over payments", "departure"),
        ("Ferry sinks, killing nine", "9 dead as ferry sinks", None),
        ("Quake kills 900", "Quake kills 912", None),
        ("At least 50 dead in crash", "Crash kills 12", None),
        ("Crash shuts road\nThe driver is in custody.", "Driver arrested", None),
        ("Scholar cleared of fraud", "Scholar acquitted in fraud trial", None),
        ("Scandal grows", "Opposition demands that minister resign", None),
        ("Scandal grows", "Has the minister resigned?", None),
        ("Shooting kills one", "14-year-old killed in shooting", None),
        ("Storm kills three", "Storm is the worst since 1987 killed crops", None),
        ("Protests spread", "Exiled prince pleads for support", None),
        ("Mayor charged", "Mayor pleads not guilty", "plea"),
        ("Markets slide", "Markets slide again after minister resigns", None),
    ],
)
def test_what_is_new_is_told_from_a_repeat(earlier, later, name):
    found = Said([brief(earlier)]).add(brief(later))
    assert (found and found.name) == name


def test_a_translation_is_a_repeat_and_a_comment_is_no_news():
    said = Said([brief("Nine killed in fire, and owner arrested")])
    assert said.add(brief("Pożar: 9 osób zginęło, właściciel zatrzymany", "pl")) is None
    assert said.add(brief("Brand: Zahl der Toten steigt auf 14", "de")).name == "deaths"
    assert said.add(brief("Owner convicted, and rightly so", kind="comment")) is None


LEAD = "The ferry Tunu Pratama sank off Lombok in Indonesia on Monday, the coast guard said."
TOLL = "Divers at the wreck said that 31 people were killed."


@pytest.fixture
def followed(monitor, server):
    monitor.feeds.add(server.serve("/feed", rss(item("Ferry Tunu Pratama sinks off Lombok, killing nine", LEAD))))
    monitor.poll()
    monitor.watches.follow(event=1, notify=server.notify)
    later = [
        item("Nine dead as ferry Tunu Pratama sinks off Lombok", f"{LEAD} Boats are searching."),
        item("Divers search Tunu Pratama ferry that sank off Lombok", f"{TOLL} {LEAD}"),
        item("31 dead as Tunu Pratama ferry sinks off Lombok", f"{LEAD} Families wait."),
    ]
    server.serve("/feed", rss(*later))
    monitor.poll()
    assert {story.event for story in monitor.search()} == {1}
    return monitor


def test_a_higher_toll_in_a_followed_event_is_sent_once_with_its_sentence(followed, server):
    (alert,), (message,) = followed.alerts(), server.messages
    assert alert.reason == "new in this event: deaths"
    assert "31" in alert.development
    assert alert.development in f"{message['title']} {message['message']}"


def test_the_sentence_does_not_outlast_its_story(followed):
    followed.forget(followed.alerts()[0].story)
    assert (followed.alerts(), followed.check()) == ([], [])


def test_a_paused_follow_tells_of_no_development(followed):
    followed.watches.pause(1)
    story, *_ = followed.post({"title": "44 dead as Tunu Pratama ferry sinks off Lombok", "text": LEAD, "source": "b"})
    assert (story.event, len(followed.alerts())) == (1, 1)


def toll(count, source):
    return {
        "id": source,
        "url": f"https://example.org/{source}",
        "title": f"{count} dead as Tunu Pratama ferry sinks off Lombok",
        "text": LEAD,
        "source": source,
    }


def test_a_toll_that_is_raised_in_place_is_told_once(monitor):
    monitor.post(toll(9, "a"))
    monitor.watches.follow(examples=1)
    for story in (toll(31, "a"), toll(31, "b"), toll(32, "a"), toll("Dozens", "a"), toll("Dozens", "b"), toll(31, "c")):
        monitor.post(story)
    assert [(alert.story, alert.development) for alert in monitor.alerts()] == [(1, toll(31, "a")["title"])]


def test_a_quiet_import_of_a_revision_raises_nothing(monitor):
    monitor.post(toll(9, "a"))
    monitor.watches.follow(examples=1)
    assert (monitor.ingest([toll(31, "a")], alerts=False).revised, monitor.alerts()) == (1, [])


def test_of_tolls_that_arrive_together_only_the_highest_is_told(followed):
    followed.post([toll(count, f"source {count}") for count in (40, 50, 70, 60)])
    assert [alert.development[:2] for alert in followed.alerts()[:-1]] == ["70"]


def test_a_copy_tells_only_of_a_higher_toll():
    said = Said([brief("Ferry sinks, killing nine")])
    assert said.add(brief("Passengers rescued as ferry sinks")._replace(copy_of=1)) is None
    assert said.add(brief("Ferry sinks, killing 31")._replace(copy_of=1)).name == "deaths"
