"""Fits a model to labelled demonstrations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stepwatch.engines.appearance.adaptation import TAUGHT_WEIGHT, less_local_mean, stretch_weights
from stepwatch.engines.appearance.familiarity import fit_familiarity
from stepwatch.engines.appearance.scorer import LabelledFrames, Scorer, fit_scorer
from stepwatch.engines.appearance.stillness import Stillness, fit_stillness, stir_of
from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.cues import Cue
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Habits, Visit, learn_habits
from stepwatch.engines.model import FrameModel
from stepwatch.engines.teaching.budget import assumed_trust
from stepwatch.engines.tracking.states import lay_out_phases, step_of_state

UNKNOWN_SECONDS = 10.0


@dataclass(frozen=True)
class Demonstration:
    times: Floats  # [T]
    vectors: Floats  # [T, D], of unit length
    visits: Sequence[Visit]  # in order of their starts
    variants: Sequence[Floats] = ()  # each like `vectors`, from the same frames moved and relit
    cues: Sequence[Cue] = ()  # from its narration
    found: bool = False  # it came with no step times, and is taken to be a correct run

    def columns(self, first_phase: Ints) -> Ints:
        """[T] each frame's phase. Where two visits overlap, the one that began later has the frame."""
        columns = np.full(len(self.times), first_phase[-1])
        for step, start, end in self.visits:
            inside = slice(*np.searchsorted(self.times, [start, end]))
            phases = first_phase[step + 1] - first_phase[step]
            columns[inside] = first_phase[step] + (phases * (self.times[inside] - start) / (end - start)).astype(int)
        return columns


class Lesson:
    """Demonstrations made ready once, so that a model can be fitted to any of them quickly."""

    def __init__(self, graph: StepGraph, demonstrations: Sequence[Demonstration], interval: float) -> None:
        self.graph, self.demonstrations, self.interval = graph, demonstrations, interval
        self.habits = learn_habits([d.visits for d in demonstrations], np.full(len(graph), UNKNOWN_SECONDS), interval)
        self.first_phase = lay_out_phases(self.habits.seconds, interval)
        self._centre = np.mean([shown.vectors.mean(axis=0) for shown in demonstrations], axis=0)
        self._frames, self.steps = [], []
        self.stirs = [stir_of(shown.vectors) for shown in demonstrations]
        tick = interval / self.habits.typical_seconds
        for shown in demonstrations:
            columns = shown.columns(self.first_phase)
            self.steps.append(step_of_state(self.first_phase)[columns])
            weights = stretch_weights(self.steps[-1], tick)
            views = [shown.vectors - self._centre, *(variant - variant.mean(axis=0) for variant in shown.variants)]
            adapted = np.vstack(
                [less_local_mean(view, weights, tick, TAUGHT_WEIGHT).astype(np.float32) for view in views]
            )
            self._frames.append(LabelledFrames(adapted, np.tile(columns, len(views))))

    def model(self, budget: float, leaving_out: Sequence[int] = ()) -> FrameModel:
        """With the trust that is assumed until it has been measured, and no sight."""
        kept = [index for index in range(len(self.demonstrations)) if index not in leaving_out]
        shown = [self.demonstrations[index] for index in kept]
        centre = np.mean([one.vectors.mean(axis=0) for one in shown], axis=0)
        stirs, steps = [self.stirs[index] for index in kept], [self.steps[index] for index in kept]
        return _model(
            self.graph,
            self.interval,
            self.first_phase,
            fit_scorer([self._frames[index] for index in kept], centre, self.first_phase),
            fit_stillness(stirs, steps, len(self.graph), self.interval),
            learn_habits([one.visits for one in shown], self.habits.seconds, self.interval),
            budget,
            shown,
        )


def model_from_text(graph: StepGraph, text_vectors: Floats, interval: float, budget: float) -> FrameModel:
    """`text_vectors` [N, D] are the steps' texts, of unit length, in the space of the frames' embeddings."""
    count = len(graph)
    limits = [(step.min_seconds or 0, step.max_seconds or np.inf) for step in graph.steps]
    habits = learn_habits(
        [], np.array([min(max(UNKNOWN_SECONDS, 1.5 * least), most) for least, most in limits]), interval
    )
    first_phase = lay_out_phases(habits.seconds, interval)
    step_of = step_of_state(first_phase)[: first_phase[-1] + 1]
    contrasts = np.vstack([text_vectors - text_vectors.mean(axis=0), np.zeros_like(text_vectors[0])])
    filters = 100 * contrasts[step_of].T  # image-text cosines differ by hundredths
    expected = (step_of[:, None] == step_of) * (step_of < count)
    scorer = Scorer(np.zeros_like(text_vectors[0]), filters, expected.astype(np.float32), np.eye(count))
    return _model(graph, interval, first_phase, scorer, Stillness(0.0, np.zeros(count), True), habits, budget, [])


def _model(
    graph: StepGraph,
    interval: float,
    first_phase: Ints,
    scorer: Scorer,
    stillness: Stillness,
    habits: Habits,
    budget: float,
    shown: Sequence[Demonstration],
) -> FrameModel:
    return FrameModel(
        procedure=graph.procedure.name,
        step_ids=graph.ids,
        taught_texts={step.id: step.text for step in graph.procedure.steps},
        sight=None,
        interval=interval,
        first_phase=first_phase,
        scorer=scorer,
        familiarity=fit_familiarity([one.vectors for one in shown], len(graph)) if shown else None,
        stillness=stillness,
        habits=habits,
        trust=assumed_trust(budget, habits),
    )
