import unicodedata

import pytest

from firststory.analysis.language import Language
from firststory.analysis.language_id import language_of
from firststory.core.story import Story

HEADLINES = [
    ("en", "Storm shuts Leixões port"),
    ("en", "Twitter goes down"),
    ("en", "Juan Pablo hits Vegas before finale"),
    ("fi", "Myrsky sulki sataman Turussa"),
    ("de", "Sturm legt Hamburger Hafen lahm"),
    ("es", "La tormenta cierra el puerto de Vigo"),
    ("fr", "La tempête ferme le port de Brest"),
    ("pt", "Tempestade fecha porto de Leixões"),
    ("it", "La tempesta chiude il porto di Genova"),
    ("sv", "Stormen stänger hamnen i Göteborg"),
    ("et", "Torm sulges Tallinna sadama ja laevad jäid kai äärde"),
    ("ru", "Шторм закрыл порт в Сочи"),
    ("zh", "风暴导致港口关闭"),
    ("ja", "嵐で港が閉鎖された"),
]


@pytest.mark.parametrize("written", [str, str.upper, str.title, lambda text: unicodedata.normalize("NFD", text)])
@pytest.mark.parametrize(("code", "title"), HEADLINES)
def test_a_headline_is_enough_however_it_is_written(code, title, written):
    assert language_of(Story(title=written(title))) == code


@pytest.mark.parametrize("text", ["", " \n", "12 345", "https://example.org/de/nachrichten", "\ud800\x00", "7" * 10**6])
def test_a_story_without_words_counts_as_english(text):
    assert language_of(Story(text=text)) == "en"


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("en", ["EN", " en ", "en-US", "eng", "English", "English (US)"]),
        ("pt", ["pt_BR", "por", "Brazilian Portuguese", "Português"]),
        ("de", ["ger", "deu", "Deutsch"]),
        ("no", ["nb-NO", "nn", "Norwegian"]),
        ("sw", ["sw", "Swahili"]),
    ],
)
def test_a_given_language_is_believed_as_users_write_it(code, names):
    assert {language_of(Story(title="Myrsky sulki sataman", lang=name)) for name in names} == {code}


@pytest.mark.parametrize("name", ["und", "unknown", "N/A", "NaN", "null", "auto", "xx", "../en", "?", "x" * 1000])
def test_a_lang_that_names_no_language_is_detected(name):
    assert language_of(Story(title="Myrsky sulki sataman Turussa", lang=name)) == "fi"


def test_a_language_can_borrow_a_stemmer():
    forms = ["vlada", "vlade", "vladom"]
    assert len(set(Language("hr").stem(forms, forms))) == 1
