import json
import sys

import pytest
from servers import item, rss
from typer.testing import CliRunner

from firststory.cli import build_app
from firststory.cli.commands import feeds
from firststory.core.errors import OptionError
from firststory.monitor.feeds import starter

APP = build_app()
SITE = b"<html><a href=/a.rss>Ports</a><a href=/b.rss>Sky</a>"


@pytest.fixture
def command(monitor):
    def command(*arguments, typed=None):
        result = CliRunner().invoke(APP, [*arguments, "--db", monitor.path], typed, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return command


def test_a_site_with_several_feeds_lists_them_or_asks(command, monitor, server, monkeypatch):
    server.pages = {"/": SITE, "/a.rss": rss(item("Port shuts")), "/b.rss": rss(item("Comet seen"))}
    with pytest.raises(OptionError, match=r"/a\.rss, .*/b\.rss"):
        command("feeds", "add", server.url("/"), server.url("/c.rss"))
    monkeypatch.setattr(feeds, "is_terminal", lambda: setattr(sys.stdin, "isatty", lambda: True) or True)
    assert "Give numbers from 1 to 2" in command("feeds", "add", server.url("/"), typed="7\n2\n").stderr
    assert [feed.url for feed in monitor.feeds.all()] == [server.url("/c.rss"), server.url("/b.rss")]


def test_a_feed_is_edited_paused_and_resumed(command, monitor, server):
    command("feeds", "add", server.serve("/rss", (429, {"Retry-After": "7200"}, b"")), "--tag", "old")
    command("feeds", "edit", "1", "--user", "ann", "--password", "--tag", "new", "--title", "Mine", typed="hunter2\n")
    command("feeds", "pause", "1")
    [listed] = map(json.loads, command("feeds", "list", "paused").stdout.splitlines())
    assert (listed["title"], listed["tags"]) == ("Mine", ["new"])
    command("feeds", "resume", "1")
    command("poll")
    assert "waiting until 2" in command("poll").stderr
    assert [headers["Authorization"] for _, headers in server.requests] == ["Basic YW5uOmh1bnRlcjI="]


def test_starter_feeds_are_listed_and_added(command, server, monkeypatch, tmp_path):
    monkeypatch.setattr(starter, "PATH", server.starter_list(tmp_path))
    assert len(command("feeds", "starter").stdout.splitlines()) == 3
    command("feeds", "starter", "de")
    assert json.loads(command("poll").stdout)["feed"]["stories"] == 1
    assert json.loads(command("search", "Kiel", "--feed", "1").stdout)["title"] == "Sturm über Kiel"
