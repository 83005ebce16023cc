"""A small language model that reads two English stories together, and says whether they tell of one event.

It is a published ranking model, changed by an adapter that ships with the package.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from firststory.core.story import Story
from firststory.detection import snapshot
from firststory.detection.bert import Bert
from firststory.detection.encoders import text_of
from firststory.detection.hub import HubModel, files_of, tokenizer_of

BASE = HubModel(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "tokenizer.json config.json model.safetensors",
)
ADAPTER, FORMAT = Path(__file__).parent / "models" / "cross_encoder.npz", 1
PASSAGE_CHARACTERS, PAIR_TOKENS = 400, 88
_EXTRA = "minilm"


class CrossEncoder:
    def __init__(self) -> None:
        vocabulary, config, weights = files_of(BASE, _EXTRA)
        adapter = snapshot.read(ADAPTER, "adapter", FORMAT)[1]
        self._tokenizer = tokenizer_of(vocabulary, PAIR_TOKENS, _EXTRA)
        self._bert = Bert(weights, config, _EXTRA, adapter, first_only=True)
        self._shared, self._head, self._bias = (adapter[name].astype(np.float32) for name in ("shared", "head", "bias"))

    def log_odds(self, passage: str, other: str) -> float:
        """That they are of one event. Their order does not matter."""
        pair = self._tokenizer.encode(*sorted((passage, other)))
        segments = self._bert.segments[pair.type_ids] + np.outer(shared_tokens(pair), self._shared)
        return float(self._head @ self._bert.token_vectors(pair.ids, segments)[0] + self._bias)


@cache
def cross_encoder() -> CrossEncoder:
    """One copy serves all of a program's detectors and threads."""
    return CrossEncoder()


def passage_of(story: Story) -> str:
    """What is read of a story."""
    return text_of(story)[:PASSAGE_CHARACTERS].replace("\n", " | ", 1)


def shared_tokens(pair: Any) -> Sequence[bool]:
    """Whether the other passage has each token too. Told this, a small model need not learn to match rare names."""
    tokens = list(zip(pair.ids, pair.type_ids, strict=True))
    present = set(tokens)
    return [(token, 1 - side) in present for token, side in tokens]
