import bz2
import csv
import gzip
import io
import json
import lzma
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workbooks import workbook

from firststory.core.errors import InputError, OptionError
from firststory.core.story import Story
from firststory.files import read, read_rows, streams, time_order
from firststory.files.cells import BLANKS
from firststory.files.placeholders import has_words

SAVED = Path(__file__).with_name("saved")
ROWS = [
    {
        "id": "007",
        "time": "2026-03-04T09:15:00",
        "title": "Storm shuts Leixões",
        "text": 'Gales; "we wait",\nthey said.',
    },
    {"id": "b", "time": "2026-03-14T10:00:00", "title": "Mill fire", "text": " Two <b>hurt</b> &amp; one safe. "},
]
STORIES = [Story(**row | {"time": datetime.fromisoformat(row["time"] + "Z")}) for row in ROWS]
GRID = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def table(grid=GRID, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(grid)
    return text.getvalue()


SAME = {
    "plain.jsonl": LINES,
    "windows.JSONL": "\ufeff" + LINES.replace("\n", "\r\n\r\n").rstrip(),
    "old-mac.jsonl": LINES.replace("\n", "\r"),
    "joined.jsonl": "".join("\ufeff" + line for line in LINES.splitlines(keepends=True)),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "packed.csv.xz": lzma.compress(table().encode()),
    "packed.tsv.bz2": bz2.compress(table(delimiter="\t").encode()),
    "spark.csv": table(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "powershell.csv": "#TYPE System.Management.Automation.PSCustomObject\r\n" + table(quoting=csv.QUOTE_ALL),
    "totals.xlsx": workbook(News=[*GRID, ["Total", None, None, 2]]),
    "libreoffice.xls": (SAVED / "libreoffice.xls").read_bytes(),
    "libreoffice.ods": (SAVED / "libreoffice.ods").read_bytes(),
    "lines.json": LINES,
    "list.jsonl": json.dumps(ROWS),
    "list.json": json.dumps(ROWS, indent=2),
    "jq.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "api.json": json.dumps({"status": "ok", "title": "Export", "articles": ROWS}),
    "deep.json": json.dumps({"hits": {"hits": [{"_source": row} for row in ROWS]}}),
    "pages.jsonl": "\n".join(json.dumps({"response": {"results": [row]}}) for row in ROWS),
    "by-column.json": pd.DataFrame(ROWS).to_json(),
    "by-id.json": pd.DataFrame(ROWS).set_index("id").to_json(orient="index"),
    "split.json": pd.DataFrame(ROWS).to_json(orient="split"),
    "unnamed": LINES,
    "plain.csv": table(),
    "indexed.csv": pd.DataFrame(ROWS).to_csv(),
    "semicolons.csv": "\ufeffsep=;\r\n" + table(delimiter=";"),
    "unicode.csv": table(delimiter="\t").encode("utf-16"),
    "powershell.jsonl": ("\ufeff" + LINES).encode("utf-16-be"),
    "tabs.txt": table(delimiter="\t"),
    "titled.csv": table([["Headlines"], ["Source", "the desk"], [], *GRID, ["", "", "", ""]]),
    "joined.csv": table(GRID[:2]) + table(GRID[::2]),
    "named.csv": table([[" Article ID", "Published At (UTC)", "HEADLINE", "Body"], *GRID[1:]]),
    "plain.xlsx": workbook(News=GRID),
    "sheets.xlsx": workbook(
        AnalyzedBatch=[["Description"], ["An export"]], Empty=[], A=GRID[:2], B=[["March"], *GRID[::2]]
    ),
    "plain.parquet": pd.DataFrame(ROWS).astype({"time": "datetime64[ns]"}).to_parquet(),
}


@pytest.mark.parametrize("name", SAME)
@pytest.mark.parametrize("chunk", [4, streams.CHUNK_BYTES])
def test_however_it_was_saved_the_stories_are_the_same(saved, monkeypatch, name, chunk):
    monkeypatch.setattr(streams, "CHUNK_BYTES", chunk if name != "tabs.txt" else 100)
    assert list(read(saved(name, SAME[name]))) == STORIES


texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\ufeff"), max_size=30).filter(
    lambda text: text not in BLANKS - {""}
)


@given(st.lists(st.tuples(texts, texts), max_size=5), st.sampled_from(",;\t|"))
def test_any_text_comes_back_exactly(tmp_path_factory, pairs, delimiter):
    rows = [{"id": f"s{number}", "title": title, "text": text} for number, (title, text) in enumerate(pairs)]
    files = {
        "a.csv": table([["id", "title", "text"], *(row.values() for row in rows)], delimiter=delimiter),
        "a.json": json.dumps(rows, indent=1),
        "a.jsonl": "\n".join(json.dumps(row, ensure_ascii=False) for row in rows),
    }
    for name, content in files.items():
        path = tmp_path_factory.getbasetemp() / name
        path.write_bytes(content.encode())
        assert list(read(path)) == list(filter(has_words, (Story(**row) for row in rows)))


words = st.text(st.characters(categories=["L", "N", "P", "Zs"]), min_size=5, max_size=20)
moments = st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1)).map(lambda moment: moment.replace(microsecond=0))


