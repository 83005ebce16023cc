"""Sentence encoders: optional evidence of what a story means, whatever its words."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from hashlib import sha256
from typing import Any, Protocol, TypeAlias

import numpy as np

from firststory.analysis.language import language
from firststory.analysis.templates import without_templates
from firststory.core.errors import InputError, OptionError
from firststory.core.story import Story
from firststory.detection.bert import Bert, start_session
from firststory.detection.hub import HubModel, files_of, tokenizer_of
from firststory.kernels.compiler import Array


class TextModel(Protocol):
    """Such as a SentenceTransformer."""

    def encode(self, texts: list[str], /) -> Any: ...


EncoderChoice: TypeAlias = str | Callable[[list[str]], Any] | TextModel
"""A name from ENCODERS, or a function or a model that gives one vector for each of some texts."""


PUBLISHED = ("minilm", "multilingual")
ENCODERS = (*PUBLISHED, "vectors")
MINILM = HubModel(
    "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", "tokenizer.json onnx/model_quantized.onnx"
)
MULTILINGUAL = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "tokenizer.json config.json model.safetensors",
)
READ_CHARACTERS, READ_TOKENS = 1000, 128
MOST_THREADS = 8


@dataclass
class Encoder:
    vectors_of: Callable[[Sequence[Story]], Any]
    width: int | None = None
    """The length of its vectors, once it has given one."""

    def encode(self, stories: Sequence[Story]) -> Array:
        """One row of unit length for each story."""
        vectors = _matrix(self.vectors_of(stories))
        if vectors.ndim != 2 or len(vectors) != len(stories) or not vectors.size:
            raise InputError(f"the encoder gave shape {vectors.shape} for {len(stories)} stories. Give one row each.")
        if vectors.shape[1] != (self.width or vectors.shape[1]):
            raise InputError(f"vectors of {vectors.shape[1]} numbers follow ones of {self.width}. Use one encoder.")
        if not (finite := np.isfinite(vectors).all(axis=1)).all():
            raise InputError(f"{_named(stories[int(finite.argmin())])} has a vector with NaN or infinity. Mend it.")
        self.width = vectors.shape[1]
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)


def make_encoder(choice: EncoderChoice) -> Encoder:
    if not isinstance(choice, str):
        # A SentenceTransformer can be called too, but that runs its network on what should be tokens.
        function = getattr(choice, "encode", choice)
        if not callable(function):
            raise OptionError(
                f"a {type(choice).__name__} is no encoder. Pass a function from a list of texts to vectors, or put "
                'ready-made vectors in a column named "vector" and pass encoder="vectors".'
            )
        return Encoder(lambda stories: function(list(map(text_of, stories))))
    if choice not in ENCODERS:
        raise OptionError(
            f"there is no encoder {choice!r}. Choose one of {', '.join(ENCODERS)}. "
            "In Python, any other model can be passed as an object or a function."
        )
    if choice == "vectors":
        return Encoder(_ready_made)
    return Encoder(partial(_on_all_cores, _loaded(choice)))


def text_of(story: Story) -> str:
    """What an encoder reads: the title and the start of the text, without their templates."""
    title, text = without_templates(story, language(story.lang or "en"))
    return f"{title[:READ_CHARACTERS].rstrip()}\n{text[:READ_CHARACTERS]}".strip().encode(errors="replace").decode()


def digest_of(encoder: str, story: Story) -> bytes:
    """A hash of all that decides the story's vector under "minilm" or "multilingual"."""
    model = MINILM if encoder == "minilm" else MULTILINGUAL
    return sha256(f"{model.name} {model.commit} {READ_TOKENS} {text_of(story)}".encode()).digest()[:16]


def _matrix(vectors: Any) -> Array:
    if isinstance(vectors, Iterator):
        vectors = list(vectors)
    if hasattr(vectors, "toarray"):  # SciPy's sparse matrices
        vectors = vectors.toarray()
    try:
        return np.asarray(vectors, np.float64)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"the vectors must be lists of numbers, all of one length ({error}).") from error


def _named(story: Story) -> str:
    return f"the story {story.headline if story.id is None else story.id!r}"


def _ready_made(stories: Sequence[Story]) -> list[Any]:
    for story in stories:
        if story.vector is None:
            raise InputError(
                f'{_named(story)} has no vector, which the encoder "vectors" needs of every story. Put them in a '
                'column named "vector" or "embedding", and drop the rows that have none.'
            )
    return [story.vector for story in stories]


def _on_all_cores(encode: Callable[[str], Any], stories: Sequence[Story]) -> list[Any]:
    """One story a call: padding and quantisation would let the batch change a story's vector."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as threads:
        return list(threads.map(encode, map(text_of, stories)))


@cache
def _loaded(name: str) -> Callable[[str], Any]:
    """One copy serves all of a program's detectors, since it takes seconds and hundreds of megabytes to load."""
    return _minilm() if name == "minilm" else _multilingual()


def _minilm() -> Callable[[str], Any]:
    vocabulary, network = files_of(MINILM, "minilm")
    tokenizer, model = tokenizer_of(vocabulary, READ_TOKENS, "minilm"), start_session(network, "minilm")

    def encode(text: str) -> Any:
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return model.run(None, inputs)[0][0].mean(axis=0)

    return encode


def _multilingual() -> Callable[[str], Any]:
    extra = "multilingual"
    vocabulary, config, weights = files_of(MULTILINGUAL, extra)
    tokenizer, model = tokenizer_of(vocabulary, READ_TOKENS, extra), Bert(weights, config, extra)
    return lambda text: model.token_vectors(tokenizer.encode(text).ids).mean(axis=0)
