"""The writer that needs no model: each act of a plan as a command."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from random import Random

from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.tools.simulation.acts import Act, Edit, Error, Plan
from stepwatch.tools.simulation.text.judge import RuleJudge
from stepwatch.tools.simulation.text.rewrites import StepRewrites, trade_of, uncapitalised
from stepwatch.tools.simulation.text.script import Rewrite

WORDED: tuple[Edit, ...] = "botched", "replaced", "foreign"
MISHAP_WEIGHT = 0.5  # ours: against 1 for each role that the step's own words offer
REPEATING = "{step}", "{step} again", "{step} a second time", "{step} once more"
REDOING = "{step}", "{step} after all", "Go back and {step}", "Start over and {step}"


class RuleWriter:
    def __init__(self, procedure: Procedure) -> None:
        self.judge = RuleJudge(procedure)
        self.options = cache(self._options)
        trade, texts = trade_of(procedure), [step.text for step in procedure.steps]
        whole = " ".join(texts)
        self.steps = {
            step.id: StepRewrites(step, trade, " ".join(texts[:n]), whole) for n, step in enumerate(procedure.steps)
        }

    def can(self, step: Step, edit: Edit) -> bool:
        """Whether the error can be worded, and the run could go on after it."""
        rewrites = self.steps[step.id]
        if edit not in ("botched", "foreign") and self.judge.has_twin(step):
            return False
        if edit == "repeated":
            return step.repeat[1] > 1 or not rewrites.family.once
        if edit in ("skipped", "replaced", "early") and rewrites.family.clears and self.judge.is_needed(step):
            return False
        return edit not in WORDED or bool(self.options(step.id, edit))

    def choose(self, error: Error, random: Random) -> Rewrite | None:
        """First the role that goes wrong, then how. None for an error that changes no words."""
        if error.edit not in WORDED:
            return None
        options = self.options(error.step, error.edit)
        roles = list(dict.fromkeys(option.role for option in options))
        (role,) = random.choices(roles, [MISHAP_WEIGHT if role == "mishap" else 1 for role in roles])
        return random.choice([option for option in options if option.role == role])

    def commands(self, plan: Plan, rewrites: Sequence[Rewrite | None], random: Random) -> list[str]:
        """`rewrites` has one entry for each of the plan's errors."""
        return [
            self.steps[act.step or ""].text
            if act.error is None
            else self._command(act, plan.errors[act.error], rewrites[act.error], random)
            for act in plan.acts
        ]

    def _command(self, act: Act, error: Error, rewrite: Rewrite | None, random: Random) -> str:
        step = self.steps[act.step or error.step]
        if rewrite and act.change in WORDED:
            return rewrite.text
        if act.change == "early" or not step.phrase.verb:
            return step.text
        if act.change == "repeated":
            return step.filled(random.choice(REPEATING if step.step.repeat[1] == 1 else REPEATING[:2]))
        if rewrite and act.change == "undo":
            return rewrite.undo
        if rewrite and act.change == "fix" and rewrite.fix:
            return rewrite.fix
        if rewrite and (act.change == "fix" or (rewrite.lasting and error.repair == "redo")):
            return f"{rewrite.undo}, then {uncapitalised(step.text)}"
        return step.filled(random.choice(REDOING if rewrite else REDOING[:3:2]))

    def _options(self, step_id: str, edit: Edit) -> list[Rewrite]:
        rewrites = self.steps[step_id]
        offered = {"botched": rewrites.botched, "replaced": rewrites.replaced, "foreign": rewrites.foreign}[edit]()
        return [rewrite for rewrite in offered if not self.judge.objection(rewrites.step, edit, rewrite)]
