"""The questions that are worth putting to one VLM about one procedure."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.cues import Cue
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import Model
from stepwatch.engines.shots import Window
from stepwatch.engines.vlm.checks import CheckTrial, ask_check, chance_of_no, only_doubting
from stepwatch.engines.vlm.groundings import GroundingTrial, Moment, evidence_of, ground
from stepwatch.engines.vlm.interface import Vlm
from stepwatch.protocols.advice import Answer
from stepwatch.protocols.line import Line

SAID_BEFORE = 5.0  # seconds before a visit in which words may be about it
PLAINLY_DONE = 0.1  # a chance of no that needs no second picture


class Questions:
    """A trial counts only for the VLM and the words that it was made with. An audit can only lower its worth."""

    def __init__(self, vlm: str, model: Model, graph: StepGraph) -> None:
        advice = model.advice if model.advice and model.advice.vlm == vlm else None
        self.failed_audit = bool(advice and advice.audits.get(vlm) == 0)
        self.checks: dict[str, str] = {}  # by step
        self.trials: dict[str, CheckTrial] = {}  # of the checks that may make a finding
        self.turned_off: list[str] = []
        for k, step in enumerate(graph.steps):
            trial = CheckTrial(**advice.checks[step.id]) if advice and step.id in advice.checks else None
            drawn = advice and step.id in advice.drawn and not step.check and step.text == model.taught_texts[step.id]
            if trial and (drawn or trial.question == step.check):
                if trial.usable and model.trust.verifiable[k]:
                    self.checks[step.id] = trial.question
                    self.trials[step.id] = only_doubting(trial) if self.failed_audit else trial
                elif step.check:
                    self.turned_off.append(step.id)
            elif step.check:
                self.checks[step.id] = step.check
        self._texts = [step.text for step in graph.steps]
        self.grounding_trial = None
        if advice and advice.grounding and advice.grounded == self._texts:
            self.grounding_trial = replace(GroundingTrial(**advice.grounding), weight=advice.weight)
        self.grounding = self.grounding_trial if self.grounding_trial and self.grounding_trial.weight > 0 else None

    def check(
        self, vlm: Vlm, step: str, visit: Window, pictures: Iterable[tuple[float, np.ndarray]]
    ) -> Iterator[Answer]:
        for t, picture in pictures:
            log_odds = float(ask_check(vlm, picture, self.checks[step]))
            yield Answer(t, "check", vlm.identity, self.checks[step], *visit, [log_odds])
            if chance_of_no(self.trials.get(step), [log_odds]) < PLAINLY_DONE:
                return

    def ground(self, vlm: Vlm, visit: Window, t: float, picture: np.ndarray, said: list[str], hints: Floats) -> Answer:
        assert self.grounding
        chances = ground(self.grounding.name, vlm, self._texts, Moment(picture, said, hints))
        nats = evidence_of(self.grounding, chances, hints)
        return Answer(t, "grounding", vlm.identity, self.grounding.name, *visit, nats.tolist())


def said_around(lines: Iterable[Line], start: float, end: float) -> list[str]:
    return [line.text for line in lines if line.end > start - SAID_BEFORE and line.start < end]


def cue_of(answer: Answer) -> Cue:
    return Cue(answer.start, max(answer.end, answer.start + 0.1), np.array(answer.numbers))
