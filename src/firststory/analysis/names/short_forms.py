"""The kernel that links short forms to the full names of their story."""

from typing import Any

import numpy as np

from firststory.analysis.names import marks as m
from firststory.analysis.names.capitals import Text, before
from firststory.analysis.names.kinds import JUST_A_PLACE, NO_NAME
from firststory.analysis.names.seen_names import recall, remember
from firststory.analysis.tokens import ORGANISATION, PERSON
from firststory.kernels.compiler import Array, kernel, step


@kernel
def link(text: Text, found: Array, table: Array) -> None:
    """Point each candidate's `full` at the fullest form of its name."""
    stop = 0
    for story in range(len(text.bounds) // 2):
        first = stop
        while stop < len(found) and found[stop]["first"] < text.bounds[2 * story + 2]:
            stop += 1
        for index in range(first, stop):
            name = found[index]
            if name["kind"] < JUST_A_PLACE:
                _register(found, table, story, name["key"], index)
                if name["words"] > 1:
                    _register(found, table, story, name["head"], index)
                    short = name["opening"] if name["kind"] == PERSON else name["initials"]
                    _register(found, table, story, short, index)
        for index in range(first, stop):
            name = found[index]
            full = recall(table, story, name["key"])
            if full < 0 or not _may_be_short_for(text.marks, name, found[full]):
                continue
            name["full"] = full
            if name["words"] > 1 and name["kind"] == PERSON:  # a surname means whoever was last named in full
                remember(table, story, name["head"], full)


@step
def _register(found: Array, table: Array, story: int, key: np.uint64, index: int) -> None:
    """Store this candidate under the key, unless an earlier one has at least the same priority."""
    earlier = recall(table, story, key)
    if earlier < 0 or _priority(found[index], key) > _priority(found[earlier], key):
        remember(table, story, key, index)


@step
def _priority(name: Array, key: np.uint64) -> int:
    """Full names come before single words, and a person's surname before a first name or a company's."""
    if name["words"] == 1:
        return int(name["sure"])
    if name["key"] == key:
        return int(8 + 64 * name["sure"] + name["words"])
    return int(2 + name["sure"] + 2 * (name["kind"] == PERSON and name["head"] == key))


@step
def _may_be_short_for(marks: Array, name: Any, full: Any) -> bool:
    own, left = marks[name["first"]], before(marks, name["first"])
    if name["kind"] == JUST_A_PLACE:  # "Jackson said", but not "in Jackson"
        surname = full["kind"] == PERSON and full["head"] == name["key"]
        return bool(surname and not left & m.LOCATIVE and not own & m.DEMONYM)
    if name["key"] == full["key"]:
        return True
    if full["kind"] == PERSON:
        return bool(not (name["kind"] == ORGANISATION and name["sure"]) and not own & (m.NOT_NAME | m.INITIAL))
    if name["key"] == full["initials"]:
        return bool(own & (m.ALL_CAPITALS | m.INITIAL))
    return bool(name["kind"] != NO_NAME and not (name["kind"] == PERSON and (name["sure"] or own & m.KNOWN_PERSON)))


@kernel
def copy_names(found: Array, rows: Array, names: Array, places: Array, kept: Array) -> int:
    """Copy out the real names and count them. `kept` says which place mentions are no part of a person's name."""
    count = place = 0
    for index in range(len(found)):
        rows[index] = count
        count += found[found[index]["full"]]["kind"] < JUST_A_PLACE
    for index in range(len(found)):
        name = found[index]
        fullest = name["full"]
        if found[found[fullest]["full"]]["words"] > found[fullest]["words"]:
            fullest = found[fullest]["full"]
        full = found[fullest]
        if found[name["full"]]["kind"] >= JUST_A_PLACE:
            continue
        out = names[rows[index]]
        out["first"], out["stop"], out["full"] = name["first"], name["stop"], rows[fullest]
        out["key"], out["head"], out["kind"] = full["key"], full["head"], full["kind"]
        while place < len(places) and places[place]["first"] < name["stop"]:
            inside = places[place]["first"] >= name["first"] and places[place]["stop"] <= name["stop"]
            whole = places[place]["first"] == name["first"] and places[place]["stop"] == name["stop"]
            kept[place] = not ((whole and not name["sure"]) or (inside and full["kind"] == PERSON))
            place += 1
    return count
