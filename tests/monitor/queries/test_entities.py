import json

import pytest

import firststory
from firststory.core.errors import NotFoundError
from firststory.monitor.queries import entity_view

ZELENSKY = [
    {"title": "Zelenskyy visits the front", "text": "President Volodymyr \u2060Zelenskyy met Ada Okoro.", "lang": "en"},
    {"title": "Grain deal is near, says Zelenskiy", "lang": "en"},
    {"title": "Kanzler empfängt Wolodymyr Selenskyj", "lang": "de"},
    {"title": "Premier rozmawiał z Wołodymyrem Zełenskim", "lang": "pl"},
    {"title": "Промова президента Володимира Зеленського", "lang": "uk"},
]


def numbers(stories):
    return sorted(story.number for story in stories)


def in_events(monitor, *events):
    """Store these titles, each list as one event."""
    for titles in events:
        stored = [receipt.number for receipt in monitor.post([{"title": title, "lang": "en"} for title in titles])]
        if monitor.event(event := monitor.story(stored[0]).event).first_story != stored[0]:
            event = monitor.corrections.split(stored[:1]).event
        if strays := [number for number in stored if monitor.story(number).event != event]:
            monitor.corrections.move(strays, to=event)


@pytest.mark.parametrize(
    "name",
    ["Zelensky", "zelenskyy", "Volodymyr Zelensky", "President Zelensky", "Зеленський", "Wołodymyrem Zełenskim"],
)
def test_any_spelling_finds_every_other(monitor, name):
    monitor.ingest([*ZELENSKY, "Zelenka wins a medal"])
    assert numbers(monitor.search(name=name)) == [1, 2, 3, 4, 5]
    assert sum(monitor.views.histogram(name=name).counts) == 5


@pytest.mark.parametrize(
    ("name", "written", "is_found"),
    [
        ("Philips", "Helen Phillips", False),
        ("Cartier", "Helen Carter", False),
        ("Bush", "Helen Busch", False),
        ("al gore", "Helen Gore", False),
        ("National Football League", "the National League", False),
        ("Helen Philips", "Helen Phillips", True),
        ("Suleimani", "Qassem Soleimani", True),
        ("Lukashenko", "Alexander Lukaschenko", True),
        ("Hizbullah", "Hezbollah", True),
        ("Netanyahu", "Benjamin Netanjahu", True),
    ],
)
def test_a_name_finds_its_other_spellings_and_no_other_name(monitor, name, written, is_found):
    monitor.ingest([{"title": f"Talks with {written} break down", "lang": "en"}])
    assert len(monitor.search(name=name)) == is_found


def test_a_name_is_found_where_its_capital_proves_nothing(monitor):
    titles = ["Sejm wysłuchał Karola Zabrockiego", "Zabrockiemu grozi proces", "Zabrocki: będzie weto"]
    monitor.ingest([{"title": title, "lang": "pl"} for title in titles])
    assert numbers(monitor.search(name="Zabrocki")) == numbers(monitor.search(name="Karol Zabrocki")) == [1, 2, 3]


def test_a_watch_alerts_on_a_spelling_that_the_store_has_never_seen(monitor):
    monitor.watches.add(name="Karol Nawrocki")
    titles = ["Sejm odrzucił weto Karola Nawrockiego", "Wczoraj Marta Nawrocka otworzyła wystawę"]
    ingested = monitor.ingest([{"title": title, "lang": "pl"} for title in titles], alerts=True)
    assert [alert.title for alert in ingested.alerts] == titles[:1]


def test_a_lone_surname_means_whom_its_event_names_and_else_whom_it_usually_does(monitor):
    in_events(
        monitor,
        ["Budget passes, says Helen Okoro", "Critics attack Helen Okoro over budget", "Budget is fair, says Okoro"],
        ["Late goal by Peter Okoro wins the cup", "Fans cheer Okoro after the cup final"],
        ["Talks with Okoro break down"],
    )
    assert numbers(monitor.search(name="Helen Okoro")) == [1, 2, 3, 6]
    assert numbers(monitor.search(name="Peter Okoro")) == [4, 5]
    assert numbers(monitor.search(name="Okoro")) == [1, 2, 3, 4, 5, 6]
    assert monitor.search(name="Mary Okoro") == []
    assert [(one.name, one.count) for one in monitor.entity("Helen Okoro").namesakes] == [("Peter Okoro", 1)]
    assert (monitor.entity("Okoro").name, monitor.entity("Peter Okoro").stories) == ("Helen Okoro", 2)


