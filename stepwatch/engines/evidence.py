"""What every source is turned into: time-stamped scores over the steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats, unit_length
from stepwatch.engines.cues import Cue
from stepwatch.engines.model import FrameModel
from stepwatch.protocols.line import Line

CLEAR, DARK, COVERED, UNFAMILIAR, FROZEN, MISSING = "clear", "dark", "covered", "unfamiliar", "frozen", "missing"
BLIND_VIEWS = {
    DARK: "The picture was too dark to see the work.",
    COVERED: "The picture was blank, as when the lens is covered.",
    UNFAMILIAR: "The view was not the taught one: the camera has moved, or this is another scene.",
    FROZEN: "The picture froze in the middle of the work.",
    MISSING: "No pictures arrived.",
}


class Observation(NamedTuple):
    t: float
    scores: Floats  # [P + 1]
    strangeness: float
    stir: float  # how much the frame differs from the one before
    view: str  # anything but CLEAR is no evidence at all


@dataclass(frozen=True)
class Evidence:
    """A whole run's observations."""

    times: Floats  # [T], rising
    scores: Floats  # [T, P + 1]
    strangeness: Floats  # [T]
    stir: Floats  # [T]
    views: list[str]
    lines: Sequence[Line] = ()  # in a text trace, one for each observation; beside frames, what was said
    cues: Sequence[Cue] = ()
    vectors: Floats | None = None  # [T, D] the frames' embeddings, kept only for ChronoFix

    def __iter__(self) -> Iterator[Observation]:
        return map(
            Observation, self.times.tolist(), self.scores, self.strangeness.tolist(), self.stir.tolist(), self.views
        )


def appraise(model: FrameModel, vectors: Floats) -> tuple[Floats, Floats]:
    """Scores [..., P + 1] and strangeness [...] for embeddings [..., D]."""
    vectors = unit_length(vectors)
    strangeness = model.familiarity.strangeness(vectors) if model.familiarity else np.zeros(vectors.shape[:-1])
    return model.scorer.score(vectors), strangeness


def longest_wait(interval: float) -> float:
    """The longest time between two observations that is not yet a gap."""
    return max(2.0, 3 * interval)
