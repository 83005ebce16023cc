import pytest
from servers import item, rss

from firststory.monitor.follows.developments import TURN, Said
from firststory.monitor.follows.terms import terms_of
from firststory.store.follows import Brief


def told(text, lang="en", kind="report", hour=0, source=0, copy_of=None):
    title, _, lead = text.partition("\n")
    return terms_of([Brief(1, 1, 1, hour * 3600, title, lead, lang, kind, "unknown", "", [], "", copy_of, source)])[0]


def developments(*stories):
    """The name of what each story after the first adds."""
    said = Said()
    return [found and found.name for found in map(said.add, stories)][1:]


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
        ("Quake shakes city", "Quake leaves 0 injured", None),
        ("At least 50 dead in crash", "Crash kills 12", None),
        ("Crash shuts road\nThe driver is in custody.", "Driver arrested", None),
        ("Scholar cleared of fraud", "Scholar acquitted in fraud trial", None),
        ("Scandal grows", "Opposition demands that minister resign", None),
        ("Scandal grows", "Has the minister resigned?", None),
        ("Shooting kills one", "14-year-old killed in shooting", None),
        ("Storm kills three", "Storm is the worst since 1987 killed crops", None),
        ("Protests spread", "Exiled prince pleads for support", None),
        ("Leader is flown to jail", "Leader greets crowd\nThe ousted leader waved.", None),
        ("Mayor charged", "Mayor pleads not guilty", "plea"),
        ("Markets slide", "Markets slide again after minister resigns", None),
    ],
)
def test_what_is_new_is_told_from_a_repeat(earlier, later, name):
    assert developments(told(earlier), told(later)) == [name]


@pytest.mark.parametrize(
    "correction", ["Crash death toll revised down from 288 to 240", "Crash\nOfficials lowered the toll to 240."]
)
def test_a_toll_that_is_revised_down_is_told_once_and_the_old_one_stays_silent(correction):
    later = [correction, correction, "Mourning for 288 dead in crash", "Crash kills 240", "Crash toll rises to 270"]
    found = developments(told("Crash kills 288"), *map(told, later))
    assert found == ["fewer deaths", None, None, None, "deaths"]


def test_a_step_below_the_headline_is_told_once():
    first, headline = told("Crash shuts road"), told("Driver arrested")
    opening = told("Road still shut\nThe driver was arrested on Monday.")
    assert developments(first, opening, headline) == ["arrest", None]
    for text in ("Crews are at work. The driver was arrested.", "The driver had been arrested before."):
        assert developments(first, told(f"Road still shut\n{text}"), headline, headline) == [None, "arrest", None]


FIRE = ["Fire guts Oslo hostel", "Oslo hostel burns overnight", "Hostel in Oslo is gutted by fire"]
ARSON = ["Arson behind Oslo hostel fire", "Hostel fire was arson", "Oslo hostel: arson, say police"]


@pytest.mark.parametrize(
    ("titles", "hours", "sources", "found"),
    [
        (ARSON, (20, 21, 22), (1, 2, 3), [None, TURN, None]),
        (ARSON, (20, 21, 22), (1, 1, 3), [None, None, TURN]),
        (ARSON, (20, 50, 51), (1, 2, 3), [None] * 3),
        (ARSON, (2, 3, 4), (1, 2, 3), [None] * 3),
        (["Faulty heater caused hostel fire", "Oslo fire traced to faulty heater"], (2, 3), (1, 2), [None, TURN]),
        ([ARSON[0], "Was the hostel fire arson?"], (20, 21), (1, 2), [None, None]),
    ],
)
def test_any_turn_is_told_when_a_second_source_has_it(titles, hours, sources, found):
    later = [told(title, hour=hour, source=source) for title, hour, source in zip(titles, hours, sources, strict=True)]
    assert developments(*map(told, FIRE), *later)[2:] == found


def test_another_language_is_no_turn():
    titles = ["Feuer in Oslo", "Herberge brennt", "Großbrand zerstört Herberge", "Oslo: Großbrand zerstört Haus"]
    german = [told(title, "de", hour=20 * at, source=at) for at, title in enumerate(titles)]
    assert not any(developments(*map(told, FIRE * 2), *german))


def test_a_translation_is_a_repeat_and_a_comment_is_no_news():
    assert developments(
        told("Nine killed in fire, and owner arrested"),
        told("Pożar: 9 osób zginęło, właściciel zatrzymany", "pl"),
        told("Brand: Zahl der Toten steigt auf 14", "de"),
        told("Owner convicted, and rightly so", kind="comment"),
    ) == [None, "deaths", None]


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
    copies = (told(title, copy_of=1) for title in ("Passengers rescued as ferry sinks", "Ferry sinks, killing 31"))
    assert developments(told("Ferry sinks, killing nine"), *copies) == [None, "deaths"]


def test_a_split_event_repeats_no_lower_toll(monitor):
    monitor.post([toll(50, "a"), toll(9, "b") | {"text": f"Boats are searching. {LEAD}"}])
    monitor.corrections.split([2])
    monitor.watches.follow(examples=[1, 2])
    for count, tolls in ((20, []), (80, ["80"])):
        monitor.post(toll(count, "b") | {"text": f"Boats are searching. {LEAD}"})
        assert [alert.development[:2] for alert in monitor.alerts()] == tolls


ARREST = toll(9, "b") | {
    "title": "Lombok mourns nine from ferry Tunu Pratama",
    "text": "The captain of the Tunu Pratama was arrested on Monday, after his ferry sank off Lombok in Indonesia.",
}
LOWERED = toll(9, "a") | {"title": "Tunu Pratama ferry toll off Lombok is revised down to 40"}


def reworded(story):
    return story | {"text": story["text"].replace("on Monday", "early on Monday")}


@pytest.mark.parametrize(
    ("batches", "told_of"),
    [
        ([[ARREST], [reworded(ARREST)]], ["arrest"]),
        ([[toll(50, "b")], [LOWERED], [reworded(LOWERED)]], ["deaths", "fewer deaths"]),
        ([[toll(31, "a") | {"url": ""}, reworded(toll(31, "a")) | {"id": None}]], ["deaths"]),
        ([[toll(90, "a") | {"url": ""}, reworded(toll(9, "a")) | {"id": None}]], []),
    ],
)
def test_rewording_neither_repeats_a_development_nor_hides_it(monitor, batches, told_of):
    monitor.post(toll(9, "a"))
    monitor.watches.follow(examples=1)
    for batch in batches:
        monitor.post(batch)
    assert any(story.revisions for story in monitor.search())
    assert [alert.reason.rpartition(": ")[2] for alert in monitor.alerts()[::-1]] == told_of


def test_rewording_the_first_story_tells_nothing(monitor):
    monitor.post(ARREST)
    monitor.watches.follow(examples=1)
    assert (monitor.ingest([reworded(ARREST)], alerts=True).revised, monitor.alerts()) == (1, [])
