"""The hidden states: each step is a chain of phases and then a pause, and one more state is rest.

With N steps and P phases in all, states 0..P-1 are the phases, P+k is the pause after step k, and P+N is rest: before
the work, or a long break. Evidence has P+1 columns; the last, "none of the steps", serves every pause and rest.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Habits

MOST_PHASES = 6
TICKS_PER_PHASE = 2.5  # at the least, so that a step done at twice the usual pace can still pass through them all
REST_CHANCE = 0.01  # that a step is followed by a long break
REST_STEPS = 5.0  # a long break's mean length, in typical steps
MISTAKE_WEIGHT = 1.0  # shared among all the moves that the procedure forbids; an allowed move weighs 1
GRAPH_WEIGHT = 15.0  # the procedure's graph counts as much as this many demonstrations


class Moves(NamedTuple):
    """Chances for one tick, apart from the handover from step to step."""

    first_phase: Ints  # [N + 1] step k owns the phases first_phase[k]:first_phase[k + 1]
    leave_phase: Floats  # [N]
    leave_pause: Floats  # [N + 1] the last is for rest
    pause_chance: float


def lay_out_phases(seconds: Floats, interval: float) -> Ints:
    """`first_phase` for steps of these usual lengths, observed once every `interval` seconds."""
    phases = np.clip(seconds / interval // TICKS_PER_PHASE, 1, MOST_PHASES).astype(np.int64)
    return np.concatenate([[0], np.cumsum(phases)])


def step_of_state(first_phase: Ints) -> Ints:
    """[S] each state's step, with N for a pause or rest."""
    count = len(first_phase) - 1
    return np.concatenate([np.repeat(np.arange(count), np.diff(first_phase)), np.full(count + 1, count)])


def moves_in(seconds: float, first_phase: Ints, habits: Habits) -> Moves:
    """The chances for a tick that lasts `seconds`."""
    pauses = np.append(np.full(len(habits.seconds), habits.pause_seconds), REST_STEPS * habits.typical_seconds)
    leave_phase = np.minimum(seconds * np.diff(first_phase) / habits.seconds, 0.8)
    return Moves(first_phase, leave_phase, np.minimum(seconds / pauses, 0.5), habits.pause_chance)


def usual_handover(graph: StepGraph, habits: Habits) -> Floats:
    """[N + 1, N + 1] the chance of each step (or rest) coming next, given only the last one. None is zero."""
    count = len(graph)
    allowed = np.vstack([~graph.before.T & (graph.between == 0), graph.required @ graph.before == 0])
    allowed[:count] &= graph.choice[:, None] != graph.choice
    np.fill_diagonal(allowed, graph.most_visits > 1)
    weights = np.where(allowed, 1.0, min(0.1, MISTAKE_WEIGHT / count))
    return with_rest(habits.follows + GRAPH_WEIGHT * weights / weights.sum(axis=1, keepdims=True))


def with_rest(weights: Floats) -> Floats:
    """Rows of weights over the steps, as chances over the steps and rest."""
    chances = np.full((len(weights), weights.shape[1] + 1), REST_CHANCE)
    chances[:, :-1] = weights * ((1 - REST_CHANCE) / weights.sum(axis=1, keepdims=True))
    return chances
