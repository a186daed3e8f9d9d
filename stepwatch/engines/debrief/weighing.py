"""The mistakes that a run's frames may hold, each with its probability."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import median_filter

from stepwatch.engines.appearance.sharpness import FOREIGN_FROM
from stepwatch.engines.arrays import stretches
from stepwatch.engines.debrief.posterior import explain_frames
from stepwatch.engines.debrief.prior import FRAGMENT, make_prior
from stepwatch.engines.debrief.rules import Reading, Span
from stepwatch.engines.debrief.suspicions import Weighing, doubts_for, tally
from stepwatch.engines.debrief.timeline import Timeline
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit
from stepwatch.engines.model import FrameModel

SHORTEST_FOREIGN = 0.4  # typical steps


def weigh(timeline: Timeline, model: FrameModel, graph: StepGraph, *, finished: bool) -> Weighing:
    explanations = explain_frames(timeline, model, graph, make_prior(model, graph, open_ended=not finished))
    foreign = _foreign_actions(timeline, model.habits.typical_seconds)
    edges, count = timeline.edges.tolist(), len(graph)
    readings, found, run = [], [], (edges[0], edges[-1])
    for (tokens, starts, stops), doubt in zip(explanations, doubts_for(explanations), strict=True):
        visits = [Visit(k % count, edges[a], edges[b]) for k, a, b in zip(tokens.tolist(), starts, stops, strict=True)]
        fragments = np.flatnonzero(tokens // count == FRAGMENT).tolist()
        readings.append(Reading(visits, graph, model.habits, run, finished=finished, fragments=fragments, doubt=doubt))
        found.append(readings[-1].mistakes([span for span, chance in foreign if chance > doubt]))
    return Weighing(explanations, readings, tally(found), [span for span, chance in foreign if chance > 0.5])


def _foreign_actions(timeline: Timeline, typical_seconds: float) -> list[tuple[Span, float]]:
    """Stretches that look like nothing taught, each with the chance that it is an action outside the procedure."""
    shortest = max(round(SHORTEST_FOREIGN * typical_seconds / timeline.tick), 2)
    found = []
    for foreign, start, stop in stretches(median_filter(timeline.foreign, shortest | 1, mode="nearest")):
        if foreign and stop - start >= shortest and timeline.still[start:stop].mean() < 0.5:  # else it is a pause
            excess = float(np.median(timeline.strangeness[start:stop])) / FOREIGN_FROM - 1
            chance = 1 - np.exp(-3 * max(excess, 0) * (stop - start) / shortest)
            found.append(((float(timeline.edges[start]), float(timeline.edges[stop])), float(chance)))
    return found
