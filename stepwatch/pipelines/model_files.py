"""Taught models on disk."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open

from stepwatch.engines.model import FrameModel, TraceModel
from stepwatch.engines.model_file import model_from_bytes
from stepwatch.pipelines.files import PathLike
from stepwatch.protocols.errors import ModelError

LARGEST_MODEL = 2**29


def read_model(path: PathLike) -> FrameModel | TraceModel:
    try:
        with Path(path).open("rb") as file:
            return model_from_bytes(file.read(LARGEST_MODEL), str(path))
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error


def is_model(path: Path) -> bool:
    """By its name too, so that a damaged one can be taught again."""
    with suppress(OSError, SafetensorError):
        if path.is_file():
            # Only the header is read, since the file may be a long video.
            return path.suffix == ".model" or "description" in safe_open(path, "numpy").keys()  # noqa: SIM118
    return False
