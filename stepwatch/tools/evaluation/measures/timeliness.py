"""Whether skips were warned of while the run went on, and how late."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from stepwatch.tools.evaluation.measures.averages import Figures, mean
from stepwatch.tools.evaluation.measures.detection import SKIPS, steps_with
from stepwatch.tools.evaluation.outcome import Outcome


def timeliness_figures(outcomes: Sequence[Outcome]) -> Figures:
    warned, delays = [], []
    for outcome in outcomes:
        for step in steps_with(outcome.truth.mistakes, SKIPS):
            shown = _shows_at(outcome, step)
            raised = _warned_at(outcome, step, shown)
            warned.append(raised is not None)
            if raised is not None and shown < math.inf:
                delays.append(raised - shown)
    correct = [outcome for outcome in outcomes if outcome.truth.correct]
    return {
        "warned": mean(warned),
        "delay_median": float(np.median(delays)) if delays else None,
        "delay_p90": float(np.quantile(delays, 0.9)) if delays else None,
        "false_warnings": mean(sum(change.state == "raised" for change in outcome.changes) for outcome in correct),
    }


def _shows_at(outcome: Outcome, skipped: str) -> float:
    """The start of the first labelled step that needs the skipped one, or infinity."""
    needs = outcome.task.procedure.prerequisites
    return min((s.start for s in outcome.truth.segments if s.step and skipped in needs[s.step]), default=math.inf)


def _warned_at(outcome: Outcome, skipped: str, shown: float) -> float | None:
    """When the first warning came that was not taken back before the skip showed."""
    raised = None
    for t, state, finding in outcome.changes:
        if finding.step == skipped and finding.kind in SKIPS:
            if raised is not None and t >= shown:
                break
            raised = t if state == "raised" else None
    return raised
