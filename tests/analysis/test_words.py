import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firststory.analysis import tokens as t
from firststory.analysis.language import Language
from firststory.analysis.words import LONGEST_WORD, WordFacts, Words

ENGLISH = Language("en")
any_text = st.text(st.characters(), max_size=60) | st.text("aB1. -'\n\xad\u0301東京ก", max_size=30)


def records_of(text, words):
    tokens = words.split_fields(["", text])
    return tokens.records[tokens.bounds[1] : -1]


def pieces(text):
    return [text[token["start"] : token["end"]] for token in records_of(text, Words(ENGLISH))]


def sentences(text):
    records = records_of(text, Words(ENGLISH))
    starts = records["start"][records["flags"] & t.OPENS_SENTENCE > 0].tolist()
    return [text[start:end].strip() for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]


def described(words, fields):
    """Everything about each field's tokens but their rows in the word table."""
    tokens = words.split_fields(fields)
    rows = [(*token[1:], *words.rows[token[0]].tolist(), words.stems[token[0]]) for token in tokens.records.tolist()]
    return [rows[first:stop] for first, stop in zip(tokens.bounds[:-1], tokens.bounds[1:], strict=True)]


def test_a_token_is_a_run_of_letters_and_digits_or_one_mark():
    assert pieces("O'Brien's U.S. B52s cost $1,200!") == [
        *("O", "'", "Brien", "'", "s", "U", ".", "S", ".", "B52s", "cost", "$", "1", ",", "200", "!")
    ]


@given(st.text("aB1é. -'\n\t\xad\u0301", max_size=40))
def test_tokens_are_those_of_a_plain_pattern(text):
    expected = re.finditer(r"\w[\w\xad\u0301]*|[^\w\s\xad\u0301]", text)
    assert records_of(text, Words(ENGLISH))[["start", "end"]].tolist() == [token.span() for token in expected]


def test_fields_of_nothing_but_marks_get_the_room_that_they_need():
    assert len(Words(ENGLISH).split_fields(["?!" * 500] * 6).records) == 1 + 6 * 1001


def test_every_code_point_is_scanned_and_no_letter_is_lost():
    text = "".join(map(chr, range(0x110000)))
    words, covered = Words(ENGLISH), bytearray(len(text))
    records = records_of(text, words)
    for start, end in records[["start", "end"]].tolist():
        covered[start:end] = b"\1" * (end - start)
    assert (records["start"][1:] >= records["end"][:-1]).all()
    assert not [hex(point) for point, char in enumerate(text) if char.isalnum() and not covered[point]]
    assert len(words.spelled) == len(words.folded) == len(words.stems)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("北京发生强烈地震", "地震"),
        ("東京で地震が発生した", "東京"),
        ("น้ำท่วมกรุงเทพมหานครวันนี้", "น้ำ"),
        ("据BBC报道", "BBC"),
    ],
)
def test_scripts_without_spaces_are_split_into_words(text, word):
    found = pieces(text)
    assert word in found
    assert "".join(found) == text


@pytest.mark.parametrize(
    "spelling", ["LEIXÕES", "leixões", "Leixoes", "Lei\xadxões", unicodedata.normalize("NFD", "Leixões"), "Ｌeixões"]
)
def test_spellings_of_one_word_share_its_key_and_term(spelling):
    words = Words(ENGLISH)
    clean, other = (words.rows[word] for word in records_of(f"Leixões {spelling}", words)["word"].tolist())
    assert (clean["key"], clean["term"]) == (other["key"], other["term"])


def test_shapes_values_and_stop_words():
    words = Words(ENGLISH)
    rows = records_of("the Port NATO iPhone 42 , 1234567890", words)["word"]
    assert words.rows[rows]["shape"].tolist() == [
        t.LOWER,
        t.CAPITAL,
        t.UPPER,
        t.MIXED,
        t.NUMBER,
        t.PUNCTUATION,
        t.NUMBER,
    ]
    assert words.rows[rows]["value"].tolist() == [-1, -1, -1, -1, 42, -1, -1]
    assert words.rows[rows]["stop"].tolist() == [True, False, False, False, False, True, False]


@pytest.mark.parametrize(
    "expected",
    [
        ["Mr. J. Smith left at 3 p.m. on Friday.", "He was late."],
        ["It is made in the U.S.", "The rest is not."],
        ['"Is it over?"', "Nobody knew."],
        ["A heading", "Text wrapped\nby hand goes on."],
        ["地震が発生した。", "被害はない。"],
    ],
)
def test_sentences(expected):
    assert sentences(("\n" if expected[0] == "A heading" else " ").join(expected)) == expected


def test_a_language_without_a_stemmer_keeps_its_words_whole():
    words = Words(Language("sw"))
    assert [words.stems[word] for word in records_of("Mafuriko makubwa", words)["word"]] == ["mafuriko", "makubwa"]


def test_an_endless_word_is_one_token_and_is_studied_only_in_part():
    words = Words(ENGLISH)
    assert records_of("a" * 1_000_000, words)[["start", "end"]].tolist() == [(0, 1_000_000)]
    assert len(words.spelled[-1]) == LONGEST_WORD


@given(st.lists(st.tuples(any_text, any_text), min_size=1, max_size=5))
def test_the_result_is_the_same_for_any_batch_and_any_history(stories):
    together = described(Words(ENGLISH), [field for story in stories for field in story])
    used = Words(ENGLISH)
    backwards = [described(used, list(story)) for story in reversed(stories)]
    assert together == [field for story in reversed(backwards) for field in story]


def test_a_tagger_is_asked_about_each_word_once():
    words, asked = Words(ENGLISH), []

    def describe(new, out):
        asked.extend(words.spelled[new])
        out[:] = list(map(len, words.spelled[new]))

    facts = WordFacts(words, "i4", describe)
    for text, lengths in (("storm shuts port", [5, 5, 4]), ("port reopens", [4, 7])):
        records = records_of(text, words)
        assert facts.current()[records["word"]].tolist() == lengths
    assert asked == ["storm", "shuts", "port", "reopens"]
