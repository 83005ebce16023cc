"""The borders of the default method's time shards cut nothing."""

import tempfile
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from streams import made_up

import firststory
from firststory import OptionError, Story
from firststory.clustering import archive, spool
from firststory.clustering.hindsight import bridges, method, sweep
from firststory.clustering.hindsight.passes import LINK, LinkGraph, link_both_ways
from firststory.clustering.hindsight.shards import ArchiveGraph, shards_of
from firststory.clustering.sparse import renumbered
from firststory.sample import PATH

pytestmark = pytest.mark.usefixtures("own_cache")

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
    whole = ArchiveGraph([first, second], [range(5), range(2, 7)])
    assert whole.leaders.tolist() == [0, 1, 1, 3, 3, 3, 6]
    assert whole.times.tolist() == list(range(7))
    assert renumbered(whole.storylines).tolist() == [0, 1, 1, 1, 0, 1, 2]
    assert sorted(whole.links_near(0)[["story", "other"]].tolist()) == [(1, 2), (2, 1), (3, 4), (3, 5), (4, 3), (5, 3)]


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


def test_a_story_has_the_same_vector_whichever_others_are_read_with_it():
    def by_key(vectors, keys, row):
        cells = vectors.part(row, row + 1).cells
        return dict(zip(keys[cells["term"]].tolist(), cells["weight"].tolist(), strict=True))

    shards, analyze = shards_of(100, 64), firststory.Detector().analyze
    graphs = [link_both_ways([analyze(STREAM[shard.start : shard.stop])], {}) for shard in shards]
    stories = [3, shards[0].stop - 1, shards[0].stop, 99]
    vectors, keys = ArchiveGraph(graphs, shards).facet("words", np.array(stories))
    assert len(set(keys)) == len(keys)
    for row, (story, at) in enumerate(zip(stories, (0, 0, 1, 1), strict=True)):
        expected = by_key(graphs[at].facets["words"], graphs[at].keys["words"], story - shards[at].start)
        assert by_key(vectors, keys, row) == expected != {}


def test_merging_never_holds_much_more_than_a_shard_and_the_levels_still_nest(monkeypatch):
    sizes, merged = [], sweep.merged
    monkeypatch.setattr(sweep, "merged", lambda graph, *rest: sizes.append(len(graph.times)) or merged(graph, *rest))
    monkeypatch.setattr(sweep, "MOST_OUTSIDE", 5)
    result = firststory.cluster(STREAM, shard_size=80)
    assert max(sizes) <= 2 * 80 + 5
    assert firststory.evaluate(STREAM, result).b3_f1 > 0.9
    for coarse, fine in pairwise(["storyline", "event", "sub-event"]):
        assert sum(len(one.cut(fine)) for one in result.cut(coarse)) == len(result.cut(fine))


def test_stories_and_evidence_on_disk_give_what_those_in_memory_do(monkeypatch, sample):
    expected = firststory.cluster(sample)
    monkeypatch.setattr(spool, "HELD_BYTES", 1)
    found = firststory.cluster(PATH)
    assert found == expected
    assert found.root.stories == expected.root.stories
    assert found.to_json() == expected.to_json()


def test_a_temporary_folder_that_cannot_be_written_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(spool, "HELD_BYTES", 1)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(firststory.FirstStoryError, match=r"temporary file in .*gone.*TMPDIR"):
        firststory.cluster(PATH)


@pytest.mark.filterwarnings("error")
def test_a_full_disk_gives_one_error_and_no_other_when_the_file_is_closed(monkeypatch):
    if not Path("/dev/full").exists():
        pytest.skip("needs a device that is always full")
    monkeypatch.setattr(spool, "HELD_BYTES", 1)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Path("/dev/full").open("w+b"))  # noqa: SIM115
    full = spool.Spool()
    with pytest.raises(firststory.FirstStoryError, match="No space left"):
        full.write(b"story")
    del full


def test_the_pieces_in_which_stories_are_studied_change_nothing(monkeypatch):
    expected = firststory.cluster(STREAM, shard_size=150)
    monkeypatch.setattr(archive, "PIECE_STORIES", 7)
    assert np.array_equal(firststory.cluster(STREAM, shard_size=150).linkage(), expected.linkage())


def test_a_shard_too_small_for_a_lead_in_is_refused():
    with pytest.raises(OptionError, match="shard_size"):
        firststory.cluster(STREAM, shard_size=3)