@settings(max_examples=15)
@given(st.lists(st.tuples(moments, words), min_size=1, max_size=4, unique_by=lambda row: row[0]))
def test_dates_come_back_in_order_from_whatever_pandas_and_polars_write(tmp_path_factory, rows):
    rows = [(moment, f"A {title}.") for moment, title in rows]
    pandas = pd.DataFrame(rows, columns=["date", "title"])
    polars = pl.from_pandas(pandas)
    writers = {
        "pandas.csv.bz2": pandas.to_csv,
        "pandas.xlsx": pandas.to_excel,
        "pandas.parquet": pandas.set_index("date").to_parquet,
        "pandas.json": partial(pandas.to_json, orient="table"),
        "german.csv": partial(pandas.to_csv, sep=";", date_format="%d.%m.%Y %H:%M:%S"),
        "polars.csv": polars.write_csv,
        "polars.jsonl": polars.write_ndjson,
        "polars.parquet": polars.write_parquet,
    }
    for name, write in writers.items():
        write(path := tmp_path_factory.getbasetemp() / name)
        assert list(read(path)) == [
            Story(title=title, time=time.replace(tzinfo=UTC)) for time, title in sorted(rows)
        ], name


@given(st.sampled_from(sorted(SAME)), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=4))
def test_a_damaged_file_gives_stories_or_a_message(tmp_path_factory, name, share, cut, noise):
    content = SAME[name].encode() if isinstance(SAME[name], str) else SAME[name]
    at = int(share * len(content))
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content[:at] + noise + content[at + cut :])
    try:
        assert all(isinstance(story.text, str) for story in read(path))
    except InputError as error:
        assert name in str(error)


@pytest.mark.parametrize("wrap", [lambda row: row, lambda row: {"articles": [row]}])
def test_long_lines_that_are_only_skimmed_for_their_order_are_still_sorted(saved, monkeypatch, wrap):
    monkeypatch.setattr(time_order, "HELD_CHARACTERS", 100)
    lines = (json.dumps(wrap({"id": day, "text": "x" * 2000, "date": f"2026-03-0{day}"})) for day in (1, 3, 2))
    assert [story.id for story in read(saved("a.jsonl", "\n".join(lines)))] == [1, 2, 3]


def test_ids_come_back_as_given(saved):
    ids = [7, "7", "007", 0, 10**30 + 1, 1.5, None]
    stories = read(saved("a.jsonl", "\n".join(json.dumps({"id": id, "text": "x"}) for id in ids)))
    assert [repr(story.id) for story in stories] == list(map(repr, ids))
    assert repr(next(iter(read(saved("a.xlsx", workbook(A=[["id", "text"], [7, "x"]]))))).id) == "7"


def test_what_scrapers_write(saved):
    lines = '{"id": 1}\n{"title": NaN, "text": "cut \\ud83d\there", "source": {"id": 3, "name": "Post"}}\n{"text": ""}'
    assert list(read(saved("a.jsonl", lines))) == [Story(text="cut \ufffd\there", source="Post")]


