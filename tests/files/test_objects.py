import subprocess
import sys
from datetime import UTC, datetime
from itertools import count

import numpy as np
import pandas as pd
import polars as pl
import pytest

from firststory.core.errors import InputError
from firststory.core.story import Story
from firststory.files import as_stories, as_story, read

NOON = datetime(2026, 3, 4, 12)
COLUMNS = {"ID": [0, 1], "Headline": ["Fire", None], "body": [None, "Rain"], "date": [NOON, None]}
STORIES = [Story(id=0, title="Fire", time=NOON.replace(tzinfo=UTC)), Story(id=1, text="Rain")]
FRAME = pd.DataFrame(COLUMNS)


@pytest.mark.parametrize(
    "data",
    [
        FRAME,
        FRAME.convert_dtypes(),
        FRAME.set_index("ID"),
        FRAME.set_index("date").rename_axis(None),
        FRAME.to_dict("records"),
        list(FRAME.itertuples()),
        [row for _, row in FRAME.iterrows()],
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pl.DataFrame(COLUMNS).to_arrow(),
        [Story(id=np.int64(0), title="Fire", time=NOON), STORIES[1]],
    ],
)
def test_frames_and_their_rows_give_plain_values(data):
    assert repr(list(as_stories(data))) == repr(STORIES)


def test_what_was_read_can_be_read_again_and_with_more_options():
    stories = read(pd.DataFrame({"Kop": ["Fire"], "Label": ["mill"]}), columns={"title": "Kop"})
    assert list(stories) == list(stories) == [Story(title="Fire")]
    assert list(read(stories, columns={"event": "Label"})) == [Story(title="Fire", event="mill")]


def test_a_story_made_from_a_row_with_gaps_is_cleaned():
    assert as_story(Story(title="Fire", source=np.nan, url=None)) == Story(title="Fire")


def test_numpy_values():
    story = as_story({"text": np.str_("x"), "time": np.datetime64(NOON, "ns"), "vector": np.ones(2), "event": np.nan})
    assert (story, list(story.vector)) == (Story(text="x", time=NOON.replace(tzinfo=UTC)), [1, 1])


def test_an_iterable_is_read_lazily_and_in_its_own_order():
    stories = as_stories({"text": "x", "time": 1.7e9 - second} for second in count())
    assert next(stories).time > next(stories).time


def test_strings_are_texts_and_half_an_emoji_keeps_its_place():
    assert list(as_stories(pd.Series(["Fire", None]))) == [Story(text="Fire"), Story()]
    assert as_story("a\ud83db") == as_story(Story(text="a\ud83db")) == Story(text="a\ufffdb")


@pytest.mark.parametrize("odd", [True, {"kind": "click"}, "/news/1", [[1], {}], b"x", float("inf")])
def test_an_odd_event_or_path_stops_nothing(odd):
    assert as_story({"text": "x", "event": odd, "path": odd}).path == ()


def test_the_best_column_that_has_a_value_is_read():
    row = {"_id": "x", "id": 1, "title": {"rendered": "A &amp; B"}, "content": None, "description": "Short"}
    story = as_story(row | {"published": True, "date": "2026-03-04T12:00", "data": "other", "language": "Finnish"})
    assert story == Story(id=1, title="A & B", text="Short", time=NOON.replace(tzinfo=UTC), lang="fi")


def test_the_only_column_that_ends_in_a_telling_word_is_read():
    row = {"Main Headline": "Fire", "clean_text": "Two hurt", "releaseDate": NOON, "context": "x", "candidate": "y"}
    assert as_story(row) == Story(title="Fire", text="Two hurt", time=NOON.replace(tzinfo=UTC))
    assert as_story({"title": "Fire", "has_text": True, "due_date": "soon"}) == Story(title="Fire")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"text": "x"}, "not a list of stories"),
        (["a.csv", "b.jsonl.gz"], r"firststory.read\(\*names\)"),
        (["x", 5], "row 2: 5 is not a story"),
        ([{"txt": "x"}], 'no title or text.*"txt".*columns='),
        ([{"text": "x", "id": [1]}], "cannot be an id"),
        ([{"text": "x", "vector": [1, None]}], "finite numbers"),
    ],
)
def test_mistakes_are_named(data, message):
    with pytest.raises(InputError, match=message):
        list(as_stories(data))


def test_importing_loads_no_heavy_library():
    heavy = {"numpy", "numba", "feedparser", "babel", "selectolax", "pyarrow", "python_calamine", "pandas"}
    code = "import sys, firststory.files; print(*sys.modules)"
    assert heavy.isdisjoint(subprocess.check_output([sys.executable, "-c", code], text=True).split())
