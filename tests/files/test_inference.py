import json
from datetime import UTC, date, datetime, time

import pandas as pd
import pytest
from workbooks import workbook

from firststory.core.errors import InputError
from firststory.core.story import Story
from firststory.evaluation import Gold
from firststory.files import layouts, read

TITLES = ["Storm shuts Leixões port", "Dockers walk out in Mombasa", "Copper mine floods in Chile"]
TEXTS = [
    "Waves of nine metres closed the port, officials said.",
    "The strike is over driverless cranes at two berths.",
    "Rescuers pump water from a shaft near Antofagasta.",
]
DAYS = [13, 14, 15]
TIMES = [datetime(2026, 12, day, 9, 15) for day in DAYS]
DATES, CLOCKS = [moment.date() for moment in TIMES], [time(9, 15)] * 3
WORDS = {"Headline": TITLES, "Text": TEXTS}
STORIES = [
    Story(title=title, text=text, time=moment.replace(tzinfo=UTC))
    for title, text, moment in zip(TITLES, TEXTS, TIMES, strict=True)
]
OTHER_DAYS = [date(2026, 12, 20)] * 3
SAME = {
    "an unknown date": WORDS | {"Issued": TIMES, "Reach": [46108, 46109, 46110], "Ref": [1774602900] * 3},
    "a date and a time": WORDS | {"Release Date": DATES, "Time": CLOCKS},
    "a date and an unknown time": WORDS | {"Datum": DATES, "Uhrzeit": CLOCKS, "Duration": ["03:45"] * 3},
    "a time after its date": WORDS | {"Published Date": DATES, "Published Time": CLOCKS},
    "a date in parts": WORDS | {"Year": [2026] * 3, "Month": ["December"] * 3, "Day": DAYS, "Time": CLOCKS},
    "Unix time": WORDS | {"created_ts": [int(story.time.timestamp()) for story in STORIES]},
    "the date of publishing": WORDS | {"Date added": OTHER_DAYS, "Publication Date/Time": TIMES},
    "a date beside an edit": WORDS | {"Modified": OTHER_DAYS, "Issued": TIMES},
    "an edit beside a crawl": WORDS | {"Updated": TIMES, "Crawled": OTHER_DAYS},
    "a version like a date": WORDS | {"Issued": TIMES, "Version": ["1.2.10"] * 3, "Ref": [20260316] * 3},
    "an empty date column": WORDS | {"Date": [None] * 3, "Issued": TIMES},
    "one date twice": WORDS | {"Issued": TIMES, "Sent": TIMES},
    "an unknown text": {"Date": TIMES, "Headline": TITLES, "Notes": TEXTS, "Author bio": TEXTS[::-1]},
    "a summary and the whole": {"Date": TIMES, "Headline": TITLES, "Summary": ["In brief"] * 3, "Full Story": TEXTS},
    "no known name": {"Wanneer": TIMES, "Kop": TITLES, "Inhoud": TEXTS, "Krant": ["The Times of India"] * 3},
    "a subject that is a category": {
        "Date": TIMES,
        "Subject": ["Ports", "Work", "Mines"],
        "Item": TITLES,
        "Text": TEXTS,
    },
    "a subject that is a title": {"Date": TIMES, "Subject": TITLES, "Body": TEXTS},
    "an article's number": {"Date": TIMES, "Article": [1, 2, 3], "Headline": TITLES, "Notes": TEXTS},
}


def grid(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


@pytest.mark.parametrize("shape", SAME)
def test_values_tell_what_a_name_does_not(saved, shape):
    frame = pd.DataFrame(SAME[shape])
    assert list(read(frame)) == STORIES
    assert list(read(saved("a.xlsx", workbook(A=grid(SAME[shape]))))) == STORIES
    assert list(read(saved("a.txt", "Clippings\n\n" + frame.to_csv(sep="\t", index=False)))) == STORIES


@pytest.mark.parametrize(
    ("columns", "field", "one", "other"),
    [
        (WORDS | {"Issued": TIMES, "Date added": OTHER_DAYS}, "time", "Issued", "Date added"),
        ({"Date": TIMES, "Headline": TITLES, "Notes": TEXTS, "Remarks": TEXTS[::-1]}, "text", "Notes", "Remarks"),
    ],
)
def test_a_choice_is_left_to_the_user(saved, columns, field, one, other):
    path = saved("a.xlsx", workbook(A=grid(columns)))
    with pytest.raises(InputError, match=f'a.xlsx: "{one}" and "{other}" could each be the {field}'):
        list(read(path))
    assert list(read(path, columns={field: one})) == STORIES


@pytest.mark.parametrize("content", [TITLES, [f"2026-12-13,{title}" for title in TITLES]])
def test_a_table_without_a_header_does_not_lose_its_first_story(saved, content):
    with pytest.raises(InputError, match="no title or text"):
        list(read(saved("a.csv", "\n".join(content))))


def test_what_json_leaves_out_of_a_row_is_not_taken_from_another_column(saved):
    rows = [
        {"title": "Fire", "fetched": "2026-12-20"},
        {"title": "Rain", "date": "2026-12-13", "fetched": "2026-12-20"},
    ]
    stories = read(saved("a.json", json.dumps(rows)))
    assert [story.time and story.time.day for story in stories] == [None, 13]


def test_every_sheet_is_read_or_named(saved, monkeypatch):
    monkeypatch.setattr(layouts, "SAMPLED_ROWS", 1)
    first, second = grid(WORDS | {"Date": TIMES}), grid(SAME["no known name"])
    key = [["Field", "Description"], ["Date", "The day on which it came out"]]
    stories = read(
        saved("a.xlsx", workbook(Key=key, Nov=[*first[:2], [None, "-", TIMES[0]]], Dec=[second[0], *second[2:]]))
    )
    assert list(stories) == STORIES
    assert str(stories.report).endswith('Skipped: 1 row with no words, sheet "Key".')


def test_a_column_of_links_gives_the_link_and_the_publisher():
    (story,) = read([{"title": "Fire", "Web address": "https://www.post.example/1", "image": "https://cdn.example/1"}])
    assert (story.url, story.source) == ("https://www.post.example/1", "post.example")


@pytest.mark.parametrize("label", ["topic", "event_name", "Cluster description", "gold"])
def test_the_name_of_an_event_is_not_read_as_the_text(label):
    assert list(read([{"title": "Mill burns", label: "Fire at the old mill"}])) == [Story(title="Mill burns")]


def test_labels_are_those_of_the_rows_that_have_words(saved):
    path = saved("a.csv", "id,title,event\na,Fire,1\nb,,1\nc,Rain,2\n")
    assert Gold.of(path).ids == [story.id for story in read(path)] == ["a", "c"]


@pytest.mark.parametrize("above", ["Details,,,Values", "Exported,2026-03-14,,"])
def test_a_few_cells_above_a_header_of_unknown_names_are_no_header(saved, above):
    table = f"{above}\nReleased,Clip headline,Outlet,Reach\n46094.5,Fire guts a mill in Leeds,Post,1200\n"
    (story,) = read(saved("clips.csv", table))
    assert (story.title, story.source, f"{story.time:%F %H}") == ("Fire guts a mill in Leeds", "Post", "2026-03-13 12")
