"""BERT: token ids to one vector a token. Also the post-norm block that DeBERTa shares."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import cast

import numpy as np
from onnx import TensorProto

from stepwatch.engines.encoders.graphs.builder import GraphBuilder
from stepwatch.engines.encoders.graphs.checkpoint import Checkpoint

ANY_LENGTH = cast(int, "tokens")  # ONNX takes a name for a size that varies.


class TextBuilder(GraphBuilder):
    """For one text at a time, of any length."""

    norm_epsilon = 1e-7

    def token_ids(self) -> str:
        return self.input("token_ids", TensorProto.INT32, [ANY_LENGTH])

    def length(self, token_ids: str) -> str:
        return self.op("Shape", token_ids, start=1, end=2)

    def cut(self, value: str | np.ndarray, start: str | int, stop: str | int, axis: int) -> str:
        ends = (end if isinstance(end, str) else integers(end) for end in (start, stop))
        return self.op("Slice", value, *ends, integers(axis))

    def look_up(self, table: np.ndarray, token_ids: str) -> str:
        return self.op("Gather", table, token_ids)


def integers(*values: int) -> np.ndarray:
    return np.array(values, np.int64)


def write_bert(graph: TextBuilder, checkpoint: Checkpoint, *, layers: int, heads: int) -> None:
    token_ids = graph.token_ids()
    embeddings = checkpoint.under("embeddings")
    positions = embeddings.tensor("position_embeddings.weight") + embeddings.tensor("token_type_embeddings.weight")[0]
    width = positions.shape[1]
    words = graph.look_up(embeddings.tensor("word_embeddings.weight"), token_ids)
    placed = graph.op("Add", words, graph.cut(positions, 0, graph.length(token_ids), axis=0))
    tokens = graph.norm(placed, embeddings.norm("LayerNorm"))
    for index in range(layers):
        layer = checkpoint.under(f"encoder.layer.{index}")
        query, key, value = (layer.linear(f"attention.self.{name}") for name in ("query", "key", "value"))
        projected: Sequence[str] = graph.block_linears(tokens, query.scaled(math.sqrt(heads / width)), key, value)
        tokens = finish_block(graph, layer, tokens, graph.attention(*projected, heads=heads, width=width))
    graph.save(tokens, [ANY_LENGTH, width])


def finish_block(graph: TextBuilder, layer: Checkpoint, tokens: str, attended: str) -> str:
    (mixed,) = graph.block_linears(attended, layer.linear("attention.output.dense"))
    tokens = graph.norm(graph.op("Add", mixed, tokens), layer.norm("attention.output.LayerNorm"))
    (hidden,) = graph.block_linears(tokens, layer.linear("intermediate.dense"))
    (change,) = graph.block_linears(graph.gelu(hidden, "none"), layer.linear("output.dense"))
    return graph.norm(graph.op("Add", change, tokens), layer.norm("output.LayerNorm"))