def test_labels_tags_and_vectors_in_cells(saved):
    header = ["text", "event", "path", "categories", "tags", "embedding", "language"]
    (story,) = read(
        saved("a.csv", table([header, ["x", "NA", '["war", 2]', "a; b", "['c', 'd']", "[1, 0.5]", "en-GB"]]))
    )
    assert story == Story(text="x", path=("war", 2), categories=("a", "b"), tags=("c", "d"), lang="en")
    assert story.vector == [1, 0.5]


def test_columns_can_be_mapped_nested_and_switched_off(saved):
    path = saved("a.jsonl", json.dumps({"Kop": "T", "title": "no", "fields": {"body": "B"}, "time": "soon"}))
    assert list(read(path, columns={"title": "kop", "text": "fields.body", "time": ""})) == [Story(title="T", text="B")]
    with pytest.raises(InputError, match=r'no column "Kopp".*"Kop"'):
        list(read(path, columns={"title": "Kopp"}))
    with pytest.raises(OptionError, match="not a field"):
        read(path, columns={"Kop": "title"})


@pytest.mark.parametrize(
    ("name", "content", "titles"),
    [
        ("one.csv", 'title\nFire, then rain\n"Storm"\n', ["Fire, then rain", "Storm"]),
        ("bare.tsv", 'id\ttitle\n1\t"Never" says mayor\n', ['"Never" says mayor']),
        ("lookalike.csv", "headline,by,kind\nFire,AP,brief\nRain,Time,article\n", ["Fire", "Rain"]),
        ("short.csv", "id,title,url\n1,Fire\n", ["Fire"]),
        ("r.csv", 'title,id\nNA,1\n"Total",up\n"C:\\",3', ["Total", "C:\\"]),
        ("ragged.txt", "Headline\tBy\t\n  \nFire\tAP\nRain\tAP\t\t\n", ["Fire", "Rain"]),
        ("empty.csv", "", []),
    ],
)
def test_loose_tables(saved, name, content, titles):
    assert [story.title for story in read(saved(name, content))] == titles


