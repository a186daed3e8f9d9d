"""SigLIP base: pixels, or token ids, to one embedding in the space that they share."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from onnx import TensorProto

from stepwatch.engines.encoders.graphs.builder import GraphBuilder
from stepwatch.engines.encoders.graphs.checkpoint import Checkpoint, Linear
from stepwatch.engines.encoders.graphs.transformer import HEAD_WIDTH, Block, embed_patches, scaled_query, transform

LAYERS = 12
PATCH = 16
WIDTH = 768
GELU_APPROXIMATION = "tanh"


def write_siglip_image(graph: GraphBuilder, checkpoint: Checkpoint, *, size: int) -> None:
    tower = checkpoint.under("vision_model")
    positions = tower.tensor("embeddings.position_embedding.weight")
    if size != (trained_size := math.isqrt(len(positions)) * PATCH):
        raise ValueError(f"the input size must be {trained_size}, not {size}")
    projection = tower.patch_projection("embeddings.patch_embedding")
    patches = embed_patches(graph, projection, size=size, patch=PATCH, mean=[0.5] * 3, deviation=[0.5] * 3)
    tokens = transform(graph, graph.op("Add", patches, positions), _blocks(tower))
    tokens = graph.norm(tokens, tower.norm("post_layernorm"))
    graph.save(_pool(graph, tokens, tower.under("head")), [1, WIDTH])


def write_siglip_text(graph: GraphBuilder, checkpoint: Checkpoint) -> None:
    tower = checkpoint.under("text_model")
    positions = tower.tensor("embeddings.position_embedding.weight")
    token_ids = graph.input("token_ids", TensorProto.INT32, [len(positions)])
    words = graph.op("Gather", tower.tensor("embeddings.token_embedding.weight"), token_ids)
    tokens = transform(graph, graph.op("Add", words, positions), _blocks(tower))
    last = graph.op("Gather", tokens, np.array(len(positions) - 1, np.int64), axis=1)
    embedding = graph.linear(graph.norm(last, tower.norm("final_layer_norm")), tower.linear("head"))
    logit_terms = {
        "logit_scale": repr(math.exp(checkpoint.tensor("logit_scale").item())),
        "logit_bias": repr(checkpoint.tensor("logit_bias").item()),
    }
    graph.save(embedding, [WIDTH], logit_terms)


def _blocks(tower: Checkpoint) -> Iterator[Block]:
    for index in range(LAYERS):
        layer = tower.under(f"encoder.layers.{index}")
        yield Block(
            attention_norm=layer.norm("layer_norm1"),
            query=layer.linear("self_attn.q_proj"),
            key=layer.linear("self_attn.k_proj"),
            value=layer.linear("self_attn.v_proj"),
            attention_output=layer.linear("self_attn.out_proj"),
            mlp_norm=layer.norm("layer_norm2"),
            expand=layer.linear("mlp.fc1"),
            contract=layer.linear("mlp.fc2"),
            gelu_approximation=GELU_APPROXIMATION,
        )


def _pool(graph: GraphBuilder, tokens: str, head: Checkpoint) -> str:
    """One learnt probe attends to the tokens: [batch, tokens, width] to [batch, 1, width]."""
    weights = np.split(head.tensor("attention.in_proj_weight").T, 3, axis=1)
    query, key, value = map(Linear, weights, np.split(head.tensor("attention.in_proj_bias"), 3))
    query = scaled_query(query)
    probe = head.tensor("probe").ravel() @ query.weight + query.bias

    # The probe is a constant, so it folds into the keys; their bias shifts every score alike, and drops out.
    heads = WIDTH // HEAD_WIDTH
    scores = graph.op("MatMul", tokens, (key.weight * probe).reshape(WIDTH, heads, HEAD_WIDTH).sum(axis=2))
    shares = graph.op("Softmax", graph.op("Transpose", scores, perm=[0, 2, 1]), axis=-1)
    # Averaging the tokens before the value layer gives it one row a head, not one a token.
    averages = graph.reshape(graph.op("MatMul", shares, tokens), heads, 1, WIDTH)
    values = graph.op("MatMul", averages, value.weight.reshape(WIDTH, heads, HEAD_WIDTH).transpose(1, 0, 2))
    mixed = graph.op("Add", graph.reshape(values, 1, WIDTH), value.bias)

    pooled = graph.linear(mixed, head.linear("attention.out_proj"))
    hidden = graph.linear(graph.norm(pooled, head.norm("layernorm")), head.linear("mlp.fc1"))
    return graph.op("Add", pooled, graph.linear(graph.gelu(hidden, GELU_APPROXIMATION), head.linear("mlp.fc2")))
