"""The borders of the default method's time shards cut nothing."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from streams import made_up

import firststory
from firststory import OptionError, Story
from firststory.clustering import archive
from firststory.clustering.hindsight import bridges, method
from firststory.clustering.hindsight.passes import LINK, LinkGraph
from firststory.clustering.hindsight.shards import shards_of, stitched
from firststory.clustering.sparse import renumbered

STREAM = made_up(400)
SINKING = (
    "The ferry Tunu Pratama sank off Lombok in Indonesia with 53 passengers aboard. Captain Budi Santoso blamed a leak "
    "in the engine room, and rescuers searched the strait for survivors through the night."
)
FERRY = Story(id="first", title="Ferry Tunu Pratama sinks off Lombok", text=SINKING, source="a", lang="en")
LATER = {
    "reprint": replace(FERRY, source="b"),
    "follow-up": Story(
        title="Lombok rescuers search for survivors of ferry Tunu Pratama",
        text="Rescuers off Lombok found more passengers of the sunken ferry Tunu Pratama, said captain Budi Santoso.",
        lang="en",
    ),
}


@pytest.mark.parametrize("count", [1, 11, 80, 81, 150, 151, 1234])
def test_shards_cover_the_archive_and_overlap_by_their_lead_in(count):
    shards = shards_of(count, 80)
    assert (shards[0].start, shards[-1].stop) == (0, count)
    assert max(map(len, shards)) <= 80
    assert (len(shards) == 1) == (count <= 80)
    assert all(before.stop - shard.start == 10 for before, shard in pairwise(shards))


def test_events_are_found_as_well_in_many_shards_as_in_one():
    whole, sharded = (firststory.evaluate(STREAM, firststory.cluster(STREAM, shard_size=n)).b3_f1 for n in (400, 80))
    assert sharded > max(whole - 0.02, 0.9)


def test_stitching_continues_storylines_and_counts_each_link_once():
    def graph(leaders, storylines, links):
        found = np.array([(story, other, 0, 0.5) for story, other in links], LINK)
        return LinkGraph(np.array(leaders), np.array(storylines), np.arange(5.0), np.zeros(5, np.uint64), found, {}, {})

    first = graph([0, 1, 1, 3, 3], [1, 2, 2, 2, 1], [(2, 1), (4, 3), (1, 2), (3, 4)])
    second = graph([0, 1, 2, 1, 4], [7, 7, 7, 7, 1], [(2, 1), (3, 1), (1, 2), (1, 3)])
    whole = stitched([first, second], [range(5), range(2, 7)])
    assert whole.leaders.tolist() == [0, 1, 1, 3, 3, 3, 6]
    assert whole.times.tolist() == list(range(7))
    assert renumbered(whole.storylines).tolist() == [0, 1, 1, 1, 0, 1, 2]
    assert sorted(whole.links[["story", "other"]].tolist()) == [(1, 2), (2, 1), (3, 4), (3, 5), (4, 3), (5, 3)]


@pytest.mark.parametrize(("kind", "words"), [("follow-up", bridges.HEAVIEST_WORDS), ("reprint", 0)])
def test_a_bridge_joins_stories_that_no_shard_holds_together(kind, words, monkeypatch):
    def joined():
        records = firststory.cluster(stories, shard_size=24)
        return records[5].event == records[-1].event

    stories = [*STREAM[:5], FERRY, *STREAM[5:70], replace(LATER[kind], id="later", time=STREAM[70].time)]
    monkeypatch.setattr(bridges, "HEAVIEST_WORDS", words)  # a reprint needs none
    assert joined()
    monkeypatch.setattr(method, "bridges_of", lambda *_: {})
    assert not joined()


def test_the_pieces_in_which_stories_are_studied_change_nothing(monkeypatch):
    expected = firststory.cluster(STREAM, shard_size=150)
    monkeypatch.setattr(archive, "PIECE_STORIES", 7)
    assert np.array_equal(firststory.cluster(STREAM, shard_size=150).linkage(), expected.linkage())


def test_a_shard_too_small_for_a_lead_in_is_refused():
    with pytest.raises(OptionError, match="shard_size"):
        firststory.cluster(STREAM, shard_size=3)
