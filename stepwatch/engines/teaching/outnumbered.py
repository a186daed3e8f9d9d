"""Steps that every run must have, and that most demonstrations have no time for.

Mostly such a step was written down after they were timed. They then show it under its neighbour's name, the model
learns that, and the step goes unseen in correct runs. Few trials hold the step, so they may not show it.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from stepwatch.engines.arrays import Flags
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Habits
from stepwatch.engines.model import FrameModel

UNKNOWN_MISS = 0.5


def outnumbered(habits: Habits, graph: StepGraph) -> Flags:
    """[N]"""
    return graph.required & (2 * habits.shown < habits.demonstrations)


def without_trust_in_outnumbered(model: FrameModel, graph: StepGraph) -> FrameModel:
    missed = np.maximum(model.trust.miss_chance, UNKNOWN_MISS * outnumbered(model.habits, graph))
    return replace(model, trust=replace(model.trust, miss_chance=missed))