def test_middle_names_come_and_go_unless_they_tell_people_apart(monitor):
    names = ["Helen Maria Okoro", "Helen M. Okoro", "Helen Okoro", "Helen Okoro Jr."]
    names += ["George W. Dunmore", "George H. W. Dunmore"]
    in_events(monitor, *([f"Prize goes to {name} today"] for name in names))
    for name in names[:3]:
        assert numbers(monitor.search(name=name)) == [1, 2, 3]
    assert [numbers(monitor.search(name=name)) for name in names[3:]] == [[4], [5], [6]]


def test_an_acronym_means_what_stories_say_that_it_does(monitor):
    both = {"title": "Port strike ends", "text": "Members of the National Dockers Union (NDU) voted."}
    monitor.ingest(
        [both, "Pay talks with NDU resume", "Court fines the National Dockers Union", "Bank hires Nora Dale Upton"]
    )
    assert numbers(monitor.search(name="National Dockers Union")) == numbers(monitor.search(name="NDU")) == [1, 2, 3]


def test_an_acronym_is_not_the_word_with_its_letters(monitor):
    monitor.ingest(["Who won the cup?", "Cholera is spreading, WHO says"])
    assert numbers(monitor.search(name="WHO")) == [2]


def test_a_title_is_dropped_only_before_a_person(monitor):
    monitor.ingest(["Strike at General Electric ends", "Shares in Electric rise", "Army backs Helen Okoro"])
    assert [numbers(monitor.search(name=name)) for name in ("General Electric", "Gen. Helen Okoro")] == [[1], [3]]


def test_an_entity_in_full(monitor):
    monitor.ingest(ZELENSKY)
    view = monitor.entity("Selenskyj")
    assert (view.name, view.person, view.stories) == ("Volodymyr Zelenskyy", True, 5)
    assert {"Zelenskiy", "Wołodymyrem Zełenskim"} < set(view.spellings)
    assert [(one.name, one.count) for one in view.people] == [("Ada Okoro", 1)]
    assert list(view.events) == monitor.events(order="newest")
    assert monitor.entity("Zelensky", limit=1).next_offset == 1
    assert json.loads(json.dumps(view.to_dict()))["name"] == view.name
    for name in ("Nobody Atall", " "):
        with pytest.raises(NotFoundError, match="no story names"):
            monitor.entity(name)


def test_names_outlive_pruning_and_not_forgetting(monitor):
    monitor.ingest([{"title": "Port reopens", "text": "So said Helen Okoro.", "time": "2026-03-01"}])
    monitor.prune("2026-03-05")
    monitor.configure(places=[{"name": "Quillon Works", "parent": "Portugal"}])
    assert monitor.entity("Okoro").name == "Helen Okoro"
    monitor.forget(1)
    with pytest.raises(NotFoundError):
        monitor.entity("Okoro")


def test_an_event_and_a_cluster_list_a_person_once_and_no_false_names(monitor):
    names = ["Nicolás Brandão", "Nicolas Brandao", "Nicolás Brandão", "Nicolás J. Brandão", "Brandão"]
    stories = [
        {
            "title": f"Brandão is arrested at Mar-a-Lago over ferry fraud ({number})",
            "text": f"Police arrested {name} over the ferry fraud, Harbour News has learned Continue reading...",
            "source": "harbournews.example",
        }
        for number, name in enumerate(names)
    ]
    monitor.ingest(stories)
    view = monitor.show(1)
    assert [(one.name, one.count) for one in view.people + view.organisations] == [("Nicolás Brandão", 5)]
    assert firststory.cluster(stories).events[0].summary.people == ("Nicolás Brandão",)


@pytest.mark.parametrize(
    "names",
    [
        ("Federal Reserve", "Fed", "US Federal Reserve"),
        ("European Union", "EU", "E.U."),
        ("Manchester United", "Man Utd", "Man United"),
    ],
)
def test_a_well_known_short_form_needs_no_story_to_explain_it(monitor, names):
    monitor.ingest([{"title": f"Talks with the {name} break down", "lang": "en"} for name in names])
    for name in names:
        assert numbers(monitor.search(name=name)) == [1, 2, 3]
        assert (monitor.entity(name).name, monitor.entity(name).stories) == (names[0], 3)


def test_a_well_known_body_is_found_under_its_foreign_names(monitor):
    titles = {"pl": "Polska czeka na decyzję Unii Europejskiej", "fr": "Un accord avec l'UE est proche"}
    monitor.ingest([{"title": title, "lang": lang} for lang, title in titles.items()])
    assert numbers(monitor.search(name="European Union")) == [1, 2]


def test_an_acronym_means_what_its_event_spells_out(monitor):
    in_events(
        monitor,
        ["Judge fines the National Dockers Union over strike", "Judge orders NDU to pay"],
        ["Exams at NDU begin"],
    )
    assert numbers(monitor.search(name="National Dockers Union")) == [1, 2]


