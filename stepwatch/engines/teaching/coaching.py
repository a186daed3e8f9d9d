"""Tells the teacher how well each step is recognised, and what would help."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv

from stepwatch.engines.appearance.twins import ALIKE
from stepwatch.engines.debrief.suspicions import calibrated
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import Trust
from stepwatch.engines.teaching.holdout import Assessment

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


def coach(assessment: Assessment, graph: StepGraph, *, found: bool) -> Coaching:
    """`found` is whether some of the step times were found, and not given."""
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
    return Coaching(grades, false_alarms, [*_about_found_times(graph, found), *_advice(assessment, graph, grades)])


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


def _about_found_times(graph: StepGraph, found: bool) -> Iterator[str]:
    if found:
        yield "These grades rest on the step times that were found, and cannot show that those are wrong. Check them."
        if any(step.optional or step.one_of for step in graph.procedure.steps):
            yield "Check above all which optional steps and alternatives were shown: that is a guess."


def _advice(assessment: Assessment, graph: StepGraph, grades: list[StepGrade]) -> Iterator[str]:
    model = assessment.model
    if model.habits.demonstrations < ENOUGH_DEMONSTRATIONS:
        yield f"It does far better from {ENOUGH_DEMONSTRATIONS} demonstrations, by different people or on other days."
    elif doubtful := [grade.step for grade in grades if grade.grade != "reliable"]:
        yield f"Another demonstration would help most with: {', '.join(doubtful)}."
    for step in graph.unfollowed:
        if step.visible:
            yield f"No demonstration shows '{step.id}', so it is not followed. Add one that does, with its step times."
    pairs = {tuple(sorted((k, graph.index[g.looks_like]))) for k, g in enumerate(grades) if g.looks_like}
    for one, other in sorted(pairs):
        neighbours = graph.between[one, other] == graph.between[other, one] == 0
        troubled = {grades[one].grade, grades[other].grade} & {"weak", "unrecognised"}
        if neighbours and (troubled or model.scorer.likeness[one, other] > VERY_ALIKE):
            yield f"'{graph.ids[one]}' and '{graph.ids[other]}' look alike. Merge them, unless each must be checked."
    for grade in grades:
        if grade.grade == "unrecognised":
            yield f"'{grade.step}' will never be called skipped. Show it more plainly, or give it `confirm: person`."
        if grade.seconds < FEW_FRAMES * model.interval:
            yield f"'{grade.step}' lasts fewer than {FEW_FRAMES} frames. Raise --fps, or merge it with a neighbour."
    for trial in assessment.trials:
        if trial.at_fault and len(assessment.trials) <= ENOUGH_DEMONSTRATIONS:
            steps = ", ".join(sorted(trial.at_fault))
            yield f"As timed, demonstration {trial.demonstration + 1} breaks the procedure at: {steps}."
