"""Filters, watches and events agree with the countries that stories are about."""

import pytest

from firststory import Monitor

TAGUS = "Tagus bursts its banks in Toledo, Spain"
TITLES = [
    TAGUS,
    "Latin America faces a year of slow growth",
    "Bolivia's president names new cabinet",
    "Avalanche kills two skiers in the French Alps",
    "Sejm przyjął ustawę",
]


def titles(monitor, place):
    return [story.headline for story in monitor.search(place=place)]


def test_a_country_takes_only_the_stories_that_are_about_it(monitor):
    monitor.ingest(TITLES)
    assert [" ".join(story.countries) for story in monitor.all_stories()] == ["ES", "", "BO", "FR", "PL"]
    for code in ("ES", "BO", "FR", "PL", "PT", "SI", "BR"):
        assert titles(monitor, code) == [story.headline for story in monitor.all_stories() if code in story.countries]


def test_other_places_take_the_stories_that_name_them_or_their_countries(monitor):
    monitor.ingest(TITLES)
    assert titles(monitor, "Tagus") == titles(monitor, "Toledo, Spain") == [TAGUS]
    assert titles(monitor, "Latin America") == [TITLES[1]]
    assert set(titles(monitor, "Europe")) == {TAGUS, *TITLES[3:]}


def test_a_town_named_in_passing_does_not_bring_its_country(monitor):
    text = "Waiting lists in England have grown again, the NHS said. Doctors in London heard it on a trip to Nairobi."
    monitor.ingest([{"title": "NHS waiting lists grow again in England", "text": text}])
    assert [len(titles(monitor, place)) for place in ("GB", "Nairobi", "Kenya", "Africa")] == [1, 1, 0, 0]


def test_a_watch_says_which_of_its_countries_a_story_is_about(monitor):
    monitor.watches.add(place="Portugal")
    monitor.watches.add(place="Portugal OR Spain OR Poland")
    alerts = monitor.ingest(TITLES, alerts=True).alerts
    assert [(alert.watch, alert.reason.split(";")[0]) for alert in alerts] == [
        (2, "in Toledo, Spain"),
        (2, "in Poland"),
    ]


def test_an_event_is_placed_where_it_happens_and_not_with_who_acts(monitor):
    text = "The United States struck military bases in Venezuela overnight and captured Nicolas Maduro."
    heads = ["US strikes Venezuela", "US strikes Venezuela, captures Maduro", "US launches strikes on Venezuela"]
    monitor.ingest([{"title": head, "text": text, "source": f"{n}.example"} for n, head in enumerate(heads)])
    assert [event.place.label for event in monitor.events()] == ["Venezuela"]


def test_a_revision_changes_the_countries(monitor):
    for country in ("Tonga", "Samoa"):
        title = f"Strong earthquake hits {country}, cutting power to thousands of homes"
        monitor.ingest([{"id": 1, "title": title, "url": "https://one.example/quake"}])
    assert (monitor.story(1).countries, titles(monitor, "Tonga")) == (("WS",), [])


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("Georgia", {"Georgia": ["Georgia, United States"]}),
        ("Finland OR Washington", {"Washington": ["geonames:5815135"]}),
        ("Congo", {"Congo": ["Republic of the Congo"]}),
        ("Korea", {"Korea": ["North Korea"]}),
        ("Punjab", {"Punjab": ["Punjab, India"]}),
        ("Birmingham", {"Birmingham": ["Birmingham, Alabama, United States"]}),
        ("Toledo", {"Toledo": ["Toledo, Philippines", "Toledo, Spain", "Toledo, Brazil"]}),
        ("Paris", {}),
        ("Georgia, United States", {}),
        ("GE", {}),
        ("New York", {}),
        (None, {}),
    ],
)
def test_an_ambiguous_name_offers_the_other_places(monitor, typed, offered):
    assert {choice.typed: list(choice.others) for choice in monitor.place_choices(typed)} == offered


@pytest.mark.parametrize("typed", ["Gaza", "America", "NYC", "Washington state"])
def test_a_typed_name_means_what_it_does_in_a_story(monitor, typed):
    monitor.ingest([title := f"Storm floods thousands of homes in {typed}"])
    assert titles(monitor, typed) == [title]


@pytest.mark.parametrize(
    "own", [{"name": "Zorvania", "kind": "country", "lat": 1, "lon": 2}, {"name": "Gaza", "parent": "Portugal"}]
)
def test_an_own_place_takes_the_stories_that_name_it(tmp_path, own):
    with Monitor(tmp_path / "own.db") as monitor:
        monitor.configure(places=[own])
        monitor.ingest([title := f"Storm floods thousands of homes in {own['name']}"])
        assert titles(monitor, own["name"]) == [title]
