"""What a worker's words say about the steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from stepwatch.engines.arrays import Floats
from stepwatch.engines.language import StepReader
from stepwatch.engines.speech.stance import When, clauses, stance_of
from stepwatch.protocols.line import Line

MOST_NATS = 4.0  # words are misheard, and people misspeak


@dataclass(frozen=True, eq=False)
class Hint:
    nats: Floats  # [N], from 0 to MOST_NATS: the evidence that each step is the one meant
    when: When


class Talk:
    def __init__(self, step_texts: Sequence[str]) -> None:
        self._reader = StepReader(step_texts)

    def hint(self, text: str) -> Hint | None:
        """The strongest hint in the text. None for chatter and denials."""
        hints = (hint for _, hint in self.hints(Line(0, 0, text)))
        return max(hints, key=lambda hint: hint.nats.max(), default=None)

    def hints(self, line: Line) -> list[tuple[Line, Hint]]:
        """Each clause that is about a step, with a share of the line's time by its length."""
        parts = clauses(line.text)
        letters = np.cumsum([0, *(len(part) + 1 for part in parts)])
        times = np.interp(letters, [0, letters[-1]], [line.start, line.end]).tolist()
        found = ((Line(times[index], times[index + 1], part), self._read(part)) for index, part in enumerate(parts))
        return [(part, hint) for part, hint in found if hint]

    def _read(self, clause: str) -> Hint | None:
        if (stance := stance_of(clause)) is None:
            return None
        *steps, no_step = softmax(self._reader.log_likelihoods(stance.action))
        if no_step >= 0.5:
            return None
        # A likelihood ratio against words that mean nothing, so steps that fit equally share it.
        nats = np.log1p(np.expm1(MOST_NATS) * np.array(steps))
        return Hint(stance.weight * (1 - no_step) * nats, stance.when)
