"""Graph builders for Whisper, whose graphs have inputs of any length and several outputs."""

from __future__ import annotations

from collections.abc import Mapping

from onnx import TensorProto, helper

from stepwatch.engines.encoders.graphs.builder import GraphBuilder
from stepwatch.engines.encoders.graphs.checkpoint import Linear
from stepwatch.engines.encoders.graphs.int8 import RUNTIME_DOMAIN, linear_by_token


class WhisperBuilder(GraphBuilder):
    opsets: Mapping[str, int] = {**GraphBuilder.opsets, RUNTIME_DOMAIN: 1}
    norm_epsilon = 1e-5

    def floats(self, name: str, *shape: int | str) -> str:
        """An input. A word in `shape` is a size that varies."""
        self._graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def output(self, name: str, value: str) -> None:
        """An output beside the one that `save` adds, which comes last."""
        self._graph.node.append(helper.make_node("Identity", [value], [name], name=name))
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def attention(self, query: str, key: str, value: str, *, heads: int, width: int) -> str:
        """Key and value may also be [batch, heads, tokens, width / heads], which saves turning them at each call."""
        return self.op("MultiHeadAttention", query, key, value, num_heads=heads, scale=1.0, domain=RUNTIME_DOMAIN)


class WhisperInt8Builder(WhisperBuilder):
    def linear(self, value: str, layer: Linear) -> str:
        return linear_by_token(self, value, layer)
