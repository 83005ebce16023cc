from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.annotations import analyze
from firststory.analysis.tokens import ORGANISATION, OTHER_NAME, PERSON
from firststory.core.story import Story

ANALYZER = Analyzer()
BRACKETS = {PERSON: "[]", ORGANISATION: "{}", OTHER_NAME: "<>"}


def tagged(text, lang="en"):
    (group,) = ANALYZER.groups([Story(text=text, lang=lang, time=datetime(2027, 1, 1))])
    return group


def bracketed(text, lang):
    group = tagged(text, lang)
    for name in group.spans.names[::-1]:
        start, end = group.tokens.records[name["first"]]["start"], group.tokens.records[name["stop"] - 1]["end"]
        opening, closing = BRACKETS[name["kind"]]
        text = f"{text[:start]}{opening}{text[start:end]}{closing}{text[end:]}"
    return text


def unbracketed(text):
    return text.translate(dict.fromkeys(map(ord, "[]{}<>")))


@pytest.mark.parametrize(
    "text",
    [
        "Prime Minister [Theresa May] met U.S. President [Barack Obama] and Dr. [Ilse Verhaegen].",
        "[George W. Bush] praised [Martin Luther King Jr.] and [Stephen King].",
        "Then [Ursula von der Leyen] wrote to [Bashar al-Assad], [Ban Ki-moon] and [Beto O'Rourke].",
        "The {Food and Drug Administration} and the {Department of Justice} sued {AT&T} and {Zorvex Inc.} today.",
        "{Apple} CEO [Tim Cook] thanked {General Motors} and Texas Democrat [Julian Castro].",
        "Officials at the {WHO} asked who had sold the ice.",
        "Residents fled. Flooding closed roads. However, nobody was hurt.",
        "Democrats and Republicans argued on Tuesday about the Internet.",
        "A man was shot on <Maple Street> as <Hurricane Milton> neared.",
        "{Boeing} Cuts Jobs As Orders Fall",
        "[Taylor Swift] Wins Top Prize",
        "[MERKEL] MEETS [PUTIN] AS TALKS STALL",
        "STORM SHUTS PORT AND CLOSES SCHOOLS",
        "[Zelenskyy] urges allies to act",
        "The terminal operator {Bahari Gateway} lost an <AR-15> at <Zorvaniz>.",
        "The {Polk County Sheriff's Office} thanked the {Minnesota Vikings}.",
        "He met the President of Egypt [Abdel Fattah el-Sisi] there.",
        "Gales hit <Zorvaniz> hard, and the port of <Zorvaniz> closed.",
        'She said: "Nobody came."',
        "They met at <Mar-a-Lago> and at <Gracie Mansion>, with [Inzamam-ul-Haq].",
        "On Monday [Jonah Hill] met [David Harbour] at the {Truman Brewery}.",
        "Then [Carlo D’Angelo] met [Lai Ching-te] and [Cilia Flores].",
        "Sen. [Ada Okoro], R-Maine, left the {Senate} on Wednesday to watch the {Dallas Cowboys}.",
    ],
)
def test_english(text):
    assert bracketed(unbracketed(text), "en") == text


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("fi", "Pääministeri [Petteri Orpo] tapasi {Turun yliopiston} ja {EU:n} edustajia."),
        ("fi", "Asiasta kertoo professori [Risto Rinne] {Helsingin Sanomille}. Liikevaihto kasvoi."),
        ("fi", "Nyt [Trump] arvosteli {Kelan} ja {ulkoministeriön} päätöksiä."),
        ("de", "Nach der Hochzeit blieb kaum Zeit für das Training."),
        ("de", "Die Polizei sperrte die Brücke, nachdem ein Lastwagen gegen das Geländer geprallt war."),
        ("de", "Bundeskanzler [Olaf Scholz] und [Hans Fischer] besuchten das Werk von {Siemens}. [Fischer] schwieg."),
        ("de", "Gestern bat [Angela Merkel] den {Bundestag} um Geduld."),
        ("es", "El presidente [Pedro Sánchez] visitó el {Banco de España}. Nadie habló."),
        ("fr", "Le président [Emmanuel Macron] a reçu la {Fédération des Pêcheurs}. Personne ne parle."),
        ("pt", "O presidente [Luiz Inácio Lula da Silva] ouviu a {Polícia Federal}. Ninguém falou."),
        ("pl", "Wczoraj wicepremier [Piotr Zabłocki] odwiedził {Trybunał Konstytucyjny}."),
        ("sv", "Regeringen avgick. Det sade [Ulf Kristersson] till {SVT}."),
        ("ru", "Вчера премьер [Михаил Мишустин] посетил завод."),
    ],
)
def test_other_languages(lang, text):
    assert bracketed(unbracketed(text), lang) == text


