"""A kernel that weighs the words around each mention: "in Reading" against "Mr Reading said"."""

from typing import NamedTuple

import numpy as np

from firststory.analysis.places import lexicon as lx
from firststory.analysis.places.tables import ADMIN, CITY, COUNTRY, COUNTY, DEMONYM, NOWHERE, OWN
from firststory.analysis.tokens import (
    CAPITAL,
    CASELESS,
    GLUED,
    LOWER,
    NUMBER,
    OPENS_LINE,
    OPENS_SENTENCE,
    PUNCTUATION,
    UPPER,
    Tokens,
    prefetch_listed,
)
from firststory.kernels.compiler import Array, kernel, step

MENTION = np.dtype(
    [
        ("story", "i4"),
        ("place", "i4"),  # settled by "Lisbon, Ohio", else NOWHERE until the story is resolved
        ("name", "i4"),  # shared by the story's mentions of one name
        ("prominence", "f4"),
        ("commonness", "f8"),
        ("evidence", "f8"),
        ("barred", "?"),
        ("sure", "?"),
    ],
    align=True,
)
MOST_CANDIDATES = 64
_ENDS_PHRASE = lx.INSIDE | lx.TOWARDS | lx.LINK | lx.DOT | lx.SPEECH
_TITLE, _DATELINE, _LEAD, _BODY, _DEMONYM = 4.0, 2.5, 2.0, 1.0, 0.25  # prominence


class Places(NamedTuple):
    """The columns of the gazetteer that the kernels read, and the weights."""

    names: Array
    kinds: Array
    parents: Array
    paths: Array
    weights: Array


@kernel
def weigh(places: Places, facts: Array, tokens: Tokens, nouns: bool, matches: Array, mentions: Array) -> None:
    """Fill in a MENTION for each match. `nouns`: whether the language capitalises every noun."""
    weights, records = places.weights[0], tokens.records
    field, all_caps = -1, False
    for index in range(len(matches)):
        prefetch_listed(facts, records, matches["first"], index)
        found, mention = matches[index], mentions[index]
        first, stop, flags = found["first"], found["stop"], found["flags"]
        if first >= tokens.bounds[field + 1]:
            while first >= tokens.bounds[field + 1]:
                field += 1
            all_caps = _is_all_capitalised(facts, records, tokens.bounds[field], tokens.bounds[field + 1])
        head, after = facts[records[first]["word"]], facts[records[stop]["word"]]
        joins_last = index > 0 and first - matches[index - 1]["stop"] <= 1
        joins_next = index + 1 < len(matches) and matches[index + 1]["first"] - stop <= 1

        commonness, words = 4.0, 0
        for at in range(first, stop):
            fact = facts[records[at]["word"]]
            commonness = min(commonness, 4.0 if fact["stop"] else fact["commonness"])
            words += not fact["stop"]
        if flags & (lx.FIXED | OWN):
            commonness = 0.0
        evidence = 0.0
        if words > 1 and head["shape"] != CASELESS:
            evidence += weights["several_words"]
            commonness /= 2
        elif records[stop - 1]["end"] - records[first]["start"] <= (1 if head["shape"] == CASELESS else 3):
            evidence += weights["short"]
        no_case = all_caps or nouns or head["shape"] == CASELESS
        if no_case:
            evidence += weights["any_capital"] * commonness
        elif records[first]["flags"] & OPENS_SENTENCE:
            evidence += weights["opening_capital"] * commonness
        if facts[records[stop - 1]["word"]]["shape"] == LOWER:
            evidence += weights["lower_case"]

        roles = _roles_before(facts, records, first)
        may_be_a_noun = records[first]["flags"] & OPENS_SENTENCE and commonness > 2.3
        if roles & lx.INSIDE or (flags & lx.LOCATIVE and not may_be_a_noun):
            evidence += weights["inside"]
        elif roles & (lx.TOWARDS | lx.DIRECTION):
            evidence += weights["towards"]
        elif roles & lx.ARTICLE and not flags & DEMONYM and not after["roles"] & lx.INSTITUTION:
            evidence += weights["article"]
        before = facts[records[first - 1]["word"]]
        if (joins_last and before["roles"] & lx.LINK) or (joins_next and after["roles"] & lx.LINK):
            evidence += weights["listed"]
        if not (no_case or roles & lx.DIRECTION or before["flags"] & lx.INFLECTED) and _follows_name(
            facts, records, first
        ):
            evidence += weights["name_before"]
        if not (flags & DEMONYM or roles & (lx.INSIDE | lx.TOWARDS)) and _is_person(facts, records, first, stop):
            evidence += weights["person"]
        if head["roles"] & lx.SAINT and _names_building(facts, records, stop):
            is_possessive = (after["roles"] | facts[records[stop - 2]["word"]]["roles"]) & lx.APOSTROPHE
            evidence += weights["dedication"] if is_possessive else weights["likely_dedication"]
        elif after["roles"] & lx.INSTITUTION:
            evidence += weights["institution"]
        elif after["roles"] & lx.SPEECH or before["roles"] & lx.SPEECH:
            evidence += weights["speech"]
        elif not no_case and after["shape"] == CAPITAL and not after["stop"] and not flags & (DEMONYM | lx.INFLECTED):
            evidence += weights["name_after"] * (not records[stop]["flags"] & OPENS_SENTENCE)

        opens = records[first]["flags"] & OPENS_LINE or (head["shape"] == UPPER and not all_caps)
        dateline = opens and records[first]["rank"] <= 2 and _ends_dateline(facts, records, stop)
        if dateline:
            evidence += weights["dateline"]
        elif head["shape"] == UPPER and not (all_caps or flags & lx.FIXED or joins_next) and words == 1:
            evidence += 2 * weights["short"]  # an acronym that happens to spell a town

        mention["story"], mention["commonness"] = field // 2, commonness
        mention["evidence"] += evidence
        is_street = after["roles"] & lx.STREET and (after["shape"] != LOWER or all_caps) and not flags & DEMONYM
        mention["barred"] |= not flags & (OWN | DEMONYM) and (is_street or roles & (lx.TITLE | lx.ADDRESS)) != 0
        if flags & lx.CODE and mention["place"] == NOWHERE:
            mention["barred"] = True
        prominence = _TITLE if field % 2 == 0 else _DATELINE if dateline else _BODY
        if field % 2 and records[first]["rank"] == 1:
            prominence = max(prominence, _LEAD)
        if roles & lx.INSIDE or flags & lx.LOCATIVE:
            prominence *= 1.5
        mention["prominence"] = prominence * (_DEMONYM if flags & DEMONYM else 1.0)

        if joins_next and not flags & DEMONYM:
            following = matches[index + 1]
            if (after["roles"] & lx.COMMA or following["first"] == stop) and not following["flags"] & DEMONYM:
                goes_on = index + 2 < len(matches) and matches[index + 2]["first"] - following["stop"] <= 2
                goes_on = goes_on and facts[records[following["stop"]]["word"]]["roles"] & lx.LINK != 0
                in_list = goes_on or (joins_last and before["roles"] & lx.LINK != 0)
                ends_clause = not in_list and facts[records[following["stop"]]["word"]]["shape"] <= PUNCTUATION
                _qualify(places, found, following, in_list, mention, mentions[index + 1])
                if mention["place"] == NOWHERE and after["roles"] & lx.COMMA:
                    mention["barred"] |= _is_unlisted(places, found, following, ends_clause)


