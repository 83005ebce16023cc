import json
import subprocess
import sys

import pytest
from servers import item, rss
from typer.testing import CliRunner

from firststory import sample as bundled
from firststory.cli import build_app, output
from firststory.cli.commands import browse
from firststory.core.errors import NotFoundError

APP = build_app()


@pytest.fixture
def command(tmp_path):
    """Run a command on one store, and give its output."""

    def command(*arguments):
        result = CliRunner().invoke(APP, [*map(str, arguments), "--db", tmp_path / "cli.db"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return command


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_a_follow_is_taught_and_the_lesson_is_taken_back(command, tmp_path):
    (file := tmp_path / "news.jsonl").write_bytes(b"\n".join(bundled.PATH.read_bytes().splitlines()[:7]))
    command("ingest", file)
    before = command("follow", "--example", "s002")
    assert "s006" not in command("follow", "--update", 1, "--not", "s006")
    assert [one["removed"] for one in records(command("watches", "lessons", 1))] == [[6], []]
    assert command("follow", "--update", 1, "--undo", "s006") == before


def test_from_feed_to_export(command, server, tmp_path):
    with pytest.raises(NotFoundError, match="no store"):
        command("check")
    command("feeds", "add", server.serve("/feed", rss(item("Mill fire", "Two hurt.", guid="mill"))), "--tag", "Local")
    command("watch", "the metal industry", "--notify", server.notify)
    assert records(command("poll"))[0]["items"] == 1
    server.serve("/feed", rss(item("Copper smelter to close")))
    command("poll")
    first, _ = records(command("export", "stories", "--tag", "local"))
    assert list(first.items())[:6] == [
        ("id", "mill"),
        ("event", 1),
        ("storyline", 1),
        ("new", True),
        ("title", "Mill fire"),
        ("text", "Two hurt."),
    ]
    assert records(command("alerts"))[0]["title"] == server.messages[0]["title"] == "Copper smelter to close"
    assert [records(command("digest", *more))[0]["stories"] for more in (["--keep-unread"], [], [])] == [2, 2, 0]
    command("feeds", "export", "-o", tmp_path / "feeds.opml")
    command("feeds", "remove", 1)
    assert records(command("feeds", "import", tmp_path / "feeds.opml"))[0]["feed"]["tags"] == ["Local"]
    command("watches", "remove", 1)
    assert command("watches", "list") == command("check") == ""


def test_from_file_to_corrections(command, tmp_path):
    assert records(command("ingest", bundled.PATH))[0]["stored"] == 98
    assert records(command("events", "--place", "Kenya", "-n", 1))[0]["id"] == 2
    for correction in (["merge", 1, 2], ["split", "s003"], ["move", 5, "--to", 2], ["rename", 2, "Ports"]):
        command(*correction)
    assert records(command("show", 2))[0]["event"]["title"] == "Ports"
    assert records(command("undo"))[0]["kind"] == "rename"
    assert "s032" in [story["id"] for story in records(command("follow", "--example", "s017", "--not", "s019"))]
    command("backup", tmp_path / "copy.db")
    command("forget", "s005")
    command("prune", "--before", "2026-03-10")
    assert command("search", "parakeet") == ""
    assert records(command("status"))[0]["stories"] == 97


def test_a_filter_that_is_given_twice_takes_either_value(command, tmp_path):
    titles = ["Shell sells a unit in Lisbon", "Boy finds a shell in Nairobi", "Veldra Foods opens in Oslo"]
    (file := tmp_path / "three.jsonl").write_text("\n".join(json.dumps({"title": title}) for title in titles))
    command("watch", "--place", "Portugal", "--place", "Kenya")
    command("ingest", file)
    assert [alert["reason"].partition(";")[0] for alert in records(command("alerts"))] == [
        "in Nairobi, Kenya",
        "in Lisbon, Portugal",
    ]
    for option, first, second in (("--name", "shell", "Veldra Foods"), ("--text", "sells unit", "opens")):
        found = records(command("export", "stories", option, first, option, second))
        assert [story["title"] for story in found] == titles[::2]


def test_screens_show_publishers_text_as_text(command, tmp_path, monkeypatch):
    title = "[bold]Porto[/] :smile: \x1b]0;x\x07\x1b[2J"
    (file := tmp_path / "one.jsonl").write_text(json.dumps({"title": title, "source": title, "lang": "en"}))
    command("watch", "--text", "porto", "--label", title)
    command("feeds", "add", "https://a.example/feed", "--title", title)
    command("ingest", file)
    for module in (output, browse):
        monkeypatch.setattr(module, "is_terminal", lambda: True)
    screens = ["events", "show 1", "search porto", "digest", "alerts", "watches list", "feeds list", "export stories"]
    for screen in [*screens, "watch --text porto --dry-run"]:
        shown = command(*screen.split())
        assert "[bold]Porto[/] :smile:" in shown
        assert "\x1b" not in shown


def test_commands_that_decide_nothing_do_not_load_numba(filled):
    commands = ["events --place Kenya", "show 1", "search port --since 2026-03-01", "digest", "export stories", "check"]
    commands += ["feeds list", "watch --place Kenya", "merge 1 2", "undo", "poll", "alerts", "forget 5"]
    script = (
        "import sys; from firststory.cli import build_app\n"
        f"for line in {commands}: build_app()([*line.split(), '--db', sys.argv[1]], standalone_mode=False)\n"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, filled.path], check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("name", ["events", "digest", "watch"])
def test_an_ambiguous_place_says_which_was_taken(command, tmp_path, name):
    command("watch", "--place", "Finland")
    result = CliRunner().invoke(APP, [name, "--place", "Georgia", "--db", tmp_path / "cli.db"])
    said = " ".join(result.stderr.split())
    assert 'taken to be the country Georgia. For another of that name, write "Georgia, United States".' in said


def test_a_briefing_is_scheduled_in_the_stores_time_zone(command, server):
    command("configure", "--time-zone", "Asia/Tokyo")
    [timetable] = records(command("schedule", "--at", "06:30", "--notify", server.notify, "--test"))
    assert (timetable["next"][10:], len(server.messages)) == ("T06:30:00+09:00", 1)
    command("schedule", "--add", server.url("/night"), "--name", "Night desk", "--test-address", 2)
    [left] = records(command("schedule", "--remove", 1))[0]["recipients"]
    assert (left["id"], left["name"], server.posted[1:]) == (2, "Night desk", ["/night"])
    assert records(command("schedule", "--notify", ""))[0]["next"] is None


def test_a_watch_is_edited_paused_and_readdressed(command, server):
    command("watch", "--place", "Europe", "--place", "not Spain", "--name", "Veldra", "--notify", server.notify)
    command("watches", "change", 1, "--name", "", "--breaking", "--bundle", "daily", "--at", "18", "--quiet", "22-7")
    command("watches", "add-address", 1, server.url("/night"), "--name", "Night desk")
    command("watches", "remove-address", 1, 1)
    command("watches", "test", 1, 2)
    [watch] = records(command("watches", "pause", 1))
    assert (watch["label"], watch["filters"]) == (
        "Breaking news in Europe, not in Spain",
        {"place": "Europe NOT Spain"},
    )
    assert [watch[name] for name in ("paused", "bundle", "at", "quiet")] == [True, "daily", "18:00", "22:00-07:00"]
    assert ([one["name"] for one in watch["addresses"]], server.posted) == (["Night desk"], ["/night"])
    assert not records(command("watches", "resume", 1))[0]["paused"]
