from functools import cache

import pytest

from firststory.analysis.language import Language
from firststory.analysis.places import Gazetteer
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
        ("Talks in Porto, Zorvania and Madrid", ["Porto, Portugal", "Madrid, Spain"]),
    ],
)
def test_scenarios(words, expected, case, field):
    assert labels(**{field: case(words)}) == expected
