from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firststory.analysis.language import FOLDER, Language
from firststory.analysis.places import Gazetteer
from firststory.analysis.places.own import with_own_places
from firststory.analysis.places.tagger import PlaceTagger
from firststory.analysis.words import Words


@cache
def tools(language, gazetteer):
    words = Words(Language(language))
    return words, PlaceTagger(words, gazetteer)


def tagged(text="", title="", language="en", gazetteer=None):
    """Each mention's words, place and span."""
    gazetteer = gazetteer or Gazetteer.load()
    words, tagger = tools(language, gazetteer)
    tokens = words.split_fields([title, text])
    found = []
    for span in tagger.resolve(tokens, tagger.find(tokens)):
        field = (title, text)[tokens.fields_of(span["first"])]
        start, end = tokens.records["start"][span["first"]], tokens.records["end"][span["stop"] - 1]
        found.append((field[start:end], gazetteer[span["place"]], span))
    return found


def labels(*arguments, **options):
    return [place.label for _, place, _ in tagged(*arguments, **options)]


@pytest.mark.parametrize("field", ["title", "text"])
@pytest.mark.parametrize("case", [str, str.title, str.upper])
@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("China curbs steel; European buyers object", ["China", "Europe"]),
        ("Flood in Lisbon, Ohio", ["Lisbon, Ohio, United States", "Ohio, United States"]),
        ("Flood warning for Oxford", ["Oxford, United Kingdom"]),
        ("Talks in Porto, Zorvania and Madrid", ["Porto, Portugal", "Madrid, Spain"]),
    ],
)
def test_scenarios(words, expected, case, field):
    assert labels(**{field: case(words)}) == expected


@pytest.mark.parametrize(
    ("title", "language", "label"),
    [
        ("Avalanche near Chamonix kills two", "en", "Chamonix-Mont-Blanc, France"),
        ("Skier hurt in Garmisch", "en", "Garmisch-Partenkirchen, Germany"),
        ("Stabbing in Newcastle shocks England", "en", "Newcastle upon Tyne, United Kingdom"),
        ("Climber dies in the Tatras", "en", "Tatra Mountains"),
        ("Pożar w Gorzowie", "pl", "Gorzów Wielkopolski, Poland"),
        ("Lawina w Tatrach", "pl", "Tatra Mountains"),
        ("Turyści wracają z Tatr", "pl", "Tatra Mountains"),
        ("Ośrodek władzy przesuwa się do Brukseli", "pl", "Brussels, Belgium"),
    ],
)
def test_a_place_is_found_by_the_short_name_that_people_use(title, language, label):
    assert labels(title=title, language=language)[0] == label


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Storm hits Paris, Texas", ["Paris, Texas, United States", "Texas, United States"]),
        ("Two hurt in Dayton, OH", ["Dayton, Ohio, United States", "Ohio, United States"]),
        ("RICHMOND, Va. (AP) — A mill burned.", ["Richmond, Virginia, United States", "Virginia, United States"]),
        ("LISBON (Reuters) - A tram crashed.", ["Lisbon, Portugal"]),
        ("The U.S. and the UK told us so.", ["United States", "United Kingdom"]),
        ("Georgia and Armenia met in Tbilisi.", ["Georgia", "Armenia", "Tbilisi, Georgia"]),
        ("A storm in Georgia shut Atlanta.", ["Georgia, United States", "Atlanta, Georgia, United States"]),
        ("A flood in Porto, Ohio.", ["Ohio, United States"]),
        (
            "It sold in Indiana, Pennsylvania and Iowa.",
            [f"{s}, United States" for s in ("Indiana", "Pennsylvania", "Iowa")],
        ),
        ("Ships left the North Sea for the Danube.", ["North Sea", "Danube"]),
        ("Floods in Setu\u0301bal and Lis\xadbon", ["Setúbal, Portugal", "Lisbon, Portugal"]),
        ("Rain in Saint Louis, Mo.", ["St. Louis, Missouri, United States", "Missouri, United States"]),
        ("His daughter Victoria died in San Francisco.", ["San Francisco, California, United States"]),
        ("He was taken to St Thomas' Hospital, then to St George's Chapel.", []),
        ("His daughter, Victoria, was charged.", []),
        ("They fell out with David, 50, and Victoria, 51.", []),
        ("In Lisbon, 40, or more, were hurt.", ["Lisbon, Portugal"]),
        ("Nurses strike at Guy's and St Thomas' NHS trust.", []),
        ("Surgeons at St Thomas' said so.", []),
        ("St. Louis' mayor has resigned.", ["St. Louis, Missouri, United States"]),
        ("A fire in St Thomas, Ontario", ["St. Thomas, Ontario, Canada", "Ontario, Canada"]),
        ("Coups spread across the Sahel.", []),
        ("Mr. Jackson lives on Lisbon Street.", []),
        ("George Washington did not miss. Ms. Mt. OK, I ran.", []),
        ("", []),
    ],
)
def test_english(text, expected):
    assert labels(text) == expected


