import json
import os
import random
import socket
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
from distributed import Client
from streams import made_up

import firststory
from firststory import Story, api
from firststory.cli import build_app
from firststory.clustering import archive as pieces
from firststory.clustering import forest
from firststory.clustering.hindsight.passes import LinkGraph
from firststory.core.errors import InputError, OptionError
from firststory.detection.detector import Analyzed
from firststory.distributed import archive, workers
from firststory.files.sources import Source


def save(path, stories):
    rows = (
        {"id": one.id, "time": one.time, "title": one.title, "text": one.text, "source": one.source} for one in stories
    )
    path.write_bytes(msgspec.json.Encoder().encode_lines(rows))
    return path


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch, own_cache):
    monkeypatch.setattr(pieces, "PIECE_STORIES", 37)
    monkeypatch.setattr(forest, "BATCH_CLUSTERS", 100)


@pytest.fixture
def files(tmp_path, monkeypatch, sample):
    """Relative paths to files that overlap in time, with ties, missing dates and ids, and one that is empty."""
    monkeypatch.chdir(tmp_path)
    stories = [replace(one, time=one.time.replace(minute=0)) for one in made_up(480)] + sample[:80]
    random.Random(0).shuffle(stories)
    stories[::20] = [replace(one, time=None) for one in stories[::20]]
    stories[::9] = [replace(one, id=None) for one in stories[::9]]
    Path("note.txt").write_text("A ferry sank off Lombok on Monday.")
    return [*(save(Path(f"{n}.jsonl"), stories[80 * n : 80 * n + 80]) for n in range(8)), Path("note.txt")]


@pytest.mark.parametrize(
    ("method", "options"),
    [("default", {}), ("default", {"shard_size": 120}), ("gac", {"bucket_size": 50}), ("incr", {})],
)
def test_clusters_equal_those_of_one_machine(dask, files, method, options):
    expected = firststory.cluster(files, method, **options)
    found = api.cluster(files, method, scheduler=dask.address, **options)
    assert found == expected
    assert np.array_equal(found.linkage(), expected.linkage())


def test_the_text_stays_on_the_workers_until_a_summary_or_a_search_needs_it(dask, files):
    expected, found = firststory.cluster(files[:2], "gac"), api.cluster(files[:2], "gac", scheduler=dask.client)
    assert not any(story.title or story.text for story in found.root.outlines)
    assert found.root.stories == expected.root.stories
    assert found.to_html() == expected.to_html()
    assert found.find("Lisbon").to_dicts() == expected.find("Lisbon").to_dicts() != []
    assert found.recluster(found.events[:3]) == expected.recluster(expected.events[:3])


def test_analyses_equal_those_of_one_machine(dask, files):
    Path("places.csv").write_text("name,lat,lon\nLisbon,1,2\n")
    expected = firststory.analyze(files, places="places.csv")
    found = api.analyze(files, places="places.csv", scheduler=dask.address)
    assert found == expected != firststory.analyze(files)
    assert [one.story.text for one in found] == [one.story.text for one in expected]


@pytest.mark.parametrize(
    ("command", "name"), [("analyze", "out.jsonl"), ("analyze", "out.CSV"), ("cluster", "out.jsonl")]
)
def test_the_commands_write_the_same_bytes(dask, files, run, command, name):
    for output, options in ((f"here-{name}", ()), (f"there-{name}", ("--scheduler", dask.address))):
        done = run(command, *files, "--map", "source=", "-o", output, *options)
        assert done.returncode == 0, done.stderr
    assert Path(f"here-{name}").read_bytes() == Path(f"there-{name}").read_bytes()


def test_an_empty_archive_gives_nothing(dask, files):
    assert api.cluster(files[7], scheduler=dask.address) == []
    assert api.analyze(files[7], scheduler=dask.address) == []


def test_a_broken_file_is_reported_as_on_one_machine(dask, files):
    files[3].write_text('{"title": "Whole"}\n{"title": \n')
    with pytest.raises(InputError, match=r"3\.jsonl, line 2"):
        api.cluster(files, scheduler=dask.address)


