from collections import Counter

import pytest

from firststory.summaries.places import agreed_place


@pytest.mark.parametrize(
    ("paths", "stories", "place"),
    [
        ("PT/Porto PT/Lisbon PT/Faro ES", 4, "PT"),
        ("US US/NY/Albany US/NY/Albany VE", 4, "Albany"),
        ("US US US US/NY US/NY", 5, "US"),
        ("GL GL US DK", 5, "GL"),
        ("VE RU/Moscow", 2, "VE"),
        ("BR", 14, None),
        ("", 0, None),
    ],
)
def test_stories_vote_for_their_place_and_those_that_hold_it(paths, stories, place):
    assert agreed_place(Counter(tuple(path.split("/")) for path in paths.split()), stories) == place
