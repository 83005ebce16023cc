import pytest

from firststory import Story, analyze
from firststory.analysis.language import language
from firststory.analysis.templates import without_templates


def left_of(title="", text="", lang="en", source=""):
    return tuple(
        part.strip() for part in without_templates(Story(title=title, text=text, source=source), language(lang))
    )


@pytest.mark.parametrize(
    ("footer", "lang"),
    [
        ("The post Ferry sinks, 12 missing appeared first on Bali Times.", "en"),
        ("The post Ferry sinks first appeared on balitimes.example.", "fi"),
        ("Continue reading...", "en"),
        ("(Source: Bloomberg)", "en"),
        ("Der Beitrag Fähre sinkt erschien zuerst auf Bali Post.", "de"),
    ],
)
@pytest.mark.parametrize("before", ["", "A ferry sank. ", "A ferry […] ", "A ferry sank\n"])
def test_a_footer_goes(before, footer, lang):
    assert left_of(text=before + footer, lang=lang)[1] == before.strip()


@pytest.mark.parametrize("footer", ["Continue reading...", "The post Ferry sinks appeared first on Bali Times ."])
def test_a_footer_goes_after_a_standfirst_without_a_full_stop(footer):
    assert left_of(text=f"Twelve are missing {footer}")[1] == "Twelve are missing"


@pytest.mark.parametrize(
    "text",
    [
        "Brent fell 3% (Source: ICE) after OPEC agreed to raise output.",
        "Read the full statement below. The prince gave up his titles.",
        "The post claiming that the mayor had died first appeared on Telegram on Monday, police said.",
        "The games will be available for subscribers only from March.",
        "Students Read More Books After Phone Ban",
    ],
)
def test_news_that_sounds_like_a_footer_stays(text):
    assert left_of(text=text)[1] == text


@pytest.mark.parametrize(
    ("suffix", "stays"),
    [
        ("| Letters", False),
        ("- BBC News", False),
        ("| Pope Francis dies", True),
        ("| 地震発生", True),
        ("- Mayor", True),
    ],
)
def test_a_suffix_goes_only_if_it_names_a_section_or_the_publisher(suffix, stays):
    title = f"Morning news wrap today {suffix}"
    assert left_of(title, source="bbc.co.uk")[0] == (title if stays else "Morning news wrap today")


@pytest.mark.parametrize(("rest", "left"), [("At least 30 died.", "At least 30 died."), ("Other news  Daily Sun", "")])
def test_after_an_echo_of_the_title_sentences_stay_and_links_go(rest, left):
    found = left_of("Ferry sinks off Bali - The Herald", f"Ferry sinks off Bali\nThe Herald\n{rest}")
    assert found == ("Ferry sinks off Bali", left)


@pytest.mark.parametrize(
    "title",
    ["[Graphic News] {}", "{} (Jane Miller/Denver Post)", "{} | World News | The Denver Post"],
)
def test_rubrics_and_credits_around_a_headline_go(title):
    assert left_of(title.format("Ferry sinks off Bali"))[0] == "Ferry sinks off Bali"


@pytest.mark.parametrize(
    "title", ["Band plays in Oslo (AC/DC)", "He said [the minister] lied", "[Sponsored] Best mattress deals"]
)
def test_other_brackets_stay(title):
    assert left_of(title)[0] == title


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("A ferry sank. Continue rea", "A ferry sank."),
        ("Twelve are missing Continue read", "Twelve are missing"),
        ("Searches Continue", "Searches Continue"),
        ("A ferry sank. Continue", "A ferry sank."),
        ("A ferry sank. Continental shelf", "A ferry sank. Continental shelf"),
        ('A ferry sank. The post <a href="/a">Ferry sinks</a> appeared first on <b>Bali Times</b>.', "A ferry sank."),
        ("Shares: 4.5% lower", "Shares: 4.5% lower"),
    ],
)
def test_a_footer_goes_when_it_is_cut_short_or_has_links(text, left):
    assert left_of(text=text)[1] == left


def test_a_publisher_is_no_place_and_no_name():
    title = "Chess champion retires at 31 - The Lisbon Evening Courier"
    (found,) = analyze([Story(title=title, source="Lisbon Evening Courier", lang="en")])
    assert not found.places
    assert not found.names
