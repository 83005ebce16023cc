"""How much each sign counts. The unit is a natural logarithm of odds; the values were tuned on training data."""

import numpy as np

_WEIGHTS = {
    # The name
    "fame": 1.6,
    "doubt": 4.6,
    "commonness": 1.5,
    "several_words": 1.5,
    "short": -1.5,
    "home": 1.0,
    # The words around a mention
    "inside": 2.5,
    "towards": 1.0,
    "listed": 1.0,
    "dateline": 4.0,
    "qualified": 7.0,
    "institution": 1.5,
    "name_before": -4.0,
    "name_after": -2.0,
    "speech": -3.0,
    "blind_capital": -0.7,
    "lower_case": -1.5,
    # A name's mentions together
    "best_mention": 0.6,
    "mean_mention": 0.7,
    "this_mention": 0.7,
    # The story's other places
    "same_country": 1.0,
    "same_admin": 2.0,
    "same_county": 1.5,
    "nearby": 2.0,
    "elsewhere": -1.0,
}
WEIGHTS = np.array([tuple(_WEIGHTS.values())], [(name, "f8") for name in _WEIGHTS])
