"""Graph builders for Whisper, whose graphs have inputs of any length and several outputs."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from onnx import TensorProto, helper

from stepwatch.engines.encoders.graphs.builder import GraphBuilder
from stepwatch.engines.encoders.graphs.checkpoint import Linear, Norm
from stepwatch.engines.encoders.graphs.int8 import RUNTIME_DOMAIN, quantize_weight

NORM_EPSILON = 1e-5


class WhisperBuilder(GraphBuilder):
    opsets: Mapping[str, int] = {**GraphBuilder.opsets, RUNTIME_DOMAIN: 1}

    def floats(self, name: str, *shape: int | str) -> str:
        """An input. A word in `shape` is a size that varies."""
        self._graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def output(self, name: str, value: str) -> None:
        """An output beside the one that `save` adds, which comes last."""
        self._graph.node.append(helper.make_node("Identity", [value], [name], name=name))
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def norm(self, value: str, norm: Norm) -> str:
        return self.op("LayerNormalization", value, norm.gain, norm.bias, axis=-1, epsilon=NORM_EPSILON)

    def attention(self, query: str, key: str, value: str, *, heads: int, width: int) -> str:
        """Key and value may also be [batch, heads, tokens, width / heads], which saves turning them at each call."""
        return self.op("MultiHeadAttention", query, key, value, num_heads=heads, scale=1.0, domain=RUNTIME_DOMAIN)


class WhisperInt8Builder(WhisperBuilder):
    def linear(self, value: str, layer: Linear) -> str:
        # Each token is scaled by its own peak, since a few are far larger than the rest.
        peaks = self.op("ReduceMax", self.op("Abs", value), np.array([-1], np.int64))
        scaled = self.op("Div", value, peaks)
        product = self.op("DynamicQuantizeMatMul", scaled, *quantize_weight(layer.weight), domain=RUNTIME_DOMAIN)
        return self.op("Add", self.op("Mul", product, peaks), layer.bias)
