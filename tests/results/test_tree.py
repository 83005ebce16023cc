"""What holds for every method: the records, the tree and the ways through it."""

import json
import random
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from scipy.cluster import hierarchy
from streams import made_up

from firststory import InputError, OptionError, Story, cluster
from firststory.clustering.method import METHODS
from firststory.clustering.sparse import renumbered

every_method = pytest.mark.parametrize("method", METHODS)


@pytest.fixture(scope="module", params=METHODS)
def result(request, sample):
    return cluster(sample, request.param)


def sets(clusters):
    return {frozenset(one.ids) for one in clusters}


def test_there_is_one_record_a_story_and_the_tree_agrees(result, sample):
    assert [record.id for record in result] == [story.id for story in sample]
    assert list(result.to_pandas().columns) == ["id", "event", "storyline"]
    for level in ("event", "storyline"):
        expected = {record.id: getattr(record, level) for record in result}
        assert {story_id: one.id for one in result.cut(level) for story_id in one.ids} == expected
    assert all(line.id == min(event.id for event in line.cut("event")) for line in result.storylines)


def test_every_cut_refines_the_one_before(result):
    coarser = sets(result.cut(1))
    for count in range(2, len(result) + 1):
        finer = sets(result.cut(count))
        assert len(finer) == count
        assert len(finer - coarser) == 2
        coarser = finer
    assert sets(result.cut(len(result.events))) == sets(result.events)
    assert len(result.cut(10_000)) == len(result)


@every_method
def test_the_linkage_is_over_the_given_order_and_scipy_finds_the_events_in_it(method):
    stories = made_up(150)
    ordered = cluster(stories, method)
    random.Random(0).shuffle(stories)
    result = cluster(stories, method)
    assert set(result) == set(ordered)
    linkage = result.linkage()
    assert hierarchy.is_valid_linkage(linkage)
    assert hierarchy.is_monotonic(linkage)
    found = hierarchy.fcluster(linkage, 2 if method == "default" else 1, "distance")
    assert np.array_equal(renumbered(found), renumbered(np.array([record.event for record in result])))


def test_zooming_in_reaches_every_story_and_zooming_out_undoes_it(result):
    waiting, leaves = [result.root], []
    while waiting:
        parts = (parent := waiting.pop()).zoom_in()
        assert all(part.zoom_out() == parent for part in parts)
        waiting += parts
        leaves += [] if parts else parent.ids
    assert sorted(leaves) == sorted(record.id for record in result)
    assert result.root.zoom_out() == result.root


def test_a_query_finds_its_cluster_whatever_its_case_accents_and_endings(result):
    assert {story.path[0] for story in result.find("MOMBASA docker strikes")[0].stories} == {"mombasa-docks"}
    assert {story.path[0] for story in result.find("leixoes")[0].stories} == {"storm-odalys"}
    assert result.find("zeppelin") == result.find("the") == result.find("") == []


def test_a_selection_is_clustered_afresh(result):
    chosen = result.events[:2]
    again = result.recluster(chosen, "gac", clusters=2)
    assert sorted(record.id for record in again) == sorted(chosen[0].ids + chosen[1].ids)
    assert len(again.storylines) == 2
    assert len(again.recluster(again.storylines[0]).storylines) == 2  # it kept its options
    with pytest.raises(OptionError, match="this result"):
        again.recluster(chosen)


def test_json_holds_every_story_once(result, tmp_path):
    def leaves(node):
        found = node.get("stories") or [leaf for child in node["children"] for leaf in leaves(child)]
        assert len(found) == node["size"] == sum(node["histogram"].values())
        return found

    result.to_json(tmp_path / "tree.json")
    assert sorted(leaves(json.loads((tmp_path / "tree.json").read_text()))) == sorted(record.id for record in result)


def test_a_summary_says_where_who_and_when():
    text = "Dockers in Mombasa went on strike. Mr Juma Mwakesi said {} jobs were at risk."
    days = ["2026-03-09", "2026-03-09", "2026-03-11"]
    summary = cluster([{"text": text.format(n), "time": day} for n, day in enumerate(days)], "incr").root.summary
    assert (summary.place, summary.people) == ("Mombasa, Kenya", ("Juma Mwakesi",))
    assert summary.histogram == ((date(2026, 3, 9), 2), (date(2026, 3, 11), 1))
    assert summary.counts(summary.first, summary.last, 3) == [2, 0, 1]


def test_a_person_is_named_once_however_the_accents_are_written():
    stories = [f"President {name} Maduro spoke in Caracas." for name in ("Nicolás", "Nicolas", "Nicolás")]
    assert cluster(stories, "incr").root.summary.people == ("Nicolás Maduro",)


@every_method
def test_an_empty_archive_gives_empty_results(method):
    result = cluster([], method)
    assert result == result.events == result.cut(3) == result.find("ferry") == result.root.zoom_in() == []
    assert json.loads(result.to_json())["children"] == []
    assert "no stories" in result.to_html()
    with pytest.raises(InputError, match="two stories"):
        result.linkage()


@every_method
def test_one_story_without_an_id_is_number_one(method):
    result = cluster(["Ferry sinks off Lombok"], method)
    assert result.to_dicts() == [{"id": 1, "event": 1, "storyline": 1}]
    assert result.cut(5)[0].summary.headline == "Ferry sinks off Lombok"


@every_method
def test_identical_stories_are_one_event(method):
    assert len(cluster(["Ferry sinks off Lombok"] * 900, method).events) == 1


@every_method
def test_stories_without_words_join_nothing(method):
    result = cluster([Story(), Story(text="Ferry sinks off Lombok"), Story(text="?!"), Story()], method)
    assert len(result.events) == 4
    assert len(result.cut(2)) == 2


@every_method
def test_gold_labels_are_not_read(method, sample):
    assert cluster([replace(story, event=None, path=()) for story in sample], method) == cluster(sample, method)


def test_an_unknown_level_names_the_known_ones(result):
    with pytest.raises(OptionError, match="storyline, event"):
        result.cut("topic")
