"""The one timeline that agrees best with all the drawn explanations."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stepwatch.engines.arrays import Floats, Ints, kernel, stretches
from stepwatch.engines.debrief.sampler import Explanation
from stepwatch.engines.habits import Visit


def tick_steps(explanations: Sequence[Explanation], ticks: int, count: int) -> Ints:
    """[explanations, T] the step at each tick, with N for none."""
    labels = np.full((len(explanations), ticks), count, np.int16)
    for row, explanation in zip(labels, explanations, strict=True):
        for token, start, stop in zip(*explanation, strict=True):
            row[start:stop] = token % count
    return labels


def consensus(explanations: Sequence[Explanation], edges: Floats, count: int) -> list[Visit]:
    """Holds just the steps that most explanations hold, so that it never shows one that a finding calls skipped."""
    ticks = np.arange(len(edges) - 1)
    labels = tick_steps(explanations, len(ticks), count)
    chances = np.zeros((len(ticks), count + 1), np.float32)
    for row in labels:
        chances[ticks, row] += 1 / len(explanations)
    holds = np.array([np.bincount(explanation.tokens % count, minlength=count) > 0 for explanation in explanations])
    wanted = holds.mean(axis=0) > 0.5
    merit = chances[ticks, labels].mean(axis=1) - (wanted & ~holds).sum(axis=1)
    steps = explanations[int(merit.argmax())].tokens % count
    sequence = np.full(2 * wanted[steps].sum() + 1, count)
    sequence[1::2] = steps[wanted[steps]]
    return [
        Visit(step, float(edges[start]), float(edges[stop]))
        for step, start, stop in stretches(sequence[fit_sequence(chances, sequence)])
        if step < count
    ]


@kernel
def fit_sequence(merit: Floats, sequence: Ints) -> Ints:
    """[T] the place in `sequence` at each tick that collects most `merit`. Its even places are pauses, and optional."""
    best = np.full(len(sequence), -np.inf)
    best[0] = 0.0
    advanced = np.zeros((len(merit), len(sequence)), np.int8)
    for tick in range(len(merit)):
        for place in range(len(sequence) - 1, -1, -1):
            for jump in range(1, min(place, 1 + place % 2) + 1):
                if best[place - jump] > best[place]:
                    best[place], advanced[tick, place] = best[place - jump], jump
            best[place] += merit[tick, sequence[place]]
    place = len(sequence) - 1
    place -= place > 0 and best[place - 1] > best[place]
    places = np.empty(len(merit), np.int64)
    for tick in range(len(merit) - 1, -1, -1):
        places[tick] = place
        place -= advanced[tick, place]
    return places
