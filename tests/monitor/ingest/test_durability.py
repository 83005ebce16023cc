"""The durability promise, tested on real processes."""

import json
import shutil
import subprocess
import sys
from dataclasses import asdict

import pytest
from streams import made_up

from firststory.monitor import Monitor
from firststory.monitor.mending import mender

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and resource limits")

# Forking spares each victim the seconds of loading the kernels. The parent never opens the store while a child runs.
KILLER = """
import os, random, signal, sys, time
import firststory
from firststory.core.batches import batched
from firststory.monitor import Monitor
from firststory.monitor.ingest import analyzer, writer
from firststory.monitor.mending import mender

db, stories = sys.argv[1], list(firststory.read(sys.argv[2]))
ready = analyzer.BatchAnalyzer(analyzer.Options({}, {}), {})
ready.analyze_fully(stories)
writer.BatchAnalyzer, writer.SAVE_WHEN_BUSY, mender.ROUND = lambda *options: ready, 40_000, int(sys.argv[3])
with Monitor(db + ".first") as monitor:  # which loads the rest
    monitor.ingest(stories[:20])


def endless(stored, new):
    yield from batched(stored)
    yield from batched(new, 10)
    time.sleep(60)


chance = random.Random(0)
for kill in range(20):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        monitor = Monitor(db)
        start = monitor.cursor()
        tell = lambda count: monitor.cursor() > start and os.write(writing, b"%9d" % monitor.cursor())
        monitor.ingest_batches(endless(stories[:start], stories[start : start + 40]), progress=tell)
        os._exit(0)
    os.close(writing)
    promised = int(os.read(reading, 9)) if kill % 5 else 0  # every fifth dies while it starts or recovers
    time.sleep(chance.uniform(0, 0.03))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL, "it finished before it was killed"
    with Monitor(db) as monitor:
        assert monitor.check() == [] and monitor.cursor() >= promised
"""
CRAMPED = """
import resource
from firststory.cli import main
from firststory.monitor.ingest import inputs

inputs.BATCH = 100
resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))
main()
"""


def written(path, stories):
    rows = ({name: value for name, value in asdict(story).items() if value} for story in stories)
    path.write_text("\n".join(json.dumps(row, default=str) for row in rows))
    return path


def outcomes(monitor):
    return [(story.id, story.event, story.storyline, story.new, story.novelty) for story in monitor.all_stories()]


def unbroken(folder, stories):
    with Monitor(folder / "unbroken.db") as monitor:
        monitor.ingest(stories)
        return outcomes(monitor)


def test_twenty_kills_change_no_decision(tmp_path, monkeypatch):
    monkeypatch.setattr(mender, "ROUND", 75)
    file, db = written(tmp_path / "stories.jsonl", stories := made_up(820)), tmp_path / "news.db"
    subprocess.run([sys.executable, "-c", KILLER, db, file, str(mender.ROUND)], check=True)
    with Monitor(db) as monitor:
        assert 16 * 10 <= monitor.cursor() < len(stories)
        monitor.ingest(file)
        assert monitor.check() == []
        assert outcomes(monitor) == unbroken(tmp_path, stories)


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(tmp_path):
    file, db = written(tmp_path / "stories.jsonl", stories := made_up(800)), tmp_path / "news.db"
    Monitor(db).ingest(stories[:5])  # so that the limit does not hit numba's cache
    result = subprocess.run(
        [sys.executable, "-c", CRAMPED, "ingest", file, "--db", db], capture_output=True, text=True, check=False
    )
    assert result.returncode == 1
    assert "disk is full" in result.stderr
    assert "Traceback" not in result.stderr
    with Monitor(db) as monitor:
        assert monitor.check() == []
        assert 5 < monitor.cursor() < len(stories)
        monitor.ingest(file)
        assert outcomes(monitor) == unbroken(tmp_path, stories)


def test_a_store_on_a_disk_with_no_room_at_all_can_be_read(sample_store, tmp_path, run):
    import resource

    db = shutil.copy(sample_store, tmp_path / "news.db")
    no_room = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))}
    assert json.loads(run("status", "--db", db, **no_room).stdout)["stories"] == 98
    assert "disk is full" in run("rename", 1, "Storm", "--db", db, **no_room).stderr