def test_short_forms_are_tied_to_the_full_name():
    (found,) = analyze(
        [
            {
                "title": "Brown Quits",
                "text": "Gordon Brown left the World Health Organization (WHO) for Ford Motor Company. "
                "Mr Brown said that Ford pays better than the WHO.",
            }
        ],
        lang="en",
    )
    assert {name.text: name.name for name in found.names} == {
        "Brown": "Gordon Brown",
        "Gordon Brown": "Gordon Brown",
        "World Health Organization": "World Health Organization",
        "WHO": "World Health Organization",
        "Ford Motor Company": "Ford Motor Company",
        "Ford": "Ford Motor Company",
    }
    assert (found.names[0].field, found.names[0].kind) == ("title", "person")


def test_a_surname_means_whoever_was_last_named_in_full():
    (found,) = analyze(["Anna Kowalczyk spoke, and Kowalczyk left. Peter Kowalczyk stayed, and Kowalczyk wept."])
    assert [name.name for name in found.names] == ["Anna Kowalczyk"] * 2 + ["Peter Kowalczyk"] * 2


@pytest.mark.parametrize(
    ("field", "one", "other"),
    [
        ("key", ("en", "Then Donald J. Trump spoke."), ("en", "Then President Donald Trump spoke.")),
        ("key", ("en", "Then Donald Trump spoke."), ("fi", "Hän soitti Donald Trumpille.")),
        ("key", ("en", "Then Putin spoke."), ("fi", "Hän kuuli Putinin puheen.")),
        ("key", ("en", "Then Nicolás Maduro spoke."), ("de", "Dann sprach Nicolas Maduro.")),
        ("key", ("en", "It joined the U.N. then."), ("en", "It joined the UN then.")),
        ("key", ("fi", "Näin sanoi Matti Vanhanen."), ("fi", "Hän soitti Matti Vanhaselle.")),
        ("key", ("fi", "Näin sanoi Noureddine Zerhouni."), ("fi", "Hän luki Noureddine Zerhounin kirjeen.")),
        ("key", ("fi", "Näin päätti EU."), ("fi", "Näin tehdään EU:ssa.")),
        ("key", ("en", 'They fought "al-Qaeda" then.'), ("en", "They fought Al-Qaeda then.")),
        ("key", ("en", "Then Donald Tusk spoke."), ("pl", "Rozmawiał z Donaldem Tuskiem.")),
        ("head", ("pl", "Wtedy Karol Nawrocki wygrał."), ("pl", "To weto Karola Nawrockiego.")),
        ("key", ("ru", "Вчера Владимир Путин выступил."), ("ru", "Он говорил с Владимиром Путиным.")),
        ("head", ("en", "Then Assad spoke."), ("en", "Then Bashar al-Assad spoke.")),
        ("head", ("en", "Then O'Rourke spoke."), ("en", "Then Beto O'Rourke spoke.")),
        ("head", ("en", "Then Merkel spoke."), ("de", "Dann sprach Angela Merkel.")),
    ],
)
def test_keys_meet_across_stories_and_languages(field, one, other):
    (first,), (second,) = (tagged(text, lang).spans.names[field] for lang, text in (one, other))
    assert first == second


def test_different_people_have_different_keys():
    names = tagged("Then Bill Clinton, Hillary Clinton and Bill Gates spoke.").spans.names
    assert len(set(names["key"])) == 3
    assert len(set(names["head"])) == 2


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("Paris Hilton flew to Madrid.", ["Madrid"]),
        ("Paris Hilton was seen in Paris.", ["Paris"]),
        ("Mr Jackson lives in Chicago. Jackson said so.", ["Chicago"]),
        ("The Chicago Police Department said so.", ["Chicago"]),
    ],
)
def test_people_are_not_places_but_organisations_may_hold_them(text, places):
    (found,) = analyze([text], lang="en")
    assert [place.text for place in found.places] == places
    assert len({name.name for name in found.names}) == 1


PIECES = [*".&-':,JUSsx\n", "Mr", "Anna", "Berg", "von", "of", "and", "Bank", "Inc", "Paris", "May", "EU", "al", "in"]
soups = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " "])), max_size=30).map(
    lambda parts: "".join(piece + space for piece, space in parts)
)


@given(
    st.lists(st.builds(Story, id=st.just(1), title=soups, text=soups), max_size=4), st.sampled_from(["en", "fi", "de"])
)
def test_spans_are_in_order_within_one_field_and_depend_on_the_story_alone(stories, lang):
    def names_of(batch):
        found = [[] for _ in batch]
        for group in ANALYZER.groups([Story(title=story.title, text=story.text, lang=lang) for story in batch]):
            names, tokens = group.spans.names, group.tokens
            assert (names["first"][1:] >= names["stop"][:-1]).all()
            assert (tokens.fields_of(names["first"]) == tokens.fields_of(names["stop"])).all()
            assert (names["key"] == names["key"][names["full"]]).all()
            for name, story in zip(names, tokens.fields_of(names["first"]) // 2, strict=True):
                found[story].append((name["first"] - tokens.bounds[2 * story], name["key"], name["head"], name["kind"]))
        return found

    assert names_of(stories) == [names_of([story])[0] for story in stories]
