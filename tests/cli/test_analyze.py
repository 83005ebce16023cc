import json

from firststory.analysis.annotations import analyze
from firststory.cli.commands.analyze import show

STORY = {
    "id": "a",
    "time": "2027-01-01",
    "title": "Flood in Lisbon [red]:smile:",
    "text": "Mayor Inês Carvalho spoke\x1b[2J on Tuesday at Mount Zorva.\n\nCarvalho thanked the Red Cross Society.",
}


def test_the_command_writes_what_the_function_finds(run, tmp_path):
    places = tmp_path / "places.csv"
    places.write_text("name,kind,parent,lat,lon\nMount Zorva,mountain,Portugal,40.3,-7.6\n")
    done = run("analyze", "-", "--lang", "en", "--places", places, input=json.dumps(STORY))
    record = json.loads(done.stdout)
    assert record == analyze([STORY], places=places)[0].to_dict()
    assert [place["name"] for place in record["places"]] == ["Lisbon", "Mount Zorva"]
    assert record["times"][0]["first_day"] == "2026-12-29"


def test_a_wrong_language_is_a_message(run):
    done = run("analyze", "-", "--lang", "Zorvanian", input=json.dumps(STORY))
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("firststory: 'Zorvanian' names no language.")


def test_the_terminal_shows_the_story_inert_highlighted_and_resolved(capsys, monkeypatch):
    show(analyze([STORY]))
    plain = capsys.readouterr().out
    for expected in (
        "Lisbon [red]:smile:",
        "Zorva.\nCarvalho",
        "Inês Carvalho (Carvalho)",
        "★ Lisbon, Portugal",
        "2026-12-29 (Tuesday)",
    ):
        assert expected in plain
    assert "\x1b" not in plain
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    show(analyze([STORY]))
    assert "Mayor \x1b[4;35mInês Carvalho\x1b[0m spoke" in capsys.readouterr().out
