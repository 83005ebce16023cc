import subprocess
import sys

import pytest

from firststory.core.errors import InputError, NotFoundError, OptionError
from firststory.monitor import Monitor
from firststory.monitor.follows.terms import terms_of_text
from firststory.monitor.follows.topic import Tally, Topic
from firststory.monitor.follows.window import Weighted, Window

STRIKE = {2, 6, 37, 48, 69, 73, 74}
RECALL = {17, 19, 20, 32, 52, 56, 90, 91}


def taken(monitor, follow):
    return {story.number for story in monitor.search(watch=follow.id, limit=100)}


@pytest.mark.parametrize(
    "way", [{"examples": 2}, {"texts": "Dockers strike in Mombasa over driverless cranes"}, {"texts": "Mombasa strike"}]
)
def test_a_story_a_pasted_text_and_two_words_find_the_same_storyline(filled, way):
    assert taken(filled, filled.watches.follow(**way)) == STRIKE


def test_restarts_and_batches_change_nothing(tmp_path, monitor, sample):
    monitor.ingest(sample[:18])
    follow = monitor.watches.follow(examples=17)
    monitor.backup(tmp_path / "other.db")
    monitor.ingest(sample)
    for stop in (30, 53, len(sample)):
        with Monitor(tmp_path / "other.db") as other:
            other.ingest(sample[:stop])
            found = taken(other, follow)
    assert found == taken(monitor, follow) == RECALL


def test_a_story_that_returns_after_months_is_taken(filled):
    follow = filled.watches.follow(examples=17)
    later = [
        {"title": "Veldra Foods fined over listeria in its cheese", "time": "2026-11-02"},
        {"title": "French cheese exports reach a record", "time": "2026-11-02"},
    ]
    filled.ingest(later)
    assert taken(filled, follow) - RECALL == {filled.search(text="Veldra fined")[0].number}


def test_a_text_without_words_is_refused(filled):
    with pytest.raises(InputError, match="no words to follow"):
        filled.watches.follow(texts="?! ...")
    assert filled.watches.all() == []


def test_starting_a_follow_loads_no_kernels(filled):
    code = "import sys, firststory; firststory.Monitor(sys.argv[1]).watches.follow(examples=2); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, filled.path], capture_output=True, text=True, check=True)
    assert "numba" not in loaded.stdout.split()


@pytest.mark.parametrize(("story", "removed"), [(6, (6,)), (48, (48,)), (73, (73, 74))])
def test_not_this_removes_only_its_like_and_can_be_taken_back(filled, story, removed):
    follow = filled.watches.follow(examples=2)
    filled.watches.teach(follow.id, rejected=story)
    lesson, example = filled.watches.lessons(follow.id)
    assert (lesson.story, lesson.on_topic, lesson.added, lesson.removed) == (story, False, (), removed)
    assert (example.story, example.time) == (2, None)
    assert taken(filled, follow) == STRIKE - set(removed)
    assert filled.watches.undo(follow.id, story).added == removed
    assert (taken(filled, follow), filled.watches.get(follow.id), filled.alerts()) == (STRIKE, follow, [])


def test_taking_back_an_example_also_drops_what_it_has_brought_since(monitor, sample):
    monitor.ingest(sample[:19])
    follow = monitor.watches.follow(examples=2)
    monitor.watches.teach(follow.id, examples=17)
    assert monitor.watches.lessons(follow.id)[0].added == (17, 19)
    monitor.ingest(sample)
    assert taken(monitor, follow) >= STRIKE | {17, 19, 20, 32}
    monitor.watches.undo(follow.id, 17)
    assert taken(monitor, follow) == STRIKE


def test_taking_back_a_rejection_finds_what_it_has_kept_out_since(monitor, sample):
    monitor.ingest(sample[:73])
    follow = monitor.watches.follow(examples=2)
    monitor.watches.teach(follow.id, rejected=73)
    monitor.ingest(sample)
    assert monitor.watches.undo(follow.id, 73).added == (73, 74)


