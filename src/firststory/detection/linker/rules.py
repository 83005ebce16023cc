"""Rules that lower the odds of a link, in cases that labelled streams hold too few of to learn from."""

import math
from typing import Any

from firststory.detection.arrays import EVENT, STORYLINE
from firststory.detection.linker import arrays as r
from firststory.kernels.compiler import step

LARGE_EVENT, LOOSE_COSINE, LOOSE_VECTOR, SNOWBALL_ODDS = 8, 0.125, 0.5, 0.1
SETTLED_SIZE, SETTLED_AGE = 16, 0.5
"""From this size and this `age` clue (three days) on, a group must keep to the subject of its first story."""
FOUNDER_COSINE, DRIFT_FACTOR = (0.12, 0.06), 0.02
BUSY = math.log1p(1)
"""The `activity` of a storyline that takes one story in a hundred."""
SMALL_EVENT, LOOKALIKE_ODDS = 3, 0.01
OFTEN_NEW = 0.3
"""Where a smaller share of the stories open an event, events are few and broad, and a name does tell them apart."""


@step
def lower_odds(candidate: Any, clue: Any, size: int, level: int, shift: float) -> None:
    before = candidate["odds"]
    if _would_drift(clue, size, level):
        candidate["odds"] *= DRIFT_FACTOR
    if level == EVENT and _would_snowball(clue, size):
        candidate["odds"] = min(candidate["odds"], SNOWBALL_ODDS)
    if level == EVENT and _is_lookalike(clue, size):
        candidate["odds"] = min(candidate["odds"], LOOKALIKE_ODDS * math.exp(-shift))
    candidate["lowered"] = candidate["odds"] < before


@step
def _would_snowball(clue: Any, size: int) -> bool:
    """Whether a loose story would join a large event whose members already have little in common."""
    loose = max(clue["cohesion"], clue["mean"][r.WORDS]) < LOOSE_COSINE
    held_otherwise = clue["other_language"] > 0 or clue["vector_cohesion"] > LOOSE_VECTOR
    return bool(size >= LARGE_EVENT and loose and not held_otherwise)


@step
def _is_lookalike(clue: Any, size: int) -> bool:
    """Labelled streams have too few such pairs to teach the network, but feeds of company news are full of them."""
    name_is_not_enough = size <= SMALL_EVENT and clue["stream_events"][0] >= OFTEN_NEW
    return bool(not clue["is_copy"] and (clue["other_actor"] or (clue["actor_only"] and name_is_not_enough)))


@step
def _would_drift(clue: Any, size: int, level: int) -> bool:
    """Whether a story would join a settled group whose first story it does not resemble.

    A busy storyline is exempt: its own words become so common that they weigh nothing.
    """
    settled = size >= SETTLED_SIZE and clue["age"] >= SETTLED_AGE
    busy = level == STORYLINE and clue["activity"] >= BUSY
    translated = clue["other_language"] > 0.5 and clue["vector"][1] > LOOSE_VECTOR
    return bool(settled and clue["founder"][0] < FOUNDER_COSINE[level] and not busy and not translated)
