"""Puts an audit's weight into a taught model."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from stepwatch.engines.advice.model import Advice
from stepwatch.engines.model import FrameModel
from stepwatch.engines.model_file import model_to_bytes
from stepwatch.pipelines.files import write_whole
from stepwatch.pipelines.model_files import read_model
from stepwatch.protocols.errors import ModelError


def read_seeing_model(path: Path) -> FrameModel:
    model = read_model(path)
    if not (isinstance(model, FrameModel) and model.sight):
        raise ModelError(f"{path} was not taught on video, so a VLM has no part in its runs")
    return model


def store_weight(path: Path, vlm: str, weight: float) -> str:
    """Says what that changes. The model is read anew, since it may have been taught again during the audit."""
    model = read_seeing_model(path)
    advice = model.advice or Advice(vlm, {}, [], None, [])
    advice = replace(advice, audits=advice.audits | {vlm: weight})
    try:
        write_whole(path, model_to_bytes(replace(model, advice=advice)))
    except OSError as error:
        raise ModelError(f"cannot store the audit in {path}: {error.strerror}") from error
    if advice.vlm != vlm or not advice.grounding:
        effect = "Teaching did not try this VLM's opinion of the step, so that has no weight; `teach --vlm` tries it."
    else:
        effect = (
            f"Its weight in tracking is now {advice.weight:.2f}, and its trial allows {advice.grounding['weight']:.2f}."
        )
    doubts = " Its checks now only raise doubts." * bool(advice.vlm == vlm and advice.checks and not weight)
    return f"Stored in {path}. {effect}{doubts}"