def test_vectors_of_two_lengths_are_refused_though_no_worker_sees_both(dask, tmp_path):
    rows = [{"title": f"Story {n}", "vector": [1.0] * (3 if n < pieces.PIECE_STORIES else 4)} for n in range(50)]
    (path := tmp_path / "vectors.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(InputError, match="vectors of 4 numbers follow ones of 3"):
        api.cluster(path, scheduler=dask.address, encoder="vectors")


def test_a_worker_with_another_version_is_refused(dask, files, monkeypatch):
    monkeypatch.setattr(archive, "package_fingerprint", lambda: "another")
    with pytest.raises(OptionError, match="another version"):
        api.cluster(files, scheduler=dask.address)


@pytest.mark.parametrize("stories", [[{"title": "In memory"}], "-", 7])
def test_the_workers_need_files(dask, stories):
    with pytest.raises(OptionError, match="to files"):
        api.cluster(stories, scheduler=dask.address)


def test_the_caller_reads_no_file(dask, files, monkeypatch):
    monkeypatch.setattr(Source, "stories", lambda _: pytest.fail("a file was read here"))
    assert api.cluster(files, "incr", scheduler=dask.address)
    options = "-o", "out.jsonl", "--method", "incr", "--scheduler", dask.address
    build_app()(["cluster", *map(str, files), *options], standalone_mode=False)
    assert Path("out.jsonl").stat().st_size


def test_a_closed_client_is_refused(dask, files):
    with Client(dask.address, set_as_default=False) as client:
        pass
    with pytest.raises(OptionError, match="closed"):
        api.cluster(files, scheduler=client)


def test_no_evidence_of_the_default_method_comes_to_the_caller(dask, files, monkeypatch):
    received, result = [], workers.Workers.result
    monkeypatch.setattr(workers.Workers, "result", lambda *both: received.append(result(*both)) or received[-1])
    api.cluster(files, scheduler=dask.address, shard_size=120)
    assert sum(isinstance(one, LinkGraph) for one in received) > 6  # the shards, and some bridges
    assert not any(isinstance(part, Analyzed | Story) for one in received for part in one)


def test_an_address_where_no_scheduler_answers_is_named(files, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(OptionError, match=r"no Dask scheduler answers at 127\.0\.0\.1"):
            api.cluster(files, scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")


def kill_mid_run(monkeypatch, dask, stage, then=lambda: None):
    """Once the stage's first result has come back, kill the worker that has read the most files."""
    run, before = getattr(archive.RemoteArchive, stage), len(dask.workers)

    def interrupted(self, *arguments):
        results = run(self, *arguments)
        if len(dask.workers) == before:
            yield next(results)
            holders = [address for held in dask.client.who_has(self._layout.parts).values() for address in held]
            then()
            dask.kill(dask.client.run(os.getpid)[max(holders, key=holders.count)])
            yield next(results)  # so there was more to do
        yield from results

    monkeypatch.setattr(archive.RemoteArchive, stage, interrupted)


@pytest.mark.parametrize(
    ("function", "stage", "options"),
    [
        (api.cluster, "map_shards", {"shard_size": 100}),
        (api.cluster, "map", {"method": "gac", "bucket_size": 50}),
        (api.analyze, "map_pieces", {}),
    ],
)
def test_a_worker_killed_mid_run_changes_nothing(dask, files, monkeypatch, function, stage, options):
    kill_mid_run(monkeypatch, dask, stage)
    assert function(files, scheduler=dask.address, **options) == function(files, **options)
    assert len(dask.client.nthreads()) == 1


def test_a_run_that_was_stopped_goes_on_from_its_finished_shards(dask, files, monkeypatch, caplog):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("firststory.clustering.hindsight.method.bridges_of", lambda _: 1 / 0)
        api.cluster(files[:2], scheduler=dask.address, shard_size=100)
    found = api.cluster(files[:2], scheduler=dask.address, shard_size=100)
    assert "finished 2 of 2 shards" in caplog.text
    assert found == firststory.cluster(files[:2], shard_size=100)


def test_a_run_with_no_workers_says_so_and_goes_on_when_one_joins(dask, files, monkeypatch):
    said = []
    monkeypatch.setattr(workers, "WAIT_SECONDS", 0.2)
    monkeypatch.setattr(workers.log, "warning", lambda message, *_: (said.append(message), dask.hire(1)))
    for pid in list(dask.workers):
        dask.kill(pid)
    assert api.cluster(files, "incr", scheduler=dask.address) == firststory.cluster(files, "incr")
    assert said == ["%s has no workers. Waiting for one to join."]


def test_files_that_changed_before_they_were_read_again_stop_the_run(dask, files, monkeypatch):
    kill_mid_run(monkeypatch, dask, "map_pieces", lambda: [save(file, made_up(80, seed=1)) for file in files[:-1]])
    with pytest.raises(InputError, match="has changed"):
        api.cluster(files, "incr", scheduler=dask.address)
