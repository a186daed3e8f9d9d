"""DeBERTa-v3 with a classifier: the token ids of a pair of texts to the logits of its labels."""

from __future__ import annotations

import math

import numpy as np

from stepwatch.engines.encoders.graphs.bert import TextBuilder, finish_block, integers
from stepwatch.engines.encoders.graphs.checkpoint import Checkpoint, Floats
from stepwatch.engines.encoders.graphs.transformer import HEAD_WIDTH

BUCKETS = 256
TRAINED_LENGTH = 512
SCORE_SCALE = 1 / math.sqrt(3 * HEAD_WIDTH)  # Three terms: word to word, word to place and place to word.


class HalfCheckpoint(Checkpoint):
    """Stored in half precision, and read in full."""

    def under(self, prefix: str) -> HalfCheckpoint:
        return HalfCheckpoint(self.path, f"{self.prefix}{prefix}.")

    def tensor(self, name: str) -> Floats:
        return super().tensor(name).astype(np.float32)


def write_deberta(graph: TextBuilder, checkpoint: Checkpoint, *, layers: int, most_tokens: int) -> None:
    model = checkpoint.under("deberta")
    token_ids = graph.token_ids()
    words = graph.look_up(model.tensor("embeddings.word_embeddings.weight"), token_ids)
    tokens = graph.norm(words, model.norm("embeddings.LayerNorm"))
    attention = _Attention(graph, model.under("encoder"), graph.length(token_ids), most_tokens)
    for index in range(layers):
        layer = model.under(f"encoder.layer.{index}")
        attended = attention.attend(tokens, layer.under("attention.self"))
        if index == layers - 1:  # Only the first token reaches the classifier.
            tokens, attended = graph.cut(tokens, 0, 1, axis=1), graph.cut(attended, 0, 1, axis=1)
        tokens = finish_block(graph, layer, tokens, attended)
    pooled = graph.gelu(graph.linear(graph.reshape(tokens, -1), checkpoint.linear("pooler.dense")), "none")
    classifier = checkpoint.linear("classifier")
    graph.save(graph.linear(pooled, classifier), [len(classifier.bias)])


class _Attention:
    """Attention that knows how far apart two tokens are. The keys and queries of the distances are constants."""

    def __init__(self, graph: TextBuilder, encoder: Checkpoint, length: str, most_tokens: int) -> None:
        self._graph, self._length = graph, length
        table, norm = encoder.tensor("rel_embeddings.weight"), encoder.norm("LayerNorm")
        centred = table - table.mean(axis=1, keepdims=True)
        table = centred / np.sqrt(centred.var(axis=1, keepdims=True) + 1e-7) * norm.gain + norm.bias
        distances = np.arange(2 * most_tokens) - (most_tokens - 1)
        self._ahead, self._behind = (table[BUCKETS + _bucket(sign * distances)] for sign in (1, -1))
        self._window = graph.op("Sub", integers(most_tokens), length), graph.op("Add", integers(most_tokens), length)
        self._first = graph.op("Sub", length, integers(1))
        self._shifted_shape = graph.op("Concat", integers(0, 0), length, integers(-1), axis=0)

    def attend(self, tokens: str, layer: Checkpoint) -> str:
        graph = self._graph
        to_query, to_key, to_value = (layer.linear(f"{name}_proj") for name in ("query", "key", "value"))
        to_query = to_query.scaled(SCORE_SCALE)
        query, key, value = (
            graph.op("Transpose", graph.reshape(projected, 0, -1, HEAD_WIDTH), perm=[0, 2, 1, 3])
            for projected in graph.block_linears(tokens, to_query, to_key, to_value)
        )
        word_to_place = self._by_distance(query, self._behind @ to_key.weight + to_key.bias)
        place_to_word = self._by_distance(key, self._ahead @ to_query.weight + to_query.bias)
        scores = graph.op("Sum", graph.op("MatMul", query, self._flip(key)), word_to_place, self._flip(place_to_word))
        mixed = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), value)
        return graph.reshape(graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), 0, -1)

    def _by_distance(self, vectors: str, table: Floats) -> str:
        """[.., i, j] is vector i times the table's row for the distance j - i."""
        graph = self._graph
        by_head = np.ascontiguousarray(table.reshape(len(table), -1, HEAD_WIDTH).transpose(1, 2, 0))
        products = graph.op("MatMul", vectors, graph.cut(by_head, *self._window, axis=2))
        # Reading rows of 2T as rows of 2T - 1 shifts each by one more than the last, with no gather.
        shifted = graph.op(
            "Reshape", graph.cut(graph.reshape(products, 0, -1), self._first, -1, 2), self._shifted_shape
        )
        return graph.cut(shifted, 0, self._length, axis=3)

    def _flip(self, value: str) -> str:
        return self._graph.op("Transpose", value, perm=[0, 1, 3, 2])


def _bucket(distances: np.ndarray) -> np.ndarray:
    """Near distances stay as they are; far ones share buckets that widen."""
    near = BUCKETS // 2
    size = np.maximum(np.abs(distances), 1)
    far = np.ceil(np.log(size / near) / np.log((TRAINED_LENGTH - 1) / near) * (near - 1)) + near
    return np.where(size <= near, distances, far * np.sign(distances)).astype(np.int64)
