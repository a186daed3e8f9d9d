"""A sequence of visits under change, with its timings summed out from either end."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Ints, kernel
from stepwatch.engines.debrief.chain import (
    BACKWARD,
    FORWARD,
    Rows,
    Trace,
    draw_boundary,
    set_point,
    through_pause,
    through_visit,
)


class Walk(NamedTuple):
    """The sampler's state. Rows come in three blocks of `len(slot_step) + 1`, and then two spare ones.

    Row i of the first block has passed i visits and the pause after them; of the second, those visits but not that
    pause; of the third, going backwards, the last i visits and the pause before them.
    """

    slot_step: Ints  # [slots]
    slots: Ints  # the slot at each position of the sequence
    tokens: Ints
    sizes: Ints  # the sequence's length, and for how many visits the forward and the backward rows are up to date
    rows: Rows


@kernel
def begin(trace: Trace, walk: Walk, seed: int) -> None:
    np.random.seed(seed)
    block, rows = len(walk.slot_step) + 1, walk.rows
    set_point(rows, block, 0)
    through_pause(trace, rows, block, 0, FORWARD)
    set_point(rows, 3 * block, len(trace.likelihood))
    through_pause(trace, rows, 3 * block, 2 * block, BACKWARD)


@kernel
def refresh(trace: Trace, walk: Walk) -> None:
    block, rows, length = len(walk.slot_step) + 1, walk.rows, walk.sizes[0]
    for done in range(walk.sizes[1], length):
        through_visit(trace, walk.tokens[done], rows, done, block + done + 1, FORWARD)
        through_pause(trace, rows, block + done + 1, done + 1, FORWARD)
    for done in range(walk.sizes[2], length):
        through_visit(trace, walk.tokens[length - 1 - done], rows, 2 * block + done, 3 * block, BACKWARD)
        through_pause(trace, rows, 3 * block, 2 * block + done + 1, BACKWARD)
    walk.sizes[1] = walk.sizes[2] = length


@kernel
def shift(walk: Walk, position: int, change: int) -> None:
    """Opens (+1) or closes (-1) a place in the sequence, and marks the rows that this outdates."""
    length = walk.sizes[0]
    for index in range(length, position, -1) if change > 0 else range(position, length - 1, 1):
        walk.slots[index], walk.tokens[index] = walk.slots[index - change], walk.tokens[index - change]
    walk.sizes[0] = length + change
    walk.sizes[1] = min(walk.sizes[1], position)
    walk.sizes[2] = min(walk.sizes[2], length - position + min(change, 0))


@kernel
def draw_times(trace: Trace, walk: Walk) -> tuple[Ints, Ints]:
    refresh(trace, walk)
    block, rows, length = len(walk.slot_step) + 1, walk.rows, walk.sizes[0]
    point, passed = 3 * block, 3 * block + 1
    starts, stops = np.empty(length, np.int64), np.empty(length, np.int64)
    boundary = len(trace.likelihood)
    for position in range(length - 1, -1, -1):
        set_point(rows, point, boundary)
        through_pause(trace, rows, point, passed, BACKWARD)
        stops[position] = draw_boundary(rows, block + position + 1, passed)
        set_point(rows, point, stops[position])
        through_visit(trace, walk.tokens[position], rows, point, passed, BACKWARD)
        starts[position] = boundary = draw_boundary(rows, position, passed)
    return starts, stops
