"""Eight-bit weights for text models, with a scale for each short block of weights and of inputs."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from stepwatch.engines.encoders.graphs.bert import TextBuilder
from stepwatch.engines.encoders.graphs.checkpoint import Floats, Linear, Norm
from stepwatch.engines.encoders.graphs.int8 import RUNTIME_DOMAIN, WEIGHT_LIMIT, linear_by_token

BLOCK = 128
INTEGER_INPUTS = 4  # The `accuracy_level` at which inputs are rounded too.


class BlockwiseBuilder(TextBuilder):
    """Text models have a few huge activations. One range for a whole tensor would round all the others away."""

    opsets: Mapping[str, int] = {**TextBuilder.opsets, RUNTIME_DOMAIN: 1}

    def look_up(self, table: Floats, token_ids: str) -> str:
        integers, scales = _round(table)
        rows = self.op("Cast", self.op("Gather", integers, token_ids), to=TensorProto.FLOAT)
        return self.op("Mul", rows, self.op("Gather", scales, token_ids))

    def block_linears(self, value: str, *layers: Linear, norm: Norm | None = None) -> list[str]:
        value = self.norm(value, norm) if norm else value
        return [self._linear(value, layer) for layer in layers]

    def _linear(self, value: str, layer: Linear) -> str:
        inputs, outputs = layer.weight.shape
        integers, scales = _round(layer.weight.T.reshape(outputs, -1, BLOCK))
        unsigned = (integers.astype(np.int16) + 128).astype(np.uint8)
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK, "accuracy_level": INTEGER_INPUTS}
        product = self.op("MatMulNBits", value, unsigned, scales.ravel(), domain=RUNTIME_DOMAIN, **shape)
        return self.op("Add", product, layer.bias)


class MixedBuilder(BlockwiseBuilder):
    """Blocks only for the layers that narrow, whose inputs are the wildest. A range for each token is faster."""

    def _linear(self, value: str, layer: Linear) -> str:
        inputs, outputs = layer.weight.shape
        return super()._linear(value, layer) if inputs > outputs else linear_by_token(self, value, layer)


def _round(values: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Integers, and a scale for each row of the last axis."""
    largest = np.maximum(values.max(axis=-1, keepdims=True), -values.min(axis=-1, keepdims=True))
    scales = np.maximum(largest / WEIGHT_LIMIT, np.finfo(np.float32).tiny)
    scaled = values / scales
    return np.rint(scaled, out=scaled).astype(np.int8), scales
