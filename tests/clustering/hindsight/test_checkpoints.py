"""A stopped run goes on from its finished shards, and from no others."""

import os
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from streams import made_up

import firststory
from firststory.clustering.hindsight import checkpoints
from firststory.clustering.hindsight.method import Hindsight

STREAM = made_up(60)
SHARDS = 3


@pytest.fixture
def linked(monkeypatch, own_cache):
    """Cluster, and give the result and how many shards were linked. With `stop`, press Ctrl-C after so many."""
    link = Hindsight.link_shard

    def run(stories=STREAM, stop=None, **options):
        calls = []

        def counted(*arguments):
            if len(calls) == stop:
                raise KeyboardInterrupt
            calls.append(1)
            return link(*arguments)

        monkeypatch.setattr(Hindsight, "link_shard", counted)
        try:
            return firststory.cluster(stories, **{"shard_size": 24, **options}), len(calls)
        except KeyboardInterrupt:
            return None, len(calls)

    return run


def test_a_stopped_run_goes_on_to_the_same_result_and_leaves_nothing(linked, own_cache, caplog):
    expected, count = linked()
    assert (count, list(own_cache.iterdir()), "Resuming" in caplog.text) == (SHARDS, [], False)
    assert linked(stop=2) == (None, 2)
    (folder,) = own_cache.iterdir()
    assert folder.stat().st_mode & 0o077 == 0
    for file in folder.iterdir():
        with np.load(file, allow_pickle=False) as arrays:
            assert not any(STREAM[0].title.encode() in array.tobytes() for array in arrays.values())
    found, count = linked()
    assert (found, count, list(own_cache.iterdir())) == (expected, 1, [])
    assert np.array_equal(found.linkage(), expected.linkage())
    assert "finished 2 of 3 shards" in caplog.text


def test_other_stories_options_models_or_code_reuse_nothing(linked, own_cache, monkeypatch, tmp_path):
    model, places = firststory.Model.shipped(False), tmp_path / "places.csv"
    model.save(tmp_path / "model.npz")
    places.write_text("name,lat,lon\nLisbon,1,2\n")
    options = {"model": tmp_path / "model.npz", "places": places}

    def is_new(stories=STREAM, **more):
        before = len(list(own_cache.glob("*")))
        linked(stories, stop=1, **options | more)
        return len(list(own_cache.glob("*"))) > before

    assert is_new()
    assert not is_new()
    assert is_new([*STREAM[:-1], replace(STREAM[-1], text="Corrected.")])
    assert is_new(granularity=1)
    assert is_new(shard_size=25)
    places.write_text("name,lat,lon\nLisbon,1,3\n")
    assert is_new()
    model.networks["output"] *= 2
    model.save(tmp_path / "model.npz")
    assert is_new()
    monkeypatch.setattr("firststory.detection.detector.analysis_fingerprint", lambda: "upgraded")
    assert is_new()


def test_every_field_that_the_linker_reads_is_in_the_digest():
    story = STREAM[0]
    changes = dict.fromkeys(["id", "title", "text", "source", "url", "lang"], "other")
    changes |= {"time": story.time + timedelta(seconds=1), "vector": [1.0]}
    stories = [story, *(replace(story, **{name: value}) for name, value in changes.items())]
    assert len({checkpoints.digest_of([one]) for one in stories}) == len(stories)


def test_the_users_own_code_may_have_changed_so_nothing_is_kept(linked, own_cache):
    assert linked(stop=1, tagger=lambda text, lang: []) == (None, 1)
    assert not own_cache.exists()


def test_a_damaged_shard_is_linked_again(linked, own_cache):
    linked(stop=2)
    file = next(own_cache.glob("*/*.npz"))
    damaged = bytearray(file.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    file.write_bytes(damaged)
    found, count = linked()
    assert (found, count) == (linked()[0], 2)


def test_a_run_removes_those_abandoned_long_ago(linked, own_cache):
    for name in ("old", "recent"):
        (own_cache / name).mkdir(parents=True)
    os.utime(own_cache / "old", (0, 0))
    linked(stop=0)
    assert [folder.name for folder in own_cache.iterdir()] == ["recent"]


def test_a_cache_that_cannot_be_written_costs_only_resuming(linked, own_cache, caplog):
    own_cache.parent.write_text("not a folder")
    assert len(linked()[0]) == len(STREAM)
    assert caplog.text.count("could not be resumed") == 1
