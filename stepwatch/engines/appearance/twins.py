"""Pairs of steps that look alike. Another person's way of doing one may look just like the other, from start to end."""

from __future__ import annotations

import numpy as np

from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.graph import StepGraph

ALIKE = 0.35
DISGUISE_COST = 2.0  # nats, for a step that is done under its twin's look


def twin_phases(likeness: Floats, first_phase: Ints, graph: StepGraph) -> Ints:
    """[P] for each phase, the matching one of its step's twin; itself where the step has no twin.

    Twins are each other's likest step. Neighbours are never twins: the order cannot tell them apart, so looks must.
    """
    distant = likeness * ((graph.between > 0) | (graph.between.T > 0))
    likest, steps, phases = distant.argmax(axis=1), np.arange(len(graph)), np.diff(first_phase)
    twin = np.where((likest[likest] == steps) & (distant.max(axis=1) > ALIKE), likest, steps)
    return np.concatenate([first_phase[twin[k]] + np.arange(phases[k]) * phases[twin[k]] // phases[k] for k in steps])
