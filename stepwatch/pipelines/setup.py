"""A procedure with the model that follows it, ready for any number of sources."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from stepwatch.engines.arrays import unit_length
from stepwatch.engines.encoders import load_text_encoder
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import Area, Model
from stepwatch.engines.model_file import model_from_bytes
from stepwatch.engines.teaching.fitting import model_from_text
from stepwatch.engines.teaching.matching import fit_to_procedure
from stepwatch.pipelines.capture import source_name
from stepwatch.pipelines.files import PathLike
from stepwatch.pipelines.sources.features import FeatureSource, is_features
from stepwatch.pipelines.sources.mistaken import refuse_if_mistaken
from stepwatch.pipelines.sources.sample import Source
from stepwatch.pipelines.sources.video import Eye, VideoSource
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import DEFAULT_BUDGET

TEXT_ENCODER = "siglip-base"
TEXT_INTERVAL = 0.5
LARGEST_MODEL = 2**29
TEXT_ONLY = (
    "No model was given, so the steps are followed from their text alone. That is far weaker: on real footage it "
    "names the wrong step most of the time, so it makes no findings. Show the procedure with `stepwatch teach`."
)


@dataclass(frozen=True)
class Setup:
    graph: StepGraph
    model: Model
    eye: Eye | None  # None where the model was taught on embeddings computed elsewhere
    notes: list[str]

    @classmethod
    def taught(cls, procedure: Procedure, model: Model, precision: str | None = None) -> Setup:
        model, notes = fit_to_procedure(model, procedure)
        eye = Eye.taught_with(model.sight, precision) if model.sight else None
        return cls(StepGraph(procedure, model.step_ids), model, eye, notes)

    @classmethod
    def from_text(cls, procedure: Procedure, precision: str | None = None) -> Setup:
        visible = [step.id for step in procedure.steps if step.visible]
        if not visible:
            raise ModelError("there is no step for a camera to follow: each is a wait, or is confirmed")
        graph, eye = StepGraph(procedure, visible), Eye(TEXT_ENCODER, Area(), precision)
        vectors = unit_length(load_text_encoder(TEXT_ENCODER).encode([step.text for step in graph.steps]))
        model = replace(model_from_text(graph, vectors, TEXT_INTERVAL, DEFAULT_BUDGET), sight=eye.sight())
        return cls(graph, model, eye, [TEXT_ONLY])

    def open(self, source: str, *, realtime: bool = False) -> Source:
        refuse_if_mistaken(source)
        if is_features(source):
            return FeatureSource(source, len(self.model.scorer.centre), realtime=realtime)
        if self.eye is None:
            raise ModelError(f"{source_name(source)}: the model was taught on .npz features, and can follow only those")
        return VideoSource(source, self.eye, self.model.interval, realtime=realtime)


def read_model(path: PathLike) -> Model:
    try:
        with Path(path).open("rb") as file:
            return model_from_bytes(file.read(LARGEST_MODEL), str(path))
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error


def is_model(path: Path) -> bool:
    """By its name too, so that a damaged one can be taught again."""
    if not path.is_file():
        return False
    with suppress(ModelError):
        return path.suffix == ".model" or bool(read_model(path))
    return False
