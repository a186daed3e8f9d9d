"""Writes a graph for ONNX Runtime's CPU kernels: int8 block layers and fused attention. The rest stays float."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepwatch.engines.encoders.graphs.builder import GraphBuilder
from stepwatch.engines.encoders.graphs.calibration import ChannelStatistics
from stepwatch.engines.encoders.graphs.checkpoint import Floats, Linear, Norm

RUNTIME_DOMAIN = "com.microsoft"
WEIGHT_LIMIT = 127
# The first block's MLP, counted in calls to `block_linears`. Rounding it distorts flat areas, such as a bare bench.
KEPT_IN_FLOAT = (2, 3)


class Int8Builder(GraphBuilder):
    """Weights have a scale for each output. Inputs get one range for each run, so run one frame at a time."""

    opsets: Mapping[str, int] = {**GraphBuilder.opsets, RUNTIME_DOMAIN: 1}

    def __init__(self, path: Path, statistics: Iterable[ChannelStatistics]) -> None:
        super().__init__(path)
        self._statistics = enumerate(statistics)

    def block_linears(self, value: str, *layers: Linear, norm: Norm | None = None) -> list[str]:
        index, channels = next(self._statistics)
        if index in KEPT_IN_FLOAT:
            return super().block_linears(value, *layers, norm=norm)
        weight = np.hstack([layer.weight for layer in layers])
        bias = np.hstack([layer.bias for layer in layers])

        divisors = _smoothing_divisors(weight, channels.deviation)
        integers, scales = quantize_weight(weight * divisors[:, None])
        output_at_mean = channels.mean @ weight + bias

        if norm:  # Centring and smoothing fold into the norm, which also gives all tokens one magnitude.
            centred = self.norm(value, Norm(norm.gain / divisors, (norm.bias - channels.mean) / divisors))
            joined = self._product(centred, integers, scales, "", output_at_mean)
        else:  # A few tokens are far larger than the rest, and would set the range for all.
            smoothed = self.op("Mul", value, 1 / divisors)
            peaks = self.op("ReduceMax", self.op("Abs", smoothed), np.array([-1], np.int64))
            product = self.op("Mul", self._product(self.op("Div", smoothed, peaks), integers, scales), peaks)
            joined = self.op("Add", product, output_at_mean - (channels.mean / divisors) @ integers * scales)

        if len(layers) == 1:
            return [joined]
        widths = np.array([len(layer.bias) for layer in layers], np.int64)
        return self.op_with_outputs(len(layers), "Split", joined, widths, axis=-1)

    def attention(self, query: str, key: str, value: str, *, heads: int, width: int) -> str:
        return self.op("MultiHeadAttention", query, key, value, num_heads=heads, scale=1.0, domain=RUNTIME_DOMAIN)

    def _product(self, *inputs: str | NDArray[Any]) -> str:
        return self.op("DynamicQuantizeMatMul", *inputs, domain=RUNTIME_DOMAIN)


def linear_by_token(graph: GraphBuilder, value: str, layer: Linear) -> str:
    """Each token is scaled by its own peak, since a few are far larger than the rest."""
    peaks = graph.op("ReduceMax", graph.op("Abs", value), np.array([-1], np.int64))
    scaled = graph.op("Div", value, peaks)
    product = graph.op("DynamicQuantizeMatMul", scaled, *quantize_weight(layer.weight), domain=RUNTIME_DOMAIN)
    return graph.op("Add", graph.op("Mul", product, peaks), layer.bias)


def quantize_weight(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """[inputs, outputs] to integers and one scale an output.

    x86 without VNNI adds the products of rows 2k and 2k+1 in 16 bits, and saturates. With inputs up to 255, that cannot
    happen while each such pair sums to at most 128. Bounding the pairs costs far less than dropping to 7 bits.
    """
    largest = np.maximum(np.abs(weight).max(axis=0), np.abs(weight[0::2] + weight[1::2]).max(axis=0))
    scales = np.maximum(largest / WEIGHT_LIMIT, np.finfo(np.float32).tiny)
    return np.rint(weight / scales).astype(np.int8), scales


def _smoothing_divisors(weight: Floats, deviation: Floats) -> Floats:
    """Splits each channel's magnitude evenly between input and weight, so that a few loud ones set neither's range."""
    influence = np.linalg.norm(weight / np.linalg.norm(weight, axis=0).clip(1e-12), axis=1)
    # The floor is for channels that are quiet on the generated images, but need not be on real ones.
    return np.sqrt((deviation + 0.5 * deviation.mean()) / influence.clip(1e-4))
