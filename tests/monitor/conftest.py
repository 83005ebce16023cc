import shutil
from contextlib import closing

import pytest
from servers import MORNING, Server

from firststory.monitor import Monitor
from firststory.monitor.ingest import writer
from firststory.monitor.ingest.analyzer import BatchAnalyzer
from firststory.store.options import Options


class Clock:
    def __init__(self):
        self.now = MORNING.timestamp() + 4 * 3600

    def __call__(self):
        return self.now


@pytest.fixture(scope="session")
def analyzer():
    return BatchAnalyzer(Options({}, {}), {})


@pytest.fixture(autouse=True)
def _one_analyzer(monkeypatch, analyzer):
    """Its word tables take longer to build than most tests take to run, and change no result."""
    monkeypatch.setattr(
        writer, "BatchAnalyzer", lambda stored, options: BatchAnalyzer(stored, options) if options else analyzer
    )


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def monitor(tmp_path, clock):
    """Empty, at noon on the day of the test feeds' items."""
    with Monitor(tmp_path / "news.db", clock=clock) as opened:
        yield opened


@pytest.fixture(scope="session")
def sample_store(tmp_path_factory, sample):
    path = tmp_path_factory.mktemp("sample") / "news.db"
    with Monitor(path) as opened:
        opened.ingest(sample)
    return path


@pytest.fixture
def filled(tmp_path, sample_store):
    """With the bundled sample, in which story s012 has the number 12."""
    with Monitor(shutil.copy(sample_store, tmp_path / "sample.db")) as opened:
        yield opened


@pytest.fixture
def server():
    with closing(Server()) as started:
        yield started


@pytest.fixture
def other_server():
    with closing(Server()) as started:
        yield started
