"""Writes a float ONNX graph of standard operators. Values are passed around by name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from stepwatch.engines.encoders.graphs.checkpoint import Linear, Norm

IR_VERSION = 9
PAGE_BYTES = 4096


class GraphBuilder:
    """Large weights go straight to a file beside the graph, so that a whole model is never held in memory."""

    opsets: Mapping[str, int] = {"": 20}
    norm_epsilon = 1e-6

    def __init__(self, path: Path) -> None:
        self.path = path
        self._weights_path = path.with_suffix(".weights")
        self._weights_path.write_bytes(b"")
        self._graph = onnx.GraphProto(name=path.stem)

    def input(self, name: str, element_type: int, item_shape: Sequence[int]) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, element_type, ["batch", *item_shape]))
        return name

    def save(self, result: str, item_shape: Sequence[int], metadata: Mapping[str, str] | None = None) -> None:
        self._graph.node.append(helper.make_node("Identity", [result], ["embeddings"], name="embeddings"))
        output = helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, ["batch", *item_shape])
        self._graph.output.append(output)
        opsets = [helper.make_opsetid(domain, version) for domain, version in self.opsets.items()]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name="stepwatch")
        helper.set_model_props(model, dict(metadata or {}))
        self.path.write_bytes(model.SerializeToString())

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Adds a node with one output. Arrays among its inputs become constants."""
        return self.op_with_outputs(1, kind, *inputs, **attributes)[0]

    def op_with_outputs(self, count: int, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> list[str]:
        name = f"{kind}_{len(self._graph.node)}"
        outputs = [f"{name}_{index}" for index in range(count)]
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._graph.node.append(helper.make_node(kind, names, outputs, name=name, **attributes))
        return outputs

    def reshape(self, value: str, *item_shape: int) -> str:
        return self.op("Reshape", value, np.array([0, *item_shape], np.int64))

    def norm(self, value: str, norm: Norm) -> str:
        return self.op("LayerNormalization", value, norm.gain, norm.bias, axis=-1, epsilon=self.norm_epsilon)

    def linear(self, value: str, layer: Linear) -> str:
        return self.op("Add", self.op("MatMul", value, layer.weight), layer.bias)

    def block_linears(self, value: str, *layers: Linear, norm: Norm | None = None) -> list[str]:
        """Layers of a transformer block that share an input, normed or not. They are nearly all of the work."""
        value = self.norm(value, norm) if norm else value
        return [self.linear(value, layer) for layer in layers]

    def gelu(self, value: str, approximation: str) -> str:
        return self.op("Gelu", value, approximate=approximation)

    def attention(self, query: str, key: str, value: str, *, heads: int, width: int) -> str:
        """Each of [batch, tokens, width]. The query is already scaled."""

        def by_head(tokens: str, order: list[int]) -> str:
            return self.op("Transpose", self.reshape(tokens, 0, heads, width // heads), perm=order)

        scores = self.op("MatMul", by_head(query, [0, 2, 1, 3]), by_head(key, [0, 2, 3, 1]))
        mixed = self.op("MatMul", self.op("Softmax", scores, axis=-1), by_head(value, [0, 2, 1, 3]))
        return self.reshape(self.op("Transpose", mixed, perm=[0, 2, 1, 3]), 0, width)

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        if array.nbytes <= 4 * PAGE_BYTES:
            self._graph.initializer.append(numpy_helper.from_array(array, name))
            return name
        with self._weights_path.open("ab") as weights:
            weights.write(bytes(-weights.tell() % PAGE_BYTES))  # Aligned weights can be mapped rather than copied.
            place = {"location": self._weights_path.name, "offset": weights.tell(), "length": array.nbytes}
            weights.write(np.ascontiguousarray(array).data)
        element_type = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=element_type, data_location=TensorProto.EXTERNAL)
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._graph.initializer.append(tensor)
        return name
