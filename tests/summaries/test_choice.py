from datetime import UTC, datetime, timedelta

import pytest

from firststory import Story
from firststory.summaries.choice import choose, is_plain
from firststory.summaries.sample import Sample, to_read

REPORTS = [
    "Ferry sinks off Lombok with 53 passengers aboard",
    "Dozens of passengers missing as Lombok ferry sinks",
    "Rescuers search for passengers after ferry sinks near Lombok",
]
STRAY = "Lombok hotels cancel their New Year parties"


def chosen(titles, kinds=(), hours=None):
    """The title and the first report."""
    times = [datetime(2026, 3, 9, tzinfo=UTC) + timedelta(hours=at) for at in hours or range(len(titles))]
    stories = [Story(title=one, time=times[at], source=str(at), lang="en") for at, one in enumerate(titles)]
    kinds = [*kinds, *["report"] * len(titles)][: len(titles)]
    choice = choose(sample := Sample.of(to_read(stories), to_read(kinds), len(stories)))
    return sample.stories[choice.title].title, sample.stories[choice.first].title


def test_a_stray_that_came_first_is_neither_title_nor_first_report():
    title, first = chosen([STRAY, *REPORTS], hours=[0, 20, 21, 22])
    assert (title in REPORTS, first) == (True, REPORTS[0])


def test_the_first_report_of_a_large_group_is_found_behind_many_strays():
    strays = [f"Lombok hotels cancel {count} parties" for count in range(20)]
    later = [f"Lombok ferry sinks, {count} passengers missing" for count in range(100, 400)]
    hours = [*range(20), *(40 + at / 20 for at in range(301))]
    assert chosen([*strays, REPORTS[0], *later], hours=hours)[1] == REPORTS[0]


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("Ferry sinks off Lombok, passengers missing: live updates", "report"),
        ("Lombok ferry sinks with passengers: what we know", "report"),
        ("Ferry sinks off Lombok with passengers, and the rupiah falls", "roundup"),
    ],
)
def test_a_live_blog_or_teaser_can_be_the_first_report_but_not_the_title(title, kind):
    assert chosen([title, *REPORTS], [kind]) in [(report, title) for report in REPORTS]
    assert chosen([title, REPORTS[0]], [kind]) == (REPORTS[0], title)
    assert chosen([title], [kind]) == (title, title)


def test_filler_is_no_first_report():
    assert chosen(["Lombok ferry tickets: passengers save 20%", *REPORTS], ["filler"])[1] == REPORTS[0]


def test_a_report_long_before_its_reprints_stays_the_first():
    assert chosen([f"{REPORTS[0]}, says coastguard", *[REPORTS[0]] * 4], hours=[0, 200, 201, 202, 203])[1].endswith(
        "guard"
    )


def test_the_start_of_a_slow_event_is_not_taken_for_a_stray(sample):
    stories = [story for story in sample if "Lusanshi" in story.text]
    assert (stories[-1].time - stories[0].time).days > 2
    assert choose(Sample.of(stories, ["report"] * len(stories), len(stories)))[:2] == (0, 0)


def test_stories_without_times_or_words_can_be_chosen_from():
    stories = [Story(), Story(title="?"), *(Story(title=title, lang="en") for title in REPORTS)]
    assert choose(Sample.of(stories, ["unknown"] * 5, 5)).first == 2


@pytest.mark.parametrize(
    ("lang", "title", "plain"),
    [
        ("en", "Lombok ferry live: search goes on", False),
        ("en", "Search goes on off Lombok – live", False),
        ("en", "WATCH: Ferry sinks", False),
        ("en", "Is the Lombok ferry safe?", False),
        ("en", "Here’s why the ferry sank", False),
        ("en", "Police fire live rounds at protesters", True),
        ("en", "Court rules on where refugees may live", True),
        ("en", "WHO warns of cholera after floods", True),
        ("de", "Fähre gesunken: Der Liveticker", False),
        ("pl", "Prom zatonął [RELACJA NA ŻYWO]", False),
        ("es", "Se hunde un ferri en Lombok", True),
        ("xx", "Lombok: live updates", False),
    ],
)
def test_a_headline_is_told_from_a_live_blogs_or_a_teasers(lang, title, plain):
    assert is_plain(Story(title=title, lang=lang)) == plain


def test_an_event_of_many_days_has_its_first_report_on_the_first():
    first = "Teachers warn of faked photos from Quillon in primary schools"
    later = [
        "Ministers demand answers as chatbot row grows",
        "Actress sues Quillon after humiliation online",
        "Backlash over Quillon chatbot and faked photos",
        "Watchdog opens inquiry into Quillon chatbot",
        "Committee quits platform over faked photos",
        "Quillon limits image tool to paying users",
        "Indonesia blocks chatbot, citing faked pictures",
    ]
    assert chosen([STRAY, first, *later], hours=[0, 1, 96, 97, 98, 192, 193, 288, 289])[1] == first
