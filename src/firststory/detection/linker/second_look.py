"""Where the linker is in doubt, a cross-encoder reads the story beside its best candidates."""

import json
import math
from collections import OrderedDict

import numpy as np

from firststory.core.story import Story
from firststory.detection.arrays import Memory
from firststory.detection.cross_encoder import cross_encoder, passage_of
from firststory.detection.linker.vectors import RING
from firststory.kernels.compiler import Array
from firststory.kernels.keys import keys_of

DOUBT = math.log(3.5)
"""A candidate is read if its log-odds are this close to even, and no other's are higher than that."""
MOST_READ = 2
WEIGHT, DISCOUNT, BIAS = 0.45, 0.3, 0.05
"""A lift is this much of the cross-encoder's log-odds, less this much of the linker's, since the two partly agree.

They were set on streams that a trial adapter had not seen.
"""


class SecondLook:
    def __init__(self) -> None:
        self._log_odds, self._english = cross_encoder().log_odds, keys_of(["en"])[0]
        self._passages: OrderedDict[int, str] = OrderedDict()
        """Those of the latest English stories, by position."""

    def remember(self, memory: Memory, story: Story) -> None:
        position, base = int(memory.state[0]["position"]), memory.state[0]["base"]
        if memory.digests[position - base]["language"] == self._english and (passage := passage_of(story)):
            self._passages[position] = passage
        kept = min(RING, memory.state[0]["window"])  # `forget` cannot reach beyond the window
        while next(iter(self._passages), position) <= position - kept:
            self._passages.popitem(last=False)

    def lift(self, memory: Memory, candidates: Array, shift: float) -> None:
        """Fill in the `lift` of the current story's doubtful candidates."""
        state, log_odds = memory.state[0], np.log(candidates["odds"] + 1e-30)
        if (passage := self._passages.get(state["position"])) is None or log_odds.max() > DOUBT:
            return
        for rank in np.argsort(-log_odds, kind="stable")[:MOST_READ]:
            nearest = self._passages.get(candidates[rank]["row"] + state["base"])
            if nearest and log_odds[rank] > -DOUBT:
                read = self._log_odds(passage, nearest)
                candidates[rank]["lift"] = WEIGHT * read - DISCOUNT * (log_odds[rank] + shift) + BIAS

    def forget(self, positions: Array) -> None:
        for position in positions.tolist():
            self._passages.pop(position, None)

    def saved(self) -> Array:
        return np.frombuffer(json.dumps(list(self._passages.items())).encode(), np.uint8)

    def restore(self, saved: Array) -> None:
        self._passages = OrderedDict(json.loads(saved.tobytes()))
