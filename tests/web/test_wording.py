from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firststory.core.wording import shortened
from firststory.web import highlights, wording


@given(st.text(), st.lists(st.text(max_size=6), max_size=3), st.booleans())
def test_marking_words_keeps_the_text(text, words, exact):
    assert "".join(highlights.pieces(text, words, exact)) == text


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ('storms "port of" -ship NOT wait OR gale', "Storm shuts ports; ships often wait", ["Storm", "ports"]),
        ("leixoes", "Leixões is shut", ["Leixões"]),
        ("Leixões", "LEIXOES IS SHUT", ["LEIXOES"]),
        ("地震", "成都发生地震，多人受伤", ["地震"]),
    ],
)
def test_what_a_search_finds_is_marked(query, text, marked):
    assert highlights.pieces(text, highlights.sought_words(query))[1::2] == marked


def test_an_excerpt_reaches_a_word_far_into_the_text():
    text = "Nothing happened. " * 50 + "Then the dam broke."
    assert shortened(highlights.excerpt(text, ["dam"]), 240).endswith("the dam broke.")
    assert highlights.excerpt(text, ["flood"]) == text


def test_a_text_is_cut_between_words_only_where_it_has_them():
    assert shortened("Storm shuts port, again and again", 20) == "Storm shuts port…"
    assert shortened("快讯 " + "地震" * 50, 43) == "快讯 " + "地震" * 20 + "…"


def test_a_time_is_told_from_now_or_with_its_year():
    now = datetime.now(UTC)
    assert wording.from_now(now - timedelta(minutes=5, seconds=1)) == "5 min ago"
    assert wording.from_now(now + timedelta(hours=2, minutes=1)) == "in 2 h"
    assert wording.from_now(datetime(2020, 4, 27, 21, 6, tzinfo=UTC)) == "27 Apr 2020, 21:06"
    assert wording.from_now(datetime(2020, 4, 27, tzinfo=UTC)) == "27 Apr 2020"
