import pytest
from hypothesis import given
from hypothesis import strategies as st

from firststory.analysis.mentions import EntityKind
from firststory.summaries.names import Mention, entities_of

PERSON, ORGANISATION = EntityKind.PERSON, EntityKind.ORGANISATION


def story(written, kind=PERSON):
    """Names with commas between them. "pl:" before one gives its language."""
    parts = (
        name.partition(":") if name[2:3] == ":" and name[:2].islower() else ("en", "", name)
        for name in written.split(", ")
    )
    return [Mention(text, kind, lang) for lang, _, text in parts]


def counts(*stories, kind=PERSON):
    return {one.name: one.stories for one in entities_of([story(written, kind) for written in stories])}


@pytest.mark.parametrize(
    "names",
    [
        "Inês Brandão, Ines Brandao, INES BRANDAO, Brandão, Inês, I. Brandão, Brandão’s",
        "Volodymyr Zelensky, Volodymyr Zelenskyy, Zelenskiy, de:Wolodymyr Selenskyj, pl:Wołodymyra Zełenskiego",
        "Volodymyr Zelensky, uk:Володимира Зеленського, ru:Владимир Зеленский, fi:Zelenskyin",
        "Vladimir Putin, fr:Vladimir Poutine, pl:Władimirem Putinem, ru:Путина, fi:Putinille, de:Putins, tr:Putin'in",
        "Alexander Lukashenko, de:Alexander Lukaschenko, pl:Aleksandra Łukaszenki, fi:Aleksandr Lukašenka",
        "Yevgeny Prigozhin, pl:Jewgienija Prigożyna, de:Jewgeni Prigoschin, ru:Евгений Пригожин",
        "Andrej Babiš, Andrej Babis, cs:Andreje Babiše",
        "Ahmed al-Sharaa, Ahmad Al-Shara, al-Sharaa, Sharaa",
        "Qassem Soleimani, Qasem Suleimani",
        "Renee Good, Renee Nicole Good, Renée Nicole Macklin Good, Renee N. Good",
        "Robert F. Kennedy Jr., Robert F Kennedy Jr, Robert Kennedy Jr., RFK Jr., RFK, Kennedy",
        "JD Vance, J.D. Vance, J. D. Vance, Vance",
        "Mike Johnson, Michael Johnson",
        "Virgil van Dijk, Van Dijk, van Dijk",
        "Kim Jong Un, Kim Jong-un, Kim",
        "Ursula von der Leyen, Von der Leyen, pl:Ursuli von der Leyen",
        "pl:Karol Nawrocki, pl:Karola Nawrockiego, pl:Karolem Nawrockim, pl:Nawrockiemu",
        "pl:Andrzej Duda, pl:Andrzeja Dudy, pl:Dudzie, pl:Dudę",
        "pl:Szymon Hołownia, pl:Szymona Hołowni, pl:Hołownię",
        "pl:Iga Świątek, pl:Igi Świątek, pl:Idze Świątek",
        "sk:Robert Fico, sk:Roberta Fica, sk:Ficovi, sk:Ficom",
        "hr:Andrej Plenković, hr:Andreja Plenkovića, bs:Plenkoviću, sl:Plenkovićem",
        "sr:Aleksandar Vučić, sr:Vučićem, sr:Вучића",
        "hu:Orbán, hu:Orbánt, hu:Orbánnak, hu:Orbánnal",
        "el:Κυριάκος Μητσοτάκης, el:Κυριάκου Μητσοτάκη, Kyriakos Mitsotakis",
        "sv:Ulf Kristersson, sv:Kristerssons, no:Ulf Kristerssons",
        "fi:Sauli Niinistö, fi:Sauli Niinistön, fi:Niinistölle",
    ],
)
def test_the_forms_of_a_person_are_one_entity(names):
    first, *others = names.split(", ")
    assert counts(first, first, *others) == {story(first)[0].text: len(others) + 2}


