"""What a worker's words say about the steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from stepwatch.engines.arrays import Floats
from stepwatch.engines.language import StepReader
from stepwatch.engines.speech.actions import SaidAction, StepAction
from stepwatch.engines.speech.stance import When, clauses, stance_of
from stepwatch.protocols.line import Line

MOST_NATS = 4.0  # words are misheard, and people misspeak
LEAST_SHARE = 0.1  # of the reading, that must fall on steps whose action is the one spoken of


@dataclass(frozen=True, eq=False)
class Hint:
    nats: Floats  # [N], from 0 to MOST_NATS: the evidence that each step is the one meant
    when: When


class Talk:
    def __init__(self, step_texts: Sequence[str]) -> None:
        self._reader = StepReader(step_texts)
        self._actions = [StepAction(text) for text in step_texts]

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
        said = SaidAction(stance.action, announced=stance.announced)
        shares = np.array(steps) * [said.agrees_with(action) for action in self._actions]
        if shares.sum() < LEAST_SHARE:
            return None
        # A likelihood ratio against words that mean nothing, so steps that fit equally share it.
        nats = np.log1p(np.expm1(MOST_NATS) * shares)
        return Hint(stance.weight * (1 - no_step) * nats, stance.when)
