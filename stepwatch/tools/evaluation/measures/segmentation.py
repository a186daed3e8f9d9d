"""How well the steps were followed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import eq
from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Ints
from stepwatch.tools.evaluation.measures.averages import Figures, mean, ratio
from stepwatch.tools.evaluation.outcome import Labels, Outcome, steps_at

OVERLAPS = 10, 25, 50  # per cent
SAME_MOMENT = 1e-6  # seconds


class Stretch(NamedTuple):
    step: str
    first: int
    stop: int


def segmentation_figures(outcomes: Sequence[Outcome]) -> Figures:
    timed = [outcome for outcome in outcomes if outcome.timed]
    seconds = [second for outcome in timed for second in _seconds_right(outcome)]
    pairs = [(stretches_of(outcome.final), stretches_of(outcome.labelled)) for outcome in timed]
    stretch_count = sum(len(found) + len(true) for found, true in pairs)
    return {
        "live": mean(live for live, _ in seconds),
        "final": mean(final for _, final in seconds),
        "frame_accuracy": mean(right for outcome in timed for right in map(eq, outcome.final, outcome.labelled)),
        "sequence_accuracy": mean(right for outcome in timed for right in _segments_right(outcome)),
        "edit": mean(edit_score([s.step for s in found], [s.step for s in true]) for found, true in pairs),
        **{f"f1@{k}": ratio(2 * sum(matches(*pair, k / 100) for pair in pairs), stretch_count) for k in OVERLAPS},
    }


def stretches_of(labels: Labels) -> list[Stretch]:
    """Each stretch of frames with one step. Those with none are left out."""
    found, first = [], 0
    for step, frames in groupby(labels):
        stop = first + len(list(frames))
        if step is not None:
            found.append(Stretch(step, first, stop))
        first = stop
    return found


def edit_score(found: Sequence[str], true: Sequence[str]) -> float:
    """One less the Levenshtein distance as a share of the longer sequence."""
    row = list(range(len(true) + 1))
    for done, step in enumerate(found, 1):
        above, row = row, [done]
        for place, true_step in enumerate(true):
            row.append(min(above[place] + (step != true_step), above[place + 1] + 1, row[place] + 1))
    return 1 - row[-1] / max(len(found), len(true), 1)


def matches(found: Sequence[Stretch], true: Sequence[Stretch], least_overlap: float) -> int:
    """How many true stretches are the best fit of a found one, with an intersection over union of at least this."""
    matched = set()
    for stretch in found:
        fits = {other: _overlap(stretch, other) for other in true if other.step == stretch.step}
        if fits and max(fits.values()) >= least_overlap:
            matched.add(max(fits, key=fits.__getitem__))
    return len(matched)


def confusion(outcomes: Sequence[Outcome], steps: Labels) -> Ints:
    """[labelled, final] counts of frames, in the order of `steps`."""
    counts = Counter(pair for o in outcomes if o.timed for pair in zip(o.labelled, o.final, strict=True))
    return np.array([[counts[labelled, final] for final in steps] for labelled in steps])


def _overlap(one: Stretch, other: Stretch) -> float:
    shared = min(one.stop, other.stop) - max(one.first, other.first)
    return shared / (max(one.stop, other.stop) - min(one.first, other.first))


def _seconds_right(outcome: Outcome) -> Iterator[tuple[bool, bool]]:
    """Whether the live and the final step were right in the middle of each second, until the last segment ends."""
    moments = np.arange(0.5, outcome.truth.segments[-1].end)
    labelled, final = steps_at(outcome.truth.segments, moments), steps_at(outcome.conclusion.segments, moments)
    frames_seen = np.searchsorted(outcome.times, moments + SAME_MOMENT, side="right").tolist()
    for step, final_step, seen in zip(labelled, final, frames_seen, strict=True):
        yield seen > 0 and outcome.live[seen - 1] == step, final_step == step


def _segments_right(outcome: Outcome) -> Iterator[bool]:
    """For each labelled doing of a step, whether the report gives that step more of its frames than any other."""
    for segment, frames in zip(outcome.truth.segments, outcome.frames_by_segment(), strict=True):
        if segment.step and len(frames):
            votes = Counter(filter(None, (outcome.final[frame] for frame in frames)))
            yield votes.pop(segment.step, 0) > max(votes.values(), default=0)
