"""However a date, a place or a text is written down, it is read the same."""

import html
import unicodedata
from datetime import date, datetime

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from firststory import analyze
from firststory.analysis.markup import prose_of
from firststory.analysis.places import Gazetteer

WORLD = Gazetteer.load()
CITIES = [
    place
    for place in map(WORLD.__getitem__, range(0, len(WORLD), 40))
    if place.kind == "city" and place.population > 50_000
]
LOCALES = [
    "en_US",
    "en_GB",
    "en_IN",
    "fi",
    "de",
    "de_AT",
    "es",
    "es_MX",
    "fr",
    "fr_CA",
    "pt",
    "pt_PT",
    "it",
    "nl",
    "sv",
    "da",
    "pl",
    "cs",
    "ru",
    "uk",
    "tr",
    "ja",
    "zh",
]
RESPELLINGS = {
    "as it is": str,
    "capitals": str.upper,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "hard spaces": lambda text: text.replace(" ", "\xa0"),
    "entities": lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
    "markup": lambda text: f'<p class="lede"><a href="https://paper.example/2019/05/03/madrid">{text}</a></p>',
}
respellings = st.sampled_from(list(RESPELLINGS)).map(RESPELLINGS.get)


@pytest.mark.parametrize("locale", LOCALES)
@given(st.dates(date(1900, 1, 1), date(2050, 1, 1)), st.sampled_from(["medium", "long", "full"]), respellings)
def test_a_date_in_a_locales_own_format_is_that_day(locale, day, width, respell):
    story = {"text": respell(format_date(day, width, locale)), "lang": locale, "time": datetime(2027, 1, 1)}
    (found,) = analyze([story])
    assert (day, day) in [(time.first_day, time.last_day) for time in found.times], story


@pytest.mark.parametrize("locale", ["hu", "lt", "lv"])
def test_a_year_that_comes_first_is_kept(locale):
    (found,) = analyze([{"text": format_date(date(1992, 2, 24), "long", locale), "lang": locale, "time": "2027-01-01"}])
    assert [time.first_day for time in found.times] == [date(1992, 2, 24)]


@given(st.sampled_from(CITIES), respellings)
def test_a_city_named_with_its_country_lies_there(city, respell):
    (found,) = analyze([{"text": respell(f"A fire broke out in {city.label}."), "lang": "en"}])
    assert {place.country for place in found.places} == {city.country}, city.label


def test_markup_and_addresses_leave_no_evidence():
    clean = "Fire at AT&T in Lisbon\n\nMaría Núñez said so on Monday."
    marked = (
        '<h1 id="top">Fire at <b>AT&amp;T</b> in Lisbon</h1><!-- ad --><script async src="a.js">var paris = 1;</script>'
        "<p>Mar&iacute;a N&#250;&ntilde;ez&nbsp;said so on Monday. https://t.example/Madrid?x=2020<br/></p>"
    )
    ours, theirs = analyze([{"text": text, "time": "2027-01-01"} for text in (clean, marked)])
    assert ours.terms == theirs.terms
    assert [name.name for name in theirs.names] == ["AT&T", "María Núñez"]
    assert [(place.text, place.id) for place in ours.places] == [(place.text, place.id) for place in theirs.places]
    assert [time.text for time in theirs.times] == ["Monday"]


@pytest.mark.parametrize("text", ["Apple <AAPL.O> rose", "a <b and c> d", "<Titanic>", "R&D; Q&A;", "1 < 2 > 0"])
def test_what_only_looks_like_markup_stays(text):
    assert prose_of(text) == text


@given(st.lists(st.sampled_from(["<p", "<script", " a=", ">", "&", "#", "1", "x", ";", "nvgt", "http://", "<!--"])))
def test_every_character_keeps_its_position(pieces):
    assert len(prose_of("".join(pieces))) == len("".join(pieces))


@pytest.mark.parametrize(
    ("origin", "town", "country"),
    [
        ({}, "Hamilton", "CA"),
        ({"source": "herald.co.nz"}, "Hamilton", "NZ"),
        ({"source": "The Herald", "url": "https://www.herald.co.nz/a?b=c.de"}, "Hamilton", "NZ"),
        ({"source": "paper.co.uk"}, "Halifax", "GB"),
        ({"source": "paper.ca"}, "London", "GB"),
        ({"source": "startup.co"}, "Sevilla", "ES"),
    ],
)
def test_a_publishers_country_settles_a_close_call(origin, town, country):
    (found,) = analyze([{"text": f"A fire broke out in {town}.", **origin}])
    assert [place.country for place in found.places] == [country]
