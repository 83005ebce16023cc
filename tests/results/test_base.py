import pickle
from dataclasses import replace

import pandas as pd
import polars as pl
import pytest

import firststory
from firststory import InputError

ROWS = [
    {"Kop": "Lombok ferry sinks, 12 missing", "Date": "14/03/2026 09:00", "event": "ferry"},
    {"Kop": None, "Date": None, "event": None},
    {"Kop": "Peru passes budget", "Date": "March 13, 2026", "event": "budget"},
    {"Kop": "Ferry sinks off Lombok", "Date": "12/03/2026 22:00", "event": "ferry"},
]


def read(data):
    return firststory.read(data, columns={"title": "Kop"})


def test_a_frame_is_decided_by_time_and_keeps_its_rows_and_its_repeated_index():
    frame = pd.DataFrame(ROWS, index=[7, 7, 3, 3])
    joined = firststory.detect(read(frame)).joined()
    pd.testing.assert_frame_equal(joined[frame.columns], frame)
    assert joined["id"].tolist() == [1, 2, 3, 4]
    assert joined["new"].iloc[[0, 2, 3]].tolist() == [False, True, True]
    assert joined["event_found"].iloc[0] == joined["event_found"].iloc[3] == 1


@pytest.mark.parametrize("run", [firststory.detect, firststory.cluster, firststory.analyze])
def test_polars_stays_polars_and_agrees_with_pandas(run):
    polars, pandas = (run(read(kind(ROWS))).joined() for kind in (pl.DataFrame, pd.DataFrame))
    assert isinstance(polars, pl.DataFrame)
    assert polars.columns == list(pandas.columns)
    column = "lang" if run is firststory.analyze else "event_found"
    assert polars[column].to_list() == pandas[column].tolist()


def test_a_shuffled_frame_gives_what_its_file_gives(sample, tmp_path):
    frame = pd.DataFrame(story.to_dict() for story in sample).sample(frac=1, random_state=0)
    frame.to_json(path := tmp_path / "shuffled.jsonl", orient="records", lines=True, date_format="iso")
    assert set(firststory.detect(frame)) == set(firststory.detect(path))
    assert firststory.track(frame, ["s001"]) == firststory.track(path, ["s001"])


def test_editing_the_frame_or_sorting_the_results_afterwards_changes_nothing():
    frame = pd.DataFrame(ROWS).rename(columns={"Kop": "title"})
    result = firststory.detect(frame)
    expected = result.joined()
    frame["title"] = "Overwritten"
    result.sort(key=lambda decision: decision.novelty)
    pd.testing.assert_frame_equal(result.joined(), expected)


def test_matches_join_the_rows_that_they_are_about():
    joined = firststory.track(read(pd.DataFrame(ROWS)), [4]).joined()
    assert joined.loc[joined["on_topic"], "Kop"].tolist() == [ROWS[0]["Kop"]]


def test_a_file_is_read_again_unless_it_has_changed(tmp_path):
    pd.DataFrame(ROWS).to_csv(path := tmp_path / "news.csv", index=False)
    first, second = firststory.detect(read(path)), firststory.detect(read(path))
    assert first.joined()[["title", "new"]].iloc[-1].tolist() == [ROWS[0]["Kop"], False]
    pd.DataFrame(ROWS[:1]).to_csv(path, index=False)
    with pytest.raises(InputError, match="has changed"):
        second.joined()


def test_an_iterator_cannot_be_joined_but_its_results_show_and_travel():
    result = firststory.detect(iter(["Mill fire"]))
    with pytest.raises(InputError, match="as a list"):
        result.joined()
    assert "novelty" in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_notebook_shows_headlines_as_text():
    assert "&lt;b&gt;Mill fire" in firststory.detect(["<b>Mill fire"])._repr_html_()


def test_long_ids_with_gaps_are_not_rounded(sample):
    big = 10**18 + 1
    stories = [replace(sample[0], id=big), replace(sample[0], id=big + 1, source="other.example", url="")]
    assert firststory.detect(stories).to_pandas()["copy_of"][1] == big


def test_the_columns_do_not_depend_on_the_stories():
    frame = pd.DataFrame({"id": ["a"], "title": ["Mill fire"]}).set_index("id")
    assert " ".join(firststory.detect(frame).joined()) == "title event storyline new novelty why copy_of revision_of"


def test_polars_takes_ids_with_gaps():
    frame = pl.DataFrame({"guid": ["a", None], "title": ["Mill fire", "Storm"]})
    assert firststory.detect(frame).joined()["id"].to_list() == ["a", "2"]


def test_a_slice_is_still_a_table():
    assert firststory.detect(["Mill fire", "Storm"])[1:].to_pandas()["id"].tolist() == [2]


def test_a_joined_frame_is_scored_by_its_results_and_not_by_its_labels(sample):
    run = firststory.detect(sample)
    assert firststory.evaluate(sample, run.joined()).b3_f1 == firststory.evaluate(sample, run).b3_f1 < 1
