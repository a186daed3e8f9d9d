"""The likelihood of a trace under one fixed sequence of visits, summed over every way of timing them.

A row holds, for each boundary between ticks, the weight of a visit or pause ending there (or, run backwards, of one
beginning there). Only the span in which that is not negligible is kept, so a pass costs about the trace's length.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats, Ints, kernel

BEAM = 1e-25  # a row is cut where it falls this far below its peak
FORWARD, BACKWARD = 1, -1


class Trace(NamedTuple):
    """A token is one way of visiting a step: a run of evidence columns, passed through in order."""

    likelihood: Floats  # [T, columns], scaled so that a good explanation weighs about one in each tick
    first_column: Ints  # [tokens]
    phases: Ints  # [tokens]
    leave: Floats  # [tokens] the chance of leaving a phase in one tick
    pause_likelihood: Floats  # [T]
    enter_pause: Floats  # [2] for a short pause and for a long one
    leave_pause: Floats  # [2]
    open_ended: bool  # the trace may stop in the middle of a visit


class Rows(NamedTuple):
    weight: Floats  # [rows, T + 1], meaningful only within the span
    span: Ints  # [rows, 2] first and last boundary; empty where first > last
    log_scale: Floats  # [rows]


def make_rows(count: int, ticks: int) -> Rows:
    return Rows(np.empty((count, ticks + 1)), np.zeros((count, 2), np.int64), np.zeros(count))


@kernel
def set_point(rows: Rows, row: int, boundary: int) -> None:
    rows.weight[row, boundary] = 1.0
    rows.span[row, 0] = rows.span[row, 1] = boundary
    rows.log_scale[row] = 0.0


@kernel
def _close(rows: Rows, source: int, target: int, one_end: int, other_end: int, peak: float) -> None:
    """Trims a freshly written row to its beam, and scales its peak to one."""
    first, last = min(one_end, other_end), max(one_end, other_end)
    weight = rows.weight[target]
    if peak < 1e-280:
        first, last, peak = 1, 0, 1.0
    while first <= last and weight[first] < BEAM * peak:
        first += 1
    while first <= last and weight[last] < BEAM * peak:
        last -= 1
    shrink = 1 / peak
    for boundary in range(first, last + 1):
        weight[boundary] *= shrink
    rows.span[target, 0], rows.span[target, 1] = first, last
    rows.log_scale[target] = rows.log_scale[source] + np.log(peak)


@kernel
def through_visit(trace: Trace, token: int, rows: Rows, source: int, target: int, direction: int) -> None:
    ticks, phases, leave = len(trace.likelihood), trace.phases[token], trace.leave[token]
    first, last = rows.span[source, 0], rows.span[source, 1]
    column = trace.first_column[token] + (0 if direction == FORWARD else phases - 1)
    arriving, leaving, likelihood = rows.weight[source], rows.weight[target], trace.likelihood
    begin = boundary = first if direction == FORWARD else last
    finish = ticks if direction == FORWARD else 0
    inside = np.zeros(phases)
    leaving[boundary] = peak = 0.0
    while boundary != finish:
        fed = first <= boundary <= last
        inflow = arriving[boundary] if fed else 0.0
        cut_short = inflow if trace.open_ended and boundary == ticks else 0.0
        tick = boundary if direction == FORWARD else boundary - 1
        total = 0.0
        for phase in range(phases):
            held = inside[phase]
            weight = (held - held * leave + max(inflow, cut_short)) * likelihood[tick, column + direction * phase]
            inside[phase] = weight if weight > 1e-280 else 0.0  # subnormal numbers are slow
            inflow = held * leave
            total += weight
        boundary += direction
        leaving[boundary] = leave * (total if trace.open_ended and boundary == ticks else inside[phases - 1])
        peak = max(peak, leaving[boundary])
        if not fed and total <= BEAM * peak:
            break
    _close(rows, source, target, begin, boundary, peak)


@kernel
def through_pause(trace: Trace, rows: Rows, source: int, target: int, direction: int) -> None:
    """A pause may be short, long or absent."""
    first, last = rows.span[source, 0], rows.span[source, 1]
    arriving, leaving, likelihood = rows.weight[source], rows.weight[target], trace.pause_likelihood
    begin = boundary = first if direction == FORWARD else last
    finish = len(likelihood) if direction == FORWARD else 0
    enter_short, enter_long = trace.enter_pause[0], trace.enter_pause[1]
    leave_short, leave_long = trace.leave_pause[0], trace.leave_pause[1]
    short = long = peak = 0.0
    while True:
        fed = first <= boundary <= last
        inflow = arriving[boundary] if fed else 0.0
        leaving[boundary] = (1 - enter_short - enter_long) * inflow + short * leave_short + long * leave_long
        peak = max(peak, leaving[boundary])
        if boundary == finish or (not fed and short + long <= BEAM * peak):
            break
        seen = likelihood[boundary if direction == FORWARD else boundary - 1]
        short = (short * (1 - leave_short) + inflow * enter_short) * seen if short + inflow > 1e-280 else 0.0
        long = (long * (1 - leave_long) + inflow * enter_long) * seen
        boundary += direction
    _close(rows, source, target, begin, boundary, peak)


@kernel
def log_overlap(rows: Rows, one: int, other: int) -> float:
    """The log-likelihood of the whole trace, from a forward row and the backward row that it meets."""
    total = 0.0
    for boundary in range(max(rows.span[one, 0], rows.span[other, 0]), min(rows.span[one, 1], rows.span[other, 1]) + 1):
        total += rows.weight[one, boundary] * rows.weight[other, boundary]
    return np.log(total) + rows.log_scale[one] + rows.log_scale[other] if total > 0 else -np.inf


@kernel
def draw_boundary(rows: Rows, one: int, other: int) -> int:
    """A boundary drawn from where a forward row and a backward row meet."""
    first, last = max(rows.span[one, 0], rows.span[other, 0]), min(rows.span[one, 1], rows.span[other, 1])
    drawn, total = rows.span[other, 1], 0.0
    for boundary in range(first, last + 1):
        total += rows.weight[one, boundary] * rows.weight[other, boundary]
    total *= np.random.random()
    for boundary in range(first, last + 1):
        drawn = boundary
        total -= rows.weight[one, boundary] * rows.weight[other, boundary]
        if total < 0:
            break
    return drawn
