"""Faults that users of other clustering tools report, and the right result for each."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from random import Random

import pytest
from streams import invented_word, made_up

from firststory import Detector, Story, detect, evaluate

SAVED = Path(__file__).parents[1] / "files/saved"
MONDAY = datetime(2026, 3, 16, 9, tzinfo=UTC)
COOKIES = (
    "We use cookies to improve your experience and to show you personalised advertising. By continuing to browse "
    "this website you accept our privacy policy. Subscribe today for unlimited access to award-winning journalism."
)


def story(title, text="", days=0.0, source=""):
    return Story(id=title, title=title, text=text, time=MONDAY + timedelta(days), source=source, lang="en")


def shooting(town, state, source):
    text = (
        f"{town.upper()}, {state} (AP) — A man was shot and killed outside a bar in {town} early Monday, police said. "
        f"Officers found the victim with gunshot wounds and he died at a hospital. {town} police have made no arrests "
        "and ask anyone with information to call Crime Stoppers."
    )
    return story(f"Man killed in shooting outside {town} bar", text, source=source)


TRAM = story(
    "Tram crash in Lisbon injures 14",
    "A tram derailed and hit a wall in the Graça district of Lisbon on Monday, injuring 14 passengers, the operator "
    "Carris said. Investigators suspect that the brakes failed.",
)
TRAM_AGAIN = story(
    "Lisbon tram derails, 14 passengers hurt",
    "Fourteen people were injured on Monday when a Carris tram left the rails in Graça, Lisbon. The brakes are thought "
    "to have failed, investigators said.",
    days=0.2,
)
STRIKE = story(
    "Oslo dockers begin strike over pensions",
    "About 400 dockers walked out at the port of Oslo on Monday after pension talks collapsed, union leader Ingrid "
    "Solvang said. Container ships are waiting in the fjord.",
)
STRIKE_AGAIN = story(
    "Container ships queue as Oslo port strike starts",
    "A strike by 400 dockers over pensions halted the port of Oslo on Monday. Ingrid Solvang of the union said "
    "that talks had collapsed.",
    days=0.2,
)


@pytest.fixture(params=["first stories of a stream", "after a week of news"])
def events(request, sample):
    """The events of some stories, numbered from 0."""
    before = [] if request.param.startswith("first") else sample

    def events(*stories):
        found = [decision.event for decision in detect([*before, *stories])[len(before) :]]
        return [list(dict.fromkeys(found)).index(event) for event in found]

    return events


def test_one_story_is_one_new_event_at_once():
    decision = Detector().add(TRAM)
    assert (decision.event, decision.new, decision.novelty) == (1, True, 1)


def test_a_place_spelled_with_and_without_accents_ties_two_wordings():
    first, second = detect([story("Storm shuts Leixões port"), story("Shipping halted at Leixoes as gale hits")])
    assert second.event == first.event


@pytest.mark.parametrize("sources", [("a", "b"), ("a", "a")])
@pytest.mark.parametrize("other", [("Fresno", "Calif."), ("Toledo", "Ohio")])
def test_shootings_worded_alike_in_different_towns_are_two_events(events, sources, other):
    assert events(shooting("Dayton", "Ohio", sources[0]), shooting(*other, sources[1])) == [0, 1]


def test_a_shared_cookie_notice_joins_nothing(events):
    titles = ["Council approves cycle lanes", "Striker signs for rival club", "Bakery wins national prize"]
    assert events(*(story(title, COOKIES, source="herald.example") for title in titles)) == [0, 1, 2]


def test_a_footer_stops_counting_once_it_has_been_seen_under_unrelated_titles():
    subjects = ["cycle lanes approved", "striker transfer agreed", "bakery prize awarded", "library roof repaired"]
    stories = [story(words, f"The {words}. {COOKIES}", source="herald.example") for words in subjects]
    assert [decision.new for decision in detect(stories)][2:] == [True, True]


def test_a_pointer_to_another_story_is_not_evidence(events):
    text = "Parliament passed the budget on Monday. Also read: Lisbon tram crash injures 14 in Graça, Carris says"
    assert events(TRAM, story("Budget passes", text)) == [0, 1]


def test_a_round_up_does_not_fuse_the_events_that_it_mentions(events):
    round_up = story("Monday briefing: Lisbon tram crash, Oslo dock strike", f"{TRAM.text}\n{STRIKE.text}", days=0.1)
    found = events(TRAM, STRIKE, round_up, TRAM_AGAIN, STRIKE_AGAIN)
    assert found[:2] == found[3:] == [0, 1]


def test_a_verdict_months_later_is_not_new(events):
    crime = story(
        "Jeweller shot dead in Dayton robbery",
        "DAYTON, Ohio — Jeweller Horace Quillfeather, 61, was shot dead in his shop on Wayne Avenue on Monday. Police "
        "arrested Dennis Varnadoe, 34, and charged him with murder and robbery.",
    )
    verdict = story(
        "Varnadoe guilty of jeweller's murder",
        "DAYTON, Ohio — A jury on Monday convicted Dennis Varnadoe of murdering Horace Quillfeather, 61, during a "
        "robbery at his Wayne Avenue jewellery shop in March.",
        days=154,
    )
    between = [replace(one, time=MONDAY + timedelta(30 * n)) for n, one in enumerate((TRAM, STRIKE, TRAM_AGAIN), 1)]
    found = events(crime, *between, verdict)
    assert found[-1] == found[0]


def test_a_wire_copy_is_known_under_another_headline_and_with_a_line_added():
    text = f"{TRAM.text} {TRAM_AGAIN.text}"
    copy = story("Fourteen injured as tram derails in Lisbon", f"{text} (Reporting by staff)", source="b")
    assert detect([replace(TRAM, text=text, source="a"), copy])[1].copy_of == TRAM.id


def test_copies_do_not_change_later_decisions():
    copies = [replace(TRAM, id=n, source=f"{n}.example") for n in range(30)]
    assert detect([TRAM, *copies, TRAM_AGAIN])[-1].novelty == pytest.approx(
        detect([TRAM, TRAM_AGAIN])[-1].novelty, abs=0.03
    )


def test_the_reason_names_each_shared_thing_once():
    why = detect([STRIKE, STRIKE_AGAIN])[1].why
    assert "places: Oslo" in why
    assert "names: Ingrid Solvang" in why
    assert why.count("Oslo") == why.count("Solvang") == 1


def test_the_sample_is_grouped_nearly_as_labelled(sample):
    assert evaluate(sample, detect(sample)).b3_f1 > 0.88


def test_no_event_snowballs_where_all_stories_sound_alike():
    stories = made_up(1000, seed=3)
    assert evaluate(stories, detect(stories)).b3_f1 > 0.9


def test_hundreds_of_shootings_on_one_day_stay_apart(shared_rows):
    stories = [row | {"time": MONDAY} for row in shared_rows("events/shootings-train")[1500:2500]]
    assert evaluate(stories, detect(stories)).b3_f1 > 0.8


def test_granularity_makes_events_finer_or_coarser(sample):
    counts = [sum(decision.new for decision in detect(sample, granularity=level)) for level in (-3, 0, 3)]
    assert counts[0] < counts[1] < counts[2]


def test_new_events_are_tied_to_the_storylines_that_they_continue(sample):
    openers = [(one, decision) for one, decision in zip(sample, detect(sample), strict=True) if decision.new]
    founders = {decision.event: one for one, decision in openers}
    tied = [one.path[0] == founders[made.storyline].path[0] for one, made in openers if made.storyline != made.event]
    assert len(tied) >= 3
    assert sum(tied) >= 0.75 * len(tied)


UNRELATED = [
    "Teachers walk out over unpaid wages",
    "New beetle species found in cave",
    "Chess champion retires at 31",
    "Fire destroys grain warehouse",
    "Senate rejects pension reform",
]
TEMPLATES = {
    "suffix": ("{} - The Evening Courier", ""),
    "bar": ("{} | The Evening Courier", ""),
    "counters": ("{}", "Article URL: https://site.example/a Points: 10 # Comments: 0"),
    "placeholder": ("{}", "ONLY AVAILABLE IN PAID PLANS"),
    "unlisted placeholder": ("{}", "Members of the Courier Gold Club can unlock this exclusive premium report today."),
    "footer": ("{}", "The post {} appeared first on The Evening Courier."),
    "programme": ("The Morning Roundtable: {}", ""),
    "programme named for a place": ("The London Hour: {}", ""),
    "programme named for its host": ("The Anna Berg Show: {}", ""),
    "episode": ("The Morning Roundtable, episode 12: {}", ""),
}


def under(template, headline):
    return story(*(part.format(headline) for part in TEMPLATES[template]), source="eveningcourier.example")


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_template_joins_nothing(events, template):
    assert events(*(under(template, headline) for headline in UNRELATED)) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("template", TEMPLATES)
def test_two_reports_under_one_template_still_join(events, template):
    headlines = [UNRELATED[0], "Tram crash in Lisbon injures 14", UNRELATED[1], "Lisbon tram crash: 14 injured"]
    assert events(*(under(template, headline) for headline in headlines)) == [0, 1, 2, 1]


@pytest.mark.parametrize("template", TEMPLATES)
def test_real_headlines_make_as_many_events_under_a_template(shared_rows, template):
    firsts = {row["event"]: row["title"] for row in shared_rows("daily/world-a-train") if row["event"]}
    headlines = list(firsts.values())[::10][:100]
    bare = sum(decision.new for decision in detect([story(headline) for headline in headlines]))
    templated = sum(decision.new for decision in detect([under(template, headline) for headline in headlines]))
    assert templated >= bare - 2 > len(headlines) * 0.8


@pytest.mark.parametrize(("name", "count"), [("hnrss", 6), ("gnews", 4)])
def test_an_aggregators_feed_has_an_event_for_each_item(name, count):
    assert [decision.new for decision in detect(SAVED / f"{name}.xml")] == [True] * count


def test_different_happenings_at_one_company_are_different_events(events):
    happenings = [
        ("Norvane recalls 40,000 cars over brake fault", "Norvane is recalling 40,000 cars whose brakes may fail."),
        ("Norvane agrees to buy battery maker Celtrix", "Norvane will pay $2 billion for Celtrix, a battery maker."),
        ("Norvane finance chief resigns", "The chief financial officer of Norvane, Ana Duarte, is stepping down."),
        ("Workers at Norvane plant vote to strike", "Union members at a Norvane factory voted for a strike over pay."),
    ]
    stories = [story(*one, days=at / 100, source=f"paper{at}") for at, one in enumerate(happenings)]
    assert events(*stories) == [0, 1, 2, 3]


def test_short_headlines_that_share_only_a_company_are_different_events(events):
    happenings = ["recalls heaters", "names new finance chief", "to buy Danish rival", "fined over river spill"]
    stories = [story(f"Norvik Industries {one}", days=at / 100, source=one) for at, one in enumerate(happenings)]
    assert events(*stories) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "notice",
    [
        ("{} sets quarterly dividend", ""),
        ("Quarterly dividend raised at {}", ""),
        ("{} sets quarterly dividend", "The board of {} today declared a quarterly cash dividend, payable on March 3."),
    ],
)
def test_the_same_notice_from_two_companies_is_two_events(events, notice):
    assert events(*(story(*(part.format(name) for part in notice)) for name in ("Norvane", "Celtrix"))) == [0, 1]


def test_episodes_with_one_description_are_different_events(events):
    blurb = "Anna Berg brings you the latest news from Chicago."
    episodes = [story(f"The Evening Report #{n}", blurb, days=n / 100, source="radio.example") for n in range(1, 5)]
    assert events(*episodes) == [0, 1, 2, 3]


def test_a_thousand_bare_headlines_of_one_kind_do_not_snowball():
    names = ["{}a{}i{}on".format(*letters) for letters in product("BCDFGHKLMN", "bcdklmnrtx", "bcdklmnrtx")]
    Random(0).shuffle(names)
    stories = [story(f"{name} sets quarterly dividend", days=at / 2000) for at, name in enumerate(names)]
    assert max(Counter(decision.event for decision in detect(stories)).values()) <= 5


@pytest.mark.parametrize("source", ["", "paper.example"])
@pytest.mark.parametrize(
    ("headline", "parts", "days"),
    [
        ("Nottingham attacks: {}", ["Three dead as man arrested", "Students among victims", "Vigil for victims"], 0.04),
        ("Lombok ferry sinking kills {} on Monday", [12, 30, 55], 0.04),
        ("Lombok ferry death toll rises to {}", [12, 30, 55], 0.7),
    ],
)
def test_the_recurring_words_of_a_developing_story_are_no_template(events, headline, parts, days, source):
    stories = [story(headline.format(part), days=at * days, source=source) for at, part in enumerate(parts)]
    assert events(*stories) == [0, 0, 0]


def test_two_names_for_one_country_are_one_actor(events):
    assert events(*(story(f"{name} raises minimum wage for young workers") for name in ("UK", "Britain"))) == [0, 0]


def test_an_event_does_not_drift_word_by_word_to_another_subject():
    chance = Random(0)
    words = [invented_word(chance) for _ in range(140)]
    starts = range(0, 120, 2)
    stories = [story(" ".join(words[at : at + 6]), " ".join(words[at : at + 20]), days=at / 8) for at in starts]
    first, *others = (decision.event for decision in detect(stories))
    assert others[9] == first != others[-1]
