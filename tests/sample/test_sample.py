import json
from urllib.parse import urlsplit

from firststory import sample

STORIES = [json.loads(line) for line in sample.PATH.read_text(encoding="utf-8").splitlines()]


def test_stories_are_in_time_order_with_ids_of_their_own():
    times = [story["time"] for story in STORIES]
    assert times == sorted(times)
    assert len({story["id"] for story in STORIES}) == len(STORIES)


def test_no_story_can_pass_for_real_news():
    for story in STORIES:
        assert story["tags"] == ["invented"]
        assert urlsplit(story["url"]).hostname == story["source"]
        assert story["source"].endswith(".example")
