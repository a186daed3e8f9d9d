"""A version's coaching beside that of an earlier version."""

from __future__ import annotations

from dataclasses import dataclass

from stepwatch.storage.versions import Version


@dataclass(frozen=True)
class Grade:
    shown: int  # demonstrations that hold the step
    seconds: float
    recognised: float | None
    grade: str
    looks_like: str | None  # that step's text


@dataclass(frozen=True)
class StepReliability:
    step: str
    text: str
    watched: bool  # whether a camera is meant to see it
    now: Grade | None  # None where it is not followed
    before: Grade | None


@dataclass(frozen=True)
class Reliability:
    version: int
    demonstrations: int
    compared_with: int | None
    demonstrations_before: int | None
    steps: list[StepReliability]
    false_alarms: str
    advice: list[str]
    tighter_area: list[float] | None


def reliability(version: Version, earlier: Version | None) -> Reliability:
    now, before = _grades(version), _grades(earlier) if earlier else {}
    return Reliability(
        version=version.number,
        demonstrations=len(version.taught_from),
        compared_with=earlier.number if earlier else None,
        demonstrations_before=len(earlier.taught_from) if earlier else None,
        steps=[
            StepReliability(step.id, step.text, step.visible, now.get(step.id), before.get(step.id))
            for step in version.procedure.steps
        ],
        false_alarms=version.coaching["false_alarms"],
        advice=version.coaching["advice"],
        tighter_area=version.coaching.get("tighter_area"),
    )


def _grades(version: Version) -> dict[str, Grade]:
    texts = {step.id: step.text for step in version.procedure.steps}
    return {
        each["step"]: Grade(
            each["shown"], each["seconds"], each["recognised"], each["grade"], texts.get(each["looks_like"])
        )
        for each in version.coaching["steps"]
    }
