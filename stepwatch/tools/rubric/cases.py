"""A suite's faulty runs as raters see them: line by line, with each mistake marked but its kind withheld."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import NamedTuple

from stepwatch.pipelines.sources.traces import is_trace, read_trace
from stepwatch.protocols.display import clock
from stepwatch.tools.evaluation.suites.reader import read_suite
from stepwatch.tools.evaluation.suites.task import Task
from stepwatch.tools.rubric.measures import MEASURES, Measure, RubricError
from stepwatch.tools.simulation.suite import PLAN_SUFFIX

MENDING = "fix", "undo", "redo"


class Shown(NamedTuple):
    text: str
    mistake: int | None = None  # numbered from 1
    mends: bool = False


@dataclass(frozen=True)
class Case:
    name: str  # the task's folder and the run's file
    steps: tuple[str, ...]
    lines: tuple[Shown, ...]
    kinds: tuple[str, ...]  # of each mistake, by the suite's labels
    video: bool

    @cached_property
    def _digest(self) -> str:
        """So that ratings are not set against another simulation of the same name."""
        return hashlib.sha256(json.dumps([self.name, self.lines]).encode()).hexdigest()[:8]

    def item(self, mistake: int | None) -> str:
        """The name of one mistake, or of the whole run."""
        return f"r{self._digest}/{mistake or 'run'}"

    def measures(self, mistake: int | None) -> list[Measure]:
        of = "mistake" if mistake else "run"
        return [measure for measure in MEASURES if measure.of == of and (self.video or not measure.video)]

    @property
    def mistakes(self) -> range:
        return range(1, len(self.kinds) + 1)


def read_cases(suite: Path, count: int | None = None, seed: int = 0) -> list[Case]:
    """All the runs with a mistake, or `count` of them by lot."""
    runs = [(task, name) for task in read_suite(suite) for name, truth in task.runs.items() if truth.mistakes]
    if not runs:
        raise RubricError(f"{suite}: none of its runs has a labelled mistake, so there is nothing to rate")
    places = sorted(Random(seed).sample(range(len(runs)), min(count or len(runs), len(runs))))
    return [_case(*runs[place]) for place in places]


def _case(task: Task, name: str) -> Case:
    path, segments, steps = task.folder / name, task.runs[name].segments, task.procedure.by_id
    told = {line.start: line.text for line in read_trace(str(path))} if is_trace(str(path)) else {}
    lines = [
        Shown(told.get(done.start) or f"{clock(done.start)} {steps[done.step].text if done.step else 'Something else'}")
        for done in segments
    ]
    needs = task.procedure.prerequisites

    def due(step: str) -> int:
        return next((n for n, done in enumerate(segments) if done.step and step in needs[done.step]), len(segments))

    kinds, absent = [], []
    mistakes = sorted(_mistakes(task, name), key=lambda mistake: mistake[2][0] if mistake[2] else due(mistake[1]) - 0.5)
    for number, (kind, step, places, mending) in enumerate(mistakes, 1):
        kinds.append(kind)
        for place in places + mending:
            lines[place] = Shown(lines[place].text, number, place in mending)
        if not places:
            absent.append(
                (due(step), Shown(f"(Nothing here for: {steps[step].text if step in steps else step})", number))
            )
    for place, line in reversed(absent):
        lines.insert(place, line)
    texts = tuple(step.text for step in task.procedure.steps)
    return Case(f"{task.folder.name}/{name}", texts, tuple(lines), tuple(kinds), not told and path.suffix != ".npz")


def _mistakes(task: Task, name: str) -> Iterator[tuple[str, str, list[int], list[int]]]:
    """Each one's kind and step, the segments that show it, and those that put it right. Only a plan knows the last."""
    truth, path = task.runs[name], (task.folder / name).with_suffix(PLAN_SUFFIX)
    done = [segment.step for segment in truth.segments]
    if not path.is_file():
        for step, kind in sorted(truth.mistakes):
            yield kind, step, [n for n, other in enumerate(done) if step in (other, f"@{n}")], []
        return
    try:
        plan = json.loads(path.read_bytes())
        acts = list(zip(range(len(done)), plan["acts"], strict=True))
        for number, error in enumerate(plan["errors"]):
            own = [(place, act["change"] in MENDING) for place, act in acts if act["error"] == number]
            yield error["label"], error["step"], [n for n, mends in own if not mends], [n for n, mends in own if mends]
    except (ValueError, KeyError, TypeError) as error:
        raise RubricError(f"{path}: it is not the plan of {name}; simulate again, or remove it") from error
