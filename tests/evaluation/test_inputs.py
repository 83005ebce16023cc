import numpy as np
import pandas as pd
import polars as pl
import pytest

from firststory.core.errors import InputError
from firststory.core.records import Records
from firststory.core.story import Decision, Story
from firststory.evaluation import Gold, evaluate, evaluate_hierarchy
from firststory.files.output import open_records

STREAM = [{"id": place, "event": event} for place, event in enumerate(["a", "a", None, "b", "b"], 1)]
RUN = [
    {"id": 1, "event": 7, "new": True, "novelty": 0.9},
    {"id": 2, "event": None, "new": True, "novelty": 0.6},
    {"id": 3, "event": 8, "new": True, "novelty": 0.8},
    {"id": 4, "event": None, "new": False, "novelty": 0.3},
    {"id": 5, "event": 7, "new": False, "novelty": 0.1},
]
EXPECTED = evaluate(STREAM, RUN).to_dict()

FORMS = {
    "shuffled": lambda rows: rows[::-1],
    "generator": iter,
    "pandas": pd.DataFrame,
    "pandas, indexed by id": lambda rows: pd.DataFrame(rows).set_index("id"),
    "pandas, nullable": lambda rows: pd.DataFrame(rows).convert_dtypes(),
    "pandas, all floats": lambda rows: pd.DataFrame(rows).astype(float),
    "polars": pl.DataFrame,
    "arrow": lambda rows: pl.DataFrame(rows).to_arrow(),
    "capitals": lambda rows: [{key.upper(): value for key, value in row.items()} for row in rows],
    "decisions": lambda rows: [Decision(storyline=0, **row) for row in rows],
    "records": lambda rows: Records(Decision(storyline=0, **row) for row in rows),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_run_scores_the_same_in_any_form(form):
    assert evaluate(STREAM, FORMS[form](RUN)).to_dict() == EXPECTED


@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame, Gold.of, lambda rows: [Story(**row) for row in rows]])
def test_a_stream_scores_the_same_in_any_form(form):
    assert evaluate(form(STREAM), RUN).to_dict() == EXPECTED


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv.gz"])
def test_a_run_scores_the_same_from_any_file_that_the_commands_write(suffix, tmp_path):
    with open_records(tmp_path / f"run.{suffix}", list(RUN[0])) as write:
        write([row | {"id": f"-{row['id']}x"} for row in RUN])
    stream = [story | {"id": f"-{story['id']}x"} for story in STREAM]
    assert evaluate(stream, tmp_path / f"run.{suffix}").to_dict() == EXPECTED


