"""What users stored with a release opens whole. `tools/make_release_fixtures.py` makes the archives.

Analysis and the shipped models may improve, so new decisions need only come close to those of the release.
"""

import hashlib
import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from servers import Server

import firststory
from firststory.analysis.places import Gazetteer
from firststory.core.errors import InputError
from firststory.core.story import Story
from firststory.monitor.ingest.identity import Arrival, keys_of

SAVED_AFTER = 60


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name.partition(".")[0])
def folder(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def expected(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.fixture
def stories(folder):
    return list(firststory.read(folder / "stories.jsonl"))


@pytest.fixture
def monitor(folder, expected):
    with firststory.Monitor(folder / "news.db", clock=lambda: expected["now"]) as opened:
        yield opened


def fields(records, names):
    rows = (record if isinstance(record, dict) else json.loads(json.dumps(record.to_dict())) for record in records)
    return [[row[name] for name in names.split()] for row in rows]


def agreement(found, expected, name):
    pairs = list(zip(fields(found, name), fields(expected, name), strict=True))
    return sum(ours == theirs for ours, theirs in pairs) / len(pairs)


def test_a_store_has_all_that_it_had(monitor, expected):
    kept = {
        "stories": (monitor.all_stories(), "id number event storyline new novelty title text time source url feeds"),
        "events": (monitor.all_events(), "id storyline stories sources first last"),
        "feeds": (monitor.feeds.all(), "id url title tags failures stories"),
        "watches": (monitor.watches.all(), "id kind label sources notify filters events examples rejected"),
        "alerts": (monitor.alerts(), "id watch event story reason pending"),
        "corrections": (monitor.corrections.all(), "id kind event description undone"),
        "revisions": (monitor.revisions(1), "replaced title text"),
        "followed": (monitor.search(watch=3), "number"),
    }
    for name, (records, names) in kept.items():
        assert fields(records, names) == fields(expected[name], names) != [], name
    assert (monitor.check(), monitor.configure(), monitor.event(1).title) == ([], {"granularity": 0.1}, "The storm")
    assert len(monitor.search(text="glassworks", place="Norway")) == 2
    assert monitor.digest().stories == len(expected["stories"]) + 1 - SAVED_AFTER


def test_a_stored_watch_is_not_split_by_the_newer_operators(folder, expected):
    news = {
        "Shares of Tesla, Inc. fall": {},
        "Film Paris, Texas returns to cinemas": {"tags": ["Crime, Law"]},
        "Comedy Smith or Jones is revived": {"source": "Now or Never"},
        "Mayor of Paris meets Smith": {"tags": ["Law"], "source": "Never"},
        "Singer Dwayne Rock, Jr. tours": {"tags": ["not news"]},
    }
    wanted = [
        ({"name": "Tesla, Inc."}, [0]),
        ({"name": "Paris, Texas OR Smith or Jones"}, [1, 2]),
        ({"name": '"Smith or Jones"'}, [2]),
        ({"name": 'Dwayne "Rock", Jr.'}, [4]),
        ({"name": "-Tesla OR except"}, [0]),
        ({"source": "Now or Never"}, [2]),
        ({"tag": "Crime, Law OR not news"}, [1, 4]),
    ]
    with closing(sqlite3.connect(folder / "news.db")) as connection, connection:
        rules = [(100 + at, json.dumps({"label": "Old", **rule})) for at, (rule, _) in enumerate(wanted)]
        connection.executemany("INSERT INTO watches (id, created, rule) VALUES (?, 0, ?)", rules)
    with firststory.Monitor(folder / "news.db", clock=lambda: expected["now"]) as monitor:
        monitor.post([{"title": title, "lang": "en", **more} for title, more in news.items()])
        found = [sorted(list(news).index(story.title) for story in monitor.search(watch=id)) for id, _ in rules]
    assert found == [titles for _, titles in wanted]


def test_old_stories_get_their_countries(monitor):
    about_norway = [story for story in monitor.all_stories() if "NO" in story.countries]
    assert {story.number for story in monitor.search(place="NO")} == {story.number for story in about_norway} != set()


def test_a_story_pruned_by_the_release_is_about_the_country_of_its_main_place(folder):
    with closing(sqlite3.connect(folder / "news.db")) as connection, connection:
        (place,) = connection.execute("SELECT place FROM stories WHERE number = 1").fetchone()
        connection.execute("UPDATE stories SET title = 'It happened', text = '', time = 0 WHERE number = 1")
    country = Gazetteer.load()[Gazetteer.load().row_of(place)].country
    with firststory.Monitor(folder / "news.db") as monitor:
        assert monitor.story(1).countries == (country,)
        assert 1 in [story.number for story in monitor.search(place=country, limit=100)]


def test_an_old_headline_without_text_is_not_taken_for_a_pruned_story(folder):
    headline = Story(id="h", title="Pożar w Poznaniu", source="a.example", lang="pl")
    with closing(sqlite3.connect(folder / "news.db")) as connection, connection:
        changes = "id = '\"h\"', title = ?, source = ?, version = ?, text = '', url = '', lang = 'pl', time = 0"
        values = headline.title, headline.source, keys_of(Arrival(headline)).version
        connection.execute(f"UPDATE stories SET {changes} WHERE number = 1", values)
    with firststory.Monitor(folder / "news.db") as monitor:
        story = monitor.story(1)
        assert (story.countries, [place.label for place in story.places]) == (("PL",), ["Poznań, Poland"])


def test_old_stories_are_searched_by_the_new_index(monitor):
    assert monitor.search(text="glassworks closing") == monitor.search(text="GLASSWORK clos*") != []


def test_old_stories_get_their_entities(monitor):
    assert monitor.entity("Mwakesi").name == "Juma Mwakesi"
    assert monitor.search(name="Mr Juma Mwakessi") == monitor.search(name="Mwakesi") != []


def test_a_store_gains_kinds_subjects_and_industries(monitor):
    stored = list(monitor.all_stories())
    fresh = firststory.analyze([story.as_story() for story in stored])
    assert fields(stored, "kind subject industries") == [[one.kind, one.subject, list(one.industries)] for one in fresh]
    assert len(monitor.search(kind="report", limit=1000)) == sum(one.kind == "report" for one in fresh) > 20


def test_a_store_goes_on_where_it_stopped(monitor, stories):
    assert monitor.ingest(stories).repeated == len(stories)
    assert monitor.post(stories[49])[0].outcome == "forgotten"
    follow_up = {"title": "Oslo's second glassworks closes, union says", "source": "other.example"}
    assert monitor.post(follow_up)[0].event == monitor.search(text="glassworks", place="Oslo")[-1].event
    with closing(Server()) as server:
        monitor.watches.change(2, notify=server.notify)
        monitor.deliver()
        assert [message["title"] for message in server.messages] == ["Second glassworks closes in Oslo"]
    assert [monitor.corrections.undo().kind for _ in range(3)] == ["merge", "split", "rename"]
    assert (monitor.story("s002").event, monitor.check()) == (2, [])


@pytest.mark.parametrize("by_text", [False, True])
def test_a_follow_goes_on_and_alerts_only_on_what_is_new(folder, expected, stories, by_text):
    with closing(sqlite3.connect(folder / "news.db")) as connection, connection:
        if by_text:
            rule = {"label": "Storm", "texts": [stories[0].title], "rejected": [2]}
            connection.execute("UPDATE watches SET rule = ? WHERE id = 3", [json.dumps(rule)])
        connection.execute("UPDATE sqlite_sequence SET seq = 50 WHERE name = 'alerts'")  # as if some were removed
    with firststory.Monitor(folder / "news.db", clock=lambda: expected["now"]) as monitor:
        repeat = {"title": stories[0].title, "text": stories[0].text, "source": "late.example"}
        news = repeat | {"title": f"{stories[0].title}, killing 90", "source": "later.example"}
        added = [monitor.post(story)[0].number for story in (repeat, news)]
        followed = {story.number for story in monitor.all_stories(watch=3)}
        assert followed == {*added, *(story["number"] for story in expected["followed"])}
        assert [(one.id, one.story) for one in monitor.alerts() if one.id > 50 and one.watch == 3] == [(51, added[1])]
        assert (monitor.watches.undo(3, 2).on_topic, monitor.watches.get(3).rejected) == (False, ())
        assert monitor.check() == []


def name_model(folder, path):
    with closing(sqlite3.connect(folder / "news.db")) as connection, connection:
        connection.execute("UPDATE settings SET value = ? WHERE name = 'detector'", [json.dumps({"model": str(path)})])


def test_a_model_that_a_store_only_named_is_copied_into_it(folder):
    name_model(folder, folder / "model.npz")
    firststory.Monitor(folder / "news.db").close()
    (folder / "model.npz").unlink()
    assert firststory.Monitor(folder / "news.db").ingest(["Ferry sinks off Lombok"]).stored == 1


def test_a_store_whose_model_is_gone_opens_and_says_what_to_do(folder):
    name_model(folder, folder / "moved.npz")
    with firststory.Monitor(folder / "news.db") as monitor:
        with pytest.raises(InputError, match=r"moved\.npz is gone"):
            monitor.ingest(["Ferry sinks off Lombok"])
        monitor.configure(model=folder / "model.npz")
        assert monitor.ingest(["Ferry sinks off Lombok"]).stored == 1


def test_stories_that_a_release_pruned_keep_their_places(folder):
    with closing(sqlite3.connect(folder / "news.db")) as connection, connection:
        connection.execute("UPDATE stories SET text = '' WHERE number <= 30")
    with firststory.Monitor(folder / "news.db") as monitor:
        before = [(story.places, story.names) for story in monitor.all_stories()][:30]
        monitor.configure(places=[{"name": "Glassworks", "parent": "Norway"}])
        assert [(story.places, story.names) for story in monitor.all_stories()][:30] == before


def test_a_backup_is_of_the_version_that_it_copies(folder, run):
    assert run("backup", folder / "copy.db", "--db", folder / "news.db").returncode == 0
    versions = set()
    for name in ("news.db", "copy.db"):
        with closing(sqlite3.connect(folder / name)) as connection:
            versions.add(connection.execute("PRAGMA user_version").fetchone()[0])
    assert versions == {1}


def test_trained_models_decide_as_they_did(folder, expected, stories):
    assert agreement(firststory.detect(stories, model=folder / "model.npz"), expected["model"], "new") >= 0.95
    tracker = firststory.Tracker(stories[0], model=folder / "tracking-model.npz")
    assert agreement(tracker.add_many(stories[SAVED_AFTER:]), expected["tracking-model"], "on_topic") >= 0.95
    assert len(firststory.detect(stories, "skew", skew_models=folder / "skew-models.toml")) == len(stories)


@pytest.mark.parametrize("method", ["default", "yang", "makkonen", "skew", "cosine", "cosine-classes"])
def test_a_saved_detector_goes_on(folder, expected, stories, method):
    detector, before = firststory.Detector.load(folder / f"detector-{method}.npz"), expected[f"detector-{method}"]
    assert detector.remembered() == {story.id for story in stories[:SAVED_AFTER]}
    decisions = detector.add_many(stories[SAVED_AFTER:])
    assert agreement(decisions, before, "new") >= 0.9
    first_new = next(one["event"] for one in before if one["new"])
    joined_saved = {one["id"]: one["event"] for one in before if one["event"] < first_new}
    assert sum(joined_saved.get(one.id) == one.event for one in decisions) >= 0.8 * len(joined_saved) > 0


def test_a_saved_tracker_and_topic_go_on(folder, expected, stories):
    tracker = firststory.Tracker.load(folder / "tracker.npz")
    assert (tracker.position, tracker.threshold, list(tracker.topics)) == (SAVED_AFTER, 0.3, ["storm"])
    tracker.topics["alone"] = topic = firststory.Topic.from_bytes((folder / "topic.npz").read_bytes())
    assert (topic.examples, topic.negatives) == (1, 1)
    matches, on_topic = tracker.add_many(stories[SAVED_AFTER:]), [m["id"] for m in expected["tracker"] if m["on_topic"]]
    for name in tracker.topics:
        best = sorted((match for match in matches if match.example == name), key=lambda match: -match.score)
        assert set(on_topic) <= {match.id for match in best[: len(on_topic) + 1]}


def test_places_keep_the_rows_that_saved_detectors_hold():
    """A gazetteer with other rows needs a table from these to its own, applied when a detector is loaded."""
    columns = Gazetteer.load()._columns
    assert (
        hashlib.sha256(columns["scheme"].tobytes() + columns["number"].tobytes()).hexdigest()[:16] == "c1e65d8e13635ba7"
    )


def test_old_stories_vote_for_the_country_of_their_place(monitor):
    votes = monitor._db.rows("SELECT place FROM stories WHERE number = ?", monitor.story("s002").number)
    assert votes[0][0].split()[0] == monitor.find_place("Kenya")[0].id