def test_an_acronym_is_not_part_of_a_longer_one(monitor):
    text = "Members of the National Dockers Union left the NDUC."
    monitor.ingest([{"title": "Port strike ends", "text": text}, "Exams at NDU begin"])
    assert numbers(monitor.search(name="National Dockers Union")) == [1]


def test_a_name_that_is_spelled_like_an_acronym_is_another(monitor):
    monitor.ingest(["Judge orders ICE to leave", "Skater quits Dancing On Ice after a fall"])
    assert numbers(monitor.search(name="ICE")) == [1]


def test_a_surname_that_is_mostly_a_plain_word_needs_its_event(monitor):
    plain = ["A good year for wine", "Rain is good for crops"]
    in_events(monitor, ["Police shot Helen Good", "Vigil is held for Good"], *([title] for title in plain))
    in_events(monitor, ["Charity renames itself as Good"])
    assert numbers(monitor.search(name="Helen Good")) == [1, 2]


def test_a_royal_title_stands_before_a_given_name(monitor):
    titles = ["Actor Josh Charles wins a prize", "Police say William fled on foot", "Crowds greet Prince William"]
    in_events(monitor, *([title] for title in titles))
    assert monitor.search(name="King Charles") == []
    assert numbers(monitor.search(name="Prince William")) == [3]
    assert (monitor.entity("Prince William").name, monitor.entity("Prince William").stories) == ("Prince William", 1)
    in_events(monitor, ["Crowds greet Charles III"])
    assert numbers(monitor.search(name="King Charles")) == [4]
    assert monitor.entity("King Charles").name == "Charles III"


def test_a_title_tells_two_people_with_one_surname_apart(monitor):
    titles = ["Late goal by Peter Okoro", "Fans cheer Peter Okoro", "Budget passes, says Senator Helen Okoro"]
    in_events(monitor, *([title] for title in titles))
    monitor.ingest([{"title": "Vote is put off", "text": "Critics blame Senator Okoro. But Helen Okoro is calm."}])
    assert numbers(monitor.search(name="Senator Okoro")) == [3, 4]
    assert monitor.entity("Senator Okoro").name == "Helen Okoro"


def test_a_given_name_that_is_a_family_name_in_korea_hides_no_surname(monitor):
    in_events(monitor, ["Court clears Kim Dunmore", "Fans cheer Dunmore outside court"])
    assert numbers(monitor.search(name="Kim Dunmore")) == [1, 2]


def test_a_name_may_be_typed_with_a_space_or_a_star(monitor):
    monitor.ingest(["Strike at ZorvexTel ends", "A zorvexite is found"])
    assert numbers(monitor.search(name="Zorvex Tel")) == numbers(monitor.search(name="Zorvex*")) == [1]


def test_a_garbled_form_of_a_name_is_no_namesake(monitor):
    names = ["Helen Okoro", "Helen Okoro", "Peter Dunmore Helen Okoro", "Ada Okoro"]
    in_events(monitor, *([f"Prize goes to {name} today"] for name in names))
    assert [one.name for one in monitor.entity("Helen Okoro").namesakes] == ["Ada Okoro"]


def test_a_surname_finds_an_inflected_name_of_any_kind(monitor):
    monitor.ingest([{"title": "Pytanie o Lecha Kaczyńskiego na maturze", "lang": "pl"}])
    assert numbers(monitor.search(name="Kaczyński")) == [1]


def test_two_letters_stand_for_a_name_only_in_its_events(monitor):
    both = {"title": "Studio is sold", "text": "The sale of Walker Studios (WS) was agreed."}
    monitor.ingest([both, "Floods close schools in WS"])
    assert numbers(monitor.search(name="Walker Studios")) == [1]


def test_every_name_of_a_story_leads_to_an_entity(monitor, monkeypatch):
    monkeypatch.setattr(entity_view, "READ_FOR_BEARERS", 2)
    stories = [
        {"title": "Premier rozmawiał z Donaldem Trumpem", "lang": "pl", "time": "2026-03-01"},
        {"title": "Port reopens", "text": "Dockers told Harbour News of it.", "source": "harbournews.example"},
    ]
    monitor.ingest([*stories, "Court rules against Donald Trump", "Crowds greet Donald Trump"])
    written = [name.text for number in (1, 2) for name in monitor.story(number).names]
    assert [monitor.entity(text).name for text in written] == ["Donald Trump", "Harbour News"]


def test_hungarian_puts_the_family_name_first(monitor):
    monitor.ingest([{"title": "Levelet írt Orbán Viktornak", "lang": "hu"}, "Crowds greet Viktor Orban"])
    assert numbers(monitor.search(name="Viktor Orbán")) == numbers(monitor.search(name="Orbán")) == [1, 2]
