"""How much each clue counts. The unit is a natural logarithm of odds.

The values come from a search on labelled training stories, corrected by reading the output on headlines and on other
languages, which those stories lack.
"""

import numpy as np

_WEIGHTS = {
    # The name
    "fame": 1.5,
    "doubt": 7.1,
    "commonness": 1.5,
    "several_words": 1.5,
    "short": -1.5,
    "home": 1.25,
    "home_offset": 0.2,
    "publisher": 1.5,  # for a place in the country of the story's web address
    "renown": 0.6,
    "abroad": 0.3,
    "foreign": 1.2,
    "foreign_word": 0.4,
    "overshadowed": -1.5,  # a town that shares its name with a country or a state
    # The words around a mention
    "inside": 3.0,
    "towards": 1.0,
    "listed": 1.0,
    "dateline": 4.0,
    "qualified": 7.0,
    "institution": 0.5,
    "name_before": -3.0,
    "name_after": -2.0,
    "person": -8.0,  # "his daughter Victoria", and "Victoria, 51,"
    "dedication": -9.0,  # "St Thomas' Hospital"
    "likely_dedication": -1.0,  # "St Thomas Hospital", but also "St. Cloud Hospital"
    "speech": -3.0,
    "any_capital": -0.2,
    "opening_capital": -0.7,
    "article": -3.0,
    "lower_case": -1.0,
    # A name's mentions together
    "best_mention": 0.7,
    "mean_mention": 0.2,
    "this_mention": 0.7,
    # The story's other places
    "same_country": 1.0,
    "same_admin": 2.0,
    "same_county": 3.0,
    "nearby": 2.0,
    "elsewhere": -1.0,
}
WEIGHTS = np.array([tuple(_WEIGHTS.values())], [(name, "f8") for name in _WEIGHTS])
