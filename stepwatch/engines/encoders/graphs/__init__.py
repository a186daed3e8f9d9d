"""Builds ONNX graphs from the publishers' safetensors, without PyTorch."""

from __future__ import annotations

import shutil
from functools import partial
from pathlib import Path

from stepwatch.engines.encoders import catalog
from stepwatch.engines.encoders.graphs.builder import GraphBuilder
from stepwatch.engines.encoders.graphs.calibration import calibrate
from stepwatch.engines.encoders.graphs.checkpoint import Checkpoint
from stepwatch.engines.encoders.graphs.dinov2 import write_dinov2
from stepwatch.engines.encoders.graphs.int8 import Int8Builder
from stepwatch.engines.encoders.graphs.siglip import write_siglip_image, write_siglip_text

IMAGE_WRITERS = {catalog.DINOV2_SMALL.name: write_dinov2, catalog.SIGLIP_BASE.name: write_siglip_image}


def write_graph(spec: catalog.EncoderSpec, graph: str, checkpoint_folder: Path, path: Path) -> None:
    """Writes the named graph to `path`, and beside it whatever else it needs to run."""
    checkpoint = Checkpoint(checkpoint_folder / catalog.WEIGHTS_FILE)
    if graph == catalog.TEXT_GRAPH:
        write_siglip_text(GraphBuilder(path), checkpoint)
        shutil.copy(checkpoint_folder / catalog.VOCABULARY_FILE, path.parent)
        return
    write = partial(IMAGE_WRITERS[spec.name], checkpoint=checkpoint, size=spec.size)
    if graph == spec.image_graph("int8"):
        write(Int8Builder(path, calibrate(write, size=spec.size, scratch=path.parent)))
    else:
        write(GraphBuilder(path))
