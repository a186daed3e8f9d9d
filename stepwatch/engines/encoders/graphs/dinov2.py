"""DINOv2-small: pixels to the class token and the patch tokens, row by row."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from stepwatch.engines.encoders.graphs.builder import GraphBuilder
from stepwatch.engines.encoders.graphs.checkpoint import Checkpoint, Floats
from stepwatch.engines.encoders.graphs.transformer import Block, embed_patches, transform

LAYERS = 12
PATCH = 14
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)
CUBIC_SHARPNESS = -0.75  # PyTorch's; Pillow's bicubic filter uses another.


def write_dinov2(graph: GraphBuilder, checkpoint: Checkpoint, *, size: int, layers: int = LAYERS) -> None:
    """With fewer layers, the final norm is applied to the last one kept."""
    embeddings = checkpoint.under("embeddings")
    projection = embeddings.patch_projection("patch_embeddings.projection")
    patches = embed_patches(graph, projection, size=size, patch=PATCH, mean=IMAGENET_MEAN, deviation=IMAGENET_DEVIATION)

    # The class token is a constant: it rides on the position embedding of an empty first token.
    positions = embeddings.tensor("position_embeddings")[0]
    class_token = embeddings.tensor("cls_token")[0] + positions[:1]
    offsets = np.concatenate([class_token, _resize_positions(positions[1:], size // PATCH)])
    tokens = graph.op("Add", graph.op("Pad", patches, np.array([0, 1, 0, 0, 0, 0], np.int64)), offsets)

    tokens = transform(graph, tokens, (_block(checkpoint.under(f"encoder.layer.{index}")) for index in range(layers)))
    graph.save(graph.norm(tokens, checkpoint.norm("layernorm")), offsets.shape)


def _block(layer: Checkpoint) -> Block:
    return Block(
        attention_norm=layer.norm("norm1"),
        query=layer.linear("attention.attention.query"),
        key=layer.linear("attention.attention.key"),
        value=layer.linear("attention.attention.value"),
        attention_output=layer.linear("attention.output.dense").scaled(layer.tensor("layer_scale1.lambda1")),
        mlp_norm=layer.norm("norm2"),
        expand=layer.linear("mlp.fc1"),
        contract=layer.linear("mlp.fc2").scaled(layer.tensor("layer_scale2.lambda1")),
        gelu_approximation="none",
    )


def _resize_positions(positions: Floats, side: int) -> Floats:
    trained_side = math.isqrt(len(positions))
    weights = _bicubic_weights(trained_side, side)
    grid = positions.reshape(trained_side, trained_side, -1)
    resized = np.einsum("ri,cj,ijd->rcd", weights, weights, grid, optimize=True)
    return resized.reshape(side * side, -1).astype(np.float32)


def _bicubic_weights(source: int, target: int) -> NDArray[np.float64]:
    """[target, source], with pixel centres aligned, edges repeated and no antialiasing."""
    centres = (np.arange(target) + 0.5) * source / target - 0.5
    taps = np.floor(centres).astype(int)[:, None] + np.arange(-1, 3)
    distance = np.abs(taps - centres[:, None])
    near = (CUBIC_SHARPNESS + 2) * distance**3 - (CUBIC_SHARPNESS + 3) * distance**2 + 1
    far = CUBIC_SHARPNESS * (distance**3 - 5 * distance**2 + 8 * distance - 4)
    weights = np.zeros((target, source))
    np.add.at(weights, (np.arange(target)[:, None], taps.clip(0, source - 1)), np.where(distance <= 1, near, far))
    return weights