BROKEN = {
    "cut.jsonl": (LINES + '{"title": "Fi', "line 3: .*cut short"),
    "comma.jsonl": (LINES + '{"title": "Fire",}', "line 3: .*comma"),
    "cut.json": (json.dumps(ROWS)[:-1], "cut short"),
    "number.jsonl": (LINES + "5", "line 3: 5 is not a story"),
    "cells.json": ('[["Fire", "Two hurt"]]', "is not a story"),
    "nested.jsonl": ('{"text": {"a": 1}}', 'row 1, column "text": .*columns=.{2}text'),
    "deep.jsonl": ('{"text": ' + "[" * 100_000, "nested deeper"),
    "long.jsonl": (json.dumps({"text": "x" * 2_000_001}), "limit is 2,000,000"),
    "untitled.csv": ("id,kop\n1,Fire\n", 'no title or text.*"kop".*columns='),
    "twice.csv": ("text,text\na,b\n", r'row 2: "text" and "text \(2\)"'),
    "rivals.csv": ("body,content\na,b\n", "could each be the text"),
    "wide.csv": ("id,title\n1,Fire, then rain\n", "row 2: .*this row has 3"),
    "quote.csv": ('id,title\n1,"Fire\n2,Rain\n', "row 2: a quote is not closed"),
    "piece.csv": ("id,title\n1,Fire\nand rain\n", "row 3: .*line breaks"),
    "date.csv": ("title,date\nFire,04/03/2026\n", 'row 2, column "date": .*day_first=True'),
    "date.xlsx": (workbook(A=[[], ["title", "date"], ["Fire", "soon"]], B=[]), 'sheet "A", row 3.*"soon"'),
    "latin.csv": (table().encode("cp1252"), "line 2: .*encoding=.cp1252"),
    "cut.jsonl.gz": (gzip.compress(LINES.encode())[:-9], "cut short"),
    "letters.parquet": (
        pd.DataFrame({"text": ["Fire"]}).to_parquet(compression=None).replace(b"Fire", b"Fi\xffe"),
        "damaged",
    ),
    "cut.csv.bz2": (bz2.compress(table().encode())[:-9], "cut short"),
    "fake.xlsx": (table(), "not a workbook"),
    "fake.parquet": (table(), "not a Parquet file"),
    "locked.xlsx": ((SAVED / "locked.xlsx").read_bytes(), "has a password"),
    "denied.json": ('{"status": "error", "message": "Your key is invalid"}', "API's error.*key is invalid"),
    "paper.pdf": ("%PDF", "save it as text"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_refused_with_its_place_and_cause(saved, name):
    content, message = BROKEN[name]
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        list(read(saved(name, content)))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(saved, encoding):
    assert list(read(saved("a.csv", table().encode(encoding)), encoding=encoding)) == STORIES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_beats_a_named_or_declared_encoding(saved, encoding):
    assert list(read(saved("a.csv", table().encode(encoding)), encoding="cp1252")) == STORIES
    feed = '<?xml version="1.0" encoding="windows-1252"?><rss version="2.0"><channel><item><title>Leixões</title>'
    (story,) = read(saved("a.xml", f"{feed}</item></channel></rss>".encode(encoding)))
    assert story.title == "Leixões"


def test_input_past_a_limit_is_refused(saved):
    with pytest.raises(InputError, match="longer than 32 MB"):
        list(read(saved("line.jsonl.gz", gzip.compress(b"x" * 2**20) * 40)))
    with pytest.raises(InputError, match="200 times its size"):
        list(read(saved("blank.jsonl.gz", gzip.compress(LINES.encode() + b" " * 2**20) * 70)))
    with pytest.raises(InputError, match="XFD1048576"):
        book, path = openpyxl.Workbook(), saved("far.xlsx", "")
        book.active["A1"], book.active["XFD1048576"] = "title", "stray"
        book.save(path)
        list(read(path))


def test_a_folder_of_documents(saved, tmp_path):
    page = """<html lang="en-GB"><title>Site</title><meta property="article:published_time" content="2026-03-04">
    <nav role="navigation"><nav>Home</nav></nav><article><h1>Mill fire</h1><p>Two
    <b>hu</b>rt.<p>Roof fell.<script>ad()</script></article><footer>Cookies</footer>"""
    for name, content in {
        "10.txt": "Ten\n",
        "2.txt": "Two",
        "3.txt": "",
        "web/a.html": page,
        ".hidden": "",
        "a.png": "",
    }.items():
        saved(name, content)
    day = datetime(2026, 3, 4, tzinfo=UTC)
    assert list(read(tmp_path)) == [
        Story(id="2.txt", text="Two"),
        Story(id="10.txt", text="Ten\n"),
        Story(id="web/a.html", title="Mill fire", text="Two hurt.\nRoof fell.", time=day, lang="en"),
    ]


@pytest.mark.parametrize("depth", [400, 3000])
def test_a_deeply_nested_page_keeps_its_text(saved, depth):
    (story,) = read(saved("a.html", f"<p>{'The mill burned. ' * 30}</p>{'<div>' * depth}<p>Two were hurt.</p>"))
    assert story.text.endswith("burned.\nTwo were hurt.")


def test_a_page_may_give_its_date_only_in_json_ld(saved):
    page = '<script type="application/ld+json">{"datePublished": "2026-03-04"}</script><h1>Mill fire</h1>'
    (story,) = read(saved("a.html", page))
    assert story.time == datetime(2026, 3, 4, tzinfo=UTC)


def test_raw_rows_need_no_text(saved):
    row = {"id": 1, "names": [{"text": "Ada"}]}
    assert list(read_rows(saved("run.jsonl", json.dumps(row)))) == [row]
    assert list(read_rows(saved("run.csv", "id,event\n'=1,2\n"))) == [{"id": "=1", "event": "2"}]


def test_labels_alone_can_be_read_by_switching_off_title_and_text(saved):
    stories = read(saved("gold.csv", "id,event\na,fire\n"), columns={"title": "", "text": ""})
    assert list(stories) == [Story(id="a", event="fire")]
