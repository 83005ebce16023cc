"""Runs a BERT network on onnxruntime from its safetensors weights, so that it needs no PyTorch."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from firststory.core.errors import import_extra
from firststory.kernels.compiler import Array

_CONTRIB = "com.microsoft"
"""The domain of onnxruntime's own fused operators."""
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
    """A `BertModel` of the transformers library, with its dense layers quantised to integers."""

    def __init__(self, path: str, config: dict[str, Any], extra: str) -> None:
        weights = import_extra("safetensors", extra).safe_open(path, "numpy")
        # The word table is most of the file. It stays on disk, and only the rows in use are read.
        self._words = weights.get_slice("embeddings.word_embeddings.weight")
        self._positions = weights.get_tensor("embeddings.position_embeddings.weight")
        self._positions += weights.get_tensor("embeddings.token_type_embeddings.weight")[0]
        self._session = start_session(_Graph(import_extra("onnx", extra), weights, config).serialized(), extra)

    def token_vectors(self, ids: Sequence[int]) -> Array:
        """The last layer's output for each token of one text."""
        embedded = np.concatenate([self._words[id : id + 1] for id in ids]) + self._positions[: len(ids)]
        vectors: Array = self._session.run(None, {"embedded": embedded[None]})[0][0]
        return vectors


class _Graph:
    """Builds the ONNX graph. Each method adds nodes or constants, and returns the name of its result."""

    def __init__(self, onnx: Any, weights: Any, config: dict[str, Any]) -> None:
        self._onnx, self._weights, self._config = onnx, weights, config
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def serialized(self) -> bytes:
        hidden = self._normalized("embedded", "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            hidden = self._layer(hidden, f"encoder.layer.{number}")
        helper, shape = self._onnx.helper, [1, "tokens", self._config["hidden_size"]]
        ends = [
            [helper.make_tensor_value_info(end, self._onnx.TensorProto.FLOAT, shape)] for end in ("embedded", hidden)
        ]
        graph = helper.make_graph(self._nodes, "bert", *ends, self._constants)
        # Fixed versions, because a newer onnx would write ones that an older onnxruntime refuses.
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString())

    def _layer(self, hidden: str, name: str) -> str:
        parts = [self._dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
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
        weight = self._weights.get_tensor(f"{name}.weight").T
        scales = np.abs(weight).max(axis=0) / _LARGEST_WEIGHT
        integers = self._constant(np.rint(weight / scales).astype(np.int8))
        return self._node("DynamicQuantizeMatMul", hidden, integers, self._constant(scales), "", bias, domain=_CONTRIB)

    def _stored(self, name: str) -> str:
        return self._constant(self._weights.get_tensor(name))

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(array, name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name
