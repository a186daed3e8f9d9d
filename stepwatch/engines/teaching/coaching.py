"""Tells the teacher how well each step is recognised, and what would help."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv

from stepwatch.engines.appearance.twins import ALIKE
from stepwatch.engines.debrief.suspicions import calibrated
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import Trust
from stepwatch.engines.teaching.holdout import Assessment
from stepwatch.engines.teaching.outnumbered import outnumbered
from stepwatch.engines.teaching.wording import Wording

RELIABLE = 0.6
CONFUSED = 0.15  # share of a step's time
VERY_ALIKE = 0.7
FEW_FRAMES = 4
ENOUGH_DEMONSTRATIONS = 3


@dataclass(frozen=True)
class StepGrade:
    step: str
    shown: int  # demonstrations that hold it
    seconds: float
    recognised: float | None  # by its look alone, in demonstrations left out of the teaching
    grade: str  # reliable, weak, unrecognised or untested
    looks_like: str | None


@dataclass(frozen=True)
class Coaching:
    steps: list[StepGrade]
    false_alarms: str  # what the demonstrations prove about the budget
    advice: list[str]
    tighter_area: list[float] | None = None  # around the motion, where that fills little of the present one


def coach(assessment: Assessment, graph: StepGraph, names: Sequence[str], wording: Wording, *, found: bool) -> Coaching:
    """`names` are the demonstrations'. `found` is whether some of the step times were found, and not given."""
    model, grades = assessment.model, []
    for k, step_id in enumerate(graph.ids):
        row = assessment.confusion[k, :-1]
        tested = bool(np.isfinite(row[k]))
        rivals = np.where(np.arange(len(graph)) == k, 0, row if tested else model.scorer.likeness[k])
        alike = rivals.max() > (CONFUSED if tested else ALIKE)
        grade = "unrecognised" if not model.trust.verifiable[k] else "reliable" if row[k] >= RELIABLE else "weak"
        grades.append(
            StepGrade(
                step=step_id,
                shown=int(model.habits.shown[k]),
                seconds=round(float(model.habits.seconds[k]), 1),
                recognised=round(float(row[k]), 2) if tested else None,
                grade=grade if tested or grade == "unrecognised" else "untested",
                looks_like=graph.ids[int(rivals.argmax())] if alike else None,
            )
        )
    runs, false = assessment.correct_runs, assessment.false_findings
    false_alarms = false_alarm_sentence(model.trust, runs, false, tried=bool(assessment.trials))
    advice = [*(_about_found_times(graph, wording) if found else ()), *_advice(assessment, graph, grades, wording)]
    for trial in assessment.trials:
        if trial.at_fault and len(assessment.trials) <= ENOUGH_DEMONSTRATIONS:
            steps = wording.listed(sorted(trial.at_fault))
            advice.append(f"As timed, {names[trial.demonstration]} breaks the procedure at: {steps}.")
    return Coaching(grades, false_alarms, advice)


def false_alarm_sentence(trust: Trust, runs: int, false: int, *, tried: bool) -> str:
    """`runs` correct demonstrations brought `false` findings."""
    rule = f"For {trust.budget:g} false findings a correct run, a finding needs confidence {trust.threshold:.2f}."
    if trust.threshold > calibrated(1.0):
        rule += " No finding ever reaches that, so mistakes will only be listed as unsure."
    if not runs:
        why = "No demonstration is a correct run" if tried else "There is only one demonstration"
        return f"{rule} {why}, so this rests on defaults, and nothing about false alarms has been measured."
    bound = gammaincinv(false + 1, 0.95) / runs
    return (
        f"{rule} Left out of the teaching, {runs} correct demonstration{'s' * (runs != 1)} brought {false}. "
        f"That proves only a rate below {bound:.1f} a run (95% bound), and only for work as alike as they are."
    )


def _about_found_times(graph: StepGraph, wording: Wording) -> Iterator[str]:
    yield f"These grades rest on {wording.found_times}, and cannot show that those are wrong. Check them."
    if any(step.optional or step.one_of for step in graph.procedure.steps):
        yield "Check above all which optional steps and alternatives were shown: that is a guess."


def _advice(assessment: Assessment, graph: StepGraph, grades: list[StepGrade], wording: Wording) -> Iterator[str]:
    model, names = assessment.model, [wording.step(id) for id in graph.ids]
    if model.habits.demonstrations < ENOUGH_DEMONSTRATIONS:
        yield f"It does far better from {ENOUGH_DEMONSTRATIONS} demonstrations, by different people or on other days."
    elif doubtful := [grade.step for grade in grades if grade.grade != "reliable"]:
        yield f"Another demonstration would help most with: {wording.listed(doubtful)}."
    for step in graph.unfollowed:
        if step.visible:
            yield f"No demonstration shows {wording.step(step.id)}, so it is not followed. {wording.if_unshown}"
    pairs = {tuple(sorted((k, graph.index[g.looks_like]))) for k, g in enumerate(grades) if g.looks_like}
    for one, other in sorted(pairs):
        neighbours = graph.between[one, other] == graph.between[other, one] == 0
        troubled = {grades[one].grade, grades[other].grade} & {"weak", "unrecognised"}
        if neighbours and (troubled or model.scorer.likeness[one, other] > VERY_ALIKE):
            yield f"{names[one]} and {names[other]} look alike. Merge them, unless each must be checked."
    for name, grade, rare in zip(names, grades, outnumbered(model.habits, graph), strict=True):
        if rare:
            yield (
                f"{name} has a time in only {grade.shown} of the {model.habits.demonstrations} demonstrations, so it "
                "will never be called skipped. Where it is done in the others, give it a time, or leave them out."
            )
        elif grade.grade == "unrecognised":
            yield f"{name} will never be called skipped. {wording.if_unrecognised}"
        if grade.seconds < FEW_FRAMES * model.interval:
            yield f"{name} lasts fewer than {FEW_FRAMES} frames. {wording.if_brief}"
