"""Runs a BERT network on onnxruntime from its safetensors weights, so that it needs no PyTorch."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from firststory.core.errors import import_extra
from firststory.kernels.compiler import Array

_CONTRIB = "com.microsoft"
"""The domain of onnxruntime's own fused operators."""
_CACHED_WORDS = 8192
_LARGEST_WEIGHT = 63
"""Seven bits. With eight, sums overflow on x86 processors without VNNI instructions."""


def start_session(network: str | bytes, extra: str) -> Any:
    """An onnxruntime session for an ONNX file or its content. Several threads may run it at once."""
    runtime = import_extra("onnxruntime", extra)
    runtime.disable_telemetry_events()  # for builds that ignore the variable, or a runtime that had already started
    settings = runtime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1  # one short text gains nothing from more
    return runtime.InferenceSession(network, settings, ["CPUExecutionProvider"])


class Bert:
    """A `BertModel` of the transformers library, with its dense layers quantised to integers.

    An `adapter` holds a low-rank change to dense layers (LoRA), as the factors "LAYER.up" and "LAYER.down".
    With `first_only` it gives just the first token's vector, which spares most of the last layer's work.
    """

    def __init__(
        self, path: str, config: str, extra: str, adapter: Mapping[str, Array] | None = None, first_only: bool = False
    ) -> None:
        weights = _Weights(import_extra("safetensors", extra).safe_open(path, "numpy"), adapter or {})
        # The word table is most of the file. It stays on disk, and only the rows in use are read.
        words = weights.rows("embeddings.word_embeddings.weight")
        self._word = lru_cache(_CACHED_WORDS)(lambda id: words[id : id + 1])
        self._positions = weights.get("embeddings.position_embeddings.weight")
        self.segments = weights.get("embeddings.token_type_embeddings.weight")
        graph = _Graph(import_extra("onnx", extra), weights, json.loads(Path(config).read_bytes()))
        self._session = start_session(graph.serialized(first_only), extra)

    def token_vectors(self, ids: Sequence[int], segments: Array | None = None) -> Array:
        """The last layer's output for each token of one text. `segments` are added to the tokens' embeddings."""
        embedded = np.concatenate(list(map(self._word, ids))) + self._positions[: len(ids)]
        embedded += self.segments[0] if segments is None else segments
        vectors: Array = self._session.run(None, {"embedded": embedded[None]})[0][0]
        return vectors


class _Weights:
    def __init__(self, file: Any, adapter: Mapping[str, Array]) -> None:
        self._file, self._adapter = file, adapter
        self._names = {name.removeprefix("bert."): name for name in file.keys()}  # noqa: SIM118 (it is no dict)

    def get(self, name: str) -> Array:
        return np.asarray(self._file.get_tensor(self._names[name]))

    def rows(self, name: str) -> Any:
        return self._file.get_slice(self._names[name])

    def matrix(self, layer: str) -> Array:
        """A column for each output."""
        matrix = self.get(f"{layer}.weight")
        if f"{layer}.up" in self._adapter:
            # In double precision, so that the order of the sums, which differs between machines, rounds away.
            matrix = matrix + self._adapter[f"{layer}.up"].astype(float) @ self._adapter[f"{layer}.down"].astype(float)
        return matrix.astype(np.float32).T


class _Graph:
    """Builds the ONNX graph. Each method adds nodes or constants, and returns the name of its result."""

    def __init__(self, onnx: Any, weights: _Weights, config: dict[str, Any]) -> None:
        self._onnx, self._weights, self._config = onnx, weights, config
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def serialized(self, first_only: bool) -> bytes:
        hidden, layers = self._normalized("embedded", "embeddings"), self._config["num_hidden_layers"]
        for number in range(layers):
            own = hidden
            if first_only and number == layers - 1:
                own = self._node("Gather", hidden, self._constant(np.array([0], np.int64)), axis=1)
            hidden = self._layer(own, hidden, f"encoder.layer.{number}")
        helper, shape = self._onnx.helper, [1, None, self._config["hidden_size"]]
        ends = [
            [helper.make_tensor_value_info(end, self._onnx.TensorProto.FLOAT, shape)] for end in ("embedded", hidden)
        ]
        graph = helper.make_graph(self._nodes, "bert", *ends, self._constants)
        # Fixed versions, because a newer onnx would write ones that an older onnxruntime refuses.
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString())

    def _layer(self, hidden: str, attended_to: str, name: str) -> str:
        inputs = {"query": hidden, "key": attended_to, "value": attended_to}
        parts = [self._dense(tokens, f"{name}.attention.self.{part}") for part, tokens in inputs.items()]
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *parts, domain=_CONTRIB, num_heads=heads)
        update = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._normalized(self._node("Add", hidden, update), f"{name}.attention.output")
        widened = self._node("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_CONTRIB)
        update = self._dense_by_token(widened, f"{name}.output.dense")
        return self._normalized(self._node("Add", hidden, update), f"{name}.output")

    def _normalized(self, hidden: str, name: str) -> str:
        scale, bias = (self._stored(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._node("LayerNormalization", hidden, scale, bias, epsilon=self._config["layer_norm_eps"])

    def _dense(self, hidden: str, name: str) -> str:
        return self._product(hidden, name, self._stored(f"{name}.bias"))

    def _dense_by_token(self, hidden: str, name: str) -> str:
        """Scales each token apart. A few have huge values here, and one scale for all would round the others away."""
        largest = self._node("ReduceMax", self._node("Abs", hidden), axes=[-1])
        product = self._node("Mul", self._product(self._node("Div", hidden, largest), name), largest)
        return self._node("Add", product, self._stored(f"{name}.bias"))

    def _product(self, hidden: str, name: str, bias: str = "") -> str:
        weight = self._weights.matrix(name)
        scales = np.abs(weight).max(axis=0) / _LARGEST_WEIGHT
        integers = self._constant(np.rint(weight / scales).astype(np.int8))
        return self._node("DynamicQuantizeMatMul", hidden, integers, self._constant(scales), "", bias, domain=_CONTRIB)

    def _stored(self, name: str) -> str:
        return self._constant(self._weights.get(name))

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(array, name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name
