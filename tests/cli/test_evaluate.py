import json
import random
import shlex
import subprocess
import sys
from collections import Counter

import pytest
from typer.testing import CliRunner

from firststory import sample
from firststory.cli.commands import evaluate as command
from firststory.core.errors import InputError, OptionError

SAMPLE = [json.loads(line) for line in sample.PATH.read_text(encoding="utf-8").splitlines()]


def saved(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def invoke(*arguments):
    return CliRunner().invoke(command.app, list(map(str, arguments)), catch_exceptions=False)


def noisy_run(stories, flags=True):
    """The truth, with mistakes, singletons and tied scores."""
    chance, seen, rows = random.Random(0), Counter(), []
    for story in stories:
        seen[story["event"]] += 1
        novelty = round(chance.gauss(seen[story["event"]] == 1, 0.4), 1)
        row = {"id": story["id"], "novelty": novelty, "new": novelty > 0.5 if flags else None}
        for field, label in (("event", story["event"]), ("storyline", (story.get("path") or [None])[0])):
            row[field] = chance.choice([label] * 4 + [None, chance.randrange(30)])
        rows.append(row)
    return rows


def referee(shared, tool, *arguments):
    command = [sys.executable, "-B", shared / "tools" / tool, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def sample_run(tmp_path):
    return saved(tmp_path / "run.jsonl", noisy_run(SAMPLE))


@pytest.fixture(scope="module")
def chronicle(shared_rows):
    return shared_rows("storylines/chronicle-train")[:1500]


@pytest.mark.parametrize(("flags", "options"), [(True, []), (False, []), (True, ["--storylines"])])
def test_figures_are_the_referees(shared, chronicle, tmp_path, flags, options):
    files = saved(tmp_path / "stream.jsonl", chronicle), saved(tmp_path / "run.jsonl", noisy_run(chronicle, flags))
    expected, ours = (
        json.loads(referee(shared, "score.py", *files, *options)),
        json.loads(invoke(*files, *options).stdout),
    )
    assert {name: ours[name] for name in expected} == expected


def test_tracking_figures_are_the_referees(shared, chronicle, tmp_path):
    # The last topic has no story of another event after it, and so no false alarm rate.
    stories = chronicle + [chronicle[-1] | {"id": f"last{place}", "event": "last"} for place in range(5)]
    stream, chance = saved(tmp_path / "stream.jsonl", stories), random.Random(0)
    examples = referee(shared, "score_track.py", stream)
    assert invoke(stream, "--list-examples").stdout == examples
    rows = []
    for example in (story for story in stories if story["id"] in examples.split()[1:]):
        for story in chance.sample(stories, 400):
            score = round(chance.gauss(story["event"] == example["event"], 0.3), 2)
            rows.append({"example": example["id"], "id": story["id"], "score": score, "on_topic": score > 0.5})
    run = saved(tmp_path / "run.jsonl", rows)
    expected, ours = json.loads(referee(shared, "score_track.py", stream, run)), json.loads(invoke(stream, run).stdout)
    assert {name: ours[name] for name in expected} == expected


def test_a_piped_run_gives_one_json_record(run):
    result = run("evaluate", sample.PATH, "-", input="\n".join(map(json.dumps, SAMPLE)))
    assert (result.returncode, json.loads(result.stdout)["b3_f1"]) == (0, 1)
    assert result.stderr.startswith("Read 98 stories, 9–18 Mar 2026.")


def test_a_file_of_ids_and_labels_is_a_stream(sample_run, tmp_path):
    (tmp_path / "gold.csv").write_text("id,topic\n" + "".join(f"{s['id']},{s['event']}\n" for s in SAMPLE))
    assert (
        invoke(tmp_path / "gold.csv", sample_run, "--map", "event=topic").stdout
        == invoke(sample.PATH, sample_run).stdout
    )


def test_a_terminal_gets_a_table(sample_run, monkeypatch):
    monkeypatch.setattr(command, "is_terminal", lambda: True)
    lines = [line.split() for line in invoke(sample.PATH, sample.PATH, "--against", sample_run).stdout.splitlines()]
    (row,) = (line for line in lines if line[:1] == ["b3_f1"])
    assert (row[1], row[-1]) == ("1.0000", "better")


def test_several_runs_get_a_record_a_line_and_a_curve_each(sample_run, tmp_path, monkeypatch):
    other = saved(tmp_path / "other.jsonl", noisy_run(SAMPLE, flags=False))
    records = invoke(sample.PATH, sample_run, other, "--det", tmp_path / "det.svg").stdout
    assert records == invoke(sample.PATH, sample_run).stdout + invoke(sample.PATH, other).stdout
    assert all(f"{name} (minimum" in (tmp_path / "det.svg").read_text() for name in ("run.jsonl", "other.jsonl"))
    monkeypatch.setattr(command, "is_terminal", lambda: True)
    lines = [line.split() for line in invoke(sample.PATH, sample_run, sample.PATH).stdout.splitlines()]
    assert ["stories.jsonl", *["1.0000"] * 4] in lines  # it has no novelty, and so no minimum cost


def test_a_run_given_as_the_stream_is_refused(sample_run):
    with pytest.raises(OptionError, match="labelled stream first"):
        invoke(sample_run, sample.PATH)


def test_a_command_is_put_through_the_passes_without_the_labels(tmp_path):
    (tmp_path / "a system.py").write_text(
        "import json, sys\n"
        "for story in map(json.loads, sys.stdin):\n"
        "    print(json.dumps({'id': story['id'], 'new': 'event' not in story and 'Ferry' in story['title']}))"
    )
    stream = saved(tmp_path / "stream.jsonl", [{"title": title, "event": 1} for title in ("Ferry", "Divers")])
    record = json.loads(invoke(stream, "--online", shlex.join([sys.executable, f"{tmp_path}/a system.py"])).stdout)
    assert (record["passes"], record["micro_recall"], record["micro_precision"]) == (2, 0.5, 1)
    for code, message in (("exit(3)", "status 3"), ("print('hello')", "a JSON record")):
        with pytest.raises(InputError, match=message):
            invoke(stream, "--online", shlex.join([sys.executable, "-c", code]))


def test_a_comparison_and_its_plots_are_saved(sample_run, tmp_path):
    plots = {"--det": "det.svg", "--recall-precision": "curve.pdf"}
    drawn = [part for option, name in plots.items() for part in (option, tmp_path / name)]
    invoke(sample.PATH, sample_run, "--against", sample_run, "--measure", "ami", "-o", tmp_path / "out.jsonl", *drawn)
    record = json.loads((tmp_path / "out.jsonl").read_text())
    assert record["against"] == {"ami": {"value": record["ami"], "difference": 0, "interval": [0, 0]}}
    assert b"<svg" in (tmp_path / "det.svg").read_bytes()
    assert (tmp_path / "curve.pdf").read_bytes().startswith(b"%PDF")


def test_ids_that_do_not_match_end_without_a_traceback(run, tmp_path):
    result = run("evaluate", sample.PATH, saved(tmp_path / "run.jsonl", [{"id": 1, "event": 1}]))
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 2)
    assert "run.jsonl, record 1" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give either a RUN"),
        (["RUN", "-o", "RUN"], "also an input"),
        (["-", "--against", "-"], "only once"),
        (["RUN", "--example", "s001", "--examples", "2"], "Keep one"),
        (["--online", "no-such-program"], "cannot start"),
        (["RUN", "--histograms", "RUN"], "which format"),
    ],
)
def test_options_at_odds_are_refused(sample_run, arguments, message):
    with pytest.raises(OptionError, match=message):
        invoke(sample.PATH, *(sample_run if argument == "RUN" else argument for argument in arguments))


def test_scoring_loads_no_slow_library():
    check = "import sys, firststory.evaluation; print({'numba', 'scipy', 'sklearn', 'matplotlib'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout == "set()\n"
