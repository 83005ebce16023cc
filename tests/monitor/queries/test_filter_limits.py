import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firststory.core.errors import OptionError
from firststory.monitor.queries import filters
from firststory.store.fulltext import queries
from firststory.store.fulltext.index_text import indexed

TOO_LARGE = {
    "phrase": {"text": f'"{"the " * 5000}"'},
    "phrases": {"text": f'"{"the " * 101}" -"{"a " * 100}"'},
    "operators in a phrase": {"text": f'"{"OR " * 201}"'},
    "hyphens": {"text": "the-" * 201},
    "underscores": {"name": "the_" * 201},
    "Chinese": {"text": "中国" * 101},
    "Thai": {"name": "ข่าว" * 201},
    "ligatures": {"text": "\ufdfa " * 60},
    "name": {"name": "The " * 201},
    "names": {"name": " OR ".join(["The " * 50] * 5)},
    "subject": {"subject": "中国" * 101},
    "subjects": {"subject": ",".join(f"metal {number}" for number in range(50))},
    "one word": {"text": "a" * 1_000_000},
    "place": {"place": "a" * 1_000_000},
}


@pytest.mark.parametrize("case", TOO_LARGE)
def test_a_filter_that_would_search_for_too_much_is_refused(monitor, case):
    for use in (monitor.search, monitor.events, monitor.digest, monitor.watches.preview, monitor.watches.add):
        with pytest.raises(OptionError, match=r"^.{,150}at most.{,100}$"):
            use(**TOO_LARGE[case])


def test_filters_at_the_limit_find_their_story(monitor):
    words, characters = [f"Word{number}" for number in range(200)], "中国北京" * 50
    monitor.ingest([{"title": " ".join(words), "text": characters}])
    for text in (f'"{" ".join(words)}"', " OR ".join(words), characters):
        assert len(monitor.search(text=text, name=" OR ".join(words))) == 1


def test_each_of_several_names_must_be_written_as_one(monitor):
    titles = ["Shell cuts jobs", "A shell and an apple", "Talks with APPLE", "Crème wins"]
    monitor.ingest([{"title": title} for title in titles])
    assert {story.title for story in monitor.search(name="shell OR apple OR creme")} == {titles[0], *titles[2:]}


def test_a_watch_that_was_stored_under_a_looser_limit_still_alerts(monitor, monkeypatch):
    with monkeypatch.context() as looser:
        looser.setattr(filters, "MOST_WORDS", 1000)
        monitor.watches.add(text="中国北京" * 60)
    assert len(monitor.ingest([{"title": "中国北京" * 60}], alerts=True).alerts) == 1


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Z", "Co"]), max_size=30))
def test_words_are_counted_as_the_index_finds_them(text):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE search USING fts5 (text, tokenize='ascii')")
        db.execute("CREATE VIRTUAL TABLE words USING fts5vocab (search, instance)")
        db.execute("INSERT INTO search VALUES (?)", indexed(text, "th")[:1])
        assert queries.word_count(text) == db.execute("SELECT count(*) FROM words").fetchone()[0]


def test_the_deepest_search_runs_in_a_store_of_several_languages(monitor):
    monitor.ingest([{"title": "Running houses at Shell", "lang": lang} for lang in ("en", "de", "fi")])
    text = "houses OR gardens -sheds"
    for _ in range(queries.DEEPEST):
        text = f"running -sheds gardens OR ({text})"
    assert monitor.search(text=text, name="Shell OR Ada Okoro", subject="houses")
    text = "running sheds OR houses"
    for _ in range(queries.DEEPEST):
        text = f"running -sheds NOT (running gardens OR {text})"
    assert monitor.search(text=text, name="Shell OR Ada Okoro", subject="houses")
