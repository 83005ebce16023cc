import json

import pytest
from servers import item, rss
from typer.testing import CliRunner

import firststory
from firststory.cli import build_app
from firststory.core.errors import InputError, NotFoundError, OptionError
from firststory.monitor import Monitor

TABLE = "id,title,date\nr1,Storm shuts Kiel port,02/01/2026\nr2,Choir wins a prize in Tallinn,03/01/2026\n"
BODY = "Firefighters fought a blaze at a textile mill for six hours on Monday morning."


def mill(title):
    return {"id": "mill-fire", "source": "post.example", "title": title, "text": BODY, "time": "2026-03-09T08:15Z"}


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "news.csv").write_text(TABLE)
    return path


def days(monitor):
    return [(f"{story.time:%d %b}", story.backfill) for story in monitor.all_stories()]


def test_after_an_undo_the_store_decides_as_if_the_import_had_never_been(monitor, sample, clock, tmp_path):
    def decisions(store):
        return [(story.id, story.new, story.novelty, story.backfill) for story in store.all_stories()]

    clock.now += 400 * 86400
    with Monitor(tmp_path / "clean.db", clock=clock) as clean:
        clean.ingest(sample[:10])
        clean.ingest(sample[10:30])
        monitor.ingest(sample[:10])
        misdated = [story.to_dict() | {"time": "2026-12-01"} for story in sample[10:30]]
        assert monitor.imports.undo(monitor.ingest(misdated).import_id).removed == 20
        assert (monitor.check(), monitor.status().stories) == ([], 10)
        monitor.ingest(sample[10:30])
        assert decisions(monitor) == decisions(clean)


def test_the_same_file_read_in_another_way_replaces_its_import(monitor, table):
    monitor.ingest(firststory.read(table, day_first=False))
    again = monitor.ingest(firststory.read(table, day_first=False, encoding="utf-8"))
    assert (again.repeated, again.import_id, again.replaced) == (2, 0, 0)
    assert monitor.ingest(firststory.read(table, day_first=True)).replaced == 1
    assert days(monitor) == [("02 Jan", False), ("03 Jan", False)]
    assert [(one.name, one.stored, one.undone) for one in monitor.imports.all()] == [
        ("news.csv", 2, False),
        ("news.csv", 2, True),
    ]


def test_a_replacement_that_cannot_be_read_or_would_lose_corrections_changes_nothing(monitor, table):
    monitor.ingest(firststory.read(table, day_first=False))
    with pytest.raises(InputError):
        monitor.ingest(firststory.read(table, day_first=True, columns={"time": "title"}))
    monitor.corrections.rename(1, "Mine")
    with pytest.raises(OptionError, match="replace=1"):
        monitor.ingest(firststory.read(table, day_first=True))
    assert days(monitor) == [("01 Feb", False), ("01 Mar", False)]
    assert monitor.ingest(firststory.read(table, day_first=True), replace=1).stored == 2


def test_other_columns_of_a_file_are_other_stories(monitor, table):
    def ingest(**columns):
        done = monitor.ingest(firststory.read(table, columns=columns))
        return done.stored, done.replaced, done.beside

    table.write_text("en,fi,a,b\nStorm shuts Kiel port,Myrsky sulki Kielin sataman,2026-03-01,2026-03-02\n")
    assert ingest(title="en", text="", time="a") == (1, 0, 0)
    assert ingest(title="fi", text="", time="a") == (1, 0, 1)
    assert ingest(title="en", text="", time="a") == (0, 0, 0)
    assert ingest(title="en", text="", time="b") == (1, 1, 0)
    assert [(story.title[:5], story.time.day) for story in monitor.all_stories()] == [("Myrsk", 1), ("Storm", 2)]


def test_a_follow_loses_its_examples_only_if_asked(monitor, table):
    monitor.ingest(firststory.read(table, day_first=False))
    monitor.watches.follow(examples=[1])
    with pytest.raises(OptionError, match="follow 1 has examples"):
        monitor.ingest(firststory.read(table, day_first=True))


def test_a_replacement_alerts_only_on_what_has_had_no_alert(monitor, table):
    monitor.watches.add(text="storm OR choir OR comet")
    assert len(monitor.ingest(firststory.read(table, day_first=False), alerts=True).alerts) == 2
    assert monitor.ingest(firststory.read(table, day_first=True), alerts=True).alerts == ()
    table.write_text(f"{TABLE}r3,Astronomers spot a comet,04/01/2026\n")
    mended = monitor.ingest(firststory.read(table, day_first=True), alerts=True, replace=2)
    assert [alert.title for alert in mended.alerts] == ["Astronomers spot a comet"]


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_a_story_stays_while_another_import_has_it(monitor, sample, order):
    monitor.post(sample[0])
    monitor.ingest(sample[:3])
    monitor.ingest(sample[2:4])
    monitor.imports.undo(order[0])
    assert [story.number for story in monitor.all_stories()] == {1: [1, 3, 4], 2: [1, 2, 3]}[order[0]]
    monitor.imports.undo(order[1])
    assert [story.number for story in monitor.all_stories()] == [1]


def test_a_story_that_a_feed_carries_stays_and_a_forgotten_one_stays_forgotten(monitor, server):
    rows = [{"title": title, "url": f"https://news.example/{title[0]}"} for title in ("Mill fire", "Comet", "Storm")]
    monitor.ingest(rows)
    monitor.feeds.add(server.serve("/feed", rss(item("Mill fire", link=rows[0]["url"]))))
    monitor.poll()
    monitor.forget(2)
    undone = monitor.imports.undo()
    assert (undone.removed, undone.kept) == (1, 1)
    monitor.ingest(rows)
    assert sorted(story.title for story in monitor.all_stories()) == ["Mill fire", "Storm"]


def test_revisions_are_taken_back_in_any_order(monitor):
    monitor.post(mill("Two hurt in Leeds mill fire"))
    for title in ("Three hurt in Leeds mill fire", "Three hurt in Glasgow mill fire"):
        assert monitor.ingest([mill(title)]).revised == 1
    monitor.imports.undo(1)
    assert [one.title for one in monitor.revisions(1)] == ["Two hurt in Leeds mill fire"]
    assert monitor.imports.undo(2).restored == 1
    assert [(story.title, story.revisions) for story in monitor.search(place="Leeds")] == [
        ("Two hurt in Leeds mill fire", 0)
    ]
    assert (monitor.search(text="Glasgow"), monitor.check()) == ([], [])
    assert monitor.ingest([mill("Three hurt in Leeds mill fire")]).revised == 1


def test_an_import_that_broke_off_can_be_undone(monitor, sample):
    def batches():
        yield sample[:3]
        raise InputError("row 4 is broken.")

    with pytest.raises(InputError):
        monitor.ingest_batches(batches())
    assert monitor.imports.undo().removed == 3
    with pytest.raises(NotFoundError, match="no import to undo"):
        monitor.imports.undo()


def test_the_commands_preview_list_and_undo(table, tmp_path):
    def command(*arguments):
        return CliRunner().invoke(build_app(), [*map(str, arguments), "--db", store], catch_exceptions=False)

    store = tmp_path / "cli.db"
    preview = command("ingest", table, "--preview", "--day-first")
    assert (json.loads(preview.stdout.splitlines()[0])["time"][:10], store.exists()) == ("2026-01-02", False)
    assert "firststory imports undo 1" in command("ingest", table, "--day-first").stderr
    assert json.loads(command("imports", "list").stdout)["name"] == "news.csv"
    assert "removed 2 stories" in command("imports", "undo").stderr
