import subprocess
import sys
from dataclasses import replace

import pytest

from firststory import Story
from firststory.analysis.language import Language
from firststory.kernels.keys import keys_of
from firststory.summaries import summary
from firststory.summaries.passages import passages, sentences
from firststory.summaries.sample import Sample
from firststory.summaries.summary import Summary

SINKING = "The ferry Tunu Pratama sank off Lombok on Monday with 53 passengers."
FERRY = [
    Story(id=1, title="What we know", text="Divers searched the wreck of the Tunu Pratama overnight.", source="a"),
    Story(id=2, title="Ferry sinks off Lombok, passengers missing", text=SINKING, source="b"),
    Story(
        id=3,
        title="Lombok ferry disaster",
        text=f"{SINKING} Mr. Hadi, the captain of the Tunu Pratama, blamed a leak.",
        source="c",
    ),
]


def summarize(stories):
    return summary.summarize(Sample.of(stories, ["report"] * len(stories), len(stories)))


def quotes_of(*texts):
    stories = [replace(FERRY[1], text=text, source=str(at), lang="en") for at, text in enumerate(texts)]
    return [quote.text for quote in summarize(stories).sentences]


def test_the_headline_is_the_typical_one_and_keywords_are_readable():
    found = summarize(FERRY)
    assert found.headline == "Ferry sinks off Lombok, passengers missing"
    assert {"Tunu Pratama", "Lombok", "passengers"} <= set(found.keywords)


def test_quotes_are_word_for_word_with_their_source_and_never_repeat():
    quotes = summarize(FERRY).sentences
    assert [(quote.text, quote.source) for quote in quotes] == [
        (SINKING, "b"),
        ("Mr. Hadi, the captain of the Tunu Pratama, blamed a leak.", "c"),
        (FERRY[0].text, "a"),
    ]


def test_a_summary_opens_with_what_happened_and_then_adds_to_it():
    reaction = "Ministers promised to inspect every boat like the Lombok ferry before the holidays."
    reworded = "A ferry with 53 passengers sank on Monday near Lombok, and some are missing."
    first, second = quotes_of(reaction, SINKING, reworded, reaction)
    assert (first in (SINKING, reworded), second) == (True, reaction)


@pytest.mark.parametrize(
    "text",
    [
        "Harbour News' Ana Reis has more on the Lombok ferry and its owners.",
        "Our correspondent Ana Reis reports from the Lombok quay where the ferry was due.",
        "Follow live updates on the Lombok ferry and the weather at sea.",
        "{beacon} The Big Story Lombok ferry owners face an inquiry into overloading.",
        "The owners of the Lombok ferry face an inquiry into overloading, according to…",
        "The owners of the Lombok ferry face an inquiry into overloading and the",
        "But the owners of the Lombok ferry deny that it was overloaded.",
        "Owners of Lombok ferry face inquiry into overloading after survivors complain Prosecutors opened an "
        "inquiry into overloading on Tuesday after survivors accused the owners.",
        FERRY[1].title,
    ],
)
def test_blurbs_fragments_and_run_on_sentences_are_not_quoted(text):
    assert quotes_of(SINKING, text) == quotes_of(text, SINKING) == [SINKING]


def test_a_standfirst_and_a_dateline_are_taken_off_a_sentence():
    assert quotes_of(f"Boat went down within minutes, say survivors {SINKING}")[0] == SINKING
    assert quotes_of(f"NEW DELHI, India (AP) — {SINKING}") == [SINKING]


def test_a_lone_story_is_quoted_even_if_its_feed_cut_it_off():
    assert quotes_of(cut := "Divers are searching the strait for the 53 people who…") == [cut]


def test_what_a_source_says_under_every_title_is_neither_quoted_nor_a_keyword():
    notice = "Sign up to our ferry newsletter for daily updates."
    found = summarize([replace(story, text=f"{notice} {story.text}", source="a") for story in FERRY])
    assert SINKING in [quote.text for quote in found.sentences]
    assert "newsletter" not in str(found)


def test_an_abbreviation_is_one_keyword_with_or_without_its_dots():
    found = summarize([Story(title=f"{name} ferry sinks", lang="en") for name in ("U.S.", "U.S.", "US")]).keywords
    assert " ".join(found).replace(".", "").split().count("US") == 1


@pytest.mark.parametrize("stories", [[], [Story()], [Story(text=" \n")]])
def test_no_text_gives_an_empty_summary(stories):
    assert summarize(stories) == Summary()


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
        "from firststory.summaries.sample import Sample; stories = [firststory.Story(title='Ferry sinks')] * 2;"
        "summarize(Sample.of(stories, ['report'] * 2, 2)); sys.exit('numba' in sys.modules)"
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


def test_a_publishers_suffix_is_no_keyword_and_no_part_of_a_quote():
    titles = [
        "Ferry sinks off Lombok with 53 passengers aboard",
        "Rescuers pull twelve survivors from the sea after Lombok ferry sinks",
    ]
    found = summarize([Story(title=f"{title} - Harbour Wire", source="Harbour Wire", lang="en") for title in titles])
    assert "Harbour" not in " ".join(found.keywords)
    assert [quote.text for quote in found.sentences] == titles[1:]


@pytest.mark.parametrize(
    ("claim", "is_quoted"),
    [
        ("25 people have been killed", False),
        ("1200 people were killed", False),
        ("1,350 people were killed", True),
        ("2,000 people were killed", True),
        ("25 people were arrested", True),
    ],
)
def test_an_earlier_toll_is_not_quoted_under_a_later_one(claim, is_quoted):
    title = "At least 1,350 people, including 4 children, killed in Lombok ferry sinking"
    lead = f"At least {claim} after a ferry sank off Lombok on Monday, the coastguard said."
    stories = [Story(title=title, text=text, source=text[:5], lang="en") for text in ("", lead, SINKING)]
    assert (lead in [quote.text for quote in summarize(stories).sentences]) == is_quoted