def test_a_lesson_that_cannot_stand_changes_nothing(filled):
    follow = filled.watches.follow(examples=2)
    with pytest.raises(OptionError, match="no example left"):
        filled.watches.teach(follow.id, rejected=[48, 2])
    with pytest.raises(OptionError, match="no example left"):
        filled.watches.undo(follow.id, 2)
    with pytest.raises(OptionError, match="Give it once"):
        filled.watches.teach(follow.id, examples=48, rejected=48)
    with pytest.raises(NotFoundError, match="was not taught"):
        filled.watches.undo(follow.id, 48)
    assert (taken(filled, follow), filled.watches.get(follow.id)) == (STRIKE, follow)


def test_a_follow_gains_and_loses_the_stories_of_a_merge(filled):
    event = filled.story(2).event
    follow = filled.watches.follow(event=event)
    filled.corrections.merge(filled.story(17).event, into=event)
    assert 17 in taken(filled, follow)
    filled.corrections.undo()
    assert (taken(filled, follow), filled.alerts()) == (STRIKE, [])


def test_not_this_spares_stories_that_are_more_like_the_topic(monitor):
    titles = [f"Mombasa dockers strike over driverless cranes, day {day}" for day in range(2, 6)]
    titles += [
        "Mombasa dockers strike over driverless cranes amid blackout",
        "Blackout, looting and curfew in Mombasa strike",
    ]
    monitor.ingest([{"title": title, "source": f"{at}.example", "lang": "en"} for at, title in enumerate(titles)])
    follow = monitor.watches.follow(examples=1)
    monitor.watches.teach(follow.id, rejected=6)
    assert taken(monitor, follow) == {1, 2, 3, 4, 5}


SPEAKER = [
    "Kevin McCarthy fails to win House speaker vote on first ballot",
    "Republican rebels block McCarthy's bid for speaker",
    "McCarthy loses 11th ballot as speaker deadlock drags on",
    "Kevin McCarthy elected House speaker after 15 rounds of voting",
]


POPE = [
    "Former Pope Benedict XVI dies at 95",
    "Pope Benedict, who resigned in 2013, has died, Vatican says",
    "Thousands mourn Pope Benedict at St Peter's",
    "Pope Francis leads funeral of Benedict at the Vatican",
]


def ingest(monitor, titles, day):
    monitor.ingest([{"title": title, "time": day, "source": f"{at}.example"} for at, title in enumerate(titles)])


@pytest.mark.parametrize("is_pasted", [False, True])
@pytest.mark.parametrize(
    ("first", "others", "later"),
    [
        (
            SPEAKER,
            ["Cormac McCarthy, author of The Road, dies at 89", "House passes farm bill"],
            ["Gaetz moves to oust McCarthy", "McCarthy removed by hardline Republicans"],
        ),
        (
            POPE,
            ["Pope Francis leaves hospital, Vatican says", "Pope Francis names 21 new cardinals"],
            ["Vatican opens Benedict's tomb to visitors", "Pope Benedict's last book is published"],
        ),
    ],
)
def test_a_follow_resumes_after_months_but_takes_no_namesake_or_successor(filled, is_pasted, first, others, later):
    start = filled.cursor() + 1
    ingest(filled, first, "2026-04-02")
    follow = filled.watches.follow(texts=first[0]) if is_pasted else filled.watches.follow(examples=start)
    ingest(filled, others + later, "2026-11-02")
    assert {story.title for story in filled.search(watch=follow.id)} == {*first, *later}


def test_a_new_follow_asks_less_of_a_headline_only_while_its_story_is_in_the_news():
    def chance(title, day):
        story = terms_of_text(title)
        story = story._replace(story=story.story._replace(number=2, event=2, storyline=2, time=day * 86400))
        return topic.chance(Weighted(story, Window()), Tally(), 2)

    example = terms_of_text("Beekeepers blockade Ljubljana over honey imports")
    example = example._replace(story=example.story._replace(number=1))
    topic = Topic([example])
    topic.take(example)
    lead = "Vets, foresters, brewers and florists sat in the gallery of the chamber."
    named, unnamed = f"Senate hears beekeepers\n{lead}", f"Senate holds a hearing\nBeekeepers came. {lead}"
    assert chance(named, 1) > chance(named, 9)
    assert chance(unnamed, 1) == chance(unnamed, 9)
