"""The planner and the correction simulator: which mistakes a run has, where, and whether they are put right."""

from __future__ import annotations

from collections.abc import Mapping
from random import Random

from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.tools.simulation import priors
from stepwatch.tools.simulation.acts import KIND_OF, Act, Edit, Error, Plan
from stepwatch.tools.simulation.course import Can, Course
from stepwatch.tools.simulation.orders import phases_of, step_loads
from stepwatch.tools.simulation.priors import Repair

__all__ = ["Act", "Edit", "Error", "Plan", "Planner", "is_correct_run", "plan_run"]

ORDERS_TRIED = 20
SHARES: dict[Edit, float] = {"repeated": priors.REPEAT_SHARE, "foreign": 1 - priors.REPEAT_SHARE}


def anything(step: Step, edit: Edit) -> bool:
    return True


class Planner:
    """`seconds` gives steps' usual lengths, where known. `can` says which edits the medium is able to show."""

    def __init__(
        self,
        procedure: Procedure,
        *,
        seconds: Mapping[str, float] | None = None,
        can: Can = anything,
        corrections: bool = True,
    ) -> None:
        self._procedure, self._can, self._corrections = procedure, can, corrections
        self._loads = step_loads(procedure, seconds or {})

    def plan(self, random: Random, mistakes: int | None = None) -> Plan:
        """With at most that many mistakes, or by default 1 to 3. It has fewer where no more fit."""
        course = Course(self._procedure, random, self._can)
        if mistakes is None:
            mistakes = random.randint(1, min(priors.MOST_ERRORS, max(len(course.order) // priors.STEPS_PER_ERROR, 1)))
        loads = [self._loads[step.id] for step in course.order]
        phases = phases_of(loads)
        risks = {place: load * priors.PHASE_RATES[phases[place] - 1] for place, load in enumerate(loads)}
        while risks and len(course.errors) < mistakes:
            (place,) = random.choices(list(risks), list(risks.values()))
            del risks[place]
            if edit := _draw_edit(course, place, phases[place], random):
                self._add(course, place, edit, phases[place], random)
        return course.plan()

    def plan_one(self, random: Random, step: str, edit: Edit) -> Plan | None:
        """A run with just this error, or None where it would be no mistake or is impossible."""
        for _ in range(ORDERS_TRIED):
            course = Course(self._procedure, random, self._can)
            ids = [done.id for done in course.order]
            if step in ids and course.allows(place := ids.index(step), edit):
                self._add(course, place, edit, phases_of([self._loads[done] for done in ids])[place], random)
                return course.plan()
        return None

    def _add(self, course: Course, place: int, edit: Edit, phase: int, random: Random) -> None:
        confusability = random.randint(1, 5)
        repair = _draw_repair(course, place, edit, confusability, random) if self._corrections else None
        course.add(place, Error(edit, course.order[place].id, phase, confusability, repair=repair))


def _draw_edit(course: Course, place: int, phase: int, random: Random) -> Edit | None:
    """By the phase's prior, among the kinds that are possible here."""
    edits = [edit for edit in KIND_OF if course.allows(place, edit)]
    prior = dict(zip(priors.KINDS, priors.KIND_PRIORS[phase - 1], strict=True))
    inserting = sum(SHARES.get(edit, 0) for edit in edits)
    weights = [prior[KIND_OF[edit]] * (SHARES[edit] / inserting if edit in SHARES else 1) for edit in edits]
    return random.choices(edits, weights)[0] if edits else None


def _draw_repair(course: Course, place: int, edit: Edit, confusability: int, random: Random) -> Repair | None:
    kind = KIND_OF[edit]
    if random.random() >= priors.NOTICING[kind] * priors.NOTICING_BY_CONFUSABILITY[confusability]:
        return None
    repairs = {repair: weight for repair, weight in priors.REPAIRS[kind].items() if course.repairs(place, edit, repair)}
    return random.choices(list(repairs), list(repairs.values()))[0] if repairs else None


def plan_run(
    procedure: Procedure,
    random: Random,
    *,
    mistakes: int | None = None,
    seconds: Mapping[str, float] | None = None,
    can: Can = anything,
    corrections: bool = True,
) -> Plan:
    """One plan. For many, keep a `Planner`."""
    return Planner(procedure, seconds=seconds, can=can, corrections=corrections).plan(random, mistakes)


def is_correct_run(number: int, share: float = priors.CORRECT_SHARE) -> bool:
    """Spreads the correct runs evenly through a suite. Runs are numbered from 1."""
    return int(number * share + 1e-9) > int((number - 1) * share + 1e-9)