def test_small_places_of_one_state_settle_each_other():
    found = labels("Roads in Douglas County are shut near Alexandria and in Osakis.")
    assert found == [f"{name}, Minnesota, United States" for name in ("Douglas County", "Alexandria", "Osakis")]


@pytest.mark.parametrize("case", [str.title, str.upper])
def test_capitalised_headlines_do_not_flood(case):
    assert labels(title=case("police say man reading nice book had best deal of march, union says")) == []
    assert labels(title=case("man held after fire in Xenia")) == ["Xenia, Ohio, United States"]


FINNISH = """
Helsingissä=Helsinki Turun=Turku Turkuun=Turku Lahdessa=Lahti Lahteen=Lahti Tampereella=Tampere
Rovaniemellä=Rovaniemi Seinäjoelle=Seinäjoki Riihimäen=Riihimäki Kauniaisissa=Kauniainen Espooseen=Espoo
Uudessakaupungissa=Uusikaupunki Lappeenrannasta=Lappeenranta Outokummussa=Outokumpu Suomea=Finland
Ruotsiin=Sweden Venäjältä=Russia Iranin=Iran Tukholmassa=Stockholm Alankomaissa=Netherlands Lapissa=Lapland
Filippiineillä=Philippines Uudellamaalla=Uusimaa Kreikan=Greece oululainen=Oulu suomalaisten=Finland
"""


@pytest.mark.parametrize(("form", "name"), [pair.split("=") for pair in FINNISH.split()])
def test_finnish_inflections(form, name):
    assert [(words, place.name) for words, place, _ in tagged(f"Se oli {form} eilen.", language="fi")] == [(form, name)]


INFLECTED = """
pl w: Poznaniu=Poznań, Wrocławiu=Wrocław, Łodzi=Łódź, Gdyni=Gdynia, Katowicach=Katowice, Sosnowcu=Sosnowiec
pl w: Zakopanem=Zakopane, Zielonej Górze=Zielona Góra, Nowym Jorku=New York City, Korei Północnej=North Korea
cs v: Brně=Brno, Plzni=Pilsen, Českých Budějovicích=České Budějovice
sk v: Košiciach=Košice, Banskej Bystrici=Banská Bystrica
ru в: Нижнем Новгороде=Nizhniy Novgorod, Египте=Egypt
uk у: Києві=Kyiv, Сумах=Sumy
hr u: Rijeci=Rijeka, Njemačkoj=Germany
sr у: Новом Саду=Novi Sad
hu volt: Szegeden=Szeged
lv bija: Latvijas=Latvia
et oli: Narvas=Narva
el της: Αθήνας=Athens
he שריפה: בחיפה=Haifa
ko 어제: 서울에서=Seoul
"""


@pytest.mark.parametrize("line", INFLECTED.strip().splitlines())
def test_inflected_names(line):
    opening, pairs = line.split(": ")
    language, before = opening.split()
    for form, name in (pair.split("=") for pair in pairs.split(", ")):
        found = tagged(f"{before} {form}", language=language)
        assert [(words, place.name) for words, place, _ in found] == [(form, name)]


