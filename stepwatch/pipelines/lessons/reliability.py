"""A version's coaching for a reader with no command line, beside that of an earlier version."""

from __future__ import annotations

import re
from dataclasses import dataclass

from stepwatch.protocols.procedure import Procedure
from stepwatch.storage.versions import Version

AREA = re.compile(r" Try --area ([\d.,]+)$")
QUOTED = re.compile(r"'(\S+?)'(?!\w)")
WITHOUT_OPTIONS = {
    "Raise --fps, or merge it": "Do it more slowly, or merge it",
    "or give it `confirm: person`": "or merge it with a neighbour",
    "the step times that were found": "step times that were only proposed",
}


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
    now, before, advice = _grades(version), _grades(earlier) if earlier else {}, version.coaching["advice"]
    area = next(filter(None, map(AREA.search, advice)), None)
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
        advice=[_plainly(sentence, version.procedure) for sentence in advice],
        tighter_area=[float(share) for share in area[1].split(",")] if area else None,
    )


def _grades(version: Version) -> dict[str, Grade]:
    texts = {step.id: step.text for step in version.procedure.steps}
    return {
        each["step"]: Grade(
            each["shown"], each["seconds"], each["recognised"], each["grade"], texts.get(each["looks_like"])
        )
        for each in version.coaching["steps"]
    }


def _plainly(sentence: str, procedure: Procedure) -> str:
    """With steps by their text, and with what a page can do in place of options."""
    texts = {step.id: f"“{step.text}”" for step in procedure.steps}
    for option, instead in WITHOUT_OPTIONS.items():
        sentence = sentence.replace(option, instead)
    lead, _, listed = (sentence := AREA.sub(" A tighter work area may help.", sentence)).partition(": ")
    if all(id in texts for id in listed[:-1].split(", ")):
        return f"{lead}: {', '.join(texts[id] for id in listed[:-1].split(', '))}."
    return QUOTED.sub(lambda found: texts.get(found[1], found[0]), sentence)
