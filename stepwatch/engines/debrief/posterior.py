"""From log-likelihoods to a sample of the ways in which the run may have gone."""

from __future__ import annotations

import numpy as np

from stepwatch.engines.appearance.twins import twin_phases
from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.debrief.chain import Trace
from stepwatch.engines.debrief.prior import Prior, counted_visits
from stepwatch.engines.debrief.sampler import Explanation, draw_explanations
from stepwatch.engines.debrief.timeline import Timeline
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Habits
from stepwatch.engines.model import FrameModel
from stepwatch.engines.tracking.kernels import decode
from stepwatch.engines.tracking.states import REST_CHANCE, Moves, step_of_state, usual_handover

EMPHASES = (1.0, 2.0, 3.0, 5.0)  # each walk starts from the best path at one of these weights of the evidence
SWEEPS = 12
WARM_UP = 3  # sweeps that only move a walk away from its start
FRAGMENT_SHARE = 0.5  # of its step's usual length


def explain_frames(timeline: Timeline, model: FrameModel, graph: StepGraph, prior: Prior) -> list[Explanation]:
    twins = twin_phases(model.scorer.likeness, model.first_phase, graph)
    drawn = explain(timeline.moves, timeline.log_likelihoods, graph, model.habits, prior, twins)
    twin_steps = step_of_state(model.first_phase)[twins[model.first_phase[:-1]]]
    return [_repeats_by_own_look(explanation, timeline.scores, twin_steps, graph) for explanation in drawn]


def explain(
    moves: Moves, log_likelihoods: Floats, graph: StepGraph, habits: Habits, prior: Prior, twins: Ints | None = None
) -> list[Explanation]:
    """The result is the same every time."""
    handover, twins = usual_handover(graph, habits), np.arange(moves.first_phase[-1]) if twins is None else twins
    _, totals = decode(moves, handover, np.exp(log_likelihoods))
    trace = _trace(log_likelihoods - np.log(totals)[:, None], moves, twins, prior.open_ended)
    explanations = []
    for seed, emphasis in enumerate(EMPHASES):
        path, _ = decode(moves, handover, np.exp(emphasis * log_likelihoods))
        explanations += draw_explanations(trace, prior, _visited_steps(path, moves), WARM_UP + SWEEPS, seed)[WARM_UP:]
    return explanations


def _repeats_by_own_look(explanation: Explanation, scores: Floats, twin_steps: Ints, graph: StepGraph) -> Explanation:
    """Which of two twins was done again is better told by how this person did each than by the demonstrations."""
    tokens, starts, stops = explanation
    counted, steps = counted_visits(tokens, graph.before), tokens % len(graph)
    renamed = tokens.copy()
    for position in np.flatnonzero(counted[steps] != np.arange(len(tokens))):
        step, twin = steps[position], twin_steps[steps[position]]
        if twin != step and graph.most_visits[step] == 1 and 0 <= counted[twin] < position:
            again, own, other = (
                scores[starts[at] : stops[at]].mean(axis=0) for at in (position, *counted[[step, twin]])
            )
            if np.linalg.norm(again - other) < np.linalg.norm(again - own):
                renamed[position] += twin - step
    return explanation._replace(tokens=renamed)


def _visited_steps(path: Ints, moves: Moves) -> Ints:
    """The steps that a path of states enters, in order, less a last one that it has no time left to pass through."""
    entries = np.flatnonzero((np.diff(path, prepend=-1) != 0) & np.isin(path, moves.first_phase[:-1]))
    steps = step_of_state(moves.first_phase)[path[entries]]
    return steps[entries + np.diff(moves.first_phase)[steps] <= len(path)]


def _trace(log_likelihoods: Floats, moves: Moves, twins: Ints, open_ended: bool) -> Trace:
    first, phases = moves.first_phase[:-1], np.diff(moves.first_phase)
    of_phases = log_likelihoods[:, :-1]
    of_fragments = np.add.reduceat(of_phases, first, axis=1) / phases
    has_twin = twins[first] != first
    of_disguises = np.maximum(of_phases, of_phases[:, twins])[:, np.repeat(has_twin, phases)]
    widths = np.concatenate([phases, np.ones_like(phases), phases * has_twin])
    leave_fragment = np.minimum(moves.leave_phase / phases / FRAGMENT_SHARE, 0.8)
    return Trace(
        likelihood=np.exp(np.hstack([of_phases, of_fragments, of_disguises])),
        first_column=np.cumsum(widths) - widths,
        phases=widths,
        leave=np.concatenate([moves.leave_phase, leave_fragment, moves.leave_phase]),
        pause_likelihood=np.exp(log_likelihoods[:, -1]),
        enter_pause=np.array([moves.pause_chance * (1 - REST_CHANCE), REST_CHANCE]),
        leave_pause=moves.leave_pause[[0, -1]],
        open_ended=open_ended,
    )
