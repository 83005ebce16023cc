"""Sentence vectors as candidates and as evidence.

Encoders differ in scale: unrelated texts have a cosine of 0.05 in one and 0.75 in another. So a cosine is always
measured against two running anchors, that of random pairs of stories and that of pairs which share many words.
"""

import math
from typing import Any

from firststory.detection import index
from firststory.detection.arrays import Memory
from firststory.detection.linker import arrays as r
from firststory.kernels.compiler import Array, step

RING = 8192
"""How many of the latest stories keep their vectors."""
FADING = 0.999
_PRIOR_PAIRS, _PRIOR_MEAN, _PRIOR_SPREAD, _PRIOR_LIFT = 2.0, 0.1, 0.11, 0.65
_ENOUGH_PAIRS = 40
_ALIKE = (0.25, 0.6)


@step
def measure(context: r.Context, memory: Memory, vector: Array) -> int:
    """Fill `context.cosines`, add the vector to the ring, and return the first row that has a cosine."""
    state, cosines, pairs = memory.state[0], context.cosines, context.stream[0]["pairs"]
    filled = min(state["position"], RING)
    cosines[:filled] = 0
    for axis in range(len(vector)):
        along, value = context.vectors[axis], vector[axis]
        for column in range(filled):
            cosines[column] += value * along[column]
        if state["window"] < RING:  # `forget` cannot reach beyond the window
            along[(state["position"] - state["window"]) % RING] = 0
        along[state["position"] % RING] = value
    for moment in range(3):
        pairs[moment] *= FADING
    latest = context.stream[0]["latest"]
    latest[0] = latest[1] = 0
    for position in range(max(state["position"] - 200, 0), state["position"]):
        cosine = cosines[position % RING]
        if cosine != 0:  # an empty or forgotten story
            pairs[0], pairs[1], pairs[2] = pairs[0] + 1, pairs[1] + cosine, pairs[2] + cosine * cosine
            latest[0], latest[1] = latest[0] + 1, latest[1] + cosine
    return max(index.oldest_row(memory), state["position"] - RING - state["base"])


@step
def cosine_with(vectors: Array, cosines: Array, state: Any, row: int) -> float:
    """Or -1, where there is no vector."""
    position = row + state["base"]
    if len(vectors) == 0 or state["position"] - position > RING:
        return -1.0
    return float(cosines[position % RING])


@step
def rescale(context: r.Context, clues: Array, found: int, learn: bool) -> None:
    """Put cosines on a scale common to all encoders. A clue holds the best and the mean, each plus one, and a count."""
    pairs, alike = context.stream[0]["pairs"], context.stream[0]["alike"]
    prior = _PRIOR_PAIRS * max(1 - pairs[0] / _ENOUGH_PAIRS, 0.0)  # a lasting one would swamp a narrow encoder's spread
    count = pairs[0] + prior
    usual = (pairs[1] + prior * _PRIOR_MEAN) / count
    squares = (pairs[2] + prior * (_PRIOR_SPREAD**2 + _PRIOR_MEAN**2)) / count
    spread, room = math.sqrt(max(squares - usual * usual, 1e-8)), max(1 - usual, 1e-4)
    lift = (alike[1] - alike[0] * usual + 3 * _PRIOR_LIFT * room) / (alike[0] + 3) / room
    # A generic story is a little like every other, so its own mean cosine is the baseline.
    latest = context.stream[0]["latest"]
    own = (latest[1] + 10 * usual) / (latest[0] + 10)
    if learn and found and clues[0]["vector"][0] > 0 and _ALIKE[0] < clues[0]["best"][r.WORDS] < _ALIKE[1]:
        alike[0], alike[1] = alike[0] * FADING + 1, alike[1] * FADING + clues[0]["vector"][0] - 1
    for clue in clues[:found]:
        _rescale_one(clue, usual, own, spread, lift)


@step
def _rescale_one(clue: Any, usual: float, own: float, spread: float, lift: float) -> None:
    vector, context, room = clue["vector"], clue["vector_context"], max(1 - usual, 1e-4)
    if vector[0] > 0:
        context[0], context[1], context[2] = 1, lift, min(spread / room, 0.3)
        best, mean, alone = vector[0] - 1 - usual, vector[1] - 1 - usual, 1 / vector[2]
        centroid = mean / math.sqrt(alone + (1 - alone) * clue["vector_cohesion"])
        for which, above in enumerate((best, mean, centroid)):
            vector[which] = min(max(above / room, -0.2), 1.0)
            vector[3 + which] = min(max((above + usual - own) / spread, -2.0), 10.0)
            vector[6 + which] = min(max(above / room / max(lift, 0.2), -0.3), 2.0)
