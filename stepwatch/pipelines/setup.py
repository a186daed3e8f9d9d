"""A procedure with the model that follows it, ready for any number of sources."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from stepwatch.engines.arrays import Floats, unit_length
from stepwatch.engines.encoders import load_text_encoder
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.live import Live
from stepwatch.engines.model import Area, FrameModel, TraceModel
from stepwatch.engines.model_file import model_to_bytes
from stepwatch.engines.sample import Sample
from stepwatch.engines.teaching.budget import check_budget
from stepwatch.engines.teaching.fitting import model_from_text
from stepwatch.engines.teaching.matching import fit_to_procedure
from stepwatch.engines.traces.live import TraceLive
from stepwatch.engines.traces.teaching import untaught_model
from stepwatch.pipelines.capture import source_name
from stepwatch.pipelines.capture.sound import OnAudio
from stepwatch.pipelines.methods import BASELINE, CHRONOFIX, OURS, Method
from stepwatch.pipelines.sources.features import is_features, replay_features
from stepwatch.pipelines.sources.mistaken import refuse_if_mistaken
from stepwatch.pipelines.sources.source import Source
from stepwatch.pipelines.sources.traces import STANDARD_INPUT, TypedTrace, is_trace, replay_trace
from stepwatch.pipelines.sources.video import Eye, VideoSource
from stepwatch.pipelines.states import StateWatch
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import DEFAULT_BUDGET
from stepwatch.storage.runs import WholeModel

TEXT_ENCODER = "siglip-base"
TEXT_INTERVAL = 0.5
TEXT_ONLY = (
    "No model was given, so the steps are followed from their text alone. That is far weaker: on real footage it "
    "names the wrong step most of the time{}. Show the procedure with `stepwatch teach`."
)
MODEL_UNUSED = "The model was taught on frames. This text trace was read without it."


@dataclass(frozen=True)
class Setup:
    graph: StepGraph
    model: FrameModel | TraceModel
    eye: Eye | None  # None for text traces, and for embeddings computed elsewhere
    notes: list[str]

    def __post_init__(self) -> None:
        """Models are loaded and kernels compiled now, and not while a camera waits."""
        self.watch_states()
        _ = self.whole_model
        if isinstance(self.model, FrameModel):
            live = Live(self.model, self.graph)
            for sample in self.warm_up_samples():
                live.update(sample)
            live.tracker.path.unsettled(0.0)

    def warm_up_samples(self) -> list[Sample]:
        """A few frames of nothing in particular; none for text."""
        if not isinstance(self.model, FrameModel):
            return []
        return [Sample(k * self.interval, self.model.scorer.centre + np.float32(1e-3 * (k + 1))) for k in range(4)]

    @classmethod
    def taught(cls, procedure: Procedure, model: FrameModel | TraceModel, precision: str | None = None) -> Setup:
        model, notes = fit_to_procedure(model, procedure)
        eye = Eye.taught_with(model.sight, precision) if isinstance(model, FrameModel) and model.sight else None
        return cls(StepGraph(procedure, model.step_ids), model, eye, notes + [BASELINE] * bool(model.chronofix))

    @classmethod
    def from_text(cls, procedure: Procedure, method: Method, precision: str | None = None) -> Setup:
        """For frames, with no demonstration."""
        visible = [step.id for step in procedure.steps if step.visible]
        if not visible:
            raise ModelError("there is no step for a camera to follow: each is a wait, or is confirmed")
        graph, eye = StepGraph(procedure, visible), Eye(TEXT_ENCODER, Area(), precision)
        encoder = load_text_encoder(TEXT_ENCODER)

        def embed(texts: Sequence[str]) -> Floats:
            return unit_length(encoder.encode(texts))

        model = model_from_text(graph, embed([step.text for step in graph.steps]), TEXT_INTERVAL, DEFAULT_BUDGET)
        model = replace(model, sight=eye.sight())
        if method.name != CHRONOFIX:
            return cls(graph, model, eye, [TEXT_ONLY.format(", so it makes no findings")])
        settings = method.settings("vision")
        chronofix = method.fit(graph, [], settings, embed if settings.signal == "vision" else None)
        return cls(graph, replace(model, chronofix=chronofix), eye, [TEXT_ONLY.format(""), BASELINE])

    @classmethod
    def for_traces(cls, procedure: Procedure, method: Method, budget: float) -> Setup:
        graph, settings = StepGraph(procedure, list(procedure.by_id)), method.text_settings()
        model = untaught_model(graph, settings.representation, check_budget(budget))
        if method.name != CHRONOFIX:
            return cls(graph, model, None, [])
        return cls(graph, replace(model, chronofix=method.fit(graph, [], settings)), None, [BASELINE])

    @cached_property
    def model_bytes(self) -> bytes:
        """Without its demonstrations, which following and debriefing do not need."""
        return model_to_bytes(replace(self.model, shown=None) if isinstance(self.model, FrameModel) else self.model)

    @cached_property
    def whole_model(self) -> WholeModel | None:
        if not (isinstance(self.model, FrameModel) and self.model.shown):
            return None
        content = partial(model_to_bytes, self.model)
        return WholeModel(hashlib.sha256(content()).hexdigest(), content)

    @property
    def interval(self) -> float:
        return self.model.interval if isinstance(self.model, FrameModel) else 0.0

    def watch_states(self) -> StateWatch | None:
        return StateWatch.of(self.model.states, self.graph, self.eye) if isinstance(self.model, FrameModel) else None

    def begin(self) -> Live | TraceLive:
        return Live(self.model, self.graph) if isinstance(self.model, FrameModel) else TraceLive(self.model, self.graph)

    def open(self, source: str, *, realtime: bool = False, on_audio: OnAudio | None = None) -> Source:
        if isinstance(self.model, TraceModel):
            return TypedTrace() if source == STANDARD_INPUT else replay_trace(source, realtime=realtime)
        if is_features(source):
            return replay_features(source, len(self.model.scorer.centre), realtime=realtime)
        if self.eye is None:
            raise ModelError(f"{source_name(source)}: the model was taught on .npz features, and can follow only those")
        return VideoSource(source, self.eye, self.model.interval, realtime=realtime, on_audio=on_audio)


class Setups:
    """Chooses each source's setup. One that needs no teaching is made when first used, since it loads models."""

    def __init__(
        self,
        procedure: Procedure,
        model: FrameModel | TraceModel | None,
        method: Method,
        *,
        budget: float | None = None,
        precision: str | None = None,
    ) -> None:
        if model and (method.assignments or method.pool or budget is not None):
            raise ModelError("a model keeps the budget and the settings that it was taught with; give them to `teach`")
        if model and method.name == CHRONOFIX and model.chronofix is None:
            raise ModelError("the model was taught without ChronoFix; teach again with --method chronofix")
        model = replace(model, chronofix=None) if model and method.name == OURS else model
        self._procedure, self._method, self._precision = procedure, method, precision
        self._budget = model.trust.budget if model else check_budget(DEFAULT_BUDGET if budget is None else budget)
        self._taught = model and Setup.taught(procedure, model, precision)

    def of(self, source: str) -> Setup:
        refuse_if_mistaken(source)
        if self._taught and is_trace(source) == isinstance(self._taught.model, TraceModel):
            return self._taught
        if is_trace(source):
            return self._for_traces
        if self._taught:
            raise ModelError(f"{source_name(source)}: the model was taught on text traces, and can follow only those")
        if is_features(source):
            raise ModelError(f"{source}: features can be followed only with a model taught on them; give --model")
        return self._from_text

    @cached_property
    def _for_traces(self) -> Setup:
        setup = Setup.for_traces(self._procedure, self._method, self._budget)
        return replace(setup, notes=[MODEL_UNUSED, *setup.notes]) if self._taught else setup

    @cached_property
    def _from_text(self) -> Setup:
        return Setup.from_text(self._procedure, self._method, self._precision)
