"""Writes Whisper as two graphs: the encoder, run once an utterance, and the decoder, run once a token."""

from __future__ import annotations

import shutil
from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from stepwatch.engines.encoders.catalog.spec import WEIGHTS_FILE, EncoderSpec
from stepwatch.engines.encoders.catalog.speech import GENERATION_FILE, TOKENIZER_FILE
from stepwatch.engines.encoders.graphs.checkpoint import Checkpoint, Linear
from stepwatch.engines.encoders.graphs.transformer import HEAD_WIDTH, Block, scaled_query, transform
from stepwatch.engines.encoders.graphs.whisper_builder import WhisperBuilder, WhisperInt8Builder

PARTS = "k_proj", "v_proj"


def write_graph(_spec: EncoderSpec, graph: str, checkpoint_folder: Path, path: Path) -> None:
    half, precision = graph.split("-")
    builder = {"fp32": WhisperBuilder, "int8": WhisperInt8Builder}[precision](path)
    model = Checkpoint(checkpoint_folder / WEIGHTS_FILE).under("model")
    if half == "encoder":
        _write_encoder(builder, model)
    else:
        _write_decoder(builder, model.under("decoder"))
        for file in TOKENIZER_FILE, GENERATION_FILE:
            shutil.copy(checkpoint_folder / file, path.parent)


def _write_encoder(graph: WhisperBuilder, model: Checkpoint) -> None:
    """From a spectrogram [1, bands, frames] to the keys and values that each decoder layer attends to."""
    encoder = model.under("encoder")
    width, bands, _ = encoder.tensor("conv1.weight").shape
    value = graph.floats("spectrogram", 1, bands, "frames")
    for name, stride in ("conv1", 1), ("conv2", 2):
        kernel, bias = encoder.tensor(f"{name}.weight"), encoder.tensor(f"{name}.bias")
        value = graph.gelu(graph.op("Conv", value, kernel, bias, pads=[1, 1], strides=[stride]), "none")
    length = graph.op("Shape", value, start=2)
    positions = graph.op("Slice", encoder.tensor("embed_positions.weight"), np.zeros(1, np.int64), length)
    tokens = graph.op("Add", graph.op("Transpose", value, perm=[0, 2, 1]), positions)
    heard = graph.norm(transform(graph, tokens, map(_block, _layers(encoder))), encoder.norm("layer_norm"))
    for index, layer in enumerate(_layers(model.under("decoder"))):
        for part in PARTS:
            by_head = graph.reshape(graph.linear(heard, _projection(layer, "encoder_attn", part)), 0, -1, HEAD_WIDTH)
            graph.output(f"heard.{index}.{part}", graph.op("Transpose", by_head, perm=[0, 2, 1, 3]))
    graph.save(graph.op("ReduceMean", heard, np.ones(1, np.int64), keepdims=0), [width])


def _write_decoder(graph: WhisperBuilder, decoder: Checkpoint) -> None:
    """From one token, the encoder's outputs and the cache `past.*`, to a longer cache and the next token's logits."""
    vocabulary = decoder.tensor("embed_tokens.weight")
    width = vocabulary.shape[1]
    heads = width // HEAD_WIDTH
    token, position = (graph.input(name, TensorProto.INT64, [1]) for name in ("token", "position"))
    # The publisher trained in half precision, so the table loses nothing.
    word = graph.op("Cast", graph.op("Gather", vocabulary.astype(np.float16), token), to=TensorProto.FLOAT)
    state = graph.op("Add", word, graph.op("Gather", decoder.tensor("embed_positions.weight"), position))

    def attend(layer: Checkpoint, kind: str, normed: str, key: str, value: str) -> str:
        query = graph.linear(normed, scaled_query(layer.linear(f"{kind}.q_proj")))
        mixed = graph.attention(query, key, value, heads=heads, width=width)
        return graph.linear(mixed, layer.linear(f"{kind}.out_proj"))

    for index, layer in enumerate(_layers(decoder)):
        normed = graph.norm(state, layer.norm("self_attn_layer_norm"))
        cache = []
        for part in PARTS:
            past = graph.floats(f"past.{index}.{part}", 1, "tokens", width)
            cache.append(graph.op("Concat", past, graph.linear(normed, _projection(layer, "self_attn", part)), axis=1))
            graph.output(f"present.{index}.{part}", cache[-1])
        state = graph.op("Add", state, attend(layer, "self_attn", normed, *cache))

        heard = [graph.floats(f"heard.{index}.{part}", 1, heads, "frames", HEAD_WIDTH) for part in PARTS]
        normed = graph.norm(state, layer.norm("encoder_attn_layer_norm"))
        state = graph.op("Add", state, attend(layer, "encoder_attn", normed, *heard))

        hidden = graph.linear(graph.norm(state, layer.norm("final_layer_norm")), layer.linear("fc1"))
        state = graph.op("Add", state, graph.linear(graph.gelu(hidden, "none"), layer.linear("fc2")))

    # Softmax ignores what all words share, and without it the rest is rounded more finely.
    unembedding = Linear((vocabulary - vocabulary.mean(axis=0)).T, np.zeros(len(vocabulary), np.float32))
    graph.save(graph.linear(graph.norm(state, decoder.norm("layer_norm")), unembedding), [1, len(vocabulary)])


def _layers(half: Checkpoint) -> list[Checkpoint]:
    with safe_open(half.path, framework="np") as file:
        names = file.keys()
    count = sum(name.startswith(half.prefix) and name.endswith("fc1.bias") for name in names)
    return [half.under(f"layers.{index}") for index in range(count)]


def _projection(layer: Checkpoint, kind: str, part: str) -> Linear:
    if part != "k_proj":
        return layer.linear(f"{kind}.{part}")
    weight = layer.tensor(f"{kind}.{part}.weight")  # keys have no bias
    return Linear(weight.T, np.zeros(len(weight), np.float32))


def _block(layer: Checkpoint) -> Block:
    return Block(
        attention_norm=layer.norm("self_attn_layer_norm"),
        query=_projection(layer, "self_attn", "q_proj"),
        key=_projection(layer, "self_attn", "k_proj"),
        value=_projection(layer, "self_attn", "v_proj"),
        attention_output=_projection(layer, "self_attn", "out_proj"),
        mlp_norm=layer.norm("final_layer_norm"),
        expand=layer.linear("fc1"),
        contract=layer.linear("fc2"),
        gelu_approximation="none",
    )
