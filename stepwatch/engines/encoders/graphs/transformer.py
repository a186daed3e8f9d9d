"""The pre-norm transformer that DINOv2 and both SigLIP towers share."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from onnx import TensorProto

from stepwatch.engines.encoders.graphs.builder import GraphBuilder
from stepwatch.engines.encoders.graphs.checkpoint import Linear, Norm

HEAD_WIDTH = 64


@dataclass(frozen=True)
class Block:
    attention_norm: Norm
    query: Linear
    key: Linear
    value: Linear
    attention_output: Linear
    mlp_norm: Norm
    expand: Linear
    contract: Linear
    gelu_approximation: str


def embed_patches(
    graph: GraphBuilder, projection: Linear, *, size: int, patch: int, mean: Sequence[float], deviation: Sequence[float]
) -> str:
    """Adds the graph's input, uint8 [batch, size, size, 3], and returns [batch, patches, width]."""
    if size <= 0 or size % patch:
        raise ValueError(f"the input size must be a positive multiple of {patch}, not {size}")
    side = size // patch
    pixels = graph.op("Cast", graph.input("pixels", TensorProto.UINT8, [size, size, 3]), to=TensorProto.FLOAT)
    grid = graph.op("Transpose", graph.reshape(pixels, side, patch, side, patch * 3), perm=[0, 1, 3, 2, 4])
    patches = graph.reshape(grid, side * side, patch * patch * 3)
    centred = graph.op("Sub", patches, np.tile(255 * np.array(mean, np.float32), patch * patch))
    normalised = graph.op("Div", centred, np.tile(255 * np.array(deviation, np.float32), patch * patch))
    return graph.linear(normalised, projection)


def transform(graph: GraphBuilder, tokens: str, blocks: Iterable[Block]) -> str:
    """[batch, tokens, width] through every block."""
    for block in blocks:
        tokens = graph.op("Add", tokens, _self_attention(graph, tokens, block))
        tokens = graph.op("Add", tokens, _mlp(graph, tokens, block))
    return tokens


def scaled_query(query: Linear) -> Linear:
    return query.scaled(1 / math.sqrt(HEAD_WIDTH))


def _self_attention(graph: GraphBuilder, tokens: str, block: Block) -> str:
    width = len(block.query.bias)
    layers = scaled_query(block.query), block.key, block.value
    query, key, value = graph.block_linears(tokens, *layers, norm=block.attention_norm)
    mixed = graph.attention(query, key, value, heads=width // HEAD_WIDTH, width=width)
    return graph.block_linears(mixed, block.attention_output)[0]


def _mlp(graph: GraphBuilder, tokens: str, block: Block) -> str:
    (hidden,) = graph.block_linears(tokens, block.expand, norm=block.mlp_norm)
    return graph.block_linears(graph.gelu(hidden, block.gelu_approximation), block.contract)[0]
