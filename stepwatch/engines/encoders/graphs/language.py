"""Writes the graphs of the models that read text."""

from __future__ import annotations

import shutil
from pathlib import Path

from stepwatch.engines.encoders.catalog.language import LAYERS_BY_NAME, MOST_TOKENS, TOKENIZER_FILE
from stepwatch.engines.encoders.catalog.spec import WEIGHTS_FILE, EncoderSpec
from stepwatch.engines.encoders.graphs.bert import TextBuilder, write_bert
from stepwatch.engines.encoders.graphs.blockwise import BlockwiseBuilder, MixedBuilder
from stepwatch.engines.encoders.graphs.checkpoint import Checkpoint
from stepwatch.engines.encoders.graphs.deberta import HalfCheckpoint, write_deberta


def write_sentence_graph(spec: EncoderSpec, graph: str, checkpoint_folder: Path, path: Path) -> None:
    builder = BlockwiseBuilder if graph.endswith("int8") else TextBuilder
    write_bert(builder(path), Checkpoint(checkpoint_folder / WEIGHTS_FILE), layers=6, heads=12)
    shutil.copy(checkpoint_folder / TOKENIZER_FILE, path.parent)


def write_entailment_graph(spec: EncoderSpec, graph: str, checkpoint_folder: Path, path: Path) -> None:
    checkpoint = HalfCheckpoint(checkpoint_folder / WEIGHTS_FILE)
    write_deberta(MixedBuilder(path), checkpoint, layers=LAYERS_BY_NAME[spec.name], most_tokens=MOST_TOKENS)
    shutil.copy(checkpoint_folder / TOKENIZER_FILE, path.parent)
