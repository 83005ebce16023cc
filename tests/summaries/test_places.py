from collections import Counter

import pytest

from firststory.analysis.places import Gazetteer
from firststory.summaries.places import agreed_place, scene_of


@pytest.mark.parametrize(
    ("paths", "stories", "place"),
    [
        ("PT/Porto PT/Lisbon PT/Faro ES", 4, "PT"),
        ("US US/NY/Albany US/NY/Albany VE", 4, "Albany"),
        ("US US US US/NY US/NY", 5, "NY"),
        ("US US US/NY", 3, "US"),
        ("US US US US US US/NY US/NY", 7, "US"),
        ("GL GL US DK", 5, "GL"),
        ("VE RU/Moscow", 2, "VE"),
        ("BR", 14, None),
        ("", 0, None),
    ],
)
def test_stories_vote_for_their_place_and_those_that_hold_it(paths, stories, place):
    assert agreed_place(Counter(tuple(path.split("/")) for path in paths.split()), stories) == place


@pytest.mark.parametrize(
    ("named", "countries", "scene"),
    [
        ("United States/Venezuela/Caracas", "VE US", "Caracas"),
        ("Melbourne/San Francisco", "US", "San Francisco"),
        ("Brussels", "PL", "Poland"),
        ("", "GB", "United Kingdom"),
        ("Bonn", "", None),
        ("Alps/France", "FR", "France"),
        ("Red Sea", "YE", "Red Sea"),
        ("Latin America", "VE", "Venezuela"),
        ("Latin America", "", "Latin America"),
    ],
)
def test_a_storys_place_agrees_with_its_countries(named, countries, scene):
    world = Gazetteer.load()
    row = scene_of(world, [world.search(name)[0] for name in named.split("/") if name], countries.split())
    assert (None if row is None else world.name(row)) == scene
