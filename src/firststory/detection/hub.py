"""Published models: fetching their files from Hugging Face, once."""

import os
from typing import Any, NamedTuple

from firststory.core.errors import MissingExtraError, import_extra

NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_XET_TELEMETRY_ENABLED": "0"}
"""onnxruntime, huggingface-hub and its downloader report on their use unless these are set before they start."""


class HubModel(NamedTuple):
    name: str
    commit: str
    """Pinned, so that a change on the hub changes no result and spoils no saved detector."""
    files: str


def files_of(model: HubModel, extra: str) -> list[str]:
    """Nothing is downloaded unless the libraries that run the model are installed."""
    os.environ.update(NO_TELEMETRY)
    for library in "onnxruntime", "tokenizers", *(("onnx", "safetensors") if "safetensors" in model.files else ()):
        import_extra(library, extra)
    hub = import_extra("huggingface_hub", extra)

    def fetch(file: str) -> str:
        # Even for a file that it has, `hf_hub_download` may call the hub, to look up what its telemetry needs.
        cached = hub.try_to_load_from_cache(model.name, file, revision=model.commit)
        if isinstance(cached, str):
            return cached
        # The models are public, so the user's token has no business in the request, and a stale one would fail it.
        return str(hub.hf_hub_download(model.name, file, revision=model.commit, token=False))

    try:
        return list(map(fetch, model.files.split()))
    except Exception as error:  # the hub passes on its HTTP client's errors, which share no base class
        raise MissingExtraError(
            f"the model {model.name} is not on this machine and could not be downloaded from huggingface.co "
            f"({error.__cause__ or error}). Run once with a connection, or copy its folder from another machine into "
            f"{hub.constants.HF_HUB_CACHE}."
        ) from error


def tokenizer_of(path: str, most_tokens: int, extra: str) -> Any:
    tokenizer = import_extra("tokenizers", extra).Tokenizer.from_file(path)
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    return tokenizer
