"""What one task gives the training: examples of its steps, correct sequences and reference orders."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.chronofix.edits import find_edits
from stepwatch.engines.chronofix.features import Actions, embed
from stepwatch.engines.chronofix.references import FOREIGN, distinct, expected_steps, nearest_orders, written_order
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.engines.graph import StepGraph
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.procedure import Procedure

Demonstration = tuple[Actions, Sequence[str | None]]  # with each action's step; None is outside the procedure
FROM_TEXT = -1  # in place of a demonstration's number


class Task(NamedTuple):
    procedure: Procedure
    step_ids: Sequence[str]
    step_vectors: Floats | None  # [N, Dt] the steps' own texts, embedded
    demonstrations: Sequence[Demonstration]


class Lesson(NamedTuple):
    graph: StepGraph  # of the steps that have an example
    vectors: Floats  # [M, D] the examples
    steps: Ints  # [M]
    runs: Ints  # [M] the demonstration that each comes from
    correct: list[int]  # the demonstrations with no mistake in their labels
    sequences: list[Ints]  # those demonstrations' steps or, where there is none, the written order
    references: Ints  # [R, N]


def lesson_of(task: Task, settings: Settings) -> Lesson:
    demonstrations = [(actions, labels) for actions, labels in task.demonstrations if _checked(actions, labels, task)]
    shown = {label for _, labels in demonstrations for label in labels}
    stand_ins = _stand_ins(task, demonstrations, settings)
    if not (known := [step for step in task.step_ids if step in shown or stand_ins is not None]):
        raise ModelError(f"ChronoFix has nothing to learn {task.procedure.name!r} from: no step is shown or embedded")
    graph = StepGraph(task.procedure, known)

    # A label of a step that is not followed, such as a wait, is no mistake and no example.
    blocks, sequences = [], []
    for run, (actions, labels) in enumerate(demonstrations):
        steps = np.array([graph.index.get(label or "", FOREIGN) for label in labels])
        blocks.append((embed(actions, settings)[steps != FOREIGN], steps[steps != FOREIGN], run))
        sequences.append(steps[(steps != FOREIGN) | np.array([label is None for label in labels])])
    if stand_ins is not None:
        unshown = np.flatnonzero([step not in shown for step in graph.ids])
        blocks.append((stand_ins[unshown], unshown, FROM_TEXT))

    written = written_order(graph)
    correct = [run for run, sequence in enumerate(sequences) if _is_correct(graph, sequence, written, settings)]
    as_written = written[expected_steps(graph, written, finished=True)[written]]
    return Lesson(
        graph,
        stacked([vectors for vectors, _, _ in blocks]),
        np.concatenate([steps for _, steps, _ in blocks]),
        np.concatenate([np.full(len(steps), run) for _, steps, run in blocks]),
        correct,
        [sequences[run] for run in correct] or [as_written],
        distinct([written, *(nearest_orders(graph, sequence)[0] for sequence in sequences)]),
    )


def stacked(blocks: Sequence[Floats]) -> Floats:
    if len(widths := sorted({block.shape[1] for block in blocks})) > 1:
        raise ModelError(f"ChronoFix needs embeddings of one kind, and got {widths[0]} and {widths[1]} dimensions")
    return np.vstack(blocks)


def _checked(actions: Actions, labels: Sequence[str | None], task: Task) -> bool:
    """Whether a demonstration shows any step that is followed."""
    if len(labels) != len(actions.spans):
        raise ModelError(f"a demonstration has {len(actions.spans)} actions and {len(labels)} labels")
    for label in labels:
        if label is not None and label not in task.procedure.by_id:
            raise ModelError(f"a demonstration shows {label!r}, which is no step of {task.procedure.name!r}")
    return not set(labels).isdisjoint(task.step_ids)


def _stand_ins(task: Task, demonstrations: Sequence[Demonstration], settings: Settings) -> Floats | None:
    """[N, D] each step's text in the form of an example, for the steps that no demonstration shows."""
    if task.step_vectors is None or (settings.signal == "vision" and demonstrations):
        return None
    spans = np.zeros((len(task.step_ids), 2))
    vision = task.step_vectors  # serves where text and pictures share a space
    if settings.signal == "fusion" and settings.fusion == "concatenate":
        if not demonstrations:
            raise ModelError("ChronoFix's signal=fusion needs a demonstration; without one, use signal=text")
        seen = stacked([embed(actions, replace(settings, signal="vision")) for actions, _ in demonstrations])
        vision = np.tile(seen.mean(axis=0), (len(spans), 1))
    return embed(Actions(spans, task.step_vectors, vision), settings)


def _is_correct(graph: StepGraph, sequence: Ints, written: Ints, settings: Settings) -> bool:
    spans = np.zeros((len(sequence), 2))
    return not find_edits(graph, sequence, spans, written[None], replace(settings, orders="allowed"), finished=True)
