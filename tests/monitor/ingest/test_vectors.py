import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from streams import made_up

import firststory
from firststory.detection import encoders
from firststory.detection.linker import second_look
from firststory.detection.linker.vectors import RING
from firststory.monitor import Monitor
from firststory.monitor.ingest import detectors
from firststory.store import erasure

STORIES = [replace(story, text=f"{story.text} Report {number}.") for number, story in enumerate(made_up(60))]
TEXTS = list(map(encoders.text_of, STORIES))


def vector_of(name, text):
    return np.random.default_rng(zlib.crc32(f"{name} {text}".encode())).normal(size=16)


@pytest.fixture
def read(monkeypatch):
    """The texts of the stories that were encoded. A small function stands in for each model."""
    texts = []

    def loaded(name):
        def encode(text):
            if "Lombok" not in text:  # the story that loads the kernels
                texts.append(text)
            return vector_of(name, text)

        return encode

    monkeypatch.setattr(encoders, "_loaded", loaded)
    reader = SimpleNamespace(log_odds=lambda passage, other: len(passage + other) % 9 - 4)
    monkeypatch.setattr(second_look, "cross_encoder", lambda: reader)
    return texts


@pytest.fixture
def path(tmp_path, read):
    """A store with an encoder and 40 stories."""
    with Monitor(tmp_path / "news.db") as monitor:
        monitor.configure(encoder="minilm")
        monitor.ingest(STORIES[:40])
    return tmp_path / "news.db"


def stored(path):
    with closing(sqlite3.connect(path)) as connection:
        return dict(connection.execute("SELECT story, vector FROM vectors"))


def outcomes(stories):
    return [(story.event, story.storyline, story.new, story.novelty) for story in stories]


def test_rebuilds_catching_up_and_backups_encode_nothing_again(path, read):
    with Monitor(path) as first, Monitor(path) as second:
        first.ingest(STORIES[35:45])
        second.ingest(STORIES[45:50])
        first.ingest(STORIES[50:55])
        first.backup(copy := path.with_name("copy.db"))
    with Monitor(copy) as monitor:
        monitor.ingest(STORIES)
        assert sorted(read) == sorted(TEXTS)
        assert outcomes(monitor.all_stories()) == outcomes(firststory.detect(STORIES, encoder="minilm"))
        assert monitor.check() == []


def test_a_revision_keeps_its_first_vector_and_its_batch_is_encoded_once(path, read):
    before, revised = stored(path)[1], replace(STORIES[0], text="The council has denied it.")
    for batch in [revised, STORIES[40]], [STORIES[41]]:
        with Monitor(path) as monitor:
            monitor.ingest(batch)
    assert sorted(read) == sorted([*TEXTS[:42], encoders.text_of(revised)])
    assert stored(path)[1] == before


@pytest.mark.parametrize("earlier", [None, "minilm"])
def test_stories_from_before_the_encoder_get_its_vectors_once(tmp_path, read, earlier):
    with Monitor(path := tmp_path / "news.db") as monitor:
        monitor.configure(encoder=earlier)
        monitor.ingest(STORIES[:40])
        monitor.configure(encoder="multilingual")
        read.clear()
        monitor.ingest(STORIES[40:50])
    with Monitor(path) as monitor:
        monitor.ingest(STORIES[50:])
    assert sorted(read) == sorted(TEXTS)
    expected = encoders.make_encoder("multilingual").encode(STORIES)
    assert list(stored(path).values()) == [vector.tobytes() for vector in expected]


def test_a_stopped_rebuild_keeps_the_batches_that_it_encoded(path, read, monkeypatch):
    def two_batches(stories):
        yield stories[:25]
        raise KeyboardInterrupt

    with Monitor(path) as monitor:
        monitor.configure(encoder="multilingual")
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(detectors, "batched", two_batches)
            monitor.ingest(STORIES[40:41])
    read.clear()
    with Monitor(path) as monitor:
        monitor.ingest(STORIES[40:41])
    assert sorted(read) == sorted(TEXTS[25:41])


ERASURES = [
    pytest.param(lambda monitor: monitor.forget(1), id="forget"),
    pytest.param(lambda monitor: monitor.prune(STORIES[0].time + timedelta(microseconds=10)), id="prune"),
]


@pytest.mark.parametrize("erase", ERASURES)
def test_no_file_keeps_the_vector_of_erased_text(path, erase):
    def files_with_it():
        # The snapshot has the vectors as columns, so look for single numbers.
        contents = {file.name: file.read_bytes() for file in path.parent.iterdir() if file.suffix != ".db-shm"}
        return {name for name, content in contents.items() if vector[:4] in content and vector[4:8] in content}

    vector = stored(path)[1]
    with Monitor(path) as monitor, Monitor(path) as other:
        other.ingest(STORIES[40:41])
        other._get_writer().save(0)
        assert "news.db-detector" in files_with_it()
        assert erase(monitor) == 1
        other._get_writer().save(0)
        assert monitor.check() == []
    assert files_with_it() == set()


@pytest.mark.parametrize("erase", ERASURES)
def test_a_story_that_is_erased_while_it_is_encoded_gets_no_vector(path, monkeypatch, erase):
    def encode_and_erase(self, stories):
        if len(stories) == 40:
            with Monitor(path) as other:
                erase(other)
        return encode(self, stories)

    encode = encoders.Encoder.encode
    with Monitor(path) as monitor:
        monitor.configure(encoder="multilingual")
        monkeypatch.setattr(encoders.Encoder, "encode", encode_and_erase)
        monitor.ingest(STORIES[40:41])
    erased = encoders.make_encoder("multilingual").encode(STORIES[:1]).tobytes()
    assert erased not in stored(path).values()
    assert set(range(2, 42)) <= set(stored(path))


def test_pruning_knows_how_many_vectors_the_detector_holds():
    assert erasure.VECTORS_HELD >= RING


def test_check_finds_a_vector_without_a_story(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE vectors SET story = 99 WHERE story = 1")
    with Monitor(path) as monitor:
        assert monitor.check() == ["1 vectors have lost their story"]
