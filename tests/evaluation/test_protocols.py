import pytest
from pytest import approx

from firststory.core.errors import InputError
from firststory.core.story import Story
from firststory.evaluation import online_protocol, tracking_protocol


def stream(words):
    """A story's label is its first letter, and "." is unlabelled."""
    return [Story(text=word, event=None if word == "." else word[0], path=(word[0],)) for word in words.split()]


def by_word(stories):
    """A story is new if its word is."""
    words = [story.text for story in stories]
    return [{"id": s.id, "new": s.text not in words[:place], "novelty": len(s.text)} for place, s in enumerate(stories)]


def test_each_pass_takes_out_every_events_first_story():
    seen = []

    def spy(stories):
        seen.append([story.id for story in stories])
        assert not any(story.event or story.path for story in stories)
        return by_word(stories)

    online_protocol(stream("a . b a a b"), spy)
    assert seen == [[1, 2, 3, 4, 5, 6], [2, 4, 5, 6], [2, 5]]


def test_the_passes_are_averaged_both_ways():
    # The passes' tables are 2, 1, 0, 2, then 2, 1, 0, 0, then 1, 0, 0, 0.
    result = online_protocol(stream("a . b a ax b"), by_word)
    assert (result.passes, result.targets, result.micro_recall) == (3, 5, 1)
    assert (result.micro_precision, result.micro_false_alarm) == approx((5 / 7, 2 / 4))
    assert (result.macro_precision, result.macro_false_alarm) == approx((7 / 9, 2 / 3))
    assert result.topic_weighted_cost == approx(4.9 * (2 / 3 + 0) / 2)
    assert result.curve.precision == approx([1 / 3, 5 / 9])


def test_there_are_eleven_passes():
    assert online_protocol(stream("a " * 30), by_word).passes == 11


def test_two_systems_are_compared_on_the_same_passes():
    def never(stories):
        return [{"id": story.id, "new": False} for story in stories]

    result = online_protocol(stream("a b a b"), by_word, against=never)
    assert result.figures["macro_f1"].difference == (1, 1)
    assert "first_story_min_cost" not in result


def test_a_system_that_drops_a_story_is_told_in_which_pass():
    with pytest.raises(InputError, match="pass 1 of the stream"):
        online_protocol(stream("a a"), lambda stories: by_word(stories)[1:])


def test_tracking_from_one_two_and_four_examples():
    def same_word(stories, examples):
        assert not any(story.event or story.path for story in stories)
        known = {story.text for story in stories if story.id in examples}
        return [{"id": s.id, "score": int(s.text in known), "on_topic": s.text in known} for s in stories]

    results = tracking_protocol(stream("a ax b ay az ax ay ."), same_word)
    assert {examples: result.cost for examples, result in results.items()} == approx({1: 1, 2: 3 / 4, 4: 0})
