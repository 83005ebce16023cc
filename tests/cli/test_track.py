import json
import subprocess
import sys

from terminal import on_a_terminal

from firststory import track
from firststory.sample import PATH


def test_the_command_writes_what_the_library_returns(run, sample):
    expected = track(sample, ["s002", "s010"], negatives="s018", text="Miners trapped", each=True).to_dicts()
    arguments = "--example", "s002", "--example", "s010", "--not", "s018", "--text", "Miners trapped", "--each"
    assert list(map(json.loads, run("track", PATH, *arguments).stdout.splitlines())) == expected


def test_stdin_is_answered_line_by_line():
    command = [sys.executable, "-m", "firststory", "track", "-", "--example", "1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print(json.dumps({"id": 1, "title": "Ferry sinks off Lombok"}), file=process.stdin, flush=True)
        for story_id, title, on_topic in ((2, "Peru passes budget", False), (3, "Lombok ferry sinks", True)):
            print(json.dumps({"id": story_id, "title": title}), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            assert (answer["id"], answer["on_topic"]) == (story_id, on_topic)
    assert process.returncode == 0


def test_a_terminal_shows_the_stories_on_topic_as_plain_text(tmp_path):
    titles = ["Ferry sinks off Lombok", "Peru passes budget", "[bold]Lombok\x1b]0;owned\x07 ferry sinks"]
    (tmp_path / "news.jsonl").write_text("\n".join(json.dumps({"title": title}) for title in titles))
    screen = on_a_terminal("track", tmp_path / "news.jsonl", "--example", 1)
    assert "[bold]Lombok" in screen
    assert "\x1b]0" not in screen
    assert "Peru" not in screen


def test_an_unknown_id_leaves_the_earlier_output_whole(run, tmp_path):
    (tmp_path / "run.jsonl").write_text("earlier")
    result = run("track", PATH, "--example", "s002", "--not", "s999", "-o", tmp_path / "run.jsonl")
    assert result.returncode == 1
    assert "no story has the id 's999'" in result.stderr
    assert (tmp_path / "run.jsonl").read_text() == "earlier"
