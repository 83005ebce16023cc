"""Vectors for the variants of a stream, as several different encoders might have given them."""

import numpy as np

from firststory.detection.detector import Analyzed
from firststory.detection.encoders import EncoderChoice, make_encoder
from firststory.kernels.compiler import Array

SHARED_CHARACTERS = 200
"""Variants of a story that start with the same text share one vector, since encoding is most of the training time."""


class VariedEncoder:
    def __init__(self, choice: EncoderChoice, seed: int) -> None:
        self._encoder, self._chance = make_encoder(choice), np.random.default_rng(seed)
        self._is_ready_made = choice == "vectors"
        self._known: dict[tuple[str, str], Array] = {}

    def add_vectors(self, batches: list[Analyzed], distorted: bool) -> list[Analyzed]:
        vectors = [self._encode(batch) for batch in batches]
        if distorted:
            vectors = self._distorted(vectors)
        return [batch._replace(extra=rows) for batch, rows in zip(batches, vectors, strict=True)]

    def _encode(self, batch: Analyzed) -> Array:
        if self._is_ready_made:  # such vectors need not follow from the text
            return self._encoder.encode(batch.stories)
        texts = [(story.title, story.text[:SHARED_CHARACTERS]) for story in batch.stories]
        if fresh := {text: story for text, story in zip(texts, batch.stories, strict=True) if text not in self._known}:
            self._known.update(zip(fresh, self._encoder.encode(list(fresh.values())), strict=True))
        return np.array([self._known[text] for text in texts])

    def _distorted(self, vectors: list[Array]) -> list[Array]:
        """Fewer dimensions make a weaker encoder, and a shared offset one whose cosines are all high."""
        width = self._chance.choice((16, 64, 128, 256))
        projection = self._chance.standard_normal((vectors[0].shape[1], width)) / width**0.5
        offset = self._chance.uniform(0, 2) / width**0.5
        moved = [rows @ projection + offset for rows in vectors]
        return [(rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32) for rows in moved]