def test_an_acronym_is_no_inflected_name():
    assert labels("Posłanka KO mówi o danych PIE", language="pl") == []


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        ("fi", "Tänään lakko alkoi Yhdysvalloissa ja Etelä-Koreassa.", ["United States", "South Korea"]),
        ("de", "Polizei sucht Mann nach Brand im Wald. Die Lage in der Halle bleibt ernst.", []),
        ("de", "Deutschlands Züge stehen in Köln, sagt die französische Bahn.", ["Germany", "Cologne", "France"]),
        ("es", "Lluvias en Sevilla y en EE.UU.", ["Seville", "United States"]),
        (
            "fr",
            "Incendie à Marseille : l'Allemagne et les États-Unis réagissent",
            ["Marseille", "Germany", "United States"],
        ),
        ("pt", "O porto fecha em Setúbal, no Porto e em Brasília.", ["Setúbal", "Porto", "Brasília"]),
        ("pt", "Um incêndio na rua Santarém, em Lisboa.", ["Lisbon"]),
        ("ru", "Землетрясение в Турции, в Москве тихо", ["Turkey", "Moscow"]),
        ("pl", "Powódź w Krakowie i na Ukrainie", ["Kraków", "Ukraine"]),
        ("hu", "Tűz volt Budapesten", ["Budapest"]),
        ("zh", "葡萄牙里斯本电车脱轨", ["Portugal", "Lisbon"]),
        ("xx", "Aaa bbb Portugal ccc", ["Portugal"]),
    ],
)
def test_other_languages(language, text, names):
    assert [place.name for _, place, _ in tagged(text, language=language)] == names


@pytest.mark.parametrize("code", sorted(path.parent.name for path in FOLDER.glob("*/places.toml")))
def test_every_language_file_names_real_places(code):
    assert labels("x Helsinki y", language=code) == ["Helsinki, Finland"]


def test_nationality_words_and_abbreviations_keep_their_spans():
    found = [(words, bool(span["demonym"])) for words, _, span in tagged("Two Italians left the U.S. for Italy.")]
    assert found == [("Italians", True), ("U.S.", False), ("Italy", False)]


def test_the_main_place_is_the_scene_not_its_country_or_a_bystander():
    found = tagged("Portugal mourns. Spain sent help to Lisbon.", title="Tram crash in Lisbon")
    assert [words for words, _, span in found if span["main"]] == ["Lisbon", "Lisbon"]


def test_a_mention_that_was_taken_out_has_no_say():
    words, tagger = tools("en", Gazetteer.load())
    tokens = words.split_fields(["", "A storm in Georgia shut Atlanta."])
    (span,) = tagger.resolve(tokens, tagger.find(tokens)[:1])
    assert Gazetteer.load()[span["place"]].kind == "country"


def test_another_taggers_places_are_resolved_without_doubt():
    words, tagger = tools("en", Gazetteer.load())
    tokens = words.split_fields(["", "reading beat Zorvania and the Netherlands"])
    start = tokens.bounds[1]
    spans = tagger.look_up(tokens, start + np.array([0, 2, 4]), start + np.array([1, 3, 6]))
    assert [Gazetteer.load()[row].label for row in spans["place"]] == ["Reading, United Kingdom", "Netherlands"]


def test_own_places_are_found_and_inflected():
    own = with_own_places(
        Gazetteer.load(),
        [
            {"name": "Zorvania", "aliases": ["Old Mill"], "parent": "Portugal"},
            {"name": "Olkiluoto", "parent": "Eurajoki"},
        ],
    )
    assert labels("Zorvania shut the Old Mill.", gazetteer=own) == ["Zorvania, Portugal"] * 2
    assert labels("Vika Olkiluodossa", language="fi", gazetteer=own) == ["Olkiluoto, Eurajoki, Finland"]
    assert labels("Zorvania shut the Old Mill.") == []


PIECES = "in , . - Ohio Lisbon Portugal New York U.S. Va. Georgia Atlanta said Mr Springfield and OH 東京 \n"


@given(st.lists(st.lists(st.sampled_from(PIECES.split(" ")), max_size=12).map(" ".join), min_size=1, max_size=5))
def test_a_story_is_tagged_alike_in_any_batch(texts):
    words, tagger = tools("en", Gazetteer.load())
    tokens = words.split_fields([field for text in texts for field in (text, text)])
    spans = tagger.resolve(tokens, tagger.find(tokens))
    alone = [(span["place"], span["main"]) for text in texts for _, _, span in tagged(text, title=text)]
    assert [(span["place"], span["main"]) for span in spans] == alone
    assert (spans["stop"][:-1] <= spans["first"][1:]).all()


def test_ten_thousand_places_in_one_story():
    gazetteer = Gazetteer.load()
    text = " ".join(f"rain in {gazetteer.name(row)};" for row in range(20_000, 220_000, 20))
    words, tagger = tools("en", gazetteer)
    tokens = words.split_fields(["", text])
    spans = tagger.resolve(tokens, tagger.find(tokens))
    assert len(spans) > 7000
    assert len(set(spans["place"][spans["main"]])) == 1
