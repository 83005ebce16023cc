from dataclasses import replace

import pytest

from firststory.core.errors import NotFoundError, OptionError
from firststory.monitor import Monitor


def state(monitor):
    return list(monitor.all_stories()), list(monitor.all_events())


def reprint(story, source="late.example"):
    return replace(story, id="late", source=source, url="")


def test_a_merged_event_redirects_and_the_merge_can_be_undone(filled):
    before, a, b, c = state(filled), *(filled.story(story).event for story in ("s001", "s002", "s005"))
    sizes = filled.event(a).stories + filled.event(b).stories
    filled.corrections.merge(b, into=a)
    assert (filled.show(b).event.id, filled.event(a).stories, filled.story("s002").moved) == (a, sizes, True)
    assert filled.storyline(b)[0].id == filled.event(a).storyline
    filled.corrections.merge(b, into=c)
    assert filled.event(b).id == filled.event(a).id == c
    assert filled.check() == []
    with pytest.raises(OptionError, match="Undo that one first"):
        filled.corrections.undo(1)
    assert [filled.corrections.undo().id for _ in range(2)] == [2, 1]
    assert state(filled) == before
    with pytest.raises(NotFoundError):
        filled.corrections.undo()


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize("kind", ["merge", "split", "move"])
def test_later_decisions_respect_what_another_process_corrected(monitor, sample, kind, restarted):
    monitor.ingest(sample[:4])
    monitor._writer.save(1)
    other, mombasa = Monitor(monitor.path).corrections, monitor.story("s002").event
    correct = {
        "merge": lambda: other.merge(monitor.story("s003").event, into=mombasa),
        "split": lambda: other.split("s003"),
        "move": lambda: other.move("s003", to=mombasa),
    }
    event = correct[kind]().event
    later = Monitor(monitor.path) if restarted else monitor
    later.ingest([reprint(sample[2]), sample[4]])
    assert later.story("late").event == event != later.story("s005").event
    assert later.check() == []


def test_a_split_takes_copies_along_and_its_id_is_never_reused(monitor, sample):
    monitor.ingest(sample[:4])
    origin, parted = monitor.story("s001").event, monitor.corrections.split("s001").event
    assert [story.id for story in monitor.show(parted).timeline] == ["s001", "s004"]
    monitor.ingest([reprint(sample[0])])
    monitor.corrections.undo()
    monitor.ingest([sample[4]])
    assert monitor.event(parted).id == monitor.story("late").event == origin
    assert monitor.story("s005").event > parted


def test_a_name_lasts_until_it_is_undone(monitor, sample):
    monitor.ingest(sample[:1])
    monitor.corrections.rename(1, " Storm\nOdalys ")
    monitor.ingest(sample[:4])
    assert monitor.event(1).title == "Storm Odalys"
    monitor.corrections.undo()
    assert monitor.event(1).title == sample[0].title


def test_a_correction_raises_no_second_alert(monitor, sample):
    monitor.watches.add(place="Portugal")
    assert len(monitor.ingest(sample[:3]).alerts) == 1
    monitor.corrections.split("s003")
    monitor.corrections.merge(1, into=monitor.story("s002").event)
    assert monitor.ingest([reprint(sample[2]), reprint(sample[0], "later.example")]).alerts == ()


def test_senseless_corrections_are_refused(filled):
    before, corrections = state(filled), filled.corrections
    for attempt in (
        lambda: corrections.merge(1, into=1),
        lambda: corrections.split(["s001", "s002"]),
        lambda: corrections.split("s005"),
        lambda: corrections.move("s001", to=1),
        lambda: corrections.merge(2**70, into=1),
    ):
        with pytest.raises(OptionError):
            attempt()
    with pytest.raises(NotFoundError):
        corrections.move("s001", to=9999)
    assert (state(filled), corrections.all()) == (before, [])


def test_a_number_that_is_also_another_storys_id_is_not_guessed_at(monitor):
    monitor.ingest([{"id": 2, "title": "Ferry sinks"}, {"id": 1, "title": "Comet seen"}])
    with pytest.raises(OptionError, match="several stories"):
        monitor.forget("1")
    assert [monitor.story(name).title for name in (1, "#1", "id:1")] == ["Ferry sinks", "Ferry sinks", "Comet seen"]


def test_a_merge_passes_a_given_title_on_or_says_that_it_is_dropped(filled):
    corrections, own = filled.corrections, filled.event(1).title
    corrections.rename(2, "Dock strike")
    merge = corrections.merge(2, into=1)
    assert merge.description == "Merged event 2 into event 1. It takes the title given to event 2"
    assert filled.event(1).title == "Dock strike"
    corrections.rename(1, "Ports")
    with pytest.raises(OptionError, match="correction 3 changed the same events"):
        corrections.undo(merge.id)
    corrections.undo()
    corrections.undo()
    assert (filled.event(1).title, filled.event(2).title) == (own, "Dock strike")
    corrections.rename(1, "Ports")
    merge = corrections.merge(2, into=1)
    assert merge.description.endswith("The title given to event 2 is no longer used")
    assert (merge.title, merge.headlines) == ("Ports", ("Dock strike",))


def test_the_log_has_headlines_until_their_stories_are_forgotten(filled):
    headline = filled.story("s003").headline
    filled.corrections.split("s003")
    assert [(one.title, one.headlines) for one in filled.corrections.all()] == [(headline, (headline,))]
    filled.forget("s003")
    assert [(one.title, one.headlines) for one in filled.corrections.all()] == [("", ())]
