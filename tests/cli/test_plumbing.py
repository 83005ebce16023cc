"""The options, output helpers and exits that commands share, tried through a command that only copies ids."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from rich.console import Console
from typer.main import get_command

from firststory.cli import build_app
from firststory.cli.options import parse_map, refuse_overwriting
from firststory.cli.output import inert
from firststory.core.errors import OptionError

PROGRAM = """
import typer
from firststory import cli
from firststory.cli import options, output
from firststory.files.output import open_records

app = typer.Typer(pretty_exceptions_enable=False)

@app.command()
@options.with_option_groups
def copy(inputs: options.Inputs, out: options.Output = None):
    batches = inputs.batches(out)
    with open_records(out, ["id", "time"]) as write, output.progress("Copying") as advance:
        for batch in batches:
            write({"id": story.id, "time": story.time} for story in batch)
            advance(len(batch))

cli.build_app = lambda: app
cli.main()
"""
LINE = '{"id": 1, "text": "x"}\n'


def start(*arguments, stdout=subprocess.PIPE):
    command = [sys.executable, "-c", PROGRAM, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stdout, stderr=subprocess.PIPE, text=True)


def test_options_reach_the_reader():
    result = start("-", "--map", "title=Kop", "--month-first").communicate("id;Kop;date\n007;x;04/03/2026\n")
    assert result == (
        '{"id":"007","time":"2026-04-03T00:00:00Z"}\n',
        "Read 1 story, 3 Apr 2026. Columns used: id, Kop as title, date as time.\n",
    )


def test_bad_input_is_one_line_and_leaves_the_output_whole(tmp_path):
    (path := tmp_path / "run.jsonl").write_text("old")
    process = start("-", "-o", path)
    _, message = process.communicate(LINE + "\x1b[2J\n")
    assert (process.returncode, path.read_text(), message.count("\n")) == (1, "old", 1)
    assert message.startswith("firststory: stdin, line 2") and "\x1b" not in message


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_is_quiet(number):
    with start("-") as process:
        process.stdin.write(LINE)
        process.stdin.flush()
        process.stdout.readline()
        process.send_signal(number)
        assert (process.wait(10), process.stderr.read().strip()) == (128 + number, "")


def test_a_closed_pipe_is_quiet():
    with start("-") as process:
        process.stdout.close()
        process.stdin.write(LINE)
        process.stdin.close()
        assert process.stderr.read() == ""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("w") as full:
        _, message = start("-", stdout=full).communicate(LINE)
    assert message == "firststory: No space left on device. Free some space, or write somewhere else.\n"


def test_an_output_that_is_an_input_is_refused(tmp_path):
    (path := tmp_path / "news.jsonl").touch()
    (link := tmp_path / "link.jsonl").symlink_to(path)
    for source in (path, tmp_path):
        with pytest.raises(OptionError, match="input"):
            refuse_overwriting(link, [source])


@pytest.mark.parametrize("pairs", [["Kop"], ["title=a", "title=b"]])
def test_a_bad_map_is_refused(pairs):
    with pytest.raises(OptionError, match="--map"):
        parse_map(pairs)


def test_a_headline_cannot_drive_the_terminal():
    console = Console()
    with console.capture() as screen:
        console.print(inert("[/bold] :fire:\x1b]0;x\x07\u202e\nnext"))
    assert screen.get() == "[/bold] :fire:]0;x next\n"


def test_help_lists_every_command_once_in_a_panel_with_a_whole_sentence(run):
    shown = run("--help").stdout
    assert sorted(re.findall(r"^  ([a-z]+) ", shown, re.MULTILINE)) == sorted(get_command(build_app()).commands)
    assert "\nCorrect events:\n  merge " in shown
    assert "..." not in shown.partition("\n")[2] + run("watches", "--help").stdout.partition("\n")[2]


def test_the_version(run):
    version = run("--version").stdout.removeprefix("firststory ").strip()
    assert re.fullmatch(r"\d+\.\d+\.\d+", version)
