"""Finds the step times of demonstrations that have none. Each is taken to be a correct run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.debrief.posterior import explain
from stepwatch.engines.debrief.prior import make_prior
from stepwatch.engines.debrief.segments import consensus
from stepwatch.engines.debrief.timeline import lay_out
from stepwatch.engines.evidence import CLEAR, Evidence
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit
from stepwatch.engines.teaching.fitting import Demonstration, Lesson
from stepwatch.protocols.report import DEFAULT_BUDGET

ROUNDS = 3
MOST_FOLDS = 4
FORBIDDEN = 30.0  # nats
BINS_PER_STEP = 16
EVEN_LENGTHS = 0.1  # how strongly the first guess prefers steps of one length, against steps that each look uniform
STILL_SHARE = 0.5  # of the change from one frame to the next during the work


def align(graph: StepGraph, demonstrations: Sequence[Demonstration], interval: float) -> list[Demonstration]:
    """Fills in `visits` where it is empty. A first guess splits each on its own; then each is fitted to the others."""
    open_ones = [index for index, shown in enumerate(demonstrations) if not shown.visits]
    order = plain_order(graph)
    aligned = [shown if shown.visits else replace(shown, visits=_first_guess(shown, order)) for shown in demonstrations]
    if len(aligned) == 1 or not open_ones:
        return aligned
    folds = [open_ones[fold::MOST_FOLDS] for fold in range(min(len(open_ones), MOST_FOLDS))]
    believed = [open_ones] if len(open_ones) < len(aligned) else []  # labels, where there are any, speak first
    for left_out in believed + folds * ROUNDS:
        lesson = Lesson(graph, aligned, interval)
        model = lesson.model(DEFAULT_BUDGET, left_out)
        prior = make_prior(model, graph, open_ended=False)
        prior = prior._replace(
            absent_cost=FORBIDDEN * graph.owed,
            swap_cost=FORBIDDEN * graph.before,
            repeat_cost=FORBIDDEN,
            fragment_cost=FORBIDDEN,
        )
        for index in left_out:
            shown = aligned[index]
            usual = np.zeros(len(shown.times))
            timeline = lay_out(
                Evidence(shown.times, model.scorer.score(shown.vectors), usual, [CLEAR] * len(usual)), model, graph
            )
            visits = consensus(explain(timeline, model, graph, prior), timeline.edges, len(graph))
            done = np.isin(np.arange(len(graph)), [visit.step for visit in visits])
            if (graph.met(done.astype(float)) >= graph.owed).all():
                aligned[index] = replace(shown, visits=visits)
    return aligned


def plain_order(graph: StepGraph) -> list[int]:
    """The steps as written, as far as their prerequisites allow, with no optional one and the first of alternatives."""
    waiting, order = np.ones(len(graph), bool), []
    while waiting.any():
        step = int(np.argmax(waiting & ~graph.before[waiting].any(axis=0)))
        waiting[step] = False
        order.append(step)
    return [step for step in order if graph.owed[step] and graph.choice[step] == step] or order


def _first_guess(shown: Demonstration, order: list[int]) -> list[Visit]:
    """Splits the work into one stretch a step, each as uniform in look as can be."""
    first, last = _work_span(shown.vectors, len(order))
    bins = min(last - first, BINS_PER_STEP * len(order))
    edges = np.linspace(first, last, bins + 1).round().astype(int)
    means = np.add.reduceat(shown.vectors[:last], edges[:-1]) / np.diff(edges)[:, None]
    means -= means.mean(axis=0)
    sums = np.vstack([np.zeros(means.shape[1]), np.cumsum(means, axis=0)]) / np.sqrt(
        np.square(means).sum() / bins + 1e-12
    )
    usual = bins / len(order)
    lengths = np.arange(1, min(bins - len(order) + 1, int(6 * usual)) + 1)
    gram = sums @ sums.T
    stops = np.arange(bins + 1)[:, None]
    starts = np.maximum(stops - lengths, 0)
    merit = (gram[stops, stops] + gram[starts, starts] - 2 * gram[starts, stops]) / lengths
    merit = np.where(stops >= lengths, merit - EVEN_LENGTHS * usual * np.log(lengths / usual) ** 2, -np.inf)

    best, chosen = np.where(stops[:, 0] == 0, 0.0, -np.inf), []
    for _ in order:
        totals = best[starts] + merit
        chosen.append(lengths[totals.argmax(axis=1)])
        best = totals.max(axis=1)
    bounds = [bins]
    for length in reversed(chosen):
        bounds.append(bounds[-1] - length[bounds[-1]])
    times = np.append(shown.times, 2 * shown.times[-1] - shown.times[-2])[edges[bounds[::-1]]].tolist()
    return [Visit(step, start, end) for step, start, end in zip(order, times, times[1:], strict=False)]


def _work_span(vectors: Floats, steps: int) -> tuple[int, int]:
    """The frames between the stillness before the work and that after it."""
    change = np.square(np.diff(vectors, axis=0)).sum(axis=1)
    moving = np.flatnonzero(change >= STILL_SHARE * np.sqrt(np.median(change) * np.quantile(change, 0.75)))
    first, last = int(moving[0]), int(moving[-1]) + 2
    return (first, last) if last - first >= 2 * steps else (0, len(vectors))
