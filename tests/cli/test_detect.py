import json
import subprocess
import sys

from terminal import on_a_terminal

import firststory
from firststory.sample import PATH


def test_the_command_writes_what_the_library_returns(run, sample, tmp_path):
    expected = firststory.detect(sample, "yang", window=50, decay=False).to_dicts()
    arguments = ("detect", PATH, "--method", "yang", "--window", 50, "--no-decay")
    assert list(map(json.loads, run(*arguments).stdout.splitlines())) == expected
    result = run(*arguments, "-o", tmp_path / "run.jsonl")
    assert result.stdout == ""
    assert "Read 98 stories, 9–" in result.stderr
    assert list(map(json.loads, (tmp_path / "run.jsonl").read_text().splitlines())) == expected


def test_stdin_is_answered_line_by_line():
    command = [sys.executable, "-m", "firststory", "detect", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for story_id, new in (("a", True), ("b", False)):
            story, wordless = json.dumps({"id": story_id, "title": "Ferry sinks off Lombok"}), '{"title": ""}'
            print(f"{story}\n{wordless}", file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            assert (answer["id"], answer["new"]) == (story_id, new)
    assert process.returncode == 0


def test_the_demo_shows_the_largest_events_on_a_terminal():
    screen = on_a_terminal("demo")
    assert "invented" in screen
    assert "Mar 2026" in screen
    assert '"novelty"' not in screen


def test_a_headline_cannot_drive_the_terminal(tmp_path):
    (tmp_path / "news.jsonl").write_text(json.dumps({"title": "[bold]Mill\x1b]0;owned\x07 fire"}))
    screen = on_a_terminal("detect", tmp_path / "news.jsonl")
    assert "[bold]Mill" in screen
    assert "\x1b]0" not in screen


def test_a_broken_file_leaves_the_earlier_output_whole(run, tmp_path):
    (tmp_path / "news.jsonl").write_text('{"title": "Mill fire"}\n{"title": \n')
    (tmp_path / "run.jsonl").write_text("earlier")
    result = run("detect", tmp_path / "news.jsonl", "-o", tmp_path / "run.jsonl")
    assert result.returncode == 1
    assert "news.jsonl" in result.stderr
    assert "Traceback" not in result.stderr
    assert (tmp_path / "run.jsonl").read_text() == "earlier"


def test_an_unknown_method_lists_the_known_ones(run):
    result = run("detect", PATH, "--method", "young")
    assert result.returncode == 1
    assert "yang" in result.stderr


def test_help_loads_nothing_slow():
    script = "import sys, firststory.cli as cli; cli.build_app(); print({'numpy', 'numba', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_method_of_cluster_is_pointed_out(run):
    done = run("detect", "-", "--method", "gac", input="")
    assert done.returncode == 1
    assert "`firststory cluster FILE`" in done.stderr