@pytest.mark.parametrize(
    "names",
    [
        "World Health Organization, WHO, W.H.O.",
        "Justice Department, Department of Justice, DOJ",
        "Zorvex Inc., Zorvex, Zorvex Ltd",
        "Samsung Electronics, Samsung",
        "US Coast Guard, U.S. Coast Guard, Coast Guard",
        "Exxon Mobil, ExxonMobil",
        "Hezbollah, Hizbullah, de:Hisbollah",
        "EU, fi:EU:n",
        "PKN Orlen, Orlen",
    ],
)
def test_the_forms_of_an_organisation_are_one_entity(names):
    first, *others = names.split(", ")
    assert counts(first, first, *others, kind=ORGANISATION) == {first: len(others) + 2}


@pytest.mark.parametrize(
    "names",
    [
        "Bill Clinton, Hillary Clinton",
        "Donald Trump, Donald Trump Jr.",
        "George W. Bush, George H. W. Bush",
        "Mario Rossi, Maria Rossi",
        "Mahmoud Abbas, Mohammed Abbas, Hassan Abbas, Hussein Abbas",
        "Tim Cook, Tom Cook",
        "Kim Jong Un, Kim Jong Il, Kim Yo Jong",
        "Al Gore, Tipper Gore",
        "Chang, Zhang, Miller, Muller, Zelensky, pl:Zieliński",
        "pl:Karol Nawrocki, pl:Marta Nawrocka",
        "pl:Nawrocki, pl:Nawrockiej",
        "Met, Meta, pl:Meta",
    ],
)
def test_different_people_stay_apart(names):
    assert set(counts(*names.split(", "))) == {mention.text for mention in story(names)}


def test_a_surname_counts_for_a_clear_favourite_or_for_nobody():
    assert counts("Ada Okoro", "Ada Okoro", "Ben Okoro", "Okoro") == {"Ada Okoro": 3, "Ben Okoro": 1}
    assert counts("Ada Okoro", "Ben Okoro", "Okoro") == {"Ada Okoro": 1, "Ben Okoro": 1}


def test_a_rare_relative_does_not_lend_the_surname_a_name():
    assert counts(*["Okoro"] * 20, "Ada Okoro") == {"Okoro": 21}


def test_a_story_counts_once_and_a_name_is_shown_without_its_ending():
    assert counts("pl:Donalda Tuska, pl:Tusk", "pl:Donalda Tuska", "pl:Donald Tusk") == {"Donald Tusk": 3}


def test_a_well_known_body_is_not_short_for_another():
    assert len(counts("EU", "EU Council", "Emory University", kind=ORGANISATION)) == 3


def test_a_person_is_not_a_company():
    stories = [story("Okoro"), story("Okoro Foundation, Ford", ORGANISATION), story("Doug Ford")]
    assert len(entities_of(stories)) == 4


mentions = st.builds(
    Mention, st.text("Aa é.-'’:J\0中", max_size=9), st.sampled_from(EntityKind), st.sampled_from(["en", "pl", ""])
)


@given(st.lists(st.lists(mentions, max_size=4), max_size=4))
def test_any_names_give_entities_that_stories_wrote(stories):
    for entity in entities_of(stories):
        assert 0 < entity.stories <= sum(any(one.text in entity.spellings for one in names) for names in stories)


def test_a_surname_outlives_the_rare_relatives_that_share_it():
    assert counts(*["Okoro"] * 30, "Ada Okoro", "Ben Okoro") == {"Okoro": 30, "Ada Okoro": 1, "Ben Okoro": 1}


@pytest.mark.parametrize(
    ("joined", "first", "second", "times"),
    [
        ("Ada Okoro Peter Dunmore", "Ada Okoro", "Peter Dunmore", 1),
        ("Ada Okoro-Peter Dunmore", "Ada Okoro", "Dunmore", 3),
        ("Okoro-Dunmore", "Okoro", "Dunmore", 11),
    ],
)
def test_two_names_that_a_story_runs_together_stay_two(joined, first, second, times):
    found = entities_of([story(name) for name in [joined, *[first, second] * times]])
    assert [len({first, second}.intersection(one.spellings)) for one in found] == [1, 1]