def test_a_run_as_a_spreadsheet_saves_it(tmp_path):
    lines = "ID;Event;New;Novelty", "1;7;TRUE;0,9", "2;;TRUE;0,6", "3;8;TRUE;0,8", "4;;FALSE;0,3", "5;7;FALSE;0,1"
    (tmp_path / "run.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert evaluate(STREAM, tmp_path / "run.csv").to_dict() == EXPECTED


@pytest.mark.parametrize("form", [list, np.array, pd.Series, lambda labels: dict(enumerate(labels, 1))])
def test_bare_labels_are_a_run(form):
    assert evaluate(STREAM, form([7, 1, 8, 2, 7])).b3_f1 == EXPECTED["b3_f1"]


@pytest.mark.parametrize("index", [pd.Index([5, 4, 3, 1, 2], name="id"), list("54312")])
def test_a_series_indexed_by_id_is_matched_by_id(index):
    assert evaluate(STREAM, pd.Series([1, 1, 2, 0, 0], index)).b3_f1 == 1


def test_a_file_is_scored_in_time_order_and_places_in_it_must_be_unambiguous(tmp_path):
    dated = [story | {"time": f"2026-03-0{story['id']}"} for story in STREAM]
    for name, stories in (("sorted.csv", dated), ("reversed.csv", dated[::-1])):
        with open_records(tmp_path / name, list(dated[0])) as write:
            write(stories)
        assert evaluate(tmp_path / name, RUN).to_dict() == EXPECTED
    assert evaluate(tmp_path / "sorted.csv", [0, 0, 0, 1, 1]).b3_f1 == 1
    for score, by_place in ((evaluate, [0, 0, 0, 1, 1]), (evaluate_hierarchy, [5, 5, 5, 5, 5, -1])):
        with pytest.raises(InputError, match="not in time order"):
            score(tmp_path / "reversed.csv", by_place)


def test_a_frame_is_scored_in_time_order_and_places_follow_its_rows():
    frame = pd.DataFrame([story | {"time": f"2026-03-0{story['id']}"} for story in STREAM]).iloc[[4, 0, 3, 1, 2]]
    assert evaluate(frame, RUN).to_dict() == EXPECTED
    assert evaluate(frame, [1, 0, 1, 0, 0]).b3_f1 == 1
    assert evaluate_hierarchy(frame, [5, 6, 5, 6, -1, -1, -1]).best_match_micro_f1 == 1


def test_flags_alone_are_scored_as_first_stories():
    result = evaluate(STREAM, [{"id": row["id"], "new": row["new"]} for row in RUN])
    assert (result.first_story_f1, "b3_f1" in result) == (EXPECTED["first_story_f1"], False)


def test_a_field_may_first_come_late_in_a_long_run(monkeypatch):
    monkeypatch.setattr("firststory.evaluation.columns._CHUNK", 1)
    run = [{key: value for key, value in row.items() if value is not None} for row in RUN[1:] + RUN[:1]]
    assert evaluate(STREAM, run).to_dict() == EXPECTED


def test_stories_without_ids_are_numbered_from_one():
    assert evaluate([{"event": story["event"]} for story in STREAM], RUN).to_dict() == EXPECTED


def test_stories_that_share_an_id_take_its_records_in_turn():
    def revised(rows):
        return [row | {"id": 1} if row["id"] == 4 else row for row in rows]

    assert evaluate(revised(STREAM), revised(RUN)).to_dict() == EXPECTED


def test_storylines_are_the_outermost_labels():
    stream = [Story(id=1, event="a", path=("war", "a")), Story(id=2, event="b", path=("war", "b"))]
    result = evaluate(stream, [Decision(1, 0, 0, True, 1), Decision(2, 1, 1, True, 1)], storylines=True)
    assert (result.storylines, result.b3_recall) == (1, 0.5)
    assert "first_story_f1" not in result
    with pytest.raises(InputError, match='story 1 has no "path"'):
        evaluate(STREAM, RUN, storylines=True)


def changed(**fields):
    return [RUN[0], RUN[1] | fields, *RUN[2:]]


@pytest.mark.parametrize(
    ("stream", "run", "message"),
    [
        ([], [], "holds no stories"),
        ([{"id": 1, "text": "x"}], RUN[:1], "has no labels"),
        (STREAM, [], "no record for 5 of the 5 stories"),
        (STREAM, RUN[:3], "no record for 2 of the 5 stories of the stream, starting with the id 4"),
        (STREAM, changed(id="x"), "record 2: the stream has no story with the id 'x'"),
        (STREAM, changed(id=1), "record 2: the id 1 comes more often"),
        (STREAM, changed(id=None), 'record 2 has no "id"'),
        (STREAM, changed(new="perhaps"), "\"new\" is 'perhaps'. It must be true or false"),
        (STREAM, changed(novelty=float("inf")), "finite number"),
        (STREAM, changed(novelty="high"), "finite number"),
        (STREAM, changed(event=[1, 2]), "a string, a number or null"),
        (STREAM, [{"id": row["id"], "cluster": 1} for row in RUN], 'no "event" field'),
        (STREAM, [0] * 6, "more labels than the 5 stories"),
        (STREAM, [(row["id"], row["event"]) for row in RUN], "a dict from id to label"),
        (STREAM, None, "is a NoneType"),
    ],
)
def test_bad_input_is_refused_with_its_place(stream, run, message):
    with pytest.raises(InputError, match=message):
        evaluate(stream, run)


def test_what_could_mislead_is_noted():
    result = evaluate(STREAM, changed(novelty=None))
    assert "first_story_min_cost" not in result
    assert "no novelty for 1 of the labelled stories" in result.notes[0]
    assert "outliers" in evaluate(STREAM, [-1, -1, 0, 1, 1]).notes[0]


def test_a_result_reads_as_a_table_and_keeps_names_as_text(tmp_path):
    with open_records(tmp_path / "<b>.jsonl", []) as write:
        write(RUN)
    result = evaluate(STREAM, tmp_path / "<b>.jsonl")
    assert ["b3_recall", "0.5000"] in [line.split() for line in repr(result).splitlines()]
    assert "&lt;b&gt;.jsonl" in result._repr_html_()
    with pytest.raises(AttributeError, match="b3_f2"):
        _ = result.b3_f2
