"""Sentence encoders: optional evidence of what a story means, whatever its words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from firststory.errors import InputError, MissingExtraError, OptionError, import_extra
from firststory.kernels import Array
from firststory.story import Story

EncoderChoice: TypeAlias = str | Callable[[list[str]], Any]
"""A name from ENCODERS, or a function from texts to one vector each."""

ENCODERS = ("minilm", "multilingual", "vectors")
MINILM, MULTILINGUAL = "Xenova/all-MiniLM-L6-v2", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
READ_CHARACTERS, READ_TOKENS = 1000, 128


@dataclass
class Encoder:
    vectors_of: Callable[[Sequence[Story]], Any]
    width: int | None = None
    """The length of its vectors, once it has given one."""

    def encode(self, stories: Sequence[Story]) -> Array:
        """One row of unit length for each story."""
        given = self.vectors_of(stories)
        try:
            vectors = np.array(given, np.float64)
        except (TypeError, ValueError) as error:
            raise InputError("the vectors must be lists of numbers, all of one length.") from error
        if vectors.ndim != 2 or len(vectors) != len(stories) or not vectors.size:
            raise InputError(f"the encoder gave shape {vectors.shape} for {len(stories)} stories. Give one row each.")
        if vectors.shape[1] != (self.width or vectors.shape[1]):
            raise InputError(f"vectors of {vectors.shape[1]} numbers follow ones of {self.width}. Use one encoder.")
        if not (finite := np.isfinite(vectors).all(axis=1)).all():
            raise InputError(f"story {stories[int(finite.argmin())].id!r}: its vector holds NaN or infinity.")
        self.width = vectors.shape[1]
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)


def make_encoder(choice: EncoderChoice) -> Encoder:
    if callable(choice):
        return Encoder(lambda stories: choice(list(map(text_of, stories))))
    if choice not in ENCODERS:
        raise OptionError(f"there is no encoder {choice!r}. Choose one of {', '.join(ENCODERS)}, or pass a function.")
    if choice == "vectors":
        return Encoder(_ready_made)
    encode = _minilm() if choice == "minilm" else _multilingual()
    # One story a call: padding would let the batch change a story's vector.
    return Encoder(lambda stories: [encode(text_of(story)) for story in stories])


def text_of(story: Story) -> str:
    """What an encoder reads: the title and the start of the text."""
    text = f"{story.title[:READ_CHARACTERS]}\n{story.text[:READ_CHARACTERS]}"
    return text.strip().encode(errors="replace").decode()


def _ready_made(stories: Sequence[Story]) -> list[Any]:
    for story in stories:
        if story.vector is None:
            raise InputError(f'story {story.id!r} has no "vector" field, which the encoder "vectors" reads.')
    return [story.vector for story in stories]


def _minilm() -> Callable[[str], Any]:
    runtime, tokenizers, hub = (
        import_extra(name, "minilm") for name in ("onnxruntime", "tokenizers", "huggingface_hub")
    )

    def fetch(name: str) -> str:
        return str(_load(MINILM, lambda local: hub.hf_hub_download(MINILM, name, local_files_only=local)))

    tokenizer = tokenizers.Tokenizer.from_file(fetch("tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(READ_TOKENS)
    settings = runtime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1  # one short text gains nothing from more
    model = runtime.InferenceSession(fetch("onnx/model_quantized.onnx"), settings, ["CPUExecutionProvider"])

    def encode(text: str) -> Any:
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return model.run(None, inputs)[0][0].mean(axis=0)

    return encode


def _multilingual() -> Callable[[str], Any]:
    transformer = import_extra("sentence_transformers", "multilingual").SentenceTransformer
    model = _load(MULTILINGUAL, lambda local: transformer(MULTILINGUAL, device="cpu", local_files_only=local))
    return lambda text: model.encode(text, show_progress_bar=False)


def _load(name: str, load: Callable[[bool], Any]) -> Any:
    """Ask the hub only for what is not in its cache, so that every run after the first is offline."""
    try:
        return load(True)
    except OSError:
        try:
            return load(False)
        except Exception as error:  # the hub passes on its HTTP client's errors, which share no base class
            raise MissingExtraError(
                f"the model {name} is not on this machine and could not be downloaded from huggingface.co ({error}). "
                "Run once with a connection, or copy it into the folder that HF_HOME names."
            ) from error
