import json

import pandas as pd
import pytest
from terminal import on_a_terminal

import firststory
from firststory.sample import PATH


@pytest.fixture(scope="module")
def db(tmp_path_factory, sample):
    with firststory.Monitor(tmp_path_factory.mktemp("coverage") / "news.db") as monitor:
        monitor.ingest(sample)
        return monitor.path


def test_a_pipe_gets_a_record_for_each_source_and_is_told_of_unknown_orders(run, sample):
    rows = [story.to_dict() | {"time": str(story.time.date())} for story in sample]
    done = run("coverage", "-", input="\n".join(map(json.dumps, rows)))
    assert list(map(json.loads, done.stdout.splitlines())) == firststory.cluster(rows).coverage().to_dicts()
    assert "the order is unknown" in done.stderr


def test_the_edge_list_of_a_filtered_store_is_plain_csv(run, db, tmp_path):
    run("coverage", "--db", db, "--source", "dailylantern.example", "--table", "follows", "-o", tmp_path / "edges.csv")
    edges = pd.read_csv(tmp_path / "edges.csv")
    assert list(edges.columns) == ["source", "target", "weight", "lag", "copies"]
    assert set(edges.source) == {"dailylantern.example"}


def test_a_terminal_gets_tables(db):
    assert "copy of harbourwire.example" in on_a_terminal("coverage", "--db", db, "--event", 1)
    assert "44.4%" in on_a_terminal("attention", "--db", db, "--place", "Portugal", "--shares")


def test_options_that_would_be_ignored_are_refused(run, db):
    assert "--place filters the store" in run("coverage", PATH, "--place", "Kenya").stderr
    assert "not both" in run("coverage", PATH, "--db", db).stderr
    assert "need files" in run("coverage", "--db", db, "--granularity", 1).stderr
