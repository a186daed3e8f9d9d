"""From the planner's acts to the footage that shows each."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import PurePath
from random import Random

import numpy as np

from stepwatch.engines.rehearsal import cuts as cut
from stepwatch.engines.rehearsal.cuts import Cuts
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.tools.simulation.plans import Act, Edit, Plan, Planner
from stepwatch.tools.simulation.video.takes import Take

FRAMES_FOLDER = "frames"
PLANS_TRIED = 20
WORDINGS = {
    "none": "{text}",
    "early": "Ahead of its turn: {text}",
    "repeated": "Once more: {text}",
    "redo": "Now properly: {text}",
    "botched": "Broken off after {seconds:.1f} s: {text}",
    "replaced": "Something else, in place of: {text}",
    "foreign": "Something that is no step of the procedure, at the same place of work",
}


@dataclass(frozen=True)
class Shot:
    name: str  # a clip of this name takes the place of its work
    act: Act
    wording: str
    work: Cuts
    pause: Cuts  # before it
    stand_in: bool  # its work is another step's, and must be made unrecognisable

    @property
    def changed(self) -> bool:
        return self.act.change != "none"

    @property
    def frame_names(self) -> tuple[str, str]:
        """The pictures on which a new clip should begin and end."""
        return f"{FRAMES_FOLDER}/{self.name}.first.jpg", f"{FRAMES_FOLDER}/{self.name}.last.jpg"


@dataclass(frozen=True)
class Script:
    name: str  # of the run's file
    take: Take
    plan: Plan
    shots: list[Shot]  # one for each act
    tail: Cuts


class Editor:
    """Plans runs that one demonstration can show: with its optional steps, its alternatives and its repetitions."""

    def __init__(self, take: Take, procedure: Procedure) -> None:
        self._take, self._steps = take, procedure.by_id
        blocks, self._tail = cut.blocks_of(take.cuts)
        self._foreign = [block for block in blocks if block[-1].step is None]
        self._footage = {step: cut.footage_of(take.cuts, step) for step in cut.steps_of(take.cuts)}
        shown = cut.procedure_without(procedure, self._steps.keys() - self._footage.keys())
        shown = replace(shown, steps=tuple(replace(step, repeat=(1, 1)) for step in shown.steps))
        seconds = {step: sum(p.seconds for p in pieces if not p.idle) for step, pieces in self._footage.items()}
        self._planner = Planner(shown, seconds=seconds, can=self._can)

    def script(self, name: str, random: Random, correct: bool) -> Script:
        plans = (self._planner.plan(random, 0 if correct else None) for _ in range(PLANS_TRIED))
        plan = next(filter(self._shows, map(_filmable, plans)), None) or self._planner.plan(random, 0)
        draws = np.random.default_rng(random.getrandbits(64))
        stem = PurePath(name).stem
        shots = [self._shot(f"{stem}-{place + 1:02}", plan, place, draws) for place in range(len(plan.acts))]
        return Script(name, self._take, plan, shots, self._tail)

    def _can(self, step: Step, edit: Edit) -> bool:
        once = self._steps[step.id].repeat[1] == 1
        if edit == "botched":
            return once and bool(step.min_seconds)
        if edit == "skipped":
            return not step.one_of  # its mistake is named after an alternative that this footage may lack
        return once or edit in ("early", "foreign")

    def _shows(self, plan: Plan) -> bool:
        """What is done before the first step or after the last is no mistake on video."""
        acts = [act for act in plan.acts if act.step is None or self._steps[act.step].visible]
        return bool(acts) and "foreign" not in (acts[0].change, acts[-1].change)

    def _shot(self, prefix: str, plan: Plan, place: int, random: np.random.Generator) -> Shot:
        act = plan.acts[place]
        step, other_work = self._steps.get(act.step or ""), act.change in ("foreign", "replaced")
        if step is None or other_work:
            others = [pieces for one, pieces in self._footage.items() if self._steps[one].visible and one != act.step]
            choices = self._foreign or others or list(self._footage.values())
            pieces = cut.as_foreign(choices[random.integers(len(choices))])
        elif act.change == "botched":
            pieces = cut.shortened(self._footage[step.id], step.min_seconds or 0, random)
        elif any(earlier.step == step.id for earlier in plan.acts[:place]):
            pieces = cut.again(self._footage[step.id], step, random)
        else:
            pieces = self._footage[step.id]
        work, pause = [piece for piece in pieces if not piece.idle], [piece for piece in pieces if piece.idle]
        wording = WORDINGS[act.change].format(text=step and step.text, seconds=sum(piece.seconds for piece in work))
        name = f"{prefix}-{'step' if act.change == 'none' else act.change}"
        return Shot(name, act, wording, work, pause, other_work and not self._foreign)


def _filmable(plan: Plan) -> Plan:
    """No demonstration shows a thing being mended or undone, so the only repair that is left is doing a step anew."""
    acts = tuple(act for act in plan.acts if act.change not in ("fix", "undo"))
    redone = {act.error for act in acts if act.change == "redo"}
    errors = (
        replace(error, repair=None if n not in redone else "redo" if error.repair == "undo_and_redo" else error.repair)
        for n, error in enumerate(plan.errors)
    )
    return Plan(acts, tuple(errors))
