"""A suite of text traces: plan, write, judge, time and retell each run."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from stepwatch.engines.vlm.interface import Vlm
from stepwatch.pipelines.sources.source import LONGEST_RUN
from stepwatch.pipelines.sources.traces import MOST_LINES
from stepwatch.protocols.procedure import Procedure
from stepwatch.tools.simulation import priors
from stepwatch.tools.simulation.acts import Act, Plan
from stepwatch.tools.simulation.phrases import FORBIDDING
from stepwatch.tools.simulation.plans import Planner, is_correct_run
from stepwatch.tools.simulation.suite import SimulationError, Span, Suite, run_name, writing_suite
from stepwatch.tools.simulation.text.freeform import invent_run
from stepwatch.tools.simulation.text.judge import carry_forward
from stepwatch.tools.simulation.text.modelled import ModelWriter
from stepwatch.tools.simulation.text.script import Rewrite
from stepwatch.tools.simulation.text.timeline import spans_of, waits_as_planned
from stepwatch.tools.simulation.text.voices import VOICES, retell
from stepwatch.tools.simulation.text.writer import RuleWriter

if TYPE_CHECKING:
    import numpy as np

DRAWS = 40  # of one run, until its times bear its plan out


class Run(NamedTuple):
    plan: Plan
    rewrites: list[Rewrite | None]
    spans: list[Span]
    lines: list[str]  # one for each act


class Simulator:
    def __init__(
        self,
        procedure: Procedure,
        *,
        vlm: Vlm | None = None,
        frames: Mapping[str, np.ndarray] | None = None,
        freeform: bool = False,
    ) -> None:
        self.counts: Counter[str] = Counter()
        self._procedure, self._vlm, self._freeform = procedure, vlm, freeform
        self._rules = RuleWriter(procedure)
        self._planner = Planner(procedure, can=self._rules.can)
        self._model = ModelWriter(procedure, self._rules, vlm, frames or {}, self.counts) if vlm else None

    def run(self, random: Random, *, correct: bool = False) -> Run | None:
        """None where free-form generation gave no mistake that stands."""
        if self._freeform and self._vlm and self._model and not correct:
            plan, rewrites = invent_run(self._procedure, self._vlm, self._model, self.counts, random)
            run = self._told(plan, rewrites, random)
            return run if plan.errors and not self._fault(run) else None
        for _ in range(DRAWS):
            plan = self._planner.plan(random, 0 if correct else None)
            run = self._told(plan, [self._rules.choose(error, random) for error in plan.errors], random)
            if not (fault := self._fault(run)):
                return self._reworded(run, random)
        raise SimulationError(f"cannot simulate {self._procedure.name!r}: {fault}")

    def _reworded(self, run: Run, random: Random) -> Run:
        if not self._model:
            return run
        pairs = zip(run.plan.errors, run.rewrites, strict=True)
        reworded = self._told(
            run.plan, [rewrite and self._model.rewrite(error, rewrite) for error, rewrite in pairs], random
        )
        return run if self._fault(reworded) else reworded

    def _told(self, plan: Plan, rewrites: list[Rewrite | None], random: Random) -> Run:
        # Keeping a prohibition is no action, and in another language the rules have no words for undoing.
        kept = [act for act in plan.acts if not (act.step and self._is_wordless(act))]
        plan = replace(plan, acts=tuple(kept) or plan.acts)
        commands = carry_forward(plan.acts, self._rules.commands(plan, rewrites, random), rewrites)
        narrator = random.choice(VOICES)
        lines = [
            retell(command, narrator, random, synonyms=act.change not in ("replaced", "foreign", "fix", "undo"))
            for act, command in zip(plan.acts, commands, strict=True)
        ]
        return Run(plan, rewrites, spans_of(self._procedure, plan, commands, rewrites, random), lines)

    def _is_wordless(self, act: Act) -> bool:
        step = self._rules.steps[act.step or ""]
        return bool(FORBIDDING.match(step.text) and not step.step.wait) or (act.change == "undo" and not step.undo)

    def _fault(self, run: Run) -> str | None:
        if run.spans[-1][1] > LONGEST_RUN:
            return f"a run of it takes over {LONGEST_RUN / 3600:g} hours, the most that stepwatch follows"
        if len(run.lines) > MOST_LINES:
            return f"a run of it takes over {MOST_LINES:,} lines, the most that a trace holds"
        waits = waits_as_planned(self._procedure, run.plan, run.spans)
        unmet = next((wait for wait, met in waits.items() if not met), None)
        return unmet and f"the steps that are due during the wait {unmet!r} outlast it; give them max_seconds"


def write_text_suite(
    procedure: Procedure,
    *,
    count: int,
    seed: int,
    out: Path,
    correct_share: float = priors.CORRECT_SHARE,
    vlm: Vlm | None = None,
    frames: Mapping[str, np.ndarray] | None = None,
    freeform: bool = False,
    on_progress: Callable[[str, float], None] | None = None,
) -> Suite:
    """Run N is the same whatever `count` is."""
    about = {"seed": seed, "writer": vlm.identity if vlm else "rules", "freeform": freeform}
    with writing_suite(out, procedure, about) as suite:
        simulator = Simulator(procedure, vlm=vlm, frames=frames, freeform=freeform)
        for number in range(1, count + 1):
            if run := simulator.run(Random(f"{seed} {number}"), correct=is_correct_run(number, correct_share)):
                _add(suite, run_name(number, ".jsonl"), run)
            if on_progress:
                on_progress("Simulating", number / count)
        suite.about |= {"dropped": count - len(suite.runs), "model": dict(sorted((+simulator.counts).items()))}
        if not suite.runs:
            raise SimulationError(
                "the model invented no mistake that stands; try another model, or leave out --freeform"
            )
    return suite


def _add(suite: Suite, name: str, run: Run) -> None:
    lines = [
        {"start": start, "end": end, "text": text} for (start, end), text in zip(run.spans, run.lines, strict=True)
    ]
    trace = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    (suite.folder / name).write_bytes(trace.encode())
    details = run.plan.to_dict()
    for act, line in zip(details["acts"], lines, strict=True):
        act |= line
    for error, rewrite in zip(details["errors"], run.rewrites, strict=True):
        error |= {"role": rewrite.role, "by": rewrite.by} if rewrite else {}
    suite.add_run(name, run.plan, run.spans, details)