@step
def _qualify(places: Places, inner: Array, outer: Array, in_list: bool, mention: Array, holder: Array) -> None:
    """Read "Lisbon, Ohio" as one address, if the gazetteer has such a place."""
    names, weights = places.names, places.weights[0]
    is_abbreviated = outer["flags"] & lx.ABBREVIATED
    is_large = places.kinds[names[inner["entry"]]["place"]] <= ADMIN and names[inner["entry"]]["fame"] >= 60
    if in_list and is_large and not is_abbreviated:
        return  # "Indiana, Ohio and Iowa"
    for entry in range(inner["entry"], inner["entry"] + min(inner["count"], 4 * MOST_CANDIDATES)):
        place = names[entry]["place"]
        for other in range(outer["entry"], outer["entry"] + min(outer["count"], 6)):
            region = names[other]["place"]
            if places.kinds[region] == COUNTY or places.kinds[region] <= ADMIN:
                path = places.paths[place]
                if region != place and region in (path[COUNTRY], path[ADMIN], places.parents[place]):
                    # Two villages are called "George, Washington" and "Kansas, Illinois".
                    is_adjacent = outer["first"] == inner["stop"]
                    if (is_large or is_adjacent) and not is_abbreviated and names[entry]["fame"] < 40:
                        continue
                    if is_adjacent and not is_abbreviated and names[other]["fame"] < 65:
                        continue  # "Sharon Kent"
                    mention["place"], holder["place"], holder["barred"] = place, region, False
                    mention["evidence"] += weights["qualified"]
                    holder["evidence"] += weights["qualified"] - weights["name_before"]
                    return


@step
def _is_unlisted(places: Places, inner: Array, outer: Array, ends_clause: bool) -> bool:
    """Whether this is an address that the gazetteer lacks: "Porto, Ohio." is not in Portugal."""
    town, region = places.names[inner["entry"]], places.names[outer["entry"]]
    if places.kinds[town["place"]] != CITY or inner["flags"] & OWN or outer["flags"] & lx.CODE:
        return False
    kind = places.kinds[region["place"]]
    is_state = (kind == ADMIN and region["fame"] >= 65) or (kind == COUNTY and region["fame"] >= 57)
    is_abroad = places.paths[town["place"], COUNTRY] != places.paths[region["place"], COUNTRY]
    return bool(outer["flags"] & lx.ABBREVIATED or (is_state and is_abroad and ends_clause))


