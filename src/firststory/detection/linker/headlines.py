"""The clues from headlines: whether a story and an event have the same actors, and the same action.

"Acme recalls heaters" and "Acme buys rival" share only names. "Acme sets dividend" and "Bolt sets dividend" share
all but names. Neither pair is one event.
"""

from typing import Any

from firststory.analysis import evidence as e
from firststory.detection.linker import arrays as r
from firststory.kernels.compiler import Array, step

NAME_WORDS = 2
AGREEING_NAMES = 0.3
_SCALE = 25.0
"""About the squared weight of one telling word."""


@step
def compare_headlines(
    story: Any, own: Array, support: Array, member: Any, theirs: Array, slots: Array, clue: Any
) -> None:
    """The story's headline is looked for in the whole sample, and the nearest member's in the story."""
    found, missing = clue["headline_found"], clue["headline_missing"]
    for side in range(2):
        features, length = (own, story["facts"][e.TERM]) if side == 0 else (theirs, member["facts"][e.TERM])
        for at in range(len(features)):
            feature = features[at]
            if feature["kind"] != e.TERM or not feature["flags"] & e.IN_TITLE:  # the title's terms come first
                break
            sums = found if (support[at] if side == 0 else slots[feature["term"]]) else missing
            sums[2 * side + (feature["flags"] & e.IN_NAME == 0)] += (feature["weight"] * length) ** 2
    for part in range(4):
        clue["headline_share"][part] = (found[part] + 1) / (found[part] + missing[part] + 2)
        found[part], missing[part] = _saturated(found[part]), _saturated(missing[part])
    for part in range(2):
        clue["headline_conflict"][part] = min(
            missing[part] * (1 - clue["headline_share"][part]),
            missing[2 + part] * (1 - clue["headline_share"][2 + part]),
        )
    clue["other_actor"] = (
        _differs_in_actor(own, support, slots, True)
        and _differs_in_actor(theirs, support, slots, False)
        and not _may_be_synonyms(story["facts"], member["facts"], clue)
    )
    clue["actor_only"] = clue["other_language"] == 0 and _shares_only_actor(own, support)
    # Then the two share only their texts, which may be a template.
    unshared = clue["covered"][r.TITLE] == 0 and story["facts"][r.TITLE] > 0 and found[2] + found[3] == 0
    clue["text_only"][0], clue["text_only"][1] = unshared, unshared and story["source"] == member["source"]


@step
def _differs_in_actor(features: Array, support: Array, slots: Array, is_own: bool) -> bool:
    """Whether the other side has this headline's other words and none of its names.

    A headline's first words count as a name, since their capital letter says nothing. So headlines that open alike
    must agree in every other word.
    """
    actors = found = missing = 0
    opens_alike = False
    for at in range(len(features)):
        feature = features[at]
        if feature["kind"] != e.TERM or not feature["flags"] & e.IN_TITLE:
            break
        is_name = feature["flags"] & e.IN_NAME != 0
        if support[at] if is_own else slots[feature["term"]]:
            if is_name:
                return False
            found, opens_alike = found + 1, opens_alike or at == 0
        elif is_name or (not found and at < NAME_WORDS):
            actors += 1
        else:
            missing += 1
    if opens_alike:
        return actors > 0 and found >= 3 and missing == 0
    return actors > 0 and found >= 2 and 4 * missing <= found


@step
def _may_be_synonyms(ours: Array, theirs: Array, clue: Any) -> bool:
    """Whether the actors are one place, as "UK" and "Britain" are, or the stories share other names."""
    headlined = ours[r.HEADLINED_FACT] > 0 and theirs[r.HEADLINED_FACT] > 0
    same_place = headlined and ours[r.MAIN_PLACE_FACT] == theirs[r.MAIN_PLACE_FACT]
    return bool(same_place or clue["best"][r.PROPER] > AGREEING_NAMES)


@step
def _shares_only_actor(own: Array, support: Array) -> bool:
    """Whether the sample has one of the story's names and none of its other words, but for one of the text."""
    names = words = missing = 0
    for at in range(len(own)):
        feature = own[at]
        if feature["kind"] != e.TERM:
            break
        is_name = feature["flags"] & e.IN_NAME != 0 or at == 0
        if not support[at]:
            missing += not is_name
        elif is_name:
            names += 1
        elif feature["flags"] & e.IN_TITLE:
            return False
        else:
            words += 1
    opens_alike = names > 0 and support[0] > 0  # a name further on may be where it happened, which says more
    return 0 < names <= NAME_WORDS and words <= 1 and missing >= (2 if opens_alike and not words else 5)


@step
def _saturated(amount: float) -> float:
    return amount / (amount + 2 * _SCALE)
