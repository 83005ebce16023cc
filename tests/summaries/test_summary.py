import subprocess
import sys
from dataclasses import replace

import pytest

from firststory import OptionError, Story
from firststory.analysis.language import Language
from firststory.kernels.keys import keys_of
from firststory.summaries.passages import passages, sentences
from firststory.summaries.summary import Summary, summarize, title_of

SINKING = "The ferry Tunu Pratama sank off Lombok on Monday with 53 passengers."
FERRY = [
    Story(id=1, title="What we know", text="Divers searched the wreck of the Tunu Pratama overnight.", source="a"),
    Story(id=2, title="Ferry sinks off Lombok, passengers missing", text=SINKING, source="b"),
    Story(id=3, title="Lombok ferry disaster", text=f"{SINKING} Mr. Hadi, the captain, blamed a leak.", source="c"),
]


def test_the_headline_is_the_typical_one_and_keywords_are_readable():
    summary = summarize(FERRY)
    assert summary.headline == "Ferry sinks off Lombok, passengers missing"
    assert {"Tunu Pratama", "Lombok", "passengers"} <= set(summary.keywords)


def test_quotes_are_word_for_word_with_their_source_and_never_repeat():
    quotes = summarize(FERRY, sentences=3).sentences
    assert [(quote.text, quote.source) for quote in quotes] == [
        (SINKING, "b"),
        (FERRY[0].text, "a"),
        ("Mr. Hadi, the captain, blamed a leak.", "c"),
    ]


def test_what_a_source_says_under_every_title_is_neither_quoted_nor_a_keyword():
    notice = "Sign up to our ferry newsletter for daily updates."
    summary = summarize([replace(story, text=f"{notice} {story.text}", source="a") for story in FERRY])
    assert SINKING in [quote.text for quote in summary.sentences]
    assert "newsletter" not in str(summary)


def test_an_abbreviation_is_one_keyword_with_or_without_its_dots():
    found = summarize([Story(title=f"{name} ferry sinks", lang="en") for name in ("U.S.", "U.S.", "US")]).keywords
    assert " ".join(found).replace(".", "").split().count("US") == 1


@pytest.mark.parametrize("stories", [[], [Story()], [Story(text=" \n")]])
def test_no_text_gives_an_empty_summary(stories):
    assert summarize(stories) == Summary()


def test_a_negative_count_is_refused():
    with pytest.raises(OptionError, match="negative"):
        summarize(FERRY, sentences=-1)


def test_a_sentence_cut_by_the_end_of_the_lead_is_not_quoted():
    story = Story(text="The U.S. Navy sent a ship. It was " + "very " * 200 + "late.")
    assert [passage.text for passage in passages(story, "en")] == ["The U.S. Navy sent a ship."]


def test_background_by_spelling_matches_background_by_key():
    background, stems = Language("en").background, ["presid", "ferri", "zzzqx"]
    assert background.shares_of(stems) == background.shares(keys_of(stems)).tolist()
    assert background.shares_of(stems)[0] > 0


def test_summaries_do_not_load_numba():
    code = (
        "import sys, firststory; from firststory.summaries.summary import summarize;"
        "summarize([firststory.Story(title='Ferry sinks off Lombok')]); sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("de", "Er kam am 3. Mai nach Köln. |Das war 2019. |Polizisten fanden nur 12. |Sie schwiegen."),
        ("en", "Sen. J. Smith met Mr. May of the U.S. Navy, who is 53. |Police came."),
        ("fi", "Palo alkoi kello 2.00. |Poliisi tutkii."),
        ("xx", "It was 3. |Rain fell."),
    ],
)
def test_sentences_end_where_a_reader_ends_them(code, text):
    assert "|".join(sentences(text.replace("|", ""), code)) == text


def test_a_first_headline_that_says_little_gives_way_in_a_large_group():
    titles = ["What we know", *(f"Lombok ferry sinks, {count} passengers missing" for count in range(20, 25))]
    stories = [Story(title=title, lang="en") for title in titles]
    assert [title_of(some, summarize(some)) for some in (stories, stories[:5])] == [
        summarize(stories).headline,
        titles[0],
    ]
    assert summarize(stories).headline != titles[0]


@pytest.mark.parametrize(
    ("lang", "titles", "word"),
    [
        ("zh", ["四川发生强烈地震造成房屋倒塌", "救援队赶赴四川地震灾区", "四川发生强烈地震造成多人受伤"], "地震"),
        (
            "ja",
            ["能登半島で強い地震が発生した", "地震で能登の道路が寸断された", "能登半島で強い地震、住民が避難"],
            "地震",
        ),
        ("th", ["เกิดพายุรุนแรงในภาคใต้", "พายุทำให้บ้านเรือนเสียหาย", "ภาคใต้เตรียมรับมือพายุ"], "พายุ"),
    ],
)
def test_keywords_are_words_in_scripts_without_spaces(lang, titles, word):
    keywords = summarize([Story(title=title, lang=lang) for title in titles]).keywords
    assert word in keywords
    assert max(map(len, keywords)) <= 7