@step
def _roles_before(facts: Array, records: Array, first: int) -> int:
    """What the word before says, looking past the full stop of "Mr." and the "northern" of "in northern Chad"."""
    before = facts[records[first - 1]["word"]]
    if before["roles"] & lx.DOT and not records[first]["flags"] & OPENS_SENTENCE:
        return int(facts[records[first - 2]["word"]]["roles"] & lx.TITLE)
    if before["roles"] & lx.DIRECTION:
        return int(lx.DIRECTION | facts[records[first - 2]["word"]]["roles"] & lx.INSIDE)
    follows_words = before["shape"] > PUNCTUATION and facts[records[first - 2]["word"]]["shape"] > PUNCTUATION
    is_preposition = before["stop"] and not before["roles"] & (lx.ARTICLE | lx.LINK)
    if follows_words and is_preposition and facts[records[first - 3]["word"]]["roles"] & lx.HAZARD:
        return lx.INSIDE  # "Flood warning for York"
    return int(before["roles"] & ~lx.TITLE if before["shape"] == LOWER else before["roles"])


@step
def _follows_name(facts: Array, records: Array, first: int) -> bool:
    before = facts[records[first - 1]["word"]]
    if records[first]["flags"] & OPENS_SENTENCE:
        return False
    if before["roles"] & lx.DOT:
        return bool(facts[records[first - 2]["word"]]["shape"] == UPPER and not records[first - 2]["flags"] & GLUED)
    is_ordinary = records[first - 1]["flags"] & OPENS_SENTENCE and before["commonness"] > 2.5
    return bool(before["shape"] == CAPITAL and not before["stop"] and not is_ordinary)


@step
def _is_person(facts: Array, records: Array, first: int, stop: int) -> bool:
    """Whether it follows a word such as "daughter", or an age follows it: "Victoria, 51, said"."""
    before = facts[records[first - 1]["word"]]["roles"]
    if before & lx.PERSON or not facts[records[stop]["word"]]["roles"] & lx.COMMA:
        return bool(before & lx.PERSON)
    if before & lx.COMMA and facts[records[first - 2]["word"]]["roles"] & lx.PERSON:
        return True
    age = records[stop + 1]
    if before & lx.COMMA or facts[age["word"]]["shape"] != NUMBER or age["end"] - age["start"] > 2:
        return False  # a list of scores has commas on both sides
    ends = facts[records[stop + 2]["word"]]["roles"] & (lx.COMMA | lx.DOT)
    return bool(ends and facts[records[stop + 3]["word"]]["shape"] != NUMBER)


@step
def _names_building(facts: Array, records: Array, stop: int) -> bool:
    """Whether a word such as "Hospital" follows, or is left out after a possessive ending: "at St Paul's in May"."""
    if facts[records[stop]["word"]]["roles"] & lx.APOSTROPHE:
        stop += 1 + (records[stop + 1]["flags"] & GLUED != 0 and records[stop + 1]["word"] != 0)
        if not records[stop]["word"] or facts[records[stop]["word"]]["roles"] & _ENDS_PHRASE:
            return True
    return bool(facts[records[stop]["word"]]["roles"] & lx.BUILDING)


@step
def _ends_dateline(facts: Array, records: Array, stop: int) -> bool:
    """Whether a dash, colon or bracket follows, perhaps after a state or a date: "LISBON, May 3 (Reuters)"."""
    reach = 7 if facts[records[stop]["word"]]["roles"] & lx.COMMA else 1
    for at in range(stop, min(stop + reach, len(records) - 1)):
        fact = facts[records[at]["word"]]
        if fact["roles"] & lx.ENDS_DATELINE:
            is_compound = fact["roles"] & lx.HYPHEN and records[at]["flags"] & records[at + 1]["flags"] & GLUED
            return bool(not is_compound or facts[records[at + 1]["word"]]["roles"] & lx.HYPHEN)
        if fact["shape"] == LOWER or not records[at]["word"]:
            break
    return False


@step
def _is_all_capitalised(facts: Array, records: Array, start: int, end: int) -> bool:
    """Whether a field starts in Title Case or in capitals, where a capital letter marks no name."""
    capitals = lower = 0
    for at in range(start, min(end, start + 40)):
        fact = facts[records[at]["word"]]
        if not fact["stop"] and not records[at]["flags"] & GLUED:
            capitals += fact["shape"] in (CAPITAL, UPPER)
            lower += fact["shape"] == LOWER
    return capitals > 5 * lower
